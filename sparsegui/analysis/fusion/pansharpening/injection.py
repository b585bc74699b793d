"""Any window of the result, from the sources around it.

    result = U(bands) + gain × (pan − U(D(pan)))

D sees the pan band as the bands' sensor would. U enlarges so that D nearly undoes it, which is
back-projection in one step. Each band's gain is its slope against D(pan) in the cells nearby.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import cv2
import numpy as np

from sparsegui.analysis.fusion.pansharpening.calibration import (
    GAIN_DETAIL,
    Calibration,
    calibrate,
    finest,
)
from sparsegui.analysis.fusion.pansharpening.pair import Pair, as_floats, filled, grown, reach_of
from sparsegui.analysis.fusion.pansharpening.rasters import Band, Window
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
from sparsegui.imaging.alignment.geometry import Placement
from sparsegui.imaging.filters import blur
from sparsegui.kernels import kernel
from sparsegui.parallel import chunks, parallel_map
from sparsegui.progress import Progress

BAND_TILES = 16  # that are worked on at a time: four tiles of four bands
BAND_FILL = 1.0  # cells over which values are carried into a gap
RESTORING_REACH = 4  # cells

# These three were chosen on synthetic scenes of ratios 2 to 6, with several blurs and noise levels.
GAIN_WINDOW = 1.0  # cells: the sigma of the neighbourhood that gives a gain
STEADYING = 0.1  # the weight of the scene's own gain, in the scene's mean energy of detail
DAMPING = 0.05  # of back-projection, against ringing and noise


@dataclass(frozen=True)
class Spot:
    """One pixel's arithmetic, by band: `result` is `enlarged` + `gains` × `detail`, as stored.

    `recorded` is the cell under it, and `reduced` what the result gives back there. NaN is missing.
    """

    cell: tuple[float, float, float]  # its left, top and side in the result
    detail: float
    recorded: Array
    enlarged: Array
    gains: Array
    result: Array
    reduced: Array


class Sharpening:
    """A result that is worked out when it is asked for. Its values are of the bands' type.

    `no_data` marks what is missing: it is the bands' own mark, or a new one if one is needed.
    """

    tile = 512  # pixels a side

    def __init__(self, calibration: Calibration, no_data: float | None = None) -> None:
        self.calibration, self._views, self._pair = (
            calibration,
            calibration.views,
            calibration.views.pair,
        )
        pair = self._pair
        self.shape = (*pair.pan.values.shape, len(pair.bands))
        stored = np.result_type(*(band.values.dtype for band in pair.bands))
        self.dtype = np.promote_types(stored, np.float32) if stored.kind == "f" else stored
        gaps = any(band.missing is not None for band in (pair.pan, *pair.bands))
        self.no_data = _mark(self.dtype, no_data, gaps)
        self._enlarging, self._spreading = (
            Resampling(*(Taps.at(axis.places, axis.cells, reach, shape) for axis in pair.axes))
            for reach, shape in ((LOBES, lanczos), (1, tent))
        )
        self._nearest = [
            np.floor(axis.places + 0.5).astype(int).clip(0, axis.cells - 1) for axis in pair.axes
        ]
        self._restoring = _restoring_filter(self._views.optics.blur)
        for_gains = reach_of(GAIN_DETAIL) + reach_of(GAIN_WINDOW) - (LOBES - 1)
        self._margin = max(for_gains, RESTORING_REACH) + (reach_of(BAND_FILL) if gaps else 0)

    def blocks(self, progress: Progress) -> Iterator[tuple[Window, Array]]:
        """Runs of whole tiles in reading order, worked out on all cores."""
        height, width, count = self.shape
        across = self.tile * max(1, BAND_TILES // count)
        windows = list(product(chunks(height, self.tile), chunks(width, across)))
        for number, values in enumerate(parallel_map(self.window, windows)):
            progress(number / len(windows), "Sharpening")
            yield windows[number], values

    def whole(self, progress: Progress, step: int = 1) -> Array:
        """Every `step`th pixel each way, from the middle of its square."""
        height, width, count = self.shape
        rows, columns = (np.arange(step // 2, side, step) for side in (height, width))
        values = np.empty((len(rows), len(columns), count), self.dtype)
        for window, block in self.blocks(progress):
            top, left = (
                np.searchsorted(kept, at.start)
                for kept, at in zip((rows, columns), window, strict=True)
            )
            down, across = ((step // 2 - at.start) % step for at in window)
            part = block[down::step, across::step]
            values[top : top + part.shape[0], left : left + part.shape[1]] = part
        return values

    def window(self, window: Window) -> Array:
        """H×W×bands."""
        pan = self._pair.pan.part(window)
        result = np.empty((*pan.values.shape, self.shape[2]), self.dtype)
        if pan.missing is not None and pan.missing.all():
            result[:] = self.no_data
            return result
        cells, detail, layers = self._parts(window)
        enlarging, spreading = (
            at.between(cells, window) for at in (self._enlarging, self._spreading)
        )
        smooth, linear = enlarging.down, spreading.down
        rows = smooth.indices, smooth.weights, linear.indices, linear.weights
        for number, (base, gain) in enumerate(layers):
            wide, limits = (enlarging.widened(base), spreading.widened(gain)), self._limits(number)
            _inject(*wide, rows, detail, *limits, self.dtype.kind != "f", result, number)
        if self.no_data is not None:
            self._mark_gaps(result, window, self.no_data)
        return result

    def spot(self, x: int, y: int) -> Spot:
        window, row, column = np.s_[y : y + 1, x : x + 1], self._nearest[0][y], self._nearest[1][x]
        cell, (cells, detail, layers) = (
            np.s_[row : row + 1, column : column + 1],
            self._parts(window),
        )
        enlarging, spreading = (
            at.between(cells, window) for at in (self._enlarging, self._spreading)
        )
        enlarged, gains = np.array(
            [(enlarging.of(base).item(), spreading.of(gain).item()) for base, gain in layers]
        ).T
        under = (band.part(cell) for band in self._pair.bands)
        recorded = np.array([at.values.item() if at.known is None else np.nan for at in under])
        reducing = self._views.reducing
        around = self._measured(source := reducing.source_of(cell))
        reduced = [
            reducing.between(source, cell).of(at).item()
            for at in np.moveaxis(around, 2, 0).astype(np.float32, order="C")
        ]
        down, across = self._pair.axes
        box = (
            across.centres[column] + (1 - across.ratio) / 2,
            down.centres[row] + (1 - down.ratio) / 2,
            self._pair.ratio,
        )
        return Spot(
            box,
            detail.item(),
            recorded,
            enlarged,
            gains,
            self._measured(window)[0, 0],
            np.array(reduced),
        )

    def _measured(self, window: Window) -> Array:
        values = self.window(window)
        return np.where(values == self.no_data, np.nan, values.astype(float))

    def _parts(self, window: Window) -> tuple[Window, Array, Iterator[tuple[Array, Array]]]:
        """The cells that a window needs, its detail, and each band's base and gain there."""
        views = self._views
        cells = grown(self._enlarging.source_of(window), self._margin, self._pair.cells)
        source = views.reducing.source_of(cells)
        rows, columns = (
            slice(min(a.start, b.start), max(a.stop, b.stop))
            for a, b in zip(source, window, strict=True)
        )
        fine = views.fine((rows, columns))
        coarse = views.reducing.between((rows, columns), cells).of(fine)
        own = fine[window[0].start - rows.start :, window[1].start - columns.start :]
        detail = self._enlarging.between(cells, window).of(self._restored(coarse))
        np.subtract(own[: detail.shape[0], : detail.shape[1]], detail, out=detail)
        return cells, detail, self._layers(cells, coarse)

    def _layers(self, cells: Window, coarse: Array) -> Iterator[tuple[Array, Array]]:
        found, coverage = self.calibration, self._views.coverage(cells)
        pan_detail, steadying = finest(coarse, GAIN_DETAIL), STEADYING * found.energy
        energy = blur(pan_detail**2, GAIN_WINDOW) + steadying
        usual = zip(found.gains.tolist(), found.offsets.tolist(), strict=True)
        for band, (gain, offset) in zip(self._pair.bands, usual, strict=True):
            part = band.part(cells)
            values, known = as_floats(part), part.known
            if coverage is not None:
                known = coverage > 0.1 if known is None else known & (coverage > 0.1)
            if known is not None:  # a gap is filled in step with the pan band, or it would glow
                values = filled(values - gain * coarse, known, BAND_FILL, offset) + gain * coarse
            shared = blur(finest(values, GAIN_DETAIL) * pan_detail, GAIN_WINDOW)
            yield self._restored(values), (shared + steadying * gain) / energy

    def _restored(self, cells: Array) -> Array:
        taps = self._restoring
        return cv2.sepFilter2D(cells, -1, taps, taps, borderType=cv2.BORDER_REFLECT)

    def _limits(self, number: int) -> tuple[float, float]:
        """Sharpening makes no negative light."""
        limits: Any = (np.finfo if self.dtype.kind == "f" else np.iinfo)(self.dtype)
        negative = self.calibration.lowest[number] < 0
        return float(limits.min if negative else 0), float(limits.max)

    def _mark_gaps(self, result: Array, window: Window, mark: float) -> None:
        stored = self.dtype.type(mark)
        if self.dtype.kind == "f":
            beside = np.nextafter(stored, self.dtype.type(0 if mark > 0 else 1))
        else:
            beside = stored - 1 if mark > 0 else stored + 1
        result[result == stored] = beside  # a value that is there must not come to be the mark
        rows, columns = (near[at] for near, at in zip(self._nearest, window, strict=True))
        for number, band in enumerate(self._pair.bands):
            under = band.part(np.s_[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]).known
            if under is not None:
                result[..., number][~under[rows - rows[0]][:, columns - columns[0]]] = stored
        if (known := self._pair.pan.part(window).known) is not None:
            result[~known] = stored


