#!/usr/bin/env bash
# Installs the last commit with pip, from a wheel and from a git URL, and runs each self-test:
# the first without the pretrained descriptor and the second with it.
source "$(dirname "$0")/common.sh"
need python3 git

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
git clone --quiet . "$scratch/clone"
cd "$scratch"
export XDG_CACHE_HOME=$scratch/cache XDG_STATE_HOME=$scratch/state QT_QPA_PLATFORM=offscreen
export PIP_CACHE_DIR=${PIP_CACHE_DIR:-$HOME/.cache/pip} PIP_COMPILE=0
unset PYTHONPATH PYTHONDONTWRITEBYTECODE

python3 -m venv from-wheel
check "the wheel builds" from-wheel/bin/pip wheel --no-deps ./clone
check "it installs" from-wheel/bin/pip install ./sparsegui-*.whl
python3 -m venv from-git
check "the git URL installs" from-git/bin/pip install "git+file://$scratch/clone"
rm -rf clone

export SPARSEGUI_MODELS=$scratch/none
check "the wheel's self-test passes" from-wheel/bin/sparsegui self-test
export SPARSEGUI_MODELS=$checkout/build/weights
check "the pretrained descriptor is fetched" from-git/bin/sparsegui models fetch
check "the git URL's self-test passes, with the descriptor" \
    tests_all from-git/bin/sparsegui self-test
step "All is well."
