"""What the selectors share: scikit-learn's conventions, over a score for each feature."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from sparsegui.arrays import Array
from sparsegui.descriptors.samples import Standardiser
from sparsegui.progress import Progress, silent


class Selector(SelectorMixin, BaseEstimator):
    """`ranking_` lists the features from the best down. `transform` keeps the best `n_features`."""

    def __init__(self, n_features: int = 10) -> None:
        self.n_features = n_features

    def fit(self, X: Any, y: Any, progress: Progress = silent) -> Self:
        table, names = validate_data(self, X, y, dtype=float, ensure_min_samples=2)
        points, labels = Standardiser.of(table)(table), np.unique(names, return_inverse=True)[1]
        self.scores_ = self._scores(points.astype(float), labels, progress)
        self.ranking_ = np.lexsort((-self.scores_, ~points.any(axis=0)))
        return self

    def _scores(self, points: Array, labels: Array, progress: Progress) -> Array:
        raise NotImplementedError

    def _get_support_mask(self) -> Array:
        check_is_fitted(self)
        return np.isin(np.arange(len(self.ranking_)), self.ranking_[: self.n_features])
