"""How often each class was taken for each other."""

from dataclasses import dataclass

import numpy as np

from sparsegui.arrays import Array


@dataclass(frozen=True)
class Confusion:
    """`counts[i, j]` cases of class i were called j. `method` says how they were held out."""

    classes: tuple[str, ...]
    counts: Array
    method: str

    @property
    def accuracy(self) -> float:
        return float(np.trace(self.counts) / self.counts.sum())

    @property
    def overlaps(self) -> Array:
        """Intersection over union by class; not a number for one that never occurs."""
        right = np.diag(self.counts)
        union = self.counts.sum(axis=0) + self.counts.sum(axis=1) - right
        return right / np.where(union > 0, union, np.nan)

    @property
    def mean_overlap(self) -> float:
        return float(np.nanmean(self.overlaps))

    def listing(self, shares: bool = False) -> tuple[list[str], list[list[object]]]:
        """A header and rows. Columns go by number, unless the names are single signs."""
        counts = self.counts
        if shares:
            counts = np.round(100 * counts / counts.sum(axis=1, keepdims=True).clip(1e-9), 1)
        short = all(len(name) == 1 for name in self.classes)
        numbers = self.classes if short else [str(number + 1) for number in range(len(counts))]
        rows = [
            [name if short else f"{number}: {name}", *(row if any(row) else [None] * len(row))]
            for number, name, row in zip(numbers, self.classes, counts.tolist(), strict=True)
        ]
        return ["Taken for" + (", %" if shares else "") + " →", *numbers], rows


def count_pairs(truths: Array, answers: Array, count: int, weights: Array | None = None) -> Array:
    pairs = np.ravel(truths).astype(np.intp) * count + np.ravel(answers)
    return np.bincount(pairs, weights, count * count).reshape(count, count)
