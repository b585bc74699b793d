"""The list of phases, and the tools that paint them."""

from collections.abc import Sequence

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QListWidgetItem

from sparsegui.analysis.metallography.mapping.painting import Phase
from sparsegui.gui.widgets.brush_tools import BrushTools
from sparsegui.gui.widgets.controls import NameList, swatch
from sparsegui.gui.widgets.drawing_view import Pen
from sparsegui.imaging.image import UNLABELLED


class Palette(BrushTools):
    """The widget is the row of tools; `list` is placed apart from it."""

    def __init__(self) -> None:
        super().__init__("Paint the chosen phase", "Rub strokes out", 7)
        self._phases: Sequence[Phase] = ()
        self.list = NameList("Phases", 76)
        self.list.currentRowChanged.connect(self.changed)
        self.list.itemClicked.connect(self.brush.click)

    @property
    def phase(self) -> Phase | None:
        return self._phases[self.list.currentRow()] if self.list.currentRow() >= 0 else None

    @property
    def paint(self) -> int:
        """The phase number that a stroke leaves."""
        return self.phase.number if self.phase and self.brush.isChecked() else UNLABELLED

    def pen(self) -> Pen | None:
        return self.pen_in(self.phase.colour if self.phase else None)

    def show_phases(self, phases: Sequence[Phase]) -> None:
        """A phase that was added on its own is chosen."""
        if phases == self._phases:
            return
        added = len(phases) == len(self._phases) + 1 and phases[:-1] == self._phases
        chosen = len(phases) - 1 if added else min(max(0, self.list.currentRow()), len(phases) - 1)
        numbers = [phase.number for phase in phases]
        if self.phase and self.phase.number in numbers and not added:
            chosen = numbers.index(self.phase.number)
        with QSignalBlocker(self.list):
            self.list.clear()
            self._phases = phases
            for phase in phases:
                QListWidgetItem(swatch(phase.colour), phase.name, self.list)
            self.list.setCurrentRow(chosen)
        self.changed.emit()
