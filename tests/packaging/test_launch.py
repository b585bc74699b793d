import os
import subprocess
import sys
from pathlib import Path

import pytest

from sparsegui.version import __version__


def launch(recipes: Path, before: str, after: str, **variables: str) -> str:
    script = f"""import os, runpy, sys
{before}
sys.argv = ["sparsegui", "--version"]
try:
    runpy.run_path({str(recipes / "launch.py")!r}, run_name="__main__")
except SystemExit as stop:
    print(stop.code, {after}, file=sys.__stdout__)
"""
    inherited = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
    command = [sys.executable, "-c", script]
    output = subprocess.check_output(command, cwd=recipes.parent, env=inherited | variables)
    return output.decode().splitlines()[-1]


@pytest.mark.skipif(sys.platform != "linux", reason="moves the cache with an XDG variable")
def test_kernels_go_to_the_user_s_cache_unless_told_otherwise(recipes: Path) -> None:
    cache = "os.environ['NUMBA_CACHE_DIR']"
    found = launch(recipes, "", cache, XDG_CACHE_HOME="/cache")
    assert found == f"0 /cache/sparsegui/kernels/{__version__}"
    assert launch(recipes, "", cache, NUMBA_CACHE_DIR="/chosen") == "0 /chosen"


def test_it_runs_without_a_console(recipes: Path) -> None:
    assert launch(recipes, "sys.stdout = sys.stderr = None", "sys.stderr.isatty()") == "0 False"
