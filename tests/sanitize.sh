#!/bin/sh
# Builds a copy of the package with AddressSanitizer and UndefinedBehaviorSanitizer, or else with
# ThreadSanitizer, and runs the tests that reach native code on it. Needs GCC.
# Usage: sh tests/sanitize.sh PYTHON [thread]
set -eu
python="$(cd "$(dirname "$1")" && pwd)/$(basename "$1")"
sanitizers="${2:-address,undefined}"
cd "$(dirname "$0")/.."
copy="$(mktemp -d)"
trap 'rm -rf "$copy"' EXIT
tar -c --exclude='*.so' --exclude=__pycache__ spacy_fastdep configs benchmarks tests setup.py \
    pyproject.toml README.md LICENSE LICENSES | tar -x -C "$copy"
# Cython's output doesn't depend on the flags, so it is reused if it is there.
test ! -d build/cython || tar -c build/cython | tar -x -C "$copy"
cd "$copy"
FASTDEP_SANITIZE="$sanitizers" "$python" setup.py --quiet build_ext --inplace
export PYTHONPATH="$copy"

if [ "$sanitizers" = thread ]; then
    grep -q __tsan_read spacy_fastdep/runtime/stages.*.so
    # ThreadSanitizer needs fixed addresses, and can't start threads after a fork.
    TSAN_OPTIONS="halt_on_error=1 ignore_noninstrumented_modules=1" \
        setarch -R env LD_PRELOAD="$(gcc -print-file-name=libtsan.so)" \
        "$python" -m pytest --quiet --capture=sys tests/runtime/test_blocks.py -k "not fork"
    exit
fi

# Python is not built with the sanitizers, so they must load before it. It frees little at exit,
# and recording where each allocation came from is slow.
export LD_PRELOAD="$(gcc -print-file-name=libasan.so) $(gcc -print-file-name=libstdc++.so)"
export ASAN_OPTIONS=detect_leaks=0:malloc_context_size=0 PYTHONMALLOC=malloc
"$python" -c 'import spacy_fastdep.runtime.stages as built; print(built.__file__)' |
    xargs grep -q __asan_report
# Loading a bundled model is very slow here, and small ones reach the same code.
"$python" -m pytest --quiet --numprocesses 2 --dist worksteal --capture=sys -m "not slow" \
    -k "not (en_ewt_accurate or never_reads_the_bundled_files or tokens_on_request)" \
    tests/pipeline/test_entities.py::test_any_classes_give_well_formed_spans_within_sentences \
    tests/transitions tests/runtime/text tests/runtime/morphology/test_learning.py \
    tests/runtime/test_blocks.py tests/runtime/test_own_tokenizer.py \
    tests/runtime/engine/test_against_reference.py tests/formats/test_conllu_rows.py \
    tests/jobs/test_formats.py::test_conllu_holds_every_text_and_id \
    tests/pipeline/test_spacy_tokens.py tests/pipeline/test_sentences.py \
    tests/pipeline/test_real_text.py tests/pipeline/test_long_jobs.py tests/pipeline/test_storage.py \
    tests/pipeline/test_variants.py::test_a_model_that_reads_tags_says_when_it_finds_none
