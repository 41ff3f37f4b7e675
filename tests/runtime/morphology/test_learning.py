"""Learning lemmas and features, and the native code that applies them."""

import random

import numpy
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import inflected

from spacy_fastdep.annotations import Annotations, Column
from spacy_fastdep.formats.conllu.sentence import FEATS, LEMMA
from spacy_fastdep.runtime.core import Options, ParserCore
from spacy_fastdep.runtime.morphology.analyzer import Analyzer
from spacy_fastdep.runtime.morphology.model import Morphology
from spacy_fastdep.runtime.text.lexicon import Lexicon
from spacy_fastdep.storage.parts import Part
from spacy_fastdep.training.morphology.features import Parses
from spacy_fastdep.training.morphology.learning import adapt, learn
from spacy_fastdep.training.morphology.words import GoldWord, look_up

NOUN, VERB, NAME = ("NOUN", ""), ("VERB", ""), ("PROPN", "")
TAGS = [(*tag, "") for tag in (NOUN, VERB, NAME)]


def words_of(tag, pairs):
    return [GoldWord(form, tag, lemma, "") for form, lemma in map(str.split, pairs.split(","))]


def alone(tags):
    """A parse in which each word is a sentence."""
    heads = numpy.arange(len(tags), dtype="int32")
    columns = {"upos": Column(numpy.array(tags, "int32"), []), "deprels": Column(0 * heads, [])}
    return Annotations([0, len(tags)], numpy.ones(len(tags), "int8"), heads, columns)


def learned(words, **hints):
    parsed = alone([TAGS.index((*word.tag, "")) for word in words])
    return learn(words, Parses([parsed], TAGS, ["root"]), **hints)


WORDS = [
    *words_of(NOUN, "cats cat, Dogs dog, berries berry, cities city, mice mouse, Étés été"),
    *words_of(NOUN, "столы стол, Дома дом, сады сад, шкафы шкаф, rats rat, Bats bat, NETS net"),
    *words_of(NOUN, "ponies pony, ladies lady, armies army"),
    *words_of(VERB, "gemacht machen, gekauft kaufen, gelacht lachen, hoped hope, roped rope"),
    *words_of(VERB, "jumped jump, helped help, gasped gasp"),
    *words_of(NAME, "Paris Paris, McKay McKay, iphone iPhone"),
]
MODEL = learned(WORDS)


def lemma(form, tag, model=MODEL):
    return look_up(model, [(form, tag)])[0][0]


def test_every_word_of_the_treebank_gets_its_own_lemma():
    assert [lemma(word.form, word.tag) for word in WORDS] == [word.lemma for word in WORDS]
    assert MODEL.gives == ["lemmas"]


@pytest.mark.parametrize(
    "form, tag, expected",
    [
        ("puppies", NOUN, "puppy"),
        ("PUPPIES", NOUN, "puppy"),
        ("Mice", NOUN, "mouse"),
        ("Мосты", NOUN, "мост"),
        ("E\u0301te\u0301s", NOUN, "été"),
        ("gesucht", VERB, "suchen"),
        ("O’Neill", NAME, "O'Neill"),
        ("New \t York", NAME, "New York"),
        ("s", NOUN, "s"),
        ("Cats" * 40, NOUN, "Cats" * 40),
        ("Кот" * 40, NOUN, "Кот" * 40),
        ("cats", ("INTJ", ""), "cats"),
    ],
)
def test_unseen_words(form, tag, expected):
    assert lemma(form, tag) == expected


def test_plain_text_chooses_between_candidates():
    for base in ("stomp", "stompe"):
        assert lemma("stomped", VERB, learned(WORDS, text={(base, VERB): 9})) == base


def test_adapting_follows_the_new_words_and_keeps_the_rest():
    model = adapt(MODEL, words_of(NOUN, "cats feline"))
    assert [lemma(form, NOUN, model) for form in ("Cats", "mice")] == ["feline", "mouse"]
    assert adapt(MODEL, [GoldWord("cats", NOUN, "cat", "Number=Plur")]) is None


def test_features_come_from_the_tree():
    nlp, treebank = inflected.pipeline(), inflected.sentences(40, seed=9)
    for sentence, doc in zip(treebank, nlp.pipe(one.text() for one in treebank), strict=True):
        found = [(token.lemma_, set(token.morph) or {"_"}) for token in doc]
        assert found == [(row[LEMMA], set(row[FEATS].split("|"))) for row in sentence.words]


WARM = Analyzer(MODEL, TAGS, ["root"])
FORMS = st.text(min_size=1) | st.text("sieİẞßǅé’ ", min_size=1, max_size=140)


@given(st.lists(st.tuples(FORMS, st.integers(0, 2)), min_size=1, max_size=8))
def test_a_lemma_fits_a_cell_and_does_not_depend_on_other_words(pairs):
    forms, tags = zip(*pairs * 2, strict=True)
    found = WARM.readings.of_forms(Column.of(forms), tags)[0]
    alone = [WARM.readings.of_forms(Column.of([form]), [tag])[0][0] for form, tag in pairs]
    assert found == alone * 2
    assert all(one and set(filter(str.isspace, one)) <= {" "} for one in found)


def test_damaged_tables_are_refused_or_harmless():
    nlp, chance, n_refused = inflected.pipeline(), random.Random(0), 0
    core = nlp.get_pipe("fast_dep").core
    (meta, arrays), read = core.morphology.to_saved(), nlp.get_pipe("fast_dep").doc_parser.read
    words = read([doc := nlp.make_doc("the grey ferries follows the frogge .")])
    for name in [*arrays] * 8:
        damaged = arrays[name].copy()
        if chance.random() < 0.3:
            damaged = damaged[:-1]
        else:
            damaged.view("uint8").ravel()[chance.randrange(damaged.nbytes)] = chance.randrange(256)
        try:
            model = Morphology.from_saved(meta, arrays | {name: damaged})
        except ValueError:
            n_refused += 1
            continue
        parts = core.saved.parts | {"morphology": Part(*model.to_saved())}
        own = ParserCore(core.saved._replace(parts=parts))
        types = Lexicon(own.speller).of_strings(token.text for token in doc)
        found = own.parse(words.words, words.bounds, types, Options(own.word_columns)).columns
        assert len(found["feats"].strings()) == len(found["lemmas"].strings()) == 7
    assert 40 < n_refused < 8 * len(arrays)
