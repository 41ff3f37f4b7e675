"""Each kernel file, compiled alone, against NumPy: NEON under QEMU, AVX-512 through SIMDe."""

import functools
import itertools
import os
import platform
import shutil
import subprocess
from pathlib import Path

import numpy
import pytest

from spacy_fastdep.runtime.engine import float_reference as floats
from spacy_fastdep.runtime.engine.cpu.instruction_sets import supported_kernels
from spacy_fastdep.runtime.engine.fixed_point import ByteLayer, Scorer
from spacy_fastdep.runtime.engine.reference import quartic
from spacy_fastdep.storage.settings import ACTIVATIONS

EMULATION = Path(__file__).parent / "emulation"
SOURCES = Path(__file__).parents[3] / "spacy_fastdep" / "runtime" / "engine" / "cpu"
EXTREMES = [-32768, -32767, -8192, -8191, -1, 0, 1, 8191, 8192, 32767]


def integer_rows():
    rng = numpy.random.default_rng(0)
    # Every 16-bit sum, and then every count of vectors that has its own loop.
    yield numpy.arange(-(2**15), 2**15)[None], 16, 0
    for width, n_classes in itertools.product(range(32, 450, 32), range(16, 225, 16)):
        rows = rng.integers(-3000, 3000, (1 + rng.integers(0, 30), width))
        yield rows, n_classes, 2**31 // (2**15 * width) // 2
        yield rng.choice(EXTREMES, (rng.integers(1, 4), width)), n_classes, 1


def integer_cases(rng):
    for rows, n_classes, limit in integer_rows():
        n_rows, width = len(rows) - 1, rows.shape[1]
        weights = rng.integers(-limit, limit + 1, (width, n_classes))
        bias = rng.integers(-1, 2, n_classes)
        given = [
            numpy.array([0, n_rows, width, n_classes], "i4"),
            rows.astype("i2"),
            numpy.zeros(width, "i2"),
            (1 + rng.permutation(n_rows)).astype("u4") * width,
            weights[:, :2].T.astype("i2"),
            weights.reshape(-1, 2, n_classes).transpose(0, 2, 1).astype("i2"),
            bias.astype("i4"),
            numpy.zeros(n_classes, "i4"),
        ]
        sums, expected = rows.sum(axis=0).astype("i2"), []
        for units in (numpy.maximum(sums, 0), quartic(sums)):
            products = units.astype("i8") @ weights
            results = [*products + bias, *products[:2], (products + bias).argmax()]
            expected += [units.astype("i2"), numpy.array(results, "i4")]
        given += [expected[0], numpy.zeros(n_classes, "i4")]
        listed = numpy.sort(rng.choice(n_classes, n_classes // 2))
        given += [weights.T.astype("i2"), listed.astype("u2")]
        best = numpy.array([listed[expected[3][listed].argmax()]], "i4")
        yield given, [*expected, expected[1][:n_classes], expected[3][:n_classes], best]


def byte_cases(rng):
    shapes = itertools.product(range(1, 10), [4, 48], [64, 192], [False, True])
    for n_rows, n_in, n_out, is_extreme in shapes:
        units = rng.choice([0, 255] if is_extreme else 256, (n_rows, n_in)).astype("u1")
        weights = rng.choice([-63, 63] if is_extreme else range(-63, 64), (n_in, n_out)).astype(
            "i1"
        )
        scales, bias = rng.normal(size=(2, n_out)).astype("f4")
        layer = ByteLayer(weights, scales * floats.F(3 if is_extreme else 1e-4), bias)
        rows, cells = rng.integers(-999, 999, n_out).astype("i2"), bias[: n_out // 4]
        given = [
            numpy.array([1, n_rows, n_in, n_out], "i4"),
            units,
            numpy.zeros(n_out // 4, "u1"),
            weights.reshape(-1, 4, n_out // 64, 64).transpose(2, 0, 3, 1),
            (-128 * weights.sum(axis=0)).astype("i4"),
            numpy.zeros((n_rows, n_out), "i4"),
            *(layer.scales, bias, cells, rows),
        ]
        expected = []
        for gates in floats.multiply_bytes(layer, units):
            state, cells = floats.lstm_cell(gates, rows, cells)
            rows = floats.narrow(gates)
            expected += [state, rows]
        yield given, [*expected, ((units.astype("i4") - 128) @ weights).astype("i4"), cells]


def float_cases(rng):
    for (number, name), n_out in itertools.product(enumerate(ACTIVATIONS), [16, 64, 144]):
        units, steps = rng.integers(-9999, 9999, 96).astype("i2"), rng.random(96, "f4") / 999
        layer = Scorer(*(rng.normal(size=size).astype("f4") for size in [(96, n_out), n_out]), 1)
        header = numpy.array([2, number, 96, n_out], "i4")
        given = [header, units, steps, steps, layer.weights, layer.bias, layer.bias]
        yield given, [floats.affine(layer, floats.ACTIVATIONS[name](units * steps))]


@functools.cache
def exchange():
    """The driver's input, and the output that it must give."""
    rng = numpy.random.default_rng(1)
    sides = zip(*integer_cases(rng), *byte_cases(rng), *float_cases(rng), strict=True)
    return [b"".join(array.tobytes() for case in side for array in case) for side in sides]


def test_the_fast_tanh_is_close_and_bounded():
    x = numpy.linspace(-30, 30, 100_001, dtype="f4")
    assert abs(floats.tanh(x) - numpy.tanh(x)).max() < 1e-4
    assert abs(floats.tanh(x)).max() <= 1


def require(is_there, what):
    if not is_there:
        missing = pytest.fail if os.environ.get("FASTDEP_REQUIRE_EMULATORS") else pytest.skip
        missing(f"needs {what}")


def assert_matches_numpy(kernel, compiler, runner, folder):
    sources = [EMULATION / "driver.c", SOURCES / f"{kernel}.c"]
    options = ["-ffp-contract=off", "-fno-trapping-math"]
    options += [f"-DKERNELS=fd_{kernel}", f"-I{SOURCES}", "-o", folder / "driver"]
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
@pytest.mark.parametrize("kernel", ["avx512", "avx512vnni"])
def test_avx512_through_simde(kernel, tmp_path):
    require(Path("/usr/include/simde").is_dir(), "libsimde-dev")
    compiler = ["cc", "-O0", "-fwrapv", "-Wno-psabi", "-DTARGET=", f"-I{EMULATION}"]
    assert_matches_numpy(kernel, compiler, [], tmp_path)
