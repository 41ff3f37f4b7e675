"""Text files as short passages, in an order that is as good as random and always the same."""

import hashlib
import heapq
import re
import sys
from bisect import bisect
from collections import Counter
from collections.abc import Iterable, Iterator, Set
from itertools import accumulate, chain
from pathlib import Path

from ..errors import UserError
from ..files.lines import checked_lines, peek, read_lines, source_name
from ..formats.conllu.reader import looks_like_conllu
from ..formats.detection import refuse_unless_prose

# In characters. Transformers pad a batch to its longest text, and read long ones twice over.
WANTED_SIZE, MAX_SIZE = 350, 3000
_CLEAR_SENTENCE_END = re.compile(r"(?<=[^\W\d_A-Z]{3}[.?!]) (?=[^\W\d_a-z])|(?<=[。！？])")
_OPENING_SIZE, _MAX_LINES = 40, 200


def opening(text: str) -> int:
    """A fingerprint of how a text starts, however it is spaced."""
    return hash("".join(text[: 2 * _OPENING_SIZE].split())[:_OPENING_SIZE])


def sample(
    paths: Iterable[Path],
    n_characters: int,
    known_openings: Set[int],
    max_file_words: int | None = None,
) -> list[str]:
    """Distinct passages, up to a total size. A greater size only adds to the end of the list.

    A file may give `max_file_words` for each time that it is named.
    """
    limits = {path: max_file_words and n * max_file_words for path, n in Counter(paths).items()}
    heap: list[tuple[int, str]] = []
    held: set[str] = set()
    size = 0
    for text in chain.from_iterable(map(_of_file, limits, limits.values())):
        if text in held or opening(text) in known_openings:
            continue
        heapq.heappush(heap, (-_rank(text), text))
        held.add(text)
        size += len(text)
        while size - len(heap[0][1]) >= n_characters:
            _, dropped = heapq.heappop(heap)
            held.remove(dropped)
            size -= len(dropped)
    return [text for _, text in sorted(heap, reverse=True)]


def first(texts: list[str], n_characters: int) -> list[str]:
    return texts[: bisect(list(accumulate(map(len, texts))), n_characters)]


def _rank(text: str) -> int:
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest(), "big")


def _of_file(path: Path, max_words: int | None) -> Iterable[str]:
    texts = chain.from_iterable(map(_passages, _paragraphs(path)))
    if max_words is None:
        return texts
    # By another rank, or those that are kept would all come early in the sample.
    kept = sorted(texts, key=lambda text: _rank(text[::-1]))
    return kept[: bisect(list(accumulate(map(estimated_words, kept))), max_words)]


def estimated_words(text: str) -> int:
    """Where there are no spaces, a word has about two characters."""
    n_spaced = text.count(" ") + 1
    return n_spaced if len(text) < 20 * n_spaced else len(text) // 2


def _paragraphs(path: Path) -> Iterator[str]:
    """Blank lines part paragraphs. In a file with none near its start, each line is one."""
    head, lines = peek(checked_lines(read_lines(path, sys.maxsize), source_name(path)))
    if looks_like_conllu(head):
        raise UserError(f"{source_name(path)} is CoNLL-U: give it as --silver, or as the treebank")
    refuse_unless_prose(head, path, source_name(path))
    if "\n\n" not in "\n".join(line.strip() for line in head).strip():
        return lines
    return _joined(lines)


def _joined(lines: Iterator[str]) -> Iterator[str]:
    held: list[str] = []
    for line in chain(map(str.strip, lines), [""]):
        held.append(line)
        # No text is wrapped at such a length, so that line ends a paragraph too.
        if not line or len(line) > WANTED_SIZE or len(held) == _MAX_LINES:
            yield " ".join(held)
            held = []


def _passages(paragraph: str) -> Iterator[str]:
    text = " ".join(paragraph.split())
    start = previous = 0
    for end in [*(found.end() for found in _CLEAR_SENTENCE_END.finditer(text)), len(text)]:
        if end - start > WANTED_SIZE and previous > start:
            yield from _bounded(text[start:previous])
            start = previous
        previous = end
    yield from _bounded(text[start:])


def _bounded(text: str) -> Iterator[str]:
    start = 0
    while start < len(text):
        end = start + MAX_SIZE
        if end < len(text):
            end = text.rfind(" ", start + 1, end) + 1 or end
        if part := text[start:end].strip():
            yield part
        start = end
