"""Cuts a small treebank out of some CoNLL-U files, for those that come without a training set.

    python -m benchmarks.accuracy.cut_treebank FILE... -o FOLDER

The sentences keep their order. The first make train.conllu, a third of the rest dev.conllu, and the
others test.conllu.
"""

import argparse
import re
from itertools import accumulate
from pathlib import Path

from xopen import xopen


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    arguments.add_argument("files", type=Path, nargs="+")
    arguments.add_argument("--output", "-o", type=Path, required=True)
    arguments.add_argument("--words", type=int, default=19_000, help="in the training set")
    args = arguments.parse_args()
    sentences = []
    for path in args.files:
        with xopen(path, encoding="utf-8") as stream:
            sentences += stream.read().strip().split("\n\n")
    totals = accumulate(len(re.findall(r"^\d+\t", one, re.MULTILINE)) for one in sentences)
    n_train = sum(total <= args.words for total in totals)
    dev_end = n_train + (len(sentences) - n_train) // 3
    parts = sentences[:n_train], sentences[n_train:dev_end], sentences[dev_end:]
    args.output.mkdir(parents=True, exist_ok=True)
    for name, part in zip(("train", "dev", "test"), parts, strict=True):
        (args.output / f"{name}.conllu").write_text("".join(f"{one}\n\n" for one in part), "utf-8")


if __name__ == "__main__":
    main()
