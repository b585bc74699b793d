"""Gabor filters: Gaussians in frequency, applied by FFT with reflected borders."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import cv2
import numpy as np
from scipy import fft

from sparsegui.arrays import Array

DIRECTIONS = 8
WAVELENGTHS = (3, 6, 12, 24, 48)  # pixels
CELL = 4  # the pyramid's responses are sampled at every fourth pixel
ALONG, ACROSS = 0.3, 0.25  # a filter's spread, as shares of its frequency
MARGIN = 16
FILTER_SIDE = 33
KEPT_PIXELS = 100_000  # a collection's views are this small, and mostly of a few shapes


def gabor(
    image: Array,
    wavelength: float,
    step: int = 1,
    directions: int = DIRECTIONS,
    across: float = ACROSS,
) -> Array:
    """Complex responses at every `step`-th pixel, directions first, where `step` divides 4.

    Direction k answers to waves that travel k/directions of a half turn from rightward to downward.
    """
    height, width = image.shape
    rows, columns = (4 * fft.next_fast_len(-(-(side + 2 * MARGIN) // 4)) for side in image.shape)
    below, beside = rows - height - MARGIN, columns - width - MARGIN
    spectrum = fft.fft2(np.pad(image, ((MARGIN, below), (MARGIN, beside)), "reflect"))
    filters = _kept_filters if rows * columns <= KEPT_PIXELS else _filters
    bands = iter(filters(rows, columns, wavelength, directions, across))
    spectrum *= next(bands) / step**2
    start, responses = MARGIN // step, []
    for band in bands:
        passed = spectrum * band
        if step > 1:  # folding the spectrum samples the image
            passed = passed.reshape(step, rows // step, step, -1).sum(axis=0).sum(axis=1)
        response = fft.ifft2(passed, overwrite_x=True)[start:, start:]
        responses.append(response[: -(-height // step), : -(-width // step)])
    return np.array(responses)


def _filters(
    rows: int, columns: int, wavelength: float, directions: int, across: float
) -> Iterator[Array]:
    """In frequency: one that takes away the answer to flat grey, and then one a direction."""
    down = (fft.fftfreq(rows) * wavelength).astype(np.float32)[:, None]
    right = (fft.fftfreq(columns) * wavelength).astype(np.float32)
    yield 1 - _bell(down / ALONG) * _bell(right / ALONG)
    for angle in np.arange(directions, dtype=np.float32) * np.float32(np.pi / directions):
        cosine, sine = np.cos(angle), np.sin(angle)
        forward = right * (cosine / ALONG) + (down * sine - 1) / ALONG
        sideways = down * (cosine / across) - right * (sine / across)
        yield np.exp(np.maximum(-0.5 * (forward**2 + sideways**2), -30))


@lru_cache(12)
def _kept_filters(*shape_and_tuning: Any) -> list[Array]:
    return list(_filters(*shape_and_tuning))


def _bell(distance: Array) -> Array:
    return np.exp(np.maximum(-0.5 * distance**2, -30))


def gabor_pyramid(image: Array, scales: int = len(WAVELENGTHS)) -> Array:
    """Responses shaped scales × directions × rows × columns, on a grid of CELL pixels."""
    responses = [gabor(image, wavelength, CELL) for wavelength in WAVELENGTHS[:2]]
    shape = responses[0].shape[1:]
    for level in range(1, scales - 1):
        image = cv2.pyrDown(image)
        coarse = gabor(image, WAVELENGTHS[1], max(1, CELL >> level))
        if (factor := 2**level // CELL) > 1:
            pairs = coarse.view(np.float32).reshape(*coarse.shape, 2)
            pairs = np.array([spread(each, factor, shape, cv2.INTER_CUBIC) for each in pairs])
            coarse = pairs.view(np.complex64)[..., 0]
        responses.append(coarse)
    return np.array(responses)


def filter_atoms() -> tuple[Array, Array]:
    """The even and odd filters of the three finest wavelengths, and the direction of each."""
    impulse = np.pad(np.ones((1, 1), np.float32), FILTER_SIDE + FILTER_SIDE // 2)
    responses = np.stack([gabor(impulse, each) for each in WAVELENGTHS[:3]], axis=1)
    responses = responses[..., FILTER_SIDE:-FILTER_SIDE, FILTER_SIDE:-FILTER_SIDE]
    atoms = np.stack([responses.real, responses.imag], axis=2).reshape(-1, FILTER_SIDE**2)
    atoms /= np.linalg.norm(atoms, axis=1, keepdims=True)
    return atoms, np.arange(len(atoms)) * DIRECTIONS // len(atoms)


def spread(grid: Array, step: int, shape: tuple[int, ...], how: int = cv2.INTER_LINEAR) -> Array:
    """Interpolate samples taken at every `step`-th pixel, from the first, back onto all."""
    to_grid = np.array([[1 / step, 0, 0], [0, 1 / step, 0]])
    flags = how | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(grid, to_grid, shape[1::-1], flags=flags, borderMode=cv2.BORDER_REPLICATE)


def strength_and_phase(responses: Array) -> tuple[Array, Array]:
    """√|z|, and the even part on that scale, which tells bright lines from dark ones."""
    strength = np.sqrt(np.abs(responses))
    return strength, responses.real / (strength + 1e-3)


def mean_and_lean(strength: Array) -> tuple[Array, Array]:
    """Of one scale's directions: their mean, and as a last axis, a vector of which prevails."""
    turns = np.arange(len(strength)) * (2 * np.pi / len(strength))
    compass = (np.column_stack([np.cos(turns), np.sin(turns)]) * 2 / len(turns)).astype(np.float32)
    return strength.mean(axis=0), np.einsum("dyx,dk->yxk", strength, compass, order="C")
