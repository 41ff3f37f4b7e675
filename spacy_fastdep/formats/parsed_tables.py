"""Reading the JSONL and Parquet that `parse` wrote back into sentences."""

from collections.abc import Iterator, Mapping
from itertools import groupby, pairwise
from operator import itemgetter
from pathlib import Path
from typing import Any

from ..errors import FileError, UserError
from ..files.lines import checked_lines, read_lines, source_name
from .conllu.entities import add_entities
from .conllu.sentence import BLANK, NO_SPACE, Sentence
from .parquet import require
from .records import BadRecord, json_object

# A document's lists, and the columns of the words table that hold the same.
_OF_WORDS = {"words": "word", "offsets": "offset", "heads": "head", "deprels": "deprel"}
_OPTIONAL = {"lemmas": "lemma", "upos": "upos", "xpos": "xpos", "feats": "feats"}
_OPTIONAL |= {"entities": "entity"}
_NOT_OURS = "this is not a document as `parse` writes it: run `parse` on the file first"


def read_jsonl(path: Path) -> Iterator[Sentence]:
    source = source_name(path)
    for number, line in enumerate(checked_lines(read_lines(path), source), 1):
        try:
            yield from (
                _sentences(json_object(line.encode()), source, number) if line.strip() else ()
            )
        except BadRecord as fault:
            raise FileError(source, number, str(fault)) from None


def read_parquet(path: Path) -> Iterator[Sentence]:
    pyarrow, source = require(), source_name(path)
    try:
        with pyarrow.parquet.ParquetFile(path) as file:
            rows = (row for batch in file.iter_batches(256) for row in batch.to_pylist())
            names = set(file.schema_arrow.names)
            if names >= {"document", "sentence", *_OF_WORDS.values()}:
                rows = (_gathered(list(own)) for _, own in groupby(rows, itemgetter("document")))
            elif names >= {"document", "root"}:
                raise UserError(f"{source} has no trees: write it with --layout documents or words")
            for number, row in enumerate(rows, 1):
                try:
                    yield from _sentences(row, source, number)
                except BadRecord as fault:
                    raise FileError(source, number, str(fault), "row") from None
    except (pyarrow.ArrowException, OSError) as error:
        raise UserError(f"cannot read {source} as Parquet: {error}") from None


def _gathered(rows: list[dict[str, Any]]) -> dict[str, Any]:
    """A document's row from those of its words."""
    names = {name: own for name, own in (_OF_WORDS | _OPTIONAL).items() if own in rows[0]}
    numbers = [None, *(row["sentence"] for row in rows)]
    starts = [n for n, (before, own) in enumerate(pairwise(numbers)) if own != before]
    lists = {name: [row[own] for row in rows] for name, own in names.items()}
    return lists | {"id": rows[0].get("id"), "sentence_starts": starts}


def _sentences(document: Mapping[str, Any], source: str, line: int) -> Iterator[Sentence]:
    lists = _checked_lists(document)
    words, offsets, heads = lists["words"], lists["offsets"], lists["heads"]
    for first, end in pairwise([*document["sentence_starts"], len(words)]):
        if not all(first <= head < end for head in heads[first:end]):
            raise BadRecord("a word's head is outside its sentence")
        rows = []
        for at in range(first, end):
            touches = at + 1 < end and offsets[at + 1] == offsets[at] + len(words[at])
            head = 0 if heads[at] == at else heads[at] - first + 1
            tags = (lists[name][at] or BLANK for name in ("lemmas", "upos", "xpos", "feats"))
            arc = str(head), lists["deprels"][at], BLANK
            rows.append(
                [str(at - first + 1), words[at], *tags, *arc, NO_SPACE if touches else BLANK]
            )
        sentence = Sentence(rows, [], source, line)
        if document.get("id") is not None:
            sentence.comments.append(f"# sent_id = {document['id']}")
        add_entities(sentence, lists["entities"][first:end])
        yield sentence


def _checked_lists(document: Mapping[str, Any]) -> dict[str, list]:
    words, starts = document.get("words"), document.get("sentence_starts")
    if not (_is_list(words, str) and _is_list(starts, int)):
        raise BadRecord(_NOT_OURS)
    count = len(document["words"])
    lists: dict[str, Any] = {name: document.get(name) for name in _OF_WORDS}
    lists |= {name: document.get(name, [""] * count) for name in _OPTIONAL}
    for name, values in lists.items():
        kind = int if name in ("offsets", "heads") else str
        if not _is_list(values, kind) or len(values) != count:
            raise BadRecord(f"its field {name!r} does not fit its words")
    edges = [*document["sentence_starts"], count]
    if edges[0] != 0 or edges != sorted(set(edges)):
        raise BadRecord("its field 'sentence_starts' does not fit its words")
    return lists


def _is_list(values: Any, kind: type) -> bool:
    return isinstance(values, list) and all(type(value) is kind for value in values)
