import multiprocessing
import os
import sys
from glob import glob
from pathlib import Path

import numpy
from Cython.Build import cythonize
from setuptools import Extension, find_packages, setup

# Floats must round alike on every CPU, and their comparisons must vectorise.
FLOAT_ARGS = ["-ffp-contract=off", "-fno-trapping-math"]
# Python's own flags include -fwrapv, which slows indexing and would hide signed overflow.
COMPILE_ARGS = ["-O3", "-g0", "-fno-wrapv", *FLOAT_ARGS]
# Apple's Clang may default to C++98, and MSVC's default C has no `restrict`.
STANDARDS = {"c": [], "c++": ["-std=c++17"]}
LINK_ARGS = []
if sys.platform == "win32":
    COMPILE_ARGS = ["/fp:precise"]
    STANDARDS = {"c": ["/std:c11"], "c++": ["/std:c++17"]}
elif sanitizers := os.environ.get("FASTDEP_SANITIZE"):
    LINK_ARGS = [f"-fsanitize={sanitizers}"]
    COMPILE_ARGS = [
        "-O1",
        "-g1",
        "-fno-wrapv",
        "-fno-sanitize-recover=all",
        *FLOAT_ARGS,
        *LINK_ARGS,
    ]
elif os.environ.get("FASTDEP_DEBUG"):
    COMPILE_ARGS = ["-O0", "-g", *FLOAT_ARGS]

KERNELS, TOKENIZER = "spacy_fastdep/runtime/engine/cpu", "spacy_fastdep/runtime/text/tokenizer"
# Cython's code for memoryviews is most of each module, so it is compiled once and shared.
SHARED = "spacy_fastdep._cyutility"


def extension(module: str, *c_sources: str, language: str = "c") -> Extension:
    headers = [KERNELS, TOKENIZER, "spacy_fastdep/recipes/teacher"]
    return Extension(
        f"spacy_fastdep.{module}",
        [f"spacy_fastdep/{module.replace('.', '/')}.pyx", *c_sources],
        depends=[path for folder in headers for path in glob(f"{folder}/*.h")],
        include_dirs=[*headers, numpy.get_include()],
        define_macros=[("NPY_NO_DEPRECATED_API", "NPY_1_7_API_VERSION")],
        extra_compile_args=COMPILE_ARGS + STANDARDS[language],
        extra_link_args=LINK_ARGS,
        language=language,
    )


def has_stale_sources() -> bool:
    """Cython misses changes behind a relative cimport, and would mix two struct layouts."""
    changed = max(path.stat().st_mtime for path in Path("spacy_fastdep").rglob("*.pxd"))
    return any(
        generated.stat().st_mtime < changed
        for source in Path("spacy_fastdep").rglob("*.pyx")
        for generated in Path("build/cython", source.parent).glob(f"{source.stem}.c*")
    )


setup(
    packages=[*find_packages(include=["spacy_fastdep*"]), "spacy_fastdep.configs"],
    package_dir={"spacy_fastdep.configs": "configs"},
    package_data={
        "": ["*.cfg", "*.cu", "*.cuh", "*.pyi", "py.typed"],
        "spacy_fastdep.pretrained": ["*.md", "*/*.json", "*/*.npz", "*/*.md"],
        "spacy_fastdep.recipes.teacher": ["weights/*"],
    },
    include_package_data=False,
    options={"build_ext": {"parallel": os.cpu_count()}},
    ext_modules=cythonize(
        [
            Extension(
                SHARED,
                [f"{SHARED.replace('.', '/')}.c"],
                extra_compile_args=COMPILE_ARGS + STANDARDS["c"],
                extra_link_args=LINK_ARGS,
            ),
            extension("transitions.oracle"),
            extension("transitions.projectivity"),
            extension("transitions.faults"),
            extension("transitions.dynamic_oracle"),
            extension("model.gathering"),
            extension("runtime.engine.cpu.network"),
            extension("runtime.engine.cpu.instruction_sets", *sorted(glob(f"{KERNELS}/*.c"))),
            extension("runtime.engine.cpu.decoder"),
            extension("runtime.engine.cpu.bilstm"),
            extension("runtime.engine.cpu.scan"),
            extension("runtime.engine.cpu.beam_search"),
            extension("runtime.text.workspace"),
            extension("runtime.text.characters"),
            extension("runtime.text.normalizer"),
            extension("runtime.text.speller"),
            extension("runtime.text.lexicon"),
            extension("recipes.teacher.row_scaling"),
            extension("recipes.teacher.avx2_linear"),
            extension("runtime.text.word_finder"),
            extension("runtime.text.tokenizer.native", *sorted(glob(f"{TOKENIZER}/*.c"))),
            extension("runtime.text.tokenizer.splitter", *sorted(glob(f"{TOKENIZER}/*.c"))),
            extension("runtime.text.tokenizer.special_cases"),
            extension("training.tokenizer.svm"),
            extension("runtime.morphology.readings"),
            extension("runtime.morphology.analyzer"),
            extension("runtime.part"),
            extension("runtime.stages"),
            extension("runtime.entity_spans"),
            extension("runtime.morphology.context"),
            extension("training.morphology.softmax"),
            extension("languages.word_counts"),
            extension("formats.strings"),
            extension("formats.places"),
            extension("formats.json_rows"),
            extension("formats.conllu.rows"),
            extension("formats.conllu.writer"),
            # spaCy's declarations are C++.
            extension("pipeline.docs.reader", language="c++"),
            extension("pipeline.docs.writer", language="c++"),
            extension("pipeline.docs.lexemes", language="c++"),
            extension("pipeline.docs.builder", language="c++"),
        ],
        build_dir="build/cython",
        force=has_stale_sources(),
        shared_utility_qualified_name=SHARED,
        # Under any other start method, each worker would run this script again.
        nthreads=os.cpu_count() if multiprocessing.get_start_method() == "fork" else 0,
        compiler_directives={
            "language_level": 3,
            "boundscheck": False,
            "wraparound": False,
            "cdivision": True,
        },
    ),
)
