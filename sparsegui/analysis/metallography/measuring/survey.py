"""The measurements of several fields, as tables."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sparsegui.analysis.metallography.measuring.measurement import Measurement
from sparsegui.analysis.metallography.measuring.quantities import Estimate, Quantity
from sparsegui.arrays import Array
from sparsegui.imaging.lengths import round_length
from sparsegui.names import first_and_more
from sparsegui.tables import IMAGE, Column, Table

FEWEST_BINS = 12
PIXEL_SIZE = Column("Pixel size, µm")
SUMMARY_KEYS = ("Quantity", "Mean", "± 95%", "SD", "Relative, %", "Fields")


@dataclass(frozen=True)
class Pooled:
    """A quantity over the fields. It has no `estimate` if none of them gave it."""

    quantity: Quantity
    title: str
    estimate: Estimate | None
    in_pixels: bool = False
    extremes: tuple[float, ...] = ()

    @property
    def title_to_scale(self) -> str:
        return self.quantity.summary + (", µm" if self.quantity.length else "")


@dataclass(frozen=True)
class Histogram:
    """`counts` run from 0 up, in bins of this `width`."""

    counts: Array
    width: float
    unit: str


@dataclass(frozen=True)
class Survey:
    fields: Sequence[Measurement]

    @property
    def quantities(self) -> list[Quantity]:
        return list(dict.fromkeys(each for field in self.fields for each in field.figures))

    @property
    def trusted(self) -> list[Measurement]:
        """The fields that are pooled: those like the painted ones, if any is."""
        return [each for each in self.fields if not each.subject.found.unlike] or list(self.fields)

    @property
    def comparable(self) -> list[Measurement]:
        """Those of them whose lengths can be pooled: those to scale, if any is."""
        return [each for each in self.trusted if each.subject.pixel_size] or self.trusted

    @property
    def notes(self) -> list[str]:
        """What holds for several fields is said once."""
        doubted: dict[str, list[str]] = {}
        for each in self.fields:
            for doubt in each.doubts:
                doubted.setdefault(doubt, []).append(each.subject.name)
        notes = [f"{first_and_more(names, 3)}: {doubt}" for doubt, names in doubted.items()]
        if len(self.trusted) < len(self.fields):
            notes.append("The results leave out the fields that are unlike the painted ones.")
        unscaled = [each.subject.name for each in self.fields if not each.subject.pixel_size]
        if not (unscaled and any(each.length for each in self.quantities)):
            return notes
        if len(unscaled) == len(self.fields):
            return ["No pixel size is known, so lengths are in pixels.", *notes]
        left_out = first_and_more(unscaled)
        return [f"Mean lengths leave out {left_out}, whose pixel size is unknown.", *notes]

    def histogram(self) -> Histogram:
        sizes = np.concatenate([each.sizes for each in self.comparable])
        width = round_length((float(sizes.max(initial=0)) or 1) / FEWEST_BINS)
        counts = np.bincount((sizes // width).astype(int), minlength=1)
        return Histogram(counts, width, self.comparable[0].subject.unit)

    def pooled(self) -> list[Pooled]:
        unit, found = self.comparable[0].subject.unit, []
        for each in filter(lambda at: at.summary, self.quantities):
            values = (
                at.figures.get(each) for at in (self.comparable if each.length else self.trusted)
            )
            known = [float(at) for at in values if at is not None]
            title = f"{each.summary}, {unit}" if each.length else each.summary
            estimate = each.pooled(known) if known else None
            extremes = (min(known), max(known)) if known else ()
            found.append(Pooled(each, title, estimate, each.length and unit == "px", extremes))
        return found

    def summary(self) -> Table:
        rows = [[each.title, *_cells(each.estimate)] for each in self.pooled()]
        return Table([*map(Column, SUMMARY_KEYS)], rows)

    def by_field(self) -> Table:
        quantities = self.quantities
        rows = [
            [
                *(each.subject.name, each.subject.pixel_size and each.subject.pixel_size[0]),
                *map(each.figures.get, quantities),
            ]
            for each in self.fields
        ]
        return Table([IMAGE, PIXEL_SIZE, *(each.column for each in quantities)], rows)

    def by_particle(self) -> Table:
        """Or by grain. Each has the `Number` that it has in its field's label image."""
        header = ["Image", "Phase", "Unit", "x, px", "y, px", "Area", "Diameter", "Long axis"]
        header += ["Short axis", "Aspect ratio", "Roundness", "Longest chord", "Number"]
        more, rows = list(dict.fromkeys(at for each in self.fields for at in each.more)), []
        for each in self.fields:
            if (found := each.particles) is None:
                continue
            subject, blank = each.subject, [None] * len(found.areas)
            about = subject.name, subject.found.phases[subject.found.chosen].name, subject.unit
            figures = *found.centres.T, found.areas, found.diameters, found.long_axes
            shapes = found.short_axes, found.aspect_ratios, found.roundness, found.ferets
            columns = [at.tolist() for at in (*figures, *shapes, found.numbers)]
            columns += [each.more.get(title, blank) for title in more]
            rows += [[*about, *row] for row in zip(*columns, strict=True)]
        return Table([*header, *more], rows)


def _cells(found: Estimate | None) -> list[object]:
    if found is None:
        return [None, None, None, None, 0]
    relative = None if found.relative_accuracy is None else 100 * found.relative_accuracy
    return [found.mean, found.interval, found.deviation, relative, found.fields]
