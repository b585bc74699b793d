"""Telling the light that a micrograph was taken in from its structure.

The light multiplies the picture, so in logarithms it adds a smooth surface. Two spots of one phase
differ by that surface alone. It is fitted to the differences between pairs of plain spots, and
pairs that disagree, being of two phases, get no say. So layers, large phases and a drift in a
phase's share stay as they are. What the field's parts do not agree on is not taken for light.
"""

from dataclasses import dataclass

import numpy as np
from numpy.polynomial.legendre import legvander

from sparsegui.analysis.metallography.plain_spots import Spots
from sparsegui.arrays import Array

ROUGH, DEGREE = 4, 6  # degrees: of the first fits, and of the light's surface
FINEST = 8  # terms beyond the light's degree show how much of the structure gets into a fit
TERMS = np.array([(i, n - i) for n in range(1, FINEST + 1) for i in range(n + 1)])
DEGREES = TERMS.sum(axis=1)
REACHES = (1, 2, 4, 8)  # cells between the spots of a pair; the short ones are fitted first
ROUNDS = 3  # of reweighting, for each reach
ALIKE = 0.3  # the least share of pairs that are of one phase
TOLERANCE = 5.0  # times the difference within which that share lies
PARTS = 6  # along each side, whose disagreement tells the fit's error
# How far a degree must stand out from its error, and from the finest terms. Set on real SEM and
# colour-etched fields, which have no light to even out.
SURE, SMOOTH = np.repeat([2, 1.2], [2, 4]), np.repeat([6, 1.5], [2, 4])
HOLLOW = 2  # times further, for a saddle or a dark middle, which lamps and lenses seldom make
MOTTLED = np.repeat([1.45, 1.7], [1, 5])  # times further, where there is doubt
WIDE, LEFT = (0.015, 0.03), (0.55, 0.72)  # between which that doubt grows
RIPPLES = 0.5  # of the slope and the bowl: the most that the higher degrees may be
UNLIT = 0.12  # of the parts
STEEP = 0.007  # between the spots of a pair: a gentler slope does no harm where it is wrong
STIFFNESS = 100  # holds the surface where there are no spots: 1 over a term's likely size squared
FEWEST_PAIRS = 200


@dataclass(frozen=True)
class _Pairs:
    """For each pair: the differences in the terms and in each channel, and their variance."""

    terms: Array
    steps: Array
    variances: Array
    parts: Array


def log_light(spots: Spots, places: Array) -> Array:
    """The logarithm of the light, channels last, on the grid of these `places` from −1 to 1."""
    return _terms_at(*np.meshgrid(places, places, indexing="ij")) @ _fitted(spots)


def _fitted(spots: Spots) -> Array:
    """Each term's coefficient in the logarithm of each channel's light."""
    terms, coefficients = _terms_at(*spots.places), np.zeros((len(TERMS), len(spots.logs)))
    found = [each for reach in REACHES if len((each := _pairs(spots, terms, reach)).parts) > 20]
    if sum(len(each.parts) for each in found) < FEWEST_PAIRS:
        return coefficients
    for count in range(1, len(found) + 1):
        for _ in range(ROUNDS):
            coefficients = _refitted(coefficients, found[:count], ROUGH)
    coefficients = _refitted(_refitted(coefficients, found, DEGREE), found, DEGREE)
    finest = _refitted(coefficients, found, FINEST)[DEGREES > DEGREE]
    coefficients = _credible(coefficients, found, np.mean(finest**2, axis=0))
    return coefficients * (_unlit(found[:2][-1], coefficients) <= UNLIT)


def _unlit(pairs: _Pairs, coefficients: Array) -> float:
    """The share of the parts that plainly lack the slope: light would have fallen on them too."""
    weights, expected = _weights(pairs, coefficients)[0], pairs.terms @ coefficients[:, 0]
    lacking = np.bincount(pairs.parts, weights * expected * (0.4 * expected - pairs.steps[:, 0]))
    errors = np.sqrt(np.bincount(pairs.parts, weights * expected**2))
    steep = errors > STEEP * np.sqrt(np.bincount(pairs.parts, weights))
    return float(np.mean(steep & (lacking > 0.6 * errors)))


