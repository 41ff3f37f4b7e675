"""Tags that carry grammatical case, where a treebank marks it."""

import pytest
from support import toy

from spacy_fastdep.formats.conllu.sentence import DEPREL, FEATS, UPOS, XPOS
from spacy_fastdep.parser.inventory import Inventory
from spacy_fastdep.training.counts import CorpusCounts
from spacy_fastdep.training.examples import Classes

CASES = {"nsubj": "Nom", "obj": "Acc", "obl": "Abl"}
NOUN = ("NOUN", "NN")


def declined(cases=CASES):
    treebank = toy.sentences(60)
    for row in (row for sentence in treebank for row in sentence.rows):
        if row[DEPREL] in cases:
            row[FEATS] = f"Case={cases[row[DEPREL]]}|Number=Sing"
    return treebank


def noun_cases(inventory):
    pairs = zip(inventory.tags, inventory.cases, strict=False)
    return sorted(case for tag, case in pairs if tag == NOUN)


def census(treebank):
    return CorpusCounts.of(toy.examples(toy.untrained(), treebank))


def test_a_model_learns_cases_shows_plain_tags_and_saves_them():
    nlp = toy.first_to_fit(lambda seed: toy.trained(declined(), seed=seed))
    parser, loaded = nlp.get_pipe("fast_dep"), toy.untrained()
    assert noun_cases(parser._inventory) == ["Abl", "Acc", "Nom"]
    loaded.get_pipe("fast_dep").from_bytes(parser.to_bytes())
    assert loaded.get_pipe("fast_dep")._inventory == parser._inventory
    doc = loaded("the otter sees the frog .")
    assert [(token.pos_, token.tag_) for token in (doc[1], doc[4])] == [NOUN, NOUN]
    assert not doc.has_annotation("MORPH")


def test_a_word_teaches_its_own_case_or_else_any():
    inventory = census(declined()).extend(Inventory())
    classes = Classes(inventory)
    assert list(classes.cases[classes.tag_mask(NOUN, "Acc")]) == ["Acc"]
    assert classes.tag_mask(NOUN).sum() == classes.tag_mask(NOUN, "Voc").sum() == 3


def test_case_on_few_words_is_ignored():
    inventory = census(declined({"obl": "Abl"})).extend(Inventory())
    assert inventory.tags.count(NOUN) == 1 and "cases" not in inventory.to_json()


def test_a_model_that_reads_outside_tags_has_no_cases():
    nlp = toy.trained(declined(), steps=0, blocks={"tags": {"source": "upos"}})
    assert not nlp.get_pipe("fast_dep")._inventory.cases


def test_fine_tuning_keeps_the_classes_and_adds_new_tags():
    treebank = declined()
    base = census(treebank).extend(Inventory())
    treebank[0].rows[0][UPOS], treebank[0].rows[0][XPOS] = "NUM", "CD"
    grown = census(treebank).extend(base)
    assert (grown.tags, grown.cases) == ((*base.tags, ("NUM", "CD")), (*base.cases, ""))
    assert not census(treebank).extend(census(None).extend(Inventory())).cases


def test_saved_cases_must_match_the_tags():
    data = census(declined()).extend(Inventory()).to_json()
    with pytest.raises(ValueError, match="tags and cases differ"):
        Inventory.from_json(data | {"cases": ["Nom"]})
