"""Lemmas and features for parsed words."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy

from ..annotations import Annotations, Column
from .context import Context
from .lexicon import Lexicon
from .model import Morphology, Role

COLUMNS = ("lemmas", "feats")


class TextForms(NamedTuple):
    """Words that lie in some UTF-8. The fields are as in `Surface`."""

    data: bytes
    spans: numpy.ndarray
    forms: Column | None = None


class HashedForms(NamedTuple):
    """Words that are known by 64-bit hashes, as a Doc's are."""

    hashes: numpy.ndarray
    form_of: Callable[[int], str]


class Analyzer:
    """For parses whose tags, as (UPOS, XPOS, case), and relations are numbered as given here.

    Threads may share one.
    """

    def __init__(
        self, model: Morphology, tags: Sequence[tuple[str, str, str]], relations: Sequence[str]
    ) -> None:
        self.gives = model.gives
        self.tag_ids = tag_ids(model, tags)
        own = {name: (number, role) for number, (name, role) in enumerate(model.relations)}
        relation_ids = [own.get(name, (len(own), Role.OTHER)) for name in relations]
        fixed = Column.of(["", *(analysis.lemma for analysis in model.analyses)])
        self._fixed_codes = fixed.codes[1:] - 1 if len(fixed.values) > 1 else None
        self._feats = [analysis.feats for analysis in model.analyses]
        self.lexicon = Lexicon(model, self.tag_ids, fixed.values[1:])
        self.context = Context(model, self.tag_ids, numpy.array(relation_ids, "int32", ndmin=2))

    def look_up(
        self, words: TextForms | HashedForms, tags: numpy.ndarray
    ) -> tuple[Column, numpy.ndarray]:
        """The lemmas that need no context, and each word's row for `Context`."""
        if isinstance(words, TextForms):
            return self.lexicon.of_text(*words, tags)
        return self.lexicon.of_hashes(*words, tags)

    def analyze(self, words: TextForms | HashedForms, parsed: Annotations) -> dict[str, Column]:
        tags, relations = parsed.columns["upos"].codes, parsed.columns["deprels"].codes
        lemmas, readings = self.look_up(words, tags)
        classes = self.context.choose(readings, tags, relations, parsed.heads, parsed.starts)
        if self._fixed_codes is not None:
            fixed = self._fixed_codes.take(classes)
            numpy.copyto(lemmas.codes, fixed, where=fixed >= 0)
        found = {"lemmas": lemmas, "feats": Column(classes, self._feats)}
        return {name: found[name] for name in self.gives}


def tag_ids(model: Morphology, tags: Sequence[tuple[str, str, str]]) -> numpy.ndarray:
    """Each tag's own ids: without its case, of its UPOS, and with its case.

    A tag that the model has not met stands for the commonest that shares its XPOS or UPOS.
    """
    ids: dict[tuple[str, str], int] = {}
    for number, (upos, xpos) in reversed(list(enumerate(model.tags))):
        ids |= {(upos, ""): number, ("", xpos): number}
    ids.pop(("", ""), None)
    ids |= {tag: number for number, tag in enumerate(model.tags)}
    upos_ids, case_ids = ({name: n for n, name in enumerate(own)} for own in model[2:4])
    rows = []
    for upos, xpos, case in tags:
        own = ids.get((upos, xpos), ids.get((upos, "") if upos else ("", xpos), len(model.tags)))
        with_case = own * 64 + case_ids.get(case, -1) + 1
        rows.append((own, upos_ids.get(upos, len(upos_ids)), with_case))
    return numpy.array(rows, "int32").reshape(-1, 3)
