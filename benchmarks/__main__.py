"""Runs the headline benchmarks, one after another, in about ten minutes.

    python -m benchmarks --peer SPACY_PIPELINE

FASTDEP_DATA must name the folder of the recipes' data. Nothing else should be running.
"""

import argparse
import os
import subprocess
import sys
from pathlib import Path


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    arguments.add_argument("--peer", required=True, help="spaCy's parser, trained on EWT")
    peer, data = ("--peer", arguments.parse_args().peer), Path(os.environ.get("FASTDEP_DATA", ""))
    text, test = data / "text/wikipedia.txt.xz", data / "ud/UD_English-EWT/en_ewt-ud-test.conllu"
    if not text.is_file():
        raise SystemExit(f"error: {text} is missing: set FASTDEP_DATA to the folder of the data")
    models = "--model", "en_ewt_fast", "--model", "en_ewt_accurate", "--rounds", 1
    plot = "--test", test, "--plot", "docs/images/frontier.png"
    for name, *options in [
        ("speed.raw_speed", text, *peer, *models, *plot),
        ("speed.language_speed", text, *peer),
        ("speed.threads", text),
        ("speed.language_choice", text, "en"),
        ("accuracy.language_table",),
    ]:
        print(f"\n== {name}", flush=True)
        subprocess.run([sys.executable, "-m", f"benchmarks.{name}", *map(str, options)], check=True)


if __name__ == "__main__":
    main()
