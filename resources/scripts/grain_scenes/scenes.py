"""Finished pictures, and what the network should say of them."""

from dataclasses import dataclass

import cv2
import numpy as np
from dice import chance, spread

from grain_scenes import geometry
from grain_scenes.canvas import SIDE
from grain_scenes.finish import photographed
from grain_scenes.grained import etched, tinted
from grain_scenes.grainless import grainless
from sparsegui.arrays import Array
from sparsegui.imaging.filters import shrink

USUAL_INTERCEPT = 42  # on the canvas


@dataclass(frozen=True)
class Scene:
    """The planes of `truth` are the distance from a boundary, without and with twins, the second
    phase and the voids. Where there are no grains, `intercept` is 0."""

    pixels: Array
    truth: Array
    intercept: float


def draw(seed: int) -> Scene:
    """Some are magnified or fine, so that the network can tell when the scale is wrong."""
    random = np.random.default_rng(seed)
    zoom = spread(random, 1.4, 3.5) if chance(random, 0.14) else 1
    if chance(random, 0.19):
        pixels = photographed(random, _magnified(grainless(random), zoom), 50)
        return Scene(pixels, np.zeros((4, *pixels.shape[:2]), np.float16), 0)
    size = USUAL_INTERCEPT * float(np.exp(random.normal(0, 0.25)))
    if chance(random, 0.14):
        size = spread(random, 14 if zoom == 1 else 40, 110)
    field = tinted(random, size) if chance(random, 0.22) else etched(random, size)
    depths = [geometry.depths(at) * zoom / 2 for at in (field.labels, field.parts)]
    truth = [shrink(_magnified(at, zoom), 2) for at in (*depths, field.second_phase, field.voids)]
    crossings = max(len(geometry.borders(field.labels)[0]), SIDE)
    pixels = photographed(random, _magnified(field.light, zoom), size / zoom)
    return Scene(pixels, np.array(truth, np.float16), zoom * SIDE**2 / crossings)


def _magnified(image: Array, zoom: float) -> Array:
    side = round(SIDE / zoom)
    return cv2.resize(image[:side, :side].astype(np.float32), (SIDE, SIDE))
