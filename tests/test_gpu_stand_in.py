"""Runs tests/gpu in a process that takes the stand-in for CuPy."""

import os
import re
import shutil
import sys
from pathlib import Path

import gpu_check
import pytest
from support import toy
from support.commands import error_of, python, succeeds
from thinc import compat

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
    assert [name for name, _ in lines] == ["version", "kernel", "threads", "GPU"] + ["model"] * 6
    assert lines[1][1].startswith("scalar") and lines[3][1].startswith("none: CuPy")


@pytest.mark.parametrize("row", gpu_check.ROWS, ids=lambda row: f"{row[0]}, {row[2]}")
def test_each_row_of_the_gpu_benchmark_runs_on_the_cpu(row, tmp_path, monkeypatch):
    monkeypatch.setattr(gpu_check, "SECONDS", 1e-9)
    monkeypatch.setattr(gpu_check, "TRAINING_BATCH", 100)
    _, task, name = row
    assert task(name, toy.write(tmp_path / "dev.conllu", 20), "CPU", 1) > 0
