"""The `language` workflow: from a treebank and plain text to a packaged student."""

import re
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path

from spacy_fastdep.cli.train_config import read_config
from spacy_fastdep.errors import UserError
from spacy_fastdep.pipeline.loading import pipeline_language
from spacy_fastdep.progress import say
from spacy_fastdep.storage.folders import fingerprint

from . import ud
from .corpus import Corpus, split_files
from .distillation import text_files
from .resuming import run_once
from .steps import run_module

VERSION, TEACHER_BEAM = "1.0.0", 4


@dataclass
class Recipe:
    """The workflow's variables, which `docs/workflows.md` explains."""

    text: str
    name: str
    lang: str
    skip_bad: int
    teacher: str
    teacher_config: str
    teacher_steps: int
    config: str
    max_steps: int
    max_words: int
    int8: int
    gpu_id: int


def make(treebank: Path, recipe: Recipe) -> None:
    if not recipe.text:
        raise UserError("set --vars.text to a file or folder of plain text in the language")
    texts = text_files(Path(recipe.text).expanduser())
    # Found before the teacher is trained, and not after.
    config = read_config(recipe.config).to_str()
    sources = [path for paths in split_files(treebank).values() for path in paths]
    corpus = Corpus(_name(recipe.name, treebank), bool(recipe.skip_bad))
    run_once(
        "the conversion",
        corpus.file("lang.txt"),
        sources,
        [recipe.lang, recipe.skip_bad],
        lambda: ud.convert(treebank, recipe.lang, corpus),
    )
    gold, dev, test = (corpus.file(f"{split}.conllu") for split in ("train", "dev", "test"))
    teacher = recipe.teacher or _own_teacher(corpus, recipe)

    options = ["--lang", corpus.lang, "--max-steps", recipe.max_steps, *["--int8"] * recipe.int8]
    options += ["--max-words", recipe.max_words, "--labelled", corpus.file("silver.conllu")]
    options += [] if recipe.teacher else ["--beam", TEACHER_BEAM]
    run_once(
        "the student",
        corpus.pipeline,
        [gold, dev, *texts],
        [options, config, fingerprint(teacher)],
        lambda: run_module(
            *("spacy_fastdep", "distill", "--teacher", teacher, "--gold", gold, "--dev", dev),
            *(*options, "--config", recipe.config, "--gpu-id", recipe.gpu_id, "--text", *texts),
            *("-o", corpus.pipeline, "--overwrite"),
        ),
    )

    scores = Path("metrics", corpus.name, "raw.txt")
    run_once("the scores", scores, [test, corpus.pipeline], [], lambda: _score(corpus, scores))
    print(f"On the test set, from raw text:\n{scores.read_text()}", flush=True)

    package = f"{pipeline_language(str(corpus.pipeline))}_{corpus.name.partition('_')[2]}"
    wheel = Path("packages", f"{package}-{VERSION}-py3-none-any.whl")
    licence = treebank / "LICENSE.txt"
    run_once(
        "the wheel",
        wheel,
        [corpus.pipeline, licence],
        [],
        lambda: _package(corpus.pipeline, package, licence, wheel),
    )
    say(f'Install it with `pip install {wheel}`, and open it with spacy.load("{package}").')


def _name(given: str, treebank: Path) -> str:
    """Such as fr_sequoia_distilled, for a treebank with the file fr_sequoia-ud-train.conllu."""
    if given and not re.fullmatch(r"[a-z]+_[a-z0-9_]*[a-z0-9]", given):
        raise UserError(f"name must be like fr_news, in lower-case ASCII, not {given!r}")
    files = split_files(treebank)["train"]
    own = re.match(r"[a-z]+(_[a-z0-9]+)?", files[0].name.lower()) if files else None
    return given or f"{own[0] if own else 'xx'}_distilled"


def _own_teacher(corpus: Corpus, recipe: Recipe) -> str:
    folder = corpus.pipeline.with_name(f"{corpus.name}-teacher")
    gold, dev = corpus.file("train.conllu"), corpus.file("dev.conllu")
    options = ["--lang", corpus.lang, "--max-steps", recipe.teacher_steps]
    run_once(
        "the teacher",
        folder,
        [gold, dev],
        [options, read_config(recipe.teacher_config).to_str()],
        lambda: run_module(
            *("spacy_fastdep", "train", gold, "--dev", dev, "--config", recipe.teacher_config),
            *(*options, "--gpu-id", recipe.gpu_id, "-o", folder, "--overwrite"),
        ),
    )
    return str(folder)


def _score(corpus: Corpus, scores: Path) -> None:
    given = corpus.file("test.conllu"), "--raw", "-m", corpus.pipeline
    scores.parent.mkdir(parents=True, exist_ok=True)
    scores.write_text(run_module("spacy_fastdep", "evaluate", *given, capture=True))


def _package(pipeline: Path, package: str, licence: Path, wheel: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        copy = shutil.copytree(pipeline, Path(folder, "pipeline"))
        if licence.exists():
            shutil.copyfile(licence, copy / "LICENSE")
        options = "--name", package.partition("_")[2], "--version", VERSION, "--build", "wheel"
        run_module("spacy", "package", copy, folder, *options, capture=True)
        wheel.parent.mkdir(exist_ok=True)
        shutil.move(next(Path(folder).glob("*/dist/*.whl")), wheel)
