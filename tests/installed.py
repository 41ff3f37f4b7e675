"""Checks an installed copy, in an environment without extras. Run it from outside the checkout."""

import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import spacy

import spacy_fastdep
from spacy_fastdep.pretrained import LANGUAGES
from spacy_fastdep.runtime.engine.cpu.instruction_sets import supported_kernels

TEXT = "She reads books."
# Each has three words and a stop, of which this one is the root.
SENTENCES = {
    "en": (TEXT, "reads"),
    "fr": ("Elle aime Paris.", "aime"),
    "pt": ("Ela comprou livros.", "comprou"),
    "ja": ("本を読む。", "読む"),
}


def main() -> None:
    assert Path(spacy_fastdep.__file__).is_relative_to(sys.prefix), spacy_fastdep.__file__
    assert not [name for name in ("cupy", "dask", "torch") if find_spec(name)]

    nlp = spacy.blank("en")
    nlp.add_pipe("fast_dep")
    assert [token.dep_ for token in nlp(TEXT)] == ["nsubj", "ROOT", "obj", "punct"]

    for model, lang in LANGUAGES.items():
        text, root = SENTENCES[lang]
        command = [sys.executable, "-m", "spacy_fastdep", "parse", "-", "--model", model]
        conllu = subprocess.check_output(command, input=text, encoding="utf-8")
        rows = [line.split("\t") for line in conllu.splitlines() if "\t" in line]
        assert len(rows) == 4 and [row[1] for row in rows if row[6] == "0"] == [root], conllu
    print(f"ok: spaCy {spacy.__version__}, kernels {', '.join(supported_kernels())}")


if __name__ == "__main__":
    main()
