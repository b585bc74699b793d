"""The pictures or table rows of a collection, and their descriptions."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from sparsegui.arrays import Array
from sparsegui.descriptors import COLUMNS
from sparsegui.descriptors.pictures import DESCRIPTIONS
from sparsegui.parallel import chunks, parallel_map, serial_blas
from sparsegui.progress import Progress, silent


@dataclass(frozen=True, eq=False)
class Samples:
    """Some `rows` of `data`: the views of pictures or, with `columns`, a table that may have NaN.

    Subsets share the descriptions, which are worked out once and depend on no other sample.
    """

    data: Sequence[Array] | Array
    columns: tuple[str, ...]
    rows: Array
    _described: dict[str, Array] = field(default_factory=dict)

    @classmethod
    def of(cls, data: Sequence[Array] | Array, columns: Sequence[str] = ()) -> "Samples":
        return cls(data, tuple(columns), np.arange(len(data)))

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, rows: Array) -> "Samples":
        return replace(self, rows=self.rows[rows])

    def vectors(self, kind: str, progress: Progress = silent) -> Array:
        if kind == COLUMNS:
            return np.asarray(self.data, float)[self.rows]
        if kind not in self._described:
            parts, found = chunks(len(self.data), 16), list[Array]()
            with serial_blas():
                for some in parallel_map(lambda part: self._describe(kind, part), parts):
                    progress(len(found) / len(parts), "Describing")
                    found.append(some)
            self._described[kind] = np.concatenate(found)
        return self._described[kind][self.rows].astype(np.float32)

    def _describe(self, kind: str, part: slice) -> Array:
        return np.array([DESCRIPTIONS[kind](view) for view in self.data[part]], np.float16)


@dataclass(frozen=True)
class Standardiser:
    """Brings each column to mean 0 and deviation 1. A missing value becomes the mean."""

    means: Array
    deviations: Array

    @classmethod
    def of(cls, table: Array) -> "Standardiser":
        known = np.ma.masked_invalid(table)
        means, deviations = known.mean(axis=0).filled(0), known.std(axis=0).filled(0)
        return cls(means, np.where(deviations > 1e-12 * np.abs(means), deviations, np.inf))

    def filled(self, table: Array) -> Array:
        return np.where(np.isnan(table), self.means, table)

    def __call__(self, table: Array) -> Array:
        return np.nan_to_num((table - self.means) / self.deviations).astype(np.float32)
