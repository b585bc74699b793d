"""A table's rows with what a task says of each."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sparsegui import engine
from sparsegui.arrays import Array
from sparsegui.files.variables import Variable
from sparsegui.names import counting_key
from sparsegui.tables import LazyRows, Table


@dataclass(frozen=True, eq=False)
class Listing:
    """`results` follow the name, and the first colours the plot. `start` is the rows' order."""

    collection: engine.Collection
    results: Sequence[Variable] = ()
    start: Array | None = None

    @cached_property
    def variables(self) -> list[Variable]:
        return [*self.results, *filter(None, [self.collection.classes]), *self.collection.variables]

    def order(self, column: int, descending: bool) -> Array:
        """By a column of the `table`, or by none if that is negative. Missing values come last."""
        names = self.collection.names
        if column < 0:
            return np.arange(len(names)) if self.start is None else self.start
        if column == 0:
            rows = range(len(names))
            return np.array(
                sorted(rows, key=lambda at: counting_key(names[at]), reverse=descending)
            )
        values = self.variables[column - 1].values
        return np.argsort(-values if descending else values, kind="stable")

    def table(self, order: Array, variables: Sequence[Variable]) -> Table:
        def cells(place: int) -> list[object]:
            row = order[place]
            return [self.collection.names[row], *(each.cell(row) for each in variables)]

        return Table(["Sample", *(each.title for each in variables)], LazyRows(len(order), cells))


def answer_listing(collection: engine.Collection, answers: dict[int, engine.Answer]) -> Listing:
    """Wrong and doubtful rows come first, and untested ones last."""
    labels, verdicts = [""] * len(collection.names), [""] * len(collection.names)
    ranks = np.full(len(labels), 3)
    for row, answer in answers.items():
        labels[row], verdicts[row] = answer.label, answer.verdict
        wrong = collection.labels[row] in answer.classes and collection.labels[row] != answer.label
        ranks[row] = 0 if wrong else 2 if answer.verdict == "sure" else 1
    results = [Variable.of_words("Answer", labels), Variable.of_words("Verdict", verdicts)]
    if not ranks.all():
        results.insert(1, Variable.of_words("Wrong", ["" if at else "wrong" for at in ranks]))
    return Listing(collection, results, np.argsort(ranks, kind="stable"))


def group_listing(collection: engine.Collection, grouping: engine.Grouping) -> Listing:
    """Group by group, the surest first."""
    groups = Variable("Group", grouping.labels.astype(float), [*map(str, range(grouping.count))])
    shares = Variable("Membership", grouping.strengths.round(2))
    return Listing(collection, (groups, shares), np.lexsort((-grouping.strengths, grouping.labels)))
