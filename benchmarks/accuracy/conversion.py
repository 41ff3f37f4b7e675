"""Agreement of converted trees with GUM's and CRAFT's dependencies, and how conversion scales.

    python -m benchmarks.accuracy.conversion DATA

DATA holds trees/gum/{const,dep} and trees/craft/{penn,conllu}.
"""

import argparse
import tempfile
import time
import tracemalloc
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from pathlib import Path

from spacy_fastdep.files.faults import Faults
from spacy_fastdep.formats.conllu.reader import read_conllu
from spacy_fastdep.formats.conllu.sentence import DEPREL, FORM, HEAD, UPOS, Sentence, base_relation
from spacy_fastdep.treebanks.constituency.convert import Omissions, convert_file

# scheme: (corpus, its folder of trees, its folder of dependencies)
CORPORA = {"ud": ("gum", "const", "dep"), "clear": ("craft", "penn", "conllu")}


@dataclass
class Agreement:
    """Counts every word, punctuation too. LAS ignores subtypes, as CoNLL 2018 does."""

    n_sentences: int = 0
    n_matched: int = 0
    n_words: int = 0
    n_heads: int = 0
    n_labelled: int = 0
    n_tags: int = 0

    def add(self, converted: Sentence, gold: Sentence) -> None:
        self.n_matched += 1
        for ours, theirs in zip(converted.words, gold.words, strict=True):
            same_label = base_relation(ours[DEPREL]) == base_relation(theirs[DEPREL])
            self.n_words += 1
            self.n_heads += ours[HEAD] == theirs[HEAD]
            self.n_labelled += ours[HEAD] == theirs[HEAD] and same_label
            self.n_tags += ours[UPOS] == theirs[UPOS]

    @property
    def uas(self) -> float:
        return 100 * self.n_heads / self.n_words

    @property
    def las(self) -> float:
        return 100 * self.n_labelled / self.n_words

    @property
    def matched_share(self) -> float:
        return 100 * self.n_matched / self.n_sentences


def documents(data: Path, scheme: str, *, held_out: bool) -> list[tuple[Path, Path]]:
    """Pairs of trees and dependencies. Every third document in sorted order is held out."""
    corpus, trees, dependencies = CORPORA[scheme]
    folder = data / "trees" / corpus
    return [
        (path, folder / dependencies / f"{path.stem}.conllu")
        for number, path in enumerate(sorted((folder / trees).iterdir()), 1)
        if (number % 3 == 0) == held_out
    ]


def matching_sentences(
    converted: list[Sentence], gold: list[Sentence]
) -> Iterator[tuple[Sentence, Sentence]]:
    matcher = SequenceMatcher(None, _spellings(converted), _spellings(gold), autojunk=False)
    for ours, theirs, size in matcher.get_matching_blocks():
        yield from zip(converted[ours : ours + size], gold[theirs : theirs + size], strict=True)


def _spellings(sentences: list[Sentence]) -> list[tuple[str, ...]]:
    return [tuple(row[FORM] for row in sentence.words) for sentence in sentences]


def measure_agreement(pairs: list[tuple[Path, Path]], scheme: str) -> Agreement:
    agreement = Agreement()
    for trees, dependencies in pairs:
        gold = list(read_conllu(dependencies, Faults(), one_root=False))
        converted = list(convert_file(trees, scheme, Faults(), Omissions()))
        agreement.n_sentences += len(gold)
        for pair in matching_sentences(converted, gold):
            agreement.add(*pair)
    return agreement


def print_agreement(data: Path) -> None:
    print("scheme  corpus  part         documents   words  matched    UAS    LAS   UPOS")
    for scheme, (corpus, _, _) in CORPORA.items():
        for part, held_out in (("development", False), ("held out", True)):
            pairs = documents(data, scheme, held_out=held_out)
            found = measure_agreement(pairs, scheme)
            print(
                f"{scheme:7} {corpus:7} {part:12} {len(pairs):9} {found.n_words:7,} "
                f"{found.matched_share:7.1f}% {found.uas:6.2f} {found.las:6.2f} "
                f"{100 * found.n_tags / found.n_words:6.2f}"
            )


def count_words(path: Path) -> int:
    return sum(len(sentence.rows) for sentence in convert_file(path, "ud", Faults(), Omissions()))


def print_scaling(data: Path) -> None:
    sample = documents(data, "clear", held_out=False)[0][0]
    text = sample.read_text(encoding="utf-8")
    count_words(sample)  # fills the rule tables' caches
    print("layout         copies   words  CPU seconds  peak MB")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "trees.mrg")
        for layout, unit in (("tree a line", text), ("one line", text.replace("\n", " "))):
            for copies in (1, 10):
                path.write_text(unit * copies, encoding="utf-8")
                start = time.process_time()
                n_words = count_words(path)
                seconds = time.process_time() - start
                tracemalloc.start()  # in a run of its own, as tracing is slow
                count_words(path)
                peak = tracemalloc.get_traced_memory()[1] / 1e6
                tracemalloc.stop()
                print(f"{layout:14} {copies:6} {n_words:7,} {seconds:12.2f} {peak:8.2f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="the folder that holds trees/")
    data_folder = parser.parse_args().data
    print_agreement(data_folder)
    print()
    print_scaling(data_folder)
