"""The paper's two transform comparisons: mean low band, larger magnitude in every other."""

from dataclasses import replace
from itertools import chain

import numpy as np
import pywt

from sparsegui.analysis.fusion import contourlet
from sparsegui.arrays import Array
from sparsegui.progress import Pause, Progress, silent

LEVELS = 5
WAVELET = "sym4"


def fuse_dwt(first: Array, second: Array, share: float = 0.5, progress: Progress = silent) -> Array:
    """`share` is the second image's part in the low band."""
    levels = min(LEVELS, pywt.dwtn_max_level(first.shape, WAVELET))
    low, details = _wavelet_bands(first, levels, lambda: progress(0, "Fusing"))
    other_low, other_details = _wavelet_bands(second, levels, lambda: progress(1 / 3, "Fusing"))
    _keep_larger(details, other_details)
    del other_details
    low = low + share * (other_low - low)
    for across, down, both in reversed(details):
        progress(2 / 3, "Fusing")
        low = low[: len(both), : both.shape[1]]
        halves = pywt.idwt(low, across, WAVELET), pywt.idwt(down, both, WAVELET)
        progress(2 / 3, "Fusing")
        low = pywt.idwt(*halves, WAVELET, axis=0)
    return np.asarray(low[: first.shape[0], : first.shape[1]])


def _wavelet_bands(low: Array, levels: int, pause: Pause) -> tuple[Array, list[list[Array]]]:
    """As `pywt.wavedec2`, but finest first, and an axis at a time so that it can be cancelled."""
    details = []
    for _ in range(levels):
        pause()
        halves = pywt.dwt(low, WAVELET, axis=0)
        pause()
        low, *bands = (band for half in halves for band in pywt.dwt(half, WAVELET))
        details.append(bands)
    return low, details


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
