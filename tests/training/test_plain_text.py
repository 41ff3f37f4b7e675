"""What words, sentences and lemmas learn from text that has no labels."""

import re

import pytest
import spacy
from support.tokenizers import french, shown

from spacy_fastdep.errors import FileError
from spacy_fastdep.recipes.words import keep_whole
from spacy_fastdep.runtime.text.tokenizer.model import Tokenizer
from spacy_fastdep.training.gold import from_conllu
from spacy_fastdep.training.morphology.lexicon import Lexicon, read_lexicon
from spacy_fastdep.training.morphology.words import GoldWord
from spacy_fastdep.training.text.boundaries import Boundaries
from spacy_fastdep.training.text.statistics import TextStatistics
from spacy_fastdep.training.tokenizer.learning import learn_from_treebanks
from spacy_fastdep.training.tokenizer.phrases import Phrases, read_phrases
from spacy_fastdep.training.tokenizer.texts import GoldToken, sentence_of

PASSAGES = [
    "Then the boat came, and he saw Capt. Reed on it. He said « the tide is high » and left.",
    "We read the log in vol. 3 and then he slept. The end.",
] * 5
TEXT = TextStatistics(PASSAGES)


def tokens(text):
    found = re.findall(r"(Capt\.|\w+|\S)( ?)", f"{text} ")
    return [GoldToken(form, bool(space)) for form, space in found]


def written(own):
    return "".join(token.form + (" " if token.space_after else "") for token in own).strip()


def test_abbreviations_and_the_sides_of_quotes_are_found():
    assert TEXT.abbreviations == ["Capt.", "vol."]
    assert TEXT.quote_sides == {"«": True, "»": False}
    assert TextStatistics(["Er rief: »Halt!« und ging."] * 5).quote_sides == {"»": True, "«": False}


@pytest.mark.parametrize(
    ("guessed", "expected"),
    [
        ("« It is shut. |» |They wait.", "« It is shut. » |They wait."),
        ("It is shut. « |They wait. »", "It is shut. |« They wait. »"),
        ('He said "Go." She went.', 'He said "Go." |She went.'),
        ("Ask Capt. |Reed (or not. |) Then go.", "Ask Capt. Reed (or not. ) |Then go."),
        ("See vol. |3 now. |* |* |*", "See vol. 3 now. * * *"),
        ('"Why?" Reed asked.', '"Why?" Reed asked.'),
        ("Who is it? |asked Reed.", "Who is it? asked Reed."),
        ("He said: |« Go. »", "He said: « Go. »"),
        ("we left |it rained", "we left |it rained"),
        ("「帰ろう。|」兄は立った。", "「帰ろう。」|兄は立った。"),
    ],
)
def test_rules_overrule_a_guess_only_where_they_are_sure(guessed, expected):
    parts = [tokens(part + "¤")[:-1] for part in guessed.split("|")]
    found = Boundaries(TEXT).resplit(parts)
    assert list(map(written, found)) == [part.strip() for part in expected.split("|")]


def test_only_sure_boundaries_of_a_model_are_taught():
    rules, before = Boundaries(TEXT), sentence_of(tokens("It is shut."))
    sentence = sentence_of(tokens("They wait Then go."))
    assert rules.confirmed(sentence, before).tolist() == [True, True, False, True, True]
    assert not rules.confirmed(sentence, sentence_of(tokens("A heading")))[0]


def test_quotes_are_shown_in_other_styles():
    gold, rules = from_conllu(sentence_of(tokens("a « b » c"))), Boundaries(TEXT)
    styles = {
        written(map(GoldToken, one.texts, map(bool, one.flags)))
        for one in (rules.requoted(gold, n) for n in range(8))
    }
    assert styles == {"a « b » c", "a «b» c", 'a "b" c'}


def test_phrases_teach_a_pattern_and_an_expansion(tmp_path):
    (path := tmp_path / "phrases.txt").write_text(
        "# A note\n{word}|-tu  env.\n\nauquel = à + lequel\n"
    )
    phrases = read_phrases([path], [])
    tokenizer = learn_from_treebanks(french(), phrases=phrases)
    assert phrases.abbreviations == ["env."]
    assert [words for _, words in tokenizer.tokens("Veux-tu auquel")] == [
        ["Veux"],
        ["-tu"],
        ["à", "lequel"],
    ]


def test_a_blank_takes_the_words_of_a_script_with_no_case(tmp_path):
    (path := tmp_path / "phrases.txt").write_text("{word}+شان\n", "utf-8")
    words = "کتاب", "دوست", "پدر", "کشور", "مادر", "برادر"
    treebank = [sentence_of([GoldToken(word, True) for word in words])] * 20
    learned = learn_from_treebanks(treebank, phrases=read_phrases([path], []))
    assert [own for _, own in learned.tokens("کتابشان کتاب")] == [["کتاب", "شان"], ["کتاب"]]


