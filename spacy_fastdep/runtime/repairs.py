"""What a model puts in place of the tags and relations that UD forbids."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy

from ..formats.conllu.sentence import base_relation
from ..transitions.faults import RepairTable

# A relation that the UPOS can't have; one that must follow its head; a second subject or object.
FAULTS = ("mismatched", "backward", "repeated")
# As in faults.pyx.
SUBJECT, OBJECT, EXCUSES_HEAD = 1, 2, 4


class Repair(NamedTuple):
    fault: str
    upos: str
    relation: str
    new_relation: str
    # Both are "" if the word keeps its tag.
    new_upos: str = ""
    new_xpos: str = ""


def to_saved(repairs: Sequence[Repair]) -> tuple[dict[str, Any], dict[str, numpy.ndarray]]:
    return {"repairs": [list(repair) for repair in repairs]}, {}


def from_saved(meta: Mapping[str, Any], arrays: object) -> list[Repair]:
    """Raises a ValueError if they are malformed."""
    rows, types = meta.get("repairs"), [str] * len(Repair._fields)
    if not isinstance(rows, list) or not all(
        isinstance(row, list) and list(map(type, row)) == types and row[0] in FAULTS for row in rows
    ):
        raise ValueError("its list of repairs is missing or malformed")
    return [Repair(*row) for row in rows]


def bits_of(relation: str) -> int:
    base = base_relation(relation)
    is_subject = base in ("nsubj", "csubj") and not relation.endswith(":outer")
    # A fixed expression, or a broken word, may act as another class than its first word's.
    return SUBJECT * is_subject + OBJECT * (base == "obj") + EXCUSES_HEAD * (base in _EXCUSES)


_EXCUSES = ("fixed", "goeswith")


def repair_table(
    repairs: Sequence[Repair], tags: Sequence[tuple[str, str]], relations: Sequence[str]
) -> RepairTable:
    """For parses whose tags and relations are numbered as given here."""
    unchanged = numpy.indices((len(tags), len(relations)), "uint16").transpose(1, 2, 0)
    all_fixes = numpy.ascontiguousarray([unchanged] * len(FAULTS))
    by_upos, by_relation = defaultdict(list), defaultdict(list)
    for number, (upos, _) in enumerate(tags):
        by_upos[upos].append(number)
    for number, relation in enumerate(relations):
        by_relation[relation].append(number)
    for repair in repairs:
        fixes, rows = all_fixes[FAULTS.index(repair.fault)], by_upos[repair.upos]
        for label in by_relation[repair.relation]:
            if by_relation[repair.new_relation]:
                fixes[rows, label, 1] = by_relation[repair.new_relation][0]
            if any(repair[-2:]) and repair[-2:] in tags:
                fixes[rows, label, 0] = tags.index(repair[-2:])
    bits = numpy.array(list(map(bits_of, relations)), "uint8")
    return RepairTable(all_fixes, bits, numpy.array([upos == "PRON" for upos, _ in tags], "uint8"))
