"""Runs tests/gpu in a process that takes the stand-in for CuPy."""

import os
import re
import shutil
import sys
from pathlib import Path

import pytest
from support.commands import error_of, python, succeeds
from thinc import compat

from benchmarks.gpu import check as gpu_check
from spacy_fastdep import pretrained

GPU_TESTS = Path(__file__).parent / "gpu"
without_gpu = pytest.mark.skipif(compat.has_cupy_gpu, reason="there is a GPU")


@pytest.mark.slow
@pytest.mark.skipif(
    sys.platform != "linux" or not shutil.which("g++"), reason="the emulator needs Linux and g++"
)
@pytest.mark.parametrize("name", sorted(path.name for path in GPU_TESTS.glob("test_*.py")))
def test_on_the_stand_in(name, tmp_path):
    path = os.pathsep.join(
        filter(None, [str(GPU_TESTS / "stand_in"), os.environ.get("PYTHONPATH")])
    )
    environment = os.environ | {"PYTHONPATH": path, "CUPY_CACHE_DIR": str(tmp_path)}
    options = "-q", "-p", "no:cacheprovider", "--basetemp", tmp_path / "tests"
    result = python("-m", "pytest", GPU_TESTS / name, *options, env=environment)
    assert re.search(r"\d+ passed", result.stdout)


@without_gpu
@pytest.mark.parametrize(
    "command",
    [
        "parse {trees}",
        "train {trees} --dev {trees} --lang en",
        "distill --silver {trees} --lang en",
    ],
)
def test_asking_for_a_missing_gpu_is_an_error(command, edge_cases, tmp_path):
    words = [word.format(trees=next(edge_cases.rglob("*.conllu"))) for word in command.split()]
    assert "cannot use GPU 0: CuPy" in error_of(*words, "--gpu-id", 0, "-o", tmp_path / "output")
    assert not list(tmp_path.iterdir())


@without_gpu
def test_info_says_why_there_is_no_gpu(monkeypatch):
    monkeypatch.setenv("FASTDEP_ISA", "scalar")
    lines = [line.split(None, 1) for line in succeeds("info").stdout.splitlines()]
    models = ["model"] * len(pretrained.LANGUAGES)
    assert [name for name, _ in lines] == ["version", "kernel", "threads", "GPU"] + models
    assert lines[1][1].startswith("scalar") and lines[3][1].startswith("none: CuPy")


def test_the_gpu_check_goes_on_after_a_step_that_fails_or_hangs(tmp_path):
    programs = {
        "broken": (0.5, "raise SystemExit('no luck')"),
        "stuck": (0, "import signal; signal.pause()"),
        "sound": (1, "print('all is well')"),
    }
    steps = [gpu_check.Step(name, share, ["-c", code]) for name, (share, code) in programs.items()]
    assert not gpu_check.check(steps, 600, report := tmp_path / "report.txt")
    pattern = "broken: FAILED.*no luck.*stuck: RAN OUT OF TIME.*sound: passed.*all is well"
    assert re.search(pattern, report.read_text(), re.S)
    assert gpu_check.check(steps[2:], 600, report)
