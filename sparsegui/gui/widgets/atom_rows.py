"""Rows of the form "patch ≈ atom, atom, …"."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from sparsegui.arrays import Array
from sparsegui.gui.colours import Colour
from sparsegui.gui.widgets.picture_item import as_qimage

TILE = 40
GAP = 4
SIGN = 18  # pixels for the "≈"


@dataclass(frozen=True)
class AtomRow:
    """A mean-free `patch`, and the `atoms` that build it with their numbers in the dictionary."""

    title: str
    colour: Colour
    patch: Array
    atoms: Array
    indices: Array


class AtomRows(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.rows: Sequence[AtomRow] = ()
        self.setAccessibleName("Atoms used")

    def show_rows(self, rows: Sequence[AtomRow]) -> None:
        self.rows = rows
        longest = max((len(row.atoms) for row in rows), default=0)
        width = (longest + 1) * (TILE + GAP) + SIGN + 2 * GAP
        self.setMinimumSize(width, len(rows) * self._row_height())
        self.update()

    def _row_height(self) -> int:
        return TILE + 2 * self.fontMetrics().height() + GAP

    def paintEvent(self, event: QPaintEvent) -> None:
        line, centre = self.fontMetrics().height(), Qt.AlignmentFlag.AlignCenter
        # Patches share a contrast, so that a blurred one looks it.
        contrast = max((float(np.abs(row.patch).max()) for row in self.rows), default=0)
        with QPainter(self) as painter:
            for number, row in enumerate(self.rows):
                top = number * self._row_height()
                painter.fillRect(0, top + 2, GAP, line + TILE - 2, QColor(*row.colour))
                painter.drawText(2 * GAP, top + self.fontMetrics().ascent(), row.title)
                tile = QRect(2 * GAP, top + line, TILE, TILE)
                self._draw_tile(painter, tile, row.patch, contrast, "patch")
                painter.drawText(QRect(tile.right(), tile.top(), SIGN + GAP, TILE), centre, "≈")
                tile.translate(SIGN, 0)
                for atom, index in zip(row.atoms, row.indices, strict=True):
                    tile.translate(TILE + GAP, 0)
                    self._draw_tile(painter, tile, atom, float(np.abs(atom).max()), f"#{index}")

    def _draw_tile(
        self, painter: QPainter, tile: QRect, values: Array, peak: float, caption: str
    ) -> None:
        pixels = np.ascontiguousarray(127.5 + 127 * values / max(peak, 1e-6), np.uint8)
        painter.drawImage(tile, as_qimage(pixels))
        below = QRect(tile.left(), tile.bottom(), TILE, self.fontMetrics().height())
        painter.drawText(below, Qt.AlignmentFlag.AlignCenter, caption)
