"""Words as word pieces, in windows that are packed into rows so that little is padding."""

from typing import Any, NamedTuple

import numpy

# A URL or a hash says no more in fifty pieces than in its first few.
MAX_PIECES_A_WORD = 10
# The share of a window, on each side, that is only context when a text needs several.
MARGIN_SHARE = 0.15
NO_WORD = -1


class Packed(NamedTuple):
    """Each array is (rows, places)."""

    ids: numpy.ndarray
    positions: numpy.ndarray  # within the piece's window
    windows: numpy.ndarray  # pieces attend only within one window; padding has -1
    words: numpy.ndarray  # the word that a piece speaks for, counted through the texts


def pack(tokenizer: Any, texts: list[list[str]], window: int) -> Packed:
    """`tokenizer` is from the `tokenizers` library."""
    windows = sorted(_windows(tokenizer, texts, window), key=lambda one: -one.shape[1])
    lengths = [one.shape[1] for one in windows]
    width = _best_width(lengths, window)
    places = _first_fit(lengths, width)
    shape = (1 + max((row for row, _ in places), default=-1), width)
    packed = Packed(*(numpy.full(shape, fill, "int64") for fill in (0, 0, -1, NO_WORD)))
    for number, (one, (row, start)) in enumerate(zip(windows, places, strict=True)):
        at = row, slice(start, start + one.shape[1])
        packed.ids[at], packed.words[at] = one
        packed.positions[at], packed.windows[at] = numpy.arange(one.shape[1]), number
    return packed


def _windows(tokenizer: Any, texts: list[list[str]], window: int) -> list[numpy.ndarray]:
    """Each is (2, pieces): ids, and words."""
    marked = tokenizer.encode(["a"], is_pretokenized=True)
    marks = numpy.array([marked.ids, [NO_WORD] * len(marked.ids)])
    inside = [i for i, is_mark in enumerate(marked.special_tokens_mask) if not is_mark]
    before, after = marks[:, : inside[0]], marks[:, inside[-1] + 1 :]
    room = window - before.shape[1] - after.shape[1]
    margin = int(MARGIN_SHARE * window)
    windows, first_word = [], 0
    for words in texts:
        pieces = _pieces(tokenizer, words, first_word)
        first_word += len(words)
        n_pieces, done = pieces.shape[1], 0
        while done < n_pieces:
            start = max(done - margin, 0)
            end = min(start + room, n_pieces)
            stop = end if end == n_pieces else end - margin
            part = pieces[:, start:end].copy()
            part[1, : done - start] = part[1, stop - start :] = NO_WORD
            windows.append(numpy.hstack([before, part, after]))
            done = stop
    return windows


def _pieces(tokenizer: Any, words: list[str], first_word: int) -> numpy.ndarray:
    kept = numpy.array([i for i, word in enumerate(words) if not word.isspace()], "int64")
    encoded = tokenizer.encode(
        [words[i][:100] for i in kept], is_pretokenized=True, add_special_tokens=False
    )
    owners = numpy.array(encoded.word_ids, "int64")
    is_early = numpy.arange(len(owners)) - numpy.searchsorted(owners, owners) < MAX_PIECES_A_WORD
    return numpy.stack([numpy.array(encoded.ids, "int64"), first_word + kept[owners]])[:, is_early]


def _best_width(lengths: list[int], window: int) -> int:
    def places_used(width: int) -> int:
        return width * (1 + max(row for row, _ in _first_fit(lengths, width)))

    if not lengths:
        return 1
    # Large batches pack tightly at any width.
    widths = range(lengths[0], window + 1, 4) if len(lengths) < 100 else [window]
    return min(widths, key=places_used)


def _first_fit(lengths: list[int], width: int) -> list[tuple[int, int]]:
    """The row and the offset of each window."""
    filled = numpy.zeros(len(lengths), "int64")
    places = []
    for length in lengths:
        row = int((filled <= width - length).argmax())
        places.append((row, int(filled[row])))
        filled[row] += length
    return places
