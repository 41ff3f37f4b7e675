import numpy
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.trees import ancestors, any_trees, is_projective, is_tree

from spacy_fastdep.transitions.partial import UNKNOWN, complete
from spacy_fastdep.transitions.projectivity import lift, lower
from spacy_fastdep.treebanks.statistics import has_crossing_arcs


@given(any_trees())
def test_lifting_moves_only_crossing_trees_and_only_upwards(heads):
    lifted = lift(heads).tolist()
    assert is_tree(lifted) and is_projective(lifted)
    assert (lifted == heads) == is_projective(heads)
    for word, head in enumerate(lifted):
        assert head == heads[word] or head in ancestors(heads, word)


@given(any_trees())
def test_the_count_of_crossing_trees_follows_the_definition(heads):
    numbered = [0 if head == word else head + 1 for word, head in enumerate(heads)]
    assert has_crossing_arcs(numbered) != is_projective(heads)


def test_a_cycle_is_refused():
    with pytest.raises(ValueError, match="cycle"):
        lift([1, 0, 2])


def test_lowering_finds_the_head_by_its_relation():
    heads = lift([1, 2, 2, 2, 5, 1])
    assert heads[5] == 2
    # Label 5 is a lifted arc whose true head has the relation of label 2.
    labels = numpy.array([1, 2, 0, 3, 4, 5], "uint16")
    sought = numpy.array([-1, -1, -1, -1, -1, 2], "int32")
    lower(heads, labels, numpy.arange(6, dtype="int32"), sought)
    assert heads.tolist() == [1, 2, 2, 2, 5, 1]


@given(any_trees(), st.integers(0, 1000))
def test_lowering_keeps_a_tree_whatever_the_labels(heads, seed):
    rng = numpy.random.default_rng(seed)
    lowered = lift(heads)
    labels = rng.integers(0, 4, len(heads)).astype("uint16")
    lower(lowered, labels, *rng.integers(-1, 2, (2, 4)).astype("int32"))
    assert is_tree(lowered.tolist())


@given(any_trees(), st.data())
def test_completing_keeps_the_known_arcs_and_gives_a_tree(heads, data):
    hidden = list(data.draw(st.sets(st.sampled_from(range(len(heads))), min_size=1)))
    partial = numpy.array(heads, "int32")
    partial[hidden] = UNKNOWN
    whole = complete(partial)
    assert is_tree(whole.tolist())
    assert (whole == partial)[partial != UNKNOWN].all()
