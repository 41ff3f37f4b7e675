"""Each kernel file, compiled alone, against NumPy: NEON under QEMU, AVX-512 through SIMDe."""

import itertools
import os
import platform
import shutil
import subprocess
from pathlib import Path

import numpy
import pytest

from spacy_fastdep.engine.cpu.native import supported_kernels
from spacy_fastdep.engine.reference import quartic

EMULATION = Path(__file__).parent / "emulation"
SOURCES = Path(__file__).parents[2] / "spacy_fastdep" / "engine" / "cpu"
EXTREMES = [-32768, -32767, -8192, -8191, -1, 0, 1, 8191, 8192, 32767]


def cases():
    rng = numpy.random.default_rng(0)
    # Every 16-bit sum, and then every count of vectors that has its own loop.
    yield numpy.arange(-(2**15), 2**15)[None], 16, 0
    for width, n_classes in itertools.product(range(32, 450, 32), range(16, 225, 16)):
        rows = rng.integers(-3000, 3000, (1 + rng.integers(0, 30), width))
        yield rows, n_classes, 2**31 // (2**15 * width) // 2
        yield rng.choice(EXTREMES, (rng.integers(1, 4), width)), n_classes, 1


def exchange():
    """The driver's input, and the output that it must give."""
    rng, given, expected = numpy.random.default_rng(1), [], []
    for rows, n_classes, limit in cases():
        n_rows, width = len(rows) - 1, rows.shape[1]
        weights = rng.integers(-limit, limit + 1, (width, n_classes))
        bias = rng.integers(-1, 2, n_classes)
        given += [
            numpy.array([n_rows, width, n_classes], "i4"),
            rows.astype("i2"),
            numpy.zeros(width, "i2"),
            (1 + rng.permutation(n_rows)).astype("u4") * width,
            weights[:, :2].T.astype("i2"),
            weights.reshape(-1, 2, n_classes).transpose(0, 2, 1).astype("i2"),
            bias.astype("i4"),
            numpy.zeros(n_classes, "i4"),
        ]
        sums = rows.sum(axis=0).astype("i2")
        for units in (numpy.maximum(sums, 0), quartic(sums)):
            products = units.astype("i8") @ weights
            results = [*products + bias, *products[:2], (products + bias).argmax()]
            expected += [units.astype("i2"), numpy.array(results, "i4")]
    return (b"".join(array.tobytes() for array in arrays) for arrays in (given, expected))


def require(is_there, what):
    if not is_there:
        missing = pytest.fail if os.environ.get("FASTDEP_REQUIRE_EMULATORS") else pytest.skip
        missing(f"needs {what}")


def assert_matches_numpy(kernel, compiler, runner, folder):
    sources = [EMULATION / "driver.c", SOURCES / f"{kernel}.c"]
    options = [f"-DKERNELS=fd_{kernel}", f"-I{SOURCES}", "-o", folder / "driver"]
    subprocess.run([*compiler, *sources, *options], check=True)
    given, expected = exchange()
    found = subprocess.run([*runner, folder / "driver"], input=given, capture_output=True)
    assert found.returncode == 0
    numpy.testing.assert_array_equal(*(numpy.frombuffer(x, "i2") for x in (found.stdout, expected)))


@pytest.mark.parametrize("kernel", supported_kernels())
def test_on_this_cpu(kernel, tmp_path):
    require(shutil.which("cc"), "a C compiler")
    assert_matches_numpy(kernel, ["cc", "-O3"], [], tmp_path)


def test_neon_under_qemu(tmp_path):
    require(shutil.which("aarch64-linux-gnu-gcc"), "gcc-aarch64-linux-gnu")
    require(shutil.which("qemu-aarch64"), "qemu-user")
    compiler = ["aarch64-linux-gnu-gcc", "-O3", "-static"]
    assert_matches_numpy("neon", compiler, ["qemu-aarch64"], tmp_path)


@pytest.mark.skipif(platform.machine() != "x86_64", reason="avx512.c is empty off x86-64")
def test_avx512_through_simde(tmp_path):
    require(Path("/usr/include/simde").is_dir(), "libsimde-dev")
    compiler = ["cc", "-O0", "-fwrapv", "-Wno-psabi", "-DTARGET=", f"-I{EMULATION}"]
    assert_matches_numpy("avx512", compiler, [], tmp_path)
