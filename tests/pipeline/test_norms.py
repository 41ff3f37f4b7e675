import pickle
from pathlib import Path

import pytest
import spacy
from spacy.matcher import Matcher

import spacy_fastdep

TEXT = "I don't know, she won’t say, and we're gonna see 'em at 5pm."


def norms(doc):
    return [(token.text, token.norm_) for token in doc]


@pytest.mark.parametrize("name", ["en_web_fast", "en_ewt_fast"])
def test_contractions_have_spacys_norms(name):
    nlp = spacy_fastdep.load(name)
    matcher = Matcher(nlp.vocab)
    matcher.add("negation", [[{"NORM": "not"}]])
    assert [span.text for span in matcher(nlp(TEXT), as_spans=True)] == ["n't", "n’t"]
    with nlp.memory_zone():
        assert norms(nlp(TEXT)) == norms(spacy.blank("en")(TEXT))
    assert [token.norm_ for token in nlp("wo ca gon")] == ["wo", "ca", "gon"]


def test_the_web_model_has_the_norms_of_spellings_wherever_it_goes(tmp_path):
    nlp = spacy_fastdep.load("en_web_fast")
    nlp.to_disk(tmp_path)
    for one in (nlp, spacy.load(tmp_path), pickle.loads(pickle.dumps(nlp))):
        assert [token.norm_ for token in one("Can't colour £")] == ["can", "not", "color", "$"]


def test_a_pipeline_that_was_saved_without_them_stays_so(tmp_path):
    nlp = spacy.load(Path(__file__).parents[1] / "data" / "format-2" / "tables")
    nlp.to_disk(tmp_path)
    for one in (nlp, spacy.load(tmp_path)):
        assert [token.norm_ for token in one("Mt em")] == ["mt", "em"]
