"""The output formats: writing a shard's part, and joining the parts."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import IO, Any

from ..annotations import Annotations
from ..files.compression import COMPRESSORS
from ..formats.arrow import join_parquet, write_parquet
from ..formats.conllu.conversion import write_conllu
from ..formats.jsonl import write_jsonl
from .recipe import Recipe
from .shards import Shard


@contextmanager
def compressed(out: IO[bytes], compression: str | None) -> Iterator[Any]:
    if compression is None:
        yield out
        return
    module = COMPRESSORS[f".{compression}"]
    # At their default levels, gzip and xz take longer than parsing.
    if compression == "gz":
        stream = module.GzipFile("", "wb", compresslevel=3, fileobj=out, mtime=0)
    else:
        stream = module.open(out, "wb", **{"preset": 1} if compression == "xz" else {})
    with stream:
        yield stream


def write_part(parsed: Annotations, shard: Shard, output_format: str, out: IO[bytes]) -> None:
    if output_format == "conllu":
        write_conllu(parsed, out.write, shard.kind, shard.id_prefix, shard.first_sentence)
    elif output_format == "jsonl":
        write_jsonl(parsed, out)
    elif output_format == "parquet":
        write_parquet(parsed, out)
    else:
        from ..pipeline.docs.docbin import write_annotations

        write_annotations(parsed, out)


def join(parts: Iterable[bytes], recipe: Recipe, out: IO[bytes]) -> None:
    if recipe.output_format == "parquet":
        join_parquet(parts, out)
    elif recipe.output_format == "spacy":
        from ..pipeline.docs.docbin import join_parts

        join_parts(parts, out)
    else:
        # Compressed streams can be joined end to end too.
        for part in parts:
            out.write(part)
