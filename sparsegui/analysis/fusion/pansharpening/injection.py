"""The method: the pan band's detail goes into each band, by a gain that is found nearby.

    result = U(band) + gain × (pan − U(D(pan)))

D sees the pan band as the bands' sensor would. U enlarges so that D nearly undoes it, which is
back-projection in one step. The gain is the band's slope against D(pan) in the cells around.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from sparsegui.analysis.fusion.pansharpening.calibration import GAIN_DETAIL, Calibration, Relation
from sparsegui.analysis.fusion.pansharpening.pair import as_floats, filled, reach_of
from sparsegui.analysis.fusion.pansharpening.rasters import Band, Window, grown, joined, within
from sparsegui.analysis.fusion.pansharpening.resampling import (
    LOBES,
    Resampling,
    Taps,
    gaussian,
    lanczos,
    mix_row,
    tent,
)
from sparsegui.arrays import Array
from sparsegui.imaging.filters import blur
from sparsegui.kernels import kernel

BAND_FILL = 1.0  # cells over which values are carried into a gap
RESTORING_REACH = 4  # cells
NEARBY = np.ones((5, 5), np.uint8)  # the cells that bound how dark a pixel can be

# These three were chosen on synthetic scenes of ratios 2 to 6, with several blurs and noise levels.
GAIN_WINDOW = 1.0  # cells: the sigma of the neighbourhood that gives a gain
STEADYING = 0.1  # the weight of the scene's own gain, in the scene's mean energy of detail
DAMPING = 0.05  # of back-projection, against ringing and noise


@dataclass(frozen=True)
class Layer:
    """One band on a window's cells: what is enlarged, its gain, and the darkest cell nearby."""

    base: Array
    gain: Array
    darkest: Array
    relation: Relation


@dataclass(frozen=True)
class Ingredients:
    """Of one window. `shade` is how far the pan band lies under its own darkest cell nearby."""

    detail: Array
    shade: Array
    layers: Iterator[Layer]
    enlarging: Resampling
    spreading: Resampling

    def mix_into(self, result: Array) -> None:
        """A pixel is darker than every cell near it only as far as the pan band is too.

        Otherwise a glint that the two sensors saw differently would get a black halo.
        """
        whole, smooth, linear = result.dtype.kind != "f", self.enlarging, self.spreading
        limits: Any = (np.iinfo if whole else np.finfo)(result.dtype)
        stored = float(limits.min), float(limits.max)
        rows = smooth.down.indices, smooth.down.weights, linear.down.indices, linear.down.weights
        for number, layer in enumerate(self.layers):
            wide = smooth.widened(layer.base), *map(linear.widened, (layer.gain, layer.darkest))
            gain, scatter = layer.relation.gain, layer.relation.scatter
            floor = np.float32(max(gain, 0)), np.float32(scatter if gain > 0 else np.inf)
            _mix(wide, rows, self.detail, self.shade, floor, stored, whole, result, number)


