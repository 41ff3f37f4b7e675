import functools
import random

import numpy
import pytest

from spacy_fastdep.transitions.dynamic_oracle import best_actions
from spacy_fastdep.transitions.oracle import derive
from spacy_fastdep.transitions.slots import THESIS_SLOTS, Action


def moves(stack, word, length):
    """Each legal action, the state after it, and its (dependent, head)."""
    if word < length:
        yield Action.SHIFT, ((*stack, word), word + 1), None
    if len(stack) > 1:
        yield Action.LEFT_ARC, ((*stack[:-2], stack[-1]), word), stack[-2:]
        yield Action.RIGHT_ARC, (stack[:-1], word), stack[:-3:-1]


def random_walk(rng, length):
    """The states with a choice, the actions taken in them, and the tree that they build."""
    state, states, actions, heads = ((), 0), [], [], list(range(length))
    while options := list(moves(*state, length)):
        action, after, arc = rng.choice(options)
        if len(state[0]) > 1:
            states.append(state)
            actions.append(action)
        if arc:
            heads[arc[0]] = arc[1]
        state = after
    return states, numpy.array(actions, "int32"), numpy.array(heads, "int32")


def exhaustive_best(state, gold):
    def costs(state):
        return {
            action: (loss(after) + bool(arc and gold[arc[0]] != arc[1]), arc)
            for action, after, arc in moves(*state, len(gold))
        }

    @functools.cache
    def loss(state):
        root = state[0][0]
        return min((cost for cost, _ in costs(state).values()), default=int(gold[root] != root))

    best = {action: arc for action, (cost, arc) in costs(state).items() if cost == loss(state)}
    return [action for action, arc in best.items() if arc and gold[arc[0]] == arc[1]] or list(best)


@pytest.mark.parametrize("length", [2, 3, 5, 8, 11])
def test_it_agrees_with_trying_every_way_to_finish(length):
    rng = random.Random(length)
    for _ in range(60):
        (states, actions, _), gold = random_walk(rng, length), random_walk(rng, length)[2]
        found = [numpy.flatnonzero(row).tolist() for row in best_actions(actions, gold)]
        assert found == [exhaustive_best(state, gold) for state in states]


def test_without_mistakes_it_is_the_static_oracle():
    rng = random.Random(0)
    for _ in range(100):
        gold = random_walk(rng, 14)[2]
        actions = derive(gold, THESIS_SLOTS).actions
        assert (best_actions(actions, gold) == numpy.eye(3, dtype=bool)[actions]).all()


def test_a_very_deep_stack_teaches_nothing_after_a_mistake():
    chain = numpy.array([0, *range(99)], "int32")
    actions = derive(chain, THESIS_SLOTS).actions
    assert (best_actions(actions, chain).argmax(1) == actions).all()
    found = best_actions(actions, numpy.array([1, 1, *range(1, 99)], "int32"))
    assert found[0].any() and not found[90].any() and found[-1].any()


def test_a_batch_gets_what_its_sentences_get_alone():
    paths, trees = (
        [[1, 1, 1], [-1, -1], [0], [0, 0, 1, 2]],
        [[2, 2, 2], [-1, -1], [0], [3, 3, 3, 3]],
    )
    lengths, alone = list(map(len, paths)), []
    for path, tree in (numpy.array([paths[n], trees[n]], "int32") for n in (0, 3)):
        alone += best_actions(derive(path, THESIS_SLOTS).actions, tree).tolist()
    whole = derive(numpy.concatenate(paths).astype("int32"), THESIS_SLOTS, lengths)
    found = best_actions(whole.actions, numpy.concatenate(trees).astype("int32"), lengths)
    assert found.tolist() == alone and set(whole.starts) == {0, 6}


@pytest.mark.parametrize("actions", [[0, 0], [1, 1, 1], [3], [-1]])
def test_actions_that_do_not_fit_are_refused(actions):
    with pytest.raises(ValueError, match="do not fit"):
        best_actions(numpy.array(actions, "int32"), numpy.array([0, 0, 0], "int32"))
