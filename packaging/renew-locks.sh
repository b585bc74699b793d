#!/usr/bin/env bash
# Pins the newest versions that pyproject.toml allows, for every system, in packaging/locks.
source "$(dirname "$0")/common.sh"
need micromamba uv python3
locks=packaging/locks

# pin_python SYSTEM CONDA_PLATFORM
pin_python() {
    local list='import json, sys
for each in json.load(sys.stdin)["actions"]["LINK"]:
    print(each["name"], each["version"], each["build"], sep="=")'
    local pins
    pins=$(CONDA_OVERRIDE_OSX=14 CONDA_OVERRIDE_WIN=10 conda_create --dry-run --json \
        --prefix "$PWD/build/unused" --platform "$2" python=3.11 pip | python3 -c "$list")
    LC_ALL=C sort <<<"$pins" >"$locks/python-$1.txt"
}

pin() {
    uv pip compile --quiet --upgrade --no-header --no-annotate --only-binary :all: \
        --python-version 3.11 "$@" >/dev/null
}

pin $locks/tools.in --universal -o $locks/tools.txt
libraries=(pyproject.toml --constraints "$locks/tools.txt")
pin "${libraries[@]}" --python-platform x86_64-manylinux_2_36 -o $locks/linux.txt
pin "${libraries[@]}" --python-platform x86_64-pc-windows-msvc -o $locks/windows.txt \
    --constraints $locks/windows.in
MACOSX_DEPLOYMENT_TARGET=14.0 \
    pin "${libraries[@]}" --python-platform aarch64-apple-darwin -o $locks/macos.txt

pin_python linux linux-64
pin_python windows win-64
pin_python macos osx-arm64
