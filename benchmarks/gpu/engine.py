"""The steps of `check.py` that need no spaCy."""

from collections.abc import Iterator
from functools import cache, partial
from itertools import product
from pathlib import Path
from unittest.mock import patch

import numpy

from benchmarks.gpu.timing import CHECKED_MODELS, DEVICES, Row, rate, run_part
from spacy_fastdep import Parser, pretrained
from spacy_fastdep.annotations import encoded
from spacy_fastdep.files.faults import Faults
from spacy_fastdep.formats.conllu.reader import read_conllu
from spacy_fastdep.runtime.core import ParserCore
from spacy_fastdep.runtime.text.lexicon import Lexicon
from spacy_fastdep.runtime.text.word_finder import find_words
from spacy_fastdep.runtime.text.words import Words
from spacy_fastdep.storage import model_files
from spacy_fastdep.treebanks.raw_text import raw_paragraphs

TIMED = (*pretrained.EWT, "en_web_fast")
# Of EWT dev, in a batch for the GPU: 4 million words.
COPIES = 160
PIECES, STREAMS = (1 << 15, 1 << 17, 1 << 19, 1 << 21), (1, 3, 6)
SMALL_BATCHES = 500, 2000, 8000, 24000
# Devices and threads. Threads tokenise while the GPU parses.
FROM_TEXT = ("CPU", 1), ("GPU", 1), ("GPU", 4), ("GPU", 12)


@cache
def paragraphs(dev: Path, small: bool) -> list[str]:
    return raw_paragraphs(list(read_conllu(dev, Faults())))[:: 50 if small else 1]


@cache
def core_of(name: str, gpu_id: int) -> ParserCore:
    return ParserCore(model_files.read_folder(pretrained.folder(name)), gpu_id)


def words_of(name: str, texts: list[str], copies: int) -> Words:
    core, (data, ends) = core_of(name, -1), encoded(texts)
    words, _ = find_words(Lexicon(core.speller), data, core.tokenizer.split(data, ends), True)
    return Words(*(numpy.concatenate([array] * copies) for array in words[:3]))


def same_output(name: str, texts: list[str]) -> str:
    cpus, gpus = (
        Parser.load(name, gpu_id=gpu_id).parse(texts).to_conllu().splitlines()
        for gpu_id in DEVICES.values()
    )
    for own, other in zip(cpus, gpus, strict=True):
        if own != other:
            raise ValueError(f"the CPU gives {own!r}, and the GPU {other!r}")
    return f"the same {len(cpus):,} lines"


def from_arrays(name: str, gpu_id: int, words: Words) -> int:
    """From host arrays to host arrays, so the copies count."""
    engine = core_of(name, gpu_id).engine
    return rate(lambda: lambda: len(engine.parse(words, with_entities=True)["heads"]))


def from_text(name: str, gpu_id: int, threads: int, texts: list[str]) -> int:
    parser = Parser.load(name, threads, gpu_id)
    return rate(lambda: lambda: parser.parse(texts)._annotations.n_words)


def text_to_arrow(name: str, gpu_id: int, threads: int, texts: list[str]) -> int:
    """From Python strings to a table, which is what users run."""
    parser = Parser.load(name, threads, gpu_id)

    def work() -> int:
        table = parser.parse(texts).to_arrow()
        return sum(len(chunk.flatten()) for chunk in table["words"].chunks)

    return rate(lambda: work)


def output(dev: Path, small: bool) -> Iterator[Row]:
    for name in CHECKED_MODELS:
        yield name, partial(same_output, name, paragraphs(dev, small))


def speed(dev: Path, small: bool) -> Iterator[Row]:
    texts = paragraphs(dev, small)
    copies = {"CPU": 1, "GPU": 1 if small else COPIES}
    for name, (device, gpu_id) in product(TIMED, DEVICES.items()):
        words = words_of(name, texts, copies[device])
        yield f"from arrays, {name}, {device}", partial(from_arrays, name, gpu_id, words)
    for device, threads in FROM_TEXT:
        given = pretrained.DEFAULT, DEVICES[device], threads, texts * copies[device]
        yield f"from text, {given[0]}, {device}, threads: {threads}", partial(from_text, *given)


def arrow(dev: Path, small: bool) -> Iterator[Row]:
    texts = paragraphs(dev, small)
    copies = {"CPU": 1, "GPU": 1 if small else COPIES}
    for name, (device, threads) in product(pretrained.EWT, FROM_TEXT):
        given = name, DEVICES[device], threads, texts * copies[device]
        yield f"{name}, {device}, threads: {threads}", partial(text_to_arrow, *given)


def sweep(dev: Path, small: bool) -> Iterator[Row]:
    from spacy_fastdep.runtime.engine.cuda import runner

    name = pretrained.DEFAULT
    words = words_of(name, paragraphs(dev, small), 1 if small else COPIES)
    for piece, streams in product(PIECES, STREAMS):
        with patch.multiple(runner, PIECE=piece, N_STREAMS=streams):
            yield f"PIECE {piece}, N_STREAMS {streams}", partial(from_arrays, name, 0, words)
    # MIN_WORDS should be about the size at which the GPU overtakes the CPU.
    for size, (device, gpu_id) in product(SMALL_BATCHES, DEVICES.items()):
        batch = Words(*(array[:size] for array in words[:3]))
        yield f"{len(batch.starts)} words, {device}", partial(from_arrays, name, gpu_id, batch)


if __name__ == "__main__":
    run_part({"output": output, "speed": speed, "arrow": arrow, "sweep": sweep})
