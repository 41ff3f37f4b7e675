"""Beside other components."""

import pickle
import warnings

import pytest
import spacy
from spacy.training import Example
from support import toy
from support.trees import arcs, assert_sound

from spacy_fastdep.pipeline.loading import needs_tags

TEXT = "the grey otter sees the frog . the heron likes the pond ."
OTHERS = ["tagger", "senter", "sentencizer", "ner"]


def add_other(nlp, factory, **placement):
    pipe = nlp.add_pipe(factory, **placement)
    if factory != "sentencizer":
        gold = {"tags": ["OTHER", "OTHER"], "entities": ["U-X", "O"], "sent_starts": [1, 0]}
        pipe.initialize(lambda: [Example.from_dict(nlp.make_doc("a b"), gold)], nlp=nlp)
    return pipe


@pytest.mark.parametrize("placement", ["first", "last"])
@pytest.mark.parametrize("factory", OTHERS)
def test_before_and_after(toy_nlp, factory, placement):
    add_other(toy_nlp, factory, **{placement: True})
    assert_sound(toy_nlp(TEXT))


def test_a_sentencizer_decides_the_boundaries(toy_nlp):
    toy_nlp.add_pipe("sentencizer", first=True, config={"punct_chars": ["sees"]})
    assert [sentence.start for sentence in toy_nlp(TEXT).sents] == [0, 4]


def test_a_rule_lemmatizer_reads_our_tags(toy_nlp):
    lookups = spacy.lookups.Lookups()
    lookups.add_table("lemma_rules", {"verb": [["s", ""]]})
    lookups.add_table("lemma_index", {"verb": ["see"]})
    toy_nlp.add_pipe("lemmatizer", config={"mode": "rule"}).initialize(lookups=lookups)
    assert toy_nlp(TEXT)[3].lemma_ == "see"


@pytest.mark.parametrize(("overwrite", "expected"), [(False, "OTHER"), (True, "DT")])
def test_earlier_tags_are_kept_unless_asked(toy_bytes, overwrite, expected):
    nlp = toy.untrained(overwrite_tags=overwrite)
    nlp.get_pipe("fast_dep").from_bytes(toy_bytes)
    add_other(nlp, "tagger", first=True)
    token = nlp(TEXT)[0]
    assert (token.tag_, token.pos_) == (expected, "DET")


@pytest.mark.filterwarnings("error")
def test_a_later_tagger_gives_the_tags_and_we_give_the_rest(toy_nlp):
    add_other(toy_nlp, "tagger")
    for nlp in (toy_nlp, pickle.loads(pickle.dumps(toy_nlp))):
        assert (nlp(TEXT)[0].tag_, nlp(TEXT)[0].pos_) == ("OTHER", "DET")
    with toy_nlp.select_pipes(disable="tagger"):
        assert toy_nlp(TEXT)[0].tag_ == "DT"


def test_a_later_morphologizer_gives_the_upos(toy_nlp):
    gold = {"pos": ["X", "X"], "morphs": ["A=B", "A=B"]}
    other = toy_nlp.add_pipe("morphologizer", config={"overwrite": False})
    other.initialize(lambda: [Example.from_dict(toy_nlp.make_doc("a b"), gold)], nlp=toy_nlp)
    assert (toy_nlp(TEXT)[0].tag_, toy_nlp(TEXT)[0].pos_) == ("DT", "X")


def test_set_tags_silences_a_later_tagger_and_warns(toy_nlp):
    toy_nlp.get_pipe("fast_dep").set_tags = True
    add_other(toy_nlp, "tagger")
    with pytest.warns(UserWarning, match="'tagger' skips tokens that have a tag"):
        assert toy_nlp(TEXT)[0].tag_ == "DT"


def test_without_set_tags_a_later_tagger_tags(toy_nlp, toy_bytes):
    nlp = toy.untrained(set_tags=False)
    nlp.get_pipe("fast_dep").from_bytes(toy_bytes)
    add_other(nlp, "tagger")
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        doc = nlp(TEXT)
    assert (doc[0].tag_, doc[0].pos_) == ("OTHER", "")
    assert arcs(doc) == arcs(toy_nlp(TEXT))


def test_a_parser_that_sets_no_tags_leaves_the_next_in_need_of_them():
    nlp = toy.untrained(set_tags=False)
    model = {"@architectures": "spacy_fastdep.Main.v1", "tags": {"source": "upos"}}
    nlp.add_pipe("fast_dep", "reader", config={"model": model})
    assert needs_tags(nlp)
    nlp.get_pipe("fast_dep").set_tags = True
    assert not needs_tags(nlp)


def test_sourced_into_another_pipeline(toy_nlp, tmp_path):
    host = spacy.blank("en")
    host.add_pipe("fast_dep", source=toy_nlp, name="parser")
    host.to_disk(tmp_path)
    for nlp in (host, spacy.load(tmp_path)):
        doc = nlp(TEXT)
        assert arcs(doc) == arcs(toy_nlp(TEXT))
        assert [chunk.text for chunk in doc.noun_chunks][:2] == ["the grey otter", "the frog"]


def test_replace_pipe(english, bundled_name):
    nlp = spacy.blank("en")
    nlp.add_pipe("sentencizer", "parser")
    nlp.replace_pipe("parser", "fast_dep", config={"pretrained": bundled_name})
    assert arcs(nlp(TEXT)) == arcs(english(TEXT))
