"""Lemmas and features in Docs, in every output, and from the commands."""

import json
import pickle
from pathlib import Path

import pyarrow.parquet
import pytest
import spacy
from spacy.language import Language
from spacy.tokens import Doc, DocBin
from support import inflected, toy
from support.commands import error_of, figures, succeeds

from spacy_fastdep import Parser
from spacy_fastdep.formats.conllu.sentence import FEATS, FORM, LEMMA

TEXT = "the ferries follows the otter ."
LEMMAS = ["the", "ferry", "follow", "the", "otter", "."]
FEATURES = ["", "Number=Plur", "Number=Plur|NumType=Card", "", "Number=Sing", ""]


@Language.component("shouting_lemmatizer", assigns=["token.lemma"])
def shouting_lemmatizer(doc):
    """Like spaCy's own, it skips a token that has a lemma."""
    for token in doc:
        token.lemma_ = token.lemma_ or token.text.upper()
    return doc


def lemmas(doc):
    return [token.lemma_ for token in doc]


@pytest.fixture(params=["alone", "with_docs"])
def model(request, tmp_path):
    nlp = inflected.pipeline()
    if request.param == "with_docs":
        nlp.add_pipe("attribute_ruler").add([[{"ORTH": "x"}]], {"NORM": "y"})
    nlp.to_disk(tmp_path / "model")
    return tmp_path / "model"


def test_a_doc_has_them_on_every_token():
    doc = inflected.pipeline()(f"{TEXT}\n")
    assert lemmas(doc) == [*LEMMAS, "\n"]
    assert doc[2].morph.to_dict() == {"Number": "Plur", "NumType": "Card"}
    assert doc.has_annotation("MORPH", require_complete=True)


def test_lemmas_that_are_spacys_symbols_and_docs_of_other_vocabs():
    nlp = inflected.pipeline()
    docs = [Doc(vocab, ["the", "agents", "sees"]) for vocab in (nlp.vocab, spacy.Vocab())]
    docs[1] = Doc(docs[1].vocab, ["the", "marks", "sees"])
    parsed = list(nlp.get_pipe("fast_dep").pipe(docs))
    assert [lemmas(doc)[2] for doc in parsed] == ["see", "see"]
    assert [doc[1].lemma for doc in parsed] == [nlp.vocab.strings[d[1].lemma_] for d in parsed]


def test_a_memory_zone_frees_lemmas_but_not_features():
    nlp = inflected.pipeline()
    for _ in range(2):
        with nlp.memory_zone():
            doc = nlp(TEXT)
            assert (lemmas(doc), str(doc[1].morph)) == (LEMMAS, "Number=Plur")
        assert "follow" not in nlp.vocab.strings


@pytest.mark.parametrize(
    "forced, expected", [(None, "FERRIES"), (False, "FERRIES"), (True, "ferry")]
)
def test_a_later_lemmatizer_keeps_its_job_unless_told_otherwise(forced, expected):
    nlp = inflected.pipeline(set_lemmas=forced)
    assert nlp(TEXT)[1].lemma_ == ("" if forced is False else "ferry")
    nlp.add_pipe("shouting_lemmatizer")
    copy = pickle.loads(pickle.dumps(nlp.get_pipe("fast_dep")))
    for doc in (nlp(TEXT), shouting_lemmatizer(copy(nlp.make_doc(TEXT)))):
        assert (doc[1].lemma_, str(doc[1].morph)) == (expected, "Number=Plur")
    with nlp.select_pipes(disable="shouting_lemmatizer"):
        assert nlp(TEXT)[1].lemma_ == ("" if forced is False else "ferry")


@pytest.mark.parametrize("forced, expected", [(None, "Case=Nom"), (True, "Number=Plur")])
def test_earlier_values_stay_unless_ours_are_forced(forced, expected):
    nlp = inflected.pipeline(set_morph=forced)
    doc = nlp.make_doc(TEXT)
    doc[1].set_morph("Case=Nom")
    assert [str(token.morph) for token in nlp(doc)[1::1]][::3] == [expected, "Number=Sing"]


def test_a_saved_pipeline_that_is_told_to_set_none(tmp_path):
    inflected.pipeline(set_morph=False).to_disk(tmp_path)
    table = Parser.load(tmp_path).parse([TEXT]).to_arrow()
    assert table["lemmas"].to_pylist() == [LEMMAS] and "feats" not in table.column_names


def columns(text):
    rows = [line.split("\t") for line in text.splitlines() if line[:1].isdigit()]
    return [row[LEMMA] for row in rows], [row[FEATS].strip("_") for row in rows]


