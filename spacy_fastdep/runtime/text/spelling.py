"""A word's spelling as the model sees it. Saved models depend on every rule here.

Training counts these keys. `Speller` follows the same rules without Python's strings.
"""

from functools import cache
from unicodedata import normalize

from .characters import is_emoji, shape_of
from .normalizer import normalized, plain_text

MAX_SHAPE = 6
_ZEROED_DIGITS = str.maketrans("123456789", "000000000")
_WHOLE_WORDS = {"``": '"', "''": '"', "`": "'"}
_URL_STARTS = ("http://", "https://", "www.")
_shape_of = cache(shape_of)


def plain(text: str) -> str:
    """One form for every way of typesetting the same word. Keeps the case."""
    text = normalized(text) or text
    if not text.isascii():
        text = plain_text(text) or text
        if is_emoji(text[0]):
            # Treebanks have emoticons far more often than emoji, and use them alike.
            return ":)"
    return _WHOLE_WORDS.get(text, text)


def word_key(plain_text: str) -> str:
    """The vocabulary entry: lower case, with one digit and one URL standing for all."""
    key = plain_text.lower()
    return "http://" if key.startswith(_URL_STARTS) else key.translate(_ZEROED_DIGITS)


def shape_key(plain_text: str, by_script: bool = True) -> str:
    """Character classes, with runs cut to two: "McDonald's" gives "#XxXxx'".

    `by_script` tells Han characters and the two kinds of kana from other letters that have no case.
    """
    shape = ""
    for kind in map(_shape_of, plain_text):
        if kind in "hkc" and not by_script:
            kind = "a"
        if not shape.endswith(2 * kind):
            shape += kind
        if len(shape) == MAX_SHAPE:
            break
    return "#" + shape


def word_shape(text: str) -> str:
    """A quote that points one way has a shape of its own, which tells whose sentence it is in."""
    text = normalized(text) or text
    return f"#{text}" if text in ("«", "»", "“", "”") else shape_key(plain(text))


def affix_keys(key: str, by_script: bool = True) -> list[str]:
    """The prefixes of 1 and 3 letters and the suffixes of 1 to 4; "" if the word is shorter.

    A Hangul syllable is up to three letters in one character, and its last may be a whole ending.
    So with `by_script`, the longest two give way to two syllables and to that last letter.
    """
    keys = ["<" + key[:1], "<" + key[:3] if len(key) >= 3 else ""]
    keys += [">" + key[-length:] if len(key) >= length else "" for length in (1, 2, 3, 4)]
    if by_script and "가" <= key[-1:] <= "힣":
        keys[1] = "{" + key[:2] if len(key) >= 2 else ""
        keys[5] = "}" + normalize("NFD", key[-1])[-1]
    return keys
