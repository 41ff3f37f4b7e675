import re
import sys
from collections.abc import Iterator
from itertools import groupby, islice
from operator import attrgetter
from pathlib import Path

from ..errors import UserError
from ..files.faults import Faults
from ..files.lines import STDIN, content_suffix, source_name
from ..files.outputs import STDOUT, check_output_file, output_file, refuse_inputs_as_outputs
from ..formats.conllu.reader import SUFFIXES, parse_conllu, read_conllu
from ..formats.conllu.sentence import Sentence
from ..formats.detection import refuse_foreign_name
from ..formats.parsed_tables import read_jsonl, read_parquet
from ..pretrained import AUTO
from ..progress import count, printable, say
from . import drawing

DEFAULT_COUNT = 10


def _read_conllu(path: Path) -> Iterator[Sentence]:
    return read_conllu(path, Faults(report=say), one_root=False)


_READERS = dict.fromkeys(SUFFIXES, _read_conllu) | {".parquet": read_parquet}
_READERS |= dict.fromkeys([".jsonl", ".ndjson", ".json"], read_jsonl)


def run(
    source: str,
    chosen: str | None,
    html: bool,
    output: Path | None,
    model: str | None,
    overwrite: bool,
    beam: int | None = None,
) -> None:
    is_file = _is_file(source)
    if is_file and (model is not None or beam):
        raise UserError(
            "a file's own trees are drawn, so --model, --lang and --beam are of no use: "
            "run `parse` on it first"
        )
    if chosen and not is_file:
        raise UserError(f"--sentences chooses from a file, and there is no file {source!r}")
    model = AUTO if model is None else model
    refuse_inputs_as_outputs([Path(source if is_file else model)], [output or STDOUT])
    check_output_file(output, overwrite)
    is_page = output is not None and content_suffix(output) in (".html", ".htm")
    if output and not is_page:
        refuse_foreign_name(output, ".html or .txt")
    sentences = _from_file(Path(source), chosen) if is_file else _parsed(source, model, beam)
    if html or is_page:
        text = drawing.as_page(sentences)
    else:
        # Lines that the terminal's encoding lacks would be printed as escapes.
        is_plain = output is None and not "├".encode(sys.stdout.encoding or "ascii", "ignore")
        trees = (drawing.as_tree(sentence, is_plain) for sentence in sentences)
        text = "\n".join(printable(line) for tree in trees for line in [*tree, ""])
        if output is None:
            print(text, end="")
            return
    with output_file(output, overwrite) as out:
        out.write(text.encode())


def _is_file(source: str) -> bool:
    try:
        return source == STDIN or Path(source).exists() or content_suffix(Path(source)) in _READERS
    except (OSError, ValueError):
        return False


def _parsed(text: str, model: str, beam: int | None) -> list[Sentence]:
    from ..api import Parser
    from ..opening import Setup, open_any

    if not text.strip() or re.search("[\ud800-\udfff]", text):
        raise UserError("give a sentence in the terminal's encoding, or a file of trees")
    lines = Parser(open_any(model, Setup(beam=beam))).parse([text]).to_conllu().split("\n")
    rows = (line for line in lines if not line.startswith("#"))
    return list(parse_conllu(rows, "", Faults(report=say)))


def _from_file(path: Path, chosen: str | None) -> list[Sentence]:
    sentences = _READERS.get(content_suffix(path), _read_conllu)(path)
    numbers = re.fullmatch(r"([1-9]\d{0,11})(?:-([1-9]\d{0,11}))?", chosen or f"1-{DEFAULT_COUNT}")
    if numbers:
        found = list(islice(sentences, int(numbers[1]) - 1, int(numbers[2] or numbers[1])))
    else:
        wanted = str(chosen).removeprefix("id=")
        # In a table, the ID is a document's.
        runs = (own for name, own in groupby(sentences, attrgetter("id")) if name == wanted)
        found = list(next(runs, ()))
    if not found:
        raise UserError(f"{source_name(path)} has no sentence {chosen or 'at all'}")
    if not chosen and len(found) == DEFAULT_COUNT:
        say(
            f"Showing the first {count(DEFAULT_COUNT, 'sentence')}: choose others with --sentences."
        )
    return found
