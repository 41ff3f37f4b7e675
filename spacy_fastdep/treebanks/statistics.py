"""What a trainer wants to know of a treebank."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from ..formats.conllu.sentence import BLANK, DEPREL, FORM, UPOS, XPOS, Sentence


@dataclass
class Statistics:
    n_sentences: int = 0
    n_words: int = 0
    n_multiword_tokens: int = 0
    n_headless: int = 0
    n_labelled_arcs: int = 0
    n_untagged: int = 0
    n_non_projective: int = 0
    longest: int = 0
    labels: Counter[str] = field(default_factory=Counter)
    # Hashes of the sentences' words, to find overlap between files.
    texts: Counter[int] = field(default_factory=Counter)

    def count(self, sentences: Iterable[Sentence]) -> Iterator[Sentence]:
        """Passes the sentences on."""
        for sentence in sentences:
            words, heads = sentence.words, sentence.heads
            labels = [row[DEPREL] for row, head in zip(words, heads, strict=True) if head]
            self.n_sentences += 1
            self.n_words += len(words)
            self.n_multiword_tokens += sum(token.is_multiword for token in sentence.tokens())
            self.n_headless += heads.count(None)
            self.n_labelled_arcs += len(labels) - labels.count(BLANK)
            self.n_untagged += sum(row[UPOS] == row[XPOS] == BLANK for row in words)
            self.n_non_projective += has_crossing_arcs(heads)
            self.longest = max(self.longest, len(words))
            self.labels.update(label for label in labels if label != BLANK)
            self.texts[hash(tuple(row[FORM] for row in words))] += 1
            yield sentence


def has_crossing_arcs(heads: list[int | None]) -> bool:
    """The root's arc from position 0 counts, so no arc may pass over the root."""
    arcs = [(min(w, h), max(w, h)) for w, h in enumerate(heads, 1) if h is not None]
    open_ends: list[int] = []
    for start, end in sorted(arcs, key=lambda arc: (arc[0], -arc[1])):
        while open_ends and open_ends[-1] <= start:
            open_ends.pop()
        if open_ends and open_ends[-1] < end:
            return True
        open_ends.append(end)
    return False
