"""A converted corpus under `corpus/`, and the places of what is made from it."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from spacy_fastdep.cli.convert import write_treebank
from spacy_fastdep.errors import UserError
from spacy_fastdep.files.faults import Faults
from spacy_fastdep.files.lines import content_suffix
from spacy_fastdep.formats.conllu.reader import DDR_SUFFIXES, SUFFIXES, read_conllu
from spacy_fastdep.formats.conllu.sentence import Sentence
from spacy_fastdep.progress import Progress, reported_faults, say
from spacy_fastdep.treebanks.inputs import TreebankReader

SPLITS = ("train", "dev", "test")
# A treebank with no dev set gives up one training sentence in this many.
DEV_INTERVAL = 10
SENTENCES_PER_DOC = 10

Splits = Mapping[str, list[Path]]


def split_files(folder: Path) -> Splits:
    """The folder's own dependency files, by the split in their names."""
    files = sorted(
        path
        for path in folder.iterdir()
        if content_suffix(path) in SUFFIXES + DDR_SUFFIXES and not path.name.startswith(".")
    )
    return {
        split: [path for path in files if re.search(rf"(^|[-_.]){split}[-_.]", path.name.lower())]
        for split in SPLITS
    }


def report_gap(cause: str, is_allowed: bool) -> None:
    if not is_allowed:
        raise UserError(f"{cause}: complete it, or set --vars.skip_bad 1 to use what there is")
    say(f"warning: {cause}, so this is no standard split")


def find_folder(root: Path, *candidates: str) -> Iterable[Path]:
    """Those of the relative paths that exist under `root`, in any case."""
    for candidate in candidates:
        folders = [root] if root.is_dir() else []
        for part in Path(candidate).parts:
            folders = [
                child
                for folder in folders
                for child in sorted(folder.iterdir())
                if child.name.lower() == part and child.is_dir()
            ]
        yield from folders


@dataclass
class Corpus:
    name: str
    skip_bad: bool = False

    def file(self, name: str) -> Path:
        return Path("corpus", self.name, name)

    @property
    def pipeline(self) -> Path:
        return Path("training", self.name)

    @property
    def lang(self) -> str:
        if not self.file("lang.txt").exists():
            raise UserError(f"corpus/{self.name} is not complete: run {self.name}-convert first")
        return self.file("lang.txt").read_text().strip()

    @property
    def options(self) -> dict[str, Any]:
        """Those of `train` that name this corpus."""
        train, dev, test = (self.file(f"{split}.conllu") for split in SPLITS)
        return {"lang": self.lang, "treebanks": train, "dev": dev, "test": test}

    def write(self, files: Splits, lang: str, scheme: str = "ud") -> None:
        with reported_faults(self.skip_bad) as faults:
            reader = TreebankReader(faults, scheme)
            splits: dict[str, Iterable[Sentence]] = {s: reader.read(files[s]) for s in SPLITS}
            if not files["dev"]:
                say(f"There is no dev file: one training sentence in {DEV_INTERVAL} is held out.")
                train = list(splits["train"])
                splits["dev"] = train[::DEV_INTERVAL]
                del train[::DEV_INTERVAL]
                splits["train"] = train
            self._write(splits, lang)
        for omission in reader.omissions.describe():
            say(f"note: {omission}")

    def _write(self, splits: Mapping[str, Iterable[Sentence]], lang: str) -> None:
        # Written last, so that a broken run can't leave a mix of two corpora in use.
        self.file("lang.txt").unlink(missing_ok=True)
        for split in SPLITS:
            conllu, progress = self.file(f"{split}.conllu"), Progress(f"Converting {split}")
            write_treebank(progress(splits[split]), conllu, SENTENCES_PER_DOC, overwrite=True)
            if not progress.n_sentences:
                raise UserError(f"the {split} set of {self.name} has no sentences")
            sentences = read_conllu(conllu, Faults())
            write_treebank(sentences, self.file(f"{split}.spacy"), SENTENCES_PER_DOC, True)
            say(f"{conllu}: {progress.summary()}")
        self.file("lang.txt").write_text(f"{lang}\n")
