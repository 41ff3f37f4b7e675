"""The beam, by every way in."""

import json
import math
import pickle
from pathlib import Path

import pytest
import spacy
from support.commands import error_of, fastdep, figures, succeeds

from spacy_fastdep import Parser, load
from spacy_fastdep.runtime.engine.beam import MAX_GAP, PER_LOGIT

DATA = Path(__file__).parents[1] / "data"
LINES = (DATA / "edge-cases" / "english.jsonl").read_text("utf-8").splitlines()
CASES = list(map(json.loads, LINES))
TEXTS = [case["text"] for case in CASES if "\n" not in case["text"]]


def labels(parser):
    return parser.parse(TEXTS).to_arrow()["deprels"].to_pylist()


def doc_labels(nlp):
    return [[token.dep_.lower() for token in doc] for doc in nlp.pipe(TEXTS)]


@pytest.fixture(scope="module")
def searched():
    found = labels(Parser.load(beam=4))
    assert found != labels(Parser.load(beam=1)) == labels(Parser.load())
    return found


def test_docs_pickles_and_the_command_agree(searched):
    assert labels(pickle.loads(pickle.dumps(Parser.load(beam=4)))) == searched
    assert doc_labels(pickle.loads(pickle.dumps(load(beam=4)))) == searched
    options = "--beam", 4, "--input-format", "lines", "--output-format", "jsonl"
    rows = succeeds("parse", "-", *options, stdin="\n".join(TEXTS)).stdout.splitlines()
    assert [json.loads(row)["deprels"] for row in rows] == searched


def test_a_saved_pipeline_keeps_its_beam_unless_told_otherwise(searched, tmp_path):
    load(beam=4).to_disk(tmp_path)
    assert labels(Parser.load(tmp_path)) == doc_labels(spacy.load(tmp_path)) == searched
    assert labels(Parser.load(tmp_path, beam=1)) == labels(Parser.load())


def test_a_job_does_not_go_on_with_another_beam(tmp_path):
    (text := tmp_path / "a.txt").write_text("Otters swim.")
    succeeds("parse", text, "-o", f"{tmp_path / 'out'}/")
    assert "beam" in error_of("parse", text, "-o", f"{tmp_path / 'out'}/", "--beam", 2)


@pytest.mark.parametrize("beam", [0, 33, -1, 1.5])
def test_a_width_out_of_range_is_refused(beam):
    for make in (Parser.load, load):
        with pytest.raises(ValueError, match="from 1 to 32"):
            make(beam=beam)
    assert fastdep("show", "Hi", "--beam", beam).exit_code == 2


def test_no_cost_is_so_near_a_half_that_libraries_could_round_it_differently():
    costs = (PER_LOGIT * math.log1p(math.exp(-gap / PER_LOGIT)) for gap in range(MAX_GAP + 1))
    assert min(abs(cost % 1 - 0.5) for cost in costs) > 1e-6


@pytest.mark.parametrize(
    "model, beam, allowed", [("en_ewt_fast", 1, 1), ("en_ewt_accurate", 4, 0)], ids=str
)
def test_commands_questions_and_capitals(model, beam, allowed):
    cases = [case for case in CASES if case["kind"] in ("imperative", "question", "casing")]
    rows = Parser.load(model, beam=beam).parse([case["text"] for case in cases]).to_arrow()
    wrong = []
    for case, row in zip(cases, rows.to_pylist(), strict=True):
        found = [
            [word, label.partition(":")[0], "ROOT" if label == "root" else row["words"][head]]
            for word, label, head in zip(row["words"], row["deprels"], row["heads"], strict=True)
        ]
        if any(arc not in found for arc in case["arcs"]):
            wrong.append(case["text"])
    assert len(cases) == 8 and len(wrong) <= allowed, wrong


@pytest.mark.slow
def test_it_is_more_accurate(ewt):
    greedy, wide = (figures(succeeds("evaluate", ewt("dev"), "--beam", n).stdout) for n in (1, 4))
    assert wide["LAS"] > greedy["LAS"] + 0.5
