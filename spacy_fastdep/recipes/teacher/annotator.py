"""The common teacher at work: its heads, adapted to a treebank, annotate sentences."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy
import torch
from torch import Tensor

from ...formats.conllu.entities import add_entities
from ...formats.conllu.sentence import BLANK, DEPREL, FEATS, HEAD, UPOS, XPOS, Sentence
from ..batching import batches
from .encoder import Encoder, units_of
from .heads import Batch, EntityHead, SyntaxHead, batch_of, padded
from .learning import value_table
from .precision import fastest_floats

WORDS_AT_ONCE = 2000


class Annotator:
    def __init__(self, encoder: Encoder, syntax: dict[str, Any], entities: dict[str, Any]) -> None:
        self.encoder, self.types = encoder, entities["types"]
        self.syntax = SyntaxHead(syntax["classes"], encoder.width)
        self.entities = EntityHead(entities["classes"], encoder.width)
        for head, saved in (self.syntax, syntax), (self.entities, entities):
            head.adopt(saved)
            head.to(encoder.device).eval()
        # A word's tags and features are chosen together, from those that the treebank has.
        self.columns = list(map(_columns, syntax["bundles"]))
        table = value_table(syntax["bundles"], syntax["classes"]["values"])
        self.bundles = torch.tensor(table.T, device=encoder.device).float()

    def encode(self, sentences: Sequence[Sentence]) -> list[Tensor]:
        units = list(map(units_of, sentences))
        return list(self.encoder(units).split(list(map(len, units))))

    @torch.no_grad()
    def multiword_tokens(
        self, sentences: Sequence[Sentence], vectors: Sequence[Tensor]
    ) -> list[list[bool]]:
        """Whether each unit should stand for several words, whatever it stands for now."""
        found: dict[int, list[bool]] = {}
        for chosen, batch in self._batches(sentences, vectors):
            with fastest_floats(self.encoder.device):
                answers = (self.syntax(batch).is_multiword > 0).tolist()
            found |= {n: row[: len(vectors[n])] for n, row in zip(chosen, answers, strict=True)}
        return [found[number] for number in range(len(sentences))]

    @torch.no_grad()
    def add_syntax(self, sentences: Sequence[Sentence], vectors: Sequence[Tensor]) -> None:
        for chosen, batch in self._batches(sentences, vectors):
            words = [sentences[number].words for number in chosen]
            with fastest_floats(self.encoder.device):
                scores = self.syntax(batch)
                arcs = scores.arcs.log_softmax(2).cpu().numpy()
                trees = [best_tree(arcs[n, : len(own), : len(own)]) for n, own in enumerate(words)]
                relations = self.syntax.score_relations(
                    scores.states, padded(trees, 0, self.encoder.device)
                )
            found = (
                trees,
                relations.argmax(2).tolist(),
                (scores.values @ self.bundles).argmax(2).tolist(),
            )
            for rows, *answers in zip(words, *found, strict=True):
                for word, (row, head, relation, bundle) in enumerate(
                    zip(rows, *answers, strict=False)
                ):
                    row[UPOS], row[XPOS], row[FEATS] = self.columns[bundle]
                    row[HEAD], row[DEPREL] = (
                        str(head + 1),
                        self.syntax.classes["relations"][relation],
                    )
                    if head == word:
                        row[HEAD], row[DEPREL] = "0", "root"

    @torch.no_grad()
    def add_entities(self, sentences: Sequence[Sentence], vectors: Sequence[Tensor]) -> None:
        names = [one if one[2:] in self.types else "" for one in self.entities.classes["entities"]]
        for chosen, batch in self._batches(sentences, vectors):
            with fastest_floats(self.encoder.device):
                scores = self.entities(batch).cpu().numpy()
            for number, own in zip(chosen, scores, strict=True):
                path = _best_spans(own[: len(sentences[number].words)])
                add_entities(sentences[number], [names[one] for one in path])

    def _batches(
        self, sentences: Sequence[Sentence], vectors: Sequence[Tensor]
    ) -> Iterator[tuple[list[int], Batch]]:
        n_words = [[unit.n_words for unit in units_of(sentence)] for sentence in sentences]
        for chosen in batches(list(map(sum, n_words)), WORDS_AT_ONCE):
            yield chosen, batch_of([vectors[n] for n in chosen], [n_words[n] for n in chosen])


def _columns(bundle: Sequence[str]) -> tuple[str, str, str]:
    tags = {value[:4]: value[5:] for value in bundle if value.startswith(("UPOS:", "XPOS:"))}
    return tags.get("UPOS", BLANK), tags.get("XPOS", BLANK), "|".join(bundle[len(tags) :]) or BLANK


def best_tree(scores: numpy.ndarray) -> list[int]:
    """Each word's best head, with each cycle broken where that costs least. Arcs may cross.

    `scores` is (words, heads), and a root is its own head.
    """
    root, scores = int(scores.diagonal().argmax()), scores.copy()
    numpy.fill_diagonal(scores, -numpy.inf)
    scores[root, root] = numpy.inf
    heads = scores.argmax(1)
    while True:
        # Following the heads far enough leads each word to the root, or into a cycle.
        ends = heads
        for _ in range(len(heads).bit_length()):
            ends = ends[ends]
        if (ends == root).all():
            return heads.tolist()
        cycles, attached = numpy.unique(ends[ends != root]), numpy.flatnonzero(ends == root)
        gains = scores[cycles[:, None], attached] - scores[cycles, heads[cycles], None]
        word, head = numpy.unravel_index(gains.argmax(), gains.shape)
        heads[cycles[word]] = attached[head]


def _best_spans(scores: numpy.ndarray) -> list[int]:
    """By Viterbi's search. The classes are outside, and then B and I for each type."""
    classes = numpy.arange(scores.shape[1])
    is_inside = (classes > 0) & (classes % 2 == 0)
    same_type = (classes[:, None] + 1) // 2 == (classes + 1) // 2
    costs = numpy.where(is_inside & ~same_type, -numpy.inf, 0)
    best, choices = costs[0] + scores[0], []
    for row in scores[1:]:
        options = best[:, None] + costs
        choices.append(options.argmax(0))
        best = options.max(0) + row
    path = [int(best.argmax())]
    for before in reversed(choices):
        path.append(int(before[path[-1]]))
    return path[::-1]
