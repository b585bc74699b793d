"""Evening out the light that a micrograph was taken in.

The light multiplies the picture, so in logarithms it adds a smooth surface. Two spots of one phase
differ by that surface alone. It is fitted to the differences between pairs of plain spots, and
pairs that disagree, being of two phases, get no say. So layers, large phases and a drift in a
phase's share stay as they are. What the field's parts do not agree on is not taken for light.
"""

from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.polynomial.legendre import legvander

from sparsegui.analysis.metallography.micrograph import Micrograph
from sparsegui.analysis.metallography.plain_spots import Spots, plain_spots
from sparsegui.arrays import Array
from sparsegui.imaging.levels import WHITE

DEGREE = 4
TERMS = np.array([(i, j) for i in range(DEGREE + 1) for j in range(DEGREE + 1 - i)][1:])
REACHES = (1, 2, 4, 8)  # cells between the spots of a pair; the short ones are fitted first
ROUNDS = 4  # of reweighting, for each reach
ALIKE = 0.3  # the least share of pairs that are of one phase
TOLERANCE = 5.0  # times the difference within which that share lies
PARTS = 6  # along each side, whose disagreement tells the fit's error
SURE = 2.0
FEWEST_PAIRS = 200
SLIGHT = 0.02  # light that varies by less is left alone
STRONGEST = 4.0  # gain


@dataclass(frozen=True)
class _Pairs:
    """For each pair: the differences in the terms and in each channel, and their variance."""

    terms: Array
    steps: Array
    variances: Array
    parts: Array


def evened(micrograph: Micrograph) -> Micrograph:
    """As if lit evenly, and as bright on average; `light_drop` says how uneven the light was."""
    spots = plain_spots(micrograph)
    light = _log_light(spots)
    if np.ptp(light, axis=(1, 2)).max() < SLIGHT:
        return micrograph
    gains = np.exp(-light).clip(1 / STRONGEST, STRONGEST)
    gains *= (spots.sums.sum((1, 2)) / (spots.sums * gains).sum((1, 2)))[:, None, None]
    seen = gains[0][spots.sums[0] > 0]
    levels, tints = _relit(micrograph, gains.astype(np.float32))
    drop = float(1 - seen.min() / seen.max())
    return replace(micrograph, levels=levels, tints=tints, light_drop=drop)


def _log_light(spots: Spots) -> Array:
    """For each channel and cell."""
    channels, rows, columns = spots.logs.shape
    terms, coefficients = _terms_at(*spots.places), np.zeros((len(TERMS), channels))
    found = [each for reach in REACHES if len((each := _pairs(spots, terms, reach)).parts) > 20]
    if sum(len(each.parts) for each in found) < FEWEST_PAIRS:
        return np.zeros(spots.logs.shape)
    for count in range(1, len(found) + 1):
        for _ in range(ROUNDS):
            weights = [_weights(each, coefficients)[0] for each in found[:count]]
            normal = sum((p.terms.T * w) @ p.terms for p, w in zip(found, weights, strict=False))
            right = sum((p.terms.T * w) @ p.steps for p, w in zip(found, weights, strict=False))
            coefficients = np.linalg.solve(normal + 100 * np.eye(len(TERMS)), right)
    coefficients = _credible(coefficients, found)
    down, across = np.meshgrid(*(np.linspace(-1, 1, n) for n in (rows, columns)), indexing="ij")
    light = np.moveaxis(_terms_at(down, across) @ coefficients, 2, 0)
    return light - light.mean(axis=(1, 2), keepdims=True)


def _terms_at(down: Array, across: Array) -> Array:
    """Legendre polynomials, each with a mean square of 1 over the field."""
    sizes = np.sqrt((2 * TERMS + 1).prod(axis=1))
    products = (
        legvander(down, DEGREE)[..., TERMS[:, 0]] * legvander(across, DEGREE)[..., TERMS[:, 1]]
    )
    return products * sizes


def _pairs(spots: Spots, terms: Array, reach: int) -> _Pairs:
    rows, columns = spots.usable.shape
    down, across = np.nonzero(spots.usable)
    ends = []
    for step_down, step_across in ((0, reach), (reach, 0), (reach, reach), (reach, -reach)):
        y, x = down + step_down, across + step_across
        kept = (y < rows) & (x >= 0) & (x < columns)
        kept[kept] = spots.usable[y[kept], x[kept]]
        ends.append(np.array([down, across, y, x])[:, kept])
    y0, x0, y1, x1 = np.hstack(ends)
    return _Pairs(
        terms[y1, x1] - terms[y0, x0],
        (spots.logs[:, y1, x1] - spots.logs[:, y0, x0]).T,
        spots.variances[y0, x0] + spots.variances[y1, x1],
        (y0 + y1) * PARTS // (2 * rows) * PARTS + (x0 + x1) * PARTS // (2 * columns),
    )


def _weights(pairs: _Pairs, coefficients: Array) -> tuple[Array, Array, Array]:
    """Welsch's weights; also the residuals, and their squares in units of the tolerance."""
    residuals = pairs.steps - pairs.terms @ coefficients
    squares = residuals**2 / pairs.variances[:, None]
    usual = np.quantile(squares[::3], ALIKE, axis=0)
    scales = np.maximum(usual * TOLERANCE**2, 0.25)
    squares /= scales
    return np.exp(-squares.mean(axis=1) / 2) / (pairs.variances * scales[0]), residuals, squares


def _credible(coefficients: Array, found: list[_Pairs]) -> Array:
    """Shrink each degree's terms by how little they stand out from their error.

    The error is a sandwich estimate, with the field's parts as independent clusters.
    """
    count, channels = coefficients.shape
    curvatures, pulls = np.zeros((channels, count, count)), np.zeros((channels, PARTS**2, count))
    for pairs in found:
        weights, residuals, squares = _weights(pairs, coefficients)
        members = (pairs.parts == np.arange(PARTS**2)[:, None]).astype(float)
        for channel in range(channels):
            firmness = np.average(1 - squares[:, channel] / channels, weights=weights)
            curvatures[channel] += max(firmness, 0.05) * (pairs.terms.T * weights) @ pairs.terms
            pulls[channel] += members @ (pairs.terms * (weights * residuals[:, channel])[:, None])
    degrees, shrunk = TERMS.sum(axis=1), np.zeros_like(coefficients)
    for channel, (curvature, pull) in enumerate(zip(curvatures, pulls, strict=True)):
        inverse = np.linalg.inv(curvature + 100 * np.eye(count))
        error = inverse @ pull.T @ pull @ inverse + inverse
        own = coefficients[:, channel]
        power = np.bincount(degrees, own**2)[degrees]
        noise = np.bincount(degrees, error.diagonal())[degrees]
        shrunk[:, channel] = own * (1 - (SURE**2 * noise / (power + 1e-12)) ** 2).clip(0)
    return shrunk


def _relit(micrograph: Micrograph, gains: Array) -> tuple[Array, Array | None]:
    """`gains` are of the brightness, and in colour of red and blue over green."""
    size = micrograph.levels.shape[::-1]
    gain = cv2.resize(gains[0], size)
    levels = micrograph.levels * gain
    np.minimum(levels, WHITE, out=levels)
    if micrograph.tints is None:
        return levels, None
    return levels, micrograph.tints * gain[..., None]
