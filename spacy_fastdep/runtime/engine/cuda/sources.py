"""The kernels' text, as it goes to the compiler."""

import re
from pathlib import Path

FOLDER = Path(__file__).parent
# A fused multiply-add rounds once where the CPU rounds twice.
OPTIONS = ("--std=c++17", "--fmad=false")
_INCLUDE = re.compile(r'^#include "(.+)"$', re.MULTILINE)


def source(name: str) -> str:
    """With its headers written in: CuPy's cache of binaries would not notice a change in them."""
    seen: set[str] = set()

    def text(file: str) -> str:
        if file in seen:
            return ""
        seen.add(file)
        own = (FOLDER / file).read_text("utf-8").replace("#pragma once", "")
        return _INCLUDE.sub(lambda found: text(found[1]), own)

    return text(f"{name}.cu")
