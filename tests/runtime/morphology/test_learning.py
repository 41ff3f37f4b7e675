"""Learning lemmas and features, and the native code that applies them."""

import random

import numpy
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import inflected

from spacy_fastdep.annotations import Annotations, Column
from spacy_fastdep.formats.conllu.sentence import FEATS, LEMMA, Sentence
from spacy_fastdep.runtime.core import Options, ParserCore
from spacy_fastdep.runtime.morphology.analyzer import Analyzer
from spacy_fastdep.runtime.morphology.model import Morphology
from spacy_fastdep.runtime.text.lexicon import Lexicon
from spacy_fastdep.storage.parts import ModelPart
from spacy_fastdep.training.morphology.features import Parses, with_analyses
from spacy_fastdep.training.morphology.learning import adapt, learn
from spacy_fastdep.training.morphology.lexicon import Lexicon as Entries
from spacy_fastdep.training.morphology.words import (
    GoldWord,
    gold_words,
    keys_of,
    look_up,
    silver_words,
)

NOUN, VERB, NAME = ("NOUN", ""), ("VERB", ""), ("PROPN", "")
TAGS = [(*tag, "") for tag in (NOUN, VERB, NAME)]


def words_of(tag, pairs):
    return [GoldWord(form, tag, lemma, "") for form, lemma in map(str.split, pairs.split(","))]


def alone(tags):
    """A parse in which each word is a sentence."""
    heads = numpy.arange(len(tags), dtype="int32")
    columns = {"upos": Column(numpy.array(tags, "int32"), []), "deprels": Column(0 * heads, [])}
    return Annotations([0, len(tags)], numpy.ones(len(tags), "int8"), heads, columns)


def learned(words, text=None, lexicon=None, silver=()):
    parsed = alone([TAGS.index((*word.tag, "")) for word in [*words, *silver]])
    parses = Parses([parsed], TAGS, ["root"])
    return learn(words, silver, parses, lexicon or Entries(), text or {}, ())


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


def test_an_unknown_verb_inflects_as_its_base_only_where_verbs_have_infixes():
    stems = ["sag", "hol", "leg", "setz", "stell", "führ", "zahl", "wähl", "hör", "bau", "lenk"]
    plain = [GoldWord(f"ge{stem}t", VERB, f"{stem}en", "") for stem in stems]
    plain += words_of(VERB, "genommen nehmen, wirft werfen")
    prefixed = [word._replace(form=f"ab{word.form}", lemma=f"ab{word.lemma}") for word in plain]
    forms = ["bereitgestellt", "Überangenommen", "vorwirft", "gestoppt"]
    found = look_up(learned([*plain, *prefixed]), [(form, VERB) for form in forms])[0]
    assert found == ["bereitstellen", "überannehmen", "vorwerfen", "stoppen"]
    assert not learned(plain).splits_verbs


def test_an_ending_that_is_longer_than_any_key_is_learned():
    model = learned(words_of(VERB, "yapabileceğini yap, alabileceğini al, bakmak bak"))
    assert look_up(model, [("kalabileceğini", VERB)])[0] == ["kal"]


def test_plain_text_chooses_between_candidates():
    for base in ("stomp", "stompe"):
        assert lemma("stomped", VERB, learned(WORDS, text={(base, VERB): 9})) == base


def sentence_of(form, lemma, upos, feats="_"):
    return Sentence([["1", form, lemma, upos, "_", feats, "0", "root", "_", "_"]])


@pytest.mark.parametrize(("n_uses", "expected"), [(2, "b"), (5, "benefit")])
def test_a_letter_is_an_abbreviated_noun_only_if_that_is_common(n_uses, expected):
    words = gold_words([sentence_of("b", "benefit", "NOUN", "Abbr=Yes")] * n_uses)
    model = learned([*WORDS, *words], {("b", NOUN): 3})
    assert [lemma("b", tag, model) for tag in (NOUN, NAME)] == [expected, "b"]


