"""Each language's default model from raw text, beside spaCy's English parser.

    python -m benchmarks.speed.language_speed WIKIPEDIA.txt.xz --peer SPACY_PIPELINE [LANG...]

FASTDEP_DATA must name the folder of the recipes' data. A model reads a sample of its recipe's
text, in the recipe's proportions. Every run is a first pass in a new process, on one thread.
"""

import argparse
import os
from pathlib import Path
from statistics import median

from benchmarks.recipes import recipe_of
from benchmarks.speed.raw_speed import (
    PARAGRAPHS_A_CALL,
    in_new_process,
    parser_parse,
    peer_speed,
    read_paragraphs,
)
from spacy_fastdep import pretrained
from spacy_fastdep.recipes import passages

CHARACTERS, ROUNDS = 6_000_000, 2


def text_of(name: str) -> list[str]:
    recipe = recipe_of(name)
    return passages.sample(recipe.text, CHARACTERS, set(), recipe.max_file_words)


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    arguments.add_argument("english", type=Path, help="the peer's text")
    arguments.add_argument("langs", nargs="*", default=list(pretrained.DEFAULTS), metavar="LANG")
    arguments.add_argument("--peer", required=True)
    args = arguments.parse_intermixed_args()
    os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1")
    texts = {name: text_of(name) for name in map(pretrained.DEFAULTS.get, args.langs)}
    speeds: dict[str, list[float]] = {name: [] for name in texts}

    def run_ours() -> None:
        for name in [*texts] * ROUNDS:
            speeds[name].append(in_new_process(parser_parse, name, PARAGRAPHS_A_CALL, texts[name]))

    run_ours()
    peer = peer_speed(args.peer, False, read_paragraphs(args.english))
    run_ours()
    print("| model | words a second | × spaCy's English parser |\n|---|---|---|")
    for name, found in speeds.items():
        print(f"| `{name}` | {round(median(found), -3):,.0f} | {median(found) / peer:.0f} |")


if __name__ == "__main__":
    main()
