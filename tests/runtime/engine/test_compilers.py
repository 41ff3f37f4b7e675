"""The C under other compilers than GCC, and the choice of kernels on other CPUs than this."""

import os
import platform
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from spacy_fastdep.runtime.engine.cpu.instruction_sets import supported_kernels

SOURCES = Path(__file__).parents[3] / "spacy_fastdep" / "runtime" / "engine" / "cpu"
X86_KERNELS = ["avx512vnni", "avx512", "avx2", "scalar"]
# Clang takes MSVC's branches if it hides its name, and has MSVC's intrinsics but no C library.
AS_MSVC = ["clang", "--target=x86_64-pc-windows-msvc", "-U__clang__", "-ffreestanding"]
STRING_H = "#include <stddef.h>\nvoid *memcpy(void *, const void *, size_t);\n"
LIST_KERNELS = """
#include <stdio.h>
#include "kernels.h"
const fd_kernels fd_scalar = {"scalar"}, fd_avx2 = {"avx2"}, fd_avx512 = {"avx512"},
                 fd_avx512vnni = {"avx512vnni"};
int main(void) {
    for (int rank = 0; fd_supported(rank); rank++) puts(fd_supported(rank)->name);
}
"""

pytestmark = pytest.mark.skipif(
    (sys.platform, platform.machine()) != ("linux", "x86_64"), reason="needs Linux on x86-64"
)


def output_of(program: str, *arguments: object) -> str:
    if not shutil.which(program):
        missing = pytest.fail if os.environ.get("FASTDEP_REQUIRE_EMULATORS") else pytest.skip
        missing(f"needs {program}")
    result = subprocess.run([program, *map(str, arguments)], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return result.stdout


def test_the_kernels_offered_are_those_that_linux_reports() -> None:
    flags = set(Path("/proc/cpuinfo").read_text().split())
    avx512 = {"avx512f", "avx512bw"}
    needs = dict(zip(X86_KERNELS, [{*avx512, "avx512_vnni"}, avx512, {"avx2"}, set()], strict=True))
    assert supported_kernels() == [name for name in X86_KERNELS if needs[name] <= flags]


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_older_cpus_get_only_what_they_can_run(compiler: str, tmp_path: Path) -> None:
    (tmp_path / "list.c").write_text(LIST_KERNELS)
    program = tmp_path / "list"
    output_of(compiler, f"-I{SOURCES}", tmp_path / "list.c", SOURCES / "dispatch.c", "-o", program)
    for cpu, expected in {
        "Nehalem": ["scalar"],
        "SandyBridge": ["scalar"],
        "Haswell": ["avx2", "scalar"],
        "Haswell,-xsave": ["scalar"],
    }.items():
        assert output_of("qemu-x86_64", "-cpu", cpu, program).split() == expected, cpu


@pytest.mark.parametrize("name", [*X86_KERNELS, "dispatch"])
def test_the_msvc_branch_is_standard_c(name: str, tmp_path: Path) -> None:
    source = SOURCES / f"{name}.c"
    (tmp_path / "string.h").write_text(STRING_H)
    options = [f"-I{tmp_path}", "-std=c11", "-mavx512bw", "-mavx512vnni", "-mxsave"]
    strict = ["-Wall", "-Wvla", "-pedantic", "-Werror", "-Wno-unknown-pragmas"]
    strict += ["-Wno-language-extension-token"]
    assembly = output_of(*AS_MSVC, *options, *strict, "-S", "-o", "-", source)
    assert ("xgetbv" if name == "dispatch" else f"fd_{name}:") in assembly

    # Clang still accepts GCC's extensions. Its own headers are full of them, so empty those.
    for header in ("string.h", "stddef.h", "stdint.h", "intrin.h", "immintrin.h"):
        (tmp_path / header).write_text("")
    text = output_of(*AS_MSVC, *options, "-E", "-P", source)
    assert re.findall(r"__attribute__|__asm|__builtin\w+|typeof|pragma GCC", text) == []
