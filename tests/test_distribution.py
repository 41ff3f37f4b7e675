"""What is shipped works away from the checkout: our wheel, and pipelines that need it."""

import os
import shutil
import zipfile
from importlib import metadata
from pathlib import Path

import pytest
import spacy
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from support import toy
from support.commands import python

CHECKOUT = Path(__file__).parents[1]


def files_in(root: Path, pattern: str) -> set[Path]:
    return {path.relative_to(root) for path in (root / "spacy_fastdep").rglob(pattern)}


@pytest.mark.slow
def test_a_wheel_built_from_the_sdist_parses_and_trains(tmp_path):
    source = tmp_path / "source"
    source.mkdir()
    for name in ("pyproject.toml", "setup.py", "MANIFEST.in", "README.md", "LICENSE"):
        shutil.copy(CHECKOUT / name, source)
    for name in ("spacy_fastdep", "configs", "LICENSES"):
        shutil.copytree(CHECKOUT / name, source / name, ignore=shutil.ignore_patterns("*.so"))
    if (generated := CHECKOUT / "build" / "cython").exists():
        # This saves time on the sdist. The wheel's build still starts from that alone.
        shutil.copytree(generated, source / "build" / "cython")
    python("-m", "build", "--no-isolation", "--outdir", tmp_path, source)
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(tmp_path / "site")
    assert next(tmp_path.glob("*.whl")).stat().st_size < 60e6
    for pattern in ("py.typed", "*.pyi", "*.cu", "*.cuh", "*.npz", "*.json"):
        assert files_in(tmp_path / "site", pattern) == files_in(source, pattern)
    (info,) = (tmp_path / "site").glob("*.dist-info")
    for name in metadata.Distribution.at(info).metadata["License-Expression"].split(" AND "):
        text = "LICENSE" if name == "MIT" else f"LICENSES/{name}.txt"
        assert (info / "licenses" / text).read_bytes() == (CHECKOUT / text).read_bytes()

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
        print("module", module.__file__)
"""
    train = ["train", treebank, "--dev", treebank, "--lang", "xx", "--max-steps", 2, "-o", "model"]
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    label, *lines = python("-c", script, *train, cwd=tmp_path, env=environment).stdout.splitlines()
    files = [line.removeprefix("module ") for line in lines if line.startswith("module ")]
    assert label == "nsubj" and (tmp_path / "model" / "fast_dep" / "network.npz").exists()
    assert files and all(Path(file).is_relative_to(tmp_path / "site") for file in files)


@pytest.mark.slow
def test_spacy_package_makes_a_wheel_that_asks_for_this_one(tmp_path: Path) -> None:
    text = "She reads books. He writes them."
    nlp = spacy.blank("en")
    nlp.add_pipe("fast_dep", config={"pretrained": "en_ewt_accurate"})
    nlp.to_disk(tmp_path / "saved")
    python("-m", "spacy", "package", "saved", ".", "--name", "own", "--build", "none", cwd=tmp_path)
    python("-m", "build", "--no-isolation", "--wheel", "-o", ".", "en_own-0.0.0", cwd=tmp_path)
    site = tmp_path / "site"
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(site)

    requirements = map(Requirement, metadata.Distribution.at(next(site.glob("*-info"))).requires)
    versions = {canonicalize_name(each.name): each.specifier for each in requirements}
    assert metadata.version("spacy-fastdep") in versions["spacy-fastdep"]

    script = "import spacy, sys; print(spacy.load('en_own')(sys.argv[1]).to_json())"
    assert python("-c", script, text, cwd=site).stdout.strip() == str(nlp(text).to_json())
