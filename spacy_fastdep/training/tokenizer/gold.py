"""Tokenised text as the arrays that a tokenizer's questions are answered from."""

from collections import Counter
from collections.abc import Iterable

import numpy

from ...runtime.text.tokenizer.codes import CUT_TOKEN, CUT_WORD
from .texts import GoldToken, Text


class Gold:
    """Texts end to end. A piece is a word of a spelled token, or else a whole token."""

    def __init__(self, texts: Iterable[Text]) -> None:
        data, spans, verdicts = bytearray(), [], []
        self.ends, self.bounds = list[int](), [0]
        self.pieces: list[GoldToken] = []
        for text in texts:
            for token in text:
                pieces = [token]
                if token.is_spelled:
                    pieces = [GoldToken(word, False) for word in token.words]
                for number, piece in enumerate(pieces):
                    start = len(data)
                    data += piece.form.encode()
                    spans.append((start, len(data)))
                    verdicts.append(CUT_WORD if number else CUT_TOKEN)
                self.pieces += pieces
                if token.space_after:
                    data += b" "
            self.ends.append(len(data))
            self.bounds.append(len(spans))
        self.data, self.spans = bytes(data), numpy.array(spans, "int32").reshape(-1, 2)
        # For the gap before each byte.
        self.verdicts = numpy.zeros(len(data) + 1, "uint8")
        self.verdicts[self.spans[:, 0]] = verdicts
        self.counts = Counter(piece.form for piece in self.pieces)

    def cut_strings(self) -> Counter[str]:
        """The runs of two or three pieces that have no space between them."""
        spans, found = self.spans.tolist(), Counter[str]()
        touches = self.spans[1:, 0] == self.spans[:-1, 1]
        for length, is_run in (1, touches), (2, touches[1:] & touches[:-1]):
            found.update(
                self.data[spans[first][0] : spans[first + length][1]].decode()
                for first in numpy.flatnonzero(is_run).tolist()
            )
        return found