def test_a_lexicons_form_keeps_its_lemma_under_a_wrong_tag():
    entries = Entries({}, [GoldWord("oxen", NOUN, "ox", None)])
    assert lemma("oxen", VERB, learned(WORDS, lexicon=entries)) == "ox"
    assert lemma("oxen", VERB, learned(WORDS, {("oxen", VERB): 9}, entries)) != "ox"


def test_a_teachers_lemma_gives_way_to_a_trusted_one():
    labelled = [sentence_of(*row.split()) for row in ("Wed w VERB", "’s ’ VERB", "ran run VERB")]
    found = silver_words(labelled, [GoldWord("wed", VERB, "wed", None)])
    assert [word.lemma for word in found] == ["", "", "run"]


def test_a_word_with_no_lemma_does_not_vote_between_two():
    words = words_of(VERB, ",".join(["'s be"] * 6 + ["'s have"] * 5))
    unknown = [GoldWord(form, VERB, "", "") for form in ("'s", "ran")]
    _, classes = with_analyses(MODEL, [*words, *unknown])
    assert classes.whole[-2] == -1 < classes.whole[-1] != classes.whole[-3]


def test_a_rare_second_lemma_stays_a_candidate():
    model = learned(words_of(VERB, ",".join(["'s be"] * 95 + ["'s have"] * 5)))
    entries = model.tables["features"].entries().values()
    assert "have" in {model.analyses[one].lemma for own in entries for one, _ in own}


def test_a_few_inflected_names_teach_no_rule():
    names = ",".join(f"{letter}ito {letter}ito" for letter in "BCDFGHJKLMN")
    model = learned([*WORDS, *words_of(NAME, f"{names}, Islas Isla")])
    assert [lemma(form, NAME, model) for form in ("Islas", "Douglas")] == ["Isla", "Douglas"]


def test_tables_with_long_keys_give_the_same_lemmas():
    types = [(word.form, word.tag) for word in WORDS]
    long = {key & 0xFFFFFFFF: key for keys in keys_of(MODEL, types) for key in keys}
    edits = MODEL.tables["edits"]
    edits = edits._replace(keys=numpy.array([long[key] for key in edits.keys.tolist()], "uint64"))
    assert edits.fits(len(MODEL.edits)) and edits.keys.max() >> 32
    model = MODEL._replace(tables={**MODEL.tables, "edits": edits})
    assert look_up(model, types)[0] == [word.lemma for word in WORDS]


def test_compact_tables_keep_the_order_of_the_candidates():
    words = [GoldWord("sie", NOUN, "sie", f"Case={case}") for case in ["Nom"] * 9 + ["Acc"] * 3]
    parses = Parses([alone([0] * len(words))], TAGS, ["root"])
    model = learn(words, (), parses, Entries(), {}, (), is_compact=True)
    for (first, best), (second, score) in model.tables["features"].entries().values():
        assert [model.analyses[one].feats for one in (first, second)] == ["Case=Nom", "Case=Acc"]
        assert (best, score) == (0, -12)
    assert len(model.tables["features"].keys)


def test_a_lemma_that_marks_parts_is_kept_and_teaches_no_rule():
    pairs = ("aangesteld", "aan_stellen"), ("geeft", "terug_geven"), ("werkt", "werken")
    rows = [[str(n), *pair, "VERB", *"______"] for n, pair in enumerate(pairs, 1)]
    words = gold_words([Sentence(rows)])
    model = learn(words, (), Parses([alone([1] * 3)], TAGS, ["root"]), Entries(), {}, ())
    found = [lemma(form, VERB, model) for form in ("aangesteld", "geeft", "aangebeld")]
    assert found[:2] == ["aan_stellen", "geven"] and "_" not in found[2]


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
        parts = core.saved.parts | {"morphology": ModelPart(*model.to_saved())}
        own = ParserCore(core.saved._replace(parts=parts))
        types = Lexicon(own.speller).of_strings(token.text for token in doc)
        found = own.parse(words.words, words.bounds, types, Options(own.word_columns)).columns
        assert len(found["feats"].strings()) == len(found["lemmas"].strings()) == 7
    assert 40 < n_refused < 8 * len(arrays)
