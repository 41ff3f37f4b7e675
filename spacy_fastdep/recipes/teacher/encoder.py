"""The frozen transformer under the common teacher. It reads tokens as they stand in the text."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import torch

from ...formats.conllu.sentence import FORM, Sentence
from ...runtime.text.normalizer import normalized
from ..batching import batches
from .pieces import MAX_PIECES_A_WORD
from .precision import fastest_floats, has_bfloat16
from .shim import PIECES_AT_ONCE, download

# Higher layers know less of syntax, and take as long.
N_LAYERS, N_AVERAGED = 8, 4
# A longer sentence is read in parts. XLM-R has 512 positions.
MAX_PIECES = 400


class Unit(NamedTuple):
    """A stretch of the text with one vector: a word, or a token such as "du" for "de le"."""

    text: str
    is_spaced: bool  # from the one before
    n_words: int


def units_of(sentence: Sentence) -> list[Unit]:
    units, is_spaced = [], True
    for token in sentence.tokens():
        forms = [row[FORM] for row in token.words]
        if "".join(forms) == token.form:
            units += [Unit(form, is_spaced and not n, 1) for n, form in enumerate(forms)]
        else:
            units.append(Unit(token.form, is_spaced, len(forms)))
        is_spaced = token.space_after
    return units


class Encoder:
    def __init__(self, name: str, device: torch.device) -> None:
        model, self.tokenizer = download(name, N_LAYERS)
        self.model, self.device = model.eval().to(device), device
        self.width: int = model.config.hidden_size
        self.opener, self.closer = self.tokenizer.encode("").ids
        self.pieces = lru_cache(100_000)(self._pieces)
        if has_bfloat16(device):
            # Autocast would round these again at every call.
            for layer in model.modules():
                if isinstance(layer, torch.nn.Linear):
                    layer.bfloat16()

    def _pieces(self, text: str, is_spaced: bool) -> list[int]:
        # The tokenizer's own splitting would put a space before each comma.
        text = self.tokenizer.normalizer.normalize_str(normalized(text[:100]))
        marked = ("▁" if is_spaced else "") + "▁".join(text.split())
        return [piece.id for piece in self.tokenizer.model.tokenize(marked or "▁")]

    @torch.no_grad()
    def __call__(self, sentences: Sequence[Sequence[Unit]]) -> torch.Tensor:
        """The mean of each unit's pieces, in half precision, for the sentences end to end."""
        # Each part's pieces, and the unit of each. Unit 0 takes those that belong to none.
        parts: list[tuple[list[int], list[int]]] = []
        counts = [1]
        for units in sentences:
            for place, (text, is_spaced, _) in enumerate(units):
                if not place or len(parts[-1][0]) > MAX_PIECES:
                    parts.append(([self.opener], [0]))
                pieces = self.pieces(text, is_spaced)[:MAX_PIECES_A_WORD]
                parts[-1][0].extend(pieces)
                parts[-1][1].extend([len(counts)] * len(pieces))
                counts.append(len(pieces))
        sums = torch.zeros(len(counts), self.width, device=self.device)
        padding = self.model.config.pad_token_id
        for batch in batches([len(ids) + 1 for ids, _ in parts], PIECES_AT_ONCE):
            ids = self._padded([[*parts[n][0], self.closer] for n in batch], padding)
            owners = self._padded([[*parts[n][1], 0] for n in batch], 0)
            with fastest_floats(self.device):
                layers = self.model(ids, ids != padding, output_hidden_states=True).hidden_states
            mean = torch.stack(layers[-N_AVERAGED:]).float().mean(0)
            sums.index_add_(0, owners.ravel(), mean.flatten(0, 1))
        return (sums / torch.tensor(counts, device=self.device)[:, None])[1:].half()

    def _padded(self, rows: list[list[int]], value: int) -> torch.Tensor:
        """The last row is the longest."""
        padded = [row + [value] * (len(rows[-1]) - len(row)) for row in rows]
        return torch.tensor(padded, device=self.device)
