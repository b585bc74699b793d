"""Checking measured fractions by a point count, in which the user names the phase at each point."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from sparsegui.analysis.metallography.markup import CountedPoint
from sparsegui.analysis.metallography.measuring.segmentation import Segmentation
from sparsegui.arrays import Array
from sparsegui.imaging.image import UNLABELLED
from sparsegui.tables import Table

PLASTIC = 1.324717957  # steps of its inverse powers fill a square evenly, however many are taken
MOST_TRIED = 200_000
NORMAL_95 = 1.96
NOT_CHECKED = "The fractions have not been checked by a point count."


@dataclass(frozen=True)
class PhaseCheck:
    """By how many points of area the measured share is too high, and half the 95% interval."""

    name: str
    counted: int
    mapped: int
    error: float
    interval: float


@dataclass(frozen=True)
class PointCheck:
    points: int
    agreeing: int
    phases: Sequence[PhaseCheck]

    def __str__(self) -> str:
        if not self.points:
            return NOT_CHECKED
        counted = f"In a count of {self.points} points, the map was right at {self.agreeing}."
        if off := [each for each in self.phases if abs(each.error) > each.interval]:
            worst = max(off, key=lambda each: abs(each.error))
            return (
                f"{counted} It does not bear out the fractions: {worst.name} is too "
                f"{'high' if worst.error > 0 else 'low'} by {abs(worst.error):.0f} ± "
                f"{worst.interval:.0f} points of area."
            )
        within = max(abs(each.error) + each.interval for each in self.phases)
        return (
            f"{counted} That shows no bias, and allows an error of up to {within:.1f} points of "
            "area; more points narrow it."
        )

    def table(self) -> Table:
        header = ["Phase", "Points by the count", "Points by the map", "The map's error, area %"]
        rows = [
            [each.name, each.counted, each.mapped, f"{each.error:+.1f} ± {each.interval:.1f}"]
            for each in self.phases
        ]
        return Table(header, rows)


def spread_points(classes: Array) -> Iterator[tuple[int, int]]:
    """Points as x and y, spread evenly over the field whatever it shows, always in one order."""
    height, width = classes.shape
    shares = (0.5 + np.arange(1, MOST_TRIED)[:, None] / [PLASTIC, PLASTIC**2]) % 1
    columns, rows = (shares * [width, height]).astype(int).T
    inside = classes[rows, columns] != UNLABELLED
    return zip(map(int, columns[inside]), map(int, rows[inside]), strict=True)


def check_by_points(counts: Mapping[Segmentation, Sequence[CountedPoint]]) -> PointCheck:
    """The count and the map are compared at the same points, so only their differences vary.

    The interval is Agresti and Min's for paired proportions. A point that has since been left
    out, or whose phase is gone, is not used.
    """
    names = {phase.number: phase.name for found in counts for phase in found.phases}
    pairs = []
    for found, points in counts.items():
        classes = found.classes.labels if points else np.zeros((0, 0))
        for each in points:
            inside = 0 <= each.y < len(classes) and 0 <= each.x < classes.shape[1]
            if inside and each.phase in names and classes[each.y, each.x] != UNLABELLED:
                pairs.append((each.phase, found.phases[classes[each.y, each.x]].number))
    seen, mapped = np.array(pairs, int).reshape(-1, 2).T
    phases, total = [], len(pairs) + 2
    for number, name in names.items():
        added, missed = (
            int(np.sum((a == number) & (b != number))) for a, b in ((mapped, seen), (seen, mapped))
        )
        spread = math.sqrt(added + missed + 1 - (added - missed) ** 2 / total)
        error, interval = (100 * each / total for each in (added - missed, NORMAL_95 * spread))
        points_of = (int(np.sum(each == number)) for each in (seen, mapped))
        phases.append(PhaseCheck(name, next(points_of), next(points_of), error, interval))
    return PointCheck(len(pairs), int(np.sum(seen == mapped)), phases)
