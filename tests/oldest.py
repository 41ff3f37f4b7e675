"""Runs the built checkout with the oldest release of each dependency that pyproject.toml allows.

Usage: python tests/oldest.py VENV, with the Python that has the editable install.
"""

import shutil
import subprocess
import sys
import sysconfig
import tempfile
import venv
from importlib import metadata
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[1]
TEXTS = {"en": "I don't know Paris.", "fr": "Il parle du projet."}


def oldest_pins() -> list[str]:
    from packaging.requirements import Requirement

    pins = []
    for wanted in map(Requirement, metadata.requires("spacy-fastdep")):
        if wanted.marker is None or wanted.marker.evaluate({"extra": "parquet"}):
            (floor,) = (one.version for one in wanted.specifier if one.operator == ">=")
            pins.append(f"{wanted.name}=={floor}")
    return pins


def prepare(folder: Path) -> Path:
    """Gives the environment's Python. Nothing is compiled."""
    venv.create(folder, symlinks=True)
    python = folder / "bin" / "python"
    pip = [sys.executable, "-m", "pip", "--python", python, "install", "--quiet", "--no-compile"]
    subprocess.run([*pip, "--only-binary", ":all:", *oldest_pins()], check=True)
    (site,) = folder.glob("lib/*/site-packages")
    (site / "checkout.pth").write_text(str(CHECKOUT))
    # For the entry points.
    (info,) = Path(sysconfig.get_path("purelib")).glob("spacy_fastdep-*.dist-info")
    shutil.copytree(info, site / info.name, dirs_exist_ok=True)
    return python


def check(work: Path) -> None:
    import pyarrow.parquet
    import spacy
    from spacy.training import Example

    import spacy_fastdep

    def run(*arguments: object, **options: object) -> str:
        command = [sys.executable, "-m", *map(str, arguments)]
        return subprocess.check_output(command, encoding="utf-8", **options)

    nlp = spacy_fastdep.load("en_web_fast", config={"components.fast_dep.beam": 2})
    nlp.to_disk(work / "saved")
    with (nlp := spacy.load(work / "saved")).memory_zone():
        doc = nlp(TEXTS["en"])
        assert [(one.norm_, one.dep_) for one in doc[2:4]] == [("not", "neg"), ("know", "ROOT")]
        assert [span.text for span in doc.ents] == ["Paris"]
    example = Example(nlp.make_doc(TEXTS["en"]), nlp(TEXTS["en"]))
    assert nlp.update([example], sgd=nlp.resume_training())["fast_dep"] > 0

    result = spacy_fastdep.Parser.load("en", tokenizer="spacy").parse([TEXTS["en"]])
    assert result.to_arrow()["deprels"][0][3].as_py() == "root"

    assert "fastdep" in run("spacy", "--help")
    output = work / "out.parquet"
    run("spacy", "fastdep", "parse", "-", "--lang", "fr", "-o", output, input=TEXTS["fr"])
    assert pyarrow.parquet.read_table(output)["words"][0].as_py()[2:4] == ["de", "le"]
    print(f"ok: spaCy {spacy.__version__}")


if __name__ == "__main__":
    if len(sys.argv) > 1:
        subprocess.run([prepare(Path(sys.argv[1]).resolve()), "-I", __file__], check=True)
    else:
        with tempfile.TemporaryDirectory() as folder:
            check(Path(folder))
