import pytest
import spacy
from spacy.training import Example
from support.commands import figures, succeeds

from benchmarks.accuracy import fidelity
from benchmarks.common import read_gold
from spacy_fastdep import pretrained
from spacy_fastdep.pipeline.docs.conllu import gold_docs
from spacy_fastdep.pipeline.loading import load_pipeline

# Megabytes, LAS on the test set, and the LAS that the engine may differ from the floats by.
PROMISES = {"en_ewt_fast": (15, 86.0, 0.1), "en_ewt_accurate": (15, 89.0, 0.15)}


def test_it_is_small_and_has_its_card(bundled_name):
    folder = pretrained.folder(bundled_name)
    assert sum(path.stat().st_size for path in folder.iterdir()) <= PROMISES[bundled_name][0] * 1e6
    assert "CC BY-SA 4.0" in (folder / "README.md").read_text()


@pytest.mark.slow
def test_the_engine_is_close_to_the_float_model(english, bundled_name, ewt):
    found = fidelity.compare_with_floats(english, read_gold(ewt("dev")))
    assert found["integer LAS"] == pytest.approx(found["float LAS"], abs=PROMISES[bundled_name][2])


@pytest.mark.slow
def test_the_least_confident_arcs_hold_many_of_the_errors(bundled_name, ewt):
    nlp = load_pipeline(bundled_name)
    assert fidelity.errors_in_least_confident_tenth(nlp, read_gold(ewt("dev"))) > 30


@pytest.mark.slow
def test_accuracy_from_gold_sentences(bundled_name, ewt):
    found = figures(succeeds("evaluate", ewt("test"), "--model", bundled_name).stdout)
    assert found["LAS"] >= PROMISES[bundled_name][1] and found["UPOS"] >= 95


@pytest.mark.slow
def test_accuracy_on_ten_sentence_docs(english, ewt):
    docs = gold_docs(english.vocab, read_gold(ewt("test")), 10)
    scores = english.evaluate([Example(english.make_doc(doc.text), doc) for doc in docs])
    assert scores["sents_f"] >= 0.7492 and scores["dep_las"] >= 0.82


def test_a_mistyped_model_leaves_the_pipeline_as_it_was():
    nlp = spacy.blank("en")
    with pytest.raises(ValueError, match="no bundled model 'en_ewt_slow'"):
        nlp.add_pipe("fast_dep", config={"pretrained": "en_ewt_slow"})
    assert nlp.pipe_names == []
