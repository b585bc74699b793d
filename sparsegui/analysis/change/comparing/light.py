"""Giving the second picture the first's light, without taking a change for light.

Each plane of A is modelled as gain(x, y) · (curve(B's plane) + a little of B's other colours). The
gain starts flat and loosens, and heeds only what agrees so far. So the gain creeps into a soft
shadow, but cannot cross the sharp outline of a change.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from sparsegui.analysis.change.comparing.clipping import at_end, unclipped_share, within_clipping
from sparsegui.analysis.change.comparing.curves import KNOTS, fit_curve, through
from sparsegui.analysis.change.comparing.views import WorkingView, brightness
from sparsegui.arrays import Array
from sparsegui.imaging.filters import blur, enlarge, shrink
from sparsegui.imaging.levels import WHITE
from sparsegui.progress import Progress, reporting

SIDE = 144  # cells
PEDESTAL = 12  # levels added before a ratio is taken, since black is noisy
KEEN = 0.02  # the first rounds narrow to this, so as to side with one light and not between two
FAR_SAY, FLAT_SAY = 0.03, 0.15  # of cells that disagree, and of those flat in both
TOLERANCE = 0.06  # of the brightness: a cell that is further off is not heeded
REACHES = [0] * 7 + [40, 24, 16, 10, 7] + [4.5] * 3  # of the gain in each round, in cells
WIDE_CHANGE = 13  # cells
EDGE = 0.5  # the logarithm of a ratio between neighbouring cells
CREEPS = 4  # of the gain, in each round
TINT_REACH = 20  # cells: the light's colour varies more slowly than its strength


@dataclass(frozen=True)
class Light:
    """`curves` has each plane's levels at the `KNOTS`, and `mixing` its share of each plane's
    colour. `gains` and `agreeing` are by square cells of this side.
    """

    curves: Array
    mixing: Array
    gains: list[Array]
    agreeing: Array
    cell: int

    def on(self, planes: list[Array], number: int) -> Array:
        plane = planes[number]
        toned = through(self.curves[number], plane)
        if self.mixing.any():
            for share, other in zip(self.mixing[number].tolist(), planes, strict=True):
                toned += share * (other - plane)
        return (toned + PEDESTAL) * enlarge(self.gains[number], self.cell, plane.shape) - PEDESTAL

    def unsure(self, plane: Array, number: int) -> Array:
        """How far below what it is matched to a burnt-out pixel may truly lie."""
        darkening = float(np.max(KNOTS - self.curves[number]))
        return at_end(plane, WHITE) * max(0, darkening)

    def trusted(self, shape: tuple[int, ...]) -> Array:
        """All but the wide areas that disagree: ragged edges are part of what is usual."""
        square = np.ones((WIDE_CHANGE,) * 2, np.uint8)
        closed = cv2.morphologyEx(self.agreeing, cv2.MORPH_CLOSE, square)
        return enlarge(closed, self.cell, shape) > 0.1


def fit_light(first: WorkingView, second: WorkingView, progress: Progress) -> Light:
    """Fit the difference in light between two views on one grid."""
    cell = -(-max(first.known.shape) // SIDE)
    wanted, given = ([shrink(at, cell) for at in view.planes] for view in (first, second))
    known = shrink((first.known & second.known).astype(np.float32), cell) > 0.99
    weights: Array = known * (0.003 + _alike(brightness(wanted), brightness(given)))
    count, shape = len(given), known.shape
    gains, mixing = [np.ones(shape, np.float32)] * count, np.zeros((count, count))
    curves, unclipped = (
        np.tile(KNOTS, (count, 1)),
        [unclipped_share(at) for at in (*wanted, *given)],
    )
    # A slight misplacement looks like a gain at an edge, and clipping hides one.
    steps = cv2.morphologyEx(_log(brightness(wanted)), cv2.MORPH_GRADIENT, np.ones((3, 3)))
    usable = np.mean(np.multiply(unclipped[:count], unclipped[count:]), axis=0) + 0.1
    usable /= 1 + (steps / EDGE) ** 2
    telling = [np.ones(shape, np.float32)] * count
    prior, heeded, scale = weights, weights, 0.2
    for reach in reporting(REACHES, progress, "Matching the light"):
        for at in range(count):
            target = (wanted[at] + PEDESTAL) / gains[at] - PEDESTAL
            mixed = count == 3 and reach > 0
            curves[at], mixing[at] = fit_curve(target, given, at, heeded * telling[at], mixed)
        flat = Light(curves, mixing, [np.ones(shape, np.float32)] * count, weights, 1)
        toned = [flat.on(given, at) for at in range(count)]
        bounded = list(map(within_clipping, toned, given, wanted))
        # What only B has clipped bounds the curve, and tells nothing while it keeps within that.
        telling = [
            1.001 - unclipped[at] * (1 - unclipped[count + at]) * (bounded[at] != toned[at])
            for at in range(count)
        ]
        ratios, logs = _log(np.array(wanted)) - _log(np.array(bounded)), np.log(gains)
        for _ in range(CREEPS if reach else 0):
            weights = known * _agreement(ratios - logs, prior)
            logs = _crept(logs, ratios, weights * usable, reach)
        # Shared detail always has a say in the curves, or a tone once misfitted would stay so.
        scale = TOLERANCE if reach else max(0.7 * scale, KEEN)
        errors = blur(np.abs(ratios - logs).max(axis=0), 1) / scale
        heeded = prior * (1 / (1 + errors**2) ** 2 + FAR_SAY / (1 + errors))
        heeded, gains = heeded + weights * (reach > 0), list(np.exp(logs))
    return Light(curves, mixing, gains, weights.astype(np.float32), cell)


def _log(levels: Array) -> Array:
    return np.log(np.maximum(levels, 0) + 2 * PEDESTAL)


def _alike(one: Array, other: Array) -> Array:
    """Up to 1 where they show the same detail, in whatever light."""
    one, other = one - blur(one, 2), other - blur(other, 2)
    details = blur(one**2, 2) + 1, blur(other**2, 2) + 1
    shared = np.clip(blur(one * other, 2) / np.sqrt(details[0] * details[1]), 0, 1)
    return np.asarray(shared**4 + FLAT_SAY / np.maximum(*details))


def _agreement(errors: Array, prior: Array) -> Array:
    """Tukey's weights. A cell counts only if its neighbours agree too, as few do by chance."""
    error = blur(np.abs(errors).max(axis=0), 0.7)
    order = np.argsort(error, axis=None)
    shares = prior.ravel()[order].cumsum()
    usual = error.ravel()[order[np.searchsorted(shares, 0.25 * shares[-1])]]
    weights = np.maximum(1 - (error / max(TOLERANCE, 3.5 * float(usual))) ** 2, 0) ** 2
    return cv2.erode(weights, np.ones((3, 3), np.uint8))


def _crept(logs: Array, ratios: Array, weights: Array, reach: float) -> Array:
    """Where nothing agrees, the gain stays as it was."""
    errors, weights = ratios - logs, weights.astype(np.float32)
    common = errors.mean(axis=0)

    def smooth(values: Array, sigma: float) -> Array:
        return _wide_blur(values * weights, sigma) / (_wide_blur(weights, sigma) + 0.03)

    tints = [smooth(each - common, max(reach, TINT_REACH)) for each in errors]
    return np.asarray(logs + smooth(common, reach) + tints)


def _wide_blur(image: Array, sigma: float) -> Array:
    step = max(1, int(sigma / 2))
    return enlarge(blur(shrink(image, step), sigma / step), step, image.shape)
