"""The lexicon gives the features that the speller does, whatever it holds already."""

from string import ascii_letters

import numpy
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.tokenizers import any_text, tokenizer

from spacy_fastdep.annotations import encoded
from spacy_fastdep.runtime.text import lexicon
from spacy_fastdep.runtime.text.lexicon import Lexicon, Lexicons, features_of
from spacy_fastdep.runtime.text.speller import Speller
from spacy_fastdep.runtime.text.spelling import affix_keys, plain, shape_key, word_key
from spacy_fastdep.runtime.text.word_finder import find_words
from spacy_fastdep.runtime.text.words import SPACE_AFTER

ASCII = [
    *ascii_letters[24:28],
    *"07'`.-\0\x7f",
    "http://",
    "HTTPS://",
    "www.",
    "aaaaaaaa",
    "b" * 130,
]
ascii_words = st.lists(st.sampled_from(ASCII), min_size=1, max_size=6).map("".join)


def rows_for(words):
    """A row for each key of these words."""
    keys = [word_key(plain(word)) for word in words]
    affixes = [shape_key(plain(word)) for word in words]
    affixes += [affix for key in keys for affix in affix_keys(key) if affix]
    return [{key: row for row, key in enumerate(own, 1)} for own in (keys, affixes)]


@pytest.mark.parametrize("arena_bytes", [64, 1000, 200_000])
def test_spellings(arena_bytes, monkeypatch):
    monkeypatch.setattr(lexicon, "ARENA_BYTES", arena_bytes)

    @settings(max_examples=100)
    @given(st.lists(ascii_words | any_text.filter(bool), max_size=20))
    def check(words):
        rows = rows_for(words[1:])
        data, ends = encoded(words := words * 2)
        spans = numpy.array([[0, *ends][:-1], ends], "int32").T.copy()
        found = features_of(Lexicon(Speller(*rows)).of_spans(data, spans))
        assert found.tolist() == [Speller(*rows).features(word) for word in words]

    check()


def test_the_words_of_a_multiword_token_have_their_own_features_and_one_sentence():
    words = ["Il", "parle", "de", "le", "pain", "."]
    rows, (data, ends) = rows_for(words), encoded(["Il parle du pain."])
    tokens = tokenizer("french").split(data, ends)
    found, _ = find_words(Lexicon(Speller(*rows)), data, tokens, True)
    assert found.features.tolist() == [Speller(*rows).features(word) for word in words]
    assert found.starts.tolist() == [1, 0, 0, -1, 0, 0]
    assert (found.flags & SPACE_AFTER).tolist() == [1, 1, 1, 1, 0, 1]


def test_a_full_lexicon_gives_way_to_a_new_one_and_its_types_stay_good(monkeypatch):
    monkeypatch.setattr(lexicon, "ARENA_BYTES", 4000)
    lexicons = Lexicons(Speller({"otter": 1}, {}))
    types = lexicons.current().of_strings(["otter"])
    assert lexicons.current() is types.lexicon
    lexicons.current().of_strings(map(str, range(100)))
    assert lexicons.current() is not types.lexicon
    assert features_of(types)[0, 0] == 1
