import os
import platform
from importlib.metadata import version

from .. import pretrained
from ..errors import UserError
from ..runtime.devices import gpu_names
from ..runtime.engine.cpu.instruction_sets import supported_kernels
from ..runtime.engine.cpu.runner import choose_kernel


def run() -> None:
    libraries = f"spaCy {version('spacy')}, Thinc {version('thinc')}"
    libraries += f", Python {platform.python_version()}"
    # A container or a batch system may allow fewer than the machine has.
    n_cpus = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    rows = [
        ("version", f"{version('spacy-fastdep')} ({libraries})"),
        ("kernel", f"{choose_kernel()} (this CPU runs {', '.join(supported_kernels())})"),
        ("threads", f"{n_cpus} available; parsing takes 1 unless n_threads or --threads says more"),
        *_gpus(),
        *(("model", _model(name)) for name in pretrained.LANGUAGES),
    ]
    for name, value in rows:
        print(f"{name:<9}{value}")


def _gpus() -> list[tuple[str, str]]:
    try:
        return [(f"GPU {n}", name) for n, name in enumerate(gpu_names())]
    except UserError as error:
        return [("GPU", f"none: {error}")]


def _model(name: str) -> str:
    size = sum(file.stat().st_size for file in pretrained.folder(name).glob("*"))
    labels = "Universal Dependencies" if name in pretrained.UNIVERSAL else "spaCy's English labels"
    lang = pretrained.LANGUAGES[name]
    role = f", the default for {lang}" if pretrained.DEFAULTS[lang] == name else ""
    return f"{name} ({labels}, {size / 1e6:.1f} MB{role})"
