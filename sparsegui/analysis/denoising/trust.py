"""Whether a grey picture's noise can be told from its texture at all.

An electron beam samples points, so texture that is finer than a pixel comes out as white as noise.
Noise shows itself in a picture's plainest places, by being all there is, and as strong in each.
"""

from collections.abc import Sequence

import numpy as np

from sparsegui.analysis.denoising.bands import CELL, bands_of, energies_of
from sparsegui.analysis.denoising.profile import NoiseProfile
from sparsegui.arrays import Array
from sparsegui.imaging.filters import shrink

PLAINEST, FEWEST = 0.2, 12  # of the blocks; and blocks
# Each is where doubt begins and where it is full. They were set on steels and on Set12.
DETAIL_LEFT = 1.4, 1.7  # the energy at a grain of 2 pixels, over the noise's
UNEVEN = 0.16, 0.2  # the spread of the log of that at 1 pixel, where noise alone has 0.1
WHITE_DETAIL = 5, 3.5  # the energy at 4 pixels over that at 1: softer detail is told from noise
STILL, MOST_STILL = 1e-4, 0.08  # of its energy, in so much of a block: it is partly blank or blown
SINGLE_PHOTONS = 0.4  # the skew from which noise is uneven by itself


def trust_in(profile: NoiseProfile, samples: Sequence[Array]) -> float:
    """How far the noise profile can be trusted.

    From 0 to 1. The `samples` are squares of planes whose sides are multiples of 16.
    """
    blocks = np.concatenate([_blocks(profile, each) for each in samples])
    plainest = blocks[np.argsort(blocks[:, 1] + blocks[:, 2])[: int(PLAINEST * len(blocks))]]
    if len(plainest) < FEWEST:
        return 1
    fine, middle, coarse, skew = np.median(plainest, axis=0)
    spread = np.ptp(np.quantile(np.log(plainest[:, 0]), (0.16, 0.84))) / 2
    uneven = _ramp(spread, *UNEVEN) * (skew < SINGLE_PHOTONS)
    return float(1 - max(_ramp(middle, *DETAIL_LEFT), uneven) * _ramp(coarse / fine, *WHITE_DETAIL))


def _blocks(profile: NoiseProfile, planes: Array) -> Array:
    """By live block: three bands' energies over the noise's, and the finest one's skew."""
    bands = bands_of(planes)
    noise = profile.at(shrink(planes[..., 0], CELL))[..., :1] ** 2 * profile.spectra[0, :3] + 1e-12
    ratios = shrink((energies_of(bands)[:, :, 0, :3] / noise).astype(np.float32), 2)
    second, third = (shrink(bands[0][..., 0] ** power, 2 * CELL) for power in (2, 3))
    still = np.square(bands[0][..., 0]) <= STILL * np.kron(second, np.ones((2 * CELL,) * 2))
    live = (shrink(still.astype(np.float32), 2 * CELL) < MOST_STILL) & (ratios[..., 0] > 0.1)
    return np.dstack([ratios, third / (second**1.5 + 1e-12)])[live]


def _ramp(value: float, start: float, end: float) -> float:
    return float(np.clip((value - start) / (end - start), 0, 1))
