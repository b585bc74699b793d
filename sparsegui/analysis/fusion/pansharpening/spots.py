"""Why a sharpened pixel has the values that it has."""

from dataclasses import dataclass

import numpy as np

from sparsegui.analysis.fusion.pansharpening.rasters import Window
from sparsegui.analysis.fusion.pansharpening.sharpening import Sharpening
from sparsegui.arrays import Array


@dataclass(frozen=True)
class BandAtSpot:
    """As stored, with NaN for what is missing.

    `result` is `enlarged` + `gain` × the detail, unless that is too dark or does not fit the type.
    `recorded` is the cell under the pixel, and `reduced` what the result gives back for that cell.
    """

    enlarged: float
    gain: float
    result: float
    recorded: float
    reduced: float


@dataclass(frozen=True)
class Spot:
    cell: tuple[float, float, float]  # its left, top and side in the result
    detail: float  # the pan band, less what the bands' sensor would have seen of it
    bands: list[BandAtSpot]


def inspect_spot(sharpening: Sharpening, x: int, y: int) -> Spot:
    pair, reducing = sharpening.pair, sharpening.calibration.views.reducing
    down, across = pair.axes
    row, column = down.nearest[y], across.nearest[x]
    pixel, cell = np.s_[y : y + 1, x : x + 1], np.s_[row : row + 1, column : column + 1]
    parts, result = sharpening.injection.ingredients(pixel), _measured(sharpening, pixel)
    around = _measured(sharpening, source := reducing.source_of(cell))
    bands = []
    for number, layer in enumerate(parts.layers):
        recorded = pair.bands[number].part(cell)
        found = BandAtSpot(
            parts.enlarging.of(layer.base).item(),
            parts.spreading.of(layer.gain).item(),
            result[number].item(),
            recorded.values.item() if recorded.known is None else np.nan,
            reducing.between(source, cell).of(around[number].astype(np.float32)).item(),
        )
        bands.append(found)
    left = across.centres[column] + (1 - across.ratio) / 2
    top = down.centres[row] + (1 - down.ratio) / 2
    return Spot((left, top, pair.ratio), parts.detail.item(), bands)


def _measured(sharpening: Sharpening, window: Window) -> Array:
    """Bands first."""
    values = np.moveaxis(sharpening.window(window), 2, 0)
    return np.ascontiguousarray(np.where(values == sharpening.no_data, np.nan, values))
