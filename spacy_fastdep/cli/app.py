"""The command line. It uses Click, as Typer's imports would double the time of a short run.

Each command imports its own module on use.
"""

from collections import Counter
from pathlib import Path
from typing import Any

import click
from click import IntRange, argument, option

from ..errors import UserError
from ..pretrained import AUTO, default_for
from ..progress import printable
from .console import friendly
from .options import (
    PATH,
    beam,
    gpu_id,
    language,
    model,
    overwrite,
    skip_bad,
    threads,
    training_options,
)


def _chosen(model: str | None, lang: str | None) -> str | None:
    from ..storage.folders import resolved

    if lang is not None and model is not None:
        raise UserError("--lang chooses a bundled model, so give it or --model, and not both")
    return model and resolved(model) if lang is None else default_for(lang)


class _Command(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if not ctx.resilient_parsing:
            _, _, given = self.make_parser(ctx).parse_args(list(args))
            _refuse_repeats(given)
        return super().parse_args(ctx, args)


class _Group(click.Group):
    command_class = _Command


@friendly
def _refuse_repeats(given: list[click.Parameter]) -> None:
    """Click would take the last value and drop the others."""
    for one, n_times in Counter(given).items():
        if n_times > 1 and isinstance(one, click.Option) and not (one.multiple or one.is_flag):
            raise UserError(f"{one.opts[0]} is given {n_times} times, and takes one value")


@click.group(cls=_Group, context_settings={"show_default": True, "max_content_width": 100})
def app() -> None:
    """Parse, train and evaluate with fast_dep."""


@app.command()
@argument("inputs", metavar="INPUT...", nargs=-1, required=True)
@option("--output", "-o", help="A file or a folder. Default: standard output.")
@model
@language
@option("--tokenizer", default="model", help="model, for the model's own, or spacy, for spaCy's.")
@option("--fill", is_flag=True, help="Fill the blank LEMMA and FEATS of CoNLL-U input.")
@option(
    "--input-format",
    default="auto",
    help="paragraphs, parted by blank lines; one to a line: lines (documents), sentences "
    "or tokens (tokenised sentences); jsonl, csv, parquet or conllu.",
)
@option("--encoding", help="Default: UTF-8, or what a byte-order mark says.")
@option(
    "--quoting",
    default="auto",
    help="In tables: csv, if quotes enclose cells, or none, if they are only text.",
)
@option(
    "--text-field",
    default="text",
    help="In CSV, JSONL and Parquet. A dot reaches inside: data.text.",
)
@option("--id-field", help="Default: id, or failing that the record's number.")
@option("--lang-field", help="A field with the record's language, such as pt, pt-BR or por.")
@option("--probabilities", is_flag=True, help="Add arc_prob: how sure the parser is of each arc.")
@option(
    "--keep-field",
    metavar="NAME",
    multiple=True,
    help="A field to carry into the output. Repeatable.",
)
@option("--output-format", help="conllu, jsonl, parquet or spacy. Default: by -o, or conllu.")
@option(
    "--layout",
    default="documents",
    help="In Parquet, a row for each of: documents, words, sentences, entities, noun_chunks.",
)
@option("--compress", help="gz, bz2, xz or zst. Default: by -o, or none.")
@threads
@beam
@option("--processes", type=IntRange(1), default=1, help="Processes to share the work.")
@option("--scheduler", metavar="ADDRESS", help="A Dask scheduler to run the work on.")
@option(
    "--shard-size",
    type=IntRange(1, 8192),
    default=1024,
    metavar="KIB",
    help="The text in one unit of work.",
)
@gpu_id
@overwrite
@option(
    "--mix-releases",
    is_flag=True,
    help="After an upgrade, keep the outputs that the other release finished.",
)
@skip_bad
@friendly
def parse(model: str | None, lang: str | None, **given: Any) -> None:
    """Parse text, CSV, JSONL, Parquet or CoNLL-U.

    Each INPUT is a file, a folder, a glob, a URL, or - for standard input. With no --model or
    --lang, each document gets the bundled model of its language. If a job is cut off, run it again
    to go on.
    """
    from .parse import Request, run

    chosen = _chosen(model, lang)
    run(Request(model=AUTO if chosen is None else chosen, **given))


@app.command()
@argument("source")
@option("--sentences", "chosen", metavar="N|N-M|id=ID", help="Of a file. Default: the first ten.")
@option("--html", is_flag=True, help="A displaCy page, as for -o X.html.")
@option("--output", "-o", type=PATH, help="Default: standard output.")
@model
@language
@beam
@overwrite
@friendly
def show(model: str | None, lang: str | None, **given: Any) -> None:
    """Draw trees in the terminal, or as a page.

    SOURCE is a sentence to parse, a CoNLL-U file, or the JSONL or Parquet that `parse` wrote.
    """
    from .show import run

    run(model=_chosen(model, lang), **given)


def _train(given: dict[str, Any]) -> None:
    from ..recipes.run import train

    print(printable(str(train(**{name: value for name, value in given.items() if value != ()}))))


class _TrainingCommand(_Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """As a shell expands `--text *.txt`, the files that follow that option are all its own."""
        spelled: list[str] = []
        for word in args:
            follows_text = spelled[-2:-1] == ["--text"] or "".join(spelled[-1:]).startswith(
                "--text="
            )
            spelled += ["--text", word] if follows_text and word[:1] != "-" else [word]
        return super().parse_args(ctx, spelled)


@app.command(cls=_TrainingCommand)
@argument("treebanks", metavar="[TRAIN]...", nargs=-1, type=PATH)
@training_options
@friendly
def train(**given: Any) -> None:
    """Train a pipeline on CoNLL-U files, and on any plain text and entities.

    If it is cut off, run it again to go on.
    """
    _train(given)


@app.command(cls=_TrainingCommand)
@argument("more_texts", metavar="", nargs=-1, type=PATH)
@option("--gold", "treebanks", type=PATH, multiple=True, help="A treebank to learn from too.")
@training_options
@friendly
def distill(more_texts: tuple[Path, ...], text: tuple[Path, ...], **given: Any) -> None:
    """Train a fast model on text that a stronger one parses. This is `train` with --text."""
    if more_texts and not text:
        raise UserError(f"{more_texts[0]} follows no option: repeat --silver for each file")
    if not (text or given["silver"] or given["recipe"] or given["teacher"]):
        raise UserError("give --teacher and --text, or --silver, or both")
    _train(given | {"text": text + more_texts})


@app.command()
@argument("gold_path", metavar="GOLD", type=PATH)
@model
@language
@option("--raw", is_flag=True, help="Start from plain text, not gold words and sentences.")
@option("--system", type=PATH, help="Score this CoNLL-U file instead of a model.")
@threads
@beam
@skip_bad
@friendly
def evaluate(model: str | None, lang: str | None, **given: Any) -> None:
    """Score a model, or any parser's output, as CoNLL 2018 does.

    GOLD is CoNLL-U with the right trees.
    """
    from .evaluate import run

    run(model=_chosen(model, lang), **given)


@app.command()
@argument("sources", metavar="INPUT...", nargs=-1, required=True, type=PATH)
@option("--output", "-o", type=PATH, required=True, help="A .conllu or .spacy file.")
@option("--scheme", metavar="ud|clear", help="The labels for trees. Default: ud.")
@option("--keep-edited", is_flag=True, help="Keep the disfluencies under EDITED.")
@option("--sentences-per-doc", "per_doc", type=IntRange(1), default=10, help="For .spacy output.")
@overwrite
@skip_bad
@friendly
def convert(**given: Any) -> None:
    """Convert bracketed trees or CoNLL-U to CoNLL-U or to spaCy's training format.

    Each INPUT is a file or a folder.
    """
    from .convert import run

    run(**given)


@app.command()
@argument("paths", metavar="FILE...", nargs=-1, required=True, type=PATH)
@friendly
def check(paths: tuple[Path, ...]) -> None:
    """List a CoNLL-U treebank's faults, sizes and rare labels, and what its files share."""
    from .check import run

    run(list(paths))


@app.command()
@friendly
def info() -> None:
    """Print the version, the kernel in use, the threads, the GPUs and the bundled models."""
    from .info import run

    run()
