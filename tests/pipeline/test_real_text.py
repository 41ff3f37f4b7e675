import unicodedata

import pytest
from support.trees import arcs, assert_sound

SENTENCE = "The nurse handed the boy a towel near the pool."


def head_and_label(doc, text):
    token = next(token for token in doc if token.text == text)
    return token.head.text, token.dep_


def test_a_plain_sentence(english):
    doc = english(SENTENCE)
    assert [head_and_label(doc, word) for word in ("nurse", "handed", "a", "near")] == [
        ("handed", "nsubj"),
        ("handed", "ROOT"),
        ("towel", "det"),
        ("pool", "case"),
    ]
    assert (doc[1].pos_, doc[1].tag_) == ("NOUN", "NN")


@pytest.mark.parametrize(
    ("plain", "typeset"),
    [
        ("""She said, "I don't like John's 'plan'." """, "She said, “I don’t like John’s ‘plan’.”"),
        ("He left -- nobody knows why - at noon.", "He left — nobody knows why – at noon."),
        ("Zoë ate at the café today.", unicodedata.normalize("NFD", "Zoë ate at the café today.")),
        ("The office finds the file.", "The oﬃce ﬁnds the ﬁle."),
    ],
)
def test_typesetting_changes_no_arc(english, plain, typeset):
    assert arcs(english(typeset)) == arcs(english(plain))


@pytest.mark.parametrize("recase", [str.upper, str.lower])
def test_one_case_throughout(english, recase):
    text = "She gave the book to her brother."
    assert arcs(english(recase(text))) == arcs(english(text))


@pytest.mark.parametrize("extra", ["😀", "❤️", "https://example.org/a?b=1", "me@example.org"])
def test_emoji_and_addresses_leave_the_clause_alone(english, extra):
    doc = english(f"I love this place {extra}")
    assert_sound(doc)
    assert head_and_label(doc, "I") == ("love", "nsubj")
    assert head_and_label(doc, "place") == ("love", "obj")


@pytest.mark.parametrize(
    "text",
    ["pond\t12\t4.5\nreed\t7\t0.2", "\0 \u200b \ufeff", "a" * 10_000, "水 獺 泳 ぐ", "İ ß ǅ"],
)
def test_odd_text_gives_sound_trees(english, text):
    assert_sound(english(text))
