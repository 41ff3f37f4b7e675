import fidelity
import pytest
from common import read_gold
from spacy.training import Example
from support import toy
from support.commands import figures, succeeds

from spacy_fastdep import pretrained
from spacy_fastdep.pipeline.loading import load_pipeline
from spacy_fastdep.treebanks.docs import gold_docs


def test_it_is_small_and_has_its_card():
    folder = pretrained.folder("en_ewt_fast")
    assert sum(path.stat().st_size for path in folder.iterdir()) <= 10**7
    assert "CC BY-SA 4.0" in (folder / "README.md").read_text()


def test_the_engine_follows_the_float_model(english):
    assert fidelity.compare_with_floats(english, toy.sentences(30))["% of arcs the same"] > 99


@pytest.mark.slow
def test_the_engine_is_within_a_tenth_of_the_float_models_las(english, ewt):
    found = fidelity.compare_with_floats(english, read_gold(ewt("dev")))
    assert found["integer LAS"] == pytest.approx(found["float LAS"], abs=0.1)


@pytest.mark.slow
def test_the_least_confident_arcs_hold_many_of_the_errors(ewt):
    nlp = load_pipeline("en_ewt_fast")
    assert fidelity.errors_in_least_confident_tenth(nlp, read_gold(ewt("dev"))) > 30


@pytest.mark.slow
def test_accuracy_from_gold_sentences(ewt):
    found = figures(succeeds("evaluate", ewt("test")).stdout)
    assert found["LAS"] >= 81.5 and found["UPOS"] >= 95


@pytest.mark.slow
def test_accuracy_on_ten_sentence_docs(english, ewt):
    docs = gold_docs(english.vocab, read_gold(ewt("test")), 10)
    scores = english.evaluate([Example(english.make_doc(doc.text), doc) for doc in docs])
    assert scores["sents_f"] >= 0.72 and scores["dep_las"] >= 0.7924
