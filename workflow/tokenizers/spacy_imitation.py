"""The tokenizer of en_web_fast, which learns to give the tokens of spaCy's English rules."""

import random
from collections import Counter
from collections.abc import Iterable

import spacy

from spacy_fastdep.annotations import encoded
from spacy_fastdep.pipeline.spacy_tokens import SpacySplitter
from spacy_fastdep.runtime.text.tokenizer.model import Tokenizer
from spacy_fastdep.training.tokenizer.learning import learn_tokenizer
from spacy_fastdep.training.tokenizer.texts import GoldToken, Text

# spaCy's rules see no context, so a chunk needs to be shown only a few times.
MAX_COPIES = 4
CHUNKS_A_TEXT = 50
_AROUND_A_CASE = "{}", "{},", "{}.", "{}?", "({}", '"{}', '{}"'


def spacy_imitation(paragraphs: Iterable[str]) -> Tokenizer:
    rules = spacy.blank("en").tokenizer
    counts = Counter(chunk for paragraph in paragraphs for chunk in paragraph.split())
    for case in filter(str.strip, rules.rules):  # type: ignore[union-attr]
        counts.update({frame.format(case): 2**MAX_COPIES for frame in _AROUND_A_CASE})
    data, ends = encoded(counts)
    spans, _, bounds, _ = SpacySplitter(rules).split(data, ends)  # type: ignore[arg-type]
    tokens = [GoldToken(data[start:end].decode(), False) for start, end in spans.tolist()]
    chunks: list[Text] = []
    for count, first, end in zip(counts.values(), bounds, bounds[1:], strict=False):
        chunk = [*tokens[first : end - 1], tokens[end - 1]._replace(space_after=True)]
        chunks += [chunk] * min(count.bit_length(), MAX_COPIES)
    chance = random.Random(0)
    chunks.sort(key=lambda _: chance.random())
    texts = [
        [token for chunk in chunks[first : first + CHUNKS_A_TEXT] for token in chunk]
        for first in range(0, len(chunks), CHUNKS_A_TEXT)
    ]
    return learn_tokenizer(texts, from_rules=True)
