"""Runs a method for two grey images on any number of frames, with colour and transparency."""

from collections.abc import Callable

import numpy as np

from sparsegui.analysis.fusion.modes import Mode
from sparsegui.analysis.fusion.scene import Blend, Frame, Scene, either_opacity
from sparsegui.arrays import Array
from sparsegui.imaging.filters import blur
from sparsegui.imaging.levels import WHITE, luma
from sparsegui.imaging.strips import STRIP_ROWS, for_strips, with_margin
from sparsegui.parallel import chunks
from sparsegui.progress import Progress, span

BLUR_REACH = 6  # pixels, at a sigma of 2
KEPT_COLOUR = 0.85  # of a scan's saturation, at least; the rest leaves room for anatomy

PairMethod = Callable[[Array, Array, float, Progress], Array]
"""Takes two grey images, the second's share in any average, and a progress callback.

Returns a new array.
"""


def fuse_pairwise(
    scene: Scene,
    method: PairMethod,
    progress: Progress,
    finish: Callable[[Array], Array] = lambda grey: grey,
) -> Blend:
    """Fuse each frame's brightness into the result so far. Colour is carried, not fused."""
    fused, opacity = _grey_and_opacity(scene.frame(0))
    source_map, chroma = np.zeros(scene.shape, np.uint16), None
    for index in range(1, len(scene)):
        stage = span(progress, (index - 1) / (len(scene) - 1), index / (len(scene) - 1))
        before, (grey, other_opacity) = fused, _grey_and_opacity(scene.frame(index))
        fused = method(before, grey, 1 / (index + 1), stage)
        stage(1, "Fusing")
        fused = _only_where_present(fused, before, opacity, grey, other_opacity)
        share = _only_where_present(
            _share_of_second(fused, before, grey), 0, opacity, 1, other_opacity
        )
        del before, grey  # colour needs their room
        source_map[share > 0.5] = index
        stage(1, "Colouring")
        if index == 1:
            chroma = _chroma(scene.frame(0))
        stage(1, "Colouring")
        chroma = _carry_colour(chroma, opacity, scene.frame(index), share, scene.mode)
        opacity = either_opacity(opacity, other_opacity)
        del share
    del opacity
    fused = finish(fused)
    if chroma is None:
        return Blend(fused, source_map, 1)
    for rows in chunks(len(fused), STRIP_ROWS):
        progress(1, "Colouring")
        chroma[rows] = _recolour(fused[rows], chroma[rows], scene.mode)
    return Blend(chroma, source_map, 1)


def _grey_and_opacity(frame: Frame) -> tuple[Array, Array | None]:
    return frame.grey(), frame.opacity


def _only_where_present(
    fused: Array,
    first: Array | float,
    opacity: Array | None,
    second: Array | float,
    other_opacity: Array | None,
) -> Array:
    """Overwrites `fused`: where one image is transparent, it becomes the other."""
    for present, other in ((opacity, second), (other_opacity, first)):
        if present is not None:
            fused -= other
            fused *= present
            fused += other
    return fused


def _share_of_second(fused: Array, first: Array, second: Array) -> Array:
    """How far the result's detail is the second image's rather than the first's."""
    share = np.empty_like(fused)

    def measure(rows: slice) -> None:
        around, own = with_margin(rows, 2 * BLUR_REACH)
        rests = fused[around] - first[around], fused[around] - second[around]
        from_first, from_second = (blur((rest - blur(rest, 2)) ** 2, 2) + 1e-3 for rest in rests)
        share[rows] = (from_first / (from_first + from_second))[own]

    for_strips(measure, len(fused))
    return share


def _chroma(frame: Frame) -> Array | None:
    if frame.pixels.ndim == 2:
        return None
    chroma = np.empty(frame.pixels.shape, np.float32)
    for_strips(lambda rows: np.copyto(chroma[rows], _own_chroma(frame.part(rows))), len(chroma))
    if frame.opacity is not None:
        chroma[frame.opacity <= 0] = 0
    return chroma


def _own_chroma(frame: Frame) -> Array:
    return frame.levels() - frame.grey()[..., None]


def _carry_colour(
    chroma: Array | None, opacity: Array | None, frame: Frame, share: Array, mode: Mode
) -> Array | None:
    """Focus frames give colour as they gave detail. Across sensors, the stronger prevails."""
    if chroma is None or frame.pixels.ndim == 2:
        return _chroma(frame) if chroma is None else chroma

    def compare(rows: slice) -> None:
        around, own = with_margin(rows, BLUR_REACH)
        colours = chroma[around], _own_chroma(frame.part(around))
        strength, other = (blur(luma(each**2), 2)[own] + 1e-3 for each in colours)
        share[rows] = other / (strength + other)

    def mix(rows: slice) -> None:
        chroma[rows] += share[rows, :, None] * (_own_chroma(frame.part(rows)) - chroma[rows])

    if not mode.one_sensor:
        for_strips(compare, len(chroma))
        share = _only_where_present(share, 0, opacity, 1, frame.opacity)
    for_strips(mix, len(chroma))
    return chroma


def _recolour(grey: Array, chroma: Array, mode: Mode) -> Array:
    """Where brightness and colour do not both fit, a photograph gives up colour and a scan, whose
    colours are measurements, gives up brightness. Neither changes hue.
    """
    if mode.keeps == "both":
        return np.asarray(grey[..., None] + chroma)
    red, green, blue = np.moveaxis(chroma, 2, 0)
    above = np.maximum(np.maximum(red, green), blue).clip(min=1e-3)
    below = -np.minimum(np.minimum(red, green), blue).clip(max=-1e-3)
    grey = grey.clip(0, WHITE)
    if mode.keeps == "colour":
        grey = grey.clip(KEPT_COLOUR * below, WHITE - KEPT_COLOUR * above)
    fits = np.minimum(np.minimum((WHITE - grey) / above, grey / below), 1)
    return np.asarray(grey[..., None] + fits[..., None] * chroma)
