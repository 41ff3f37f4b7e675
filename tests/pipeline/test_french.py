"""What the French model must get right in real text, though its treebank has little of it."""

import json
from functools import cache
from pathlib import Path

import pytest

import spacy_fastdep
from spacy_fastdep import Parser

FILE = Path(__file__).parents[1] / "data" / "edge-cases" / "languages.jsonl"
CASES = [json.loads(line) for line in FILE.read_text("utf-8").splitlines()]
CASES = [case for case in CASES if case["kind"].startswith("fr-")]
parser = cache(Parser.load)


def parsed(text):
    return parser("fr").parse([text]).to_arrow().to_pylist()[0]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["text"][:30])
def test_an_edge_case(case):
    conllu = parser("fr").parse([case["text"]]).to_conllu()
    rows = [line.split("\t") for line in conllu.splitlines() if line.split("\t")[0].isdigit()]
    if "sentences" in case:
        lines = (line for line in conllu.splitlines() if line.startswith("# text = "))
        assert [line.removeprefix("# text = ") for line in lines] == case["sentences"]
    assert "|".join(case.get("words", [])) in "|".join(row[1] for row in rows)
    arcs = [[row[1], row[7].partition(":")[0], rows[int(row[6]) - 1][1]] for row in rows]
    assert [arc for arc in case.get("arcs", []) if arc not in arcs] == []


def test_irregular_verbs_have_their_lemmas():
    found = parsed("Ils vont, ils viennent, et on dirait que je pensais qu'il ait fui.")
    assert {"aller", "venir", "dire", "penser", "avoir", "fuir"} <= set(found["lemmas"])


def test_it_finds_people_organisations_and_places():
    doc = spacy_fastdep.load("fr")("Hier, Marie Durand a quitté Lyon pour rejoindre l'UNESCO.")
    found = [(span.text, span.label_) for span in doc.ents]
    assert found == [("Marie Durand", "PER"), ("Lyon", "LOC"), ("UNESCO", "ORG")]
