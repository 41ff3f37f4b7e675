import numpy
import pytest
import spacy
from hypothesis import example, given
from hypothesis import strategies as st
from spacy import attrs
from spacy.lookups import Lookups

from spacy_fastdep.pipeline.docs.builder import DocBuilder

ATTRIBUTES = ["orth_", "lower_", "norm_", "prefix_", "suffix_", "shape_", "lang_", "flags", "rank"]
ONE = numpy.ones(1, bool)
LETTERS = st.characters(categories=["L", "N"])
WORDS = st.text(LETTERS, min_size=1) | st.text("aAbB1²ßİǅ", min_size=1) | st.text(min_size=1)
KNOWN = ["The", "ten", "Tenth", "3rd", "cos", "agent", "ID", "Id", "a" * 99, "a" * 100, "x.com"]


def lexeme_of(word, vocab):
    data = word.encode()
    doc = DocBuilder(vocab).build(data, 0, len(data), numpy.int32([[0, len(data)]]), ONE)
    assert doc.text == word
    return doc[0].lex


def described(lexeme):
    return [getattr(lexeme, name) for name in ATTRIBUTES]


def plain(language):
    return spacy.vocab.create_vocab(language, spacy.util.get_lang_class(language).Defaults)


def customised(language):
    vocab, lookups = plain(language), Lookups()
    lookups.add_table("lexeme_norm", {"cos": "because"})
    vocab.lookups = lookups
    vocab.add_flag(lambda text: "e" in text)
    vocab.lex_attr_getters[attrs.IS_TITLE] = lambda text: len(text) == 3
    vocab.lex_attr_getters[attrs.SUFFIX] = lambda text: text[-2:]
    del vocab.lex_attr_getters[attrs.IS_ALPHA]
    vocab.set_vector("unused", numpy.ones(2, "float32"))
    vocab.vectors.add(vocab.strings.add("ten"), row=0)
    return vocab


@pytest.mark.parametrize("make", [plain, customised, lambda language: spacy.vocab.Vocab()])
@pytest.mark.parametrize("language", ["en", "fr", "tr", "hi", "ja"])
def test_a_lexeme_is_as_spacy_makes_it(language, make):
    ours, theirs = make(language), make(language)

    @given(st.lists(WORDS, max_size=5))
    @example(KNOWN)
    def check(words):
        for word in words:
            assert described(lexeme_of(word, ours)) == described(theirs[word])

    check()
    assert (len(ours), set(ours.strings)) == (len(theirs), set(theirs.strings))


def test_a_flag_that_is_added_later_is_set():
    vocab, span = plain("en"), numpy.int32([[0, 3]])
    builder = DocBuilder(vocab)
    builder.build(b"owl", 0, 3, span, ONE)
    flag = vocab.add_flag(lambda text: text == "elk")
    assert builder.build(b"elk", 0, 3, span, ONE)[0].check_flag(flag)


def test_a_memory_zone_forgets_new_words():
    vocab = plain("en")
    with vocab.memory_zone():
        assert lexeme_of("Quokka", vocab).lower_ == "quokka"
    assert "Quokka" not in vocab and "quokka" not in vocab.strings
    assert lexeme_of("Quokka", vocab).lower_ == "quokka"
