"""The two small networks that read the frozen encoder: one for syntax, and one for entities.

They share nothing, so that adapting the one can't make the other forget.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy, dropout, gelu

IGNORED = -100
INPUT_DROPOUT, UNIT_DROPOUT, DROPOUT = 0.2, 0.05, 0.25
MAX_PLACE = 3


class Batch(NamedTuple):
    """Padded sentences. From `units` on, each array is (sentences, words)."""

    vectors: Tensor  # (sentences, units, width)
    n_units: Tensor
    sources: Tensor  # 1 + the treebank of each sentence, or 0
    units: Tensor  # that each word is read from
    places: Tensor  # 1 + its place in a unit of several words, or 0
    is_word: Tensor


def _dropped(inputs: Tensor, rate: float, is_training: bool) -> Tensor:
    """One mask for a whole sentence, which is far quicker to draw."""
    mask = inputs.new_ones(len(inputs), 1, inputs.shape[2])
    return inputs * dropout(mask, rate) if is_training else inputs


def _take(vectors: Tensor, places: Tensor) -> Tensor:
    return vectors[torch.arange(len(vectors), device=places.device)[:, None], places]


class _Context(nn.Module):
    """A projection, and BiLSTMs beside a skip connection."""

    def __init__(self, n_inputs: int, width: int, depth: int) -> None:
        super().__init__()
        self.mean, self.deviation = (
            nn.Buffer(torch.zeros(n_inputs)),
            nn.Buffer(torch.ones(n_inputs)),
        )
        self.projection = nn.Linear(n_inputs, width)
        # Each way apart, as packed sequences are slow on a CPU, and padding must come last.
        self.forwards, self.backwards = (
            nn.ModuleList(nn.LSTM(width, width // 2, batch_first=True) for _ in range(depth))
            for _ in range(2)
        )

    def forward(self, batch: Batch, offsets: Tensor | float = 0.0) -> Tensor:
        inputs = (batch.vectors.float() - self.mean) / self.deviation
        states = self.projection(_dropped(inputs, INPUT_DROPOUT, self.training))
        states = states * dropout(torch.ones_like(states[..., :1]), UNIT_DROPOUT, self.training)
        states = states + offsets
        steps = torch.arange(states.shape[1], device=states.device)
        reverse = (batch.n_units[:, None] - 1 - steps) % len(steps)
        for forwards, backwards in zip(self.forwards, self.backwards, strict=True):
            given = _dropped(states, DROPOUT, self.training)
            behind = _take(backwards(_take(given, reverse))[0], reverse)
            states = states + torch.cat([forwards(given)[0], behind], 2)
        return states


class Head(nn.Module):
    """Each of its `classes` names the rows of the output layer of that name."""

    def __init__(self, classes: dict[str, list[str]], context: _Context) -> None:
        super().__init__()
        self.classes, self.context = classes, context

    def loss(self, batch: Batch, answers: dict[str, Tensor]) -> Tensor:
        raise NotImplementedError

    def to_saved(self) -> dict[str, Any]:
        arrays = {name: array.cpu().numpy() for name, array in self.state_dict().items()}
        return {"classes": self.classes, "arrays": arrays}

    def adopt(self, saved: dict[str, Any]) -> None:
        """Start from another head's weights, for the classes that the two share."""
        own = self.state_dict()
        for name, array in saved["arrays"].items():
            weights, layer = torch.tensor(array), name.partition(".")[0]
            if layer in self.classes:
                rows = {value: row for row, value in enumerate(saved["classes"][layer])}
                for row, value in enumerate(self.classes[layer]):
                    # A new subtype starts as its relation.
                    if (old := rows.get(value, rows.get(value.partition(":")[0]))) is not None:
                        own[name][row] = weights[old]
            else:
                own[name].copy_(weights)


class EntityHead(Head):
    WIDTH = 192

    def __init__(self, classes: dict[str, list[str]], n_inputs: int) -> None:
        super().__init__(classes, _Context(n_inputs, self.WIDTH, 1))
        self.hidden = nn.Linear(self.WIDTH, self.WIDTH)
        self.entities = nn.Linear(self.WIDTH, len(classes["entities"]))

    def forward(self, batch: Batch) -> Tensor:
        states = _dropped(_take(self.context(batch), batch.units), DROPOUT, self.training)
        return self.entities(gelu(self.hidden(states))).float()

    def loss(self, batch: Batch, answers: dict[str, Tensor]) -> Tensor:
        return cross_entropy(
            self(batch).flatten(0, 1), answers["entities"].ravel(), reduction="sum"
        )


class SyntaxScores(NamedTuple):
    is_multiword: Tensor  # for each unit, which the batch's words have no part in
    values: Tensor  # of UPOS, XPOS and each feature
    arcs: Tensor  # (sentences, words, heads). The root is its own head.
    states: Tensor


