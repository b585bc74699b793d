"""The pictures or table rows of a collection, and their descriptions."""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field, replace

import numpy as np

from sparsegui.arrays import Array
from sparsegui.descriptors import COLUMNS, PRETRAINED
from sparsegui.descriptors.pictures import description_of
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
    _described: dict[str, dict[int, Array]] = field(default_factory=dict)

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
        known = self._described.setdefault(kind, {})
        new = [row for row in dict.fromkeys(self.rows.tolist()) if row not in known]
        parts = [new[at] for at in chunks(len(new), 1 if kind == PRETRAINED else 16)]

        def describe(rows: list[int]) -> dict[int, Array]:
            return {row: description_of(self.data[row], kind) for row in rows}

        with serial_blas() if parts else nullcontext():
            for number, some in enumerate(parallel_map(describe, parts, len(parts))):
                known |= some
                progress(number / len(parts), "Describing")
        return np.array([known[row] for row in self.rows.tolist()], np.float32)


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
