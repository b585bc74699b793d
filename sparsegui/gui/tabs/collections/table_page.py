"""A table as it was understood, where the user can say otherwise."""

from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from math import isnan
from pathlib import Path
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from sparsegui.files.numbers import number_in
from sparsegui.files.sheets import Sheet, read_sheet
from sparsegui.files.table_choices import CLASS, NUMBER, ROLES, TableChoices
from sparsegui.gui.jobs import JobRunner
from sparsegui.gui.widgets.controls import drop_down, label
from sparsegui.gui.widgets.layout import column, row
from sparsegui.gui.widgets.table_view import TableView
from sparsegui.tables import Table

MARKS = {"": "Decimals as found", "point": "Decimals: 1,234.5", "comma": "Decimals: 1.234,5"}


class _Rows(Sequence[Sequence[object]]):
    """Made as they are shown. A number is written out in full, with a point."""

    def __init__(self, sheet: Sheet) -> None:
        self._sheet = sheet

    def __len__(self) -> int:
        return len(self._sheet.lines)

    def __getitem__(self, index: Any) -> Any:
        return [self._cell(title, cells[index]) for title, cells in self._sheet.cells.items()]

    def _cell(self, title: str, text: str) -> object:
        if (
            self._sheet.roles[title] != NUMBER
            or (number := number_in(text, self._sheet.mark)) is None
        ):
            return text
        return None if isnan(number) else Decimal(f"{number:.12g}")


class TablePage(QWidget):
    """It reads the file by itself, so that it also shows a table that cannot be used as it is."""

    chosen = Signal(object, object)  # the class column, and the `TableChoices`

    def __init__(self) -> None:
        super().__init__()
        self.sheet: Sheet | None = None
        self._label: str | None = None
        self._choices, self.runner, self.table = (
            TableChoices(),
            JobRunner(self),
            TableView("Table as read"),
        )
        self.columns = drop_down("Column", "The column whose role to change. Or click it below.")
        self.role = drop_down("Role", "What this column is taken for.", ROLES)
        self.mark = drop_down("Decimal mark", "How the file writes its numbers.", MARKS)
        self.sheets = drop_down("Sheet", "The workbook's sheet to read.")
        above = row((self.columns, 1), label("is taken as"), self.role)
        column(above, (self.table, 1), row((self.sheets, 1), self.mark, None), on=self)
        self.table.setSelectionBehavior(TableView.SelectionBehavior.SelectColumns)
        self.table.selectionModel().currentColumnChanged.connect(
            lambda at: self.columns.setCurrentIndex(max(at.column(), 0))
        )
        self.columns.currentIndexChanged.connect(self._show_role)
        self.role.activated.connect(self._choose_role)
        self.mark.activated.connect(lambda: self._choose(decimal=self.mark.currentData()))
        self.sheets.activated.connect(
            lambda: self.chosen.emit(None, TableChoices(sheet=self.sheets.currentText()))
        )

    def open(self, path: Path | None, label: str | None, choices: TableChoices) -> None:
        self._label, self._choices, self.sheet = label, choices, None
        self.runner.cancel()
        self.table.show_table()
        self.role.setEnabled(False)
        self.mark.setCurrentIndex(self.mark.findData(choices.decimal))
        if path:
            self.runner.run(
                lambda progress: read_sheet(path, label, choices, None, progress), self._show
            )

    def _show(self, sheet: Sheet) -> None:
        self.sheet, before = sheet, self.columns.currentText()
        titles = [f"{title}\n{ROLES[role]}" for title, role in sheet.roles.items()]
        self.table.show_table(Table(titles, _Rows(sheet)))
        for box, names, now in (
            (self.columns, sheet.cells, before),
            (self.sheets, sheet.names, sheet.name),
        ):
            box.clear()
            box.addItems(list(names))
            box.setCurrentText(now)
        self.sheets.setVisible(len(sheet.names) > 1)
        self.role.setEnabled(True)
        self._show_role()

    def _show_role(self) -> None:
        if self.sheet and (role := self.sheet.roles.get(self.columns.currentText())):
            self.role.setCurrentIndex(self.role.findData(role))

    def _choose_role(self) -> None:
        """The class column stays as it is, unless that is what changes."""
        title, role, others = (
            self.columns.currentText(),
            self.role.currentData(),
            dict(self._choices.roles),
        )
        others.pop(title, None)
        if self.sheet:
            classes = next((at for at in self.sheet.with_role(CLASS) if at != title), "")
            self._label = title if role == CLASS else classes
            self._choose(roles=(*others.items(), *([] if role == CLASS else [(title, role)])))

    def _choose(self, **changes: Any) -> None:
        self.chosen.emit(self._label, replace(self._choices, **changes))
