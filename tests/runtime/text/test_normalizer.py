"""Every spelling of a text reads as its clean one, and the words still lie in the user's own."""

import textwrap
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.tokenizers import tokenizer

from spacy_fastdep.runtime.morphology.readings import form_keys
from spacy_fastdep.runtime.text.normalizer import normalized, plain_text, without_wraps
from spacy_fastdep.runtime.text.unicode_rules import INVISIBLE, normal_form, plain_form

TRICKY = (
    "ae\u0301\u0323\u0308ﬁﬃﾃﾊﾞﾟｰかは\u3099\u1100\u1161\u11a8가क\u093cि\u00ad\u200b\u200e⼤’…Å.- \n"
)
texts = st.text(TRICKY, max_size=25) | st.text(max_size=25)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("e\u0301le\u0300ve", "élève"),
        ("oﬃce", "office"),
        ("ﾃﾚﾋﾞ｡", "テレビ。"),
        ("\ufeffcom\u00admit\u200e", "commit"),
        ("\u1112\u1161\u11ab", "한"),
        ("⼤学", "大学"),
        ("１２％ … x² می\u200cرود 👩\u200d🔬 ❤\ufe0f", None),
    ],
)
def test_the_normal_form(text, expected):
    assert normalized(text) == (expected or text)


@settings(max_examples=300)
@given(texts)
def test_segments_normalise_as_the_whole_text_does(text):
    visible = INVISIBLE.sub("", text).replace("\u2000", " ").replace("\u2001", " ")
    assert normalized(visible) == normal_form(visible)
    normal = normalized(visible)
    assert unicodedata.normalize("NFKC", plain_text(normal)) == plain_form(normal)


def test_a_run_of_marks_is_normalised_in_bounded_parts():
    found = normalized("a" + "\u0301\u0323" * 25_000)
    # Whole, it would be sorted so that every dot came before every accent.
    assert "\u0301\u0323" in found[:70] and "\u0323" * 40 not in found and len(found) == 50_000


@pytest.mark.parametrize("name", ["french", "japanese"])
@settings(max_examples=200)
@given(texts)
def test_tokens_hold_all_that_can_be_seen_in_order(name, text):
    spans, starts, _, _ = tokenizer(name).split(data := text.encode(), [len(data)])
    edges = [0, *dict.fromkeys(map(tuple, spans.tolist())), len(data)]
    edges = [0, *(edge for span in edges[1:-1] for edge in span), len(data)]
    pieces = [data[start:end].decode() for start, end in zip(edges, edges[1:], strict=False)]
    assert edges == sorted(edges) and starts[:1].all()
    assert not INVISIBLE.sub("", "".join(pieces[::2])).strip()
    assert all(INVISIBLE.sub("", word).strip() for word in pieces[1::2])


@given(st.text("aAΣσς'.\u0301ǅßİ", min_size=1, max_size=8))
def test_letter_case_follows_pythons(word):
    caseless = slice(1, 3)
    keys = form_keys([word, word.lower()], [0, 0], [0, 0])
    assert (keys[0, caseless] == keys[1, caseless]).all()


PROSE = (
    "市の図書館は2004年に開館したが、建物が古くなったため来年から改修に入る。"
    "工事のあいだ、本の貸し出しは駅前のNHKホールの隣にある仮の窓口で続けられるという。"
    "再開は３年後の予定で、ニュースを聞いた利用者からは惜しむ声も上がっている。"
)


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_wrapped_japanese_has_no_line_breaks_at_any_width(ending):
    for width in range(12, 56):
        assert without_wraps(ending.join(textwrap.wrap(PROSE, width))) == PROSE, width


@pytest.mark.parametrize(
    "text",
    [
        "図書館が改修へ\n" + PROSE,
        "持ち物\n傘\n弁当",
        "・駅前の仮の窓口で本を借りられること\n・駅前の仮の窓口で本を返却できること",
        "1.駅前の仮の窓口で本を借りられること\n2.駅前の仮の窓口で本を返却できること",
        "駅前の仮の窓口では本を借りることも返すこともできる。\n詳しくは市まで。",
        "駅前の仮の窓口では本を借りることも返すこともできる\n\u3000再開は来年の予定",
        PROSE[:40] + "\n\n" + PROSE[40:80],
    ],
)
def test_the_breaks_that_a_writer_meant_are_kept(text):
    assert without_wraps(text) == text
