"""Each pixel's greatest or mean value through the frames, as microscopists know them."""

import numpy as np

from sparsegui.analysis.fusion.scene import Blend, Frame, Scene
from sparsegui.arrays import Array
from sparsegui.progress import Progress


def project(scene: Scene, brightest: bool, progress: Progress) -> Blend:
    """The source map has the brightest frame, in either case."""

    def values_of(_: int, frame: Frame) -> tuple[Array, Array, Array]:
        there = np.ones(scene.shape, np.float32) if frame.opacity is None else frame.opacity
        return np.atleast_3d(frame.levels()), frame.grey(), there

    shape = *scene.shape, 3 if scene.colour else 1
    picture = np.full(shape, -np.inf if brightest else 0, np.float32)
    most, weights = np.full(scene.shape, -np.inf, np.float32), np.zeros(scene.shape, np.float32)
    source_map = np.zeros(scene.shape, np.uint16)
    for index, (levels, grey, there) in enumerate(scene.each(values_of, progress, "Projecting")):
        brighter = (grey > most) & (there > 0)
        most[brighter], source_map[brighter] = grey[brighter], index
        weights += there
        if brightest:
            np.maximum(picture, levels, out=picture, where=there[..., None] > 0)
        else:
            picture += levels * there[..., None]
    picture[weights == 0] = 0
    if not brightest:
        picture /= np.maximum(weights, 1e-9)[..., None]
    return Blend(picture if scene.colour else picture[..., 0], source_map, 1)
