import numpy
import pytest
from hypothesis import given
from support.trees import any_trees

from spacy_fastdep.files.faults import Faults
from spacy_fastdep.formats.conllu.reader import read_conllu
from spacy_fastdep.runtime.engine.search_reference import parse_sentence
from spacy_fastdep.transitions.oracle import derive
from spacy_fastdep.transitions.projectivity import lift
from spacy_fastdep.transitions.slots import SLOT_SETS, THESIS_SLOTS, Action, Area, Relation, Slot
from spacy_fastdep.treebanks.statistics import has_crossing_arcs


def replay(heads, slots=THESIS_SLOTS):
    """The tree that the oracle's actions build in the Python transition system."""
    derivation = derive(numpy.array(heads, "int32"), slots)
    steps = zip(derivation.slot_words.tolist(), derivation.actions.tolist(), strict=True)

    def follow(slot_words, labels):
        expected, action = next(steps)
        assert slot_words == expected
        return numpy.eye(3)[action], numpy.zeros(1)

    return parse_sentence(len(heads), slots, follow)[0].tolist()


@pytest.mark.parametrize("name", SLOT_SETS)
@given(any_trees())
def test_rebuilds_any_projective_tree(name, heads):
    projective = lift(heads).tolist()
    assert replay(projective, SLOT_SETS[name]) == projective


@pytest.mark.slow
@pytest.mark.parametrize("split", ["dev", "test"])
def test_rebuilds_every_projective_ewt_tree(ewt, split):
    sentences = list(read_conllu(ewt(split), Faults()))
    projective = [s.heads for s in sentences if not has_crossing_arcs(s.heads)]
    assert len(projective) > 0.95 * len(sentences)
    for numbered in projective:
        heads = [head - 1 if head else word for word, head in enumerate(numbered)]
        assert replay(heads) == heads


def test_attaches_as_early_as_it_can():
    actions = derive(numpy.array([2, 2, 2, 2, 3], "int32"), THESIS_SLOTS).actions
    shift, left, right = Action
    assert actions.tolist() == [shift, left, left, shift, right, right]


def test_slots_hold_the_outermost_children():
    slots = SLOT_SETS["grandchildren"]
    derivation = derive(numpy.array([1, 3, 3, 3, 3, 3, 5, 3, 7], "int32"), slots)
    last = dict(zip(slots, derivation.slot_words[-1].tolist(), strict=True))
    assert [len(SLOT_SETS[name]) for name in ("thesis", "grandchildren", "no_arcs")] == [14, 18, 6]
    assert [last[Slot(Area.STACK, 1, relation)] for relation in Relation] == [3, 1, 2, 5, 4, 0, 6]
    assert [last[Slot(Area.STACK, 0, r)] for r in Relation] == [7, -1, -1, 8, -1, -1, -1]
    assert last[Slot(Area.BUFFER, 0)] == last[Slot(Area.STACK, 2)] == -1


@pytest.mark.parametrize("heads", [[0, 1], [1, 0], [2, 3, 2, 2], [0, 5], [-1, 1]])
def test_refuses_what_is_no_projective_tree(heads):
    with pytest.raises(ValueError, match="projective tree|outside the sentence"):
        derive(numpy.array(heads, "int32"), THESIS_SLOTS)


@pytest.mark.parametrize("slot", [Slot(Area.STACK, 3), Slot(Area.BUFFER, 0, Relation.LEFT_1)])
def test_refuses_slots_that_native_code_cannot_read(slot):
    with pytest.raises(ValueError, match="not a place"):
        derive(numpy.zeros(1, "int32"), [slot])
