"""What detecting the language costs: `Parser.load("auto")` against the model that it chooses.

    python -m benchmarks.speed.language_choice FILE LANG

Each line of the file is a text. Each pass loads a new parser, so that no word has been seen before.
Loading is not timed, so the models and detectors that stray texts need are loaded first.
"""

import argparse
import time
from collections import Counter
from pathlib import Path
from statistics import median

from spacy_fastdep import Parser
from spacy_fastdep.files.lines import read_lines

ROUNDS, TEXTS_A_CALL = 5, 10_000


def seconds(model: str, langs: list[str], texts: list[str]) -> float:
    parser = Parser.load(model)
    parser.parse([""] * len(langs), langs=langs if model == "auto" else None)
    started = time.perf_counter()
    for first in range(0, len(texts), TEXTS_A_CALL):
        parser.parse(texts[first : first + TEXTS_A_CALL])
    return time.perf_counter() - started


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    arguments.add_argument("file", type=Path)
    arguments.add_argument("lang")
    args = arguments.parse_args()
    texts = list(read_lines(args.file))
    found = Counter(Parser.load("auto").parse(texts).to_arrow()["lang"].to_pylist())
    print(", ".join(f"{lang} {count:,}" for lang, count in found.most_common()))
    ratios = [
        seconds(args.lang, [*found], texts) / seconds("auto", [*found], texts)
        for _ in range(ROUNDS)
    ]
    print(f"Detection costs {100 * (1 - median(ratios)):.0f}% of the speed.")


if __name__ == "__main__":
    main()
