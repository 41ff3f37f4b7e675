"""Checks an installed copy, in an environment without extras. Run it from outside the checkout."""

import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import spacy
from support.languages import CASES

import spacy_fastdep
from spacy_fastdep.pretrained import LANGUAGES
from spacy_fastdep.runtime.engine.cpu.instruction_sets import supported_kernels

TEXT = "She reads books."


def main() -> None:
    assert Path(spacy_fastdep.__file__).is_relative_to(sys.prefix), spacy_fastdep.__file__
    assert not [name for name in ("cupy", "dask", "torch") if find_spec(name)]

    nlp = spacy.blank("en")
    nlp.add_pipe("fast_dep")
    assert [token.dep_ for token in nlp(TEXT)] == ["nsubj", "ROOT", "obj", "punct"]

    for model, lang in LANGUAGES.items():
        text, expected = CASES[lang]
        command = [sys.executable, "-m", "spacy_fastdep", "parse", "-", "--model", model]
        conllu = subprocess.check_output(command, input=text, encoding="utf-8")
        rows = [line.split("\t") for line in conllu.splitlines() if "\t" in line]
        (root,) = (row for row in rows if row[6] == "0")
        assert f"{root[1]} {root[2]} VERB 0 root" in expected, conllu
    print(f"ok: spaCy {spacy.__version__}, kernels {', '.join(supported_kernels())}")


if __name__ == "__main__":
    main()