class Injection:
    """Every filter has a fixed reach, so a pixel does not depend on the window that it is in."""

    def __init__(self, calibration: Calibration) -> None:
        self._calibration, self._views = calibration, calibration.views
        self._pair = pair = calibration.views.pair
        self._enlarging, self._spreading = (
            Resampling(*(Taps.at(axis.places, axis.cells, reach, shape) for axis in pair.axes))
            for reach, shape in ((LOBES, lanczos), (1, tent))
        )
        self._restoring = _restoring_filter(self._views.optics.blur)
        for_gains = reach_of(GAIN_DETAIL) + reach_of(GAIN_WINDOW) - 1
        self._margin = max(for_gains, RESTORING_REACH) + (reach_of(BAND_FILL) if pair.gaps else 0)

    def ingredients(self, window: Window) -> Ingredients:
        views = self._views
        cells = grown(self._enlarging.source_of(window), self._margin, self._pair.cells)
        enlarging = self._enlarging.between(cells, window)
        spreading = self._spreading.between(cells, window)
        fine = views.fine(source := joined(views.reducing.source_of(cells), window))
        coarse, own = views.reducing.between(source, cells).of(fine), fine[within(window, source)]
        detail, shade = enlarging.of(self._restored(coarse)), spreading.of(_darkest(coarse))
        np.subtract(own, detail, out=detail)
        np.minimum(np.subtract(own, shade, out=shade), 0, out=shade)
        return Ingredients(detail, shade, self._layers(cells, coarse), enlarging, spreading)

    def _layers(self, cells: Window, coarse: Array) -> Iterator[Layer]:
        coverage, pan_detail = self._views.coverage(cells), coarse - blur(coarse, GAIN_DETAIL)
        steadying = STEADYING * self._calibration.energy
        energy = blur(pan_detail**2, GAIN_WINDOW) + steadying
        for band, relation in zip(self._pair.bands, self._calibration.relations, strict=True):
            values = _without_gaps(band.part(cells), coarse, coverage, relation)
            shared = blur((values - blur(values, GAIN_DETAIL)) * pan_detail, GAIN_WINDOW)
            gain = (shared + steadying * relation.gain) / energy
            yield Layer(self._restored(values), gain, _darkest(values), relation)

    def _restored(self, cells: Array) -> Array:
        taps = self._restoring
        return cv2.sepFilter2D(cells, -1, taps, taps, borderType=cv2.BORDER_REFLECT)


def _darkest(cells: Array) -> Array:
    return cv2.erode(cells, NEARBY)


def _without_gaps(band: Band, pan: Array, coverage: Array | None, relation: Relation) -> Array:
    """A gap is filled in step with the pan band, or its rim would glow."""
    values, known = as_floats(band), band.known
    if coverage is not None:
        known = coverage > 0.1 if known is None else known & (coverage > 0.1)
    if known is None:
        return values
    expected = relation.gain * pan
    guessed = filled(values - expected, known, BAND_FILL, relation.offset) + expected
    return np.where(known, values, guessed)


def _restoring_filter(sigma: float) -> Array:
    """The damped inverse of enlarging and then reducing by a Gaussian of `sigma` cells."""
    between, offsets = np.linspace(-LOBES, LOBES, 16 * LOBES + 1), np.fft.fftfreq(32, 1 / 32)
    round_trip = gaussian(offsets[:, None] - between, sigma) @ lanczos(between)
    passed = np.fft.rfft(round_trip / round_trip.sum()).real
    taps = np.fft.irfft(1 + passed * (1 - passed) / (passed**2 + DAMPING))
    taps = taps[np.arange(-RESTORING_REACH, RESTORING_REACH + 1)]
    return np.asarray(taps / taps.sum(), np.float32)


@kernel()
def _mix(
    wide: tuple[Array, Array, Array],
    rows: tuple[Array, Array, Array, Array],
    detail: Array,
    shade: Array,
    floor: tuple[float, float],
    stored: tuple[float, float],
    whole: bool,
    result: Array,
    band: int,
) -> None:
    """The layer's parts are already as `wide` as the result. `rows` make them as tall."""
    base, gain, darkest = np.empty_like(shade[0]), np.empty_like(shade[0]), np.empty_like(shade[0])
    (slope, slack), (low, high), zero = floor, stored, np.float32(0)
    for y in range(len(detail)):
        mix_row(wide[0], rows[0][y], rows[1][y], base)
        mix_row(wide[1], rows[2][y], rows[3][y], gain)
        mix_row(wide[2], rows[2][y], rows[3][y], darkest)
        for x in range(len(base)):
            value = max(base[x] + gain[x] * detail[y, x], darkest[x] + slope * shade[y, x] - slack)
            value = max(value, zero) if darkest[x] >= 0 else value  # no new negative light
            base[x] = np.rint(value) if whole else value
        for x in range(len(base)):
            result[y, x, band] = min(max(base[x], low), high)
