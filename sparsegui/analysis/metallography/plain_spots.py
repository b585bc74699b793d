"""The plainest spot in each cell of a grid: a sample of one phase, whatever lies around it."""

from dataclasses import dataclass

import cv2
import numpy as np

from sparsegui.analysis.metallography.micrograph import Micrograph
from sparsegui.arrays import Array
from sparsegui.imaging.filters import shrink
from sparsegui.imaging.levels import LUMA

WORKING_PIXELS = 800_000
CELLS = 1200
SPOT = 5  # pixels a side
DARKEST, CLIPPED = 8, 253  # grey levels
ROUNDING = 0.5  # grey levels that averaging does not take away


@dataclass(frozen=True)
class Spots:
    """Arrays with an entry a cell, some for each channel.

    `logs` are of a spot's brightness, and in colour of red and blue over green. `variances` are
    its roughness, on that scale. `places` are down and across, from −1 to 1.
    """

    logs: Array
    variances: Array
    places: Array
    usable: Array


def plain_spots(micrograph: Micrograph) -> Spots:
    factor = int(np.ceil(np.sqrt(micrograph.levels.size / WORKING_PIXELS)))
    levels = shrink(micrograph.levels, factor)
    present = np.ones(levels.shape, bool)
    if micrograph.present is not None:
        present = shrink(micrograph.present.view(np.uint8) * np.uint8(255), factor) == 255
    black = black_of(micrograph)
    means = cv2.blur(levels, (SPOT, SPOT))
    roughness = cv2.sqrBoxFilter(levels, cv2.CV_32F, (SPOT, SPOT)) - means**2
    roughness = (np.maximum(roughness, 0) + ROUNDING**2) / np.maximum(means + black, DARKEST) ** 2
    sound = present & (levels < CLIPPED) & (means > DARKEST - black)
    roughness[cv2.erode(sound.view(np.uint8), np.ones((SPOT, SPOT), np.uint8)) == 0] = np.inf
    side = max(1, min(round(np.sqrt(levels.size / CELLS)), min(levels.shape) // 8))
    within = _in_cells(roughness, side).argmin(axis=2)
    down, across = np.indices(within.shape) * side + np.divmod(within, side)
    usable = np.isfinite(variances := roughness[down, across].astype(float))
    if usable.any():
        variances += np.quantile(variances[usable], 0.25)
    places = (2 * np.array([down, across]) + 1) / np.reshape(levels.shape, (2, 1, 1)) - 1
    colours = means[down, across][..., None] + black
    if micrograph.tints is not None:
        near = np.arange(-(SPOT // 2), SPOT // 2 + 1)
        rows, columns = (
            ((at[..., None] + near) * factor).clip(0, size - 1)
            for at, size in zip((down, across), micrograph.levels.shape, strict=True)
        )
        tints = micrograph.tints[rows[..., None], columns[..., None, :]].mean(axis=(2, 3))
        green = green_of(colours[..., 0], tints)[..., None]
        colours = np.dstack([colours, green + tints, green])
    logs = np.log(np.maximum(colours, DARKEST))
    if micrograph.tints is not None:
        logs = np.dstack([logs[..., 0], logs[..., 1:3] - logs[..., 3:]])
    return Spots(np.moveaxis(logs, 2, 0), variances, places, usable)


def green_of(levels: Array, tints: Array) -> Array:
    return levels - cv2.transform(tints, LUMA[None, ::2])


def black_of(micrograph: Micrograph) -> float:
    """How far under level 0 there is no light, in a picture whose range was stretched."""
    return max(0, micrograph.ends.low / micrograph.ends.unit)


def _in_cells(picture: Array, side: int) -> Array:
    rows, columns = (each // side for each in picture.shape)
    cells = picture[: rows * side, : columns * side].reshape(rows, side, columns, side)
    return cells.swapaxes(1, 2).reshape(rows, columns, -1)
