"""Finding out whether the inputs have the fields that a job names, before it writes anything."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import PurePath
from typing import Any

from ..errors import UserError
from ..files.lines import content_suffix
from ..formats.detection import TABLE_SUFFIXES
from ..formats.field_choice import NoTextColumn, missing_field, path_to
from ..formats.records import BadRecord, json_object
from .cutter import Cutter
from .recipe import JobRecipe
from .shards import Shard, Source

_READS_AT_ONCE = 16


def with_text_columns(
    sources: list[Source], recipe: JobRecipe, skip_bad: bool, report: Callable[[str], None]
) -> list[Source]:
    """The sources, less any tables that have no text column and that `skip_bad` passes over."""
    tables = list(filter(_is_named_as_table, sources))
    # Of tables alone, the first usually shows what is wrong as soon as the job starts.
    if len(sources) == 1 or (len(tables) == len(sources) and not skip_bad):
        return sources
    with ThreadPoolExecutor(_READS_AT_ONCE) as pool:
        found = pool.map(lambda table: _missing_column(table, recipe), tables)
        faults = {table.name: fault for table, fault in zip(tables, found, strict=True) if fault}
    for fault in faults.values():
        if len(faults) == len(sources):
            raise fault
        if not skip_bad:
            raise UserError(f"{fault}. --skip-bad passes over such tables")
        report(f"skipped: {fault}")
    return [source for source in sources if source.name not in faults]


def _is_named_as_table(source: Source) -> bool:
    suffix = content_suffix(PurePath(source.location.name)) if source.location else ""
    return suffix in (*TABLE_SUFFIXES, ".parquet") and not source.is_stream


def _missing_column(table: Source, recipe: JobRecipe) -> NoTextColumn | None:
    try:
        next(Cutter(table, recipe, skip_bad=True).single_records())
    except NoTextColumn as fault:
        return fault
    except UserError:
        pass  # the job will say what is wrong with it
    return None


class KeptFields:
    """A JSON object may lack a named field, but if all of a job's objects do, it is mistyped."""

    def __init__(self, recipe: JobRecipe, skip_bad: bool, report: Callable[[str], None]) -> None:
        self.recipe, self.skip_bad, self.report = recipe, skip_bad, report
        self.flags = dict.fromkeys(recipe.keep_fields, "--keep-field")
        if recipe.lang_field:
            self.flags[recipe.lang_field] = "--lang-field"
        self.unseen = list(self.flags)
        self.example: tuple[str, dict[str, Any]] | None = None

    def look_in_files(self, sources: list[Source]) -> None:
        """Reads only as far as the first object with each field. Streams are left to `watched`."""
        files = [source for source in sources if not source.is_stream]
        for source in files if self.unseen else ():
            for shard in Cutter(source, self.recipe, skip_bad=True).single_records():
                self._see(shard)
                if not self.unseen:
                    return
                if shard.kind != "jsonl":
                    break
        if len(files) == len(sources):
            self._require()

    def watched(self, shards: Iterable[Shard]) -> Iterator[Shard]:
        """Holds the latest shard back while in doubt, so that a short input writes nothing."""
        held = None
        for shard in shards:
            if held:
                yield held
            self._see(shard)
            held = shard if self.unseen and self.example else None
            if not held:
                yield shard
        self._require()
        if held:
            yield held

    def _see(self, shard: Shard) -> None:
        if shard.kind in ("csv", "parquet"):
            self.unseen = []  # its reader has required them
        for record in shard.records() if shard.kind == "jsonl" and self.unseen else ():
            if not self.unseen:
                return
            if isinstance(record.content, bytes):
                with suppress(BadRecord):  # the job will report it
                    fields = json_object(record.content)
                    self.example = self.example or (shard.source, fields)
                    self.unseen = [name for name in self.unseen if not path_to(name, fields)]

    def _require(self) -> None:
        unseen, self.unseen = self.unseen, []
        if not self.example:
            return
        source, fields = self.example
        for name in unseen:
            message = f"{source}: {missing_field(self.flags[name], name, fields)}"
            if not self.skip_bad:
                raise UserError(message)
            self.report(f"warning: {message}")
