"""The paper's two transform comparisons: mean low band, larger magnitude in every other."""

from dataclasses import replace
from itertools import chain

import numpy as np
import pywt

from sparsegui.analysis.fusion import contourlet
from sparsegui.arrays import Array
from sparsegui.progress import Progress, silent

LEVELS = 5
WAVELET = "sym4"


def fuse_dwt(first: Array, second: Array, share: float = 0.5, progress: Progress = silent) -> Array:
    """`share` is the second image's part in the low band."""
    levels = min(LEVELS, pywt.dwtn_max_level(first.shape, WAVELET))
    low, *details = pywt.wavedec2(first, WAVELET, level=levels)
    progress(1 / 3, "Fusing")
    other_low, *other_details = pywt.wavedec2(second, WAVELET, level=levels)
    progress(2 / 3, "Fusing")
    _keep_larger(details, other_details)
    del other_details
    progress(2 / 3, "Fusing")
    fused = pywt.waverec2([low + share * (other_low - low), *details], WAVELET)
    return np.asarray(fused[: first.shape[0], : first.shape[1]])


def fuse_contourlet(
    first: Array, second: Array, share: float = 0.5, progress: Progress = silent
) -> Array:
    one = contourlet.decompose(first, LEVELS, lambda: progress(0, "Fusing"))
    other = contourlet.decompose(second, LEVELS, lambda: progress(1 / 3, "Fusing"))
    low = one.low + share * (other.low - one.low)
    _keep_larger(one.directions, other.directions)
    del other
    return contourlet.reconstruct(replace(one, low=low), lambda: progress(2 / 3, "Fusing"))


def _keep_larger(levels: list[list[Array]], others: list[list[Array]]) -> None:
    for band, other in zip(chain(*levels), chain(*others), strict=True):
        np.copyto(band, other, where=np.abs(other) > np.abs(band))
