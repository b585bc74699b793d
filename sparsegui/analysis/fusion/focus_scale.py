"""The size at which focus frames are judged."""

import numpy as np

from sparsegui.analysis.fusion.activity import CELL
from sparsegui.analysis.fusion.scene import Frame, Scene
from sparsegui.arrays import Array
from sparsegui.imaging.filters import laplacian_pyramid, shrink
from sparsegui.parallel import chunks, parallel_map
from sparsegui.progress import Progress

MAX_WORKING_PIXELS = 7_000_000
LEAST_WORKING_SIDE = 300
PROBED_FRAMES, PROBED_ROWS, SAMPLED_VALUES = 7, 128, 100_000
DETAIL_FALL = 0.42  # a band this much weaker than the next coarser one is past the lens's limit
ONLY_NOISE = 0.3  # as is one this much weaker than the strongest
# Where blur leaves less than this of a coarse band, a large picture is judged at half size. That
# takes a third of the time; a synthetic pair with truth fell from 48 to 46.5 dB.
WIDE_BLUR, WIDE_BAND, LARGE_PIXELS = 0.4, 2, 2_000_000


def working_factor(scene: Scene, progress: Progress) -> int:
    """By how much the frames can be reduced and still show which is sharp."""
    least = int(np.ceil(np.sqrt(np.prod(scene.shape) / MAX_WORKING_PIXELS)))
    octaves = int(np.log2(max(1, min(scene.shape) / least / LEAST_WORKING_SIDE)))
    if octaves == 0:
        return least

    def probe(index: int) -> tuple[list[float], Array]:
        bands, _ = laplacian_pyramid(
            _some_rows(scene.frame(index), least), max(octaves, WIDE_BAND) + 1
        )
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


def _some_rows(frame: Frame, factor: int) -> Array:
    """Of a tall frame, every third strip. The joins are too few to count."""
    strips = chunks(len(frame.pixels), PROBED_ROWS * factor)
    if len(strips) < 10:
        return frame.grey(factor)
    return np.vstack([frame.part(rows).grey(factor) for rows in strips[1::3]])


def _sample(band: Array) -> Array:
    step = max(3, int(np.sqrt(band.size / SAMPLED_VALUES)) | 1)  # odd: bands have a period of two
    return band[::step, ::step]
