"""OMP against SPAMS on real patches, 64×256 and 8 atoms: python -m benchmarks.omp_speed"""

import os
import time

import numpy as np
import spams

from benchmarks.datasets import pairs
from sparsegui import omp, read_image
from sparsegui.features.levels import luma
from sparsegui.files.dictionaries import bundled_dictionary
from sparsegui.parallel import thread_count
from sparsegui.sparse.dct import overcomplete_dct
from sparsegui.sparse.patches import patch_grid, patch_starts, take_patches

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


def main():
    patches, counts = lytro_patches(), sorted({1, thread_count()})
    for name, atoms in (
        ("general", bundled_dictionary("general").atoms),
        ("DCT", overcomplete_dct()),
    ):
        for threads in counts:
            compare(name, atoms, patches, threads)


if __name__ == "__main__":
    main()
