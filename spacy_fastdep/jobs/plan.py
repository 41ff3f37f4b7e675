"""From the command line's names to the inputs, and the outputs that they go to."""

import glob
import os
import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path, PurePath, PurePosixPath
from typing import NamedTuple

from ..errors import UserError
from ..files.compression import compression_of, uncompressed_name
from ..files.lines import STDIN, content_suffix, listed
from ..files.locations import Location
from ..files.urls import locate
from ..formats.conllu.reader import DDR_SUFFIXES
from ..formats.detection import BY_SUFFIX, FOREIGN_SUFFIXES, TABLE_SUFFIXES, WITH_FIELDS
from .recipe import OUTPUT_FORMATS
from .shards import Source

# What a folder is searched for. WikiExtractor's files have no extension.
_TEXT_SUFFIXES = ("", ".txt", ".text", *BY_SUFFIX, *TABLE_SUFFIXES, DDR_SUFFIXES[0])
_ABOUT_A_FOLDER = ("readme", "license", "licence")
_SPARK = "Spark's own files"
# What Spark, Hadoop and Databricks leave beside their data.
_BOOKKEEPING = re.compile(
    r"(^|/)_(success|(committed|started)_[^/]*|(common_)?metadata|manifest)(\.crc)?$"
    r"|(^|/)_(temporary|spark_metadata|delta_log|logs)(/|$)|_\$folder\$$",
    re.IGNORECASE,
)


class PlannedOutput(NamedTuple):
    name: str  # within the folder that it goes to
    sources: list[Source]


class Inputs(NamedTuple):
    sources: list[Source]
    has_folder: bool


def find_inputs(
    names: Sequence[str], output: Location | None, report: Callable[[str], None]
) -> Inputs:
    try:
        return _inputs(names, output, report)
    except OSError as error:
        raise UserError(f"cannot read {error.filename}: {error.strerror}") from None


def _inputs(names: Sequence[str], output: Location | None, report: Callable[[str], None]) -> Inputs:
    sources: dict[str, Source] = {}
    roots, has_folder, markers = [], False, []
    for name in names:
        if name == STDIN:
            sources[name] = Source("standard input", None)
            continue
        for found, shown in _matches(locate(name), name, output):
            # A glob matches these too, whether we or the shell expand it.
            if _BOOKKEEPING.search(found.name) and [shown] != list(names):
                markers.append(shown)
                continue
            if is_folder := found.is_folder():
                has_folder = True
                files = _files_in(found, shown, output, report)
            else:
                files = [Source(shown, found, found.facts())]
            roots.append(found if is_folder else found.parent)
            for source in files:
                sources.setdefault(str(source.location), source)
    if markers:
        report(f"Not reading {listed({_SPARK: markers})}")
    if not sources:
        raise UserError("there is nothing else to read")
    return Inputs(_labelled(list(sources.values()), roots), has_folder)


def _labelled(sources: list[Source], roots: list[Location]) -> list[Source]:
    """A label is the same from any working folder, and on any machine."""
    root = posixpath.commonpath([f"/{root.path}" for root in roots] or ["/"])
    suffixes = {content_suffix(PurePath(one.location.name)) for one in sources if one.location}
    has_fields = len(sources) > 1 and any(
        suffix in TABLE_SUFFIXES or BY_SUFFIX.get(suffix) in WITH_FIELDS for suffix in suffixes
    )
    paths = Counter(source.location.bare_path for source in sources if source.location)

    def label(location: Location) -> str:
        # A query may hold a secret, so it is kept only where nothing else tells two URLs apart.
        path = location.bare_path if paths[location.bare_path] == 1 else location.path
        return posixpath.relpath(f"/{path}", root)

    return [
        source._replace(
            label=label(source.location) if source.location else STDIN, is_beside_fields=has_fields
        )
        for source in sources
    ]


