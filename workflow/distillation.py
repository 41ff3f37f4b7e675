"""The `distill` and `language` workflows, which turn their variables into a call of `train`."""

import re
import shutil
import tempfile
from pathlib import Path
from typing import Any

import spacy_fastdep
from spacy_fastdep.errors import UserError
from spacy_fastdep.pipeline.loading import pipeline_language
from spacy_fastdep.progress import say
from spacy_fastdep.treebanks.inputs import visible_files

from .corpus import Corpus, split_files
from .steps import run_module

VERSION, TEACHER_BEAM = "1.0.0", 4
_ABOUT_THE_TEXT = re.compile(r"^(licen[cs]e|copying|readme)(\b|_)|\.md$", re.IGNORECASE)


def text_files(path: Path) -> list[Path]:
    """A folder's licences and notes are not its text."""
    files = [path] if path.exists() else []
    if path.is_dir():
        files = [file for file in visible_files(path) if not _ABOUT_THE_TEXT.search(file.name)]
    if not files:
        raise UserError(f"{path} is no text file, nor a folder with any")
    return files


def own_teacher(
    corpus: Corpus, folder: Path, config: str, steps: int, gpu_id: int
) -> dict[str, Any]:
    """The options for a teacher that is trained on the corpus. An earlier run's work is reused."""
    options = {"config": config, "max_steps": steps, "gpu_id": gpu_id, "overwrite": True}
    print(spacy_fastdep.train(**corpus.options, output=folder, **options), flush=True)
    return {"teacher": folder, "beam": TEACHER_BEAM}


def model_name(given: str, treebank: Path) -> str:
    """Such as fr_sequoia_distilled, for a treebank with the file fr_sequoia-ud-train.conllu."""
    if given and not re.fullmatch(r"[a-z]+_[a-z0-9_]*[a-z0-9]", given):
        raise UserError(f"name must be like fr_news, in lower-case ASCII, not {given!r}")
    files = split_files(treebank)["train"]
    own = re.match(r"[a-z]+(_[a-z0-9]+)?", files[0].name.lower()) if files else None
    return given or f"{own[0] if own else 'xx'}_distilled"


def package(corpus: Corpus, licence: Path) -> None:
    name = corpus.name.partition("_")[2]
    whole = f"{pipeline_language(str(corpus.pipeline))}_{name}"
    wheel = Path("packages", f"{whole}-{VERSION}-py3-none-any.whl")
    with tempfile.TemporaryDirectory() as folder:
        copy = shutil.copytree(corpus.pipeline, Path(folder, "pipeline"))
        if licence.exists():
            shutil.copyfile(licence, copy / "LICENSE")
        options = "--name", name, "--version", VERSION, "--build", "wheel"
        run_module("spacy", "package", copy, folder, *options, capture=True)
        wheel.parent.mkdir(exist_ok=True)
        shutil.move(next(Path(folder).glob("*/dist/*.whl")), wheel)
    say(f'Install it with `pip install {wheel}`, and open it with spacy.load("{whole}").')
