"""What a model is to be made from, and how. `docs/training.md` explains each option."""

import os
from dataclasses import dataclass, field, fields
from difflib import get_close_matches
from importlib import resources
from pathlib import Path
from typing import Any

from .. import pretrained
from ..errors import UserError
from ..files.outputs import check_output_file, check_output_pipeline, refuse_inputs_as_outputs
from ..storage.folders import resolved

# In words. The common teacher is over ten times as slow as most pipelines.
MAX_WORDS, MAX_WORDS_OF_COMMON_TEACHER = 10_000_000, 1_000_000
_RANGES = {"beam": (1, 32), "silver_weight": (1, 100), "bits": (2, 8), "gpu_id": (-1, 1 << 10)}
_RANGES |= {"max_steps": (0, 1 << 40), "max_words": (1, 1 << 40), "max_file_words": (1, 1 << 40)}
_RANGES |= {"max_teacher_words": (1, 1 << 40)}


def bundled_configs() -> dict[str, Any]:
    files = resources.files("spacy_fastdep.configs").iterdir()
    return {file.name.removesuffix(".cfg"): file for file in files if file.name.endswith(".cfg")}


@dataclass
class Recipe:
    output: Path
    treebanks: list[Path] = field(default_factory=list)
    dev: list[Path] = field(default_factory=list)
    test: list[Path] = field(default_factory=list)
    text: list[Path] = field(default_factory=list)
    silver: list[Path] = field(default_factory=list)
    entities: list[Path] = field(default_factory=list)
    tokenized: list[Path] = field(default_factory=list)
    phrases: list[Path] = field(default_factory=list)
    lexicon: list[Path] = field(default_factory=list)
    labelled: Path | None = None
    lang: str | None = None
    config: str = "fast"
    base: str | None = None
    teacher: str | None = None
    vectors: str | None = None
    beam: int | None = None
    max_words: int | None = None
    max_file_words: int | None = None
    max_teacher_words: int | None = None
    max_steps: int = 0
    silver_weight: int = 1
    bits: int = 8
    gpu_id: int = -1
    ignore_entities: bool = False
    lookups: bool = False
    spacy_lemmatizer: bool = False
    int8: bool = False
    overwrite: bool = False
    skip_bad: bool = False

    @classmethod
    def of(cls, options: dict[str, Any]) -> "Recipe":
        """From a user's values. None stands for the default."""
        types = {one.name: one.type for one in fields(cls)}
        for name in sorted(options.keys() - types.keys()):
            known = get_close_matches(name, types, 1) or types
            raise UserError(f"there is no option {name!r}: try {', '.join(known)}")
        if options.get("output") is None:
            raise UserError("--output is needed: the folder to save the pipeline in")
        given = {name: value for name, value in options.items() if value is not None}
        return cls(**{name: _read(name, types[name], value) for name, value in given.items()})

    @property
    def word_limit(self) -> int:
        return self.max_words or (MAX_WORDS if self.teacher else MAX_WORDS_OF_COMMON_TEACHER)

    @property
    def is_distilled(self) -> bool:
        return bool(self.text or self.silver)

    @property
    def labelled_file(self) -> Path:
        return self.labelled or self.beside_output("silver.conllu")

    def beside_output(self, suffix: str) -> Path:
        folder = self.output.resolve()
        return folder.with_name(f"{folder.name}.{suffix}")

    def check(self) -> None:
        """Finds what it can before any long work."""
        of_teacher = self.int8 or self.labelled or self.max_words or self.max_file_words
        has_trees = self.treebanks or self.silver or self.teacher or (self.base and self.entities)
        for is_wrong, cause in [
            (self.teacher and not self.text, "--teacher needs --text for it to label"),
            (
                self.text and not (self.teacher or self.treebanks),
                "--text needs a treebank to adapt the common teacher to, or else --teacher. "
                "Name the treebank before --text, as all that follows that option is text",
            ),
            (
                not has_trees,
                "there are no trees to learn from: give a treebank, --teacher and --text, "
                "--silver, or --from and --entities",
            ),
            (
                self.base
                and (self.lexicon or self.lookups or self.spacy_lemmatizer or self.phrases),
                "--from keeps the model's tokenizer and its ways of finding lemmas, so it takes no "
                "--lexicon, --lookups, --spacy-lemmatizer or --phrases",
            ),
            (
                self.tokenized and not (self.treebanks or self.is_distilled),
                "--tokenized needs a treebank, --text or --silver",
            ),
            (
                self.max_teacher_words and (self.teacher or not self.text),
                "--max-teacher-words is for the common teacher: give --text, and no --teacher",
            ),
            (self.beam and not self.teacher, "--beam needs --teacher"),
            (
                of_teacher and not self.text,
                "--int8, --labelled, --max-words and --max-file-words need --text",
            ),
            (self.int8 and self.gpu_id >= 0, "--int8 is for the CPU: leave it or --gpu-id out"),
        ]:
            if is_wrong:
                raise UserError(cause)
        self._check_outputs()

    def _check_outputs(self) -> None:
        held_out = self.beside_output("held-out.conllu") if self.is_distilled else None
        labelled = self.labelled_file.resolve() if self.text else None
        # The base is left out, since fine-tuning in place is an update.
        read = [path for value in vars(self).values() if isinstance(value, list) for path in value]
        named = (self.config, bundled_configs()), (self.teacher, pretrained.LANGUAGES)
        read += [Path(name) for name, bundled in named if name and name not in bundled]
        refuse_inputs_as_outputs(read, [self.output, held_out, labelled])
        check_output_pipeline(self.output, self.overwrite)
        check_output_file(held_out, self.overwrite)
        if labelled and (self.output.resolve() in labelled.parents or labelled == held_out):
            raise UserError(f"--labelled can't be {labelled}: name a file outside the model's own")
        if labelled and labelled.suffix.lower() != ".conllu":
            raise UserError(
                f"--labelled must name an uncompressed .conllu file, not {labelled.name}"
            )


def _read(name: str, kind: Any, value: Any) -> Any:
    is_path = isinstance(value, str | os.PathLike)
    if kind == list[Path]:
        paths = list(value) if hasattr(value, "__iter__") and not is_path else [value]
        return [_read(name, Path, path) for path in paths]
    if name in _RANGES:
        low, high = _RANGES[name]
        if type(value) is not int or not low <= value <= high:
            raise UserError(f"{name} must be a whole number from {low} to {high:,}, not {value!r}")
        return value
    if kind is bool:
        if not isinstance(value, bool):
            raise UserError(f"{name} must be true or false, not {value!r}")
        return value
    if not is_path:
        raise UserError(f"{name} must be a name or a path, not {value!r}")
    if kind in (Path, Path | None):
        return Path(value)
    if not isinstance(value, str):
        return os.path.abspath(value)
    return resolved(value) if name in ("base", "teacher") else value
