"""Going round Docs gives what going through them gives."""

import lzma
import re

import numpy
import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokenizer import Tokenizer
from support import toy
from support.tokenizers import any_text, is_visible, tokenizer

from spacy_fastdep.annotations import Document, encoded
from spacy_fastdep.formats import paragraphs
from spacy_fastdep.pipeline import spacy_tokens
from spacy_fastdep.pipeline.annotator import PipelineAnnotator, annotator_for
from spacy_fastdep.pipeline.docs.reader import read_docs
from spacy_fastdep.pipeline.spacy_tokens import SpacySplitter
from spacy_fastdep.runtime import annotator, blocks
from spacy_fastdep.runtime.text.lexicon import Lexicon
from spacy_fastdep.runtime.text.speller import Speller
from spacy_fastdep.runtime.text.word_finder import find_words


def words_of(splitter, text):
    data, ends = encoded([text])
    return [data[start:end].decode() for start, end in splitter.split(data, ends).spans]


@pytest.mark.parametrize("lang", ["en", "es", "xx"])
def test_tokens_and_features_are_spacy_s(lang):
    nlp, rows = spacy.blank(lang), ({"a": 1, "can": 2}, {"#x": 1, ">t": 2})
    nlp.tokenizer.add_special_case("a b", [{"ORTH": "a b"}])
    splitter, lexicon = SpacySplitter(nlp.tokenizer), Lexicon(Speller(*rows))

    @given(st.lists(any_text, max_size=3))
    def check(texts):
        docs = list(nlp.pipe(texts))
        for text, doc in zip(texts, docs, strict=True):
            assert words_of(splitter, text) == [
                token.text for token in doc if is_visible(token.text)
            ]
        data, ends = encoded(texts)
        found = find_words(lexicon, data, splitter.split(data, ends), True)[0]
        numpy.testing.assert_equal(found, read_docs(docs, lexicon).words)

    check()


def test_a_tokenizer_with_few_rules():
    rules = Tokenizer(spacy.blank("en").vocab, infix_finditer=re.compile("-|(?=[A-Z])").finditer)
    text = "-a-b camelCase (x) -- " + "x" * 300
    found = words_of(SpacySplitter(rules), text)
    assert found == [token.text for token in rules(text)] and "Case" in found


def test_only_endless_affixes_are_left_whole():
    nlp = spacy.blank("en")
    splitter, text = SpacySplitter(nlp.tokenizer), f"(({'a-' * 200}b))"
    assert words_of(splitter, text) == [token.text for token in nlp(text)]
    found = words_of(splitter, f"é, {'=' * 1000} so.")
    assert found == ["é", ",", *"=" * 200, "=" * 800, "so", "."]


def test_the_words_that_it_keeps_are_bounded(monkeypatch):
    splitter = SpacySplitter(Tokenizer(spacy.blank("xx").vocab))
    monkeypatch.setattr(spacy_tokens, "MAX_LEXEMES", 50)
    assert splitter.split(*encoded(f"w{n}" for n in range(500))).bounds == list(range(501))
    assert len(splitter._tokenizer.vocab) <= 51


def named(parsed):
    columns = [parsed.columns[name].strings() for name in ("upos", "xpos", "deprels")]
    surface = parsed.surface
    return surface.ends, parsed.bounds, surface.spans, parsed.starts, parsed.heads, columns


@pytest.mark.parametrize("kind", ["lines", "sentences", "tokens"])
def test_arrays_and_docs_give_one_parse(english, kind, edge_cases, monkeypatch):
    monkeypatch.setattr(blocks, "LARGE_BLOCK", 300)
    with_arrays, with_docs = annotator_for(english), PipelineAnnotator(english)
    assert isinstance(with_arrays, annotator.CoreAnnotator)
    with_arrays.max_length = with_docs.max_length = 200
    texts = [path.read_bytes().decode() for path in sorted(edge_cases.glob("t0*.txt"))]
    texts += ["“Café,” he said.\n\nNo\u2029way", " ".join(one.text() for one in toy.sentences(40))]
    documents = list(map(Document, texts))
    found, expected = (one.parse_text(documents, kind) for one in (with_arrays, with_docs))
    numpy.testing.assert_equal(named(found), named(expected))


@pytest.mark.slow
def test_the_web_model_s_own_tokens_are_nearly_spacy_s(real_data):
    texts = []
    for path in sorted((real_data / "text").glob("*.xz")):
        lines = lzma.decompress(path.read_bytes()).decode().split("\n")
        # A sample of the part that it was neither trained nor tuned on.
        texts += lines[len(lines) * 9 // 10 :: 4]
    wanted, found = (
        set(map(tuple, own.split(*encoded(texts)).spans.tolist()))
        for own in (SpacySplitter(spacy.blank("en").tokenizer), tokenizer("en_web_fast"))
    )
    assert len(wanted & found) >= 0.9995 * len(wanted)


@given(any_text, st.integers(1, 12))
def test_pieces_are_bounded_and_lose_nothing(text, limit):
    found = list(paragraphs.pieces(text, limit))
    assert "".join(found) == text and max(map(len, found)) <= limit


def test_a_cut_prefers_a_blank_line_and_then_a_sentence_s_end():
    assert next(paragraphs.pieces("One two.\n\nThree. Four five six", 25)) == "One two.\n\n"
    assert next(paragraphs.pieces("One two three. Four five six", 25)) == "One two three. "
