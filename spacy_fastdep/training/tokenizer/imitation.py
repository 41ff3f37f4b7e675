"""A tokenizer that learns to give the tokens of spaCy's rules."""

import random
from collections import Counter
from collections.abc import Iterable

from ...annotations import encoded
from ...runtime.text.normalizer import normalized
from ...runtime.text.tokenizer.model import MAX_CASE, Tokenizer
from ...runtime.text.tokenizer.tokens import AnyTokenizer
from .learning import learn_tokenizer
from .texts import GoldToken, Text

# spaCy's rules see no context, so a chunk needs to be shown only a few times.
MAX_COPIES = 4
CHUNKS_A_TEXT = 50
_AROUND_A_CASE = "{}", "{},", "{}.", "{}?", "({}", '"{}', '{}"'
# Markdown's marks, which plain text seldom has.
_AROUND_A_WORD = "**{}", "{}**", "{}.**", "**{}**", "**{}:**", "*{}*", "__{}__", "_{}_", "`{}`"
WORDS_A_FRAME = 150


def learn(rules: AnyTokenizer, cases: Iterable[str], paragraphs: Iterable[str]) -> Tokenizer:
    """`cases` are the rules' special cases."""
    counts = Counter(chunk for paragraph in paragraphs for chunk in normalized(paragraph).split())
    cases = [case for case in map(normalized, cases) if case.split() == [case]]
    for case in cases:
        counts.update({frame.format(case): 2**MAX_COPIES for frame in _AROUND_A_CASE})
    words = list(filter(str.isalpha, counts))
    for word in words[:: 1 + len(words) // WORDS_A_FRAME]:
        counts.update(frame.format(word) for frame in _AROUND_A_WORD)
    data, ends = encoded(counts)
    spans, _, bounds, _ = rules.split(data, ends)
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
    learned = learn_tokenizer(texts, from_rules=True)
    # Only the cases that it would get wrong are kept, as each one slows it down.
    wanted = {case: _cuts(rules, case) for case in cases if len(case) <= MAX_CASE}
    return learned.with_special_cases(
        {case: own for case, own in wanted.items() if own != _cuts(learned, case)}
    )


def _cuts(tokenizer: AnyTokenizer, text: str) -> list[str]:
    data, ends = encoded([text])
    return [data[start:end].decode() for start, end in tokenizer.split(data, ends).spans.tolist()]
