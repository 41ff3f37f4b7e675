"""Sentence starts in plain English text, where rules can be sure of them.

Text is held with marks in it: START before a sentence, and DOUBT where only gold data can teach.
"""

import re

from . import english

START, DOUBT = "\x01", "\x02"

_OPENERS, _CLOSERS = "\"'“‘([*", "\"'”’)]*"
_BEFORE_NUMBERS = {
    word.lower()
    for word in english.REFERENCES + english.QUANTIFIERS + english.MONTHS + english.DAYS
}
_NEVER_LAST = {*english.TITLES, *english.LINKS, *map(str.capitalize, english.LINKS)} - {"V"}
_ABBREVIATIONS = {*english.NAME_ENDINGS, *english.UNITS, *english.OTHER_ABBREVIATIONS}
_ABBREVIATIONS |= {*english.MONTHS, *english.DAYS, "Fig", "Figs", "approx"} - {"Sun"}
_DOTTED = re.compile(r"([A-Za-z]{1,2}\.)+[A-Za-z]")
_SPEECH_TAG = re.compile(rf"([A-Z][\w.’'-]* ){{1,3}}(\w+ly )?({'|'.join(english.SPEECH_VERBS)})\b")
_GAP = re.compile(r"(?<!\S)(\S*[^\w\s,]) +(?=(\S+))")
_LABEL = re.compile(rf"((?:{START}|{DOUBT})(?:\d\d?|[a-zA-Z]|[IVX]+)\. +)[{START}{DOUBT}]")
_TIGHT = re.compile(r"[a-z]{2}[.?!]+(?=[A-Za-z]{2}|I\b)")
_BARE_STARTER = re.compile(rf"(?<=[\w,] )(?=({'|'.join(sorted(english.STARTERS - {'I'}))})\b)")


def marked(paragraph: str, is_edited: bool) -> str:
    """Text that nobody edited may start a sentence in lower case, or after no stop."""

    def mark(gap: re.Match) -> str:
        return gap[0] + _mark(gap[1], gap[2], paragraph[gap.end() : gap.end() + 80], is_edited)

    text = _LABEL.sub(r"\1", START + _GAP.sub(mark, paragraph))
    text = _TIGHT.sub(rf"\g<0>{DOUBT}", text)
    return text if is_edited else _BARE_STARTER.sub(DOUBT, text)


def _mark(before: str, after: str, ahead: str, is_edited: bool) -> str:
    """For the gap between two runs of characters."""
    stem, word = before.rstrip(_CLOSERS), after.lstrip(_OPENERS)
    is_closed, is_lower = stem != before, word[:1].islower()
    is_starter = re.split(r"\W", word)[0] in english.STARTERS
    if before[-1] in ":;" and before[-2:-1].isalpha():
        return ""
    if stem.endswith(("..", "…")) or not stem.endswith((".", "?", "!")):
        is_plain = before[-1] in _CLOSERS + "%" and not is_starter
        return "" if is_lower or is_edited and is_plain else DOUBT
    if stem[-1] == ".":
        mark = _after_abbreviation(stem[:-1].lstrip(_OPENERS), word, is_starter)
        if mark is not None and not is_closed:
            return mark
    elif is_closed and _SPEECH_TAG.match(ahead) and (after == "I" or not is_starter):
        return ""
    if is_lower and is_closed:
        return ""
    if is_lower:
        return DOUBT if is_edited else START
    is_sure = word[:1].isupper() and stem != "Yahoo!" and (is_starter or after[0] not in "([")
    return START if is_sure else DOUBT


def _after_abbreviation(stem: str, word: str, is_starter: bool) -> str | None:
    """None if `stem` and its stop are no abbreviation."""
    if stem in _NEVER_LAST:
        return DOUBT if is_starter and stem in english.TITLES else ""
    if stem.lower() in _BEFORE_NUMBERS and re.match(r"[A-Z]?\d", word):
        return ""
    if len(stem) == 1 and stem.isalpha():
        if is_starter and word[1:2] != ".":
            return START
        return DOUBT if stem.islower() else ""
    if stem not in _ABBREVIATIONS and not _DOTTED.fullmatch(stem):
        return None
    if is_starter:
        return START
    return DOUBT if word[:1].isupper() and not stem.isupper() or stem == "etc" else ""
