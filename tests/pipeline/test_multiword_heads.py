"""A listed word's "head" is an index into the Doc that its token is in now."""

import pytest
from spacy.tokens import Doc, DocBin

import spacy_fastdep

TEXT = "Le chat noir dort. Le vieux président parle du nouveau projet."


@pytest.fixture(scope="module")
def nlp():
    return spacy_fastdep.load("fr")


def heads(doc):
    return [doc[word["head"]].text for token in doc for word in token._.mwt_words or ()]


def merged(doc, start, end):
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[start:end])
    return doc


def test_joined_docs(nlp):
    docs = [nlp("Il va au port."), nlp(TEXT)]
    docs = list(DocBin(store_user_data=True, docs=docs).get_docs(nlp.vocab))
    assert heads(Doc.from_docs(docs)) == ["port"] * 2 + ["projet"] * 2


def test_a_span_as_a_doc(nlp):
    doc = nlp(f"Il va au port. {TEXT}")
    part = list(doc.sents)[-1].as_doc(copy_user_data=True)
    assert heads(part) == heads(nlp(part)) == ["projet"] * 2
    assert heads(doc) == ["port"] * 2 + ["projet"] * 2


def test_a_span_that_leaves_the_head_out(nlp):
    part = nlp(TEXT)[5:11].as_doc(copy_user_data=True)
    assert heads(part) == [part[4].head.text] * 2


@pytest.mark.parametrize(
    ("start", "end", "expected"),
    [(0, 3, ["projet"] * 2), (10, 12, ["nouveau projet"] * 2), (9, 12, [])],
)
def test_merged_tokens(nlp, start, end, expected):
    assert heads(merged(nlp(TEXT), start, end)) == expected


def test_words_with_different_heads_through_several_changes():
    nlp = spacy_fastdep.load("pt")
    doc = Doc.from_docs([nlp("Bom dia."), nlp("O meu pai disse que o homem levantou-se cedo.")])
    assert heads(doc) == ["disse", "levantou-se"]
    assert heads(merged(doc, 8, 10)[3:].as_doc(copy_user_data=True)) == ["disse", "levantou-se"]


def test_a_split_token_and_json(nlp):
    doc = nlp(TEXT)
    with doc.retokenize() as retokenizer:
        retokenizer.split(doc[1], ["ch", "at"], [(doc[1], 1), doc[3]])
    again = Doc(nlp.vocab).from_json(doc.to_json(underscore=["mwt_words"]))
    assert heads(doc) == heads(again) == ["projet"] * 2
