"""The command line. Every `spacy` command imports this, so each command imports on use."""

from pathlib import Path
from typing import Annotated

import typer

from ..errors import UserError
from ..pretrained import DEFAULTS
from .console import friendly

app = typer.Typer(
    help="Parse, train and evaluate with fast_dep.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

DEFAULT_MODEL = DEFAULTS["en"]
Model = Annotated[
    str, typer.Option("--model", "-m", help="A bundled model, an installed pipeline or a folder.")
]
Threads = Annotated[int, typer.Option(min=1, help="Threads to parse on.")]
Config = Annotated[str, typer.Option(help="fast, accurate, another bundled config, or a file.")]
MaxSteps = Annotated[
    int, typer.Option(min=0, help="0: the config's, which if bundled is scaled to the data.")
]
GpuId = Annotated[int, typer.Option("--gpu-id", "-g", min=-1, help="A GPU, or -1 for the CPU.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace an existing output.")]
SkipBad = Annotated[
    bool, typer.Option("--skip-bad", help="List and leave out damaged records, and carry on.")
]


@app.command()
@friendly
def parse(
    inputs: Annotated[
        list[str],
        typer.Argument(
            metavar="INPUT...", help="Files, folders, globs or URLs; - is standard input."
        ),
    ],
    output: Annotated[
        str | None,
        typer.Option("--output", "-o", help="A file or a folder. Default: standard output."),
    ] = None,
    model: Model = DEFAULT_MODEL,
    input_format: Annotated[
        str,
        typer.Option(
            help="paragraphs, parted by blank lines; one to a line: lines (documents), sentences "
            "or tokens (tokenised sentences); jsonl, parquet or conllu."
        ),
    ] = "auto",
    encoding: Annotated[
        str | None, typer.Option(help="Default: UTF-8, or what a byte-order mark says.")
    ] = None,
    text_field: Annotated[str, typer.Option(help="In JSONL and Parquet.")] = "text",
    id_field: Annotated[
        str | None, typer.Option(help="Default: id, or failing that the record's number.")
    ] = None,
    output_format: Annotated[
        str | None, typer.Option(help="conllu, jsonl, parquet or spacy. Default: by -o, or conllu.")
    ] = None,
    compress: Annotated[
        str | None, typer.Option(help="gz, bz2, xz or zst. Default: by -o, or none.")
    ] = None,
    threads: Threads = 1,
    processes: Annotated[int, typer.Option(min=1, help="Processes to share the work.")] = 1,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="A Dask scheduler to run the work on.")
    ] = None,
    shard_size: Annotated[
        int, typer.Option(min=1, max=8192, metavar="KIB", help="The text in one unit of work.")
    ] = 1024,
    gpu_id: GpuId = -1,
    overwrite: Overwrite = False,
    skip_bad: SkipBad = False,
) -> None:
    """Parse text, JSONL, Parquet or CoNLL-U. If it is cut off, run it again to go on."""
    arguments = dict(locals())
    from .parse import Request, run

    run(Request(**arguments))


@app.command()
@friendly
def show(
    source: Annotated[str, typer.Argument(help="A sentence to parse, or a CoNLL-U file.")],
    sentences: Annotated[
        str | None, typer.Option(metavar="N|N-M|id=ID", help="Of a file. Default: the first ten.")
    ] = None,
    html: Annotated[
        bool, typer.Option("--html", help="A displaCy page, as for -o X.html.")
    ] = False,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Default: standard output.")
    ] = None,
    model: Model = DEFAULT_MODEL,
    overwrite: Overwrite = False,
) -> None:
    """Draw trees in the terminal, or as a page."""
    from .show import run

    run(source, sentences, html, output, model, overwrite)


@app.command()
@friendly
def train(
    treebank: Annotated[Path, typer.Argument(metavar="TRAIN", help="CoNLL-U to learn from.")],
    dev: Annotated[Path, typer.Option(help="CoNLL-U to choose the best checkpoint on.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The pipeline's folder.")],
    lang: Annotated[str | None, typer.Option(help="A spaCy language code, or xx for any.")] = None,
    config: Config = "fast",
    base: Annotated[
        str | None, typer.Option("--from", metavar="MODEL", help="Fine-tune this model.")
    ] = None,
    max_steps: MaxSteps = 0,
    overwrite: Overwrite = False,
    skip_bad: SkipBad = False,
    gpu_id: GpuId = -1,
) -> None:
    """Train a pipeline on CoNLL-U files."""
    from .train import run

    run(treebank, dev, output, lang, config, base, max_steps, overwrite, skip_bad, gpu_id)


