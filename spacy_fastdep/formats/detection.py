"""Telling a file's format from its name and its first lines."""

import json
import re
from collections.abc import Sequence
from pathlib import PurePath

from ..errors import UserError
from ..files.lines import content_suffix
from .conllu import reader as conllu_reader
from .field_choice import FieldChoice
from .line_layout import layout_of
from .paragraphs import ENDS_SENTENCE
from .table_headers import find_header, is_plainly_table, opens_with_names

BY_SUFFIX = {".jsonl": "jsonl", ".ndjson": "jsonl", ".json": "jsonl", ".parquet": "parquet"}
BY_SUFFIX |= dict.fromkeys(conllu_reader.SUFFIXES, "conllu")
TABLE_SUFFIXES = (".csv", ".tsv")
WITH_FIELDS = ("jsonl", "parquet", "csv")
# Other programs would fail to open our output under these names.
_FOREIGN = "csv tsv xlsx xlsm xls ods doc docx odt rtf pdf html htm xml yaml yml png jpg svg zip "
_FOREIGN += "tar tgz 7z rar lz4 db sqlite duckdb arrow feather avro orc pkl pickle npy npz h5"
FOREIGN_SUFFIXES = {f".{suffix}" for suffix in _FOREIGN.split()}
_JSON_START = re.compile(r'\s*(\[\s*)?\{\s*"(?:[^"\\\n]|\\.)*"\s*:')
_MARKUP = {
    "HTML": r"(<\?xml.*?>\s*)?(<!--.*?-->\s*)?<(!doctype html|html|head|body|div|p|h1|table)[\s>]",
    "XML": r"<\?xml\s|<mediawiki\s",
    "WikiExtractor's output without --json": r'<doc id="',
    "RTF": r"\{\\rtf",
}


def input_format(head: str, name: PurePath, source: str, choice: FieldChoice) -> str:
    """For a file whose extension is not in `BY_SUFFIX`."""
    suffix = content_suffix(name)
    if suffix != ".csv" and conllu_reader.looks_like_conllu(head.split("\n", 1000)):
        return "conllu"
    if kind := _with_fields(head, suffix, choice):
        return kind
    if kind := markup(head):
        raise UserError(
            f"{source} is {kind}, whose markup would be parsed as words: "
            "extract its text first, or pass --input-format paragraphs"
        )
    if layout := layout_of(head):
        return layout
    raise UserError(
        f"{source} could be wrapped prose, or have a document on each line: "
        "pass --input-format paragraphs or --input-format lines"
    )


def refuse_unless_prose(lines: Sequence[str], name: PurePath, source: str) -> None:
    """For a command that reads plain text only."""
    head, suffix = "\n".join(lines), content_suffix(name)
    fields = _with_fields(head, suffix, FieldChoice())
    if kind := {"jsonl": "JSON", "csv": "a table"}.get(fields or "") or markup(head):
        raise UserError(f"{source} is {kind}, and plain text is needed: extract its text first")


def _with_fields(head: str, suffix: str, choice: FieldChoice) -> str | None:
    lines = list(filter(None, map(str.strip, head.split("\n", 100)[:100])))
    # Whatever stands above them, such as a comment, is then reported as a fault.
    if 2 * sum(bool(_JSON_START.match(line)) for line in lines) > len(lines):
        return "jsonl"
    if _JSON_START.match(head):
        has_text = f"{json.dumps(choice.text)}:" in lines[0] and suffix != ".txt"
        # Prose may open with an example.
        if has_text or choice.named() or 2 * sum(line[0] in '{}[]"' for line in lines) > len(lines):
            return "jsonl"
    if suffix in TABLE_SUFFIXES:
        return "csv"
    if choice.text.casefold() in head[:4096].casefold():
        header = find_header(head, choice.text)
        is_plain = header and header.width > 1 and (header.is_regular or opens_with_names(head))
        if header and (choice.named() or (is_plain and not ENDS_SENTENCE.search(header.names[-1]))):
            return "csv"
    return "csv" if is_plainly_table(head) else None


def markup(head: str) -> str | None:
    start = head[:4096].lstrip()
    return next((kind for kind, one in _MARKUP.items() if re.match(one, start, re.I | re.S)), None)


def refuse_foreign_name(name: PurePath, formats: str) -> None:
    """`formats` says what the command can write."""
    if (suffix := content_suffix(name)) in FOREIGN_SUFFIXES:
        raise UserError(f"cannot write {name} as a {suffix} file: end its name in {formats}")
