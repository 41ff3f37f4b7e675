"""Inputs that the benchmarks share."""

from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc

from spacy_fastdep.treebanks.conllu_reader import read_conllu
from spacy_fastdep.treebanks.docs import words_and_spaces
from spacy_fastdep.treebanks.faults import Faults
from spacy_fastdep.treebanks.sentence import Sentence

Text = tuple[list[str], list[bool]]


def read_gold(path: Path) -> list[Sentence]:
    return list(read_conllu(path, Faults()))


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
