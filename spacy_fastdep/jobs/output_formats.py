"""The output formats: writing a shard's part, and joining the parts."""

from collections.abc import Iterable
from typing import IO

from ..annotations import Annotations
from ..formats.conllu.conversion import write_conllu
from ..formats.jsonl import write_jsonl
from ..formats.parquet_parts import join_parquet, write_parquet
from ..opening import add_noun_chunks
from .recipe import JobRecipe
from .shards import Shard

# Their parts only need to lie end to end, even if they are compressed.
END_TO_END = ("conllu", "jsonl")


def write_part(
    parsed: Annotations, shard: Shard, recipe: JobRecipe, out: IO[bytes], n_threads: int
) -> None:
    output_format, kept = recipe.output_format, recipe.field_choice.kept_names
    if output_format == "conllu":
        write_conllu(
            parsed, out.write, shard.kind, shard.id_prefix, shard.first_sentence, n_threads
        )
    elif output_format == "jsonl":
        write_jsonl(parsed, out, kept, n_threads)
    elif output_format == "parquet":
        if recipe.layout == "noun_chunks":
            add_noun_chunks(parsed)
        write_parquet(parsed, out, kept, recipe.layout, n_threads)
    else:
        from ..pipeline.docs.docbin import write_annotations

        write_annotations(parsed, out)


def join(parts: Iterable[bytes], recipe: JobRecipe, out: IO[bytes]) -> None:
    if recipe.output_format == "parquet":
        join_parquet(parts, out, recipe.layout)
    elif recipe.output_format == "spacy":
        from ..pipeline.docs.docbin import join_parts

        join_parts(parts, out)
    else:
        for part in parts:
            out.write(part)
