"""The bundled models of other languages than English."""

import warnings
from pathlib import Path

import conllu
import pytest
import spacy
from support import toy
from support.commands import error_of, figures, succeeds
from support.languages import CASES

import spacy_fastdep
from spacy_fastdep import Parser, pretrained
from spacy_fastdep.formats.conllu.sentence import XPOS
from spacy_fastdep.pipeline.docs.conllu import sentences_of
from spacy_fastdep.storage import model_files

# Each model's treebank, and the LAS from raw text that it must keep.
TREEBANKS = {
    "fr": ("UD_French-Sequoia", 89.0),
    "pt": ("UD_Portuguese-Bosque", 83.0),
    "ja": ("UD_Japanese-GSD", 84.0),
    "de": ("UD_German-GSD", 75.7),
    "es": ("UD_Spanish-GSD", 82.0),
    "ru": ("UD_Russian-GSD", 79.0),
    "zh": ("UD_Chinese-GSDSimp", 61.0),
    "it": ("UD_Italian-ParlaMint", 80.0),
    "nl": ("UD_Dutch-Alpino", 80.0),
    "ko": ("UD_Korean-Kaist", 81.0),
    "sv": ("UD_Swedish-Talbanken", 80.0),
    "tr": ("UD_Turkish-BOUN", 61.0),
    "id": ("UD_Indonesian-GSD", 77.0),
    "uk": ("UD_Ukrainian-ParlaMint", 83.0),
    "da": ("UD_Danish-DDT", 75.0),
    "ro": ("UD_Romanian-RRT", 79.0),
    "fa": ("UD_Persian-PerDT", 82.0),
    "sl": ("UD_Slovenian-SSJ", 82.0),
    "nb": ("UD_Norwegian-Bokmaal", 85.0),
}


def summary(output):
    (sentence,) = conllu.parse(output)
    return ", ".join(
        f"{one['form']} {one['lemma']} {one['upos']} {one['head']} {one['deprel'].split(':')[0]}"
        for one in sentence.filter(id=lambda number: isinstance(number, int))
    )


@pytest.mark.parametrize("lang", pretrained.DEFAULTS)
def test_a_language_chooses_its_model_in_every_way_in(lang):
    text, expected = CASES[lang]
    parsed = Parser.load(lang).parse([text])
    assert summary(parsed.to_conllu()) == expected and "entities" in parsed.to_arrow().column_names
    assert summary(succeeds("parse", "-", "--lang", lang, stdin=text).stdout) == expected
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        doc = (nlp := spacy_fastdep.load(lang))(text)
    assert doc.text == text and doc.lang_ == lang
    assert f"{doc[:].root.text} {doc[:].root.lemma_} VERB 0 root" in expected
    assert len(list(doc.noun_chunks)) == 2
    assert len(doc.ents) == 0 and {"PER", "ORG", "LOC"} < set(nlp.pipe_labels["fast_dep"])


def test_training_from_a_blank_pipeline_starts_afresh_with_the_labels_that_were_added():
    nlp = spacy.blank("fr")
    parser = nlp.add_pipe("fast_dep")
    assert parser.add_label("mine") == 1
    parser.add_label("xcomp")
    with pytest.warns(UserWarning, match="discards"):
        nlp.initialize(lambda: toy.examples(nlp))
    assert {"mine", "xcomp", "nsubj"} < set(parser.labels) and "ccomp" not in parser.labels


@pytest.mark.parametrize("lang", ["fr", "pt"])
def test_without_xpos_a_docs_tags_are_its_upos_and_no_other_outputs_are(lang):
    nlp, text = spacy_fastdep.load(lang), CASES[lang][0]
    for doc in (nlp(text), *Parser.load(lang).parse([text]).to_docs(spacy.blank(lang).vocab)):
        assert [token.tag_ for token in doc] == ["DET", "NOUN", "VERB", "ADP", "NOUN", "PUNCT"]
        assert {row[XPOS] for one in sentences_of(doc) for row in one.words} == {"_"}
    doc = nlp.make_doc(text)
    doc[0].pos_, doc[1].tag_ = "X", "mine"
    assert [token.tag_ for token in nlp(doc)[:2]] == ["X", "mine"]
    nlp.get_pipe("fast_dep").overwrite_tags = True
    assert [token.tag_ for token in nlp(doc)[:2]] == ["DET", "mine"]


def test_a_language_that_has_no_model_and_one_beside_a_model_are_refused():
    assert "only for en, fr, pt, ja" in error_of("parse", "-", "--lang", "pl", stdin="Tak")
    assert "not both" in error_of("parse", "-", "--lang", "fr", "-m", "en_ewt_fast", stdin="Oui")


def test_loading_one_model_reads_no_other(monkeypatch):
    read, read_bytes = set(), Path.read_bytes
    monkeypatch.setattr(Path, "read_bytes", lambda path: read.add(path.parent) or read_bytes(path))
    spacy_fastdep.load("fr")("Oui.")
    assert read & set(map(pretrained.folder, pretrained.LANGUAGES)) == {
        pretrained.folder("fr_sequoia_fast")
    }


@pytest.mark.parametrize("lang", pretrained.DEFAULTS)
def test_a_model_has_its_card_and_every_part(lang):
    folder = pretrained.folder(pretrained.DEFAULTS[lang])
    assert set(model_files.read_folder(folder).parts) == {
        "tokenizer",
        "morphology",
        "pruning",
        "repairs",
    }
    assert "model-labelled" in (folder / "README.md").read_text("utf-8")


@pytest.mark.slow
@pytest.mark.parametrize("lang", TREEBANKS)
def test_accuracy_from_raw_text(lang, real_data):
    name, least = TREEBANKS[lang]
    (test,) = real_data.glob(f"ud*/{name}/*-test.conllu*")
    assert figures(succeeds("evaluate", test, "--raw", "--lang", lang).stdout)["LAS"] >= least
