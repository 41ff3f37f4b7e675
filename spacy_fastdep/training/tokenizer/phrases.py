"""Files of the tokens that a treebank has too few of. `docs/training.md` gives their format."""

import random
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, product
from pathlib import Path
from string import ascii_lowercase, ascii_uppercase, digits
from typing import NamedTuple

from ...errors import FileError
from ...files.lines import checked_lines, read_lines
from ...formats.conllu.sentence import UD_TAGS
from ...runtime.text.normalizer import normalized
from ..segmenter.templates import BLANK, KINDS, START
from .texts import GoldToken, Text

# Of a phrase that has a blank to fill, and of one that has none.
N_EXAMPLES, N_COPIES = 60, 6
# Stands for so many of the hyphenated words of a text that no other phrase fits.
OTHER_COMPOUNDS, N_COMPOUNDS = "{compound}", 1500
_BLANK, _LIST = re.compile(r"\{(\w+)\}"), re.compile(r"\{[^{}]*,[^{}]*\}")
MAX_CHOICES = 1000
_CHARACTERS = {"0": digits, "A": ascii_uppercase, "a": ascii_lowercase}


class Phrases(NamedTuple):
    abbreviations: Sequence[str] = ()
    patterns: Sequence[str] = ()
    templates: Sequence[str] = ()  # which teach the segmenter

    def examples(
        self, words: Sequence[tuple[str, str]], compounds: Sequence[str] = ()
    ) -> Iterator[Text]:
        """`words` are ordinary ones in lower case, each with its UPOS, to fill the blanks with.

        The `compounds` of a text that fit a phrase are examples of it too.
        """
        chance, forms = random.Random(0), [form for form, _ in words] or ["word"]
        choices = {"word": forms, "Word": [form.capitalize() for form in forms]}

        def fill(blank: re.Match) -> str:
            name = blank[1]
            if name in UD_TAGS and name not in choices:
                choices[name] = [form for form, upos in words if upos == name] or forms
            options = [choices[name]] if name in choices else [_CHARACTERS[one] for one in name]
            # Of `random`'s methods, only this one gives the same numbers in every Python.
            return "".join(own[int(chance.random() * len(own))] for own in options)

        yield from self._found_in(compounds)
        for pattern in (one for one in self.patterns if one != OTHER_COMPOUNDS):
            is_expansion = " = " in pattern
            for number in range(
                N_EXAMPLES if _BLANK.search(pattern) and not is_expansion else N_COPIES
            ):
                if is_expansion and (blank := _BLANK.search(pattern)):
                    # The token and its words must have the same stem.
                    phrase = pattern.replace(blank[0], fill(blank))
                else:
                    phrase = _BLANK.sub(fill, pattern)
                # A word may also start a sentence.
                is_first = (
                    number % 3 == 0
                    and not is_expansion
                    and re.match(r"\{(word|[A-Z]{3,})\}", pattern)
                )
                yield _tokens(phrase[0].upper() + phrase[1:] if is_first else phrase)

    def _found_in(self, compounds: Sequence[str]) -> Iterator[Text]:
        listed, taken = {pattern.lower() for pattern in self.patterns}, set[str]()
        for pattern in self.patterns:
            if blank := re.fullmatch(r"([^{]*)\{(?:word|[A-Z]{3,})\}([^{]*)", pattern):
                before, after = (re.escape(part.replace("|", "")) for part in blank.groups())
                fits = re.compile(rf"{before}(\w+){after}").fullmatch
                found = [
                    one for one in map(fits, compounds) if one and one[0].lower() not in listed
                ]
                yield from (_tokens(blank[1] + one[1] + blank[2]) for one in found[:N_EXAMPLES])
                taken.update(filter(re.compile(rf"{before}\w+{after}\b").match, compounds))
        if OTHER_COMPOUNDS in self.patterns:
            others = (one for one in compounds if one not in taken and "'" not in one)
            yield from map(_tokens, islice(others, N_COMPOUNDS))


def _tokens(phrase: str) -> Text:
    form, equals, expansion = phrase.partition(" = ")
    if equals:
        return [GoldToken(form, True, tuple(expansion.split(" + ")))]
    tokens = []
    for chunk in phrase.split():
        for token in chunk.split("|"):
            words = tuple(re.split(r"(?<=[^+])\+(?=[^+])", token))
            tokens.append(GoldToken("".join(words), False, words if len(words) > 1 else ()))
        tokens[-1] = tokens[-1]._replace(space_after=True)
    return tokens


def read_phrases(paths: Iterable[Path], abbreviations: Iterable[str]) -> Phrases:
    listed, patterns, templates = set(abbreviations), [], []
    for path in paths:
        for number, line in enumerate(checked_lines(read_lines(path), str(path)), 1):
            if re.match(r"\s*(#\s|#$|$)", line):
                continue
            if line.lstrip().startswith(START):
                templates.append(_template(normalized(line).strip(), path, number))
                continue
            given = filter(None, re.split(r"\t| {2,}", normalized(line).strip()))
            for phrase in chain.from_iterable(map(_spelled_out, given)):
                if not all(token.form for token in _tokens(phrase)):
                    raise FileError(str(path), number, f"{phrase!r} has an empty token")
                for name in _BLANK.findall(phrase) if phrase != OTHER_COMPOUNDS else ():
                    if name not in ("word", "Word", *UD_TAGS) and name.strip("0Aa"):
                        cause = f"{{{name}}} is no blank: use word, Word, a UPOS, or 0, A and a"
                        raise FileError(str(path), number, cause)
                if re.fullmatch(r"(?:[^\W\d_]+[.-]+)+", phrase) and phrase.endswith("."):
                    listed.add(phrase)
                else:
                    patterns.append(phrase)
    return Phrases(sorted(listed), patterns, templates)


def _spelled_out(phrase: str) -> Iterator[str]:
    """One phrase for each choice of each list, such as {me,te}. A repeated list takes the same."""
    lists = list(dict.fromkeys(_LIST.findall(phrase)))
    for choices in islice(product(*(one[1:-1].split(",") for one in lists)), MAX_CHOICES):
        own = phrase
        for listed, choice in zip(lists, choices, strict=True):
            own = own.replace(listed, choice)
        yield own


def _template(line: str, path: Path, number: int) -> str:
    for name in BLANK.findall(line):
        if name not in KINDS and "," not in name:
            cause = f"{{{name}}} is no blank of a sentence: use a list, or {', '.join(KINDS)}"
            raise FileError(str(path), number, cause)
    if not line.replace(START, "").strip():
        raise FileError(str(path), number, f"nothing follows the {START}")
    return line
