"""A fusion's temperatures: where they lie in the result, their range, and readings of them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from sparsegui.analysis.fusion.scene import Scene
from sparsegui.analysis.fusion.settings import FusionSettings
from sparsegui.analysis.fusion.thermal.marks import Mark
from sparsegui.analysis.fusion.thermal.roles import thermal_source
from sparsegui.arrays import Array
from sparsegui.errors import InputError
from sparsegui.imaging.alignment.geometry import Shape, apply, footprint, warp
from sparsegui.imaging.levels import Range
from sparsegui.imaging.radiometry import Radiometry
from sparsegui.tables import Column, Table

SHOWN = (0.5, 99.95)  # percentiles: a small hot fault matters more than a small cold patch
LEAST_SPAN = 2.0  # °C; less would show the sensor's noise as a pattern
MINIMUM, MAXIMUM = Column("min_c", "Min, °C"), Column("max_c", "Max, °C")
COLUMNS = (
    Column("number", "No."),
    Column("name", "Name"),
    MINIMUM,
    MAXIMUM,
    Column("mean_c", "Mean, °C"),
    *(Column(side.lower(), side) for side in ("Left", "Top", "Width", "Height")),
    Column("emissivity", "Emissivity"),
    Column("reflected_c", "Reflected, °C"),
)


@dataclass(frozen=True)
class Thermogram:
    """`celsius` is on the pixels of its `source`, and NaN where there is no temperature.

    `transform` leads there from a result of this `shape`. The palette spans `shown`.
    """

    source: int
    celsius: Array
    radiometry: Radiometry | None
    shown: Range
    transform: Array
    shape: Shape

    def aligned(self) -> Array:
        """On the result's pixels. Each is the nearest measurement, never a mix of several."""
        nearest = warp(self.celsius, self.transform, self.shape, cv2.INTER_NEAREST)
        nearest[~footprint(self.celsius.shape, self.transform, self.shape)] = np.nan
        return nearest

    def whole(self) -> Mark:
        return Mark("Whole image", (0, 0, self.celsius.shape[1], self.celsius.shape[0]))

    def reading(self, mark: Mark) -> tuple[float | None, ...]:
        """The minimum, maximum and mean."""
        (left, top, width, height), (rows, columns) = mark.box, self.celsius.shape
        if not mark.lies_in(self.celsius.shape):
            raise InputError(
                f"{mark.name} does not lie within the thermal image's {columns}×{rows} pixels."
            )
        inside = self.celsius[top : top + height, left : left + width].astype(float)
        known = inside[np.isfinite(inside)]
        figures = np.min, np.max, np.mean
        return tuple(round(float(each(known)), 2) if known.size else None for each in figures)

    def pixel_at(self, x: float, y: float) -> tuple[int, int]:
        """The column and row under a point of the result, which may be outside the image."""
        column, row = np.floor(apply(self.transform, np.array([x, y])) + 0.5).tolist()
        return int(column), int(row)

    def outline(self, mark: Mark) -> Array:
        """Its four corners in the result, where (0, 0) is the first pixel's centre."""
        square = np.array([[0, 0], [1, 0], [1, 1], [0, 1]])
        return apply(np.linalg.inv(self.transform), mark.box[:2] + square * mark.box[2:] - 0.5)

    def label(self, title: str, mark: Mark) -> str:
        if (hottest := self.reading(mark)[1]) is None:
            return title
        return f"{title}: {'' if mark.is_spot else 'max '}{hottest:.1f} °C"

    def table(self, marks: Sequence[Mark]) -> Table:
        """A row a mark, and a last one for the whole image."""
        used = self.radiometry
        surface = (used.emissivity, used.reflected) if used else (None, None)
        numbered = [*enumerate(marks, 1), (None, self.whole())]
        rows = [[at, each.name, *self.reading(each), *each.box, *surface] for at, each in numbered]
        return Table(COLUMNS, rows)


def thermogram_of(scene: Scene, settings: FusionSettings) -> Thermogram | None:
    if not scene.mode.thermal:
        return None
    source = thermal_source(scene.sources, settings)
    if (stated := scene.sources.stated(source)).celsius is None:
        return None
    celsius, radiometry = stated.celsius, stated.radiometry
    if radiometry:
        radiometry = radiometry.of_surface(settings.emissivity, settings.reflected)
        celsius = radiometry.temperatures()
    if not np.isfinite(celsius).any():
        raise InputError(
            f"{scene.sources.names[source]}: no pixel has a temperature at this emissivity and "
            "reflected temperature."
        )
    shown = chosen_range(own_range(celsius), settings)
    placed = scene.placement.transforms[source], scene.shape
    return Thermogram(source, celsius, radiometry, shown, *placed)


def own_range(celsius: Array) -> Range:
    """In whole tenths of a degree."""
    low, high = np.nanpercentile(celsius, SHOWN).tolist()
    spare = max(0, LEAST_SPAN - (high - low)) / 2
    return Range(math.floor(10 * (low - spare)) / 10, math.ceil(10 * (high + spare)) / 10)


def chosen_range(own: Range, settings: FusionSettings) -> Range:
    """An end that the user has left open gives way to one that is fixed."""
    low, high = map(settings.in_force().get, ("coldest", "hottest"))
    if low is None:
        low = own.low if high is None else min(own.low, high - LEAST_SPAN)
    if high is None:
        high = max(own.high, low + LEAST_SPAN)
    if low >= high:
        raise InputError(f"“Coldest”, {low:g} °C, must be below “Hottest”, {high:g} °C.")
    return Range(low, high)
