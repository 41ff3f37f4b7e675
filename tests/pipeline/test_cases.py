"""Tags that carry grammatical case, where a treebank marks it."""

import pytest
import spacy
from support import toy
from support.commands import succeeds

from spacy_fastdep.formats.conllu.sentence import DEPREL, FEATS, UPOS, XPOS
from spacy_fastdep.pipeline.examples import pack
from spacy_fastdep.storage.inventory import Inventory
from spacy_fastdep.training.classes import Classes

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


def counts(treebank):
    return pack(toy.examples(toy.untrained(), treebank)).counts()


def test_a_model_learns_cases_shows_plain_tags_and_saves_them():
    nlp = toy.trained(declined())
    assert [toy.scores(nlp)[name] for name in ("dep_las", "tag_acc", "sents_f")] == [1] * 3
    parser, loaded = nlp.get_pipe("fast_dep"), toy.untrained()
    assert noun_cases(parser.trainable.inventory) == ["Abl", "Acc", "Nom"]
    loaded.get_pipe("fast_dep").from_bytes(parser.to_bytes())
    assert loaded.get_pipe("fast_dep").trainable.inventory == parser.trainable.inventory
    doc = loaded("the otter sees the frog .")
    assert [(token.pos_, token.tag_) for token in (doc[1], doc[4])] == [NOUN, NOUN]
    assert not doc.has_annotation("MORPH")


def test_distill_learns_the_cases_that_train_does_though_its_silver_has_none(tmp_path):
    gold = tmp_path / "gold.conllu"
    gold.write_text("".join(sentence.to_conllu() for sentence in declined()))
    silver = toy.write(tmp_path / "silver.conllu", 400, seed=3)
    options = "--lang", "xx", "--config", toy.small_config(tmp_path), "--max-steps", 150
    succeeds("train", gold, "--dev", gold, *options, "-o", tmp_path / "train")
    succeeds("distill", "--gold", gold, "--silver", silver, *options, "-o", tmp_path / "distill")
    for command in ("train", "distill"):
        nlp = spacy.load(tmp_path / command)
        parser = nlp.get_pipe("fast_dep")
        doc = nlp.make_doc("the otter sees the frog near the pond .")
        words = parser.doc_parser.read([doc]).words
        tags = parser.core.engine.parse(words)["tags"]
        cases = [parser.trainable.inventory.cases[tag] for tag in tags]
        assert [case for case in cases if case] == ["Nom", "Acc", "Abl"], command


def test_a_word_teaches_its_own_case_or_else_any():
    inventory = counts(declined()).extend(Inventory())
    classes = Classes(inventory)
    assert list(classes.cases[classes.tag_mask(NOUN, "Acc")]) == ["Acc"]
    assert classes.tag_mask(NOUN).sum() == classes.tag_mask(NOUN, "Voc").sum() == 3


def test_case_on_few_words_is_ignored():
    inventory = counts(declined({"obl": "Abl"})).extend(Inventory())
    assert inventory.tags.count(NOUN) == 1 and "cases" not in inventory.to_json()


def test_a_model_that_reads_outside_tags_has_no_cases():
    nlp = toy.trained(declined(), steps=0, blocks={"tags": {"source": "upos"}})
    assert not nlp.get_pipe("fast_dep").trainable.inventory.cases


def test_fine_tuning_keeps_the_classes_and_adds_new_tags():
    treebank = declined()
    base = counts(treebank).extend(Inventory())
    treebank[0].rows[0][UPOS], treebank[0].rows[0][XPOS] = "NUM", "CD"
    grown = counts(treebank).extend(base)
    assert (grown.tags, grown.cases) == ((*base.tags, ("NUM", "CD")), (*base.cases, ""))
    assert not counts(treebank).extend(counts(None).extend(Inventory())).cases


def test_saved_cases_must_match_the_tags():
    data = counts(declined()).extend(Inventory()).to_json()
    with pytest.raises(ValueError, match="tags and cases differ"):
        Inventory.from_json(data | {"cases": ["Nom"]})
