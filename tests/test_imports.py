"""What imports what: the contracts of pyproject.toml in Cython, and the entry points' weight."""

import re
import shutil
from importlib import metadata
from pathlib import Path

import pytest
from support.commands import python

CHECKOUT = Path(__file__).parents[1]
IMPORT = re.compile(r"^ *((?:from [\w.]+ )?c?import (?:\([^)]*\)|.+))", re.MULTILINE)
LINT = "from importlinter.cli import lint_imports_command as lint; lint(['--no-cache'])"


@pytest.fixture
def package(tmp_path: Path) -> Path:
    """A copy in which each Cython file's imports are a module that import-linter can read."""
    shutil.copy(CHECKOUT / "pyproject.toml", tmp_path)
    copy = tmp_path / "spacy_fastdep"
    unread = shutil.ignore_patterns("*.so", "*.pyd", "*.npz", "*.json", "__pycache__")
    shutil.copytree(CHECKOUT / copy.name, copy, ignore=unread)
    return copy


def broken_contracts(package: Path) -> list[str]:
    for source in [*package.rglob("*.pyx"), *package.rglob("*.pxd")]:
        with source.with_suffix(".py").open("a", encoding="utf8") as module:
            for statement in IMPORT.findall(source.read_text("utf8")):
                print(statement.replace("cimport ", "import "), file=module)
    result = python("-c", LINT, cwd=package.parent, check=False)
    broken = re.findall(r"^(.+) BROKEN", result.stdout, re.MULTILINE)
    assert bool(broken) == bool(result.returncode), result.stdout + result.stderr
    print(result.stdout)
    return broken


def test_cython_modules_keep_the_contracts(package: Path) -> None:
    assert broken_contracts(package) == []


@pytest.mark.parametrize(
    ("file", "statement", "contract"),
    [
        (
            "model/layers.py",
            "from ..runtime.engine import arrays",
            "The float model and the integer",
        ),
        ("runtime/engine/cpu/decoder.pyx", "from ....model import layers", "Imports run one way"),
        (
            "transitions/state.pxd",
            "from ..runtime.engine.cpu cimport layers",
            "Imports run one way",
        ),
        ("runtime/engine/cpu/decoder.pyx", "from spacy.structs cimport TokenC", "The runtime, and"),
        ("runtime/core.py", "import thinc", "The runtime, and"),
    ],
)
def test_a_wrong_import_is_caught(package: Path, file: str, statement: str, contract: str) -> None:
    with (package / file).open("a") as source:
        print(statement, file=source)
    assert any(name.startswith(contract) for name in broken_contracts(package))


def modules_after(script: str) -> set[str]:
    return set(python("-c", f"{script}\nimport sys; print(*sys.modules)").stdout.split())


def test_parsing_words_imports_neither_spacy_nor_thinc(bundled_name: str) -> None:
    script = f"from spacy_fastdep import Parser; parser = Parser.load({bundled_name!r})"
    modules = modules_after(script + "; parser.parse_words([['Hi']]).to_conllu()")
    assert "spacy_fastdep.runtime.stages" in modules and modules.isdisjoint(["spacy", "thinc"])


def test_a_blank_pipeline_imports_only_the_factory() -> None:
    hide = """
from importlib.metadata import Distribution
found = Distribution.entry_points.fget
Distribution.entry_points = property(
    lambda self: type(found(self))(each for each in found(self) if "fastdep" not in each.value)
)
"""
    blank = "import spacy; spacy.blank('en')"
    added = modules_after(blank) - modules_after(hide + blank)
    assert added == {"spacy_fastdep", "spacy_fastdep.pipeline", "spacy_fastdep.pipeline.factory"}


def test_no_entry_point_imports_the_engine_or_an_extra() -> None:
    """spaCy and Thinc load whole groups of entry points, whoever's function is wanted."""
    points = metadata.distribution("spacy-fastdep").entry_points
    script = "import spacy, spacy.cli; "
    ours = modules_after(script + "import " + ", ".join(point.module for point in points))
    added = ours - modules_after(script)
    assert "spacy_fastdep.recipes.teacher.architecture" in added
    heavy = [
        "spacy_fastdep.runtime.engine.cpu",
        "spacy_fastdep.jobs",
        "cupy",
        "dask",
        "distributed",
        "fsspec",
    ]
    heavy += ["matplotlib", "pyarrow", "torch", "transformers"]
    assert [name for name in added if name.startswith(tuple(heavy))] == []
