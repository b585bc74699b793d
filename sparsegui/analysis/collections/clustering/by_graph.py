"""Grouping pictures, and tables of many numbers, by the graph that parts them most cleanly."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from sparsegui.analysis.collections.clustering.graph import Cut, Graph, links_within
from sparsegui.analysis.collections.clustering.suggestion import (
    LINKS,
    Suggestion,
    most_groups,
    suggest,
)
from sparsegui.arrays import Array
from sparsegui.progress import Progress, in_stages, span
from sparsegui.sparse.algebra import SymmetricFactors, gram_of

# Few links keep near groups apart; where even those cross, more links average the noise.
FEW_LINKS, MORE_LINKS, CLEAN_CUT = 3, 8, 0.05
MOST_COUNTED = 1000  # samples from which the number of groups is suggested
RIDGE, PLACING = 0.01, "Placing the samples"

Placer = Callable[[Array, Progress], Array]
"""Gives some rows' memberships."""


@dataclass(frozen=True)
class Way:
    """A kind of `graph` over the `points` of some rows.

    To compare ways, its leak is multiplied by `handicap`, and `margin` is added.
    """

    features: str
    graph: str
    points: Callable[[Array, Progress], Array]
    handicap: float = 1
    margin: float = 0


def count_by_graph(ways: Sequence[Way], rows: Array, progress: Progress) -> Suggestion:
    rows, tried = rows[:: -(-len(rows) // MOST_COUNTED)], []
    links, most = links_within(LINKS, len(rows), 2), most_groups(len(rows))
    for way, part in in_stages(ways, progress):
        points = way.points(rows, span(part, 0, 0.6))
        graph = Graph(points, way.graph, links, most, span(part, 0.6, 0.8))
        tried.append(suggest(graph, span(part, 0.8, 1)))
    return max(tried, key=lambda each: each[1])[0]


def cleanest_cut(
    ways: Sequence[Way], rows: Array, count: int, link_counts: Sequence[int], progress: Progress
) -> tuple[Cut, Way]:
    for wanted in link_counts:
        links, tried = links_within(wanted, len(rows), count), []
        for way, part in in_stages(ways, progress):
            part(0, "Grouping")
            points = way.points(rows, span(part, 0, 0.5))
            graph = Graph(points, way.graph, links, count, span(part, 0.5, 0.9))
            tried.append((graph.cut(count, span(part, 0.9, 1)), way))
        best = min(tried, key=lambda each: each[0].leak * each[1].handicap + each[1].margin)
        if best[0].leak < CLEAN_CUT:
            break
    return best


def placer_by_likeness(way: Way, rows: Array, cut: Cut, progress: Progress) -> Placer:
    """For the rows that were not in the graph, by Gaussian kernel ridge regression."""
    known = way.points(rows, progress)
    middle, width = known.mean(axis=0), 1 / (2 * known.var(axis=0).sum() + 1e-30)
    known = known - middle
    energies = np.einsum("ij,ij->i", known, known, dtype=float)

    def likeness(products: Array, own: Array) -> Array:
        return np.exp(-width * (own[:, None] + energies - 2 * products).clip(0))

    kernel = likeness(gram_of(known, progress, PLACING), energies) + RIDGE * np.eye(len(known))
    factors = SymmetricFactors(kernel, progress, PLACING)
    codes = factors.solve(np.eye(cut.memberships.shape[1])[cut.labels])

    def place(some: Array, progress: Progress) -> Array:
        points = way.points(some, progress) - middle
        progress(1, PLACING)
        own = np.einsum("ij,ij->i", points, points, dtype=float)
        weights = (likeness(points @ known.T, own) @ codes).clip(1e-9)
        return weights / weights.sum(axis=1, keepdims=True)

    return place
