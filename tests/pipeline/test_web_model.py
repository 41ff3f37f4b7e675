"""`en_web_fast`, whose labels are those of spaCy's English pipelines."""

import os

import pytest
import spacy
from spacy.matcher import DependencyMatcher

from spacy_fastdep import pretrained

TEXT = "The mayors of London were given two new reports on Tuesday. She has bought a red car."


@pytest.fixture(scope="module")
def web():
    # Through a config, as when a pipeline is loaded.
    nlp = spacy.blank("en")
    nlp.add_pipe("fast_dep", config={"pretrained": "en_web_fast"})
    return spacy.util.load_model_from_config(nlp.config)


def test_it_is_small_and_has_its_card():
    folder = pretrained.folder("en_web_fast")
    assert sum(path.stat().st_size for path in folder.iterdir()) <= 15e6
    assert "model-labelled" in (folder / "README.md").read_text()


def test_a_pattern_written_for_spacy_s_labels_matches(web):
    matcher = DependencyMatcher(web.vocab)
    pattern = [
        {"RIGHT_ID": "prep", "RIGHT_ATTRS": {"DEP": "prep", "TAG": "IN"}},
        {"LEFT_ID": "prep", "REL_OP": ">", "RIGHT_ID": "object", "RIGHT_ATTRS": {"DEP": "pobj"}},
    ]
    matcher.add("phrase", [pattern])
    doc = web(TEXT)
    found = [[doc[i].text for i in tokens] for _, tokens in matcher(doc)]
    assert found == [["of", "London"], ["on", "Tuesday"]]
    assert "a red car" in [chunk.text for chunk in doc.noun_chunks]


def test_it_stands_in_for_the_tagger_and_parser_of_en_core_web_sm():
    name = os.environ.get("FASTDEP_WEB_SM")
    name = name or pytest.importorskip("en_core_web_sm").__name__
    swapped = spacy.load(name, exclude=["tok2vec", "tagger", "parser"])
    swapped.add_pipe("fast_dep", before="attribute_ruler", config={"pretrained": "en_web_fast"})

    def summary(doc):
        spans = [[span.text for span in found] for found in (doc.noun_chunks, doc.ents)]
        return [token.lemma_ for token in doc], *spans

    expected = summary(spacy.load(name)(TEXT))
    assert summary(swapped(TEXT)) == expected and all(expected)
