"""OMP against SPAMS on real patches, 64×256 and 8 atoms: python -m benchmarks.omp_speed"""

import os
import time
from unittest import mock

import cv2
import numpy as np
import spams
from numba import njit

from benchmarks.datasets import pairs
from benchmarks.fusion_speed import best_time
from sparsegui import fuse, omp, read_image
from sparsegui.imaging.levels import luma
from sparsegui.parallel import serial_blas, thread_count
from sparsegui.sparse.dictionary import bundled_dictionary, overcomplete_dct
from sparsegui.sparse.omp import Coder
from sparsegui.sparse.omp_kernel import BLOCK
from sparsegui.sparse.patches import patch_grid, patch_starts, take_patches
from sparsegui.sparse.products import PANEL, aligned_zeros, product

REPEATS = 7


def lytro_patches():
    greys = [luma(read_image(first).pixels) for first, _ in pairs("lytro")]
    grids = [patch_grid(*(patch_starts(side, 8, 5) for side in grey.shape)) for grey in greys]
    return np.concatenate(
        [take_patches(g, *grid, 8)[0] for g, grid in zip(greys, grids, strict=True)]
    )


def race(solve, rebuild, patches, worst_residual=np.inf):
    """The best time and the residual, of runs whose codes are right.

    SPAMS's old OpenBLAS reads memory that it has not set, and then returns empty codes. Such runs
    do not count; freeing a run of zeros first makes them rare.
    """
    runs = []
    for _ in range(10 * REPEATS):
        [np.full(256 * 256, 0, np.float32) for _ in range(40)]
        start = time.perf_counter()
        codes = solve()
        seconds = time.perf_counter() - start
        residual = np.sqrt(np.mean((patches - rebuild(codes)) ** 2, dtype=float))
        runs += [(seconds, residual)] * bool(residual < worst_residual)
        if len(runs) == REPEATS:
            return min(runs)
    raise SystemExit("SPAMS keeps giving wrong codes; try OPENBLAS_CORETYPE=Haswell.")


def compare(name, atoms, patches, threads):
    os.environ["SPARSEGUI_THREADS"] = str(threads)
    columns = np.asfortranarray(atoms.T)
    ours, residual = race(
        lambda: omp(patches, atoms, 8), lambda codes: codes.reconstruct(), patches
    )
    theirs, their_residual = race(
        lambda: spams.omp(patches.T, columns, L=8, numThreads=threads),
        lambda codes: codes.T @ atoms,
        patches,
        1.03 * residual,
    )
    print(
        f"{name}, {len(patches)} patches, {threads} threads: {ours:.3f} s against {theirs:.3f} s, "
        f"{theirs / ours:.1f} times as fast; RMS residual {residual / their_residual - 1:+.1%}"
    )


@njit
def only_products(patches, panels):
    correlations = aligned_zeros(BLOCK * 256).reshape(BLOCK, 256)
    for first in range(0, len(patches), BLOCK):
        product(patches[first : first + BLOCK], panels, correlations)


def distance_from_the_product(atoms, patches):
    """On one thread. Filtering is the other way to correlate every position with every atom."""
    os.environ["SPARSEGUI_THREADS"] = "1"
    cv2.setNumThreads(1)
    panels = aligned_zeros(atoms.size).reshape(-1, 64, PANEL)
    panels[:] = atoms.reshape(-1, PANEL, 64).transpose(0, 2, 1)
    own, least = (
        best_time(lambda: omp(patches, atoms)),
        best_time(lambda: only_products(patches, panels)),
    )
    with serial_blas():
        blas = best_time(lambda: patches @ atoms.T)
    grey = luma(read_image(pairs("lytro")[0][0]).pixels)
    filters = best_time(lambda: [cv2.filter2D(grey, -1, a.reshape(8, 8)).size for a in atoms])
    print(f"OMP takes {own / least:.1f} times its own product, and {own / blas:.1f} times numpy's")
    print(f"filtering takes {filters / grey.size / (least / len(patches)):.1f} times that product")


def share_of_the_papers_fusion():
    """On one thread, where the time spent inside OMP can be added up."""
    images = [[read_image(path).pixels for path in pair] for pair in pairs("lytro")[::4]]
    code, spent = Coder.code, []

    def timed(*arguments):
        start = time.perf_counter()
        codes = code(*arguments)
        spent.append(time.perf_counter() - start)
        return codes

    for method in ("block-sparse", "sparse"):
        fuse(images[0], "focus", method)
        spent.clear()
        with mock.patch.object(Coder, "code", timed):
            start = time.perf_counter()
            for pair in images:
                fuse(pair, "focus", method, stride=1)
        print(f"{method} takes {(time.perf_counter() - start) / sum(spent):.2f} times its OMP")


def main():
    patches, counts = lytro_patches(), sorted({1, thread_count()})
    for name, atoms in (
        ("general", bundled_dictionary("general").atoms),
        ("DCT", overcomplete_dct()),
    ):
        for threads in counts:
            compare(name, atoms, patches, threads)
    distance_from_the_product(bundled_dictionary("general").atoms, patches)
    share_of_the_papers_fusion()


if __name__ == "__main__":
    main()
