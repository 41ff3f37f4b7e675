"""The steps of the `distill` workflow."""

import re
from dataclasses import dataclass
from pathlib import Path

from spacy_fastdep.errors import UserError
from spacy_fastdep.progress import say
from spacy_fastdep.treebanks.inputs import visible_files

from .assets import local_copy
from .corpus import Corpus
from .steps import run_module

OWN_TEACHER = Path("training", "teacher")
_ABOUT_THE_TEXT = re.compile(r"^(licen[cs]e|copying|readme)(\b|_)|\.md$", re.IGNORECASE)


@dataclass
class Sources:
    """The variables that say what a student learns from."""

    teacher: str
    text: str
    silver: str
    with_gold: bool

    def text_files(self) -> list[Path]:
        """Empty if there is silver data and no text is named."""
        if self.silver and not self.text:
            return []
        path = Path(self.text).expanduser() if self.text else local_copy("text")
        if path is None:
            raise UserError(
                "there is nothing to learn from: set --vars.text, --vars.silver or both"
            )
        return text_files(path)


def text_files(path: Path) -> list[Path]:
    """A folder's licences and notes are not its text."""
    files = [path] * path.exists()
    if path.is_dir():
        files = [file for file in visible_files(path) if not _ABOUT_THE_TEXT.search(file.name)]
    if not files:
        raise UserError(f"{path} is no text file, nor a folder with any")
    return files


def train_teacher(sources: Sources, config: str, gpu_id: int) -> None:
    if sources.teacher or not sources.text_files():
        say("Skipping the teacher: none has to be trained.")
    elif OWN_TEACHER.exists():
        say(f"Skipping the teacher: remove {OWN_TEACHER} to have it trained again.")
    else:
        ud = Corpus("ud")
        data = [ud.file("train.conllu"), "--dev", ud.file("dev.conllu"), "--lang", ud.lang]
        options = "--config", config, "--gpu-id", gpu_id
        run_module("spacy_fastdep", "train", *data, *options, "-o", OWN_TEACHER)


def train_student(
    sources: Sources,
    student: Corpus,
    config: str,
    max_steps: int,
    max_words: int,
    int8: bool,
    gpu_id: int,
) -> None:
    ud = Corpus("ud")
    options: list[object] = ["--config", config, "--max-steps", max_steps, "--gpu-id", gpu_id]
    if texts := sources.text_files():
        teacher = sources.teacher or OWN_TEACHER
        # Students of one teacher share its work.
        labelled = Path("corpus", "silver", f"{Path(teacher).name}.conllu")
        options += ["--teacher", teacher, "--labelled", labelled, "--max-words", max_words]
        options += ["--int8"] * int8 + ["--text", *texts]
    if sources.silver:
        options += ["--silver", Path(sources.silver).expanduser()]
    if sources.with_gold:
        options += ["--gold", ud.file("train.conllu"), "--dev", ud.file("dev.conllu")]
    if sources.with_gold or not texts:
        options += ["--lang", ud.lang]
    run_module("spacy_fastdep", "distill", *options, "-o", student.pipeline, "--overwrite")
