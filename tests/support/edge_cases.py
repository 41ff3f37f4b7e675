"""Checks a model against the cases of english.jsonl and languages.jsonl. INDEX.md explains them."""

import json
from functools import lru_cache
from pathlib import Path

import spacy_fastdep
from spacy_fastdep import Parser
from spacy_fastdep.files.faults import Faults
from spacy_fastdep.formats.conllu.reader import parse_conllu
from spacy_fastdep.formats.conllu.sentence import DEPREL, FEATS, FORM, HEAD, LEMMA, base_relation

FOLDER = Path(__file__).parents[1] / "data" / "edge-cases"
# A loaded model takes up to 100 MB, and its cases follow each other.
parser, pipeline = lru_cache(6)(Parser.load), lru_cache(6)(spacy_fastdep.load)


def read_cases(name):
    return [json.loads(line) for line in (FOLDER / name).read_text("utf-8").splitlines()]


def _parse(model, text):
    conllu = parser(model).parse([text]).to_conllu()
    return list(parse_conllu(conllu.split("\n"), model, Faults()))


def _arcs(sentence):
    forms = ["ROOT", *(row[FORM] for row in sentence.words)]
    return [
        [row[FORM], base_relation(row[DEPREL]), forms[int(row[HEAD])]] for row in sentence.words
    ]


def _analysis(sentences):
    return [row[LEMMA:FEATS] + row[HEAD : DEPREL + 1] for one in sentences for row in one.words]


def failures(model, case):
    """What the model gave, for each of the case's fields that it gets wrong."""
    sentences = _parse(model, case["text"])
    rows = [row for sentence in sentences for row in sentence.words]
    firsts = {row[FORM]: row for row in reversed(rows)}
    tokens = [token for sentence in sentences for token in sentence.tokens()]
    found = {
        "sentences": [sentence.text().strip() for sentence in sentences],
        "words": "|".join(["", *(row[FORM] for row in rows), ""]),
        "multiword": [token.form for token in tokens if token.is_multiword],
        "arcs": [arc for sentence in sentences for arc in _arcs(sentence)],
        "lemmas": {form: row[LEMMA] for form, row in firsts.items()},
        "feats": {form: set(row[FEATS].split("|")) for form, row in firsts.items()},
        "same_as": _analysis(sentences),
    }
    if "entities" in case:
        spans = pipeline(model)(case["text"]).ents
        found["entities"] = [[" ".join(span.text.split()), span.label_] for span in spans]
    checks = {
        "sentences": lambda wanted, own: own == [" ".join(one.split()) for one in wanted],
        "words": lambda wanted, own: "|".join(["", *wanted, ""]) in own,
        "multiword": lambda wanted, own: set(wanted) <= set(own),
        "arcs": lambda wanted, own: all(arc in own for arc in wanted),
        "lemmas": lambda wanted, own: wanted.items() <= own.items(),
        "feats": lambda wanted, own: all(
            set(feats.split("|")) <= own.get(form, set()) for form, feats in wanted.items()
        ),
        "same_as": lambda wanted, own: own == _analysis(_parse(model, wanted)),
        "entities": lambda wanted, own: own == wanted,
    }
    return {
        field: found[field]
        for field, holds in checks.items()
        if field in case and not holds(case[field], found[field])
    }
