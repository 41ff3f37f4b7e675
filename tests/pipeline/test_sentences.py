"""Presets, whitespace and re-parsing, on the bundled models and on random weights."""

import json
import textwrap

import numpy
import pytest
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc
from support import toy
from support.trees import annotations, arcs, assert_sound, word_arcs

from spacy_fastdep.pipeline.loading import load_pipeline

WORDS = ["The", "the", "otter", "sees", "near", "pond", "grey", "and", ".", "?", ",", "(", "Zq9"]
SPACES = [" ", "\n", "\t", "\r\n", "\n\n", " \n \n", "\u00a0"]
tokens = st.lists(
    st.tuples(
        st.sampled_from(WORDS) | st.sampled_from(WORDS + SPACES),
        st.booleans(),
        st.sampled_from([None, None, None, True, False]),
    ),
    max_size=30,
)


@pytest.fixture(
    scope="module", params=["en_ewt_fast", "en_ewt_accurate", {}, toy.ACCURATE], ids=str
)
def nlp(request):
    if isinstance(request.param, str):
        return load_pipeline(request.param)
    numpy.random.seed(0)
    nlp = toy.untrained(request.param)
    nlp.initialize(lambda: toy.examples(nlp))
    return nlp


def make_doc(nlp, rows, keep_presets=True):
    words, spaces, starts = ([row[column] for row in rows] for column in range(3))
    doc = Doc(nlp.vocab, words, spaces)
    for token in doc[1:] if keep_presets else ():
        token.is_sent_start = starts[token.i]
    return doc


def assert_keeps_presets(nlp, doc):
    presets = [token.is_sent_start for token in doc]
    assert_sound(nlp(doc))
    for token, preset in zip(doc, presets, strict=True):
        assert preset in (None, token.is_sent_start)


@given(tokens)
def test_presets_are_kept_and_trees_are_sound(nlp, rows):
    assert_keeps_presets(nlp, make_doc(nlp, rows))


@given(tokens, st.booleans())
def test_parsing_again_changes_nothing(nlp, rows, keep_presets):
    doc = nlp(make_doc(nlp, rows, keep_presets))
    first = annotations(doc)
    assert annotations(nlp(doc)) == first


@given(tokens)
def test_a_sentence_parses_the_same_alone_and_without_its_spacing(nlp, rows):
    for sentence in nlp(make_doc(nlp, rows)).sents:
        if words := [token.text for token in sentence if not token.is_space]:
            alone = Doc(nlp.vocab, words, sent_starts=[True] + [False] * (len(words) - 1))
            assert word_arcs(nlp(alone)) == word_arcs(sentence)


@given(st.lists(tokens, max_size=6), st.integers(1, 4))
def test_the_batch_changes_nothing(nlp, docs, batch_size):
    together = nlp.pipe([make_doc(nlp, rows) for rows in docs], batch_size=batch_size)
    alone = [nlp(make_doc(nlp, rows)) for rows in docs]
    assert list(map(annotations, together)) == list(map(annotations, alone))


@given(
    st.lists(st.sampled_from(WORDS), min_size=30),
    st.integers(50, 132),
    st.sampled_from(["\n", "\r\n", " \n\t"]),
)
def test_wrapping_changes_no_arc(nlp, words, width, line_break):
    text = " ".join(words)
    wrapped = line_break.join(textwrap.wrap(text, width))
    assert word_arcs(nlp(wrapped)) == word_arcs(nlp(text))


@given(st.lists(st.tuples(st.sampled_from(WORDS), st.sampled_from([" ", "  ", " \t", "\u00a0"]))))
def test_spacing_within_a_line_changes_no_arc(nlp, pairs):
    spaced = "".join(word + gap for word, gap in pairs)
    assert word_arcs(nlp(spaced)) == word_arcs(nlp(" ".join(spaced.split())))


@pytest.mark.parametrize("gap", ["\n\n", "\r\n\r\n", " \n \t\n ", "\r\r", "\u2029"])
def test_a_blank_line_ends_a_sentence(nlp, gap):
    doc = nlp(f"We saw the{gap}pond")
    assert doc[-1].is_sent_start
    doc = nlp.make_doc(doc.text)
    doc[-1].is_sent_start = False
    assert not nlp(doc)[-1].is_sent_start


def test_one_token(nlp):
    assert arcs(nlp("Hello")) == [(0, "ROOT")]


def read(edge_cases, prefix):
    (path,) = edge_cases.glob(f"{prefix}_*")
    return path.read_bytes().decode()


def test_t01_inner_whitespace_is_never_a_head(nlp, edge_cases):
    doc = nlp(read(edge_cases, "t01"))
    assert_sound(doc)
    assert any(token.is_space for token in doc)
    assert not any(token.head.is_space for token in doc)


def test_t02_only_whitespace(nlp, edge_cases):
    assert arcs(nlp(read(edge_cases, "t02"))) == [(0, "ROOT")]


def test_t03_edge_whitespace(english, edge_cases):
    doc = english(read(edge_cases, "t03"))
    assert_sound(doc)
    assert [sentence.text.strip() for sentence in doc.sents] == ["Otters swim.", "Herons wait."]


def test_t04_empty(nlp, edge_cases):
    assert list(nlp(read(edge_cases, "t04")).sents) == []


def test_t05_wrapped(english, edge_cases):
    text = read(edge_cases, "t05")
    doc = english(text)
    assert doc[0].head.text == "ferry"
    assert word_arcs(doc) == word_arcs(english(" ".join(text.split())))


def test_t06_t08_presets(nlp, edge_cases):
    for case in [*json.loads(read(edge_cases, "t06")), json.loads(read(edge_cases, "t08"))]:
        assert_keeps_presets(nlp, Doc(nlp.vocab, **case))


def test_t07_a_long_table_row_is_one_tree(nlp, edge_cases):
    words = (read(edge_cases, "t07").split() * 500)[:5000]
    doc = nlp(Doc(nlp.vocab, words, sent_starts=[True] + [False] * 4999))
    (root,) = [token for token in doc if token.dep_ == "ROOT"]
    assert (root.left_edge.i, root.right_edge.i) == (0, 4999)
    assert len(list(doc.sents)) == 1
