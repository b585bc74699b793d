"""Shows a `Table` of any length. A right click exports it."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QAction, QPaintEvent
from PySide6.QtWidgets import QTableView

from sparsegui.files.tables import save_table
from sparsegui.gui import dialogs
from sparsegui.gui.dialogs import tip
from sparsegui.gui.exports import export_from
from sparsegui.gui.widgets.controls import draw_hint
from sparsegui.tables import Table, shown

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
EMPTY = Table([], [])
MOST_FITTED = 60  # columns: measuring thousands would hold up the window


class TableModel(QAbstractTableModel):
    table = EMPTY

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.table.rows)

    def columnCount(self, parent: Index | None = None) -> int:
        return len(self.table.columns)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        cell = self.table.rows[index.row()][index.column()]
        if role == Role.TextAlignmentRole and not isinstance(cell, str):
            return Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        if role == Role.ToolTipRole and isinstance(cell, str):
            return tip(cell)
        return shown(cell) if role == Role.DisplayRole else None

    def headerData(self, section: int, side: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        wanted = role == Role.DisplayRole and side == Qt.Orientation.Horizontal
        return self.table.header[section] if wanted else None


class TableView(QTableView):
    row_chosen = Signal(int)  # by a click or Enter
    hint = ""  # shown while it is empty

    def __init__(self, name: str, model: TableModel | None = None) -> None:
        super().__init__()
        self._model = model or TableModel()
        self._model.setParent(self)
        self.setModel(self._model)
        self.setAccessibleName(name)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)
        self.horizontalHeader().setResizeContentsPrecision(50)
        self.horizontalHeader().setMinimumSectionSize(24)
        for chosen in (self.clicked, self.activated):
            chosen.connect(lambda index: self.row_chosen.emit(index.row()))
        export = QAction("Export as CSV or xlsx…", self)
        export.triggered.connect(self.ask_and_export)
        self.addAction(export)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)

    @property
    def table(self) -> Table:
        return self._model.table

    def show_table(self, table: Table = EMPTY) -> None:
        self._model.beginResetModel()
        self._model.table = table
        self._model.endResetModel()
        if len(table.columns) <= MOST_FITTED:
            self.resizeColumnsToContents()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not len(self.table.rows):
            draw_hint(self.viewport(), self.hint)

    def make_sortable(self, sort: Callable[[int, bool], object]) -> None:
        """`sort` takes a column and whether to descend, at a click on its title or at Ctrl+↑↓."""
        header, down = self.horizontalHeader(), Qt.SortOrder.DescendingOrder
        header.setSortIndicator(-1, down)
        header.setSortIndicatorShown(True)
        header.setSortIndicatorClearable(True)
        header.setHighlightSections(False)
        header.sortIndicatorChanged.connect(lambda column, order: sort(column, order == down))
        for text, key, order in (
            ("Sort by this column", "Ctrl+Up", Qt.SortOrder.AscendingOrder),
            ("Sort by this column, largest first", "Ctrl+Down", down),
        ):
            action = QAction(text, self)
            action.setShortcut(key)
            action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
            action.triggered.connect(
                lambda *_, order=order: header.setSortIndicator(self.currentIndex().column(), order)
            )
            self.addAction(action)

    def ask_and_export(self) -> None:
        name = f"{self.accessibleName()}.csv"
        if path := dialogs.ask_save_path(self, "Export the table", name, dialogs.TABLE_FORMATS):
            export_from(self, path, partial(save_table, self.table))
