"""Telling noise from detail, with a network that was trained on simulated sensors."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from sparsegui.analysis.denoising.bands import CELL, PLANES, bands_of, energies_of, folded
from sparsegui.analysis.denoising.profile import TINY, CellNoise, NoiseProfile, fitted_profile
from sparsegui.arrays import Array
from sparsegui.imaging.filters import blur, enlarge, shrink
from sparsegui.imaging.network import BundledNetwork

NETWORK = BundledNetwork("noise_estimator.onnx", CELL)
DETAILS, INPUTS = 18, 32  # planes: the first are detail, and the rest describe cells
FLOOR = 0.01  # of the least energy nearby
BLANK = 1e-8  # squared levels that float32 can leave in a constant cell


@dataclass(frozen=True)
class SeenTile:
    """A tile as the network sees it, with its cells' energies and the floors under their noise."""

    inputs: Array
    energies: Array
    floors: Array


def look_at(planes: Array) -> SeenTile:
    """Detail is shown beside its own local strength, so that any depth and contrast look alike."""
    bands = bands_of(planes)
    energies = energies_of(bands)
    rows, columns = energies.shape[:2]
    plainest = cv2.erode(energies.mean(axis=2), np.ones((5, 5), np.uint8))
    floors = np.broadcast_to(FLOOR * plainest[:, :, None] + BLANK, energies.shape)
    usual = blur((energies + floors).reshape(rows, columns, -1), 1).reshape(energies.shape)
    fine, middle, coarse = (
        band * enlarge(usual[..., at] ** -0.5, len(band) // rows, band.shape)
        for at, band in enumerate(bands[:3])
    )
    level = usual[:, :, :1, 0]
    cells = np.dstack(
        [
            np.log((energies + floors).reshape(rows, columns, -1) / level).clip(-9, 9) / 3,
            np.log(level).clip(-6) / 5,
            shrink(planes[..., 0], CELL).clip(-100, 500) / 200,
        ]
    )
    halves = np.dstack([middle, _repeated(coarse, 2), _repeated(cells, CELL // 2)])
    return SeenTile(np.concatenate([folded(fine), np.moveaxis(halves, 2, 0)]), energies, floors)


def _repeated(cells: Array, times: int) -> Array:
    return cells.repeat(times, axis=0).repeat(times, axis=1)


def cell_noise(planes: Array, known: Array) -> CellNoise:
    """Estimate the noise in each cell.

    Of a tile whose sides are multiples of 16. Blank cells have no noise, and are left out.
    """
    look = look_at(planes)
    shares, spreads = (
        np.moveaxis(NETWORK(look.inputs), 0, 2)
        .reshape(*look.energies.shape[:2], 2, PLANES, -1)
        .transpose(2, 0, 1, 3, 4)
    )
    noise = (np.exp(shares) * (look.energies + look.floors) - look.floors).clip(0)
    noise[look.energies < TINY] = 0
    used = (shrink(known.astype(np.float32), CELL) > 0.99) & (look.energies[..., 0].max(2) > BLANK)
    parts = shrink(planes[..., 0], CELL), noise, look.floors, np.exp(spreads)
    return CellNoise(*(each[used].astype(float) for each in parts))


def pooled(tiles: Sequence[CellNoise], brightest: float) -> NoiseProfile:
    cells = CellNoise(*map(np.concatenate, zip(*(vars(at).values() for at in tiles), strict=True)))
    if not len(cells.brightness):
        return NoiseProfile.white(np.zeros(PLANES))
    return fitted_profile(cells, brightest)
