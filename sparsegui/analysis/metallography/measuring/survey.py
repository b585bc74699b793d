"""The measurements of several fields, as tables."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from sparsegui.analysis.metallography.measuring.fields import Measurement
from sparsegui.analysis.metallography.measuring.fractions import estimate
from sparsegui.analysis.metallography.measuring.quantities import QUANTITIES, Quantity
from sparsegui.analysis.metallography.settings import MeasureSettings
from sparsegui.arrays import Array
from sparsegui.names import first_and_more
from sparsegui.tables import IMAGE, Column, Table

BINS = 20
PIXEL_SIZE, PHASE, UNIT = Column("Pixel size, µm"), Column("Measured phase"), Column("Unit")
SUMMARY_KEYS = ("Quantity", "Mean", "± 95%", "SD", "Relative, %", "Fields")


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
            return [
                f"Mean lengths leave out {first_and_more(unscaled)}, whose pixel size is unknown."
            ]
        return []

    def size_histogram(self) -> tuple[Array, float]:
        """Counts of the particles' diameters from 0 up, and the width of a bin."""
        diameters = np.concatenate([each.particles.diameters for each in self.comparable])
        largest = float(diameters.max(initial=0)) or BINS
        return np.histogram(diameters, BINS, (0, largest))[0], largest / BINS

    def summary(self) -> Table:
        """Each figure is the mean of the fields' figures, but G is that of the mean intercept."""
        subject = "Grains" if self.settings.boundaries else self.phase
        rows = [
            _row(f"{name}, area %", [100 * each.fractions[number] for each in self.fields])
            for number, name in enumerate(self.phases)
        ]
        for each in filter(self._applies, QUANTITIES):
            title = f"{subject}, {each.summary}"
            if each.from_mean_intercept:
                means = [at.intercepts.mean for at in self.fields if at.pixel_size]
                if known := [mean for mean in means if mean]:
                    figure = each.from_mean_intercept(estimate(known).mean)
                    rows.append([title, figure, None, None, None, len(known)])
            elif each.summary and "length" in each.traits:
                rows.append(
                    _row(f"{title}, {self.comparable[0].unit}", map(each.of, self.comparable))
                )
            elif each.summary:
                rows.append(_row(title, map(each.of, self.fields)))
        return Table([*map(Column, SUMMARY_KEYS)], rows)

    def by_field(self, in_report: bool = False) -> Table:
        """A report has only the columns that fit its page, and none that is empty."""
        shares = [Column(f"{name}, area %") for name in self.phases]
        columns = [IMAGE, PIXEL_SIZE, *shares, PHASE, UNIT, *(each.column for each in QUANTITIES)]
        rows = [
            [
                *(field.name, field.pixel_size and field.pixel_size[0]),
                *(*(100 * field.fractions).tolist(), self.phase, field.unit),
                *(each.of(field) if self._applies(each) else None for each in QUANTITIES),
            ]
            for field in self.fields
        ]
        empty = [each for at, each in enumerate(columns) if all(row[at] is None for row in rows)]
        minor = [
            PHASE,
            *empty,
            *(each.column for each in QUANTITIES if "report" not in each.traits),
        ]
        return Table(columns, rows).without(minor if in_report else ())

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

    def _applies(self, quantity: Quantity) -> bool:
        return not ("particles" in quantity.traits and self.settings.boundaries)


def _row(title: str, values: Iterable[float | None]) -> list[object]:
    if not (known := [each for each in values if each is not None]):
        return [title, None, None, None, None, 0]
    found = estimate(known)
    relative = None if found.relative_accuracy is None else 100 * found.relative_accuracy
    return [title, found.mean, found.interval, found.deviation, relative, found.fields]
