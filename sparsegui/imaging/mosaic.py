"""Atoms side by side as one picture."""

import math
from dataclasses import dataclass

import numpy as np

from sparsegui.arrays import Array


@dataclass(frozen=True)
class Mosaic:
    """The atoms numbered `order`, row by row, each with a border one pixel wide."""

    order: Array
    side: int
    columns: int

    @classmethod
    def fitting(cls, order: Array, side: int, aspect: float = 1) -> "Mosaic":
        return cls(order, side, max(1, math.ceil(math.sqrt(len(order) * aspect))))

    @property
    def pitch(self) -> int:
        return self.side + 1

    def draw(self, atoms: Array, borders: Array) -> Array:
        """RGBA. Each atom has its own contrast, around mid-grey, and a colour in `borders`."""
        rows = max(1, -(-len(self.order) // self.columns))
        tiles = np.zeros((rows * self.columns, self.pitch, self.pitch, 4), np.uint8)
        shown, count = atoms[self.order], len(self.order)
        greys = 127.5 + 127.5 * shown / (np.abs(shown).max(axis=1, keepdims=True) + 1e-30)
        tiles[:count, ..., :3] = borders[self.order, None, None]
        tiles[:count, :-1, :-1, :3] = greys.reshape(
            count, self.side, self.side, atoms.shape[1] // self.side**2
        )
        tiles[:count, ..., 3] = 255
        grid = tiles.reshape(rows, self.columns, self.pitch, self.pitch, 4).swapaxes(1, 2)
        return grid.reshape(rows * self.pitch, self.columns * self.pitch, 4)

    def atom_at(self, x: float, y: float) -> int | None:
        row, column = int(y // self.pitch), int(x // self.pitch)
        place = row * self.columns + column
        inside = 0 <= column < self.columns and 0 <= place < len(self.order)
        return int(self.order[place]) if inside else None

    def corners_of(self, atoms: Array) -> list[tuple[int, int]]:
        """The left and top of those of these atoms that are shown."""
        rows, columns = np.divmod(np.flatnonzero(np.isin(self.order, atoms)), self.columns)
        return list(zip((columns * self.pitch).tolist(), (rows * self.pitch).tolist(), strict=True))
