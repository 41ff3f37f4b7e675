"""What the segmenter learns from: running text, in paragraphs, with its known sentence starts."""

from collections.abc import Sequence

import numpy

from ...annotations import encoded
from ...runtime.text.speller import Speller
from ...runtime.text.tokenizer.tokens import AnyTokenizer
from ...runtime.text.words import ENDS_LINE, N_FEATURES, OPENS_PARAGRAPH, SPACE_AFTER
from ..corpus import PackedCorpus
from ..layouts import RunningText
from .templates import START


class Paragraphs:
    def __init__(self, text: RunningText) -> None:
        self.text = text
        self.bounds = numpy.append(numpy.flatnonzero(text.flags & OPENS_PARAGRAPH), len(text.flags))

    def __len__(self) -> int:
        return len(self.text.flags)

    @classmethod
    def of_corpus(
        cls, corpus: PackedCorpus, firsts: Sequence[int], speller: Speller
    ) -> "Paragraphs":
        """`firsts` are the sentences that open paragraphs. Any before the first are left out."""
        bounds, flags = numpy.array(corpus.bounds), corpus.column("flags").copy()
        flags[bounds[firsts]] |= OPENS_PARAGRAPH
        flags[bounds[firsts] - 1] |= SPACE_AFTER
        is_start = numpy.zeros(len(flags), bool)
        is_start[bounds[:-1]] = True
        features = corpus.features(speller)[corpus.column("texts")]
        text = RunningText(features, flags, is_start, corpus.column("start_is_known").view(bool))
        return cls(text.take(slice(bounds[firsts[0]], None)))

    @classmethod
    def of_marked(
        cls, passages: Sequence[str], tokenizer: AnyTokenizer, speller: Speller
    ) -> "Paragraphs":
        """Each has START before its sentences. One that falls inside a token is lost."""
        parts = [part for passage in passages for part in passage.split(START)]
        starts = numpy.cumsum([0, *(len(part.encode()) for part in parts)])
        data, ends = encoded(passage.replace(START, "") for passage in passages)
        spans, token_starts, bounds, forms = tokenizer.split(data, ends)
        texts = [data[start:end].decode() for start, end in spans.tolist()]
        texts = (
            [own or text for own, text in zip(forms.strings(), texts, strict=True)]
            if forms
            else texts
        )
        rows = {text: speller.features(text) for text in set(texts)}
        features = numpy.array([rows[text] for text in texts], "int32").reshape(-1, N_FEATURES)
        flags = (numpy.append(spans[1:, 0] > spans[:-1, 1], True) * SPACE_AFTER).astype("uint8")
        flags[numpy.array(bounds[1:]) - 1] |= SPACE_AFTER
        flags[numpy.frombuffer(data + b" ", "uint8")[spans[:, 1]] == ord("\n")] |= ENDS_LINE
        flags[bounds[:-1]] |= OPENS_PARAGRAPH
        is_start = numpy.isin(spans[:, 0], starts) & token_starts
        return cls(RunningText(features, flags, is_start, numpy.ones(len(flags), bool)))

    def draw(self, n_words: float) -> RunningText:
        """Neighbours come in pairs, as a heading or a greeting is learned by what follows it."""
        n_paragraphs = len(self.bounds) - 1
        size = min(2, n_paragraphs)
        count = numpy.random.poisson(n_words * n_paragraphs / (size * len(self)))
        chosen = numpy.random.randint(n_paragraphs - size + 1, size=max(count, 1))
        firsts, lengths = self.bounds[chosen], self.bounds[chosen + size] - self.bounds[chosen]
        offsets = (firsts - lengths.cumsum() + lengths).repeat(lengths)
        return self.text.take(offsets + numpy.arange(len(offsets)))
