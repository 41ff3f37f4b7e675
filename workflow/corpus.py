"""A converted corpus under `corpus/`, and the places of what is made from it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from spacy_fastdep.cli.console import Progress, say
from spacy_fastdep.cli.convert import write_treebank
from spacy_fastdep.cli.train import SENTENCES_PER_DOC
from spacy_fastdep.errors import UserError
from spacy_fastdep.treebanks.conllu_reader import read_conllu
from spacy_fastdep.treebanks.faults import Faults
from spacy_fastdep.treebanks.sentence import Sentence

SPLITS = ("train", "dev", "test")


@dataclass
class Corpus:
    name: str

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

    def write(self, splits: Mapping[str, Iterable[Sentence]], lang: str) -> None:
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
