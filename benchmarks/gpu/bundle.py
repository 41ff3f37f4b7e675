"""Writes gpu-bundle/, which is all that `check.py` needs on an offline GPU machine.

    python -m benchmarks.gpu.bundle [DATA]

That machine must have this checkout, x86-64 Linux, a C++ compiler, Python 3.12, NumPy, CuPy,
Cython, pyarrow and pytest.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
from importlib.metadata import requires
from pathlib import Path

from benchmarks.gpu.check import DEV, ROOT
from benchmarks.gpu.timing import CHECKED_MODELS
from spacy_fastdep import pretrained

PYTHON, MAX_MIB = "3.12", 60
PLATFORMS = [f"manylinux_2_{minor}_x86_64" for minor in range(17, 36)]
PLATFORMS += [f"manylinux{year}_x86_64" for year in (1, 2010, 2014)]
# The machine has its own NumPy, which CuPy was built for. The rest is never read.
UNWANTED = ["numpy", "numpy-*", "numpy.libs", "bin", "*/tests", "**/*.cpp", "**/*.pyx"]
UNWANTED += ["*/sboms", "**/*.exe", "**/*.pyi", "**/__pycache__"]
# The check names its models, so it detects no language.
DETECTORS = "langcodes", "py3langid", "pycld2"
# The folders of the checkout that the check never reads.
LEFT_OUT = [
    f"spacy_fastdep/pretrained/{name}/"
    for name in pretrained.LANGUAGES
    if name not in CHECKED_MODELS
]
# Of Pygments' lexers, pytest and Rich need only the index and those for Python and diffs.
LEXERS = {"__init__", "_mapping", "python", "diff", "special"}


def pack_libraries(archive: Path, dev: Path) -> None:
    """As they are published, the wheels alone would nearly fill the limit."""
    wanted = [line for line in requires("spacy-fastdep") or () if "extra ==" not in line]
    wanted = [line for line in wanted if not line.startswith(DETECTORS)]
    with tempfile.TemporaryDirectory() as folder:
        options = ["--quiet", "--no-compile", "--only-binary=:all:", f"--python-version={PYTHON}"]
        options += [f"--target={folder}", *(f"--platform={name}" for name in PLATFORMS)]
        pip = sys.executable, "-m", "pip", "install", "--no-warn-conflicts"
        subprocess.run([*pip, *options, *wanted, "hypothesis", "setuptools>=77"], check=True)
        for pattern in UNWANTED:
            for path in list(Path(folder).glob(pattern)):
                shutil.rmtree(path) if path.is_dir() else path.unlink()
        for path in list(Path(folder).glob("pygments/lexers/*.py")):
            if path.stem not in LEXERS:
                path.unlink()
        subprocess.run(["strip", "--strip-debug", *Path(folder).rglob("*.so")], check=True)
        Path(folder, "data", DEV).parent.mkdir(parents=True)
        shutil.copyfile(dev, Path(folder, "data", DEV))
        # BLIS holds the same code twice, which only the largest dictionary can see.
        with tarfile.open(f"{archive}.tar.xz", "w:xz", preset=9) as packed:
            packed.add(folder, ".")


def mebibytes_with_checkout(bundle: Path) -> float:
    tracked = subprocess.check_output(["git", "ls-files", "-z"], cwd=ROOT, text=True)
    names = [name for name in tracked.split("\0") if not name.startswith(tuple(LEFT_OUT))]
    files = [*(ROOT / name for name in names), *bundle.rglob("*")]
    return sum(path.stat().st_size for path in files if path.is_file()) / 2**20


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    arguments.add_argument("data", type=Path, nargs="?", default=os.environ.get("FASTDEP_DATA"))
    dev, bundle = (arguments.parse_args().data or Path()) / DEV, ROOT / "gpu-bundle"
    if not dev.is_file():
        raise SystemExit(f"error: {dev} is missing: set FASTDEP_DATA to the folder of ud/")
    shutil.rmtree(bundle, ignore_errors=True)
    bundle.mkdir()
    shutil.copyfile(Path(__file__).with_name("run.sh"), bundle / "run.sh")
    patterns = ["/*", *(f"!/{folder}" for folder in LEFT_OUT)]
    (bundle / "sparse-checkout").write_text("".join(f"{line}\n" for line in patterns))
    pack_libraries(bundle / "libraries", dev)
    if (size := mebibytes_with_checkout(bundle)) >= MAX_MIB:
        raise SystemExit(
            f"error: it takes {size:.1f} MiB with the checkout, and not under {MAX_MIB}"
        )
    print(
        f"Wrote {bundle}: {size:.1f} MiB with the checkout, less the models that this leaves out:\n"
        "    git sparse-checkout set --no-cone --stdin < gpu-bundle/sparse-checkout\n"
        "Run `sh gpu-bundle/run.sh` there. `git sparse-checkout disable` brings them back."
    )


if __name__ == "__main__":
    main()
