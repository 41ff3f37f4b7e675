"""Accuracy from raw text: the UD project's scorer, on what `parse` makes of a test set's text.

DATA holds ud/UD_English-EWT and trees/gum/dep. Each --train names another treebank in its ud/, on
which `train` is run with no options.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

from udtools import udeval

from benchmarks.common import read_gold
from spacy_fastdep import pretrained
from spacy_fastdep.treebanks.raw_text import raw_paragraphs

MEASURES = ("Tokens", "Words", "Sentences", "UPOS", "UFeats", "Lemmas", "UAS", "LAS")


def fastdep(*arguments: object) -> None:
    command = [sys.executable, "-m", "spacy_fastdep", *map(str, arguments)]
    if (result := subprocess.run(command, capture_output=True, text=True)).returncode:
        raise SystemExit(result.stderr)


def split_of(treebank: Path, split: str) -> Path:
    if not (found := sorted(treebank.glob(f"*-{split}.conllu*"))):
        raise SystemExit(f"{treebank} has no {split} set")
    return found[0]


def report(name: str, files: list[Path], work: Path, *options: object) -> None:
    sentences = [sentence for file in files for sentence in read_gold(file)]
    gold, text, parsed = (work / name for name in ("gold.conllu", "text.txt", "parsed.conllu"))
    gold.write_text("".join(sentence.to_conllu() for sentence in sentences), "utf-8")
    text.write_text("\n\n".join(raw_paragraphs(sentences)), "utf-8")
    fastdep("parse", text, "-o", parsed, "--overwrite", *options)
    scores = udeval.evaluate(*(udeval.load_conllu_file(str(path)) for path in (gold, parsed)))
    found = scores["Sentences"]
    missed, wrong = found.gold_total - found.correct, found.system_total - found.correct
    figures = "".join(f"{100 * scores[measure].f1:>10.2f}" for measure in MEASURES)
    print(f"{name:44}{figures}{missed:>8}{wrong:>8}", flush=True)


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("data", type=Path)
    arguments.add_argument("--model", action="append", help="default: the bundled UD models")
    arguments.add_argument("--train", action="append", default=[], help="a treebank's name")
    args = arguments.parse_args()
    english = {
        "EWT": [split_of(args.data / "ud" / "UD_English-EWT", "test")],
        # The segmenter and the tokenizer may learn from the other two thirds.
        "GUM": sorted((args.data / "trees" / "gum" / "dep").glob("*.conllu"))[::3],
    }
    print(f"{'':44}{''.join(f'{name:>10}' for name in MEASURES)}{'missed':>8}{'wrong':>8}")
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        for model in args.model or pretrained.EWT:
            for name, files in english.items():
                report(f"{name}, {model}", files, work, "--model", model)
                with_spacy = "--model", model, "--tokenizer", "spacy"
                report(f"{name}, {model}, spaCy's tokens", files, work, *with_spacy)
        for name in args.train:
            train, dev, test = (
                split_of(args.data / "ud" / name, s) for s in ("train", "dev", "test")
            )
            lang = train.name.partition("_")[0]
            fastdep("train", train, "--dev", dev, "--lang", lang, "-o", work / name)
            report(name, [test], work, "--model", work / name)


if __name__ == "__main__":
    main()