class SyntaxHead(Head):
    """Arcs are biaffine (Dozat and Manning 2017)."""

    WIDTH, ARC_WIDTH, MAX_DISTANCE = 384, 256, 20

    def __init__(self, classes: dict[str, list[str]], n_inputs: int, n_sources: int = 0) -> None:
        width = self.WIDTH
        super().__init__(classes, _Context(n_inputs, width, 2))
        # These take up the ways in which treebanks differ. They are not saved.
        self.sources = nn.Embedding.from_pretrained(torch.zeros(1 + n_sources, width), False)
        self.places = nn.Embedding(1 + MAX_PLACE, width, padding_idx=0)
        self.hidden = nn.Linear(width, width)
        self.multiword = nn.Linear(width, 1)
        self.values = nn.Linear(width, len(classes["values"]))
        self.ends = nn.Linear(width, 2 * self.ARC_WIDTH)
        self.arc, self.root = nn.Linear(self.ARC_WIDTH, self.ARC_WIDTH), nn.Linear(width, 1)
        self.distances = nn.Linear(self.ARC_WIDTH, 2 * self.MAX_DISTANCE + 1)
        self.pairs = nn.Linear(2 * width, self.ARC_WIDTH)
        self.relations = nn.Linear(self.ARC_WIDTH, len(classes["relations"]))

    def forward(self, batch: Batch) -> SyntaxScores:
        units = self.context(batch, self.sources(batch.sources)[:, None])
        units = _dropped(units, DROPOUT, self.training)
        states = _take(units, batch.units)
        states = states + gelu(self.hidden(states + self.places(batch.places)))
        dependents, heads = _dropped(gelu(self.ends(states)), DROPOUT, self.training).chunk(2, 2)
        arcs = (self.arc(dependents) @ heads.mT).float() / 4
        words = torch.arange(states.shape[1], device=states.device)
        gaps = (words - words[:, None]).clamp(-self.MAX_DISTANCE, self.MAX_DISTANCE)
        arcs = torch.where(gaps == 0, self.root(states).float(), arcs)
        arcs = arcs + self.distances(dependents).gather(
            2, (gaps + self.MAX_DISTANCE).expand_as(arcs)
        )
        arcs = arcs.masked_fill(~batch.is_word[:, None], -1e4)
        return SyntaxScores(
            self.multiword(units)[..., 0].float(), self.values(states).float(), arcs, states
        )

    def score_relations(self, states: Tensor, heads: Tensor) -> Tensor:
        pairs = gelu(self.pairs(torch.cat([states, _take(states, heads.clamp(min=0))], 2)))
        return self.relations(_dropped(pairs, DROPOUT, self.training)).float()

    def loss(self, batch: Batch, answers: dict[str, Tensor]) -> Tensor:
        scores = self(batch)
        relations = self.score_relations(scores.states, answers["heads"])
        is_tagged = answers["values"].any(2)
        return (
            cross_entropy(scores.arcs.flatten(0, 1), answers["heads"].ravel(), reduction="sum")
            + cross_entropy(relations.flatten(0, 1), answers["relations"].ravel(), reduction="sum")
            + _yes_or_no(scores.values[is_tagged], answers["values"][is_tagged]) / 2
            + _yes_or_no(
                scores.is_multiword.gather(1, batch.units)[batch.is_word],
                batch.places[batch.is_word] > 0,
            )
        )

    def to_saved(self) -> dict[str, Any]:
        saved = super().to_saved()
        saved["arrays"]["sources.weight"] = saved["arrays"]["sources.weight"][:1]
        return saved


def _yes_or_no(scores: Tensor, answers: Tensor) -> Tensor:
    return binary_cross_entropy_with_logits(scores, answers.float(), reduction="sum")


def batch_of(
    vectors: Sequence[Tensor], n_words: Sequence[Sequence[int]], sources: Sequence[int] = ()
) -> Batch:
    """For each sentence, its units' vectors and their numbers of words."""
    device = vectors[0].device
    units = [[unit for unit, n in enumerate(own) for _ in range(n)] for own in n_words]
    places = [
        [min(1 + i, MAX_PLACE) if n > 1 else 0 for n in own for i in range(n)] for own in n_words
    ]
    return Batch(
        nn.utils.rnn.pad_sequence(list(vectors), batch_first=True),
        torch.tensor(list(map(len, n_words)), device=device),
        torch.tensor(sources or [0] * len(vectors), device=device),
        padded(units, 0, device),
        padded(places, 0, device),
        padded(units, -1, device) >= 0,
    )


def padded(rows: Sequence[Sequence[int]], value: int, device: torch.device) -> Tensor:
    array = numpy.full((len(rows), max(map(len, rows))), value, "int64")
    for target, row in zip(array, rows, strict=True):
        target[: len(row)] = row
    return torch.from_numpy(array).to(device)
