"""Going round Docs gives what going through them gives."""

import lzma
import re

import numpy
import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.tokenizer import Tokenizer
from support import toy

from spacy_fastdep.annotations import Document, encoded
from spacy_fastdep.formats import paragraphs
from spacy_fastdep.parser import annotator
from spacy_fastdep.pipeline.annotator import PipelineAnnotator, annotator_for
from spacy_fastdep.pipeline.docs.reader import DocReader
from spacy_fastdep.pipeline.spacy_tokens import patterns
from spacy_fastdep.pipeline.spacy_tokens.chunk_rules import ChunkRules
from spacy_fastdep.text import word_finder
from spacy_fastdep.text.word_finder import WordFinder

SPACES = [chr(code) for code in range(0x3001) if chr(code).isspace()]
BITS = [
    "a",
    "b",
    "e.g",
    "o",
    "O",
    "D",
    "can",
    "'t",
    "'s",
    "’",
    "é",
    "😀",
    "漢",
    "3",
    "km",
    "www.a.org",
]
BITS += [*':;-().,_<>^=8*/\\"|', "EE.", "UU.", "z.", "B.", "\u200b", "\0"]
any_text = st.lists(
    st.sampled_from(BITS) | st.sampled_from([" ", " ", "\n", "\r\n"]) | st.sampled_from(SPACES),
    max_size=30,
).map("".join)


def words_of(finder, text):
    data, ends = encoded([text])
    return [data[start:end].decode() for start, end in finder.find(data, ends, True).spans]


@pytest.mark.parametrize(
    "lang", ["en", "de", "es", pytest.param("fr", marks=pytest.mark.slow), "xx"]
)
@pytest.mark.parametrize("uses_before_narrowing", [0, 10**9])
def test_tokens_and_features_are_spacy_s(lang, uses_before_narrowing, monkeypatch):
    monkeypatch.setattr(patterns, "USES_BEFORE_NARROWING", uses_before_narrowing)
    nlp, rows = spacy.blank(lang), ({"a": 1, "can": 2}, {"#x": 1, ">t": 2})
    nlp.tokenizer.add_special_case("a b", [{"ORTH": "a b"}])
    finder, reader = WordFinder(*rows, ChunkRules(nlp.tokenizer)), DocReader(*rows)
    cases = sorted(case for case in nlp.tokenizer.rules if not case.isalpha())
    # A special case with a space put in it may hide another that overlaps it.
    split_cases = st.builds(
        lambda case, at, before, after: f"{before}{case[:at]} {case[at:]}{after}",
        *(st.sampled_from(cases), st.integers(1, 3), any_text, any_text),
    )

    @settings(max_examples=250 if lang == "en" else 40)
    @given(st.lists(any_text | split_cases, max_size=3))
    def check(texts):
        docs = list(nlp.pipe(texts))
        for text, doc in zip(texts, docs, strict=True):
            assert words_of(finder, text) == [token.text for token in doc if not token.is_space]
        numpy.testing.assert_equal(
            finder.find(*encoded(texts), True).words, reader.read(docs).words
        )

    check()


@pytest.mark.parametrize("is_method", [True, False])
def test_a_tokenizer_with_few_rules(is_method, monkeypatch):
    monkeypatch.setattr(patterns, "USES_BEFORE_NARROWING", 0)
    nlp, find = spacy.blank("en"), re.compile("-|(?=[A-Z])").finditer
    tokenizer = Tokenizer(nlp.vocab, infix_finditer=find if is_method else lambda text: find(text))
    text = "-a-b camelCase (x) --"
    found = words_of(WordFinder({}, {}, ChunkRules(tokenizer)), text)
    assert found == [token.text for token in tokenizer(text)] and "Case" in found


def test_a_match_across_a_space_changes_the_tokens_beside_it():
    nlp = spacy.blank("en")
    text = "go:( *_*)"
    apart = [token.text for chunk in text.split() for token in nlp(chunk)]
    together = [token.text for token in nlp(text)]
    assert apart != together == words_of(WordFinder({}, {}, ChunkRules(nlp.tokenizer)), text)


def test_full_caches_start_afresh(monkeypatch):
    monkeypatch.setattr(word_finder, "CHUNK_BYTES", 20_000)
    monkeypatch.setattr(word_finder, "WORD_BYTES", 200)
    nlp = spacy.blank("en")
    rules = ChunkRules(nlp.tokenizer)
    text = " ".join(f"(w{n % 700}x)," for n in range(900)) + " " + "a-" * 900 + " the-end end9"
    assert words_of(WordFinder({}, {}, rules), text) == [token.text for token in nlp(text)]
    assert "end9" in rules.whole and "w5x" not in rules.whole


def named(parsed):
    columns = [parsed.columns[name].strings() for name in ("upos", "xpos", "deprels")]
    surface = parsed.surface
    return surface.ends, parsed.bounds, surface.spans, parsed.starts, parsed.heads, columns


@pytest.mark.parametrize("kind", ["lines", "sentences", "tokens"])
def test_arrays_and_docs_give_one_parse(english, kind, edge_cases, monkeypatch):
    monkeypatch.setattr(annotator, "_BATCH_SIZE", 300)
    with_arrays, with_docs = annotator_for(english), PipelineAnnotator(english)
    assert isinstance(with_arrays, annotator.CoreAnnotator)
    with_arrays.max_length = with_docs.max_length = 200
    texts = [path.read_bytes().decode() for path in sorted(edge_cases.glob("t0*.txt"))]
    texts += ["“Café,” he said.\n\nNo\u2029way", " ".join(one.text() for one in toy.sentences(40))]
    documents = list(map(Document, texts))
    found, expected = (one.parse_text(documents, kind) for one in (with_arrays, with_docs))
    numpy.testing.assert_equal(named(found), named(expected))


@pytest.mark.slow
def test_tokens_of_real_text(real_data):
    nlp = spacy.blank("en")
    finder = WordFinder({}, {}, ChunkRules(nlp.tokenizer))
    for path in sorted((real_data / "text").glob("*.xz")):
        with lzma.open(path, "rt", encoding="utf-8") as stream:
            text = stream.read(60_000)
        assert words_of(finder, text) == [token.text for token in nlp(text) if not token.is_space]


@given(any_text, st.integers(1, 12))
def test_pieces_are_bounded_and_lose_nothing(text, limit):
    found = list(paragraphs.pieces(text, limit))
    assert "".join(found) == text and max(map(len, found)) <= limit


def test_a_cut_prefers_a_blank_line_and_then_a_sentence_s_end():
    assert next(paragraphs.pieces("One two.\n\nThree. Four five six", 25)) == "One two.\n\n"
    assert next(paragraphs.pieces("One two three. Four five six", 25)) == "One two three. "
