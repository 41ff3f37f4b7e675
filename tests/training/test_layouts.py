import numpy
import pytest
from support import toy

from spacy_fastdep.runtime.text.words import ENDS_LINE, OPENS_PARAGRAPH, SPACE_AFTER, WORD
from spacy_fastdep.training import layouts
from spacy_fastdep.training.layouts import Layouts, RunningText


@pytest.fixture(scope="module")
def inventory():
    return toy.trained(steps=0).get_pipe("fast_dep").trainable.inventory


def running_text(inventory, is_known):
    rows = [inventory.word_rows[word] for word in ["otter", "sees", "frog", "."]] * 500
    features = numpy.zeros((len(rows), 8), "int32")
    features[:, WORD] = rows
    flags = numpy.tile(numpy.array([SPACE_AFTER, SPACE_AFTER, 0, SPACE_AFTER], "uint8"), 500)
    flags[::20] |= OPENS_PARAGRAPH
    return RunningText(features, flags, numpy.arange(2000) % 4 == 0, numpy.full(2000, is_known))


def test_a_label_starts_its_sentence_and_no_sentence_is_lost(inventory, monkeypatch):
    monkeypatch.setattr(layouts, "ITEM_RATE", 1)
    numpy.random.seed(0)
    given = running_text(inventory, True)
    text = Layouts(inventory)(given)
    is_subject = text.features[:, WORD] == inventory.word_rows["otter"]
    assert text.is_start.sum() == is_subject.sum() == 500
    assert not text.is_start[is_subject].any()
    assert text.is_start[text.flags & OPENS_PARAGRAPH > 0].all()
    assert (text.flags[text.flags & ENDS_LINE > 0] & SPACE_AFTER).all()
    numpy.testing.assert_equal(given, running_text(inventory, True))


def test_sentences_whose_starts_are_in_doubt_keep_their_words(inventory):
    numpy.random.seed(0)
    given = running_text(inventory, False)
    numpy.testing.assert_equal(Layouts(inventory)(given).features, given.features)


def test_plain_training_learns_headings_and_lists_from_a_treebank_with_none():
    nlp = toy.trained(steps=400, blocks={"window": {"line_breaks": True, "segmenter_size": 7}})
    lines = [
        "the otter sees the frog",
        "1. the heron likes the pond .",
        "2. the frog sees the reed .",
    ]
    assert [one.text.strip() for one in nlp("\n".join(lines)).sents] == lines
