"""Lemmas for the words of plain text, from a lexicon wherever the treebank bears it out."""

import hashlib
import json
import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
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

# A kind of entry is followed only if so many of those that the treebank can check are right. An
# edit's record starts as that of its UPOS, which weighs as so many words.
MIN_AGREEMENT, PRIOR_WEIGHT = 0.8, 3
# With a smaller share of a treebank's verbs, a lexicon is too thin to judge them by.
MIN_VERBS_LISTED = 0.7
# A word is of a class if it is used so this often or, if it is never used, ends so this often.
MIN_CLASS_SHARE = 0.1
# A headword shows the endings of its class if the text uses it so often.
MIN_USES = 3
_HEADER = re.compile(r"\W*(form|word)s?\W+lemmas?\b.*", re.IGNORECASE)


class Lexicon(NamedTuple):
    lemmas: dict[str, list[str]] = {}  # of each form, with no tags
    tagged: Sequence[GoldWord] = ()

    @property
    def digest(self) -> str:
        return hashlib.sha256(json.dumps(self).encode()).hexdigest()

    @property
    def ambiguous(self) -> set[str]:
        """The tagged forms that have several lemmas, such as "lay", and so need the right tag."""
        counts = Counter(form for form, _ in {(word.form, word.lemma) for word in self.tagged})
        return {form for form, count in counts.items() if count > 1}

    def with_tags(self, tags: Sequence[Tag]) -> list[GoldWord]:
        """The tagged entries, each with those of `tags` that it fits."""
        return [
            word._replace(tag=tag)
            for word in self.tagged
            for tag in tags
            if tag[0] == word.tag[0] and word.tag[1] in ("", tag[1])
        ]

    def without_slips(self, gold: Sequence[GoldWord]) -> list[GoldWord]:
        """Some treebanks' lemmas were guessed by a program, which made up verbs such as "tenir".

        A verb loses its lemma if the lexicon has its form but not that lemma, and has most others.
        """
        headwords = {lemma.lower() for own in self.lemmas.values() for lemma in own}
        verbs = {word.lemma.lower() for word in gold if word.tag[0] == "VERB" and word.lemma}
        if len(verbs & headwords) < MIN_VERBS_LISTED * len(verbs):
            return list(gold)
        return [
            word._replace(lemma="")
            if word.tag[0] == "VERB"
            and word.lemma.lower() not in headwords
            and word.form.lower() in self.lemmas
            else word
            for word in gold
        ]

    def headwords(self, gold: Sequence[GoldWord], text: TaggedText) -> defaultdict[str, set[str]]:
        """In lower case, under each UPOS that they are used with, or else end as the lemmas of."""
        matcher, found = _Matcher(self.lemmas, gold, text), defaultdict[str, set[str]](set)
        for lemma in map(str.lower, matcher.headwords):
            endings = matcher.endings[lemma[-2:]]
            uses = matcher.classes.get(lemma) or endings
            for upos in endings:
                if uses[upos] >= MIN_CLASS_SHARE * uses.total():
                    found[upos].add(lemma)
        return found

    def listed(self, gold: Sequence[GoldWord], text: TaggedText) -> list[GoldWord]:
        """The tagged entries, and the others with each tag that suits them."""
        types = {word[:3] for word in gold if word.lemma and not word.is_typo}
        tags, matcher = sorted({word.tag for word in gold}), _Matcher(self.lemmas, gold, text)
        record = _Record()
        for form, (upos, _), lemma in types:
            if found := matcher.lemma_of(form, upos):
                record.add(form, upos, found, found.lower() == lemma.lower())
        wanted = dict.fromkeys(text)
        # Where a UPOS has no XPOS to choose from, the text need not show the form, only its lemma.
        n_tags = Counter(upos for upos, _ in tags)
        lone = {tag[0]: tag for tag in tags if n_tags[tag[0]] == 1 and tag[0] != "PROPN"}
        for form, lemmas in self.lemmas.items():
            uses = matcher.classes.get(lemmas[0].lower())
            if uses and (usual := uses.most_common(1)[0][0]) in lone:
                wanted[form, lone[usual]] = None
        known = {(form.lower(), tag) for form, tag, _ in types}
        entries = [one for one in self.with_tags(tags) if (one.form.lower(), one.tag) not in known]
        known_classes = {(form, tag[0]) for form, tag in known}
        for form, tag in wanted:
            is_known = (form.lower(), tag[0]) in known_classes
            lemma = "" if is_known else matcher.lemma_of(form, tag[0])
            if lemma and record.bears_out(form, tag[0], lemma):
                entries.append(GoldWord(form, tag, lemma, None))
        return entries


