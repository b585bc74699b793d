"""A table as it was understood, where the user can say otherwise."""

from dataclasses import replace
from functools import partial
from math import isnan
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from sparsegui.files.numbers import number_in
from sparsegui.files.sheets import Sheet
from sparsegui.files.table_choices import CLASS, NUMBER, ROLES, TableChoices
from sparsegui.gui.tabs.collections.tasks import Request
from sparsegui.gui.widgets.controls import drop_down, label
from sparsegui.gui.widgets.layout import column, row
from sparsegui.gui.widgets.table_view import TableView
from sparsegui.tables import Exact, LazyRows, Table

MARKS = {"": "Decimals as found", "point": "Decimals: 1,234.5", "comma": "Decimals: 1.234,5"}


def _cells(sheet: Sheet, row: int) -> list[object]:
    """A number is written out in full, with a point."""
    cells: list[object] = []
    for title, texts in sheet.cells.items():
        number = number_in(texts[row], sheet.mark) if sheet.roles[title] == NUMBER else None
        cells.append(texts[row] if number is None else None if isnan(number) else Exact(number))
    return cells


class TablePage(QWidget):
    """It has the last table that was read, even one that cannot be used as it is."""

    chosen = Signal(Request)
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.sheet: Sheet | None = None
        self._asked, self.name, self.table = Request([]), label(), TableView("Table as read")
        self.columns = drop_down("Column", "The column whose role to change. Or click it below.")
        self.role = drop_down("Role", "What this column is taken for.", ROLES)
        self.mark = drop_down("Decimal mark", "How the file writes its numbers.", MARKS)
        self.sheets = drop_down("Sheet", "The workbook's sheet to read.")
        above = row((self.columns, 1), label("is taken as"), self.role)
        column(self.name, above, (self.table, 1), row((self.sheets, 1), self.mark, None), on=self)
        self.table.setSelectionBehavior(TableView.SelectionBehavior.SelectColumns)
        self.table.selectionModel().currentColumnChanged.connect(
            lambda at: self.columns.setCurrentIndex(max(at.column(), 0))
        )
        self.columns.currentIndexChanged.connect(self._show_role)
        self.role.activated.connect(self._choose_role)
        self.mark.activated.connect(lambda: self._choose(decimal=self.mark.currentData()))
        self.sheets.activated.connect(self._choose_sheet)

    def clear(self) -> None:
        self.sheet = None
        self.table.show_table()
        self.changed.emit()

    def show_sheet(self, sheet: Sheet, asked: Request) -> None:
        self.sheet, self._asked, before = sheet, asked, self.columns.currentText()
        titles = [f"{title}\n{ROLES[role]}" for title, role in sheet.roles.items()]
        self.table.show_table(Table(titles, LazyRows(len(sheet.lines), partial(_cells, sheet))))
        self.name.setText(asked.paths[0].name)
        self.mark.setCurrentIndex(self.mark.findData(asked.choices.decimal))
        for box, names, now in (
            (self.columns, sheet.cells, before),
            (self.sheets, sheet.names, sheet.name),
        ):
            box.clear()
            box.addItems(list(names))
            box.setCurrentText(now)
        self.sheets.setVisible(len(sheet.names) > 1)
        self._show_role()
        self.changed.emit()

    def _show_role(self) -> None:
        if self.sheet and (role := self.sheet.roles.get(self.columns.currentText())):
            self.role.setCurrentIndex(self.role.findData(role))

    def _choose_role(self) -> None:
        """The class column stays as it is, unless that is what changes."""
        title, role = self.columns.currentText(), self.role.currentData()
        others = [each for each in self._asked.choices.roles if each[0] != title]
        if self.sheet:
            classes = next((at for at in self.sheet.with_role(CLASS) if at != title), "")
            self._asked = replace(self._asked, label=title if role == CLASS else classes)
            self._choose(roles=(*others, *([] if role == CLASS else [(title, role)])))

    def _choose_sheet(self) -> None:
        choices = TableChoices(sheet=self.sheets.currentText())
        self.chosen.emit(Request(self._asked.paths, None, choices))

    def _choose(self, **changes: Any) -> None:
        self.chosen.emit(replace(self._asked, choices=replace(self._asked.choices, **changes)))