def _matches(location: Location, name: str, output: Location | None) -> list[tuple[Location, str]]:
    if location.exists():
        return [(location, name)]
    if not (glob.has_magic(name) and location.is_pattern()):
        if location.is_local:
            os.stat(location.path if "://" in name else name)  # it may be there, but out of reach
        raise UserError(f"cannot read {name}: No such file or directory")
    matches = location.matches(name)
    base = locate(re.split(r"[*?[]", name)[0] + "_").parent
    if not (matches := [pair for pair in matches if not _is_output(pair[0], base, output)]):
        raise UserError(f"nothing matches {name}")
    return matches


def _files_in(
    folder: Location, shown: str, output: Location | None, report: Callable[[str], None]
) -> list[Source]:
    if output and folder.resolved() == output.resolved():
        raise UserError(f"{shown} is both the input and the output: choose another folder")
    sources, others = {}, defaultdict(list)
    for file, facts in folder.files().items():
        relative = PurePosixPath(file.path).relative_to(folder.path)
        if any(part.startswith(".") for part in relative.parts) or _is_output(file, folder, output):
            continue
        if kind := _kind_passed_over(relative):
            others[kind].append(str(relative))
        else:
            sources[relative] = Source(posixpath.join(shown, relative), file, facts or file.facts())
    if others:
        report(f"{shown}: not reading {listed(others)}")
    if not sources:
        raise UserError(f"{shown} has no text, CSV, JSONL, Parquet or CoNLL-U files")
    return list(sources.values())


def _kind_passed_over(path: PurePosixPath) -> str | None:
    if _BOOKKEEPING.search(str(path)):
        return _SPARK
    suffix = content_suffix(path)
    has_records = suffix in BY_SUFFIX or suffix in TABLE_SUFFIXES
    if path.name.lower().partition(".")[0] in _ABOUT_A_FOLDER and not has_records:
        return "READMEs and licences"
    return None if suffix in _TEXT_SUFFIXES else f"{suffix} files"


def _is_output(location: Location, searched: Location, output: Location | None) -> bool:
    """Whether it lies in an output that is itself below the folder being searched."""
    return output is not None and _is_within(location, output) and not _is_within(searched, output)


def _is_within(location: Location, folder: Location) -> bool:
    return f"{location.resolved()}/".startswith(f"{folder.resolved()}".rstrip("/") + "/")


def format_of(name: str) -> tuple[str | None, str | None]:
    """The output format and the compression that a file's name asks for."""
    path = Path(name)
    suffix = content_suffix(path)
    kind = BY_SUFFIX.get(suffix, suffix[1:])
    return kind if kind in OUTPUT_FORMATS else None, compression_of(path)


def goes_to_folder(name: str, location: Location, inputs: Inputs) -> bool:
    if name.endswith(("/", os.sep)) or location.is_folder():
        return True
    is_many = inputs.has_folder or len(inputs.sources) > 1
    is_named_as_file = any(format_of(name)) or content_suffix(Path(name)) in FOREIGN_SUFFIXES
    return is_many and not is_named_as_file and not location.is_stream()


def sharing_one_output(sources: list[Source]) -> list[Source]:
    if len(sources) == 1:
        return sources
    return [source._replace(id_prefix=f"{n}-") for n, source in enumerate(sources, 1)]


def folder_outputs(inputs: Inputs, suffix: str) -> list[PlannedOutput]:
    """The inputs' tree of names, with the new suffix in place of the old where that is no clash."""
    if any(source.is_stream for source in inputs.sources):
        raise UserError("standard input or a pipe has no name to take in a folder: give -o a file")
    labels = [source.label for source in inputs.sources]
    if suffix.startswith((".parquet", ".jsonl")):
        # Spark and pyarrow pass over a name that starts with either.
        labels = [re.sub(r"(^|/)[_.]", r"\1input_", label) for label in labels]
    paths = list(map(PurePosixPath, labels))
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
    return [
        PlannedOutput(name, [source]) for name, source in zip(names, inputs.sources, strict=True)
    ]


def _stem(path: PurePath) -> str:
    path = uncompressed_name(path)
    return str(path.with_suffix("") if path.suffix.lower() in _TEXT_SUFFIXES else path)
