"""Which focus frame is sharpest in each cell, and how surely.

The constants here and in `focus` were set on synthetic pairs and on every other benchmark pair.
Q_AB/F rewards halos, so they were held where none shows rather than where it is highest.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from sparsegui.analysis.fusion.activity import CELL, sharpness_map
from sparsegui.analysis.fusion.coders import PatchCoder
from sparsegui.analysis.fusion.scene import Frame, Scene
from sparsegui.arrays import Array
from sparsegui.imaging.filters import blur, laplacian_pyramid, shrink
from sparsegui.parallel import parallel_map
from sparsegui.progress import Progress

MAX_WORKING_PIXELS = 7_000_000
LEAST_WORKING_SIDE = 300
PROBED_FRAMES, SAMPLED_VALUES = 7, 100_000
DETAIL_FALL = 0.42  # a band this much weaker than the next coarser one is past the lens's limit
ONLY_NOISE = 0.3  # as is one this much weaker than the strongest
# Where blur leaves less than this of a coarse band, a large picture is judged at half its size. On
# synthetic pairs and stacks with truth, that lost 0.35 dB at most and took a third of the time.
WIDE_BLUR, WIDE_BAND, LARGE_PIXELS = 0.4, 2, 2_000_000
ROUNDING_LEAD = 8.0  # the sharpness that 8-bit rounding and JPEG alone give a patch
NOISE_LEAD = 0.3  # of the noise's sharpness, for each doubling of the frames
HALO_CELLS = np.ones((5, 5), np.uint8)
FAINT = 10.0  # sharpness: leads are measured against at least this


@dataclass(frozen=True)
class Votes:
    """One value a cell. `gap` is the range of the frames' brightness; `noise` is a sharpness."""

    winners: Array
    confidence: Array
    gap: Array
    noise: float


def working_factor(scene: Scene, progress: Progress) -> int:
    """By how much the frames can be reduced and still show which is sharp."""
    least = int(np.ceil(np.sqrt(np.prod(scene.shape) / MAX_WORKING_PIXELS)))
    octaves = int(np.log2(max(1, min(scene.shape) / least / LEAST_WORKING_SIDE)))
    if octaves == 0:
        return least

    def probe(index: int) -> tuple[list[float], Array]:
        bands, _ = laplacian_pyramid(scene.frame(index).grey(least), max(octaves, WIDE_BAND) + 1)
        found = [np.quantile(np.abs(_sample(band)), 0.998) for band in bands[: octaves + 1]]
        return found, shrink(np.abs(bands[WIDE_BAND]), CELL)

    probes = np.unique(np.linspace(0, len(scene) - 1, PROBED_FRAMES).round().astype(int)).tolist()
    strengths, coarse = np.zeros(octaves + 1), list[Array]()
    for found, cells in parallel_map(probe, probes, scene.sources.at_once):
        progress(len(coarse) / len(probes), "Finding focus")
        strengths = np.maximum(strengths, found)
        coarse.append(cells)
    real = strengths[:-1] >= np.maximum(DETAIL_FALL * strengths[1:], ONLY_NOISE * strengths.max())
    wide = np.min(coarse, axis=0).sum() < WIDE_BLUR * np.max(coarse, axis=0).sum()
    if wide and np.prod(scene.shape) / least**2 > LARGE_PIXELS:
        real[0] = False
    return least << int(np.append(real, True).argmax())


def _sample(band: Array) -> Array:
    step = max(3, int(np.sqrt(band.size / SAMPLED_VALUES)) | 1)  # odd: bands have a period of two
    return band[::step, ::step]


def vote(scene: Scene, coder: PatchCoder, factor: int, progress: Progress) -> Votes:
    """A vote counts as far as its lead exceeds noise and the frames' difference in brightness.

    That silences halos, which differ much from frame to frame and hold little detail.
    """

    def measure(_: int, frame: Frame) -> tuple[Array, Array]:
        grey = frame.grey(factor)
        sharpness, brightness = sharpness_map(grey, coder), shrink(grey, CELL)
        if frame.opacity is not None:
            hidden = shrink(frame.opacity, factor * CELL) < frame.opacity.max() / 2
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
    seen = np.sort(least[np.isfinite(least)])
    noise = float(seen[len(seen) // 10]) if len(seen) else 0
    lead, least, gap = (np.fmax(each, 0) for each in (most - least, least, brightest - darkest))
    gap = blur(gap, 0.7)
    # On a ground that is plain in some frame, even a halo's faint rim would win.
    rim = 1.5 * cv2.dilate(gap, HALO_CELLS) / (1 + least / 5)
    doubt = ROUNDING_LEAD + NOISE_LEAD * noise * float(np.log2(len(scene)))
    doubt = doubt + np.maximum(gap / 2, rim)
    confidence = np.maximum((lead - doubt) / (least + FAINT) - 0.03, 0) ** 1.5
    confidence += (
        1e-5 * lead / (lead + least + FAINT) + 1e-12
    )  # in a faint scene, weak votes decide
    return Votes(winners, confidence, gap, noise)
