"""The list of phases, and the tools that paint them."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QButtonGroup, QListWidget, QListWidgetItem, QSpinBox, QWidget

from sparsegui.files.images import UNLABELLED
from sparsegui.gui.widgets.drawing_view import Pen
from sparsegui.gui.widgets.layout import row, small_buttons, swatch, tip, toggle
from sparsegui.metallography.mapping.painting import Phase

ERASER_COLOUR = (255, 255, 255)


class Palette(QWidget):
    """The widget is the row of tools; `list` is placed apart from it."""

    changed = Signal()
    tool_chosen = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._phases: Sequence[Phase] = ()
        self.list = QListWidget()
        self.list.setAccessibleName("Phases")
        self.list.setMinimumHeight(76)
        self.list.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.brush = toggle("Brush", "Paint the chosen phase (B).", self.changed.emit)
        self.eraser = toggle("Eraser", "Rub strokes out (E).", self.changed.emit)
        self.hand = toggle(
            "Move", "Drag the picture (M). The middle button always does.", self.changed.emit
        )
        group = QButtonGroup(self)
        for tool in (self.brush, self.eraser, self.hand):
            group.addButton(tool)
            tool.setShortcut(tool.text()[0])
        self.brush.setChecked(True)
        group.buttonClicked.connect(self.tool_chosen)
        self.width_box = QSpinBox(minimum=3, maximum=999, singleStep=2, value=7, suffix=" px")
        self.width_box.setAccessibleName("Brush width")
        self.width_box.setToolTip(tip("The width of the brush and the eraser."))
        self.width_box.valueChanged.connect(self.changed)
        self.list.currentRowChanged.connect(self.changed)
        self.list.itemClicked.connect(self.brush.click)
        row(small_buttons(self.brush, self.eraser, self.hand), self.width_box, on=self)

    @property
    def phase(self) -> Phase | None:
        return self._phases[self.list.currentRow()] if self.list.currentRow() >= 0 else None

    @property
    def paint(self) -> int:
        """The phase number that a stroke leaves."""
        return self.phase.number if self.phase and self.brush.isChecked() else UNLABELLED

    def pen(self) -> Pen | None:
        if self.eraser.isChecked():
            return Pen(ERASER_COLOUR, self.width_box.value())
        return (
            Pen(self.phase.colour, self.width_box.value())
            if self.phase and self.brush.isChecked()
            else None
        )

    def show_phases(self, phases: Sequence[Phase]) -> None:
        """A phase that was added on its own is chosen."""
        if phases == self._phases:
            return
        added = len(phases) == len(self._phases) + 1 and phases[:-1] == self._phases
        chosen = len(phases) - 1 if added else min(max(0, self.list.currentRow()), len(phases) - 1)
        numbers = [phase.number for phase in phases]
        if self.phase and self.phase.number in numbers and not added:
            chosen = numbers.index(self.phase.number)
        self.list.blockSignals(True)
        self.list.clear()
        self._phases = phases
        for phase in phases:
            QListWidgetItem(swatch(phase.colour), phase.name, self.list)
        self.list.setCurrentRow(chosen)
        self.list.blockSignals(False)
        self.changed.emit()
