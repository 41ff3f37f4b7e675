import json
import os
import pickle
import shutil
from concurrent.futures import ThreadPoolExecutor

import conllu
import numpy
import polars
import pyarrow
import pyarrow.parquet
import pytest
import spacy
from spacy.tokens import DocBin
from support import toy
from support.commands import succeeds
from support.trees import annotations

from spacy_fastdep import Parser, api

TEXTS = ["Zoë saw otters.  They swam\noff.", "", " \n", "Herons wade in 🌊 water."]


@pytest.fixture(scope="module")
def parser(bundled_name):
    return Parser.load(bundled_name)


def test_docs_are_those_of_the_component(bundled_name, english):
    docs = Parser.load(bundled_name, tokenizer="spacy").parse(TEXTS).to_docs(english.vocab)
    assert [doc.text for doc in docs] == TEXTS
    assert list(map(annotations, docs)) == list(map(annotations, english.pipe(TEXTS)))


def test_the_table_is_the_parquet_output(parser, bundled_name, tmp_path):
    texts = [text for text in TEXTS if text.strip()]
    (tmp_path / "in.jsonl").write_text("".join(json.dumps({"text": t}) + "\n" for t in texts))
    succeeds("parse", tmp_path / "in.jsonl", "-m", bundled_name, "-o", tmp_path / "out.parquet")
    written, table = pyarrow.parquet.read_table(tmp_path / "out.parquet"), parser.parse(texts)
    assert table.to_arrow().schema.equals(written.schema)
    fields = ["text", "words", "offsets", "upos", "xpos", "heads", "deprels", "sentence_starts"]
    assert table.to_arrow().select(fields).to_pylist() == written.select(fields).to_pylist()


@pytest.mark.parametrize("kind", ["string", "large_string", "string_view"])
def test_arrow_arrays_are_read_as_lists_are(parser, kind):
    array = pyarrow.array(["left out", *TEXTS, None], getattr(pyarrow, kind)()).slice(1)
    expected = parser.parse([*TEXTS, ""]).to_arrow()
    for texts in (array, pyarrow.chunked_array([array[:2], array[2:]])):
        assert parser.parse(texts).to_arrow().equals(expected)


@pytest.mark.parametrize(
    "texts",
    [
        *(["Hi", null] for null in (None, float("nan"), numpy.float32("nan"), pyarrow.NA)),
        ["Hi", numpy.datetime64("NaT", "s")],
        polars.Series(["Hi", None]),
        numpy.ma.array(["Hi", "hidden"], mask=[False, True]),
    ],
)
def test_any_librarys_null_is_an_empty_text(parser, texts):
    assert parser.parse(texts).to_arrow().equals(parser.parse(["Hi", ""]).to_arrow())


@pytest.mark.parametrize("null", [None, float("nan")])
def test_a_null_is_a_sentence_with_no_words(parser, null):
    assert parser.parse_words([["Hi"], null]).to_arrow()["words"].to_pylist() == [["Hi"], []]


def test_integration_with_pandas(parser):
    if not os.environ.get("FASTDEP_REQUIRE_INTEGRATIONS"):
        pytest.importorskip("pandas")
    import pandas

    kinds = None, object, "string", "category"
    columns = [pandas.Series(["Hi", None], ["columns", "b"], dtype=kind) for kind in kinds]
    for texts in [*columns, ["Hi", pandas.NA], ["Hi", pandas.NaT]]:
        assert parser.parse(texts).to_arrow()["words"].to_pylist() == [["Hi"], []]
    with pytest.raises(ValueError, match="not a whole DataFrame"):
        parser.parse(pandas.DataFrame({"text": ["Hi"]}))


@pytest.mark.parametrize(
    "make", [dict, polars.DataFrame, polars.LazyFrame, pyarrow.table, pyarrow.record_batch]
)
def test_a_whole_table_is_refused(parser, make):
    table = make({"text": ["Otters swim."]})
    for method, given in (parser.parse, table), (parser.parse_words, [table]):
        with pytest.raises(ValueError, match="one column, not a whole"):
            method(given)


def test_given_words_are_kept_and_each_list_is_a_sentence(parser):
    sentences = [["New York", "sleeps", ".", "It", "doesn't"], [], ["Hi"]]
    result = parser.parse_words(sentences)
    rows = result.to_arrow().to_pylist()
    assert [row["words"] for row in rows] == sentences and len(result) == 3
    assert [row["sentence_starts"] for row in rows] == [[0], [], [0]]
    forms = [[word["form"] for word in one] for one in conllu.parse(result.to_conllu())]
    assert forms == [sentences[0], ["Hi"]]


