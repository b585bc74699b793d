"""The contourlet transform (Do and Vetterli 2005), with eight directions at every scale.

A Laplacian pyramid splits scales. A critically sampled tree of fan filters then splits each band
into wedges of orientation. Each split is a ladder of two lifting steps, so it inverts exactly.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from sparsegui.arrays import Array
from sparsegui.imaging.filters import collapse, laplacian_pyramid
from sparsegui.imaging.strips import STRIP_ROWS
from sparsegui.kernels import kernel
from sparsegui.parallel import chunks

# One side of a half-sample Hilbert filter: its response is about the sign of the frequency.
TAPS = 2 / (np.pi * np.arange(1, 12, 2)) * np.kaiser(12, 3)[6:]
ROOT_TWO = 2**0.5
PERIOD = 4  # the sub-bands' lattices repeat at this distance

Step = tuple[int, int]


@dataclass(frozen=True)
class Contourlets:
    """`directions[level][k]` is one directional sub-band; level 0 is the finest."""

    directions: list[list[Array]]
    low: Array
    shape: tuple[int, ...]


def decompose(image: Array, levels: int, pause: Callable[[], None] = lambda: None) -> Contourlets:
    """`pause` is called before each split, and may raise to stop the work."""
    multiple = PERIOD << (levels - 1)
    padded = np.pad(image, [(0, -side % multiple) for side in image.shape], "symmetric")
    bands, low = laplacian_pyramid(padded, levels)
    del padded
    for band in bands:
        for lattice, along, other, odd in _splits(band):
            pause()
            _lift(lattice, along, other, odd, 1 / ROOT_TWO, -1 / ROOT_TWO)
            _lift(lattice, along, other, ~odd, ROOT_TWO, 1)
    return Contourlets([_sub_bands(band) for band in bands], low, image.shape)


def reconstruct(transform: Contourlets, pause: Callable[[], None] = lambda: None) -> Array:
    bands = []
    for level, directions in enumerate(transform.directions):
        doublings = len(transform.directions) - level
        band = np.empty([side << doublings for side in transform.low.shape], transform.low.dtype)
        for place, values in zip(_sub_bands(band), directions, strict=True):
            place[:] = values
        for lattice, along, other, odd in reversed(list(_splits(band))):
            pause()
            _lift(lattice, along, other, ~odd, 1 / ROOT_TWO, -1 / ROOT_TWO)
            _lift(lattice, along, other, odd, ROOT_TWO, 1)
        bands.append(band)
    return collapse(bands, transform.low)[: transform.shape[0], : transform.shape[1]]


def _wedges(band: Array) -> list[tuple[Array, int]]:
    """After two splits, four cosets each hold a 45° wedge, which leans this way once transposed."""
    return [
        (band[::2, ::2], -1),
        (band[1::2, 1::2], 1),
        (band[::2, 1::2].T, -1),
        (band[1::2, ::2].T, 1),
    ]


def _sub_bands(band: Array) -> list[Array]:
    return [wedge[parity::2] for wedge, _ in _wedges(band) for parity in (0, 1)]


def _splits(band: Array) -> Iterator[tuple[Array, Step, Step, Array]]:
    """Each split in turn: a view of the band, the fan's two axes, and one coset as a 2×2 tile."""
    odd_rows = np.array([[False, False], [True, True]])
    yield band, (1, 1), (1, -1), ~np.eye(2, dtype=bool)
    yield band, (2, 0), (0, 2), odd_rows
    for wedge, lean in _wedges(band)[:2]:
        yield wedge, (2, -lean), (0, lean), odd_rows
    for wedge, lean in _wedges(band)[2:]:  # turned back, so that rows lie along memory
        yield wedge.T, (-lean, 2), (lean, 0), odd_rows.T


def _lift(
    lattice: Array, along: Step, other: Step, coset: Array, own: float, predicted: float
) -> None:
    """Mix a coset with its prediction from the other one, by a fan filter.

    The filter's response is about ±1, by the wedge that a wave lies in.
    """
    image, half = np.ascontiguousarray(lattice), np.empty(lattice.shape, lattice.dtype)
    taps, (down, across) = TAPS.astype(image.dtype), np.add(along, other) // 2
    _hilbert(image, taps, along, 0, 0, half)
    for rows in chunks(len(image), STRIP_ROWS):
        fan = np.empty_like(half[rows])
        _hilbert(half, taps, other, rows.start + down, across, fan)
        for y, x in np.argwhere(coset):  # strips begin on even rows
            part = lattice[rows][y::2, x::2]
            part[:] = own * part + predicted * fan[y::2, x::2]


@kernel(fastmath=True)
def _hilbert(image: Array, taps: Array, step: Step, top: int, left: int, out: Array) -> None:
    """Filter along `step`, wrapping at the edges. `out` begins at this corner of the image."""
    height, width = image.shape
    out[:] = 0
    for y in range(len(out)):
        for distance, tap in enumerate(taps):
            for steps, weight in ((-distance - 1, tap), (distance, -tap)):
                row = image[(top + y + steps * step[0]) % height]
                start = (left + steps * step[1]) % width
                _add(out[y, : width - start], row[start:], weight)
                _add(out[y, width - start :], row[:start], weight)


@kernel(fastmath=True)
def _add(total: Array, values: Array, weight: float) -> None:
    for at in range(len(total)):
        total[at] += weight * values[at]
