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
PREVAILING = 2 / 3  # a category with this share is named alone in the brief form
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
    """`listed` has a row for each group and column, and `compared` the groups side by side."""

    listed: Table
    compared: Table


def group_profiles(
    collection: Collection, grouping: Grouping, progress: Progress = silent
) -> Profiles:
    """With the classes, if there are any, though they had no say in the groups."""
    groups = [np.flatnonzero(grouping.labels == group) for group in range(grouping.count)]
    sizes = [f"{len(rows):,} ({len(rows) / len(grouping.labels):.0%})" for rows in groups]
    variables = [*filter(None, [collection.classes]), *collection.variables]
    listed: list[list[list[object]]] = [[] for _ in groups]
    compared = [["Size", *sizes]]
    for variable in reporting(variables, progress, "Describing the groups"):
        compared.append([variable.title])
        for group, rows in enumerate(groups):
            known = (values := variable.values[rows])[~np.isnan(values)]
            figures, brief = _summary(variable, known)
            listed[group].append(
                [group, len(rows), variable.title, *figures, len(rows) - len(known)]
            )
            compared[-1].append(brief)
    bare = [None] * (len(COLUMNS) - 2)
    every = [row for at, own in enumerate(listed) for row in own or [[at, len(groups[at]), *bare]]]
    titles = ["Column", *(f"Group {group}" for group in range(grouping.count))]
    return Profiles(Table(COLUMNS, every), Table(titles, compared))


def _summary(variable: Variable, known: Array) -> tuple[list[object], str]:
    if not len(known):
        return [None] * 4, shown(None)
    if variable.words is None:
        middle, low, high = np.quantile(known, [0.5, 0.25, 0.75]).tolist()
        return [middle, low, high, None], f"{shown(middle)} ({shown(low)} to {shown(high)})"
    counts = np.bincount(known.astype(int))
    order = [at for at in np.argsort(-counts, kind="stable")[:COMMONEST] if counts[at]]
    shares = [f"{variable.words[at]} {counts[at] / len(known):.0%}" for at in order]
    prevails = counts.max() >= PREVAILING * len(known)
    return [None, None, None, "; ".join(shares)], "; ".join(shares[: 1 if prevails else 2])