class _Record:
    """How often the lexicon agrees with the treebank, for each UPOS and for each of its edits."""

    def __init__(self) -> None:
        self.tried, self.right = Counter[Hashable](), Counter[Hashable]()

    def add(self, form: str, upos: str, lemma: str, is_right: bool) -> None:
        for key in upos, (upos, derive(form, lemma)[0]):
            self.tried[key] += 1
            self.right[key] += is_right

    def bears_out(self, form: str, upos: str, lemma: str) -> bool:
        prior, key = self.right[upos] / (self.tried[upos] + 1), (upos, derive(form, lemma)[0])
        share = (self.right[key] + PRIOR_WEIGHT * prior) / (self.tried[key] + PRIOR_WEIGHT)
        return share >= MIN_AGREEMENT


class _Matcher:
    """An entry has no tag, so its lemma must look like those of the UPOS, and be used as one."""

    def __init__(
        self, lemmas: dict[str, list[str]], gold: Sequence[GoldWord], text: TaggedText
    ) -> None:
        self.lemmas = lemmas
        self.classes: dict[str, Counter[str]] = defaultdict(Counter)
        for word in gold:
            self.classes[word.lemma.lower()][word.tag[0]] += 1
        for (form, tag), count in text.items():
            self.classes[form.lower()][tag[0]] += count
        self.endings: dict[str, Counter[str]] = defaultdict(Counter)
        for lemma, upos in {(word.lemma.lower(), word.tag[0]) for word in gold}:
            self.endings[lemma[-2:]][upos] += 1
        self.headwords = {lemma for own in lemmas.values() for lemma in own}
        # A small treebank shows few of the endings that lemmas have.
        for lemma in {lemma.lower() for lemma in self.headwords} & self.classes.keys():
            ((upos, count),) = self.classes[lemma].most_common(1)
            if count >= MIN_USES:
                self.endings[lemma[-2:]][upos] += 1
        self.capitals = Counter((upos, lemma[:1].isupper()) for _, (upos, _), lemma, _ in set(gold))

    def lemma_of(self, form: str, upos: str) -> str:
        def evidence(lemma: str) -> int:
            endings = self.endings[lemma.lower()[-2:]]
            uses = self.classes.get(lemma.lower()) or endings
            # A table gives a form itself where the form is ambiguous.
            is_plausible = lemma.lower() != form.lower() and upos in endings
            # German writes its nouns with a capital, and nothing else.
            n_alike, n_others = (self.capitals[upos, lemma[0].isupper() == one] for one in (1, 0))
            is_plausible = is_plausible and n_alike >= MIN_CLASS_SHARE * n_others
            # A word that is nearly always of another class has only been mistagged.
            n_uses = uses["VERB"] + uses["AUX"] if upos in ("VERB", "AUX") else uses[upos]
            if not is_plausible or n_uses < MIN_CLASS_SHARE * uses.total():
                return 0
            return 1 if uses is endings else 1 + n_uses

        options = self.lemmas.get(form) or (
            [] if upos == "PROPN" else self.lemmas.get(form.lower(), [])
        )
        if found := max(filter(evidence, options), key=evidence, default=""):
            return found
        return form if form in self.headwords and upos in self.endings[form.lower()[-2:]] else ""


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