def test_an_ending_may_change_its_stem(tmp_path):
    (path := tmp_path / "phrases.txt").write_text(
        "{word}-{se,me}-{á,ia} = {word}{á,ia} + {se,me}\n{word}ándolo = {word}ando + lo\n"
    )
    learned = learn_from_treebanks(french(), phrases=read_phrases([path], []))
    tokenizer = Tokenizer.from_saved(*learned.to_saved())
    assert [words for _, words in tokenizer.tokens("Falar-me-ia DÁNDOLO ver-se-á ándolo")] == [
        ["Falaria", "me"],
        ["DANDO", "LO"],
        ["verá", "se"],
        ["ándolo"],
    ]


def test_a_listed_word_is_not_cut_by_a_teacher_s_rules():
    tokenizer = spacy.blank("en").tokenizer
    keep_whole(tokenizer, Phrases(patterns=["Wed"]))
    assert [token.text for token in tokenizer("Wed dont")] == ["Wed", "do", "nt"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [("a||b", "empty token"), ("{verb}", "is no blank"), ("¶{verb}", "no blank"), ("¶", "nothing")],
)
def test_a_bad_phrase_is_named(line, cause, tmp_path):
    (path := tmp_path / "phrases.txt").write_text(f"ok.\n{line}")
    with pytest.raises(FileError, match=f"line 2: .*{cause}"):
        read_phrases([path], [])


def test_a_real_word_is_not_cut_as_if_it_were_a_slip():
    slips = []
    for form, words, meant in [("Its", ("It", "s"), "'s"), ("Dont", ("Do", "nt"), "n't")] * 20:
        slips.append(sentence_of([GoldToken(form, True, words), *tokens("fine.")]))
        slips[-1].words[1][-1] = f"CorrectForm={meant}"
    text = TextStatistics(["Its tail. It's fine, so don't. Don't."] * 20 + ["dont dont"])
    assert len(learn_from_treebanks(french(), slips).tokens("Its fine.")[0][1]) == 2
    found = learn_from_treebanks(french(), slips, text=text)
    assert [len(found.tokens(f"{word} fine.")[0][1]) for word in ("Its", "Dont")] == [1, 2]


def test_a_stop_and_a_closing_mark_are_two_tokens():
    assert (
        shown(learn_from_treebanks(french()), 'Il dit "mange." Puis') == 'Il dit " mange . " Puis'
    )


def test_a_verb_that_the_treebank_made_up_gives_way_to_the_lexicon():
    entries = {f"{stem}o": [f"{stem}er"] for stem in ("beb", "com", "corr", "teng")}
    gold = [GoldWord(form, ("VERB", ""), own[0], None) for form, own in entries.items()]
    gold[-1] = gold[-1]._replace(lemma="tenir")
    kept = [word.lemma for word in Lexicon(entries).without_slips(gold)]
    assert kept == ["beber", "comer", "correr", ""]
    assert Lexicon({"tengo": ["tener"]}).without_slips(gold) == gold


def test_a_kind_of_entry_that_the_treebank_contradicts_is_not_followed():
    stems = [f"{letter}ot" for letter in "bcdfghjklmnpqrstvwxz"]
    entries = {f"{stem}es": [stem] for stem in stems} | {f"{s}in": [s] for s in stems[:3]}
    noun, lexicon = ("NOUN", "NN"), Lexicon(entries)
    gold = [GoldWord(f"{stem}es", noun, stem, None) for stem in stems[1:]]
    gold += [GoldWord(f"{stem}in", noun, f"{stem}in", None) for stem in stems[1:3]]
    listed = lexicon.listed(gold, {("botes", noun): 1, ("botin", noun): 1})
    assert [(word.form, word.lemma) for word in listed] == [("botes", "bot")]


def test_a_lexicon_is_followed_where_its_lemma_suits_the_tag(tmp_path):
    lines = ["Form;Lemma", "vont;aller", "va;aller", "porte;porter", "chats;chat", "yeux;œil;noun"]
    verbs = "aime", "chante", "danse", "joue", "parle"
    lines += [f"{form};{form}r" for form in verbs]
    (path := tmp_path / "lexicon.csv").write_text("\n".join(lines))
    noun, verb = ("NOUN", ""), ("VERB", "")
    gold = [GoldWord("va", verb, "aller", None), GoldWord("chats", noun, "chat", None)]
    gold.append(GoldWord("vont", verb, "aller", "Typo=Yes"))
    gold += [GoldWord(form, verb, f"{form}r", None) for form in verbs]
    text = {("vont", verb): 3, ("porte", noun): 5, ("porte", verb): 2, ("porter", verb): 4}
    listed = {word[:3] for word in read_lexicon([path], None).listed(gold, text)}
    of_verbs = {("vont", verb, "aller"), ("porte", verb, "porter"), ("porter", verb, "porter")}
    assert listed == {*of_verbs, ("yeux", noun, "œil")}

    # A treebank with other conventions.
    gold = [word._replace(lemma=word.form) for word in gold[:-1]] + gold[-1:]
    text["aller", verb] = 9
    assert [word.form for word in read_lexicon([path], None).listed(gold, text)] == ["yeux"]
    path.write_text("a\tb\nlonely\n")
    with pytest.raises(FileError, match="line 2: expected a form and its lemma"):
        read_lexicon([path], None)