def _refitted(coefficients: Array, found: list[_Pairs], degree: int) -> Array:
    count = int(np.count_nonzero(degree >= DEGREES))
    normal, right = STIFFNESS * np.eye(count), np.zeros((count, coefficients.shape[1]))
    for pairs in found:
        weighted = pairs.terms[:, :count].T * _weights(pairs, coefficients)[0]
        normal += weighted @ pairs.terms[:, :count]
        right += weighted @ pairs.steps
    return np.pad(np.linalg.solve(normal, right), ((0, len(TERMS) - count), (0, 0)))


def _terms_at(down: Array, across: Array) -> Array:
    """Legendre polynomials, each with a mean square of 1 over the field."""
    sizes = np.sqrt((2 * TERMS + 1).prod(axis=1))
    products = (
        legvander(down, FINEST)[..., TERMS[:, 0]] * legvander(across, FINEST)[..., TERMS[:, 1]]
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
    rank = int(ALIKE * len(squares))
    usual = np.partition(squares, rank, axis=0)[rank]
    scales = np.maximum(usual * TOLERANCE**2, 0.25)
    squares /= scales
    return np.exp(-squares.mean(axis=1) / 2) / (pairs.variances * scales[0]), residuals, squares


def _credible(coefficients: Array, found: list[_Pairs], structure: Array) -> Array:
    """Shrink each degree's terms by how little they stand out.

    Their error is a sandwich estimate, with the field's parts as independent clusters. `structure`
    is the mean square of the terms that are too fine to be light.
    """
    count, channels = int(np.count_nonzero(DEGREES <= DEGREE)), coefficients.shape[1]
    curvatures, pulls = np.zeros((channels, count, count)), np.zeros((channels, PARTS**2, count))
    for pairs in found:
        weights, residuals, squares = _weights(pairs, coefficients)
        weighted = pairs.terms[:, :count] * weights[:, None]
        members = pairs.parts == np.arange(PARTS**2)[:, None]
        for channel in range(channels):
            firmness = np.average(1 - squares[:, channel] / channels, weights=weights)
            curvatures[channel] += max(firmness, 0.05) * weighted.T @ pairs.terms[:, :count]
            pulls[channel] += members @ (weighted * residuals[:, channel, None])
    doubt = _doubt(found[-1], coefficients[:, 0])
    degrees, shrunk = DEGREES[:count] - 1, np.zeros_like(coefficients)
    for channel, (curvature, pull) in enumerate(zip(curvatures, pulls, strict=True)):
        inverse = np.linalg.inv(curvature + STIFFNESS * np.eye(count))
        errors = (inverse @ pull.T @ pull @ inverse + inverse).diagonal()
        own = coefficients[:count, channel]
        noise = np.maximum(SURE[degrees] ** 2 * errors, SMOOTH[degrees] ** 2 * structure[channel])
        powers = np.bincount(degrees, own**2) + 1e-12
        ratios = np.bincount(degrees, noise) / powers * (1 + doubt * (MOTTLED**2 - 1))
        if channel == 0 and _is_hollow(own[degrees == 1]):
            ratios[1] *= HOLLOW**2
        kept = (1 - ratios**2).clip(0)
        broad, fine = np.sqrt(np.add.reduceat(kept**2 * powers, [0, 2]))
        kept[2:] *= min(1, (1 - doubt) * RIPPLES * broad / (fine + 1e-12))
        shrunk[:count, channel] = own * kept[degrees]
    return shrunk


def _doubt(pairs: _Pairs, coefficients: Array) -> float:
    """From 0 to 1: the spots differ widely, and hardly less for the light being taken away."""
    steps = pairs.steps[:, 0]
    before, after = np.quantile(np.abs([steps, steps - pairs.terms @ coefficients]), ALIKE, axis=1)
    return float(np.interp(after, WIDE, (0, 1)) * np.interp(after / (before + 1e-9), LEFT, (0, 1)))


def _is_hollow(quadratic: Array) -> bool:
    across, twist, down = quadratic * (5**0.5, 1, 5**0.5)
    least, most = np.linalg.eigvalsh([[across, twist], [twist, down]])
    return bool(most > -least / 2)
