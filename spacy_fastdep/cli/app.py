"""The command line. It uses Click, as Typer's imports would double the time of a short run.

Each command imports its own module on use.
"""

from collections import Counter
from pathlib import Path
from typing import Any

import click
from click import IntRange, argument, option

from ..errors import UserError
from ..pretrained import DEFAULT, DEFAULTS, default_for
from ..progress import printable
from .console import friendly

# The commands say what is wrong with a path, in their own words.
PATH = click.Path(readable=False, path_type=Path)

model = option(
    "--model",
    "-m",
    help=f"A bundled model, an installed pipeline or a folder. Default: {DEFAULT}.",
)
language = option("--lang", help=f"Use the bundled model for {', '.join(DEFAULTS)}.")
threads = option("--threads", type=IntRange(1), default=1, help="Threads to parse on.")
beam = option(
    "--beam",
    type=IntRange(1, 32),
    help="The most states to keep while parsing. Default: the model's own, which is usually 1.",
)
gpu_id = option("--gpu-id", "-g", type=IntRange(-1), default=-1, help="A GPU, or -1 for the CPU.")
overwrite = option("--overwrite", is_flag=True, help="Replace an existing output.")
skip_bad = option(
    "--skip-bad", is_flag=True, help="List and leave out damaged records, and carry on."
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
@option(
    "--keep-field",
    metavar="NAME",
    multiple=True,
    help="A field to carry into the output. Repeatable.",
)
@option("--output-format", help="conllu, jsonl, parquet or spacy. Default: by -o, or conllu.")
@option("--layout", default="documents", help="In Parquet, a row for each of: documents, words.")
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

    Each INPUT is a file, a folder, a glob, a URL, or - for standard input. If a job is cut off, run
    it again to go on.
    """
    from .parse import Request, run

    chosen = _chosen(model, lang)
    run(Request(model=DEFAULT if chosen is None else chosen, **given))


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

    SOURCE is a sentence to parse, or a CoNLL-U file.
    """
    from .show import run

    run(model=_chosen(model, lang), **given)


def _files(name: str, help: str) -> Any:
    return option(name, type=PATH, multiple=True, metavar="FILE", help=f"{help} Repeatable.")


# They have no defaults here, so that a recipe's values stand unless they are overridden.
_TRAINING_OPTIONS = [
    option("--output", "-o", type=PATH, help="The pipeline's folder."),
    option("--lang", help="A spaCy language code, or xx for any. Default: the teacher's."),
    _files("--dev", "CoNLL-U to tune on. Default: a twentieth of the treebank is held out."),
    _files("--test", "CoNLL-U to score the model on, and to keep out of the labelled text."),
    _files("--text", "Plain text for a teacher to label. Several files may follow it."),
    _files("--entities", "IOB2, CoNLL-U or .spacy, to learn entities from."),
    option("--from", "base", metavar="MODEL", help="Fine-tune this model."),
    option("--recipe", type=PATH, help="A TOML file of these options."),
    option(
        "--config", help="fast (the default), scan, accurate, another bundled config, or a file."
    ),
    option("--max-steps", type=IntRange(0), help="Default: the config's, scaled to the data."),
    option("--teacher", metavar="PIPELINE", help="Any that parses. Default: the common teacher."),
    beam,
    option(
        "--max-words",
        type=IntRange(1),
        help="Label about this many: 1 million, or 10 with --teacher.",
    ),
    option(
        "--max-file-words",
        type=IntRange(1),
        help="Take about this many from a --text file, at most.",
    ),
    option(
        "--labelled",
        type=PATH,
        help="Where the teacher's parses go. Default: OUTPUT.silver.conllu.",
    ),
    option("--int8", is_flag=True, default=None, help="Run a transformer teacher in 8 bits."),
    _files("--silver", "Model-labelled CoNLL-U."),
    option(
        "--silver-weight", type=IntRange(1, 100), help="Draw --silver this many times as often."
    ),
    _files("--tokenized", "CoNLL-U that teaches only words and sentences."),
    _files("--phrases", "Examples of tokens that the treebank lacks."),
    _files("--lexicon", "A form and its lemma on each line."),
    option(
        "--lookups", is_flag=True, default=None, help="Take lemmas from spacy-lookups-data too."
    ),
    option("--vectors", metavar="PIPELINE", help="Word vectors, for a config that reads them."),
    option("--bits", type=IntRange(2, 8), help="For each weight of the word tables. Default: 8."),
    option("--gpu-id", "-g", type=IntRange(-1), help="Default: -1, for the CPU."),
    option("--overwrite", is_flag=True, default=None, help="Replace an existing output."),
    option("--skip-bad", is_flag=True, default=None, help="List and leave out damaged sentences."),
]


def _training_options(command: Any) -> Any:
    for add in reversed(_TRAINING_OPTIONS):
        command = add(command)
    return command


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
@_training_options
@friendly
def train(**given: Any) -> None:
    """Train a pipeline on CoNLL-U files, and on any plain text and entities.

    If it is cut off, run it again to go on.
    """
    _train(given)


@app.command(cls=_TrainingCommand)
@argument("more_texts", metavar="", nargs=-1, type=PATH)
@option("--gold", "treebanks", type=PATH, multiple=True, help="A treebank to learn from too.")
@_training_options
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
