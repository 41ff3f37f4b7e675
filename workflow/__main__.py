import os
import re
import sys
from pathlib import Path

import typer

import spacy_fastdep
from spacy_fastdep.cli.console import friendly
from spacy_fastdep.errors import UserError
from spacy_fastdep.progress import say

from . import distillation, ontonotes, ptb, steps, ud
from .assets import local_copy
from .corpus import Corpus, Splits
from .reproduction.runs import Plan
from .reproduction.study import reproduce

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
ASSETS = Path("assets")


def _how_to_set(corpus: str) -> str:
    return (
        f"the path of your own copy of {corpus} is not set. Set it in project.yml, or run "
        f"`python -m spacy project run {corpus} . --vars.{corpus} PATH`"
    )


def _locate(corpus: str, path: str, url: str, skip_bad: int) -> Splits:
    if not path:
        raise UserError(_how_to_set(corpus))
    root = Path(path).expanduser()
    if corpus == "ptb":
        return ptb.locate(root, bool(skip_bad))
    return ontonotes.locate(root, url, ASSETS, bool(skip_bad))


@app.command("ud")
@friendly
def convert_ud(
    treebank: str, release: str = "", url: str = "", lang: str = "auto", skip_bad: int = 0
) -> None:
    ud.convert(ud.locate(treebank, release, url, ASSETS), lang, Corpus("ud", bool(skip_bad)))


@app.command()
@friendly
def convert(corpus: str, path: str, scheme: str = "ud", url: str = "", skip_bad: int = 0) -> None:
    Corpus(corpus, bool(skip_bad)).write(_locate(corpus, path, url, skip_bad), "en", scheme)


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
def check_path(corpus: str, path: str, url: str = "", skip_bad: int = 0) -> None:
    if path:
        _locate(corpus, path, url, skip_bad)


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
    own, options = Corpus(corpus), {"config": config, "max_steps": max_steps, "gpu_id": gpu_id}
    print(spacy_fastdep.train(**own.options, output=own.pipeline, overwrite=True, **options))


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
def common_teacher(gpu_id: int = -1) -> None:
    from .teacher import train_teacher

    weights = Path("spacy_fastdep", "recipes", "teacher", "weights")
    train_teacher(Path("configs", "recipes", "teacher.toml"), weights, gpu_id)


@app.command()
@friendly
def distill(
    text: str,
    silver: str = "",
    teacher: str = "",
    teacher_config: str = "",
    teacher_steps: int = 0,
    student: str = "student",
    with_gold: int = 1,
    config: str = "fast",
    max_steps: int = 0,
    max_words: int = 0,
    int8: int = 0,
    gpu_id: int = -1,
    corpus: str = "ud",
) -> None:
    own, output = Corpus(corpus), Corpus(student)
    options: dict = {"config": config, "max_steps": max_steps, "gpu_id": gpu_id}
    options |= own.options if with_gold else {"lang": None if teacher else own.lang}
    options["silver"] = Path(silver).expanduser() if silver else None
    if text or not silver:
        if (
            path := Path(text).expanduser() if text else local_copy(_text_folder(own.lang))
        ) is None:
            raise UserError(
                "there is nothing to learn from: set --vars.text, --vars.silver or both"
            )
        options |= {"text": distillation.text_files(path), "teacher": teacher or None}
        if teacher_config and not teacher:
            folder = Path("training", "teacher" if corpus == "ud" else f"{corpus}-teacher")
            options |= distillation.own_teacher(own, folder, teacher_config, teacher_steps, gpu_id)
        if not (with_gold or options["teacher"]):
            raise UserError("with_gold 0 needs --vars.teacher or --vars.teacher_config")
        # Students of one teacher share its work.
        shared = Path("corpus", "silver", f"{Path(options['teacher'] or 'common').name}.conllu")
        labelled = shared if corpus == "ud" else own.file("silver.conllu")
        options |= {"labelled": labelled, "max_words": max_words or None, "int8": bool(int8)}
    print(spacy_fastdep.train(output=output.pipeline, overwrite=True, **options), flush=True)
    if with_gold:
        steps.evaluate(own, output)


def _text_folder(lang: str) -> str:
    return "text" if lang == "en" else f"text-{lang}"


@app.command()
@friendly
def language(
    treebank: str,
    text: str,
    release: str = "",
    url: str = "",
    name: str = "",
    lang: str = "auto",
    skip_bad: int = 0,
    teacher: str = "",
    teacher_config: str = "",
    teacher_steps: int = 0,
    config: str = "fast",
    max_steps: int = 0,
    max_words: int = 0,
    int8: int = 0,
    gpu_id: int = -1,
) -> None:
    if not text:
        raise UserError("set --vars.text to a file or folder of plain text in the language")
    folder = ud.locate(treebank, release, url, ASSETS)
    corpus = Corpus(distillation.model_name(name, folder), bool(skip_bad))
    ud.convert(folder, lang, corpus)
    teaching = teacher, teacher_config, teacher_steps
    distill(
        text, "", *teaching, corpus.name, 1, config, max_steps, max_words, int8, gpu_id, corpus.name
    )
    distillation.package(corpus, folder / "LICENSE.txt")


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


if __name__ == "__main__":
    app(unquoted(sys.argv[1:]) if os.name == "nt" else None)
