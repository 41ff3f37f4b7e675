import os
import re
import sys
from pathlib import Path

import typer

from spacy_fastdep.cli.console import friendly
from spacy_fastdep.errors import UserError
from spacy_fastdep.progress import say

from . import distillation, language, ontonotes, ptb, steps, ud
from .assets import local_copy
from .corpus import Corpus, Splits
from .morphology.bundling import relearn_bundled
from .pruning import prune_bundled
from .reproduction.runs import Plan
from .reproduction.study import reproduce
from .sentences.bundling import retrain_bundled

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
ASSETS = Path("assets")


def _how_to_set(corpus: str) -> str:
    return (
        f"the path of your own copy of {corpus} is not set. Set it in project.yml, or run "
        f"`python -m spacy project run {corpus} . --vars.{corpus} PATH`"
    )


def _locate(corpus: str, path: str, url: str) -> Splits:
    if not path:
        raise UserError(_how_to_set(corpus))
    root = Path(path).expanduser()
    return ptb.locate(root) if corpus == "ptb" else ontonotes.locate(root, url, ASSETS)


@app.command("ud")
@friendly
def convert_ud(
    treebank: str, release: str = "", url: str = "", lang: str = "auto", skip_bad: int = 0
) -> None:
    ud.convert(ud.locate(treebank, release, url, ASSETS), lang, Corpus("ud", bool(skip_bad)))


@app.command()
@friendly
def convert(corpus: str, path: str, scheme: str = "ud", url: str = "", skip_bad: int = 0) -> None:
    Corpus(corpus, bool(skip_bad)).write(_locate(corpus, path, url), "en", scheme)


@app.command()
@friendly
def convert_one(
    corpus: str,
    skip_bad: int = 0,
    treebank: str = "",
    release: str = "",
    ud_url: str = "",
    lang: str = "auto",
    ptb: str = "",
    ptb_scheme: str = "ud",
    ontonotes: str = "",
    ontonotes_scheme: str = "clear",
    ids_url: str = "",
) -> None:
    licensed = {"ptb": (ptb, ptb_scheme), "ontonotes": (ontonotes, ontonotes_scheme)}
    if corpus == "ud":
        convert_ud(treebank, release, ud_url, lang, skip_bad)
    elif corpus in licensed:
        convert(corpus, *licensed[corpus], ids_url, skip_bad)
    else:
        raise UserError(f"corpus must be ud, ptb or ontonotes, not {corpus!r}")


@app.command()
@friendly
def check_path(corpus: str, path: str, url: str = "") -> None:
    if path:
        _locate(corpus, path, url)


@app.command()
@friendly
def if_set(
    corpus: str,
    path: str,
    scheme: str = "ud",
    url: str = "",
    skip_bad: int = 0,
    config: str = "fast",
    max_steps: int = 0,
    batch_size: int = 256,
    gpu_id: int = -1,
) -> None:
    if not path:
        say(f"Skipping {corpus}: {_how_to_set(corpus)}")
        return
    convert(corpus, path, scheme, url, skip_bad)
    train(corpus, config, max_steps, gpu_id)
    evaluate(corpus)
    benchmark(corpus, batch_size, gpu_id)


@app.command()
@friendly
def train(corpus: str, config: str = "fast", max_steps: int = 0, gpu_id: int = -1) -> None:
    steps.train(Corpus(corpus), config, max_steps, gpu_id)


@app.command()
@friendly
def evaluate(corpus: str) -> None:
    steps.evaluate(Corpus(corpus), Corpus(corpus))


@app.command()
@friendly
def benchmark(corpus: str, batch_size: int = 256, gpu_id: int = -1) -> None:
    steps.benchmark(Corpus(corpus), batch_size, gpu_id)


@app.command()
@friendly
def teacher(teacher: str, text: str, silver: str, config: str, gpu_id: int = -1) -> None:
    distillation.train_teacher(distillation.Sources(teacher, text, silver, True), config, gpu_id)


@app.command()
@friendly
def distill(
    teacher: str,
    text: str,
    silver: str,
    student: str,
    config: str,
    with_gold: int,
    max_steps: int,
    max_words: int,
    int8: int,
    gpu_id: int = -1,
) -> None:
    sources = distillation.Sources(teacher, text, silver, bool(with_gold))
    distillation.train_student(
        sources, Corpus(student), config, max_steps, max_words, bool(int8), gpu_id
    )
    if with_gold:
        steps.evaluate(Corpus("ud"), Corpus(student))


@app.command("language")
@friendly
def make_language(
    treebank: str,
    text: str,
    release: str = "",
    url: str = "",
    name: str = "",
    lang: str = "auto",
    skip_bad: int = 0,
    teacher: str = "",
    teacher_config: str = "teacher",
    teacher_steps: int = 0,
    config: str = "fast",
    max_steps: int = 0,
    max_words: int = 10_000_000,
    int8: int = 0,
    gpu_id: int = -1,
) -> None:
    teaching = teacher, teacher_config, teacher_steps
    learning = config, max_steps, max_words, int8, gpu_id
    recipe = language.Recipe(text, name, lang, skip_bad, *teaching, *learning)
    language.make(ud.locate(treebank, release, url, ASSETS), recipe)


@app.command("reproduce")
@friendly
def reproduce_papers(
    corpus: str, budget: int = 2000, vectors: str = "", max_steps: int = 0, jobs: int = 1
) -> None:
    reproduce(Plan(corpus, budget, vectors, max_steps), jobs)


@app.command()
@friendly
def bundle(corpus: str, name: str, bits: int = 8) -> None:
    steps.bundle(Corpus(corpus), name, bits)


def unquoted(arguments: list[str]) -> list[str]:
    """On Windows, `spacy project run` splits a command at its quotes but leaves them in."""
    return [re.sub(r'^"(.*)"$', r"\1", argument) for argument in arguments]


@app.command()
@friendly
def sentences(max_steps: int = 0) -> None:
    if (data := local_copy()) is None:
        raise UserError("set FASTDEP_DATA to the folder that docs/sentences.md describes")
    retrain_bundled(data, max_steps)


@app.command()
@friendly
def morphology(silver: str = "") -> None:
    if (data := local_copy()) is None:
        raise UserError("set FASTDEP_DATA to the folder that docs/morphology.md describes")
    relearn_bundled(data, Path(silver) if silver else None)


@app.command()
@friendly
def pruning() -> None:
    if (data := local_copy()) is None:
        raise UserError("set FASTDEP_DATA to the folder that docs/pruning.md describes")
    prune_bundled(data)


if __name__ == "__main__":
    app(unquoted(sys.argv[1:]) if os.name == "nt" else None)
