"""From text to annotations, in blocks of whole texts that threads claim."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy

from ..annotations import Annotations, Surface, Texts, Utf8
from ..threads import share
from .core import Options, ParserCore, joined
from .engine.beam import Beam
from .part import Part, words_part
from .stages import Block
from .text.lexicon import Lexicons, Types
from .text.tokenizer.model import Tokenizer
from .text.tokenizer.splitter import Splitter
from .text.tokenizer.tokens import AnyTokenizer
from .text.word_finder import find_words
from .text.words import Words

# In bytes. Blocks shrink towards the end of a call, so that its threads end together.
MIN_BLOCK, MAX_BLOCK = 1 << 12, 1 << 16
# For a GPU, which needs many words at once, and for a tokenizer that holds the GIL.
LARGE_BLOCK = 1 << 20
_Read = tuple[Part, Words, Types]


class TextParser:
    """A model and a tokenizer, and their lexicon. With no tokenizer, whitespace parts the words.

    Threads may share one.
    """

    def __init__(self, core: ParserCore, tokenizer: AnyTokenizer | None) -> None:
        self.core, self.tokenizer, self.lexicons = core, tokenizer, Lexicons(core.speller)

    def parse(
        self, data: Utf8, ends: numpy.ndarray, finds_sentences: bool, options: Options
    ) -> Annotations:
        """Texts that lie end to end. Without `finds_sentences`, each is one sentence."""
        if self.tokenizer is None or isinstance(self.tokenizer, Tokenizer):
            splitter = self.tokenizer.splitter if self.tokenizer else Splitter()
            parts = self._native_parts(splitter, data, ends, finds_sentences, options)
        else:
            parts = []
            for start, own in _blocks(ends, LARGE_BLOCK, 1):
                text = bytes(data[start : own[-1]])
                tokens = self.tokenizer.split(text, (own - start).tolist())
                words = find_words(self.lexicons.current(), text, tokens, finds_sentences)
                parts += self._parse((words_part(tokens, start), *words), options)
        whole = joined(parts, options)
        arrays = whole.arrays
        parsed = self.core.annotations(whole, arrays["bounds"].tolist())
        words_found = arrays["spans"], arrays["token_starts"], whole.forms
        parsed.surface = Surface(Texts(data, ends), data, ends.tolist(), *words_found)
        return parsed

    def _native_parts(
        self,
        splitter: Splitter,
        data: Utf8,
        ends: numpy.ndarray,
        finds_sentences: bool,
        options: Options,
    ) -> list[Part]:
        n_threads, on_gpu = options.n_threads, self.core.gpu_id >= 0
        parse = partial(self._parse_block, options, self.core.cpu.beam(options.beam))
        # A thread that took a longer block alone would leave the others idle.
        longest = len(data) if n_threads == 1 or on_gpu else len(data) // (4 * n_threads)
        tasks: list[Callable[[], Any]] = []
        is_long = []
        for start, own in _blocks(
            ends, LARGE_BLOCK if on_gpu else MAX_BLOCK, 1 if on_gpu else n_threads
        ):
            block = Block(data, start, own, splitter, finds_sentences)
            is_long.append(len(own) == 1 and own[0] - start > max(longest, 3 * MIN_BLOCK))
            tasks.append(partial(self._read if is_long[-1] else parse, block))
        parts: list[Part] = []
        for found, was_only_read in zip(share(tasks, n_threads), is_long, strict=True):
            parts += self._parse(found, options) if was_only_read else found
        return parts

    def _parse_block(self, options: Options, beam: Beam, block: Block) -> list[Part]:
        if self.core.gpu_id >= 0:
            return self._parse(self._read(block), options._replace(n_threads=1))
        return [self.core.stages.parse_block(block, self.lexicons.current(), beam, options.names)]

    def _read(self, block: Block) -> _Read:
        return self.core.stages.read_block(block, self.lexicons.current())

    def _parse(self, read: _Read, options: Options) -> list[Part]:
        part, words, types = read
        return [part, *self.core.parts(words, types, options)]


def _blocks(ends: numpy.ndarray, size: int, n_threads: int) -> Iterator[tuple[int, numpy.ndarray]]:
    """The first byte of each run of texts that has up to `size` bytes, and their ends."""
    first, start, n_bytes = 0, 0, int(ends[-1]) if len(ends) else 0
    while first < len(ends):
        if n_threads > 1:
            size = min(size, max((n_bytes - start) // (2 * n_threads), MIN_BLOCK))
        limit = numpy.int32(min(start + size, n_bytes))
        stop = max(int(ends.searchsorted(limit, "right")), first + 1)
        yield start, ends[first:stop]
        first, start = stop, int(ends[stop - 1])
