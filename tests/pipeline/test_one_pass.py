"""`load().pipe` gives what spaCy's own method would."""

import pickle
from functools import cache

import pytest
from spacy.language import Language
from spacy.tokens import Doc

import spacy_fastdep
from spacy_fastdep.pipeline.docs import parser as doc_parser

TEXTS = ["Ada didn't reach Paris.  Who\ntold the Times?\n", "", " ", "Il parle du pain aux noix."]
pipeline = cache(spacy_fastdep.load)


def contents(doc):
    return doc.text, doc.to_dict()["array_body"].tolist(), doc.user_data, list(map(str, doc.sents))


@pytest.mark.parametrize("model", ["en_web_fast", "fr"])
def test_the_docs_are_the_same_and_none_is_read_back(model, monkeypatch):
    nlp = spacy_fastdep.load(model, config={"components.fast_dep.set_probabilities": True})
    expected = list(map(contents, Language.pipe(nlp, TEXTS)))
    monkeypatch.delattr(doc_parser, "read_docs")
    assert list(map(contents, nlp.pipe(TEXTS))) == expected


def test_other_components_and_other_inputs_keep_their_places():
    nlp = spacy_fastdep.load()
    nlp.add_pipe("merge_noun_chunks")
    text = "The old captain left."
    assert [len(doc) for doc in nlp.pipe([text, nlp.make_doc(text), text], batch_size=2)] == [3] * 3
    assert len(next(nlp.pipe([text], disable="merge_noun_chunks"))) == 5
    assert [context for _, context in nlp.pipe([(text, 7)], as_tuples=True)] == [7]
    assert not next(nlp.pipe([text], disable=nlp.pipe_names)).has_annotation("DEP")
    assert len(next(pickle.loads(pickle.dumps(nlp)).pipe([text]))) == 3
    nlp.add_pipe("sentencizer", first=True, config={"punct_chars": ["old"]})
    assert len(list(next(nlp.pipe([text])).sents)) == 2


def test_a_replaced_tokenizer_is_used_and_limits_hold(monkeypatch):
    nlp = pipeline()
    monkeypatch.setattr(nlp, "max_length", 5)
    with pytest.raises(ValueError, match="E088"):
        list(nlp.pipe(["Fine.", "Too long."]))
    monkeypatch.setattr(nlp, "tokenizer", lambda text: Doc(nlp.vocab, list(text)))
    assert len(next(nlp.pipe(["Fine."]))) == 5
