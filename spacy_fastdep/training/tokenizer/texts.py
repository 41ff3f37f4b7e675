"""Running text with its right tokens, made from a treebank however that records its spacing."""

import random
from collections.abc import Iterator, Sequence
from itertools import chain, pairwise
from typing import NamedTuple

import regex

from ...formats.conllu.sentence import BLANK, FORM, NO_SPACE, Row, Sentence
from ...runtime.text.normalizer import normalized
from ...runtime.text.tokenizer.model import Tokenizer


class GoldToken(NamedTuple):
    form: str
    space_after: bool
    words: tuple[str, ...] = ()  # of a multiword token

    @property
    def is_spelled(self) -> bool:
        """Whether it has several words, which spell it."""
        return "".join(self.words) == self.form


Text = list[GoldToken]

SENTENCES_A_TEXT = 10
# A treebank with a smaller share of unspaced tokens has not recorded its spacing.
MIN_UNSPACED = 0.002
# People leave out the space after a mark more often than treebanks show.
DROPPED_SPACES = 0.03

_SCRIPT = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Line_Break=SA}\u3000-\u303f\uff00-\uffefー]"
_IN_UNSPACED_SCRIPT = regex.compile(_SCRIPT)
_LEANS_LEFT = regex.compile(r"[.,;:!?%…”»\p{Pe}]+|['’]\p{L}{1,2}|n['’]t", regex.IGNORECASE)
_LEANS_RIGHT = regex.compile(r"[¿¡“«$£\p{Ps}]|\p{L}+['’]")


def is_unspaced(tokens: Sequence[GoldToken]) -> bool:
    """Whether the language is written without spaces between its words."""
    return 2 * sum(bool(_IN_UNSPACED_SCRIPT.match(token.form)) for token in tokens) > len(tokens)


def treebank_texts(sentences: Sequence[Sentence]) -> list[Text]:
    """The treebank's paragraphs."""
    read = typeset(sentences)
    tokens = list(chain.from_iterable(read))
    texts, count, runs_on = list[Text](), 0, is_unspaced(tokens)
    for sentence, own in zip(sentences, read, strict=True):
        if sentence.opens_paragraph or count % SENTENCES_A_TEXT == 0:
            texts.append([])
            count = 0
        if own and runs_on:
            own[-1] = own[-1]._replace(space_after=False)
        texts[-1] += own
        count += 1
    chance = random.Random(0)
    return [_carelessly(text, chance) for text in texts]


def typeset(sentences: Sequence[Sentence]) -> list[Text]:
    """Each one's tokens, with spacing that is guessed if the file has recorded none."""
    read = list(map(tokens_of, sentences))
    n_unspaced = sum(not token.space_after for own in read for token in own)
    return list(map(_respaced, read)) if n_unspaced < MIN_UNSPACED * sum(map(len, read)) else read


def tokens_of(sentence: Sentence) -> Text:
    return list(_tokens(sentence))


def tokens_in(tokenizer: Tokenizer, text: str) -> Text:
    found, at = [], 0
    for form, words in tokenizer.tokens(text):
        at = text.index(form, at) + len(form)
        found.append(
            GoldToken(form, not text[at : at + 1].strip(), tuple(words) if words[1:] else ())
        )
    return found


def sentence_of(tokens: Text) -> Sentence:
    """One with no annotation."""
    rows, n_words = list[Row](), 0
    for form, space_after, words in tokens:
        last = n_words + max(len(words), 1)
        place = f"{n_words + 1}-{last}" if words else str(last)
        rows.append([place, form, *[BLANK] * 7, BLANK if space_after else NO_SPACE])
        rows += [
            [str(number), word, *[BLANK] * 8] for number, word in enumerate(words, n_words + 1)
        ]
        n_words = last
    return Sentence(rows)


def _tokens(sentence: Sentence) -> Iterator[GoldToken]:
    for token in sentence.tokens():
        # The tokenizer only ever reads normalised text.
        words = tuple(" ".join(normalized(row[FORM]).split()) for row in token.words)
        if form := normalized(token.form).strip():
            yield GoldToken(form, token.space_after, words if len(words) > 1 and all(words) else ())


def _respaced(tokens: Text) -> Text:
    """With the spacing that a typesetter would give it."""
    spaced, is_quoting = [], False
    for token, following in pairwise([*tokens, GoldToken(" ", True)]):
        is_quoting ^= token.form == '"'
        is_close = (
            _LEANS_RIGHT.fullmatch(token.form)
            or _LEANS_LEFT.fullmatch(following.form)
            or (is_quoting and '"' in (token.form, following.form))
            or _IN_UNSPACED_SCRIPT.match(token.form[-1])
            or _IN_UNSPACED_SCRIPT.match(following.form)
        )
        spaced.append(token._replace(space_after=not is_close))
    return spaced


def _carelessly(text: Text, chance: random.Random) -> Text:
    """Now and then without the space in "cold. We" or "recall. [2]"."""
    careless = list(text)
    for at in range(1, len(text) - 1):
        before, mark, after = text[at - 1 : at + 2]
        is_between = not before.space_after and before.form.isalpha()
        if is_between and mark.form in (".", ",", "!", "?", ";", "..."):
            shows_start = mark.form != "." or not after.form[0].islower()
            if shows_start and chance.random() < DROPPED_SPACES:
                careless[at] = mark._replace(space_after=False)
    return careless
