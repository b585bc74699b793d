"""A table's column as people read it: numbers in their own units, or words."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sparsegui.arrays import Array
from sparsegui.names import counting_key
from sparsegui.tables import Exact


@dataclass(frozen=True, eq=False)
class Variable:
    """`values` has NaN where one is missing. In a category, each numbers one of the `words`."""

    title: str
    values: Array
    words: Sequence[str] | None = None

    @classmethod
    def of_words(cls, title: str, cells: Sequence[str]) -> "Variable":
        """An empty cell is missing."""
        words = sorted(set(cells) - {""}, key=counting_key)
        numbers = {word: number for number, word in enumerate(words)}
        return cls(title, np.array([numbers.get(cell, np.nan) for cell in cells], float), words)

    def cell(self, row: int) -> object:
        if np.isnan(value := self.values[row]):
            return None
        return Exact(value) if self.words is None else self.words[int(value)]
