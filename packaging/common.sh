# shellcheck shell=bash disable=SC2034
# What the build and check scripts share. Sourcing it moves to the top of the checkout.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
umask 022
trap 'echo "$0: stopped at line $LINENO: $BASH_COMMAND" >&2' ERR
PATH=$PATH:/usr/sbin:/sbin

version=$(cut -d '"' -f 2 sparsegui/version.py)
tools=$PWD/build/venv/bin
uv=$PWD/build/python/bin/uv
deb=dist/sparsegui_${version}_amd64.deb
portable=dist/sparsegui-$version-linux-x86_64.tar.xz
setup=dist/sparsegui-$version-windows-x64-setup.exe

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
    "$tools/pyinstaller" --distpath build/frozen --workpath build/pyinstaller \
        packaging/sparsegui.spec &>build/freeze.log || fail "$(tail -n 20 build/freeze.log)"
}

# check CLAIM COMMAND...: stops, with the command's output, unless it succeeds.
check() {
    local output
    output=$(mktemp)
    "${@:2}" &>"$output" || fail "FAILED, with status $?: $1"$'\n'"$(tail -n 40 "$output"; rm "$output")"
    rm "$output"
    step "ok: $1"
}

not() { ! "$@"; }

listing() { find "$@" -type f -printf '%p %s %T@\n' | sort; }
