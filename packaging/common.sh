# shellcheck shell=bash disable=SC2034
# What the build and check scripts share. Sourcing it moves to the top of the checkout.
set -euo pipefail
unset PYTHONPATH # or another checkout is frozen or checked in place of this one
cd "$(dirname "${BASH_SOURCE[0]}")/.."
umask 022
trap 'echo "$0: stopped at line $LINENO: $BASH_COMMAND" >&2' ERR
PATH=$PATH:/usr/sbin:/sbin

checkout=$PWD
version=$(cut -d '"' -f 2 sparsegui/version.py)
tools=$PWD/build/venv/bin
uv=$PWD/build/python/bin/uv
deb=dist/sparsegui_${version}_amd64.deb
portable=dist/sparsegui-$version-linux-x86_64.tar.xz
setup=dist/sparsegui-$version-windows-x64-setup.exe
wine_tools=(wine wineserver:wine64 x86_64-w64-mingw32-ld:binutils-mingw-w64-x86-64)

step() { printf '[%4d s] %s\n' "$SECONDS" "$*" >&2; }
fail() { echo "$0: $*" >&2; exit 1; }

# need COMMAND[:DEBIAN_PACKAGE]...
need() {
    local tool missing=()
    for tool; do
        command -v "${tool%:*}" >/dev/null || missing+=("${tool#*:}")
    done
    [ ${#missing[@]} = 0 ] || fail "install these first: ${missing[*]}"
}

conda_create() { micromamba create --yes --quiet --override-channels --channel conda-forge "$@"; }

# make_environment SYSTEM: build/venv, with that system's locked libraries and this checkout.
make_environment() {
    step "Installing the locked libraries"
    rm -rf build/python build/venv build/wheel
    conda_create --prefix "$PWD/build/python" --file "packaging/locks/python-$1.txt"
    build/python/bin/python -m pip install -qq --constraint packaging/locks/tools.txt uv
    "$uv" venv --quiet --python build/python/bin/python build/venv
    "$uv" pip sync --quiet --python build/venv --only-binary :all: \
        "packaging/locks/$1.txt" packaging/locks/tools.txt
    "$tools/hatchling" build --target wheel --directory build/wheel >/dev/null
    "$uv" pip install --quiet --python build/venv --no-deps build/wheel/*.whl
    "$uv" pip check --quiet --python build/venv || fail "run packaging/renew-locks.sh"
    add_weights build/venv/lib/python3*/site-packages
    "$tools/python" packaging/icons.py build/icons
    mkdir -p dist
}

# add_weights SITE: the pretrained descriptor, among the resources of the package in that folder.
add_weights() {
    step "Fetching the pretrained descriptor"
    SPARSEGUI_MODELS=build/weights "$tools/sparsegui" models fetch &>build/fetch.log ||
        fail "$(cat build/fetch.log)"
    cp build/weights/*.safetensors "$1/sparsegui/resources/models"
}

# freeze: the program as one folder, under build/frozen.
freeze() {
    step "Freezing"
    rm -rf build/frozen build/pyinstaller
    # Left plain, the modules pack smaller in the installer, and need no unpacking at each start.
    PYINSTALLER_ZLIB_COMPRESSION_LEVEL=0 \
        "$tools/pyinstaller" --distpath build/frozen --workpath build/pyinstaller \
        packaging/sparsegui.spec &>build/freeze.log || fail "$(tail -n 20 build/freeze.log)"
}

# use_wine FOLDER: a new Wine in that folder, which is removed at the end.
use_wine() {
    export WINEPREFIX=$1/wine WINEDEBUG=-all LC_ALL=C.UTF-8
    # Microsoft's own libraries, as on Windows: Wine's OpenMP leaves most of a RAW picture black.
    export WINEDLLOVERRIDES='ucrtbase,vcomp140=n,b;mscoree,mshtml,winemenubuilder.exe='
    unset DISPLAY WAYLAND_DISPLAY
    # shellcheck disable=SC2064
    trap "wineserver --kill || true; wineserver --wait; rm -rf '$1'" EXIT
    check "Wine starts" wine winecfg -v win10
    # safetensors takes random numbers from a library that Windows 10 has and Wine 8 lacks.
    echo 'EXPORTS ProcessPrng = advapi32.SystemFunction036' >"$1/random.def"
    x86_64-w64-mingw32-ld --shared --entry 0 "$1/random.def" \
        -o "$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll"
}

# Through a pipe, as Python under Wine cannot write to a Unix file.
windows() { wine "$@" </dev/null 2>&1 | cat; }

# check CLAIM COMMAND...: stops, with the command's output, unless it succeeds.
check() {
    local output
    output=$(mktemp)
    "${@:2}" &>"$output" || fail "FAILED, with status $?: $1"$'\n'"$(tail -n 40 "$output"; rm "$output")"
    rm "$output"
    step "ok: $1"
}

not() { ! "$@"; }

# has_resources FOLDER: every file of the checkout's resources is in that one, unchanged.
has_resources() {
    ! diff --recursive --brief --exclude scripts "$checkout/resources" "$1" | grep -vF "Only in $1"
}

# tests_all COMMAND...: a self-test that passes, and leaves nothing out.
tests_all() {
    local said status=0
    said=$("$@") || status=$?
    echo "$said"
    [[ $status = 0 && $said != *'not tested'* ]]
}

compiled_nothing() { ! grep . <(find "$1" -name '*.nbc' 2>/dev/null); }
