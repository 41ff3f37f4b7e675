#!/bin/sh
# Installs the last commit as a wheel, an sdist and a git URL, each into a new environment without
# extras, and parses there. Then runs the README's examples.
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
builder/bin/python -m pip install --quiet build
builder/bin/python -m build --outdir dist source >build.log 2>&1 || { cat build.log; exit 1; }

for package in dist/*.whl dist/*.tar.gz "git+file://$work/source"; do
    echo "$package"
    "$python" -m venv --clear user
    user/bin/python -m pip install --quiet --no-compile "$package"
    user/bin/python source/tests/installed.py
    user/bin/python -m pip install --quiet --no-compile pyarrow
    PATH="$work/user/bin:$PATH" python source/tests/readme_examples.py
done
