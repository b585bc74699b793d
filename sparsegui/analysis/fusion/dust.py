"""Dust on the sensor. It stays put while the scene drifts, so aligning would make it a trail."""

from collections.abc import Sequence

import cv2
import numpy as np

from sparsegui.analysis.fusion.sources import Sources
from sparsegui.arrays import Array
from sparsegui.imaging.alignment.geometry import Placement
from sparsegui.parallel import parallel_map
from sparsegui.progress import Progress, reporting

FEWEST_FRAMES, PROBED_FRAMES = 4, 5
WORKING_SIDE = 700
WIDEST = 25  # working pixels
FAINTEST = 0.035  # the share of the light that a speck takes at its middle
STEADY = 0.6  # of its usual depth, which a speck keeps in every frame; the scene's spots blur
DARK = 20  # levels: added to all, so that noise in the shadows is no shadow


class Dust:
    """Each of the `specks` is a window of a source, and the share of the light lost there."""

    def __init__(self, specks: Sequence[tuple[tuple[slice, slice], Array]] = ()) -> None:
        self.specks = specks

    def removed(self, pixels: Array, black: float, white: float) -> Array:
        clean, floor = (
            pixels.copy() if self.specks else pixels,
            black - DARK * (white - black) / 255,
        )
        for window, shadow in self.specks:
            part = np.atleast_3d(clean[window])
            lit = (part - floor) / (1 - shadow[: len(part), : part.shape[1], None]) + floor
            lit = np.minimum(lit, np.maximum(part, white))
            part[:] = lit if part.dtype.kind == "f" else np.rint(lit)
        return clean


def find_dust(sources: Sources, placement: Placement, progress: Progress) -> Dust:
    shape = sources.facts[0].shape
    if len(sources) < FEWEST_FRAMES or any(each.shape != shape for each in sources.facts):
        return Dust()
    probes = np.unique(np.linspace(0, len(sources) - 1, PROBED_FRAMES).round().astype(int)).tolist()
    back = np.linalg.inv(placement.transforms[probes[len(probes) // 2]])
    moves = np.array([placement.transforms[at] @ back for at in probes])
    if np.allclose(moves, np.eye(3)):
        return Dust()
    factor = -(-max(shape) // WORKING_SIDE)
    asked = reporting(probes, progress, "Looking for dust")
    greys = parallel_map(lambda at: sources.grey(at, factor, True), asked, sources.at_once)
    lights = np.array([each.clip(0) + DARK for each in greys])
    shadows = np.array([*parallel_map(_shadows, lights)])
    least = shadows.min(axis=0)
    # A quick first look: a speck is about as deep in every frame.
    deep = (least > FAINTEST) & (least > STEADY * shadows.max(axis=0))
    spots = (least > FAINTEST * STEADY / 2).view(np.uint8)
    _, regions, boxes, centres = cv2.connectedComponentsWithStats(spots)
    specks = []
    for region in np.flatnonzero(np.bincount(regions[deep])).tolist():
        left, top, width, height = boxes[region, :4].tolist()
        size, margin = max(width, height), 2 + max(width, height) // 4
        places = moves @ [*(centres[region] * factor), 1]
        drift = np.linalg.norm(np.ptp(places[:, :2] / places[:, 2:], axis=0)) / factor
        if size > min(WIDEST, 1.5 * drift, 2.5 * min(width, height)) or drift < 3:
            continue
        rows = slice(max(top - margin, 0), top + height + margin)
        columns = slice(max(left - margin, 0), left + width + margin)
        own = regions[rows, columns] == region
        if own.shape != (height + 2 * margin, width + 2 * margin):  # its surroundings are not seen
            continue
        if (shadow := _speck(lights[:, rows, columns], own, margin)) is not None:
            rows, columns = (slice(at.start * factor, at.stop * factor) for at in (rows, columns))
            specks.append(((rows, columns), cv2.resize(shadow, None, fx=factor, fy=factor)))
    return Dust(specks)


def _shadows(light: Array) -> Array:
    """How much darker each pixel is than its surroundings."""
    return np.asarray(1 - cv2.blur(light, (3, 3)) / cv2.blur(light, (WIDEST, WIDEST)))


def _speck(lights: Array, own: Array, margin: int) -> Array | None:
    """Its shadow, if that is alike in all frames and stands alone."""
    inside = cv2.dilate(own.view(np.uint8), np.ones((2 * margin - 1,) * 2, np.uint8)) > 0
    if inside.all():
        return None
    design = np.stack([np.ones(own.shape), *np.indices(own.shape)], axis=-1)
    planes = np.linalg.lstsq(design[~inside], lights[:, ~inside].T)[0]
    shadows = 1 - lights / np.maximum(np.moveaxis(design @ planes, -1, 0), 1)
    shadow = np.median(shadows, axis=0)
    strengths = (shadows * shadow)[:, own].sum(axis=1) / (np.square(shadow[own]).sum() + 1e-9)
    alone = shadow[~inside].std() < shadow[own].mean() / 5
    if not alone or np.median(np.abs(strengths - 1)) > 0.15 or strengths.min() < STEADY:
        return None
    return np.asarray((shadow * inside).clip(0, 0.9), np.float32)
