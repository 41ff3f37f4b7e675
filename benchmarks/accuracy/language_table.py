"""Scores each language's default model, and writes the table in docs/languages.md.

    python -m benchmarks.accuracy.language_table [LANG...]

FASTDEP_DATA must name the folder of the recipes' data. Only the named languages are measured
again. The scores are `udeval`'s, from the raw text of the recipe's test set.
"""

import argparse
import io
import os
import re
from pathlib import Path

from udtools import udeval

from benchmarks.common import read_gold
from benchmarks.recipes import recipe_of
from spacy_fastdep import Parser, pretrained
from spacy_fastdep.pretrained.credits import of_bundled
from spacy_fastdep.treebanks.raw_text import raw_paragraphs

PAGE = Path(__file__).resolve().parents[2] / "docs" / "languages.md"
MEASURES = "Words", "Sentences", "UPOS", "UFeats", "Lemmas", "LAS"
HEADER = "| language | code | default model | gold words | words | sentences | UPOS | features "
HEADER += "| lemmas | LAS | UDPipe 1's LAS | MB |"
# As its authors publish it for UD 2.5, where it had the whole training set.
UDPIPE = {
    "fr": 82.1,
    "pt": 81.9,
    "ja": 73.7,
    "de": 72.7,
    "es": 82.0,
    "zh": 58.7,
    "ru": 77.4,
    "nl": 78.2,
    "ko": 70.6,
    "sv": 78.6,
    "id": 74.6,
    "da": 76.0,
    "ro": 80.0,
    "sl": 76.4,
    "nb": 84.4,
}


def row(lang: str) -> str:
    name = pretrained.DEFAULTS[lang]
    recipe = recipe_of(name)
    n_gold = sum(len(one.words) for path in recipe.treebanks for one in read_gold(path))
    gold = [sentence for path in recipe.test for sentence in read_gold(path)]
    wanted = "".join(sentence.to_conllu() for sentence in gold)
    found = Parser.load(name).parse(raw_paragraphs(gold)).to_conllu()
    scores = udeval.evaluate(
        *(udeval.load_conllu(io.StringIO(one), "", {}) for one in (wanted, found))
    )
    cells = [
        of_bundled(name).sources[1]["name"].split()[1],
        f"`{lang}`",
        f"[`{name}`](../spacy_fastdep/pretrained/{name}/README.md)",
        f"{round(n_gold, -3):,}",
        *(f"{100 * scores[measure].f1:.2f}" for measure in MEASURES),
        str(UDPIPE.get(lang, "")),
        f"{sum(map(os.path.getsize, pretrained.folder(name).iterdir())) / 1e6:.2f}",
    ]
    return f"| {' | '.join(cells)} |"


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    arguments.add_argument("langs", nargs="*", default=list(pretrained.DEFAULTS), metavar="LANG")
    langs, page = arguments.parse_args().langs, PAGE.read_text("utf-8")
    (old,) = re.findall(r"^\| language \| code .*\n(?:\|.*\n)+", page, re.M)
    rows = {line.split("`")[1]: line for line in old.splitlines()[2:]}
    rows |= {lang: row(lang) for lang in langs}
    lines = [HEADER, "|---" * (HEADER.count("|") - 1) + "|", *map(rows.get, pretrained.DEFAULTS)]
    table = "".join(f"{line}\n" for line in lines if line)
    PAGE.write_text(page.replace(old, table), "utf-8")
    print(table)


if __name__ == "__main__":
    main()
