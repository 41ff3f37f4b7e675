"""From the command line's names to the inputs, and the outputs that they go to."""

import glob
import os
import posixpath
import re
from collections import Counter
from collections.abc import Callable
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from ..errors import UserError
from ..files.compression import COMPRESSORS
from ..files.lines import STDIN, content_suffix
from ..files.locations import Location
from ..formats.conllu.reader import DDR_SUFFIXES
from .recipe import OUTPUT_FORMATS
from .shards import KINDS, Source

# What a folder is searched for. WikiExtractor's files have no extension.
_TEXT_SUFFIXES = ("", ".txt", ".text", *KINDS, DDR_SUFFIXES[0])
_ABOUT_A_FOLDER = ("readme", "license", "licence", "_success")


class Output(NamedTuple):
    name: str  # within the folder that it goes to
    sources: list[Source]


class Inputs(NamedTuple):
    sources: list[Source]
    roots: list[Location]  # the folders that the sources' relative names start from
    has_folder: bool


def find_inputs(names: list[str], output: Location | None, report: Callable[[str], None]) -> Inputs:
    sources: dict[str, Source] = {}
    roots, has_folder = [], False
    for name in names:
        if name == STDIN:
            sources[name] = Source("standard input", None)
            continue
        location = Location.of(name)
        for found, shown in _matches(location, name, output):
            if found.is_folder():
                has_folder = True
                files = _files_in(found, shown, output, report)
            else:
                files = [(found, shown)]
            roots.append(found if found.is_folder() else found.parent)
            for file, shown_file in files:
                sources.setdefault(str(file), Source(shown_file, file, file.size() or 0))
    return Inputs(list(sources.values()), roots, has_folder)


def _matches(location: Location, name: str, output: Location | None) -> list[tuple[Location, str]]:
    if location.fs.exists(location.path):
        return [(location, name)]
    if not glob.has_magic(name):
        raise UserError(f"cannot read {name}: No such file or directory")
    if "://" in name:
        found = [Location(location.fs, path) for path in sorted(location.fs.glob(location.path))]
        matches = [(one, str(one)) for one in found if not one.name.startswith(".")]
    else:
        matches = [(Location.of(path), path) for path in sorted(glob.glob(name, recursive=True))]
    base = Location.of(re.split(r"[*?[]", name)[0] + "_").parent
    if not (matches := [pair for pair in matches if not _is_output(pair[0], base, output)]):
        raise UserError(f"nothing matches {name}")
    return matches


def _files_in(
    folder: Location, shown: str, output: Location | None, report: Callable[[str], None]
) -> list[tuple[Location, str]]:
    if output and folder.resolved() == output.resolved():
        raise UserError(f"{shown} is both the input and the output: choose another folder")
    files, others = [], []
    for file in folder.files():
        relative = PurePosixPath(file.path).relative_to(folder.path)
        if any(part.startswith(".") for part in relative.parts) or _is_output(file, folder, output):
            continue
        is_text = content_suffix(Path(file.name)) in _TEXT_SUFFIXES
        if is_text and file.name.lower().partition(".")[0] not in _ABOUT_A_FOLDER:
            files.append((file, posixpath.join(shown, relative)))
        else:
            others.append(str(relative))
    if others:
        report(
            f"{shown}: not reading {others[0]}" + f" and {len(others) - 1} more" * bool(others[1:])
        )
    if not files:
        raise UserError(f"{shown} has no text, JSONL, Parquet or CoNLL-U files")
    return files


def _is_output(location: Location, searched: Location, output: Location | None) -> bool:
    """Whether it lies in an output that is itself below the folder being searched."""
    return output is not None and _is_within(location, output) and not _is_within(searched, output)


def _is_within(location: Location, folder: Location) -> bool:
    return f"{location.resolved()}/".startswith(f"{folder.resolved()}".rstrip("/") + "/")


def format_of(name: str) -> tuple[str | None, str | None]:
    """The output format and the compression that a file's name asks for."""
    path = Path(name)
    compression = path.suffix.lower()[1:] if path.suffix.lower() in COMPRESSORS else None
    suffix = content_suffix(path)
    kind = KINDS.get(suffix, suffix[1:])
    return kind if kind in OUTPUT_FORMATS else None, compression


def goes_to_folder(name: str, location: Location, inputs: Inputs) -> bool:
    if name.endswith(("/", os.sep)) or location.is_folder():
        return True
    is_many = inputs.has_folder or len(inputs.sources) > 1
    return is_many and format_of(name) == (None, None) and not location.is_stream()


def sharing_one_output(sources: list[Source]) -> list[Source]:
    if len(sources) == 1:
        return sources
    return [source._replace(id_prefix=f"{n}-") for n, source in enumerate(sources, 1)]


def folder_outputs(inputs: Inputs, suffix: str) -> list[Output]:
    """The inputs' tree of names, with the new suffix in place of the old where that is no clash."""
    if any(source.is_stream for source in inputs.sources):
        raise UserError("standard input or a pipe has no name to take in a folder: give -o a file")
    root = posixpath.commonpath([f"/{root.path}" for root in inputs.roots])
    paths = [PurePosixPath(posixpath.relpath(f"/{s.location.path}", root)) for s in inputs.sources]  # type: ignore[union-attr]
    stems = list(map(_stem, paths))
    counts = Counter(stem.lower() for stem in stems)
    names = [
        (stem if counts[stem.lower()] == 1 else str(path)) + suffix
        for path, stem in zip(paths, stems, strict=True)
    ]
    if len(set(names)) < len(names):
        raise UserError(
            f"two inputs would both be written to {Counter(names).most_common(1)[0][0]}"
        )
    return [Output(name, [source]) for name, source in zip(names, inputs.sources, strict=True)]


def _stem(path: PurePosixPath) -> str:
    path = path.with_suffix("") if path.suffix.lower() in COMPRESSORS else path
    return str(path.with_suffix("") if path.suffix.lower() in _TEXT_SUFFIXES else path)
