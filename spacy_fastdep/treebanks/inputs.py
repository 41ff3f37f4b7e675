"""Treebank files of any format, and the folders that hold them."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from ..errors import UserError
from ..files.faults import Faults
from ..files.lines import content_suffix, listed, peek, read_lines, source_name
from ..formats.conllu.reader import DDR_SUFFIXES, SUFFIXES, parse_conllu
from ..formats.conllu.sentence import Sentence
from .constituency.convert import Omissions, convert_file, is_tree_file, looks_like_trees

# Corpora ship the same text in several of these, so a folder gives only the first that it has.
_KINDS: dict[str, Callable[[Path], bool]] = {
    "trees": lambda path: (
        is_tree_file(path)
        and not any(mark in path.name.lower() for mark in ("auto_conll", "_skel"))
    ),
    "automatic trees": lambda path: is_tree_file(path) and "_skel" not in path.name.lower(),
    "CoNLL-U": lambda path: content_suffix(path) in SUFFIXES,
    "DDR": lambda path: content_suffix(path) in DDR_SUFFIXES,
    "skeletons": is_tree_file,
}


def visible_files(folder: Path) -> list[Path]:
    """Hidden files are left out: macOS puts a `._` twin beside each file that it copies."""
    return sorted(
        path
        for path in folder.rglob("*")
        if path.is_file() and not any(part[0] == "." for part in path.relative_to(folder).parts)
    )


def treebank_files(
    folder: Path, report: Callable[[str], None], without: Path | None = None
) -> list[Path]:
    skipped = without and without.resolve()
    files = [path for path in visible_files(folder) if path.resolve() != skipped]
    known = [path for path in files if any(is_kind(path) for is_kind in _KINDS.values())]
    for kind, is_kind in _KINDS.items():
        if chosen := list(filter(is_kind, known)):
            others = defaultdict(list)
            for path in sorted(set(known) - set(chosen)):
                others[f"{content_suffix(path)} files"].append(path.relative_to(folder))
            if others:
                report(f"{folder}: reading its {kind}, and not its {listed(others)}")
            return chosen
    raise UserError(
        f"{folder} has no treebank files (.mrg, .parse, .ptb, .tree, *_gold_conll, .conllu, .ddr)"
    )


@dataclass
class TreebankReader:
    """Converts phrase-structure trees to `scheme`, and passes dependencies on as they are."""

    faults: Faults
    scheme: str = "ud"
    keep_edited: bool = False
    omissions: Omissions = field(default_factory=Omissions)
    n_dependency_files: int = 0

    def read(self, paths: Iterable[Path]) -> Iterator[Sentence]:
        for path in paths:
            head, lines = peek(read_lines(path))
            if is_tree_file(path) or looks_like_trees(head):
                yield from convert_file(
                    path,
                    self.scheme,
                    self.faults,
                    self.omissions,
                    keep_edited=self.keep_edited,
                    lines=lines,
                )
            else:
                self.n_dependency_files += 1
                is_ddr = content_suffix(path) in DDR_SUFFIXES
                yield from parse_conllu(lines, source_name(path), self.faults, is_ddr=is_ddr)
