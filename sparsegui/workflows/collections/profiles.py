"""What each group is like, in the columns' own units and words."""

from dataclasses import dataclass

import numpy as np

from sparsegui.analysis.collections.clustering.grouping import Grouping
from sparsegui.arrays import Array
from sparsegui.files.variables import Variable
from sparsegui.progress import Progress, reporting, silent
from sparsegui.tables import Column, Table, shown
from sparsegui.workflows.collections.loading import Collection

COMMONEST = 3
COLUMNS = [
    Column("group", "Group"),
    Column("size", "Size"),
    Column("column", "Column"),
    Column("median", "Median"),
    Column("lower_quartile", "Lower quartile"),
    Column("upper_quartile", "Upper quartile"),
    Column("commonest", "Commonest"),
    Column("missing", "Missing"),
]


@dataclass(frozen=True)
class Profiles:
    """`listed` has a row for each group and column, and `briefs` the same in a few phrases."""

    listed: Table
    briefs: list[tuple[str, list[list[str]]]]

    def compared(self, joint: str) -> Table:
        """The groups side by side, with `joint` between a cell's phrases."""
        titles = [f"Group {group}" for group in range(len(self.briefs[0][1]))]
        rows = [[title, *map(joint.join, cells)] for title, cells in self.briefs]
        return Table(["Column", *titles], rows)


def group_profiles(
    collection: Collection, grouping: Grouping, progress: Progress = silent
) -> Profiles:
    """What marks each group, with any classes too, though they had no say in the groups."""
    groups = [np.flatnonzero(grouping.labels == group) for group in range(grouping.count)]
    sizes = [[f"{len(rows):,}", f"{len(rows) / len(grouping.labels):.0%}"] for rows in groups]
    variables = [*filter(None, [collection.classes]), *collection.variables]
    listed: list[list[list[object]]] = [[] for _ in groups]
    briefs = [("Size", sizes)]
    for variable in reporting(variables, progress, "Describing the groups"):
        briefs.append((variable.title, []))
        for group, rows in enumerate(groups):
            known = (values := variable.values[rows])[~np.isnan(values)]
            figures, brief = _summary(variable, known)
            listed[group].append(
                [group, len(rows), variable.title, *figures, len(rows) - len(known)]
            )
            briefs[-1][1].append(brief)
    bare = [None] * (len(COLUMNS) - 2)
    every = [row for at, own in enumerate(listed) for row in own or [[at, len(groups[at]), *bare]]]
    return Profiles(Table(COLUMNS, every), briefs)


def _summary(variable: Variable, known: Array) -> tuple[list[object], list[str]]:
    if not len(known):
        return [None] * 4, [shown(None)]
    if variable.words is None:
        middle, low, high = np.quantile(known, [0.5, 0.25, 0.75]).tolist()
        return [middle, low, high, None], [shown(middle), f"{shown(low)} to {shown(high)}"]
    counts = np.bincount(known.astype(int))
    order = np.argsort(-counts, kind="stable")[:COMMONEST]
    order = order[counts[order] >= min(counts.max(), len(known) / 100)]
    shares = [f"{variable.words[at]} {counts[at] / len(known):.0%}" for at in order]
    return [None, None, None, "; ".join(shares)], shares[:2]
