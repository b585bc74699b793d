"""A result that is worked out a window at a time, with its missing values marked."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any

import numpy as np

from sparsegui.analysis.fusion.pansharpening.calibration import Calibration, calibrate
from sparsegui.analysis.fusion.pansharpening.injection import Injection
from sparsegui.analysis.fusion.pansharpening.pair import Pair
from sparsegui.analysis.fusion.pansharpening.rasters import Band, Window
from sparsegui.arrays import Array
from sparsegui.imaging.alignment.geometry import Placement
from sparsegui.parallel import chunks, parallel_map
from sparsegui.progress import Progress

BAND_TILES = 8  # that are worked on together: two tiles of four bands


class Sharpening:
    """Its values are of the bands' type.

    `no_data` marks what is missing: it is the bands' own mark, or a new one if one is needed.
    """

    tile = 512  # pixels a side

    def __init__(self, calibration: Calibration, no_data: float | None) -> None:
        self.calibration, self.injection = calibration, Injection(calibration)
        self.pair = pair = calibration.views.pair
        self.shape = (*pair.pan.values.shape, len(pair.bands))
        stored = np.result_type(*(band.values.dtype for band in pair.bands))
        self.dtype = np.promote_types(stored, np.float32) if stored.kind == "f" else stored
        self.no_data = _mark(self.dtype, no_data, pair.gaps)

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
        (height, width, count), first = self.shape, step // 2
        size = len(range(first, height, step)), len(range(first, width, step))
        values = np.empty((*size, count), self.dtype)
        for window, block in self.blocks(progress):
            top, left = (len(range(first, at.start, step)) for at in window)
            down, across = ((first - at.start) % step for at in window)
            part = block[down::step, across::step]
            values[top : top + part.shape[0], left : left + part.shape[1]] = part
        return values

    def window(self, window: Window) -> Array:
        """H×W×bands."""
        pan = self.pair.pan.part(window)
        result = np.empty((*pan.values.shape, self.shape[2]), self.dtype)
        if pan.missing is not None and pan.missing.all():
            result[:] = self.no_data
            return result
        self.injection.ingredients(window).mix_into(result)
        if self.no_data is not None:
            self._mark_gaps(result, window, self.no_data)
        return result

    def _mark_gaps(self, result: Array, window: Window, mark: float) -> None:
        stored = self.dtype.type(mark)
        if self.dtype.kind == "f":
            beside = np.nextafter(stored, self.dtype.type(0 if mark > 0 else 1))
        else:
            beside = stored - 1 if mark > 0 else stored + 1
        result[result == stored] = beside  # a value that is there must not come to be the mark
        rows, columns = (axis.nearest[at] for axis, at in zip(self.pair.axes, window, strict=True))
        cells = np.s_[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
        for number, band in enumerate(self.pair.bands):
            if (under := band.part(cells).known) is not None:
                result[..., number][~under[rows - rows[0]][:, columns - columns[0]]] = stored
        if (known := self.pair.pan.part(window).known) is not None:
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
