"""Evening out the light that a micrograph was taken in."""

from dataclasses import replace

import cv2
import numpy as np

from sparsegui.analysis.metallography.light_fit import log_light
from sparsegui.analysis.metallography.micrograph import Micrograph
from sparsegui.analysis.metallography.plain_spots import (
    CLIPPED,
    black_of,
    green_of,
    plain_spots,
)
from sparsegui.arrays import Array
from sparsegui.imaging.levels import LUMA, WHITE

GRID = 64  # points a side at which the light is computed
SLIGHT = 0.02  # light that varies by less is left alone
STRONGEST = 4.0  # gain


def evened(micrograph: Micrograph) -> Micrograph:
    """The micrograph with its light evened out.

    As if lit evenly, and as bright on average; `light_drop` says how uneven the light was.
    """
    places = (np.arange(GRID) + 0.5) * 2 / GRID - 1
    light = log_light(plain_spots(micrograph), places)
    shown = (
        np.ones(micrograph.levels.shape, bool) if micrograph.present is None else micrograph.present
    )
    at = np.ix_(*(((places + 1) / 2 * side).astype(int) for side in shown.shape))
    seen, black = shown[at], black_of(micrograph)
    if not seen.any() or np.ptp(light[seen], axis=0).max() < SLIGHT * WHITE / (WHITE + black):
        return micrograph
    light = light.clip(light[seen].min(axis=0), light[seen].max(axis=0)) - light[seen].mean(axis=0)
    gains = np.exp(-light).clip(1 / STRONGEST, STRONGEST).astype(np.float32)
    brightness = micrograph.levels[at][seen] + black
    gains[..., 0] /= np.average(gains[seen, 0], weights=brightness.clip(1))
    levels, tints = _relit(micrograph, gains, black)
    drop = float(1 - gains[..., 0].min() / gains[..., 0].max())
    return replace(micrograph, levels=levels, tints=tints, light_drop=drop)


def _relit(micrograph: Micrograph, gains: Array, black: float) -> tuple[Array, Array | None]:
    """`gains` are of the brightness, and in colour of red and blue over green."""
    size = micrograph.levels.shape[::-1]
    gain = cv2.resize(gains[..., 0], size)
    if (clipped := micrograph.levels >= CLIPPED).any():
        # They were brighter than the camera could say: none is made darker than the others.
        gain[clipped] = np.quantile(gain[clipped][::7], 0.95)
    levels = micrograph.levels + np.float32(black)
    tints = None
    if micrograph.tints is not None:
        casts = gains[..., 1:]
        green_gain = gains[..., :1] / (LUMA[1] + casts @ LUMA[::2])[..., None]
        tints = cv2.resize(casts * green_gain, size)
        tints *= micrograph.tints
        if np.ptp(casts, axis=(0, 1)).any():
            green, added = (
                green_of(levels, micrograph.tints),
                cv2.resize((casts - 1) * green_gain, size),
            )
            for channel in (0, 1):
                tints[..., channel] += added[..., channel] * green
    levels *= gain
    levels -= black
    return levels.clip(0, WHITE, out=levels), tints
