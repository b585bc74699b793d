"""Every method's result side by side, with its scores."""

from __future__ import annotations

from dataclasses import astuple
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QGridLayout, QHeaderView, QTableWidget, QTableWidgetItem, QWidget

from sparsegui import engine
from sparsegui.analysis.fusion.settings import METHODS
from sparsegui.files.tables import save_table
from sparsegui.gui import dialogs
from sparsegui.gui.dialogs import tip
from sparsegui.gui.exports import export_from
from sparsegui.gui.tabs.fusion.tasks import Fused
from sparsegui.gui.widgets.controls import button, label
from sparsegui.gui.widgets.image_view import ImageView, ViewLink
from sparsegui.gui.widgets.layout import column
from sparsegui.tables import Table

COLUMNS = {
    "MI": "Mutual information with the sources, in bits. An unfused source scores high too.",
    "SF": "Spatial frequency: the amount of fine detail. Noise raises it too.",
    "AG": "Average gradient: the strength of edges. Noise raises it too.",
    "Q_AB/F": "The share of the sources' edges that the result keeps, up to 1.",
    "Q_Y": "Likeness in structure to the sources, up to 1. For two sources only.",
    "Time (s)": "Without reading and alignment, which the methods share.",
}
ADVICE = (
    "Higher scores are better, but they reward noise and halos too: zoom in and look.\n\n"
    "Select a row to make it the result that is inspected and saved."
)


class MethodsPage(QWidget):
    chosen = Signal(object)

    def __init__(self, link: ViewLink) -> None:
        super().__init__()
        self._compared: list[tuple[Fused, engine.MethodTrial]] = []
        self.views = [ImageView(link, title) for title in METHODS.values()]
        self.table = QTableWidget(len(METHODS), len(COLUMNS))
        self.table.setAccessibleName("Scores")
        self.table.setVerticalHeaderLabels(list(METHODS.values()))
        for number, (title, meaning) in enumerate(COLUMNS.items()):
            header = QTableWidgetItem(title)
            header.setToolTip(tip(meaning))
            self.table.setHorizontalHeaderItem(number, header)
        self.table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.table.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)
        self.table.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.table.setSelectionBehavior(QTableWidget.SelectionBehavior.SelectRows)
        self.table.setSelectionMode(QTableWidget.SelectionMode.SingleSelection)
        self.table.setTabKeyNavigation(False)
        self.table.setFixedHeight(
            self.table.verticalHeader().length()
            + self.table.horizontalHeader().sizeHint().height()
            + 4
        )
        self.table.itemSelectionChanged.connect(self._choose)
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 4, 0, 0)
        cells = [
            column(label(title), (view, 1))
            for title, view in zip(METHODS.values(), self.views, strict=True)
        ]
        export = button("Export scores…", "Save the table as CSV.", self._ask_and_export)
        for number, cell in enumerate(
            [*cells, column(None, label(ADVICE, wrap=True), export, None)]
        ):
            grid.addWidget(cell, *divmod(number, 3))
            grid.setColumnStretch(number % 3, 1)
            grid.setRowStretch(number // 3, 1)
        grid.addWidget(self.table, 2, 0, 1, 3)

    def show_trials(self, compared: list[tuple[Fused, engine.MethodTrial]]) -> None:
        self._compared = compared
        self.table.clearContents()
        for number, view in enumerate(self.views):
            view.item.show_picture(compared[number][0].picture if compared else None)
        for number, values in enumerate(self._numbers()):
            for place, value in enumerate(values):
                cell = QTableWidgetItem("–" if value is None else f"{value:.3f}")
                cell.setTextAlignment(Qt.AlignmentFlag.AlignCenter)
                self.table.setItem(number, place, cell)

    def export(self, path: Path) -> None:
        rows = [[name, *values] for name, values in zip(METHODS, self._numbers(), strict=True)]
        export_from(self, path, partial(save_table, Table(["Method", *COLUMNS], rows)))

    def _numbers(self) -> list[tuple[float | None, ...]]:
        return [(*astuple(trial.scores), trial.seconds) for _, trial in self._compared]

    def _choose(self) -> None:
        if self._compared and (cells := self.table.selectedIndexes()):
            self.chosen.emit(self._compared[cells[0].row()][0])

    def _ask_and_export(self) -> None:
        if path := dialogs.ask_save_path(
            self, "Export scores", "scores.csv", dialogs.TABLE_FORMATS
        ):
            self.export(path)
