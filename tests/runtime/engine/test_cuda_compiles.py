import ctypes
import os
import shutil
import subprocess
from importlib import metadata

import pytest

from spacy_fastdep.runtime.engine.cuda.sources import FOLDER, OPTIONS, source

KERNELS = sorted(path.stem for path in FOLDER.glob("*.cu"))
ARCHITECTURES = ["sm_75", "sm_80", "sm_86", "sm_89", "sm_90"]
pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def nvrtc():
    try:
        files = metadata.files("nvidia-cuda-nvrtc-cu12")
    except metadata.PackageNotFoundError:
        if os.environ.get("FASTDEP_REQUIRE_EMULATORS"):
            raise
        pytest.skip("NVRTC is not installed")
    for name in ("libnvrtc-builtins.so", "libnvrtc.so"):
        library = ctypes.CDLL(next(file.locate() for file in files if file.name.startswith(name)))
    return library


def compiled(nvrtc, code, architecture):
    """The log and the binary, under the options that CuPy would give."""
    program = ctypes.c_void_p()
    assert not nvrtc.nvrtcCreateProgram(
        ctypes.byref(program), code.encode(), b"a.cu", 0, None, None
    )
    cupys = "-ftz=true", "--device-as-default-execution-space", f"-arch={architecture}"
    options = [option.encode() for option in (*OPTIONS, *cupys)]
    nvrtc.nvrtcCompileProgram(program, len(options), (ctypes.c_char_p * len(options))(*options))

    def get(part):
        size = ctypes.c_size_t()
        getattr(nvrtc, f"nvrtcGet{part}Size")(program, ctypes.byref(size))
        getattr(nvrtc, f"nvrtcGet{part}")(program, data := ctypes.create_string_buffer(size.value))
        return data.raw

    return get("ProgramLog").rstrip(b"\0").decode(), get("CUBIN")


@pytest.mark.parametrize("name", KERNELS)
def test_nvrtc_compiles_it_without_a_warning(nvrtc, name):
    for architecture in ARCHITECTURES:
        log, binary = compiled(nvrtc, source(name), architecture)
        assert log == "" and binary.startswith(b"\x7fELF")


def test_nvrtc_reports_a_fault(nvrtc):
    assert "undefined" in compiled(nvrtc, source("parse") + "int n = missing;", "sm_90")[0]


@pytest.mark.skipif(not shutil.which("nvcc"), reason="nvcc is not installed")
@pytest.mark.parametrize("name", KERNELS)
def test_nvcc_compiles_the_file_alone(name, tmp_path):
    for architecture in (ARCHITECTURES[0], ARCHITECTURES[-1]):
        options = "-cubin", f"-arch={architecture}", "-Werror=all-warnings", "-o", tmp_path / "out"
        subprocess.run(["nvcc", *options, FOLDER / f"{name}.cu"], check=True)
        assert (tmp_path / "out").read_bytes().startswith(b"\x7fELF")
