"""Leaving out what lies beyond the specimen: its mount, or the dark corners of a field stop."""

from dataclasses import replace

import cv2
import numpy as np

from sparsegui.analysis.metallography.micrograph import Micrograph
from sparsegui.arrays import Array
from sparsegui.imaging.filters import disc, enlarge, shrink

SIDE = 256  # they are sought in a picture reduced to this
DARK, PLAIN = 0.55, 0.06  # of the metal's brightness: their level, and the spread of it
ALONG, CORNER = 0.5, 0.12  # of the shorter side: how much of the picture's border each takes
LEFT_OUT = "A dark area at the edge looks like the mount or the field stop, and is left out."


def without_surround(micrograph: Micrograph) -> Micrograph:
    levels = micrograph.levels
    factor = -(-max(levels.shape) // SIDE)
    small = shrink(levels, factor)
    metal = np.quantile(small, 0.9)
    dark = cv2.morphologyEx((small < DARK * metal).view(np.uint8), cv2.MORPH_OPEN, disc(3))
    count, parts = cv2.connectedComponents(dark)
    rim = np.concatenate([parts[0], parts[-1], parts[:, 0], parts[:, -1]])
    contact = np.bincount(rim, minlength=count) / min(small.shape)
    beyond, corners = contact > ALONG, parts[[0, 0, -1, -1], [0, -1, 0, -1]]
    if corners.all() and contact[corners].min() > CORNER:
        beyond[corners] = True
    sampled: Array = levels[::factor, ::factor]
    beyond[0] = False
    for part in np.flatnonzero(beyond):  # pearlite is dark too, but not plain
        low, high = np.quantile(sampled[parts == part], [0.2, 0.8])
        beyond[part] = high - low < PLAIN * metal
    if not beyond.any():
        return micrograph
    widened = cv2.dilate(beyond[parts].astype(np.float32), np.ones((3, 3), np.uint8))
    present = enlarge(widened, factor, levels.shape) < 0.25
    if micrograph.present is not None:
        present &= micrograph.present
    return replace(micrograph, present=present, doubts=(LEFT_OUT,)) if present.any() else micrograph
