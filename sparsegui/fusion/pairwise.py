"""Runs a method for two grey images on any number of frames, with colour and transparency."""

from collections.abc import Callable

import numpy as np

from sparsegui.arrays import Array
from sparsegui.features.filters import blur
from sparsegui.features.levels import WHITE, luma
from sparsegui.fusion.blend import Blend
from sparsegui.fusion.scene import STRIP_ROWS, Frame, Scene, either_opacity
from sparsegui.parallel import chunks
from sparsegui.progress import Progress, span

KEPT_COLOUR = 0.85  # of a scan's saturation, at least; the rest leaves room for anatomy

PairMethod = Callable[[Array, Array, float, Progress], Array]
"""Takes two grey images, the second's share in any average, and a progress callback."""


def fuse_pairwise(
    scene: Scene,
    method: PairMethod,
    progress: Progress,
    finish: Callable[[Array], Array] = lambda grey: grey,
) -> Blend:
    """Fuse each frame's brightness into the result so far. Colour is carried, not fused."""
    first = scene.frame(0)
    fused, opacity = first.grey(), first.opacity
    chroma = _chroma(first, fused)
    source_map = np.zeros(scene.shape, np.uint16)
    for index in range(1, len(scene)):
        stage = span(progress, (index - 1) / (len(scene) - 1), index / (len(scene) - 1))
        frame = scene.frame(index)
        before, grey = fused, frame.grey()
        fused = method(before, grey, 1 / (index + 1), stage)
        stage(1, "Fusing")
        fused = _only_where_present(fused, before, opacity, grey, frame.opacity)
        share = _only_where_present(
            _share_of_second(fused, before, grey), 0, opacity, 1, frame.opacity
        )
        source_map[share > 0.5] = index
        if chroma is None or frame.pixels.ndim == 2:
            chroma = _chroma(frame, grey) if chroma is None else chroma
        else:
            other = frame.levels() - grey[..., None]
            if scene.mode != "focus":
                share = _only_where_present(
                    _colour_share(chroma, other), 0, opacity, 1, frame.opacity
                )
            chroma += share[..., None] * (other - chroma)
        opacity = either_opacity(opacity, frame.opacity)
    fused = finish(fused)
    if chroma is None:
        return Blend(fused, source_map, 1)
    for rows in chunks(len(fused), STRIP_ROWS):
        progress(1, "Colouring")
        chroma[rows] = _recolour(fused[rows], chroma[rows], scene.mode)
    return Blend(chroma, source_map, 1)


def _only_where_present(
    fused: Array,
    first: Array | float,
    opacity: Array | None,
    second: Array | float,
    other_opacity: Array | None,
) -> Array:
    if opacity is not None:
        fused = second + opacity * (fused - second)
    return fused if other_opacity is None else first + other_opacity * (fused - first)


def _share_of_second(fused: Array, first: Array, second: Array) -> Array:
    """How far the result's detail is the second image's rather than the first's."""
    from_first, from_second = (
        blur((rest - blur(rest, 2)) ** 2, 2) + 1e-3 for rest in (fused - first, fused - second)
    )
    return np.asarray(from_first / (from_first + from_second))


def _chroma(frame: Frame, grey: Array) -> Array | None:
    if frame.pixels.ndim == 2:
        return None
    chroma = frame.levels() - grey[..., None]
    return np.asarray(chroma if frame.opacity is None else chroma * (frame.opacity > 0)[..., None])


def _colour_share(first: Array, second: Array) -> Array:
    """Across sensors, the stronger colour prevails."""
    strength, other_strength = (blur(luma(each**2), 2) + 1e-3 for each in (first, second))
    return other_strength / (strength + other_strength)


def _recolour(grey: Array, chroma: Array, mode: str) -> Array:
    """Where brightness and colour do not both fit, a photograph gives up colour and a scan, whose
    colours are measurements, gives up brightness. Neither changes hue.
    """
    if mode == "focus":
        return np.asarray(grey[..., None] + chroma)
    red, green, blue = np.moveaxis(chroma, 2, 0)
    above = np.maximum(np.maximum(red, green), blue).clip(min=1e-3)
    below = -np.minimum(np.minimum(red, green), blue).clip(max=-1e-3)
    grey = grey.clip(0, WHITE)
    if mode == "medical":
        grey = grey.clip(KEPT_COLOUR * below, WHITE - KEPT_COLOUR * above)
    fits = np.minimum(np.minimum((WHITE - grey) / above, grey / below), 1)
    return np.asarray(grey[..., None] + fits[..., None] * chroma)