def sharpen(
    sources: Sequence[Sequence[Band]],
    placement: Placement,
    no_data: float | None,
    progress: Progress,
) -> Sharpening:
    """Measures the pair. `no_data` is the mark that the bands' file declares."""
    return Sharpening(calibrate(Pair.placed(sources, placement), progress), no_data)


def _mark(dtype: np.dtype[Any], stated: float | None, needed: bool) -> float | None:
    if dtype.kind == "f":
        return np.nan if stated is None and needed else stated
    limits = np.iinfo(dtype)
    if stated is not None and stated % 1 == 0 and limits.min <= stated <= limits.max:
        return stated
    return limits.min if needed else None


def _restoring_filter(sigma: float) -> Array:
    """The damped inverse of enlarging and then reducing by a Gaussian of `sigma` cells."""
    between, offsets = np.linspace(-LOBES, LOBES, 16 * LOBES + 1), np.fft.fftfreq(32, 1 / 32)
    round_trip = gaussian(offsets[:, None] - between, sigma) @ lanczos(between)
    passed = np.fft.rfft(round_trip / round_trip.sum()).real
    taps = np.fft.irfft(1 + passed * (1 - passed) / (passed**2 + DAMPING))
    taps = taps[np.arange(-RESTORING_REACH, RESTORING_REACH + 1)]
    return np.asarray(taps / taps.sum(), np.float32)


@kernel()
def _inject(
    bases: Array,
    gains: Array,
    rows: tuple[Array, ...],
    detail: Array,
    low: float,
    high: float,
    whole: bool,
    result: Array,
    band: int,
) -> None:
    """`bases` and `gains` are as wide as the result. `rows` are the taps that make each as tall."""
    base, gain = np.empty_like(detail[0]), np.empty_like(detail[0])
    for y in range(len(detail)):
        mix_row(bases, rows[0][y], rows[1][y], base)
        mix_row(gains, rows[2][y], rows[3][y], gain)
        for x in range(len(base)):
            value = base[x] + gain[x] * detail[y, x]
            base[x] = np.rint(value) if whole else value
        for x in range(len(base)):
            result[y, x, band] = min(max(base[x], low), high)
