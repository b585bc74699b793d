"""Whether a table's row is like the examples: in each column, and in how they go together."""

import numpy as np
from sklearn.impute import KNNImputer
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.neighbors import NearestNeighbors

from sparsegui.arrays import Array
from sparsegui.descriptors.likeness import USUAL, without_twins
from sparsegui.descriptors.samples import Standardiser

NEIGHBOURS, FOLDS, TWIN = 3, 10, 0.25
MOST_WHITENED, SHRINKAGE = 100, 0.2  # columns; and toward the same spread in every direction
SLACK, FEW_ROWS = 0.15, 2  # a limit is wider by this share, and by this over the rows' number
FAR, FEW_VALUES = 0.5, 10  # the same for a column, in widths of its range
MOST_MISSING = 0.7
OTHER_UNIT = 20  # times too small, in a column whose values are all within as many of each other


class RowLikeness:
    def __init__(self, examples: Array, labels: Array) -> None:
        known = np.ma.masked_invalid(examples)
        self.lows, self.highs = (at.filled(np.nan) for at in (known.min(axis=0), known.max(axis=0)))
        self._counts = known.count(axis=0)
        widths = np.where(self.highs > self.lows, self.highs - self.lows, np.abs(self.lows))
        self._margins = widths * (FAR + FEW_VALUES / self._counts.clip(1))
        self._standardise = Standardiser.of(examples)
        self._imputer = KNNImputer(n_neighbors=NEIGHBOURS, keep_empty_features=True)
        self._imputer.fit(self._scores(examples))
        points = self._points(examples)
        members = np.unique(labels)[:, None] == labels
        self._telling = ((members @ points) ** 2 / members.sum(axis=1)[:, None]).sum(axis=0)
        kept = without_twins(
            euclidean_distances(_Distances(points, labels).whitened(points)), labels, TWIN
        )
        points, labels = points[kept], labels[kept]
        self._distances = _Distances(points, labels)
        folds = np.random.default_rng(0).permutation(len(points)) % FOLDS
        held_out = [
            _Distances(points[~held], labels[~held])(points[held])
            for held in (folds == fold for fold in np.unique(folds))
            if not held.all()
        ]
        usual = np.quantile(np.concatenate(held_out), USUAL) if held_out else np.inf
        self._limit = usual * (1 + SLACK + FEW_ROWS / len(points))

    def strangeness(self, rows: Array) -> Array:
        """Over 1 for a row that is unlike the examples, as one with no values at all is."""
        found = self._distances(self._points(rows)) / self._limit
        return np.where(np.isnan(rows).all(axis=1), np.inf, found)

    def out_of_range(self, rows: Array) -> Array:
        """Which values are far outside their column's range. One of all zeros says nothing."""
        far = (rows < self.lows - self._margins) | (rows > self.highs + self._margins)
        far |= (rows < -self.lows) & (self.lows > 0) & (self._counts > 2 * FEW_VALUES)
        narrow = self.highs < OTHER_UNIT * self.lows
        return (far | (narrow & (rows > 0) & (OTHER_UNIT * rows < self.lows))) & (self._margins > 0)

    def lack_most(self, rows: Array) -> Array:
        """Which rows have gaps for most of what tells the classes apart."""
        return np.isnan(rows) @ self._telling > MOST_MISSING * self._telling.sum()

    def _scores(self, rows: Array) -> Array:
        return np.where(np.isnan(rows), np.nan, self._standardise(rows).clip(-1e6, 1e6))

    def _points(self, rows: Array) -> Array:
        """A gap is filled from the nearest examples: the mean may lie between the classes."""
        return self._imputer.transform(self._scores(rows))


class _Distances:
    """To the nearest few examples, in units of how the classes spread."""

    def __init__(self, points: Array, labels: Array) -> None:
        self._whitener, width = None, points.shape[1]
        if width <= MOST_WHITENED:
            members = np.unique(labels)[:, None] == labels
            deviations = points - members.T @ (members @ points / members.sum(axis=1)[:, None])
            within = deviations.T @ deviations / len(points)
            typical = np.trace(within) / width + 1e-9
            within = within / typical + (SHRINKAGE + width / len(points)) * np.eye(width)
            self._whitener = np.linalg.inv(np.linalg.cholesky(within)).T
        self._search = NearestNeighbors(n_neighbors=min(NEIGHBOURS, len(points)))
        self._search.fit(self.whitened(points))

    def __call__(self, points: Array) -> Array:
        return self._search.kneighbors(self.whitened(points))[0].mean(axis=1)

    def whitened(self, points: Array) -> Array:
        return points if self._whitener is None else points @ self._whitener
