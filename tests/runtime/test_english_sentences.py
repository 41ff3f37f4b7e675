"""The bundled models' sentences, from raw text."""

import json
import textwrap
from collections import defaultdict
from functools import partial
from itertools import accumulate, pairwise
from pathlib import Path

import pytest
import spacy
from support.commands import figures, succeeds

from benchmarks.common import read_gold
from spacy_fastdep import Parser, pretrained
from spacy_fastdep.pipeline.loading import load_pipeline
from spacy_fastdep.treebanks.raw_text import raw_paragraphs

DATA = Path(__file__).parents[1] / "data"
LINES = (DATA / "edge-cases" / "english.jsonl").read_text("utf-8").splitlines()
EDGE_CASES = [case for case in map(json.loads, LINES) if "sentences" in case]
NOTICE = """WINTER SAILINGS
The ferry leaves Scrabster at noon, and it reaches Stromness in
Orkney about ninety minutes later. Please bring:
- a warm coat
- your ticket
"""


def cases_by_kind():
    """Model-labelled. In the file, "# " names a kind, and "|" comes before each later sentence."""
    cases = defaultdict(list)
    for line in (DATA / "sentence-cases.txt").read_text("utf-8").splitlines():
        if line.startswith("# "):
            own = cases[line[2:]]
        else:
            own.append(line.replace("\\n", "\n").split("|"))
    return cases


@pytest.fixture(scope="module")
def parser(bundled_name):
    return Parser.load(bundled_name)


def sentences(parser, text):
    (row,) = parser.parse([text]).to_arrow().to_pylist()
    starts = [row["offsets"][word] for word in row["sentence_starts"]]
    return [text[start:end].strip() for start, end in pairwise([*starts, len(text)])]


@pytest.mark.parametrize("case", EDGE_CASES, ids=lambda case: case["kind"])
def test_the_edge_cases(parser, case):
    assert sentences(parser, case["text"]) == case["sentences"]


@pytest.mark.parametrize("name", [*pretrained.EWT, "en_web_fast"])
def test_nine_in_ten_of_each_kind_are_right_in_either_kind_of_token(name):
    parser, nlp = Parser.load(name), spacy.blank("en")
    nlp.add_pipe("fast_dep", config={"pretrained": name})

    def in_spacy_tokens(text):
        return [sentence.text.strip() for sentence in nlp(text).sents]

    def spacy_cuts(case):
        """It keeps "today?I" as one token, and no sentence can start inside that."""
        offsets = {token.idx for token in nlp.make_doc("".join(case))}
        return offsets.issuperset(accumulate(map(len, case[:-1])))

    for split in (partial(sentences, parser), in_spacy_tokens):
        has_own_tokens = split is not in_spacy_tokens and name in pretrained.EWT
        for kind, listed in cases_by_kind().items():
            cases = [case for case in listed if has_own_tokens or spacy_cuts(case)]
            wrong = [case for case in cases if split("".join(case)) != [*map(str.strip, case)]]
            assert cases and len(wrong) <= len(cases) / 10, kind


def test_wrapped_prose_parses_as_if_unwrapped(parser, ewt):
    def parse(texts):
        table = parser.parse(texts).to_arrow()
        return table.select(["words", "sentence_starts", "heads", "deprels"]).to_pylist()

    texts = [text for text in raw_paragraphs(read_gold(ewt("dev"))) if len(text) > 200]
    options = {"break_long_words": False, "break_on_hyphens": False}
    for width in (60, 72, 80):
        assert parse([textwrap.fill(text, width, **options) for text in texts]) == parse(texts)


@pytest.mark.parametrize("makes_docs", [False, True])
def test_paragraphs_input_is_split_at_lines_and_written_in_one(makes_docs, tmp_path):
    model = "en_ewt_fast"
    if makes_docs:
        nlp = load_pipeline(model)
        nlp.add_pipe("attribute_ruler").add([[{"ORTH": "ferry"}]], {"LEMMA": "ferry"})
        nlp.to_disk(model := tmp_path / "model")
    output = succeeds("parse", "-", "--model", model, stdin=NOTICE).stdout
    assert [line[9:] for line in output.splitlines() if line.startswith("# text = ")] == [
        "WINTER SAILINGS",
        "The ferry leaves Scrabster at noon, and it reaches Stromness in Orkney about ninety "
        "minutes later.",
        "Please bring:",
        "- a warm coat",
        "- your ticket",
    ]
    assert "SpacesAfter" not in output


@pytest.mark.slow
def test_accuracy_on_ewt(ewt):
    found = figures(succeeds("evaluate", ewt("test"), "--raw").stdout)
    assert found["Words"] >= 99 and found["Sentences"] >= 90.5 and found["LAS"] >= 84.7


@pytest.mark.slow
def test_accuracy_on_the_held_out_gum_documents(real_data, tmp_path):
    files = sorted((real_data / "trees" / "gum" / "dep").glob("*.conllu"))[::3]
    (gold := tmp_path / "gum.conllu").write_bytes(b"\n".join(map(Path.read_bytes, files)))
    assert figures(succeeds("evaluate", gold, "--raw").stdout)["Sentences"] >= 90
