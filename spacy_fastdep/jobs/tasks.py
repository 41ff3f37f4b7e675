"""What a worker is asked to do. Each task can run twice, or be cut off, without harm."""

import io
import json
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import NamedTuple

from ..errors import UserError
from ..files.locations import Location
from . import output_formats
from .ledger import Entry, Part
from .recipe import Recipe, RunOptions
from .shards import Shard, Source, cut
from .worker import Tally, parse_shard

SKIPPED_SUFFIX = ".skipped"
# spaCy reads a .spacy file whole, so in a folder each holds only this many shards.
_SHARDS_A_DOCBIN = 8


class Outcome(NamedTuple):
    part: Part
    tally: Tally
    is_new: bool


def to_bytes(shard: Shard, recipe: Recipe, options: RunOptions) -> tuple[bytes, Tally]:
    out = io.BytesIO()
    tally = parse_shard(shard, recipe, options, out)
    return out.getvalue(), tally


def earlier_outcome(part: Part, options: RunOptions) -> Outcome | None:
    tally = part.tally()
    # Without --skip-bad, a bad record must stop the job.
    return (
        Outcome(part, tally, False) if tally and (options.skip_bad or not tally.skipped) else None
    )


def to_part(shard: Shard, part: Part, recipe: Recipe, options: RunOptions) -> list[Outcome]:
    with part.location.written() as out:
        tally = parse_shard(shard, recipe, options, out)
    part.finish(tally)
    return [Outcome(part, tally, True)]


def numbered_parts(
    source: Source, folder: Location, recipe: Recipe, options: RunOptions
) -> Iterator[tuple]:
    for number, shard in enumerate(cut(source, recipe, options.skip_bad)):
        yield shard, Part(folder / f"{number:06}")


def whole_file(
    source: Source, folder: Location, recipe: Recipe, options: RunOptions
) -> list[Outcome]:
    """The worker reads a small file itself."""
    return [
        earlier_outcome(part, options) or to_part(shard, part, recipe, options)[0]
        for shard, part in numbered_parts(source, folder, recipe, options)
    ]


def assemble(
    entry: Entry,
    parts: list[Part],
    digests: list[str],
    folder: Location,
    recipe: Recipe,
    splits: bool,
    overwrite: bool,
) -> None:
    """Join an output's parts, and move it into `folder`."""
    own = (entry.finished() or {"files": {}})["files"]
    if not all(part.tally() for part in parts):
        if own and all((folder / name).size() == size for name, size in own.items()):
            return
        raise UserError(f"parts of {folder / entry.name} have gone: run the command again")
    groups = {entry.name: parts}
    if splits and recipe.output_format == "spacy" and len(parts) > _SHARDS_A_DOCBIN:
        stem, starts = (
            PurePosixPath(entry.name).with_suffix(""),
            range(0, len(parts), _SHARDS_A_DOCBIN),
        )
        groups = {
            f"{stem}/{n:05}.spacy": parts[i : i + _SHARDS_A_DOCBIN] for n, i in enumerate(starts)
        }
    drafts, n_skipped = {}, 0
    with (skipped := entry.parts_folder / "skipped").written() as out:
        for fault in (fault for part in parts for fault in (part.tally() or Tally()).skipped):
            out.write(f"{json.dumps(fault, sort_keys=True)}\n".encode())
            n_skipped += 1
    if n_skipped:
        drafts[entry.name + SKIPPED_SUFFIX] = skipped
    for number, (name, group) in enumerate(groups.items()):
        drafts[name] = entry.parts_folder / f"joined-{number}"
        with drafts[name].written() as out:
            output_formats.join((part.location.read() or b"" for part in group), recipe, out)
    for name in drafts:
        if not overwrite and name not in own and (folder / name).size() is not None:
            raise UserError(f"{folder / name} exists: pass --overwrite to replace it")
    # The note comes first: a file without one would look like the user's own.
    entry.finish(digests, {name: draft.size() or 0 for name, draft in drafts.items()}, n_skipped)
    for name, draft in drafts.items():
        draft.move_to(folder / name)
    entry.parts_folder.remove_folder()
