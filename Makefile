PYTHON ?= python3
GPU_PYTHON ?= $(PYTHON)
VENV ?= .venv
BIN := $(VENV)/bin
ARM ?= $(VENV)/arm
INSTALLED := $(VENV)/.installed
TEACHER ?= 'torch>=2.5' 'transformers>=5,<6'
NATIVE := $(shell find spacy_fastdep -name '*.pyx' -o -name '*.pxd' -o -name '*.[ch]')
STUBBED := $(subst /,.,$(basename $(shell find spacy_fastdep -name '*.pyi')))

.PHONY: install demo test test-slow test-teacher test-integrations lint test-oldest test-arm sanitize sanitize-threads install-check gpu-check gpu-bundle

install: $(INSTALLED)

$(INSTALLED): pyproject.toml setup.py $(NATIVE)
	test -x $(BIN)/python || $(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@

demo: install
	$(BIN)/python examples/demo.py

test: install
	$(BIN)/python -m pytest --numprocesses 2 --dist worksteal -m "not slow"

test-slow: install
	$(BIN)/python -m pytest --numprocesses 2 --dist worksteal -m slow

# In a folder of their own, because Thinc imports PyTorch wherever it can, which is slow.
test-teacher: install
	test -d $(VENV)/teacher || $(BIN)/python -m pip install --quiet --target $(VENV)/teacher $(TEACHER)
	PYTHONPATH=$(abspath $(VENV))/teacher FASTDEP_REQUIRE_TEACHER=1 $(BIN)/python -m pytest tests/recipes/teacher

# Apart too, because they are large and pin libraries that we share with them.
test-integrations: install
	test -d $(VENV)/integrations || $(BIN)/python -m pip install --quiet --target $(VENV)/integrations datasets 'pyspark>=4'
	PYTHONPATH=$(abspath $(VENV))/integrations FASTDEP_REQUIRE_INTEGRATIONS=1 $(BIN)/python -m pytest \
		tests/test_docs.py tests/test_api.py tests/jobs/test_output_folders.py -k integration

# Runs the modules that `install` built against the newest spaCy, as a released wheel is.
test-oldest: install
	$(BIN)/python tests/oldest.py $(VENV)/oldest

# Too slow for CI. $(ARM) keeps the cross-build, so a second run compiles only what has changed.
# MODELS may name some of the bundled models. By default it runs them all.
test-arm: install
	sh tests/arm/check.sh $(BIN)/python $(ARM) $(MODELS)

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	PATH="$(BIN):$$PATH" $(BIN)/cython-lint $(filter %.pyx %.pxd,$(NATIVE))
	$(BIN)/mypy
	$(BIN)/stubtest --mypy-config-file pyproject.toml --ignore-missing-stub --ignore-disjoint-bases $(STUBBED)
	$(BIN)/lint-imports --no-cache

sanitize: install
	sh tests/sanitize.sh $(BIN)/python

sanitize-threads: install
	sh tests/sanitize.sh $(BIN)/python thread

install-check:
	sh tests/installs.sh $(PYTHON)

# Needs a GPU, and a Python that already has this package, CuPy and pyarrow.
gpu-check:
	$(GPU_PYTHON) benchmarks/gpu/check.py

# For a GPU machine that has no network and no spaCy.
gpu-bundle: install
	$(BIN)/python -m benchmarks.gpu.bundle
