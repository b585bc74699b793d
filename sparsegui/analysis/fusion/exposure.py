"""Bringing focus frames to one brightness and colour balance."""

from collections.abc import Sequence

import cv2
import numpy as np

from sparsegui.arrays import Array
from sparsegui.imaging.filters import blur, shrink
from sparsegui.imaging.levels import WHITE

CELLS, OVERLAP = 24, 0.8  # a side, and in cells: so coarse that defocus hardly changes a mean
SAMPLES = 9 * CELLS  # a side, at most
GAMMA = 2.2
UNSEEN = 4.0  # levels: a smaller difference is left alone, so that pixels are copied exactly
BLACK = 8  # levels: black cells say nothing of exposure, and may be most of the picture
LIT_SHARE = 0.4
UNEXPLAINED = 0.3  # of the change: if it leaves more, the frames differ in something else
CLIPPED = 250
SPREAD = 8  # pixels over which the light that clipping lost is looked for
NEARLY_CLIPPED = 242  # JPEG smears a clipped colour down to here


def typical_frame(means: Sequence[float], clipped: Sequence[float]) -> int:
    """The frame of middle brightness. Of two, the less blown out, else the first."""
    order = np.argsort(means, kind="stable").tolist()
    middle = order[(len(order) - 1) // 2], order[len(order) // 2]
    return int(min(middle, key=lambda index: (clipped[index] // 0.02, index)))


def cell_means(values: Array) -> Array:
    """Of H×W×C samples: a row a cell, a column a channel."""
    factor = max(1, max(values.shape[:2]) // CELLS)
    height, width = (max(factor, side - side % factor) for side in values.shape[:2])
    cells = blur(shrink(values[:height, :width], factor), OVERLAP)
    return cells.reshape(-1, values.shape[2]).astype(np.float64)


def match_exposure(samples: Array, target: Array, usable: Array) -> tuple[Array, Array] | None:
    """The gain and offset, a channel each, between H×W×C samples; None if they are alike.

    Defocus keeps either the plain means or those of the light that levels stand for, depending on
    whether the file has a gamma. A change of exposure shows in both, so the smaller one is true.
    """
    cells = cell_means(samples)
    plain = _match(cells, cell_means(target), usable)
    if not (plain and (by_light := _match(_light_means(samples), _light_means(target), usable))):
        return None
    return min(plain, by_light, key=lambda line: np.abs(cells * (line[0] - 1) + line[1]).mean())


def _light_means(samples: Array) -> Array:
    return cell_means(np.atleast_3d(cv2.pow(samples.clip(0), GAMMA))).clip(0) ** (1 / GAMMA)


def _match(cells: Array, target: Array, usable: Array) -> tuple[Array, Array] | None:
    usable = usable & (np.maximum(cells, target).max(axis=1) > BLACK)
    # On a dark ground no blotch can show, and planes of fluorescence differ in light for real.
    if (
        usable.mean() < LIT_SHARE
        or np.abs(np.median((target - cells)[usable], axis=0)).max() < UNSEEN
    ):
        return None
    lines = []
    for own, wanted in zip(cells.T, target.T, strict=True):
        unclipped = usable & ((np.maximum(own, wanted) < CLIPPED) | (own > 1.2 * WHITE))
        lines.append(_line(own[unclipped], wanted[unclipped]) if unclipped.sum() > 8 else (1, 0))
    gain, offset = np.array(lines, float).T
    change = np.abs(cells * (gain - 1) + offset)[usable]
    left = np.abs(np.minimum(cells * gain + offset, WHITE) - np.minimum(target, WHITE))[usable]
    explained = np.median(left) <= UNEXPLAINED * np.median(change.max(axis=1))
    return (gain, offset) if explained and change.mean(axis=0).max() >= UNSEEN else None


def with_highlights(darkened: Array, taken: Array, other: Array) -> Array:
    """Where a frame was clipped as it was `taken`, it only says that the scene is no darker.

    The `other` frame has the light that is missing, though perhaps spread by its blur.
    """
    clipped = ((taken - NEARLY_CLIPPED) / (CLIPPED - NEARLY_CLIPPED)).clip(0, 1)
    other = other if other.ndim == darkened.ndim else other[..., None]
    darkened += clipped * np.maximum(other - darkened, 0)
    missing = blur(other - darkened, SPREAD) / (blur(clipped, SPREAD) + 0.02)
    darkened += clipped * missing.clip(0, np.maximum(WHITE - darkened, 0))
    return darkened


def _line(own: Array, wanted: Array) -> tuple[float, float]:
    """The simplest of no change, a gain, and a gain with an offset that clearly fits best."""
    best, least = (1.0, 0.0), float(np.median(np.abs(wanted - own)))
    for design in (own[:, None], np.column_stack([own, np.ones_like(own)])):
        misfit = np.ones_like(own)
        for _ in range(6):  # reweighting toward least absolute error: blur spills into some cells
            weights = 1 / np.sqrt(misfit + 0.2)
            line = np.linalg.lstsq(design * weights[:, None], wanted * weights)[0]
            misfit = np.abs(wanted - design @ line)
        if np.median(misfit) < 0.7 * least and 0.1 < line[0] < 10:
            best, least = (line[0], line[1:].sum()), float(np.median(misfit))
    return best
