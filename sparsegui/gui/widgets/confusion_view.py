"""A confusion matrix whose cells can be chosen."""

from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtGui import QColor

from sparsegui.analysis.confusion import Confusion
from sparsegui.gui.widgets.table_view import EMPTY, Index, Role, TableModel, TableView
from sparsegui.imaging.colours import DISTINCT
from sparsegui.tables import Table

RIGHT, WRONG = DISTINCT[4], DISTINCT[5]


class _Shaded(TableModel):
    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        counts: Any = self.table.rows[index.row()][1:]
        if role == Role.BackgroundRole and index.column() and counts[index.column() - 1]:
            colour = RIGHT if index.column() - 1 == index.row() else WRONG
            return QColor(*colour, round(40 + 150 * counts[index.column() - 1] / sum(counts)))
        return super().data(index, role)


class ConfusionView(TableView):
    """A row is a true class, and a column an answer."""

    chosen = Signal(int, int)

    def __init__(self) -> None:
        super().__init__("Confusion matrix", _Shaded())
        self.setSelectionMode(TableView.SelectionMode.SingleSelection)
        self.selectionModel().selectionChanged.connect(self._choose)

    def show_confusion(self, confusion: Confusion | None) -> None:
        self.show_table(Table(*confusion.listing()) if confusion else EMPTY)
        for column in range(1, len(self.table.header)):
            self.setColumnWidth(column, max(36, self.columnWidth(column)))

    def _choose(self) -> None:
        for index in self.selectedIndexes():
            if index.column():
                self.chosen.emit(index.row(), index.column() - 1)
