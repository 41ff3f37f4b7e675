"""The sdist builds a wheel that works away from the checkout."""

import os
import shutil
import zipfile
from pathlib import Path

from support import toy
from support.commands import python

CHECKOUT = Path(__file__).parents[1]


def test_a_wheel_built_from_the_sdist_parses_and_trains(tmp_path):
    source = tmp_path / "source"
    source.mkdir()
    for name in ("pyproject.toml", "setup.py", "MANIFEST.in", "README.md", "LICENSE"):
        shutil.copy(CHECKOUT / name, source)
    for name in ("spacy_fastdep", "configs"):
        shutil.copytree(CHECKOUT / name, source / name, ignore=shutil.ignore_patterns("*.so"))
    python(
        "-m",
        "build",
        "--no-isolation",
        "--outdir",
        tmp_path,
        source,
        env=os.environ | {"FASTDEP_DEBUG": "1"},
    )
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(tmp_path / "site")

    treebank = toy.write(tmp_path / "toy.conllu")
    script = """
import sys, spacy
from spacy_fastdep.cli.app import app
nlp = spacy.blank("en")
nlp.add_pipe("fast_dep")
print(nlp("She reads books.")[0].dep_)
app(sys.argv[1:], standalone_mode=False)
for name, module in sys.modules.items():
    if name.startswith("spacy_fastdep"):
        print(module.__file__)
"""
    train = ["train", treebank, "--dev", treebank, "--lang", "xx", "--max-steps", 2, "-o", "model"]
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    label, *files = python("-c", script, *train, cwd=tmp_path, env=environment).stdout.splitlines()
    assert label == "nsubj" and (tmp_path / "model" / "fast_dep" / "weights.npz").exists()
    assert all(Path(file).is_relative_to(tmp_path / "site") for file in files)