@app.command()
@friendly
def distill(
    output: Annotated[Path, typer.Option("--output", "-o", help="The student's folder.")],
    more_text: Annotated[list[Path] | None, typer.Argument(metavar="", hidden=True)] = None,
    teacher: Annotated[
        str | None, typer.Option(metavar="PIPELINE", help="Any spaCy pipeline that parses.")
    ] = None,
    text: Annotated[
        list[Path] | None, typer.Option(metavar="FILES...", help="Plain text for the teacher.")
    ] = None,
    silver: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="Model-labelled CoNLL-U. Repeatable.")
    ] = None,
    gold: Annotated[Path | None, typer.Option(help="A treebank to learn from too.")] = None,
    dev: Annotated[
        Path | None, typer.Option(help="CoNLL-U to choose the best checkpoint on.")
    ] = None,
    labelled: Annotated[
        Path | None,
        typer.Option(help="Where to keep the teacher's parses. Default: OUTPUT.silver.conllu."),
    ] = None,
    lang: Annotated[str | None, typer.Option(help="Default: the teacher's.")] = None,
    config: Config = "fast",
    max_words: Annotated[int, typer.Option(min=1, help="Label about this many.")] = 10_000_000,
    max_steps: MaxSteps = 0,
    int8: Annotated[
        bool, typer.Option("--int8", help="Run a transformer teacher in 8 bits, on the CPU.")
    ] = False,
    gpu_id: GpuId = -1,
    overwrite: Overwrite = False,
    skip_bad: SkipBad = False,
) -> None:
    """Train a fast model on text that a stronger one parses."""
    from .distill import Request, run

    if more_text and not text:
        raise UserError(f"{more_text[0]} follows no option: repeat --silver for each file")
    run(
        Request(
            output=output,
            teacher=teacher,
            texts=(text or []) + (more_text or []),
            silver=silver or [],
            gold=gold,
            dev=dev,
            labelled=labelled,
            lang=lang,
            config=config,
            max_words=max_words,
            max_steps=max_steps,
            int8=int8,
            gpu_id=gpu_id,
            overwrite=overwrite,
            skip_bad=skip_bad,
        )
    )


@app.command()
@friendly
def evaluate(
    gold: Annotated[Path, typer.Argument(metavar="GOLD", help="CoNLL-U with the right trees.")],
    model: Annotated[
        str | None, typer.Option("--model", "-m", help=f"As for parse. Default: {DEFAULT_MODEL}.")
    ] = None,
    raw: Annotated[
        bool, typer.Option("--raw", help="Start from plain text, not gold words and sentences.")
    ] = False,
    system: Annotated[
        Path | None, typer.Option(help="Score this CoNLL-U file instead of a model.")
    ] = None,
    threads: Threads = 1,
    skip_bad: SkipBad = False,
) -> None:
    """Score a model, or any parser's output, as CoNLL 2018 does."""
    from .evaluate import run

    run(gold, model, raw, system, threads, skip_bad)


@app.command()
@friendly
def convert(
    sources: Annotated[list[Path], typer.Argument(metavar="INPUT...", help="Files or folders.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="A .conllu or .spacy file.")],
    scheme: Annotated[
        str | None, typer.Option(metavar="ud|clear", help="The labels for trees. Default: ud.")
    ] = None,
    keep_edited: Annotated[
        bool, typer.Option("--keep-edited", help="Keep the disfluencies under EDITED.")
    ] = False,
    sentences_per_doc: Annotated[int, typer.Option(min=1, help="For .spacy output.")] = 10,
    overwrite: Overwrite = False,
    skip_bad: SkipBad = False,
) -> None:
    """Convert bracketed trees or CoNLL-U to CoNLL-U or to spaCy's training format."""
    from .convert import run

    run(sources, output, scheme, keep_edited, sentences_per_doc, overwrite, skip_bad)


@app.command()
@friendly
def check(
    sources: Annotated[list[Path], typer.Argument(metavar="FILE...", help="CoNLL-U files.")],
) -> None:
    """List a treebank's faults, sizes and rare labels, and what its files share."""
    from .check import run

    run(sources)


@app.command()
@friendly
def info() -> None:
    """Print the version, the kernel in use, the threads, the GPUs and the bundled models."""
    from .info import run

    run()
