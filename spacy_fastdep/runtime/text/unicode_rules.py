"""Which spellings are the same text. The native code asks here once for each character."""

import re
from unicodedata import category, normalize

# Soft hyphens, zero-width spaces, marks of direction, byte-order marks and choices of glyph. The
# joiners of Persian, Indic scripts and emoji mean something, and so do emoji's two selectors.
INVISIBLE = re.compile(
    "[\u00ad\u034f\u061c\u180e\u200b\u200e\u200f\u202a-\u202e\u2060-\u2064\u2066-\u2069"
    "\ufe00-\ufe0d\ufeff\U000e0100-\U000e01ef]"
)
# Ligatures, radicals that stand for Han characters, Arabic's shaped letters, and half-width forms.
# NFKC would also change "…", "²" and full-width digits, which treebanks have as they are.
_TYPOGRAPHIC = re.compile(
    "[\u0132\u0133\u01c4-\u01cc\u01f1-\u01f3\u2f00-\u2fd5\ufb00-\ufdef\ufe70-\ufefc\uff61-\uffdc]"
)
# Han, kana, Thai and the scripts like it, and the marks and full-width forms that go with them.
UNSPACED = re.compile(
    "[\u0e00-\u0fff\u1000-\u109f\u1780-\u17ff\u2e80-\u2fdf\u3001-\u30ff\u31f0-\u31ff\u3400-\u9fff"
    "\uf900-\ufaff\uff01-\uff9f\U00020000-\U000323af]"
)
_PLAIN_FORMS = str.maketrans(
    {
        **dict.fromkeys("‘’‚‛′´ʼ‹›", "'"),
        **dict.fromkeys("“”„‟″«»", '"'),
        **dict.fromkeys("‐‑‒–−", "-"),
        **dict.fromkeys("—―", "--"),
        **dict.fromkeys("\u00ad\u200b\u2060\ufeff\ufe0e\ufe0f"),
    }
)


def is_mark(character: str) -> bool:
    """Whether normalising may join it to what it follows, or move it."""
    first = normalize("NFKD", character)[0]
    return category(first)[0] == "M" or "\u1160" <= first <= "\u11ff"


def normal_form(segment: str) -> str:
    """Of a character and its marks, as every stage reads it."""
    return normalize("NFC", _TYPOGRAPHIC.sub(_decomposed, segment))


def plain_form(segment: str) -> str:
    """Of a character and its marks, as the network reads it."""
    return normalize("NFKC", segment.translate(_PLAIN_FORMS))


def _decomposed(found: re.Match) -> str:
    letters = normalize("NFKC", found[0])
    return found[0] if " " in letters else letters
