"""Compiles the kernels, or loads them from numba's cache, before a job has to wait for them."""

import numpy as np

from sparsegui.denoising.pipeline import denoise
from sparsegui.fusion.pipeline import fuse
from sparsegui.progress import Progress


def warm_up(progress: Progress) -> None:
    noise = np.random.default_rng(0).integers(0, 256, (64, 64, 3), np.uint8)
    for method in ("best", "block-sparse"):
        fuse([noise, noise], "focus", method, progress=progress)
    denoise(noise, progress=progress)
