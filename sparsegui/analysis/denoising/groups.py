"""The paper's clustering taken to its limit: one small dictionary a group of like patches.

Each round filters every group on its own principal components, after adding back a little of what
was removed before (as in WNNM, Gu et al. 2014). The last is a Wiener filter.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from sparsegui.analysis.denoising.group_filter import filter_groups
from sparsegui.analysis.denoising.matching import WINDOW, patch_mask, patch_offsets
from sparsegui.arrays import Array
from sparsegui.parallel import chunks, parallel_map
from sparsegui.progress import Progress, in_stages

BORDER = 2  # mirrored pixels, since round patches do not reach an image's corners
REMOVED_GAIN, NOISE_FLOOR = 1.07, 0.063
ROWS_AT_ONCE = 8  # of reference patches


@dataclass(frozen=True)
class Round:
    """`feedback`, `pilot` and `guide` are the shares of the removed noise that are added back to
    what is filtered, to what the components are learned on, and to what patches are matched on.
    """

    pixels: int
    stride: int
    group: int
    threshold: float  # times the noise's variance
    feedback: float
    pilot: float
    guide: float = 0.185
    sharpenings: int = 2


def filtered_in_groups(
    noisy: Array, guess: Array, variances: Array, rounds: Sequence[Round], progress: Progress
) -> Array:
    """Denoise by filtering groups of like patches, round after round.

    All are planes × H × W, with brightness first. The first round starts from the `guess`.
    """
    _, height, width = noisy.shape
    padding = [(0, 0), *((BORDER, max(BORDER, WINDOW + 8 - side)) for side in (height, width))]
    noisy, clean, variances = (
        np.ascontiguousarray(np.pad(at, padding, "reflect")) for at in (noisy, guess, variances)
    )
    for number, (step, stage) in enumerate(in_stages(rounds, progress)):
        removed = noisy - clean
        target, pilot = clean + step.feedback * removed, clean + step.pilot * removed
        guide = clean[0] + step.guide * removed[0]
        left = variances
        if step.sharpenings:  # it needs the noise that is still there
            gone = cv2.blur(np.square(noisy - target)[0], (10, 10), anchor=(2, 2))
            left = np.abs(variances - REMOVED_GAIN * gone) + NOISE_FLOOR * variances
        sums, counts = _filter(guide, pilot, target, step.threshold * left, step, 3 * number, stage)
        clean = np.where(counts > 0.5, sums / np.maximum(counts, 0.5), clean)
    return clean[:, BORDER : BORDER + height, BORDER : BORDER + width]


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
