"""The bundled models' lemmas and features, and what UD's validator says of their output."""

import json
import re
from collections import Counter
from pathlib import Path

import pytest
from support.commands import figures, python, succeeds

from benchmarks.common import read_gold
from spacy_fastdep import Parser, load
from spacy_fastdep.treebanks.raw_text import raw_paragraphs

LINES = (Path(__file__).parents[2] / "data/edge-cases/english.jsonl").read_text("utf-8")
CASES = [case for case in map(json.loads, LINES.splitlines()) if case.keys() & {"lemmas", "feats"}]
# Model-labelled.
CASES += [
    {
        "text": "The puppies were nibbling biscuits.",
        "lemmas": {"puppies": "puppy", "nibbling": "nibble"},
    },
    {
        "text": "She was staring at it, and he was starring in it.",
        "lemmas": {"staring": "stare", "starring": "star"},
    },
    {
        "text": "The oxen strode past the geese.",
        "lemmas": {"oxen": "ox", "strode": "stride", "geese": "goose"},
    },
    {"text": "It’s been raining on the hottest day.", "lemmas": {"’s": "have", "hottest": "hot"}},
    {"text": "THE DOGS WERE BARKING", "lemmas": {"DOGS": "dog", "WERE": "be"}},
    {
        "text": "It hit it.",
        "feats": {"It": "Case=Nom", "it": "Case=Acc", "hit": "Number=Sing|Person=3"},
    },
    {
        "text": "We walked, and they ran.",
        "feats": {"walked": "Number=Plur|Person=1", "ran": "Number=Plur|Person=3"},
    },
]


@pytest.fixture(scope="module")
def parser(bundled_name):
    return Parser.load(bundled_name)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["text"][:24])
def test_cases(parser, case, request):
    if "her two" in case["text"]:
        request.applymarker(pytest.mark.xfail(reason="its tree makes her an object", strict=True))
    (row,) = parser.parse([case["text"]]).to_arrow().to_pylist()
    for form, lemma in case.get("lemmas", {}).items():
        assert row["lemmas"][row["words"].index(form)] == lemma
    for form, feats in case.get("feats", {}).items():
        assert set(feats.split("|")) <= set(row["feats"][row["words"].index(form)].split("|"))


def test_docs_and_arrays_agree(parser, bundled_name):
    texts = [case["text"] for case in CASES]
    rows = parser.parse(texts).to_arrow().to_pylist()
    for row, doc in zip(rows, load(bundled_name).pipe(texts), strict=True):
        assert [token.lemma_ for token in doc] == row["lemmas"]
        assert [{*token.morph} or {""} for token in doc] == [{*f.split("|")} for f in row["feats"]]


@pytest.mark.slow
def test_accuracy_on_ewt(bundled_name, ewt):
    found = figures(succeeds("evaluate", ewt("test"), "--raw", "-m", bundled_name).stdout)
    lemmas, features = (96.8, 95) if bundled_name == "en_ewt_fast" else (97, 96)
    assert found["Lemmas"] >= lemmas and found["UFeats"] >= features


@pytest.mark.slow
def test_the_validator_finds_little(ewt, tmp_path):
    text = "\n\n".join(raw_paragraphs(read_gold(ewt("test"))))
    succeeds("parse", "-", "-o", tmp_path / "out.conllu", stdin=text)
    script = "import sys; from udtools.cli import main; sys.exit(main())"
    options = "--lang", "en", "--level", "4", "--max-err", "0", tmp_path / "out.conllu"
    said = python("-c", script, *options, check=False)
    errors = Counter(re.findall(r"\[(L\d) (?!WARNING)\w+ ([\w-]+)\]", said.stdout + said.stderr))
    assert {level for level, _ in errors} == {"L3"}
    assert errors.total() < 50 and not any("too-many" in name for _, name in errors)
