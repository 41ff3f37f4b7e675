"""Lemmas that a treebank does not show."""

from collections import Counter

import numpy
import pytest
import spacy

from spacy_fastdep.annotations import Annotations, Column
from spacy_fastdep.training.morphology import roots
from spacy_fastdep.training.morphology.features import Parses
from spacy_fastdep.training.morphology.induction import induced
from spacy_fastdep.training.morphology.learning import learn
from spacy_fastdep.training.morphology.lemmas import lemmas_by_type
from spacy_fastdep.training.morphology.lexicon import Lexicon
from spacy_fastdep.training.morphology.mistagged import names_conjugations
from spacy_fastdep.training.morphology.spacy_lemmas import open_lemmatizer, with_lemmas
from spacy_fastdep.training.morphology.words import GoldWord, look_up

VERB = "VERB", ""
HEADWORDS = {"VERB": {"cantare", "parlare", "amare", "lavare", "parlottare", "cantarellare"}}


def alone(n_words):
    """A parse in which each word is a sentence."""
    heads = numpy.arange(n_words, dtype="int32")
    columns = dict.fromkeys(["upos", "deprels"], Column(0 * heads, []))
    return Annotations([0, n_words], numpy.ones(n_words, "int8"), heads, columns)


def lemmas(*forms):
    guesses = {(form, VERB): f"{form}re" for form in forms}
    return {word.form: word.lemma for word in induced(guesses, HEADWORDS)}


def test_an_ending_that_explains_many_words_is_learned():
    assert lemmas("cantavamo", "parlavamo", "lavavamo", "dormivamo", "cantina") == {
        "cantavamo": "cantare",
        "parlavamo": "parlare",
        "lavavamo": "lavare",
    }


def test_two_words_are_too_few_and_a_guess_that_exists_stays():
    assert lemmas("cantavamo", "parlavamo") == {}
    assert lemmas("canta", "parla", "lava") == {}


@pytest.mark.parametrize(("known", "expected"), [("dogs dog", "wall"), ("dog dog", "waller")])
def test_only_a_tag_whose_words_inflect_learns_new_endings(known, expected):
    noun, stems = ("NOUN", ""), ["wall", "farm", "paint"]
    words = [GoldWord(form, noun, lemma, None) for form, lemma in [known.split()]]
    text = {(stem, noun): 5 for stem in stems} | {(f"{stem}er", noun): 1 for stem in stems}
    model = learn(words, (), Parses([alone(1)], [(*noun, "")], ["root"]), Lexicon(), text, ())
    assert look_up(model, [("waller", noun)])[0] == [expected]


def test_a_teachers_features_show_which_words_are_lemmas():
    noun, nominative, genitive = ("NOUN", ""), "Case=Nom", "Case=Gen"

    def words(text, feats):
        pairs = (one.partition(">")[::2] for one in text.split())
        return [GoldWord(form, noun, lemma, feats) for form, lemma in pairs]

    gold = words("вода>вода рука>рука зима>зима брат>брат", nominative)
    gold += words("брата>брат сусіда>сусід", genitive)
    silver = [*words("син сина", nominative), *words("сина сина сина", genitive)]
    text = Counter(word[:2] for word in silver)
    parses = Parses([alone(len(gold + silver))], [(*noun, "")], ["root"])
    model = learn(gold, silver, parses, Lexicon(), text, ())
    assert look_up(model, [("сина", noun), ("син", noun)])[0] == ["син", "син"]


def test_where_verbs_have_prefixes_a_root_is_a_word_of_the_text():
    known = "memukul pukul, memotong potong, dibaca baca, dibuka buka, dinamakan nama"
    pairs = map(str.split, f"{known}, dikatakan kata".split(","))
    gold = lemmas_by_type([GoldWord(form, VERB, lemma, None) for form, lemma in pairs])
    forms = "memutuskan dikirimkan kirimkan diposting kirim putus".split()  # noqa: SIM905
    text = {(form, VERB): 3 for form in forms}
    found = {word.form: word.lemma for word in roots.for_text(gold, text)}
    assert found == {"memutuskan": "putus", "dikirimkan": "kirim"}
    plain = {(form, VERB): Counter([form]) for form in "abcdefg"}
    assert roots.for_text({**gold, **plain}, text) == []


@pytest.mark.parametrize(
    ("entries", "expected"),
    [
        ("kaka kaku K, kaki kaku K, yoma yomu M, yomi yomu M", True),
        ("dela delati 3S, delam delati 1S, vidi videti 3S, vidim videti 1S", False),
        ("갔다 가+았+다 pvg+ep+ef, 가고 가+고 pvg+ecc", False),
    ],
)
def test_tags_name_conjugations_only_if_a_verbs_forms_share_them(entries, expected):
    triples = map(str.split, entries.split(","))
    words = [GoldWord(form, ("VERB", xpos), lemma, None) for form, lemma, xpos in triples]
    assert names_conjugations("VERB", lemmas_by_type(words)) == expected


def test_spacys_lemmatizer_replaces_the_entries_of_the_words_that_it_is_asked_about():
    def lemmatizer(doc):
        for token in doc:
            token.lemma_ = {"VERB": "stare", "NOUN": "stato"}[token.pos_]
        return doc

    lemmatizer.vocab = spacy.blank("it").vocab
    words = [("Stati", "NOUN"), ("stati", "VERB"), ("Roma", "PROPN")]
    found = with_lemmas(Lexicon({"stati": ["wrong"], "case": ["casa"]}), lemmatizer, words)
    assert found.lemmas == {"stati": ["stato", "stare"], "case": ["casa"]}


def test_a_language_with_no_lemmatizer_is_an_error():
    with pytest.raises(ValueError, match="--spacy-lemmatizer can't be used for 'xx'"):
        open_lemmatizer("xx")
