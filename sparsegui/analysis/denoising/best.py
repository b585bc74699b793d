"""`best`: the paper's clustering taken to its limit, one small dictionary a group of like patches.

Each round filters every group on its own principal components, after adding back a little of what
the earlier rounds removed (as in WNNM, Gu et al. 2014). The last is a Wiener filter.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from sparsegui.analysis.denoising.group_filter import filter_groups
from sparsegui.analysis.denoising.matching import WINDOW, patch_mask, patch_offsets
from sparsegui.arrays import Array
from sparsegui.imaging.filters import blur
from sparsegui.parallel import chunks, parallel_map
from sparsegui.progress import Progress, span

TILE = 768
MARGIN = 32  # pixels around a tile: enough that no seam shows
BORDER = 2  # mirrored pixels, since round patches do not reach an image's corners
ROWS_AT_ONCE = 8  # of reference patches


@dataclass(frozen=True)
class Round:
    """`feedback`, `pilot` and `guide` are the shares of the removed noise that are added back to
    what is filtered, to what the components are learned on, and to what patches are matched on.
    """

    pixels: int
    stride: int
    group: int
    threshold: float  # times the variance of the noise that is thought to be left
    feedback: float
    pilot: float
    guide: float = 0.185
    sharpenings: int = 2


# Found by search on eight photographs, none of them in Set12, at σ 20.
ROUNDS = (
    Round(32, 4, 36, 1.64, 1, 1),
    Round(64, 5, 22, 1.36, 0.170, 0.067),
    Round(32, 4, 23, 0.82, 0.156, 0.062),
    Round(64, 5, 25, 1.01, 0.142, 0.056),
    Round(32, 4, 26, 0.58, 0.128, 0.051),
    Round(64, 5, 28, 0.66, 0.115, 0.045),
    Round(32, 4, 29, 0.33, 0.101, 0.040),
    Round(32, 4, 31, 0.21, 0.087, 0.034),
    Round(64, 4, 60, 0.134, 0.252, 0.030, guide=0, sharpenings=0),
)
REMOVED_GAIN = 1.07
NOISE_FLOOR = 0.063


def denoise_by_groups(planes: Array, sigmas: Array, progress: Progress) -> Array:
    """`planes` has brightness first, and `sigmas` a noise level a plane."""
    result = np.empty_like(planes)
    down, across = (chunks(side, -(-side // -(-side // TILE))) for side in planes.shape[1:])
    tiles = [(rows, columns) for rows in down for columns in across]
    for number, (rows, columns) in enumerate(tiles):
        top, left = max(rows.start - MARGIN, 0), max(columns.start - MARGIN, 0)
        tile = planes[:, top : rows.stop + MARGIN, left : columns.stop + MARGIN]
        padding = [(BORDER, max(BORDER, WINDOW + 8 - side)) for side in tile.shape[1:]]
        stage = span(progress, number / len(tiles), (number + 1) / len(tiles))
        clean = _denoise_tile(np.pad(tile, [(0, 0), *padding], "reflect"), sigmas, stage)
        clean = clean[:, BORDER + rows.start - top :, BORDER + columns.start - left :]
        result[:, rows, columns] = clean[
            :, : rows.stop - rows.start, : columns.stop - columns.start
        ]
    return result


def _denoise_tile(noisy: Array, sigmas: Array, progress: Progress) -> Array:
    clean, variances = noisy, np.square(sigmas, dtype=np.float32)[:, None, None]
    for number, step in enumerate(ROUNDS):
        removed = noisy - clean
        target, pilot = clean + step.feedback * removed, clean + step.pilot * removed
        guide = clean[0] + step.guide * removed[0] if number else blur(noisy[0], 0.5)
        left = np.broadcast_to(variances, noisy.shape)
        if number and step.sharpenings:
            gone = np.array(
                [cv2.blur(plane**2, (10, 10), anchor=(2, 2)) for plane in noisy - target]
            )
            left = np.abs(variances - REMOVED_GAIN * gone) + NOISE_FLOOR * variances
        stage = span(progress, number / len(ROUNDS), (number + 1) / len(ROUNDS))
        thresholds = np.ascontiguousarray(step.threshold * left)
        sums, counts = _filter(guide, pilot, target, thresholds, step, 2 * number, stage)
        clean = np.where(counts > 0.5, sums / np.maximum(counts, 0.5), clean)
    return clean


def _filter(
    guide: Array,
    pilot: Array,
    target: Array,
    thresholds: Array,
    step: Round,
    shift: int,
    progress: Progress,
) -> tuple[Array, Array]:
    """The sum of all filtered patches at each pixel, and their number. `shift` moves the grid."""
    mask, offsets = patch_mask(step.pixels), patch_offsets(step.pixels, guide.shape[1])
    side, reach = len(mask), WINDOW + len(mask)
    tops, lefts = (
        np.unique([0, *range(shift % step.stride, length - side, step.stride), length - side])
        for length in guide.shape
    )

    def filter_strip(part: slice) -> tuple[slice, Array, Array]:
        rows = slice(max(tops[part][0] - WINDOW, 0), tops[part][-1] + reach)
        sums, corners = np.zeros_like(target[:, rows], order="C"), np.zeros_like(guide[rows])
        planes = guide, pilot, target, thresholds
        shape = offsets, side, step.group, step.sharpenings
        filter_groups(*planes, tops[part], lefts, *shape, int(rows.start), sums, corners)
        return rows, sums, corners

    sums, corners = np.zeros_like(target), np.zeros_like(guide)
    for rows, strip_sums, strip_corners in parallel_map(
        filter_strip, chunks(len(tops), ROWS_AT_ONCE)
    ):
        progress(rows.start / len(guide), "Denoising")
        sums[:, rows] += strip_sums
        corners[rows] += strip_corners
    kernel, anchor = mask.astype(np.float32), (side - 1, side - 1)
    return sums, cv2.filter2D(corners, -1, kernel, anchor=anchor, borderType=cv2.BORDER_CONSTANT)