def test_nothing_gives_an_empty_result(parser):
    for result in (parser.parse([]), parser.parse_words([])):
        assert (len(result), result.to_conllu(), result.to_arrow().num_rows) == (0, "", 0)
        assert result.to_arrow().schema == parser.parse(["Hi"]).to_arrow().schema


def test_threads_share_one_parser(bundled_name):
    batches = [
        [f"{one.text()} w{n}x{seed}" for n, one in enumerate(toy.sentences(200, seed))]
        for seed in range(8)
    ]
    alone, shared = Parser.load(bundled_name), Parser.load(bundled_name, threads=2)
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(lambda texts: shared.parse(texts).to_conllu(), batches))
    assert together == [alone.parse(texts).to_conllu() for texts in batches]


def test_a_bundled_model_is_pickled_by_name(parser):
    data = pickle.dumps(parser)
    assert len(data) < 1000
    assert pickle.loads(data).parse(TEXTS).to_conllu() == parser.parse(TEXTS).to_conllu()


def test_a_pickle_outlives_the_folder(toy_nlp, tmp_path):
    toy_nlp.to_disk(tmp_path / "model")
    parser = Parser.load(tmp_path / "model")
    expected, data = parser.parse(TEXTS).to_conllu(), pickle.dumps(parser)
    shutil.rmtree(tmp_path / "model")
    assert pickle.loads(data).parse(TEXTS).to_conllu() == expected


@pytest.mark.parametrize(
    ("method", "argument", "cause"),
    [
        ("parse", ["fine", 3], "text 2 must be a string"),
        ("parse", ["fine", 1.5], "text 2 must be a string"),
        ("parse", 3, "the texts must be a list"),
        ("parse", [b"bytes"], "text 1 must be a string"),
        ("parse", ["\ud800"], "text 1 holds half of a surrogate pair"),
        ("parse", ["x" * 60, "y" * 60], "at most 100 characters"),
        ("parse_words", ["not split"], "sentence 1 must be a list of words"),
        ("parse_words", [["a"], ["b", " "]], "sentence 2 has a word that is empty"),
        ("parse_words", [["a", None]], "a word of sentence 1 must be a string"),
    ],
)
def test_bad_input_is_named(parser, monkeypatch, method, argument, cause):
    monkeypatch.setattr(api, "MAX_CHARACTERS", 100)
    with pytest.raises(ValueError, match=cause):
        getattr(parser, method)(argument)


def test_a_bad_model_or_thread_count_is_named():
    with pytest.raises(ValueError, match="unknown model 'en_ewt_slow'"):
        Parser.load("en_ewt_slow")
    with pytest.raises(ValueError, match="threads must be at least 1"):
        Parser.load(threads=0)


@pytest.fixture(scope="module")
def full_pipeline(tmp_path_factory):
    nlp, folder = spacy.blank("en"), tmp_path_factory.mktemp("full")
    nlp.add_pipe("fast_dep")
    attributes = {"LEMMA": "swim", "MORPH": "Tense=Past|VerbForm=Fin"}
    nlp.add_pipe("attribute_ruler").add([[{"ORTH": "swam"}]], attributes)
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "PERSON", "pattern": "Ada King"}])
    nlp.to_disk(folder)
    return folder


@pytest.mark.parametrize("suffix", ["conllu", "jsonl", "parquet", "spacy"])
def test_a_pipelines_lemmas_features_and_entities_reach_the_output(full_pipeline, suffix, tmp_path):
    (tmp_path / "in.txt").write_text("Ada King swam")
    succeeds(
        "parse", tmp_path / "in.txt", "-m", full_pipeline, "-o", out := tmp_path / f"o.{suffix}"
    )
    if suffix == "conllu":
        rows = [line.split("\t") for line in out.read_text().splitlines() if "\t" in line]
        found = rows[2][2], rows[2][5], [row[9].removeprefix("NE=") for row in rows[:2]]
    elif suffix == "spacy":
        (doc,) = DocBin().from_disk(out).get_docs(spacy.blank("en").vocab)
        found = doc[2].lemma_, str(doc[2].morph), [f"{t.ent_iob_}-{t.ent_type_}" for t in doc[:2]]
    else:
        is_json = suffix == "jsonl"
        (row,) = (
            [json.loads(out.read_text())]
            if is_json
            else pyarrow.parquet.read_table(out).to_pylist()
        )
        found = row["lemmas"][2], row["feats"][2], row["entities"][:2]
    assert found == ("swim", "Tense=Past|VerbForm=Fin", ["B-PERSON", "I-PERSON"])
