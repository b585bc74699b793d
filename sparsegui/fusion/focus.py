"""`best` for focus: sparse codes choose the sharpest frame, and its own pixels are copied.

1. Each cell votes for the frame whose patch has the sharpest code.
2. A vote counts only as far as its lead exceeds noise and the frames' difference in brightness.
   That silences halos, which differ much and hold little detail.
3. The votes spread into unsure cells, most stiffly where a seam would show.
4. Near sure cells, each pixel's own detail puts the border on the object's outline.

The constants were set on synthetic pairs and on every other pair of the benchmark sets.
"""

from dataclasses import dataclass

import cv2
import numpy as np
from numba import njit

from sparsegui.arrays import Array
from sparsegui.features.filters import blur, enlarge, laplacian_pyramid, shrink
from sparsegui.fusion.activity import CELL, fine_detail, sharpness_map
from sparsegui.fusion.blend import Blend
from sparsegui.fusion.membrane import spread
from sparsegui.fusion.scene import Frame, Scene
from sparsegui.parallel import parallel_map
from sparsegui.progress import Progress, span

MAX_WORKING_PIXELS = 7_000_000
DETAIL_FALL = 0.42  # a band this much weaker than the next coarser one is past the lens's limit
ROUNDING_LEAD = 8.0  # the sharpness that 8-bit rounding and JPEG alone give a patch
NOISE_LEAD = 0.3  # of the noise's sharpness, for each doubling of the frames
SURE = 0.2  # the confidence from which pixels refine the border in full
STIFFNESS = 0.003
SEAM = 7.0  # levels of difference between frames that double the stiffness
VOTE_POWER = 5
DETAIL_POWER = 20


@dataclass(frozen=True)
class _Votes:
    """One value a cell. `gap` is the range of the frames' brightness."""

    winners: Array
    confidence: Array
    gap: Array
    noise: float


def fuse_focus(scene: Scene, progress: Progress) -> Blend:
    factor = working_factor(scene)
    votes = _vote(scene, factor, span(progress, 0, 0.5))
    return _blend(scene, factor, votes, span(progress, 0.5, 1))


def working_factor(scene: Scene) -> int:
    """By how much the frames can be reduced and keep their finest real detail."""
    least = int(np.ceil(np.sqrt(np.prod(scene.shape) / MAX_WORKING_PIXELS)))
    octaves = int(np.log2(max(1, min(scene.shape) / least / 300)))
    if octaves == 0:
        return least
    probes = np.unique(np.linspace(0, len(scene) - 1, 7).round().astype(int)).tolist()

    def band_strengths(index: int) -> list[float]:
        bands, _ = laplacian_pyramid(scene.frame(index).grey(least), octaves + 1)
        return [np.quantile(np.abs(band[::3, ::3]), 0.998) for band in bands]

    strengths = np.max(list(parallel_map(band_strengths, probes, 2)), axis=0)
    real = np.append(strengths[:-1] >= DETAIL_FALL * strengths[1:], True)
    return least << int(real.argmax())


def _vote(scene: Scene, factor: int, progress: Progress) -> _Votes:
    def measure(_: int, frame: Frame) -> tuple[Array, Array]:
        grey = frame.grey(factor)
        sharpness, brightness = sharpness_map(fine_detail(grey)), shrink(grey, CELL)
        if frame.opacity is not None:
            hidden = shrink(frame.opacity, factor * CELL) < 0.5
            sharpness[hidden] = brightness[hidden] = np.nan
        return sharpness, brightness

    shape = [-(-side // (factor * CELL)) for side in scene.shape]
    winners = np.zeros(shape, np.int32)
    most, least, brightest, darkest = np.full([4, *shape], np.nan, np.float32)
    for index, (sharpness, brightness) in enumerate(scene.each(measure, progress, "Finding focus")):
        np.fmax(most, sharpness, out=most)
        winners[sharpness == most] = index
        np.fmin(least, sharpness, out=least)
        np.fmax(brightest, brightness, out=brightest)
        np.fmin(darkest, brightness, out=darkest)
    noise = float(np.nanquantile(least, 0.1))
    lead, least, gap = map(np.nan_to_num, (most - least, least, brightest - darkest))
    gap = blur(gap, 0.7)
    doubt = ROUNDING_LEAD + NOISE_LEAD * noise * float(np.log2(len(scene))) + gap
    confidence = np.maximum((lead - doubt) / (least + 20) - 0.05, 0) ** 1.5
    confidence += 1e-5 * lead / (lead + least + 20) + 1e-12  # in a faint scene, weak votes decide
    return _Votes(winners, confidence, gap, noise)


def _blend(scene: Scene, factor: int, votes: _Votes, progress: Progress) -> Blend:
    shape = tuple(-(-side // factor) for side in scene.shape)
    stiffness = STIFFNESS * (1 + (votes.gap / SEAM) ** 2)
    detail_power = enlarge(DETAIL_POWER * np.minimum(blur(votes.confidence, 1.2) / SURE, 1), CELL, shape)
    detail_floor = enlarge(1.5 + 0.1 * (votes.noise + votes.gap), CELL, shape)

    def weigh(index: int, frame: Frame) -> tuple[Frame, Array]:
        share = spread((votes.winners == index).astype(np.float32), votes.confidence, stiffness)
        share = enlarge(blur(share.clip(1e-6, 1), 0.7), CELL, shape)
        detail = np.minimum(_pixel_detail(frame.grey(factor)) / detail_floor, 30) + 1
        # Logarithms keep the powers within float32.
        return frame, cv2.exp(VOTE_POWER * cv2.log(share) + detail_power * cv2.log(detail))

    levels = np.zeros(scene.shape + (3,) * scene.colour, np.float32)
    total = np.zeros(scene.shape, np.float32)
    heaviest, source_map = np.zeros(shape, np.float32), np.zeros(shape, np.int32)
    see_through = all(facts.transparent for facts in scene.sources.facts)
    opacity = np.zeros(scene.shape, np.float32) if see_through else None
    for index, (frame, weights) in enumerate(scene.each(weigh, progress, "Blending")):
        if frame.opacity is not None and opacity is not None:
            np.maximum(opacity, frame.opacity, out=opacity)
        full = enlarge(weights, factor, scene.shape)
        if frame.opacity is not None:
            full, weights = full * frame.opacity, weights * shrink(frame.opacity, factor)
        _accumulate(np.atleast_3d(levels), total, np.atleast_3d(frame.pixels), frame.gain, frame.offset, full)
        source_map[weights > heaviest] = index
        np.maximum(heaviest, weights, out=heaviest)
    return Blend(levels, source_map, factor, opacity)


def _pixel_detail(grey: Array) -> Array:
    across, down = cv2.Sobel(grey, -1, 1, 0, scale=0.04), cv2.Sobel(grey, -1, 0, 1, scale=0.04)
    return blur(cv2.magnitude(grey - blur(grey, 1.8), cv2.magnitude(across, down)), 1.1)


@njit(nogil=True, cache=True, error_model="numpy")
def _accumulate(
    mean: Array, total: Array, pixels: Array, gain: Array, offset: Array, weights: Array
) -> None:
    """Add a frame to a running weighted mean."""
    for y in range(mean.shape[0]):
        for x in range(mean.shape[1]):
            if weights[y, x] > 1e-7 * total[y, x]:
                total[y, x] += weights[y, x]
                share = weights[y, x] / total[y, x]
                for channel in range(mean.shape[2]):
                    value = pixels[y, x, channel] * gain[channel] + offset[channel]
                    mean[y, x, channel] += share * (value - mean[y, x, channel])
