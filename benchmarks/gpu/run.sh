#!/bin/sh
# Builds the package in a temporary folder, with no network, and runs benchmarks/gpu/check.py.
# Usage: sh gpu-bundle/run.sh [REPORT] [that script's options]
set -eu
started="$(date +%s)"
python="${PYTHON:-python3}"
checkout="$(cd "$(dirname "$0")/.." && pwd)"
report="${1:-gpu-report.txt}"
[ $# -eq 0 ] || shift
work="$(mktemp -d)"
trap 'rm -rf "$work"' EXIT

"$python" -W ignore -m tarfile --extract "$checkout/gpu-bundle/libraries.tar.xz" "$work/libraries"
export PYTHONPATH="$work/source:$work/libraries${PYTHONPATH:+:$PYTHONPATH}"
mkdir "$work/source"
(cd "$checkout" && cp -R spacy_fastdep configs setup.py pyproject.toml README.md LICENSE LICENSES "$work/source")
if ! (cd "$work/source" && "$python" setup.py egg_info build_ext --inplace) >"$report" 2>&1; then
    cat "$report"
    echo "error: the package did not build" >&2
    exit 1
fi
mv "$work/source/configs" "$work/source/spacy_fastdep/"

# The whole run stays under 8 minutes.
seconds=$((460 - $(date +%s) + started))
"$python" "$checkout/benchmarks/gpu/check.py" "$work/libraries/data" \
    --report "$report" --seconds "$seconds" "$@"
