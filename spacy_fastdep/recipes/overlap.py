"""Finding the sentences that dev or test data holds, however they are tokenised or cased."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from unicodedata import category

from ..formats.conllu.sentence import Sentence
from ..runtime.text.spelling import plain

# A text that shares a run of this many words with the data counts as being in it.
SHARED_RUN = 8
# In scripts that have no spaces, from Thai to Chinese, each character counts as a word.
_UNSPACED = "\u0e00-\u0fff\u1000-\u109f\u1780-\u17ff\u3041-\u30ff\u3400-\u9fff"
_MARKS = "".join(filter(lambda char: category(char)[0] == "M", map(chr, range(0x300, 0x1000))))
_WORD = re.compile(rf"[{_UNSPACED}]|(?:[^\W_{_UNSPACED}]+|[{_MARKS}])+")


class Overlap:
    def __init__(self, sentences: Iterable[Sentence]) -> None:
        texts = list(map(bare_words, sentences))
        self._keys = set(map(key_of, texts))
        self._runs = set(_runs([word for words in texts for word in words]))

    def holds(self, words: list[str]) -> bool:
        return key_of(words) in self._keys or not self._runs.isdisjoint(_runs(words))


def bare_words(sentence: Sentence) -> list[str]:
    text = sentence.text()
    return _WORD.findall(plain(f" {text}").lower()) or ["".join(text.split())]


def key_of(words: list[str]) -> int:
    return int.from_bytes(hashlib.blake2b("".join(words).encode(), digest_size=8).digest(), "big")


def _runs(words: list[str]) -> Iterator[tuple[str, ...]]:
    return zip(*(words[offset:] for offset in range(SHARED_RUN)), strict=False)
