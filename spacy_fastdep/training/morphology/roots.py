"""Lemmas for the text's words in a language that inflects with prefixes, as Indonesian does.

The rules choose an edit by a word's ending, which there says little. So every common prefix is
tried with every common suffix, and a pair that leaves a word of the text is taken.
"""

from collections import Counter, defaultdict
from typing import NamedTuple

from .lemmas import MIN_TEXT_COUNT, Lemmas, TaggedText, derive
from .words import GoldWord

# The treebank's words that must have an affix, and the letters that a root must have.
MIN_USES, MIN_ROOT = 2, 4


class Affixes(NamedTuple):
    """The number of words in which each old string gives way to a new one."""

    prefixes: Counter[tuple[str, str]]
    suffixes: Counter[tuple[str, str]]


def for_text(lemmas: Lemmas, text: TaggedText) -> list[GoldWord]:
    affixes = _affixes(lemmas)
    counts = Counter({one.lower(): MIN_TEXT_COUNT for own in lemmas.values() for one in own})
    for (form, tag), count in text.items():
        counts[form.lower()] += 0 if tag[0] == "PROPN" else count
    return [
        GoldWord(form, tag, root, None)
        for form, tag in text
        if tag[0] in affixes and (form, tag) not in lemmas
        if (root := _root(form.lower(), affixes[tag[0]], counts))
    ]


def _affixes(lemmas: Lemmas) -> dict[str, Affixes]:
    """For each UPOS most of whose words have a prefix."""
    found: dict[str, Affixes] = defaultdict(lambda: Affixes(Counter(), Counter()))
    n_words = Counter(tag[0] for _, tag in lemmas)
    for (form, tag), own in lemmas.items():
        edit, _ = derive(form.lower(), own.most_common(1)[0][0].lower())
        if edit.old_prefix:
            found[tag[0]].prefixes[edit.old_prefix, edit.new_prefix] += 1
            found[tag[0]].suffixes[edit.old_suffix, edit.new_suffix] += 1
    return {
        upos: Affixes(*(Counter({a: n for a, n in one.items() if n >= MIN_USES}) for one in own))
        for upos, own in found.items()
        if 2 * own.prefixes.total() > n_words[upos]
    }


def _root(form: str, affixes: Affixes, counts: Counter[str]) -> str:
    """Empty if no pair of affixes leaves a word."""
    scores = Counter[str]()
    for (old, new), n_prefixed in affixes.prefixes.items():
        if form.startswith(old):
            base = new + form.removeprefix(old)
            for (old_end, new_end), n_suffixed in affixes.suffixes.items():
                root = base.removesuffix(old_end) + new_end
                if base.endswith(old_end) and len(root) >= MIN_ROOT and counts[root]:
                    scores[root] += n_prefixed * n_suffixed * counts[root]
    # A word that still has its suffix is no root.
    suffixed = {root + old for root in scores for old, _ in affixes.suffixes if len(old) > 1}
    return max(scores, key=lambda root: (root not in suffixed, scores[root]), default="")
