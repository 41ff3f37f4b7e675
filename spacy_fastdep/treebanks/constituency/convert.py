"""Files of English phrase-structure trees in, dependency sentences out."""

import re
import unicodedata
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from ...errors import FileError, UserError
from ...files.compression import uncompressed_name
from ...files.faults import Faults
from ...files.lines import STDIN, content_suffix, read_lines, source_name
from ...formats.conllu.sentence import Sentence
from .brackets import HEADER_STARTS, read_brackets
from .cleaning import remove_markup
from .conll2012 import BEGIN_DOCUMENT, is_row, read_conll2012
from .dependencies import RULES, dependency_rows
from .tree import EMPTY_ELEMENT, SourceTree

SCHEMES = ("ud", "clear")
BRACKET_SUFFIXES = (".mrg", ".parse", ".ptb", ".tree")
CONLL_2012_ENDINGS = ("gold_conll", "auto_conll", "_skel")
_TREE_START = re.compile(r"\s*\(\s*(\(|$|[A-Z][A-Z0-9=-]*\s*(\(|$))")
_SKELETON = (
    "this is a CoNLL-2012 skeleton, with [WORD] in place of the words: make the *_conll files "
    "from it with the shared task's skeleton2conll.sh and your copy of OntoNotes 5"
)


@dataclass
class Omissions:
    """Trees that were left out although nothing is wrong with them."""

    n_empty: int = 0
    n_markup: int = 0
    n_edited: int = 0
    n_unparsed: int = 0

    def describe(self) -> list[str]:
        reasons = [
            (self.n_empty, "with no words, or only traces"),
            (self.n_markup, "with only markup (CODE)"),
            (self.n_edited, "with only disfluencies (EDITED), which --keep-edited keeps"),
            (self.n_unparsed, "that the corpus left unparsed (every tag is XX)"),
        ]
        return [
            f"left out {n:,} tree{'' if n == 1 else 's'} {reason}" for n, reason in reasons if n
        ]


def is_tree_file(path: Path) -> bool:
    suffix = content_suffix(path)
    return suffix in BRACKET_SUFFIXES or uncompressed_name(path).name.lower().endswith(
        CONLL_2012_ENDINGS
    )


def looks_like_trees(lines: Iterable[str]) -> bool:
    first = next(filter(_is_content, lines), "")
    return _is_conll_2012(first) or bool(_TREE_START.match(first))


def convert_file(
    path: Path,
    scheme: str,
    faults: Faults,
    omissions: Omissions,
    *,
    keep_edited: bool = False,
    lines: Iterator[str] | None = None,
) -> Iterator[Sentence]:
    """`lines` are the file's, if the caller has opened it: a pipe can't be opened twice."""
    if scheme not in SCHEMES:
        raise UserError(f"unknown scheme {scheme!r}: choose {' or '.join(SCHEMES)}")
    source, file_id = source_name(path), _file_id(path)
    document = None
    for number, tree in enumerate(_read_trees(lines or read_lines(path), path, faults), 1):
        if _is_skeleton(tree):
            # One report will do, as the whole file is like this.
            faults.bad(FileError(source, tree.line, _SKELETON))
            return
        if not _prepare(tree, omissions, keep_edited):
            continue
        sentence = Sentence(dependency_rows(tree.root, RULES[scheme]), [], source, tree.line)
        if tree.document != document:
            document = tree.document
            sentence.comments.append(f"# newdoc id = {_printable(document) or file_id}")
        sentence.comments.append(f"# sent_id = {file_id}-{number}")
        sentence.comments.append(f"# text = {sentence.text().rstrip()}")
        yield sentence


def _read_trees(lines: Iterator[str], path: Path, faults: Faults) -> Iterator[SourceTree]:
    """The content decides the format, so that standard input and renamed files work."""
    for n_skipped, line in enumerate(lines):
        if _is_content(line):
            is_named = uncompressed_name(path).name.lower().endswith(CONLL_2012_ENDINGS)
            is_columns = _is_conll_2012(line) or (is_named and not _TREE_START.match(line))
            reader = read_conll2012 if is_columns else read_brackets
            yield from reader(chain([""] * n_skipped, [line], lines), source_name(path), faults)


def _is_skeleton(tree: SourceTree) -> bool:
    return {word.word for word in tree.root.words()} == {"[WORD]"}


def _prepare(tree: SourceTree, omissions: Omissions, keep_edited: bool) -> bool:
    """Removes what is not text, and says whether a sentence remains."""
    words = [word for word in tree.root.words() if word.category != EMPTY_ELEMENT]
    if not words:
        omissions.n_empty += 1
    elif all(word.category == "XX" for word in words):
        omissions.n_unparsed += 1
    elif not remove_markup(tree.root, edited=False):
        omissions.n_markup += 1
    elif not keep_edited and not remove_markup(tree.root, edited=True):
        omissions.n_edited += 1
    else:
        return True
    return False


def _is_content(line: str) -> bool:
    text = line.lstrip()
    return text.startswith(BEGIN_DOCUMENT) or (bool(text) and not text.startswith(HEADER_STARTS))


def _is_conll_2012(line: str) -> bool:
    text = line.lstrip()
    return text.startswith(BEGIN_DOCUMENT) or (not text.startswith("(") and is_row(text))


def _file_id(path: Path) -> str:
    """The file's stem and a checksum of its path, as corpora reuse names across folders."""
    if str(path) == STDIN:
        return "stdin"
    checksum = zlib.crc32(path.as_posix().encode(errors="backslashreplace"))
    return f"{_printable(uncompressed_name(path).stem)}-{checksum:08x}"


def _printable(name: str) -> str:
    kept = (letter if letter.isprintable() and letter != " " else "_" for letter in name)
    return unicodedata.normalize("NFC", "".join(kept))
