"""Which line breaks the segmenter is shown."""

import textwrap

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st

from spacy_fastdep.annotations import encoded
from spacy_fastdep.pipeline.docs.reader import read_docs
from spacy_fastdep.runtime.text.lexicon import Lexicon
from spacy_fastdep.runtime.text.tokenizer.splitter import Splitter
from spacy_fastdep.runtime.text.word_finder import find_words
from spacy_fastdep.runtime.text.words import ENDS_LINE

LEXICON = Lexicon()
PROSE = (
    "The Orkney ferry left Scrabster at noon with Captain Ines Åberg in charge. By 3 it had "
    "passed the Old Man of Hoy - a stack 137 metres high - and Stromness was in sight. "
    "Nobody on board had expected the Pentland Firth to be so calm in the middle of March."
)


def spans_and_flags(text):
    data, ends = encoded([text])
    tokens = Splitter().split(data, ends, LEXICON)
    return tokens.spans, find_words(LEXICON, data, tokens, True)[0].flags


def last_words_of_lines(text):
    spans, flags = spans_and_flags(text)
    return [text.encode()[start:end].decode() for start, end in spans[flags & ENDS_LINE > 0]]


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r", " \n    "])
def test_wrapped_prose_has_no_line_breaks_at_any_width(ending):
    for width in range(32, 133):
        assert last_words_of_lines(ending.join(textwrap.wrap(PROSE, width))) == [], width


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Winter sailings\n" + textwrap.fill(PROSE, 60), ["sailings"]),
        (textwrap.fill(PROSE, 60) + "\nFares\nAdults pay more.", ["March.", "Fares"]),
        (f"{PROSE}\n{PROSE}", ["March."]),
        ("Bring:\n- a coat\n- a flask", ["Bring:", "coat"]),
        ("a) the fare\nb) the berth", ["fare"]),
        ("\n".join(f"{n}. {PROSE[:60]} end" for n in (1, 2, 3)), ["end", "end"]),
        ("The ferry\nleaves at\nnoon.", []),
        ("One paragraph\n\nAnother", []),
    ],
)
def test_the_breaks_that_a_writer_meant_are_kept(text, expected):
    assert last_words_of_lines(text) == expected


WORDS = ["ferry", "Orkney", "élan", "Åberg", "-", "•", "2.", "(iv)", "so:", "x" * 30, "港" * 20]


@given(st.lists(st.tuples(st.sampled_from(WORDS), st.sampled_from([*"     \n\n", "\r\n", "\n\n"]))))
def test_docs_and_text_have_the_same_breaks(pairs):
    text = "".join(map("".join, pairs))
    doc = spacy.tokenizer.Tokenizer(spacy.vocab.Vocab())(text)
    from_text = spans_and_flags(text)[1]
    assert read_docs([doc], LEXICON).words.flags.tolist() == from_text.tolist()
