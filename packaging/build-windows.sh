#!/usr/bin/env bash
# Builds the Windows installer into dist. Run it on Debian 12. QUICK=1 packs lightly.
source "$(dirname "$0")/common.sh"
need micromamba makensis:nsis "${wine_tools[@]}"

make_environment linux

step "Fetching Python and the libraries for Windows"
work=$PWD/build/windows
rm -rf "$work"
conda_create --prefix "$work/python" --platform win-64 --file packaging/locks/python-windows.txt
"$uv" pip install --quiet --python build/venv --python-platform x86_64-pc-windows-msvc \
    --only-binary :all: --no-deps --target "$work/site" \
    --requirements packaging/locks/windows.txt build/wheel/*.whl
add_weights "$work/site"

step "Laying out the program"
PYTHONPATH=packaging "$tools/python" -m windows.stage "$work/python" "$work/site" "$work/app"
cp build/icons/sparsegui.ico "$work/app"

use_wine "$(mktemp -d)"
step "Compiling the kernels"
windows "$work/app/python.exe" -I -B packaging/precompile.py

step "Packing $setup"
packaging/windows/pack.sh "$work/app" "$version" "$PWD/$setup"

step Done
du --si "$setup"
