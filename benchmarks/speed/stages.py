"""The time that each stage takes for a word of raw text, on one thread, in a first pass.

    python -m benchmarks.speed.stages TEXT.txt.xz [--model M]

The native pass runs the first four in one call. Here each block goes through them one at a time.
"""

import argparse
import io
import statistics
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy

from benchmarks.speed.raw_speed import PARAGRAPHS_A_CALL, read_paragraphs
from spacy_fastdep import Parser
from spacy_fastdep.annotations import encoded
from spacy_fastdep.formats.jsonl import write_jsonl
from spacy_fastdep.runtime.core import Options
from spacy_fastdep.runtime.engine.cpu.decoder import Job
from spacy_fastdep.runtime.stages import Block
from spacy_fastdep.runtime.text.lexicon import Lexicons

PASSES = 5


def one_pass(model: str, texts: list[str]) -> dict[str, float]:
    """Nanoseconds a word."""
    parser, seconds, n_words = Parser.load(model), Counter[str](), 0
    core = parser._annotator.core
    lexicons, options = Lexicons(core.speller), Options(core.word_columns)
    splitter, beam, run = core.tokenizer.splitter, core.cpu.beam(1), core.cpu.decoder.run_length

    def timed(stage: str, call: Callable, *arguments: Any) -> Any:
        started = time.perf_counter()
        result = call(*arguments)
        seconds[stage] += time.perf_counter() - started
        return result

    batches = [texts[at : at + PARAGRAPHS_A_CALL] for at in range(0, len(texts), PARAGRAPHS_A_CALL)]
    for batch in batches:
        data, ends = encoded(batch)
        block = Block(data, 0, numpy.array(ends, "int32"), splitter, True)
        _, words, types = timed("words", core.stages.read_block, block, lexicons.current())
        words = timed("sentences", core.stages.with_fewer_open_starts, words, types)
        job, length = Job(core.cpu.decoder, words, False, True), len(words.starts)
        timed("sentences", job.segment, 0, length)
        for begin in range(0, length, run):
            timed("tags and trees", job.parse, begin, begin + run, beam)
        timed("repairs, lemmas, features", core.finished, job.outputs, types, options)
        n_words += length
    for batch in batches:
        parsed = timed("all of Parser.parse", parser.parse, batch)
        timed('to_arrow("words")', parsed.to_arrow, "words")
        timed("to_conllu", parsed.to_conllu)
        timed("JSONL", write_jsonl, parsed._annotations, io.BytesIO())
    return {stage: total * 1e9 / n_words for stage, total in seconds.items()}


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    arguments.add_argument("text", type=Path)
    arguments.add_argument("--model", default="en_ewt_fast")
    args = arguments.parse_args()
    texts = read_paragraphs(args.text)
    passes = [one_pass(args.model, texts) for _ in range(PASSES)]
    print(f"ns a word, median of {PASSES} passes, each with a new lexicon")
    for stage in passes[0]:
        print(f"{stage:28}{statistics.median(one[stage] for one in passes):>7.0f}")


if __name__ == "__main__":
    main()
