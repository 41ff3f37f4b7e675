"""Lemmas for the words of plain text, from a lexicon wherever the treebank bears it out."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from spacy.util import load_language_data, registry

from ...errors import FileError, UserError
from ...files.lines import checked_lines, read_lines
from ...formats.conllu.sentence import UD_TAGS
from ...formats.word_tables import SEPARATORS, below_header, cells_of
from ...runtime.morphology.readings import normalized
from .lemmas import TaggedText, derive
from .words import GoldWord, Tag

# The lexicon is followed for a UPOS only if it gives so many of the treebank's own lemmas.
MIN_AGREEMENT = 0.9
_HEADER = re.compile(r"\W*(form|word)s?\W+lemmas?\b.*", re.IGNORECASE)


class Lexicon(NamedTuple):
    lemmas: dict[str, list[str]] = {}  # of each form, with no tags
    tagged: Sequence[GoldWord] = ()

    @property
    def digest(self) -> str:
        return hashlib.sha256(json.dumps(self).encode()).hexdigest()

    def listed(self, gold: Sequence[GoldWord], text: TaggedText) -> list[GoldWord]:
        """The tagged entries, and those that suit the tagged words of a text."""
        choose, types = self._chooser(gold, text), {word[:3] for word in gold if word.lemma}
        tried, right = Counter[str](), Counter[str]()
        for form, tag, lemma in types:
            if found := choose(form, tag):
                tried[tag[0]] += 1
                right[tag[0]] += found.lower() == lemma.lower()
        trusted = {upos for upos, n in tried.items() if right[upos] >= MIN_AGREEMENT * n}
        known, tags = (
            {(form.lower(), tag[0]) for form, tag, _ in types},
            {word.tag for word in gold},
        )
        entries = [
            word._replace(tag=tag)
            for word in self.tagged
            for tag in sorted(tags)
            if tag[0] == word.tag[0] and word.tag[1] in ("", tag[1])
        ]
        entries += [
            GoldWord(form, tag, choose(form, tag), None) for form, tag in text if tag[0] in trusted
        ]
        return [one for one in entries if one.lemma and (one.form.lower(), one.tag[0]) not in known]

    def _chooser(self, gold: Sequence[GoldWord], text: TaggedText) -> Callable[[str, Tag], str]:
        """An entry has no tag, so it must give a word of the right class, or change as one does."""
        attested = Counter((word.lemma.lower(), word.tag[0]) for word in gold)
        for (form, tag), count in text.items():
            attested[form.lower(), tag[0]] += count
        types = {
            (word.form.lower(), word.lemma.lower(), word.tag[0]) for word in gold if word.lemma
        }
        edits = Counter((derive(form, lemma)[0], upos) for form, lemma, upos in types)
        classes: dict[str, Counter[str]] = {}
        for (lemma, upos), count in attested.items():
            classes.setdefault(lemma, Counter())[upos] += count

        def choose(form: str, tag: Tag) -> str:
            def evidence(lemma: str) -> int:
                uses = classes.get(lemma.lower(), Counter())
                # A word that is nearly always of another class has only been mistagged.
                if uses and uses[tag[0]] < 0.1 * uses.total():
                    return 0
                return 2 * uses[tag[0]] + (
                    edits[derive(form.lower(), lemma.lower())[0], tag[0]] > 1
                )

            is_name = tag[0] == "PROPN"
            options = self.lemmas.get(form) or (
                [] if is_name else self.lemmas.get(form.lower(), [])
            )
            return max(filter(evidence, options), key=evidence, default="")

        return choose


def read_lexicon(paths: Iterable[Path], lookups_lang: str | None) -> Lexicon:
    lemmas, tagged = _lookups(lookups_lang) if lookups_lang else {}, []
    for path in paths:
        for form, lemma, *tag in _entries(path):
            if tag:
                tagged.append(GoldWord(form, (tag[0], "".join(tag[1:])), lemma, None))
            else:
                lemmas.setdefault(form, []).append(lemma)
    return Lexicon(lemmas, tagged)


def _entries(path: Path) -> Iterator[list[str]]:
    lines = below_header(checked_lines(read_lines(path), str(path)), _HEADER)
    lines = [line for line in lines if line[1].strip(SEPARATORS) and not line[1].startswith("# ")]
    # Spaces come last, as a form may hold one.
    separator = max("\t,; ", key=lambda one: sum(one in line for _, line in lines[:100]))
    for number, line in lines:
        form, *cells = map(normalized, cells_of(line.rstrip(separator), separator))
        cells[1:2] = [cell.upper() for cell in cells[1:2]]
        if (
            not (form and 1 <= len(cells) <= 3 and cells[0])
            or cells[0] in UD_TAGS - {"X"}
            or set(cells[1:2]) - UD_TAGS
        ):
            cause = "expected a form and its lemma, and then perhaps a UPOS and an XPOS"
            raise FileError(str(path), number, cause)
        yield [form, *cells]


def _lookups(lang: str) -> dict[str, list[str]]:
    tables = registry.lookups.get(lang) if lang in registry.lookups else {}
    if "lemma_lookup" not in tables:
        raise UserError(f"--lookups needs spacy-lookups-data, with a table of lemmas for {lang!r}")
    table: dict = load_language_data(tables["lemma_lookup"])  # type: ignore[assignment]
    return {form: [own] if isinstance(own, str) else own for form, own in table.items()}
