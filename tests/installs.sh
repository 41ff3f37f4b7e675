#!/bin/sh
# Installs the last commit as a wheel, an sdist and a git URL, each into a new environment without
# extras, and parses there. Then runs the README's examples. The wheel must pass auditwheel as
# manylinux, be under 60 MB, and need no compiler. Needs Linux.
# Usage: sh tests/installs.sh PYTHON
set -eu
python="$("$1" -c 'import sys; print(sys.executable)')"
checkout="$(cd "$(dirname "$0")/.." && pwd)"
work="$(mktemp -d)"
trap 'rm -rf "$work"' EXIT
cd "$work"
unset PYTHONPATH

git clone --quiet "$checkout" source
"$python" -m venv builder
builder/bin/python -m pip install --quiet build "auditwheel>=6.4" patchelf
builder/bin/python -m build --outdir dist source >build.log 2>&1 || { cat build.log; exit 1; }

PATH="$work/builder/bin:$PATH" auditwheel repair --wheel-dir repaired dist/*.whl >repair.log 2>&1 ||
    { cat repair.log; exit 1; }
wheel="$(ls "$work"/repaired/*manylinux*.whl)"
size="$(wc -c <"$wheel")"
echo "$(basename "$wheel") has $size bytes"
test "$size" -lt 60000000 || { echo "error: the wheel must be under 60 MB" >&2; exit 1; }

# Usage: check PATH_FOR_PIP PIP_ARGUMENTS. The models then parse with no compiler on the PATH.
check() {
    path="$1"
    shift
    echo "pip install $*"
    "$python" -m venv --clear user
    PATH="$path" user/bin/python -m pip install --quiet --no-compile "$@"
    PATH="$work/user/bin" python source/tests/installed.py
    user/bin/python -m pip install --quiet --no-compile pyarrow
    PATH="$work/user/bin:$PATH" python source/tests/readme_examples.py
}

check "$work/user/bin" --only-binary=:all: "$wheel"
check "$PATH" dist/*.tar.gz
check "$PATH" "git+file://$work/source"
