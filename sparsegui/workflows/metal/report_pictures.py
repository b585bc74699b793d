"""Micrographs as a report shows them: reduced, coloured by phase, and with a scale bar."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from sparsegui.analysis.metallography.measuring.intercepts import Intercepts
from sparsegui.analysis.metallography.micrograph import Micrograph
from sparsegui.arrays import Array, Colour
from sparsegui.imaging.image import UNLABELLED
from sparsegui.imaging.levels import LUMA

WIDTH = 900  # pixels, of the longer side
TINT = 0.5


def plain_picture(micrograph: Micrograph) -> tuple[Array, str]:
    """The picture, and a sentence that says how long its scale bar is."""
    picture = _reduced(micrograph)
    if micrograph.pixel_size is None:
        return picture, "The pixel size is unknown."
    microns = micrograph.pixel_size[0] * micrograph.crop[2]
    decade = 10 ** math.floor(math.log10(microns / 4))
    length = max(step * decade for step in (1, 2, 5) if step * decade <= microns / 3.999)
    height, width = picture.shape[:2]
    right = 24 + round(width * length / microns)
    picture[max(0, height - 44) : height - 16, 14 : right + 10] = 0
    picture[max(0, height - 35) : height - 25, 24:right] = 255
    unit, size = ("mm", 1000) if length >= 1000 else ("µm", 1) if length >= 1 else ("nm", 1e-3)
    return picture, f"The scale bar is {length / size:g} {unit}."


def phase_picture(
    micrograph: Micrograph, labels: Array, colours: Sequence[Colour], intercepts: Intercepts
) -> Array:
    picture, table = _reduced(micrograph), np.zeros((UNLABELLED + 1, 3), np.uint8)
    table[: len(colours)] = colours
    tints = cv2.resize(
        table[labels[micrograph.window]], picture.shape[1::-1], interpolation=cv2.INTER_AREA
    )
    picture = cv2.addWeighted(picture, 1 - TINT, tints, TINT, 0)
    zoom, corner = picture.shape[1] / micrograph.crop[2], micrograph.crop[:2]
    segments = ((intercepts.segments.reshape(-1, 2, 2) - corner) * zoom).astype(np.int32)
    cv2.polylines(picture, list(segments), False, (255, 255, 255), 1)
    for x, y in ((intercepts.crossings - corner) * zoom).astype(int).tolist():
        cv2.circle(picture, (x, y), 3, (0, 0, 0), -1)
    return picture


def _reduced(micrograph: Micrograph) -> Array:
    zoom = WIDTH / max(micrograph.levels.shape)
    size = [max(1, round(side * zoom)) for side in micrograph.levels.shape[::-1]]
    how = cv2.INTER_AREA if zoom < 1 else cv2.INTER_LINEAR
    colours: Array = np.dstack([cv2.resize(micrograph.levels, size, interpolation=how)] * 3)
    if micrograph.tints is not None:
        tints: Array = cv2.resize(micrograph.tints, size, interpolation=how)
        colours -= (tints @ LUMA[::2])[..., None]
        colours[..., ::2] += tints
    return colours.clip(0, 255).astype(np.uint8)
