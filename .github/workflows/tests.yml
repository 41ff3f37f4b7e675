name: Tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    name: Python ${{ matrix.python }}, ${{ matrix.versions }} spaCy
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        include:
          - { python: "3.10", versions: oldest, pins: "spacy==3.8.7 thinc==8.3.4" }
          - { python: "3.15", versions: newest, pins: "" }
    env:
      FASTDEP_REQUIRE_EMULATORS: "1"
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - name: Install the emulators and compilers
        run: |
          sudo apt-get update
          sudo apt-get install -y clang gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user libsimde-dev
      # Built against the newest spaCy whatever the pins, as a released wheel is.
      - run: python -m pip install --editable ".[dev]" ${{ matrix.pins }}
      - run: python -m pytest --numprocesses auto --dist worksteal

  check:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        target: [lint, sanitize, test-oldest, install-check]
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: make ${{ matrix.target }}
