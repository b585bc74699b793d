"""Whether a field is like those that a model was painted on.

Two things are compared, neither of which depends much on the phases' shares: the brightness,
colour and roughness of single spots, and how coarse the structure is. The limits come from how far
the parts of the painted fields differ among themselves.
"""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.spatial import KDTree

from sparsegui.analysis.metallography.mapping.exposure import Exposure
from sparsegui.analysis.metallography.mapping.looks import looks_in
from sparsegui.arrays import Array, Window
from sparsegui.imaging.filters import blur

PARTS = 3  # along each side
LARGEST_PART = 256  # pixels a side
GRID = (np.arange(20) + 0.5) / 20  # where the spots lie, along the sides of a part
OCTAVES = 4
MEASURES = 4  # of a spot: brightness, two tints and roughness
EXAMPLES = 1500
USUAL = 0.98  # of a painted field's spots lie within reach of its other parts' spots
# These three were chosen on the first half of `benchmarks.unlike_fields`.
LEAST_REACH = 0.2  # in SDs of the picture
STRANGE = ((1.5, 0.15), (2.0, 0.045))  # so many reaches away, and the share of spots that may be
LEAST_SLACK, SLACK = 0.15, 1.5  # in coarseness, and in its standard errors
FEATURELESS = 0.03  # in SDs of the picture


@dataclass(frozen=True)
class Appearance:
    """`spots` is spots × MEASURES, each from one of `parts`. `powers` is parts × OCTAVES."""

    spots: Array
    parts: Array
    powers: Array

    def exposed(self, exposure: Exposure, coloured: bool) -> "Appearance":
        spots = (self.spots - [exposure.centre, 0, 0, 0]) / exposure.spread
        spots[:, 1:3] *= coloured
        spots[:, 3] = np.sqrt(spots[:, 3])
        return Appearance(spots.astype(np.float32), self.parts, self.powers / exposure.spread**2)


@dataclass(frozen=True)
class Familiar:
    """Spots within `reach` of the `examples`, in structures of a coarseness between two limits."""

    examples: Array
    reach: float
    finest: float
    coarsest: float

    def difference(self, field: Appearance) -> str | None:
        """How an `exposed` field differs, if it does."""
        if not len(field.spots):
            return None
        distances = KDTree(self.examples).query(field.spots)[0] / self.reach
        if any(np.mean(distances > far) > most for far, most in STRANGE):
            return "parts of it have a brightness, colour or texture that they do not show"
        least, most = _coarseness(field.powers) or (self.finest, self.coarsest)
        if most < self.finest or least > self.coarsest:
            return f"its structure is {'finer' if most < self.finest else 'coarser'}"
        return None


def appearance_of(levels: Array, tints: Array | None, present: Array | None) -> Appearance:
    found = [Appearance(np.zeros((0, MEASURES)), np.zeros(0, int), np.zeros((0, OCTAVES)))]
    for number, window in enumerate(_parts(levels.shape)):
        seen: Array = np.ones(levels[window].shape, np.uint8)
        if present is not None:
            seen = cv2.erode(present[window].astype(np.uint8), np.ones((17, 17), np.uint8))
        if seen.mean() < 0.1:
            continue
        bands = _band_powers(levels[window])
        looks = np.zeros((*seen.shape, MEASURES), np.float32)
        smooth = np.atleast_3d(blur(looks_in(levels, tints, window), 2))
        looks[..., : smooth.shape[2]] = smooth
        looks[..., 3] = np.sqrt(blur(bands[0] + bands[1], 4).clip(0))
        rows, columns = ((GRID * side).astype(int) for side in seen.shape[:2])
        spots = looks[rows[:, None], columns][seen[rows[:, None], columns] > 0]
        powers = np.array([[band[seen > 0].mean() for band in bands]])
        found.append(Appearance(spots, np.full(len(spots), number), powers))
    return Appearance(*map(np.concatenate, zip(*(vars(at).values() for at in found), strict=True)))


def familiar_from(fields: list[Appearance]) -> Familiar | None:
    """What a model keeps of its `exposed` fields, to tell an unlike one by."""
    spots = np.concatenate([each.spots for each in fields])
    if not len(spots):
        return None
    parts = np.concatenate([each.parts for each in fields])
    kept = np.random.default_rng(0).permutation(len(spots))[:EXAMPLES]
    spots, thirds = spots[kept], parts[kept] * 3 // PARTS**2
    distances = [
        KDTree(spots[thirds != third]).query(spots[thirds == third])[0]
        for third in np.unique(thirds)
        if (thirds != third).any()
    ]
    reach = np.quantile(np.concatenate(distances), USUAL) if distances else 0
    found = [each for field in fields if (each := _coarseness(field.powers))]
    limits = np.add(found or [(-99, 99)], [-LEAST_SLACK, LEAST_SLACK])
    return Familiar(spots, max(float(reach), LEAST_REACH), float(limits.min()), float(limits.max()))


def _parts(shape: tuple[int, ...]) -> list[Window]:
    cuts = []
    for side in shape:
        length = min(max(side // PARTS, min(side, 48)), LARGEST_PART)
        starts = np.linspace(0, side - length, PARTS, dtype=int)
        cuts.append([slice(start, start + length) for start in starts])
    return [(rows, columns) for rows in cuts[0] for columns in cuts[1]]


def _band_powers(levels: Array) -> list[Array]:
    """The squares of differences of Gaussians, an octave apart, less white noise's part."""
    smooth = [blur(levels, 2.0**octave) for octave in range(OCTAVES + 1)]
    mask = np.array([[1, -2, 1], [-2, 4, -2], [1, -2, 1]], np.float32) / 6
    noise = (1.48 * np.median(np.abs(cv2.filter2D(levels, -1, mask)[::2, ::2]))) ** 2
    share = (1 / 4 + 1 / 16 - 1 / 5) / np.pi  # of white noise's variance, in the finest band
    return [(smooth[at] - smooth[at + 1]) ** 2 - noise * share / 4**at for at in range(OCTAVES)]


def _coarseness(powers: Array) -> tuple[float, float] | None:
    """An interval for how the contrast's power grows, in doublings an octave."""
    powers = powers.clip(0)
    if len(powers) < 2 or powers.mean(axis=0).sum() < FEATURELESS**2:
        return None
    sums = powers.sum(axis=0) - np.vstack([0 * powers[0], powers])  # all, then all but each part
    logs = np.log2(sums + 0.01 * sums.sum(axis=1, keepdims=True) + 1e-12)
    slope, *others = np.polyfit(np.arange(OCTAVES), logs.T, 1)[0]
    slack = SLACK * np.std(others) * np.sqrt(len(others) - 1)
    return float(slope - slack), float(slope + slack)
