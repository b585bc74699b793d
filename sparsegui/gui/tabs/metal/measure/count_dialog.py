"""A sheet of points, on which the user corrects the map's answers and confirms the rest."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QColor, QIcon, QKeySequence, QPixmap, QShortcut
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QListWidget, QListWidgetItem, QWidget

from sparsegui import engine
from sparsegui.analysis.metallography.mapping.painting import Phase
from sparsegui.gui.widgets.controls import label, named
from sparsegui.gui.widgets.layout import column
from sparsegui.gui.widgets.picture_item import as_qimage

HOW = (
    "Is the phase named under each picture the one at the middle of the cross? Click a wrong one, "
    "or press Space on it, until it is right. Then confirm them all."
)
ACROSS, DOWN = 10, 5


class CountDialog(QDialog):
    """`sheet` has the answers as they now are."""

    def __init__(
        self, parent: QWidget, sheet: Sequence[engine.Sighting], phases: Sequence[Phase]
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Point count")
        self.sheet, self._phases = list(sheet), {each.number: each for each in phases}
        self._mapped = [each.point.phase for each in sheet]
        self.tiles, side = named(QListWidget(), "Points"), len(sheet[0].view)
        cell = QSize(side + 8, side + self.fontMetrics().height() + 10)
        self.tiles.setViewMode(QListWidget.ViewMode.IconMode)
        self.tiles.setMovement(QListWidget.Movement.Static)
        self.tiles.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.tiles.setIconSize(QSize(side, side))
        self.tiles.setGridSize(cell)
        for row, each in enumerate(sheet):
            picture = QPixmap.fromImage(as_qimage(each.view))
            icon = QIcon(picture)
            icon.addPixmap(picture, QIcon.Mode.Selected)
            QListWidgetItem(icon, "", self.tiles).setSizeHint(cell - QSize(4, 4))
            self._show(row)
        self.tiles.itemPressed.connect(lambda item: self.change(self.tiles.row(item)))
        QShortcut(
            QKeySequence(Qt.Key.Key_Space),
            self.tiles,
            lambda: self.change(self.tiles.currentRow()),
            context=Qt.ShortcutContext.WidgetShortcut,
        )
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        buttons.addButton(f"Confirm these {len(sheet)}", QDialogButtonBox.ButtonRole.AcceptRole)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        column(label(HOW, wrap=True), (self.tiles, 1), buttons, on=self, margin=8)
        self.resize(ACROSS * cell.width() + 50, DOWN * cell.height() + 80)

    def change(self, row: int) -> None:
        """To the next phase."""
        if row >= 0:
            sighting, numbers = self.sheet[row], list(self._phases)
            number = numbers[(numbers.index(sighting.point.phase) + 1) % len(numbers)]
            self.sheet[row] = replace(sighting, point=replace(sighting.point, phase=number))
            self._show(row)

    def _show(self, row: int) -> None:
        phase, item = self._phases[self.sheet[row].point.phase], self.tiles.item(row)
        item.setText(("" if phase.number == self._mapped[row] else "→ ") + phase.name)
        item.setBackground(QColor(*phase.colour, 110))
