"""Checks an installed copy, in an environment without extras. Run it from outside the checkout."""

import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import spacy

import spacy_fastdep
from spacy_fastdep.engine.cpu.instruction_sets import supported_kernels
from spacy_fastdep.pretrained import LANGUAGES

TEXT = "She reads books."


def main() -> None:
    assert Path(spacy_fastdep.__file__).is_relative_to(sys.prefix), spacy_fastdep.__file__
    assert not [name for name in ("cupy", "dask", "torch") if find_spec(name)]

    nlp = spacy.blank("en")
    nlp.add_pipe("fast_dep")
    assert [token.dep_ for token in nlp(TEXT)] == ["nsubj", "ROOT", "obj", "punct"]

    for model in LANGUAGES:
        command = [sys.executable, "-m", "spacy_fastdep", "parse", "-", "--model", model]
        conllu = subprocess.check_output(command, input=TEXT, text=True)
        heads = [line.split("\t")[6] for line in conllu.splitlines() if "\t" in line]
        assert heads == ["2", "0", "2", "2"], conllu
    print(f"ok: spaCy {spacy.__version__}, kernels {', '.join(supported_kernels())}")


if __name__ == "__main__":
    main()
