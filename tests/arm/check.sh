#!/bin/sh
# Cross-builds the package for aarch64, runs every bundled model under QEMU, and fails unless the
# output is the same as on this x86-64 machine. FOLDER keeps the downloads and the build for the
# next run. Needs Debian's g++-aarch64-linux-gnu and qemu-user, but not root.
# Usage: sh tests/arm/check.sh PYTHON FOLDER [MODEL ...]
# PYTHON has the editable install, whose modules are the x86-64 side.
set -eu
python="$(cd "$(dirname "$1")" && pwd)/$(basename "$1")"
checkout="$(cd "$(dirname "$0")/../.." && pwd)"
triplet=aarch64-linux-gnu
if [ "$(uname -m)" != x86_64 ] || ! command -v $triplet-g++ >/dev/null ||
    ! command -v qemu-aarch64 >/dev/null; then
    echo "error: this needs x86-64 Debian, with g++-$triplet and qemu-user" >&2
    exit 1
fi
test -z "${FASTDEP_DATA:-}" || FASTDEP_DATA="$(cd "$FASTDEP_DATA" && pwd)"
mkdir -p "$2"
cd "$2"
work="$PWD"
shift 2
unset FASTDEP_ISA FASTDEP_SANITIZE FASTDEP_DEBUG PYTHONDONTWRITEBYTECODE PYTHONPATH

# With lists and a cache of its own, apt leaves this machine's packages alone.
apt_arm64() {
    apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o Dir::State="$work/apt" \
        -o Dir::State::status=/dev/null -o Dir::Cache="$work/apt" -o Debug::NoLocking=true \
        -o APT::Sandbox::User="$(id -un)" "$@"
}

unpack_python() {
    rm -rf apt
    mkdir -p apt/lists/partial apt/archives/partial apt/root/usr/lib
    apt_arm64 update
    apt_arm64 install --download-only --no-install-recommends python3 libpython3-dev libstdc++6
    # Debian's packages expect /lib and /usr/lib to be one folder.
    ln -s usr/lib apt/root/lib
    for package in apt/archives/*.deb; do
        dpkg-deb --fsys-tarfile "$package" | tar -x --keep-directory-symlink -C apt/root
    done
    mv apt/root root
    rm -r apt
}

# This is the CPU of Graviton 2 and Ampere Altra.
arm_python() {
    qemu-aarch64 -cpu neoverse-n1 -L "$work/root" "$work/root/usr/bin/python3" -s "$@"
}

# Both sides have the same release of each library, so that only the CPU differs.
install_libraries() {
    "$python" -m pip freeze --exclude-editable >versions.new
    cmp -s versions.new libraries/versions && return
    rm -rf libraries
    "$python" -c 'from importlib.metadata import requires
print(*(line for line in requires("spacy-fastdep") if "extra ==" not in line), sep="\n")' >wanted
    glibc="$(arm_python -c 'import os; print(os.confstr("CS_GNU_LIBC_VERSION").split(".")[1])')"
    "$python" -m pip install --quiet --no-compile --no-warn-conflicts --only-binary=:all: \
        --target=libraries --python-version="$version" --platform=manylinux2014_aarch64 \
        $(seq -f --platform=manylinux_2_%g_aarch64 17 "$glibc") \
        --constraint=versions.new --requirement=wanted pyarrow
    mv versions.new libraries/versions
}

# Both sides run one copy of the checkout, in which the two builds' modules lie side by side.
build() {
    # Setuptools does not notice new flags.
    cmp -s "$checkout/setup.py" source/setup.py || rm -rf build
    rm -rf source
    mkdir -p source build
    tar -c -C "$checkout" --exclude=__pycache__ spacy_fastdep configs setup.py pyproject.toml \
        README.md LICENSE LICENSES | tar -x -C source
    ln -s ../build source/build
    headers="$work/root/usr/include"
    suffix="$(arm_python -c 'import sysconfig; print(sysconfig.get_config_var("EXT_SUFFIX"))')"
    (
        cd source
        export CC=$triplet-gcc CXX=$triplet-g++ SETUPTOOLS_EXT_SUFFIX="$suffix"
        export LDSHARED="$CC -shared" LDCXXSHARED="$CXX -shared"
        export CPPFLAGS="-I$headers/python$version -idirafter $headers"
        "$python" setup.py egg_info build_ext --inplace >../build.log 2>&1 ||
            { cat ../build.log; exit 1; }
        mv configs spacy_fastdep/
    )
}

test -d root || unpack_python
version="$(arm_python -c 'import sys; print("%d.%d" % sys.version_info[:2])')"
install_libraries
build

rm -rf outputs
export PYTHONPATH="$work/source:$checkout/tests"
"$python" "$checkout/tests/arm/outputs.py" outputs/x86_64 "$@"
PYTHONPATH="$PYTHONPATH:$work/libraries"
arm_python "$checkout/tests/arm/outputs.py" outputs/aarch64 "$@"
diff --recursive --brief "$work/outputs/x86_64" "$work/outputs/aarch64"
echo "ok: $(ls outputs/aarch64 | wc -l) files are the same on aarch64 as on x86-64"
