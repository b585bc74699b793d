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


def race(solve, rebuild, patches):
    """The best time and the residual, of the runs that reach the least residual.

    SPAMS's old OpenBLAS sometimes returns early with empty codes; such runs do not count.
    """
    runs = []
    for _ in range(REPEATS):
        start = time.perf_counter()
        codes = solve()
        seconds = time.perf_counter() - start
        runs.append((seconds, np.sqrt(np.mean((patches - rebuild(codes)) ** 2, dtype=float))))
    least = np.nanmin([residual for _, residual in runs])
    return min(seconds for seconds, residual in runs if residual <= 1.0001 * least), least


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
    )
    if their_residual > 1.1 * residual:
        raise SystemExit("SPAMS gave wrong codes in every run; try OPENBLAS_CORETYPE=Haswell.")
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
