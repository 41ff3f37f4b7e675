"""Every bundled model gives the same words and trees by every way in, and invents no word."""

import unicodedata

import pytest
import spacy
from hypothesis import example, given, settings
from hypothesis import strategies as st
from spacy.tokens import DocBin
from support.commands import succeeds
from support.tokenizers import BITS, shown, tokenizer
from support.trees import annotations, assert_sound

import spacy_fastdep
from spacy_fastdep import Parser, pretrained
from spacy_fastdep.pipeline.annotator import PipelineAnnotator
from spacy_fastdep.runtime.text.tokenizer.expansions import Expansion

CASES = st.sampled_from([str, str, str.upper, str.title])


def near_rules(rules):
    """Texts of the rules' own tokens, some with one character changed, among awkward bits."""

    @st.composite
    def changed(draw):
        text = draw(st.sampled_from([rule.text for rule in rules] or ["don't"]))
        at = draw(st.integers(0, 2 * len(text)))
        if at < len(text):
            text = text[:at] + draw(st.sampled_from("-.,7‐’ ")) + text[at + 1 :]
        return draw(CASES)(text)

    bits = changed() | st.sampled_from(BITS) | st.sampled_from([" ", " ", "\n", "\xa0"])
    return st.lists(bits, max_size=14).map("".join)


def letters(text):
    """Without case, spaces, hyphens and quotes."""
    marks = ("Pd", "Pi", "Pf")
    return [
        c.lower()[0]
        for c in "".join(unicodedata.normalize("NFC", text).split())
        if unicodedata.category(c) not in marks
    ]


def is_explained(token, words, rules):
    if "".join("".join(words).split()) == "".join(token.split()):
        return True
    for text, is_ending, own, stem_end in rules:
        stem = token[: -len(text)] if is_ending else ""
        is_for_token = letters(stem + text) == letters(token) and bool(stem) == is_ending
        if is_for_token and letters(stem + stem_end + "".join(own)) == letters("".join(words)):
            return True
    return False


@pytest.mark.parametrize("name", pretrained.LANGUAGES)
def test_all_ways_in_agree_and_words_spell_their_token(name):
    nlp, parser = spacy_fastdep.load(name), Parser.load(name)
    through_docs, own = Parser(PipelineAnnotator(nlp)), tokenizer(name)

    @settings(max_examples=40)
    @given(st.lists(near_rules(own.expansions), min_size=1, max_size=3))
    @example(["(.a)", "Falo a V. Ex.as hoje.", "o pré-70 e 10\n000-se"])
    @example([".nas-na-"])  # an arc from a word that its token does not stand for
    def check(texts):
        result, docs = parser.parse(texts), list(nlp.pipe(texts))
        made = result.to_docs(nlp.vocab)
        assert [doc.text for doc in made] == texts
        assert list(map(annotations, docs)) == list(map(annotations, made))
        assert [[one.norm for one in doc] for doc in docs] == [
            [one.norm for one in doc] for doc in made
        ]
        assert [doc.user_data for doc in docs] == [doc.user_data for doc in made]
        conllu, rows = result.to_conllu(), result.to_arrow()["words"].to_pylist()
        assert through_docs.parse(texts).to_conllu() == conllu
        lines = [line.split("\t") for line in conllu.split("\n") if line[:1].isdigit()]
        written = [line[1].split() for line in lines if line[0].isdigit()]
        assert written == [word.split() for row in rows for word in row]
        for text, row, doc in zip(texts, rows, docs, strict=True):
            assert_sound(doc)
            tokens = own.tokens(text)
            assert row == [word for _, words in tokens for word in words] and all(row)
            assert [one for one in tokens if not is_explained(*one, own.expansions)] == []

    check()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("(.a)", "( .a )"),
        ("o pré-64", "o pré+64"),
        ("o pré-70", "o pré-70"),
        ("Diz-se DO lado", "Diz+se DE+O lado"),
        ("Diz-Se", "Diz+Se"),
    ],
)
def test_a_rule_is_for_its_own_token_alone(text, expected):
    assert shown(tokenizer("pt_bosque_fast"), text) == expected


def test_a_rule_that_was_found_by_a_colliding_hash_gives_nothing():
    whole, ending = Expansion("d'el", False, ("de", "el")), Expansion("-se", True, ("se",))
    assert whole.apply("D’el") == ["De", "el"] and ending.apply("vê-se") == ["vê", "se"]
    for token in ("x", "d'ella", "ad'el", "-se", ".se", "a.se", "vê-me"):
        assert whole.apply(token) == ending.apply(token) == []


def test_spacy_output_holds_the_texts_own_tokens(tmp_path):
    text = "Falo a V. Ex.as hoje (.a)."
    succeeds("parse", "-", "--lang", "pt", "-o", tmp_path / "out.spacy", stdin=text)
    (doc,) = DocBin().from_disk(tmp_path / "out.spacy").get_docs(spacy.blank("pt").vocab)
    assert doc.text == text and not [key for key in doc.user_data if "mwt_words" in key]
