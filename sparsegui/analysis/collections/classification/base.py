"""What the classifiers share: scikit-learn's conventions, over a `Decision` for each sample."""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from sparsegui.arrays import Array
from sparsegui.parallel import chunks, parallel_map
from sparsegui.progress import Progress, silent
from sparsegui.sparse.decision import Decision

CHUNK = 32


class CodeClassifier(ClassifierMixin, BaseEstimator):
    """A sample is a row of X. Decisions number the classes as `classes_` does."""

    def fit(self, X: Any, y: Any, progress: Progress = silent) -> Self:
        vectors, labels = validate_data(self, X, y, dtype=np.float32)
        check_classification_targets(labels)
        self.classes_, self.labels_ = np.unique(labels, return_inverse=True)
        self._learn(vectors, progress)
        return self

    def predict(self, X: Any) -> Array:
        chosen = [each.label for each in self.decisions(X)]
        return self.classes_[chosen]

    def decisions(self, X: Any, progress: Progress = silent) -> Iterator[Decision]:
        check_is_fitted(self)
        vectors = validate_data(self, X, dtype=np.float32, reset=False)
        parts = chunks(len(vectors), CHUNK)
        for number, some in enumerate(parallel_map(lambda at: self._decide(vectors[at]), parts)):
            progress(number / len(parts), "Classifying")
            yield from some

    def _learn(self, vectors: Array, progress: Progress) -> None:
        raise NotImplementedError

    def _decide(self, vectors: Array) -> list[Decision]:
        raise NotImplementedError
