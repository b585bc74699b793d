"""How many groups a graph has."""

from dataclasses import dataclass

import numpy as np

from sparsegui.analysis.collections.clustering.graph import Graph
from sparsegui.progress import Progress, reporting

LINKS, MOST_GROUPS, FEWEST_MEMBERS = 5, 50, 3
# These were chosen on subsets of the public picture sets.
GAP_DAMPING = 0.03
GAP_WEIGHT, GAP_WEIGHT_ACROSS = 0.4, 0.2  # beside modularity: among counts, and among graphs
CLEAR_GAP, CLEAR_SHARE = 1.25, 0.85


@dataclass(frozen=True)
class Suggestion:
    """Unless it is `clear`, the `count` is only the least bad."""

    count: int
    clear: bool

    def __str__(self) -> str:
        if self.clear:
            return f"The data suggest {self.count} groups."
        return f"There is no clear grouping; {self.count} groups are only the best guess."


def most_groups(samples: int) -> int:
    return max(2, min(MOST_GROUPS, samples // FEWEST_MEMBERS))


def suggest(graph: Graph, progress: Progress) -> tuple[Suggestion, float]:
    """By modularity (Newman 2006) and the gap in the spectrum, with a merit to compare graphs by.

    Modularity alone splits large groups, and the gap alone is lost among many small ones.
    """
    damped, tried = graph.spectrum + GAP_DAMPING, []
    for count in reporting(range(2, most_groups(len(graph)) + 1), progress, "Counting the groups"):
        between = graph.shares_between(graph.rough_labels(count, starts=1))
        by_chance = (between.sum(axis=1) ** 2).sum()
        modularity = float(np.trace(between) - by_chance)
        gap = damped[min(count, len(damped) - 1)] / damped[count - 1]
        clear = bool(gap >= CLEAR_GAP and modularity >= CLEAR_SHARE * (1 - by_chance))
        merit = modularity + GAP_WEIGHT_ACROSS * float(np.log(gap))
        tried.append((modularity + GAP_WEIGHT * np.log(gap), Suggestion(count, clear), merit))
    return max(tried, key=lambda each: each[0])[1:]
