"""The contourlet transform (Do and Vetterli 2005), with eight directions at every scale.

A Laplacian pyramid splits scales. A critically sampled tree of fan filters then splits each band
into wedges of orientation. Each split is a ladder of two lifting steps, so it inverts exactly.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from sparsegui.arrays import Array
from sparsegui.features.filters import collapse, laplacian_pyramid

# One side of a half-sample Hilbert filter: its response is about the sign of the frequency.
TAPS = (2 / (np.pi * np.arange(1, 12, 2)) * np.kaiser(12, 3)[6:]).tolist()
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
            lattice[odd] = (lattice - _fan(lattice, along, other))[odd] / ROOT_TWO
            lattice[~odd] = (lattice * ROOT_TWO + _fan(lattice, along, other))[~odd]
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
            lattice[~odd] = (lattice - _fan(lattice, along, other))[~odd] / ROOT_TWO
            lattice[odd] = (lattice * ROOT_TWO + _fan(lattice, along, other))[odd]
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
    """Each split in turn: a view of the band, the fan's two axes, and one of the two cosets."""
    rows, columns = np.arange(len(band))[:, None], np.arange(band.shape[1])
    yield band, (1, 1), (1, -1), (rows + columns) % 2 == 1
    yield band, (2, 0), (0, 2), np.broadcast_to(rows % 2 == 1, band.shape)
    for wedge, lean in _wedges(band):
        odd_rows = np.arange(len(wedge))[:, None] % 2 == 1
        yield wedge, (2, -lean), (0, lean), np.broadcast_to(odd_rows, wedge.shape)


def _fan(image: Array, along: Step, other: Step) -> Array:
    """Predict each coset from the other. The response is about ±1, by the wedge a wave lies in."""
    for step in (along, other):
        filtered = np.zeros_like(image)
        for distance, tap in enumerate(TAPS):
            ahead = np.roll(image, np.multiply(step, distance + 1), (0, 1))
            ahead -= np.roll(image, np.multiply(step, -distance), (0, 1))
            ahead *= tap
            filtered += ahead
            del ahead
        image = filtered
    return np.roll(image, -np.add(along, other) // 2, (0, 1))
