"""OMP against SPAMS on real patches, 64×256 and 8 atoms: python -m benchmarks.omp_speed"""

import os
import time
from functools import partial
from unittest import mock

import cv2
import numpy as np
import spams
from numba import njit

from benchmarks.clock import clock, raced
from benchmarks.datasets import pairs
from sparsegui import fuse, omp, read_image
from sparsegui.imaging.levels import luma
from sparsegui.parallel import serial_blas, thread_count
from sparsegui.sparse.dictionary import bundled_dictionary, overcomplete_dct
from sparsegui.sparse.omp import Coder
from sparsegui.sparse.omp_kernel import BLOCK
from sparsegui.sparse.patches import patch_grid, patch_starts, take_patches
from sparsegui.sparse.products import PANEL, aligned_zeros, product

REPEATS = 5


def lytro_patches():
    greys = [luma(read_image(first).pixels) for first, _ in pairs("lytro")]
    grids = [patch_grid(*(patch_starts(side, 8, 5) for side in grey.shape)) for grey in greys]
    return np.concatenate(
        [take_patches(g, *grid, 8)[0] for g, grid in zip(greys, grids, strict=True)]
    )


def attempt(solve, rebuild, patches):
    """Its seconds on the wall and of the processor, and its residual."""
    start = clock()
    codes = solve()
    return *clock(start), np.sqrt(np.mean((patches - rebuild(codes)) ** 2, dtype=float))


def compare(name, atoms, patches, threads):
    """The two take turns, and each one's least time counts."""
    os.environ["SPARSEGUI_THREADS"] = str(threads)
    columns, rounds = np.asfortranarray(atoms.T), []
    peer = partial(spams.omp, patches.T, columns, L=8, numThreads=threads)
    for _ in range(REPEATS):
        theirs = attempt(peer, lambda codes: codes.T @ atoms, patches)
        ours = attempt(lambda: omp(patches, atoms, 8), lambda at: at.reconstruct(), patches)
        if not theirs[2] < 1.03 * ours[2]:  # its old OpenBLAS reads memory that it has not set
            raise SystemExit(
                "SPAMS gives wrong codes, as it does in some processes; run this again."
            )
        rounds.append([ours, theirs])
    ours, theirs = np.min(rounds, axis=0)
    wall, processor, residual = theirs / ours
    print(
        f"{name}, {len(patches)} patches, {threads} threads: {ours[0]:.3f} s against "
        f"{theirs[0]:.3f} s, {wall:.2f} times as fast ({processor:.2f} by the processor's time); "
        f"RMS residual {1 / residual - 1:+.1%}"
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
    grey = luma(read_image(pairs("lytro")[0][0]).pixels)
    with serial_blas():
        (_, own), (_, least), (_, blas), (_, filters) = raced(
            lambda: omp(patches, atoms),
            lambda: only_products(patches, panels),
            lambda: patches @ atoms.T,
            lambda: [cv2.filter2D(grey, -1, at.reshape(8, 8)).size for at in atoms],
        )
    print(f"OMP takes {own / least:.1f} times its own product, and {own / blas:.1f} times numpy's")
    print(f"filtering takes {filters / grey.size / (least / len(patches)):.1f} times that product")


def share_of_the_papers_fusion():
    """On one thread, where the time spent inside OMP can be added up."""
    images = [[read_image(path).pixels for path in pair] for pair in pairs("lytro")[::4]]
    code, spent = Coder.code, []

    def timed(*arguments):
        start = time.process_time()
        codes = code(*arguments)
        spent.append(time.process_time() - start)
        return codes

    for method in ("block-sparse", "sparse"):
        fuse(images[0], "focus", method)
        spent.clear()
        with mock.patch.object(Coder, "code", timed):
            start = time.process_time()
            for pair in images:
                fuse(pair, "focus", method, stride=1)
        print(f"{method} takes {(time.process_time() - start) / sum(spent):.2f} times its OMP")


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
