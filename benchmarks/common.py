"""Inputs that the benchmarks share."""

import argparse
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc

from spacy_fastdep.files.faults import Faults
from spacy_fastdep.formats.conllu.reader import read_conllu
from spacy_fastdep.formats.conllu.sentence import Sentence, words_and_spaces

Text = tuple[list[str], list[bool]]


def read_gold(path: Path) -> list[Sentence]:
    files = sorted(path.glob("*.conllu")) if path.is_dir() else [path]
    return [sentence for file in files for sentence in read_conllu(file, Faults())]


def gold_and_model(description: str) -> tuple[Path, str]:
    """The command line of a benchmark that measures one model."""
    arguments = argparse.ArgumentParser(description=description.splitlines()[0])
    arguments.add_argument("gold", type=Path)
    arguments.add_argument("--model", default="en_ewt_fast")
    args = arguments.parse_args()
    return args.gold, args.model


def ten_sentence_texts(sentences: list[Sentence]) -> list[Text]:
    texts: list[Text] = []
    for number, sentence in enumerate(sentences):
        if number % 10 == 0:
            texts.append(([], []))
        for column, values in zip(texts[-1], words_and_spaces(sentence), strict=True):
            column.extend(values)
    return texts


def fresh_docs(nlp: Language, texts: list[Text]) -> list[Doc]:
    """Words and spaces only: no tags, boundaries or heads."""
    return [Doc(nlp.vocab, words, spaces) for words, spaces in texts]
