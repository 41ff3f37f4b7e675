import numpy
import pytest
from support.tokenizers import french, sentence, shown, tokenizer

from spacy_fastdep.formats.conllu.sentence import MISC
from spacy_fastdep.training.tokenizer.learning import learn_from_treebanks
from spacy_fastdep.training.tokenizer.phrases import Phrases


@pytest.mark.parametrize(
    "text, expected",
    [
        ("L'ami parle du vin.", "L' ami parle de+le vin ."),
        ("M. Roy parle des amis.", "M. Roy parle de+les amis ."),
        ("Elle mange des fruits, puis rentre", "Elle mange des fruits , puis rentre"),
        ("Du pain AU port", "De+le pain À+LE port"),
        ("Il dit come-se", "Il dit come+se"),
        ("Il doit 45 678 francs en 1980 3 mois", "Il doit 45_678 francs en 1980 3 mois"),
        ("Il doit 45\n\n678 francs", "Il doit 45 678 francs"),
    ],
)
def test_multiword_tokens_and_words_with_spaces(text, expected):
    assert shown(tokenizer("french"), text) == expected


def test_text_without_spaces_is_cut_after_a_sentence_too():
    found = shown(tokenizer("japanese"), "学生は電車を待つ。猫はパンを食べた。")
    assert found == "学生 は 電車 を 待つ 。 猫 は パン を 食べ た 。"


def test_a_treebank_that_records_no_spacing():
    treebank = french()
    for row in (row for one in treebank for row in one.rows):
        row[MISC] = "_"
    assert shown(learn_from_treebanks(treebank), "L'homme rentre, puis mange.") == (
        "L' homme rentre , puis mange ."
    )


def test_a_treebank_with_no_punctuation_or_figures():
    cities = ["boston", "denver", "dallas", "new york"]
    treebank = [sentence(f"i 'd fly from {a} to {b}") for a in cities for b in cities] * 5
    found = shown(learn_from_treebanks(treebank), "Fly to Oslo (today), at 9.30 for 1,200?")
    assert found == "Fly to Oslo ( today ) , at 9.30 for 1,200 ?"


def test_given_abbreviations_keep_their_stops():
    own = learn_from_treebanks(french(), phrases=Phrases(["Mme.", "env.", "pain."]))
    assert shown(own, "Mme. Roy parle du pain. Il doit env. 3 francs.") == (
        "Mme. Roy parle de+le pain . Il doit env. 3 francs ."
    )


@pytest.mark.parametrize("treebank", [[], [sentence("a")], [sentence("!|?")]])
def test_a_tiny_treebank_gives_a_tokenizer(treebank):
    assert shown(learn_from_treebanks(treebank), "a  b") == "a b"


def test_learning_is_repeatable():
    numpy.testing.assert_equal(
        learn_from_treebanks(french()).to_saved(), tokenizer("french").to_saved()
    )
