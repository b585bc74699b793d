"""The measurements of several fields, as tables."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sparsegui.arrays import Array
from sparsegui.files.tables import Table
from sparsegui.metallography.measuring.fields import Measurement
from sparsegui.metallography.measuring.fractions import estimate
from sparsegui.metallography.measuring.intercepts import grain_size_number
from sparsegui.metallography.settings import MeasureSettings

BINS = 20


@dataclass(frozen=True)
class Survey:
    """`phase` is the one of the `phases` whose particles and intercepts were measured."""

    phases: Sequence[str]
    phase: str
    settings: MeasureSettings
    fields: Sequence[Measurement]

    @property
    def comparable(self) -> list[Measurement]:
        """The fields whose lengths can be pooled: those to scale, if any is."""
        return [each for each in self.fields if each.pixel_size] or list(self.fields)

    @property
    def notes(self) -> list[str]:
        unscaled = [each.name for each in self.fields if not each.pixel_size]
        if len(unscaled) == len(self.fields):
            return ["No pixel size is known, so lengths are in pixels."]
        if unscaled:
            more = f" and {len(unscaled) - 1} more" * (len(unscaled) > 1)
            return [f"Mean lengths leave out {unscaled[0]}{more}, whose pixel size is unknown."]
        return []

    def size_histogram(self) -> tuple[Array, float]:
        """Counts of the particles' diameters from 0 up, and the width of a bin."""
        diameters = np.concatenate([each.particles.diameters for each in self.comparable])
        largest = float(diameters.max(initial=0)) or BINS
        return np.histogram(diameters, BINS, (0, largest))[0], largest / BINS

    def summary(self) -> Table:
        """Each figure is the mean of the fields' figures, but G is that of the mean intercept."""
        unit, rows = self.comparable[0].unit, []
        for number, name in enumerate(self.phases):
            shares = [100 * each.fractions[number] for each in self.fields]
            rows.append(_row(f"{name}, area %", shares))
        if not self.settings.boundaries:
            found = [each.particles for each in self.fields]
            rows += [
                _row(f"{self.phase}, whole particles a field", [len(each.areas) for each in found]),
                _row(
                    f"{self.phase}, particle diameter, {unit}",
                    [_mean(each.particles.diameters) for each in self.comparable],
                ),
                _row(f"{self.phase}, aspect ratio", [_mean(each.aspect_ratios) for each in found]),
                _row(f"{self.phase}, roundness", [_mean(each.roundness) for each in found]),
            ]
        subject = "Grains" if self.settings.boundaries else self.phase
        means = [each.intercepts.mean for each in self.comparable]
        rows.append(_row(f"{subject}, mean intercept, {unit}", means))
        if unit == "µm" and (known := [each for each in means if each]):
            size = grain_size_number(estimate(known).mean)
            rows.append([f"{subject}, grain size G", size, None, None, None, len(known)])
        return Table(["Quantity", "Mean", "± 95%", "SD", "Relative, %", "Fields"], rows)

    def by_field(self) -> Table:
        header = ["Image", "Pixel size, µm", *(f"{name}, area %" for name in self.phases)]
        header += ["Measured phase", "Unit", "Whole particles", "Cut by the edge", "Mean diameter"]
        header += ["Mean aspect ratio", "Mean roundness", "Mean intercept", "Intercept across"]
        header += ["Intercept down", "Grain size G", "Width used, px", "Height used, px"]
        return Table(header, [self._field_row(each) for each in self.fields])

    def by_particle(self) -> Table:
        header = ["Image", "Phase", "Unit", "x, px", "y, px", "Area", "Diameter", "Long axis"]
        header += ["Short axis", "Aspect ratio", "Roundness"]
        rows = []
        for each in self.fields:
            found = each.particles
            figures = found.centres, found.areas, found.diameters, found.long_axes, found.short_axes
            table = np.column_stack([*figures, found.aspect_ratios, found.roundness])
            rows += [[each.name, self.phase, each.unit, *row] for row in table.tolist()]
        return Table(header, rows)

    def _field_row(self, field: Measurement) -> list[object]:
        found, lines = field.particles, field.intercepts
        return [
            field.name,
            field.pixel_size[0] if field.pixel_size else None,
            *(100 * field.fractions).tolist(),
            self.phase,
            field.unit,
            *([None] * 2 if self.settings.boundaries else [len(found.areas), found.cut]),
            *map(_mean, (found.diameters, found.aspect_ratios, found.roundness)),
            lines.mean,
            lines.mean_along(0),
            lines.mean_along(1),
            grain_size_number(lines.mean) if lines.mean and field.pixel_size else None,
            *field.size,
        ]


def _mean(values: Array) -> float | None:
    return float(values.mean()) if len(values) else None


def _row(title: str, values: Sequence[float | None]) -> list[object]:
    if not (known := [each for each in values if each is not None]):
        return [title, None, None, None, None, 0]
    found = estimate(known)
    relative = None if found.relative_accuracy is None else 100 * found.relative_accuracy
    return [title, found.mean, found.interval, found.deviation, relative, found.fields]
