import pytest

from spacy_fastdep.treebanks.holding_out import hold_out


@pytest.mark.parametrize(
    ("size", "n_held"), [(1, 0), (2, 1), (19, 1), (100, 5), (2000, 100), (100_000, 1000)]
)
def test_each_sentence_goes_to_one_side(size, n_held):
    kept, held = hold_out(range(size))
    assert len(held) == n_held and sorted(kept + held) == list(range(size))


def test_runs_of_neighbours_come_from_all_over():
    held = hold_out(range(1000))[1]
    assert held == [n for end in range(200, 1001, 200) for n in range(end - 10, end)]
