"""Titled rows of small pictures, such as "patch ≈ atom, atom, …"."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from sparsegui import engine
from sparsegui.arrays import Array, Colour
from sparsegui.gui.widgets.picture_item import as_qimage

TILE = 40
GAP = 4
SIGN = 18  # pixels for a sign between tiles


@dataclass(frozen=True)
class Tile:
    """Zero is mid-grey, and `peak` white: by default, the tile's own largest magnitude."""

    values: Array
    caption: str
    peak: float | None = None
    underline: Colour | None = None

    def draw(self, painter: QPainter, square: QRect) -> None:
        peak = max(self.peak or float(np.abs(self.values).max()), 1e-9)
        pixels = np.ascontiguousarray((127.5 + 127 * self.values / peak).clip(0, 255), np.uint8)
        painter.drawImage(square, as_qimage(pixels))
        if self.underline:
            painter.fillRect(square.adjusted(0, square.height() - 4, 0, 0), QColor(*self.underline))
        below = square.adjusted(-GAP, square.height() - 1, GAP, painter.fontMetrics().height() - 1)
        painter.drawText(below, Qt.AlignmentFlag.AlignCenter, self.caption)


@dataclass(frozen=True)
class TileRow:
    """A string among the `items` is drawn as a sign."""

    title: str
    items: Sequence[Tile | str]
    colour: Colour | None = None


def code_tiles(pursuit: engine.Pursuit, peak: float | None = None) -> list[Tile | str]:
    atoms = zip(pursuit.atoms, pursuit.indices, strict=True)
    return [Tile(pursuit.patch, "patch", peak), "≈", *(Tile(atom, f"#{at}") for atom, at in atoms)]


class TileRows(QWidget):
    def __init__(self, name: str, tile: int = TILE) -> None:
        super().__init__()
        self.rows: Sequence[TileRow] = ()
        self._tile = tile
        self.setAccessibleName(name)
        (small := self.font()).setPointSizeF(0.9 * self.font().pointSizeF())
        self.setFont(small)

    def show_rows(self, rows: Sequence[TileRow]) -> None:
        self.rows = rows
        width = max((sum(map(self._width, row.items)) for row in rows), default=0)
        self.setMinimumSize(width + 2 * GAP, len(rows) * self.row_height() - self._lift())
        self.update()

    def _width(self, item: Tile | str) -> int:
        return SIGN if isinstance(item, str) else self._tile + GAP

    def _lift(self) -> int:
        """A first row without a title needs no room for one."""
        return self.fontMetrics().height() if self.rows and not self.rows[0].title else 0

    def row_height(self) -> int:
        return self._tile + 2 * self.fontMetrics().height() + GAP

    def paintEvent(self, event: QPaintEvent) -> None:
        line = self.fontMetrics().height()
        with QPainter(self) as painter:
            for number, row in enumerate(self.rows):
                top, left = number * self.row_height() - self._lift(), 2 * GAP
                if row.colour:
                    painter.fillRect(0, top + 2, GAP, line + self._tile - 2, QColor(*row.colour))
                painter.drawText(left, top + self.fontMetrics().ascent(), row.title)
                for item in row.items:
                    place = QRect(left, top + line, self._width(item) - GAP, self._tile)
                    if isinstance(item, str):
                        painter.drawText(place, Qt.AlignmentFlag.AlignCenter, item)
                    else:
                        item.draw(painter, place)
                    left += self._width(item)
