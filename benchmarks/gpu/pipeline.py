"""The steps of `check.py` that time spaCy pipelines, beside spaCy's default parser."""

from collections.abc import Iterator
from functools import cache, partial
from itertools import cycle
from pathlib import Path

import spacy
from spacy.language import Language
from spacy.training import Example
from spacy.training.batchers import minibatch_by_words
from thinc.api import NumpyOps, set_current_ops

from benchmarks.common import fresh_docs, read_gold, ten_sentence_texts
from benchmarks.gpu.timing import DEVICES, Row, Work, rate, run_part
from spacy_fastdep import pretrained
from spacy_fastdep.formats.conllu.sentence import Sentence
from spacy_fastdep.pipeline.devices import on_device
from spacy_fastdep.pipeline.docs.conllu import gold_docs
from spacy_fastdep.pipeline.loading import load_pipeline
from spacy_fastdep.recipes.configs import read_config

# A CPU is fastest on batches that stay in its cache, and a GPU on large ones.
TRAINING_WORDS = {"CPU": (2000,), "GPU": (2000, 8000, 24000)}
DOCS_A_BATCH = {"CPU": 32, "GPU": 1600}


@cache
def treebank(dev: Path, small: bool) -> list[Sentence]:
    return read_gold(dev)[:: 100 if small else 1]


def untrained(name: str, sentences: list[Sentence]) -> tuple[Language, list[Example]]:
    if name == "spaCy":
        nlp = spacy.blank("en")
        nlp.add_pipe("parser")
    else:
        nlp = spacy.util.load_model_from_config(read_config(name).interpolate(), auto_fill=True)
    golds = gold_docs(nlp.vocab, sentences, 2)
    examples = [Example(nlp.make_doc(gold.text), gold) for gold in golds]
    nlp.initialize(lambda: examples)
    return nlp, examples


def training_speed(name: str, sentences: list[Sentence], device: str, size: int) -> int:
    with on_device(DEVICES[device]):
        nlp, examples = untrained(name, sentences)
        batches, optimizer = cycle(minibatch_by_words(examples, size)), nlp.create_optimizer()

        def step() -> int:
            nlp.update(batch := next(batches), drop=0.1, sgd=optimizer)
            if device == "GPU":
                nlp.pipeline[0][1].model.ops.xp.cuda.get_current_stream().synchronize()
            return sum(map(len, batch))

        return rate(lambda: step)


def from_docs(name: str, sentences: list[Sentence], device: str) -> int:
    with on_device(DEVICES[device]):
        nlp = load_pipeline(name)
        texts = ten_sentence_texts(sentences) * (8 if device == "GPU" else 1)

        def prepare() -> Work:
            docs = fresh_docs(nlp, texts)
            return lambda: sum(map(len, nlp.pipe(docs, batch_size=DOCS_A_BATCH[device])))

        return rate(prepare)


def training(dev: Path, small: bool) -> Iterator[Row]:
    # The stand-in can't build the kernels of spaCy's own parser.
    for name in ["fast", "scan", "accurate", *([] if small else ["spaCy"])]:
        for device, sizes in TRAINING_WORDS.items():
            for size in sizes if name == "fast" else sizes[:2]:
                given = name, treebank(dev, small), device, size
                yield f"{name}, {device}, {size} words a batch", partial(training_speed, *given)


def docs(dev: Path, small: bool) -> Iterator[Row]:
    for name in pretrained.EWT:
        for device in DEVICES:
            yield f"{name}, {device}", partial(from_docs, name, treebank(dev, small), device)


if __name__ == "__main__":
    set_current_ops(NumpyOps(use_blis=False))
    run_part({"training": training, "docs": docs})
