"""One of a page's tables at a time, with the controls that change it."""

from functools import partial

from PySide6.QtCore import QItemSelection, QItemSelectionModel, Qt, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from sparsegui.analysis.digits.settings import FORMATS
from sparsegui.analysis.digits.table import editing
from sparsegui.analysis.digits.table.reading import Place, Reading
from sparsegui.gui.picture import Picture
from sparsegui.gui.tabs.digits.grid_view import GridView
from sparsegui.gui.widgets.controls import drop_down, hint, label, menu_button
from sparsegui.gui.widgets.layout import column, row

KEYS = "Type to correct a cell. Enter accepts it, and F3 finds the next one to check."
ROWS, COLUMNS = 0, 1


class GridEditor(QWidget):
    """It asks for changes by `edited`, and shows them when it is given the new reading."""

    edited = Signal(object, object)  # the new `Reading`, and the `Place` to be at
    chosen = Signal(object)
    jumped = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self._reading, self._place, self._showing = Reading(), (0, 0, 0), False
        self._was_flagged = False  # before it was typed
        self.view, self.hint = GridView(), hint()
        self.tables = drop_down("Table", "Which of this page's tables to show.")
        self.format = drop_down("Format", "What the numbers of the selected columns look like.")
        for key, title in FORMATS.items():
            self.format.addItem(title, key)
        self.menu = menu_button("Change", "Add, remove or move rows and columns.", {})
        self.changes = self._changes()
        for each in (self.view, self.menu.menu()):
            each.addActions(list(self.changes.values()))
        self.view.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        tools = row((self.tables, 1), label("Format"), (self.format, 1), self.menu)
        column(tools, (self.view, 1), self.hint, on=self)
        self.view.selectionModel().currentChanged.connect(self._moved)
        self.view.typed.connect(self._type)
        self.view.accepted.connect(self._accept)
        self.view.jumped.connect(self.jumped)
        self.tables.activated.connect(lambda table: self.chosen.emit((table, 0, 0)))
        self.format.activated.connect(self._set_format)

    def show_reading(self, reading: Reading, place: Place | None, picture: Picture | None) -> None:
        self._showing = True
        self._was_flagged &= place == self._place
        self._reading, self._place = reading, place or (0, 0, 0)
        table, y, x = self._place
        self.view.show_grid(reading.tables[table] if place else None, picture)
        if (index := self.view.cells.index(y, x)) != self.view.currentIndex():
            self.view.setCurrentIndex(index)
        self._showing = False
        self.tables.clear()
        for number, grid in enumerate(reading.tables, 1):
            title = grid.title or f"Table {number} of {len(reading.tables)}"
            self.tables.addItem(f"{title}: {grid.flagged} to check" if grid.flagged else title)
        self.tables.setCurrentIndex(table)
        self.tables.setVisible(len(reading.tables) > 1)
        self.format.setEnabled(bool(place))
        self.menu.setEnabled(bool(place) and not reading.form)  # a form's shape is its template's
        for each in self.changes.values():
            each.setEnabled(self.menu.isEnabled())
        if place:
            self.format.setCurrentIndex([*FORMATS].index(reading.tables[table].formats[place[2]]))
        self.hint.setText((place and reading[place].written.doubt) or KEYS)

    def _changes(self) -> dict[str, QAction]:
        changes = {
            "Add a row above": (partial(self._insert, ROWS, False), ""),
            "Add a row below": (partial(self._insert, ROWS, True), ""),
            "Add a column to the left": (partial(self._insert, COLUMNS, False), ""),
            "Add a column to the right": (partial(self._insert, COLUMNS, True), ""),
            "Remove rows": (partial(self._remove, ROWS), ""),
            "Remove columns": (partial(self._remove, COLUMNS), ""),
            "Move rows up": (partial(self._move, ROWS, -1), "Alt+Up"),
            "Move rows down": (partial(self._move, ROWS, 1), "Alt+Down"),
            "Move columns left": (partial(self._move, COLUMNS, -1), "Alt+Left"),
            "Move columns right": (partial(self._move, COLUMNS, 1), "Alt+Right"),
            "Move cells up": (partial(self._shift, -1, 0), "Alt+Shift+Up"),
            "Move cells down": (partial(self._shift, 1, 0), "Alt+Shift+Down"),
            "Move cells left": (partial(self._shift, 0, -1), "Alt+Shift+Left"),
            "Move cells right": (partial(self._shift, 0, 1), "Alt+Shift+Right"),
        }
        actions = {}
        for title, (change, keys) in changes.items():
            actions[title] = action = QAction(title, self)
            action.setShortcut(keys)
            action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
            action.triggered.connect(lambda _=False, change=change: change())
        return actions

    @property
    def _shape(self) -> tuple[int, int]:
        return self.view.cells.rowCount(), self.view.cells.columnCount()

    def _moved(self) -> None:
        if not self._showing and (index := self.view.currentIndex()).isValid():
            self.chosen.emit((self._place[0], index.row(), index.column()))

    def _type(self, texts: dict[tuple[int, int], str]) -> None:
        self._was_flagged = self._reading[self._place].flagged
        placed = {(self._place[0], *at): text for at, text in texts.items()}
        self.edited.emit(editing.typed(self._reading, placed), self._place)

    def _accept(self, just_typed: bool) -> None:
        """After a flagged cell comes the next such one; after any other, the one below."""
        (table, y, x), cell = self._place, self._reading[self._place]
        if just_typed and cell.flagged:  # it spoils a total, which the user should see
            return
        if cell.flagged or (cell.text and not cell.checked):
            self._type({(y, x): cell.text})
        if self._was_flagged or cell.flagged:
            self._was_flagged = False
            self.jumped.emit(1)
        else:
            self.chosen.emit((table, min(y + 1, self._shape[ROWS] - 1), x))

    def _set_format(self) -> None:
        columns, format = self.view.selection[COLUMNS], self.format.currentData()
        reading = editing.formatted(self._reading, self._place[0], columns, format)
        self.edited.emit(reading, self._place)

    def _insert(self, axis: int, after: bool) -> None:
        lines = self.view.selection[axis]
        at = lines.stop if after else lines.start
        self._reorder(axis, [*range(at), None, *range(at, self._shape[axis])], at)

    def _remove(self, axis: int) -> None:
        lines = self.view.selection[axis]
        kept = [at for at in range(self._shape[axis]) if at not in lines]
        self._reorder(axis, kept, min(lines.start, len(kept) - 1))

    def _move(self, axis: int, by: int) -> None:
        lines, block = (
            self.view.selection[axis],
            self._block(by * (axis == ROWS), by * (axis == COLUMNS)),
        )
        if block:
            order = [at for at in range(self._shape[axis]) if at not in lines]
            order[lines.start + by : lines.start + by] = lines
            self._reorder(axis, order, self._place[1 + axis] + by)
            self._select(block)

    def _shift(self, down: int, right: int) -> None:
        (table, y, x), (rows, columns) = self._place, self.view.selection
        if block := self._block(down, right):
            places = [(table, row, column) for row in rows for column in columns]
            reading = editing.shifted(self._reading, places, down, right)
            self.edited.emit(reading, (table, y + down, x + right))
            self._select(block)

    def _block(self, down: int, right: int) -> QItemSelection | None:
        """Where the selection would be after this move, unless that is off the table."""
        rows, columns = self.view.selection
        ends = [self.view.cells.index(rows[at] + down, columns[at] + right) for at in (0, -1)]
        return QItemSelection(*ends) if all(each.isValid() for each in ends) else None

    def _select(self, block: QItemSelection) -> None:
        self.view.selectionModel().select(block, QItemSelectionModel.SelectionFlag.ClearAndSelect)

    def _reorder(self, axis: int, order: editing.Order, at: int) -> None:
        orders: list[editing.Order] = [*map(range, self._shape)]
        table, *place = self._place
        orders[axis], place[axis] = order, at
        self.edited.emit(editing.reordered(self._reading, table, *orders), (table, *place))
