"""Restores the spelling and spacing that treebank tokens have lost."""

import re

from .tree import Node

_BRACKETS = {"LRB": "(", "RRB": ")", "LSB": "[", "RSB": "]", "LCB": "{", "RCB": "}"}
_BRACKETS |= {"LAB": "<", "RAB": ">", "AMP": "&"}
_ESCAPE = re.compile(rf"-({'|'.join(_BRACKETS)})-|\\([/*])")
_WHOLE_WORDS = {"``": '"', "''": '"', "`": "'", "/.": ".", "/?": "?", "/!": "!", "/-": "-"}

_OPENERS = set("([{“‘¿¡")
_CLOSERS = re.compile(r"[.,;:!?)\]}%”’…]+|n['’]t|['’](s|m|d|re|ve|ll)", re.IGNORECASE)
_CONTRACTIONS = {
    ("can", "not"),
    ("gon", "na"),
    ("wan", "na"),
    ("got", "ta"),
    ("lem", "me"),
    ("gim", "me"),
    ("'t", "is"),
    ("'t", "was"),
}


def unescape(word: str) -> str:
    return _WHOLE_WORDS.get(word) or _ESCAPE.sub(
        lambda found: found[2] or _BRACKETS[found[1]], word
    )


def mark_quotes(words: list[Node]) -> None:
    """Marks quotation marks OPENS or CLOSES. Call it before `unescape` hides the difference."""
    is_inside = False
    for word in words:
        if word.word == '"':
            # Some corpora tag every straight quote as a closing one.
            opens = word.category == "``" or not (is_inside or word is words[-1])
            opens = opens and word.category in ("``", "''")
        elif word.category in ("``", "''"):
            opens = word.category == "``"
        else:
            continue
        word.marks.add("OPENS" if opens else "CLOSES")
        is_inside = opens if word.word in ('"', "``", "''") else is_inside


def is_joined(left: Node, right: Node) -> bool:
    """Whether two neighbouring words are usually written with no space between them."""
    if "HYPH" in (left.category, right.category):
        return True
    if "OPENS" in left.marks or left.word in _OPENERS:
        return True
    if left.category == "$" and right.category == "CD":
        return True
    if "CLOSES" in right.marks or right.category == "POS" or _CLOSERS.fullmatch(right.word):
        return True
    return (left.word.lower(), right.word.lower()) in _CONTRACTIONS
