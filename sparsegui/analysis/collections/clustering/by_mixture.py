"""Grouping a table's rows by a mixture, unless they lie in islands of another shape."""

from collections.abc import Callable

import numpy as np
from sklearn.decomposition import PCA
from sklearn.metrics import adjusted_rand_score

from sparsegui.analysis.collections.clustering.columns import MANY_NUMBERS, Mixed
from sparsegui.analysis.collections.clustering.graph import Graph, links_within
from sparsegui.analysis.collections.clustering.mixture import Mixture, fit_mixture
from sparsegui.analysis.collections.clustering.separation import FAR_APART, separation
from sparsegui.analysis.collections.clustering.suggestion import Suggestion
from sparsegui.progress import Progress, in_stages, span

AXES = 8  # principal ones, to which many numbers are reduced
LINKS, MOST_GROUPS, FEWEST_MEMBERS = 10, 20, 5
PATIENCE = 3  # further counts that are tried after the best so far
# Ratios of eigenvalues: to count islands, and where their count is given. An even line has 4.
COUNTING_GAP, GIVEN_GAP = 5, 3
ISLAND_LEAK = 0.005  # an island's eigenvalue, at most
BACKGROUND = 2e-5  # so faint that it hides no gap
SLACK = 5  # in log-likelihood
SAME = 0.9  # adjusted Rand index


def reducer(rows: Mixed) -> Callable[[Mixed], Mixed]:
    """A covariance of many columns is more than a group's rows can tell."""
    if rows.numbers.shape[1] < MANY_NUMBERS:
        return lambda some: some
    axes = PCA(min(AXES, len(rows) - 1), random_state=0).fit(rows.numbers)
    return lambda some: Mixed(axes.transform(some.numbers), some.flags, some.owners)


def likeliest(rows: Mixed, most: int, progress: Progress) -> int:
    """The count of groups, from 2 to `most`, that BIC prefers."""
    rows, merits = reducer(rows)(rows), dict[int, float]()
    for count, part in in_stages(range(2, most + 1), progress):
        merits[count] = fit_mixture(rows, count, [], part).merit
        if count >= (best := max(merits, key=merits.__getitem__)) + PATIENCE:
            break
    return best


class Mixtures:
    """Of the same `rows`, with any count of groups up to `most`."""

    def __init__(self, rows: Mixed, most: int, progress: Progress) -> None:
        self._rows, self._most = rows, min(most, len(rows))
        self._fitted: dict[int, Mixture] = {}
        self._graph = None
        # Along one column, or among repeated values, neighbours form islands by chance.
        if rows.numbers.shape[1] > 1 and len(np.unique(rows.numbers, axis=0)) > 0.8 * len(rows):
            links = links_within(LINKS, len(rows), 2)
            self._graph = Graph(rows.numbers, "nearest", links, most, progress, BACKGROUND)

    def of(self, count: int, progress: Progress) -> Mixture:
        if count not in self._fitted:
            hints = [self._graph.rough_labels(count)] if self._graph else []
            self._fitted[count] = fit_mixture(self._rows, count, hints, progress)
        return self._fitted[count]

    def misses_islands(self, count: int, progress: Progress, gap: float = GIVEN_GAP) -> bool:
        """Whether the numbers fall into so many islands, such as arcs, that are no Gaussians."""
        if not self._graph or not 1 < count < len(self._graph.spectrum):
            return False
        last, following = self._graph.spectrum[count - 1 : count + 1]
        if last > ISLAND_LEAK or following < gap * last:
            return False
        labels = self.of(count, progress).memberships(self._rows).argmax(axis=1)
        return bool(adjusted_rand_score(labels, self._graph.rough_labels(count)) < SAME)

    def suggestion(self, progress: Progress) -> Suggestion:
        """The most groups that all stand apart, and that BIC prefers to one.

        BIC alone would tile any shape that is not Gaussian with more and more groups.
        """
        best, distances = 1, dict[int, float]()
        whole, most = self.of(1, progress), min(self._most, len(self._rows) // FEWEST_MEMBERS)
        for count in range(2, most + 1):
            part = span(progress, (count - 1) / most, count / most)
            mixture = self.of(count, part)
            labels = mixture.memberships(self._rows).argmax(axis=1)
            filled = np.bincount(labels, minlength=count).min() >= FEWEST_MEMBERS
            # A group more may cost a little: BIC is strict with small tables.
            earned = mixture.merit > max(whole.merit, self.of(best, part).merit - SLACK)
            distances[count] = separation(self._rows, labels) if filled and earned else 0
            best = max(best, count, key=lambda at: self._fitted[at].merit)
            if count >= best + PATIENCE:
                break
        apart = max((count for count, each in distances.items() if each), default=0)
        if distances.get(apart, 0) < FAR_APART:
            done = span(progress, 1, 1)
            apart = next(
                (at for at in distances if self.misses_islands(at, done, COUNTING_GAP)), apart
            )
        return Suggestion(apart or max(2, best), bool(apart))
