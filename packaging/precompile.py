"""Compiles the kernels into the installed package that runs this: python precompile.py.

numba makes a kernel for each kind of array that it meets, so this runs every job, on every kind of
picture. What is missed here is compiled on the user's computer.
"""

import gc
import io
import os
import shlex
import shutil
import sys
import tempfile
from contextlib import chdir, redirect_stderr, redirect_stdout
from importlib import import_module
from itertools import product
from pathlib import Path
from pkgutil import resolve_name, walk_packages
from typing import Any

import numpy as np
import tifffile

from sparsegui import read_image
from sparsegui.bundled import resource
from sparsegui.cli import main
from sparsegui.progress import silent

JOBS = Path(__file__).resolve().with_name("jobs.txt")
KINDS = {np.uint8: 1, np.uint16: 257, np.float32: 1 / 255}  # with a grey level's size
CHANNELS = (1, 3, 4)
JOBS_FOR_EACH_KIND = [
    "fuse near.tif far.tif -o out/pair.tif",
    "fuse near.tif far.tif moved.tif --mode focus -o out/stack.tif",
    "fuse near.tif dark.tif moved.tif --mode exposure -o out/brackets.tif",
    "fuse pan.tif coarse.tif --mode pansharpen -o out/sharpened.tif",
    "denoise coarse.tif --sigma 5 -o out/clean.tif",
    "change compare near.tif moved.tif",
]


def precompile() -> None:
    from sparsegui import kernels
    from sparsegui.workflows.self_test import CHECKS, run_checks
    from sparsegui.workflows.warm_up import warm_up

    if os.environ.get("NUMBA_CPU_NAME") != kernels.BASELINE:
        raise SystemExit(f"Build on a processor that can run {kernels.BASELINE}.")
    warm_up(silent)
    # The batch's workers are processes of their own, and use no other kernels.
    checks = {name: check for name, check in CHECKS.items() if name != "Batch"}
    if failed := [each for each in run_checks(checks, silent) if not each.passed]:
        raise SystemExit(f"The self-test failed: {failed}")
    _run([*JOBS.read_text().splitlines(), "digits read digits --method half"])
    for kind, channels in product(KINDS, CHANNELS):
        _write_pictures(kind, channels)
        _run(JOBS_FOR_EACH_KIND)
    for kernel in _kernels():
        _ship(kernel)


def _run(jobs: list[str]) -> None:
    for job in jobs:
        Path("out").mkdir()
        with redirect_stdout(said := io.StringIO()), redirect_stderr(said):
            status = main(shlex.split(job))
        if status:
            raise SystemExit(f"{job}: {said.getvalue()}")
        shutil.copytree("out", ".", dirs_exist_ok=True)
        shutil.rmtree("out")


def _write_pictures(kind: Any, channels: int) -> None:
    near, far = (read_image(Path(f"synthetic_{at}.jpg")).pixels for at in ("near", "far"))
    size = np.s_[:320, :320]
    moved = far[4:, 7:][size].copy()
    moved[100:140, 100:140] = near[:40, :40]
    pictures = {"near": near[size], "far": far[size], "moved": moved, "dark": near[size] // 4}
    for name, pixels in (pictures | {"coarse": near[size][::4, ::4]}).items():
        planes = np.dstack([pixels, pixels[..., 0]])[..., :channels].squeeze()
        levels = (planes.astype(float) * KINDS[kind]).astype(kind)
        colour = "rgb" if channels == 3 else "minisblack"
        tifffile.imwrite(f"{name}.tif", levels, photometric=colour, planarconfig="contig")
    tifffile.imwrite("pan.tif", (near[size].mean(axis=2) * KINDS[kind]).astype(kind))


def _kernels() -> list[Any]:
    for name in ("sparse", "imaging", "descriptors", "analysis"):
        package = import_module(f"sparsegui.{name}")
        for module in walk_packages(package.__path__, f"{package.__name__}."):
            import_module(module.name)
    dispatcher = resolve_name("numba.core.dispatcher:Dispatcher")
    found = (each for each in gc.get_objects() if issubclass(type(each), dispatcher))
    return [each for each in found if each.py_func.__module__.startswith("sparsegui.")]


def _ship(kernel: Any) -> None:
    from numba.core.serialize import dumps

    from sparsegui.kernels import SHIPPED, shipped_name

    function = kernel.py_func
    title = f"{function.__module__}.{function.__qualname__}"
    if not kernel.overloads and kernel.targetoptions.get("inline") != "always":
        print(f"No job here reaches {title}, so users will compile it.", file=sys.stderr)
    for signature, compiled in kernel.overloads.items():
        if compiled.library.has_dynamic_globals:
            raise SystemExit(f"{title} holds an address of this process, and cannot be shipped.")
        name = shipped_name(function, signature, compiled.codegen)
        (SHIPPED / name).write_bytes(dumps(compiled._reduce()))


if __name__ == "__main__":
    if not (resource().parent / "kernels.py").exists():
        raise SystemExit("Run this with an installed package, not with a checkout.")
    resource("kernels").mkdir()  # before the kernels are imported: it chooses their processor
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch, chdir(scratch):
        os.environ["NUMBA_CACHE_DIR"] = str(Path(scratch, "cache"))
        shutil.copytree(resource("samples"), ".", dirs_exist_ok=True)
        precompile()
