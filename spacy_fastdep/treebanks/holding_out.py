"""Parts of a treebank: dev data for one that has none, and samples of a large one."""

from collections.abc import Sequence
from itertools import compress
from math import ceil

from ..formats.conllu.sentence import Sentence

DEV_SHARE, MAX_DEV_SENTENCES = 0.05, 1000
# Neighbours stay together, so that the dev data has real sentence boundaries.
SENTENCES_A_RUN, MIN_RUNS = 10, 5


def hold_out(sentences: Sequence[Sentence]) -> tuple[list[Sentence], list[Sentence]]:
    """The sentences to train on, and runs from all over the treebank for dev data."""
    n_held = min(max(round(DEV_SHARE * len(sentences)), 1), MAX_DEV_SENTENCES, len(sentences) - 1)
    size = min(max(n_held // MIN_RUNS, 1), SENTENCES_A_RUN)
    n_runs = n_held // size
    ends = [len(sentences) * run // n_runs for run in range(1, n_runs + 1)]
    held = {index for end in ends for index in range(end - size, end)}
    kept = [sentence for index, sentence in enumerate(sentences) if index not in held]
    return kept, [sentences[index] for index in sorted(held)]


def spread(sentences: Sequence[Sentence], max_words: int) -> list[Sentence]:
    """Runs of them from all over the treebank, with about that many words at most."""
    share = min(max_words / max(sum(len(sentence.words) for sentence in sentences), 1), 1)
    runs = (index // SENTENCES_A_RUN for index in range(len(sentences)))
    is_taken = (ceil(share * (run + 1)) > ceil(share * run) for run in runs)
    return list(compress(sentences, is_taken))