def test_every_output_holds_them(model, tmp_path):
    def parse(name):
        succeeds("parse", "-", "-m", model, "-o", tmp_path / name, stdin=TEXT)
        return tmp_path / name

    assert columns(parse("out.conllu").read_text()) == (LEMMAS, FEATURES)
    result = Parser.load(model).parse([TEXT])
    for row in (
        json.loads(parse("out.jsonl").read_text()),
        pyarrow.parquet.read_table(parse("out.parquet")).to_pylist()[0],
        result.to_arrow().to_pylist()[0],
    ):
        assert (row["lemmas"], row["feats"]) == (LEMMAS, FEATURES)
    vocab = spacy.Vocab()
    for doc in (*DocBin().from_disk(parse("out.spacy")).get_docs(vocab), *result.to_docs(vocab)):
        assert lemmas(doc) == LEMMAS
        assert [set(token.morph) for token in doc] == [{*f.split("|")} - {""} for f in FEATURES]
    assert (
        "ferries  nsubj  NOUN  2  ferry  Number=Plur" in succeeds("show", TEXT, "-m", model).stdout
    )


def test_conllu_keeps_its_own_and_fill_fills_only_blanks(model):
    rows = [[str(n), form, *"________"] for n, form in enumerate(TEXT.split(), 1)]
    rows[1][LEMMA], rows[4][FEATS] = "boat", "Case=Acc"
    given = "".join("\t".join(row) + "\n" for row in rows) + "\n"
    command = "parse", "-", "-m", model, "--input-format", "conllu"
    assert columns(succeeds(*command, stdin=given).stdout) == columns(given)
    filled = ["the", "boat", *LEMMAS[2:]], [*FEATURES[:4], "Case=Acc", ""]
    assert columns(succeeds(*command, "--fill", stdin=given).stdout) == filled
    row = json.loads(succeeds(*command, "--fill", "--output-format", "jsonl", stdin=given).stdout)
    assert (row["lemmas"], row["feats"]) == filled


def test_a_page_shows_a_lemma_as_text(tmp_path):
    (gold := tmp_path / "a.conllu").write_text("1\ta\t<b>\tX\t_\tA=<i>\t0\troot\t_\t_\n\n")
    page = succeeds("show", gold, "--html").stdout
    assert "&lt;b&gt;" in page and "A=&lt;i&gt;" in page and "<b>" not in page


def test_both_kinds_of_evaluation_score_them(model, tmp_path):
    treebank = inflected.sentences(10, seed=5)
    n_words = sum(len(sentence.words) for sentence in treebank)
    treebank[0].words[0][LEMMA] = "a"
    gold = inflected.write(tmp_path / "gold.conllu", treebank)
    found = figures(succeeds("evaluate", gold, "-m", model).stdout)
    assert (found["Lemmas"], found["UFeats"]) == (round(100 - 100 / n_words, 2), 100)
    nlp = spacy.load(model)
    scores = nlp.evaluate(toy.examples(nlp, treebank))
    assert (scores["lemma_acc"], scores["morph_acc"]) == (pytest.approx(1 - 1 / n_words), 1)


def test_training_learns_the_columns_that_there_are_and_fine_tuning_adds_to_them(tmp_path):
    def train(name, treebank, *options):
        path = inflected.write(tmp_path / f"{name}.conllu", treebank)
        config = "--config", toy.small_config(tmp_path), "-o", tmp_path / name
        succeeds("train", path, "--dev", path, "--lang", "en", *config, *options)
        return Parser.load(tmp_path / name).parse_words([TEXT.split()]).to_arrow().to_pylist()[0]

    treebank = inflected.sentences(60)
    for row in (row for sentence in treebank for row in sentence.words):
        row[FEATS] = "_"
    found = train("base", treebank)
    assert found["lemmas"] == LEMMAS and "feats" not in found
    for row in (row for sentence in treebank for row in sentence.words):
        row[LEMMA] = "lutra" if row[FORM] == "otter" else "_"
    found = train("tuned", treebank, "--from", tmp_path / "base", "--max-steps", 5)
    assert found["lemmas"] == [*LEMMAS[:4], "lutra", "."]


def test_a_saved_scan_with_morphology_and_repairs_predicts_as_it_did():
    folder = Path(__file__).parents[2] / "data" / "format-2"
    for beam, expected in json.loads((folder / "scan.json").read_text("utf-8")).items():
        result = Parser.load(folder / "scan", beam=int(beam)).parse(list(expected))
        assert result.to_conllu() == "".join(expected.values())


@pytest.mark.parametrize("part", ["morphology", "repairs"])
def test_a_damaged_part_is_named(model, part):
    (model / "fast_dep" / f"{part}.json").write_text("{}")
    assert f"{part}.json" in error_of("parse", "-", "-m", model, stdin=TEXT)
