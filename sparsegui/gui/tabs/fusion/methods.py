"""Every method's result side by side, with its scores."""

from __future__ import annotations

from dataclasses import astuple
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QGridLayout, QHeaderView, QWidget

from sparsegui import engine
from sparsegui.analysis.fusion.settings import ALL_METHODS
from sparsegui.gui.dialogs import tip
from sparsegui.gui.tabs.fusion.tasks import Fused
from sparsegui.gui.widgets.controls import button, hint, label
from sparsegui.gui.widgets.image_view import ImageView, ViewLink
from sparsegui.gui.widgets.layout import column
from sparsegui.gui.widgets.table_view import Index, Role, TableModel, TableView
from sparsegui.tables import Table

TITLES = {
    "mutual_information": "MI",
    "spatial_frequency": "SF",
    "average_gradient": "AG",
    "q_abf": "Q_AB/F",
    "q_y": "Q_Y",
    "contrast_kept": "Contrast kept",  # of a bracket only
}
COLUMNS = {
    "MI": "Mutual information with the sources, in bits. An unfused source scores high too.",
    "SF": "Spatial frequency: the amount of fine detail. Noise raises it too.",
    "AG": "Average gradient: the strength of edges. Noise raises it too.",
    "Q_AB/F": "The share of the sources' edges that the result keeps, up to 1.",
    "Q_Y": "Likeness in structure to the sources, up to 1. For two sources only.",
    "Contrast kept": "Likeness at each spot to the exposure with most contrast there, up to 1. It "
    "ignores brightness and colour.",
    "Time (s)": "Without reading and alignment, which the methods share.",
}
ADVICE = (
    "Higher scores are better, but they reward noise and halos too: zoom in and look.\n\n"
    "Select a row to make it the result that is inspected and saved."
)


class _Scores(TableModel):
    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        cell = super().data(index, role)
        return ALL_METHODS.get(cell, cell) if role == Role.DisplayRole else cell

    def headerData(self, section: int, side: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if role == Role.ToolTipRole and section:
            return tip(COLUMNS[self.table.header[section]])
        return super().headerData(section, side, role)


class MethodsPage(QWidget):
    chosen = Signal(object)
    made = Signal(object)  # a view

    def __init__(self, link: ViewLink) -> None:
        super().__init__()
        self._compared: list[tuple[Fused, engine.MethodTrial]] = []
        self._link, self.views, self._cells = link, list[ImageView](), list[QWidget]()
        self.table = TableView("Scores", _Scores())
        self.table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.table.setSelectionBehavior(TableView.SelectionBehavior.SelectRows)
        self.table.setSelectionMode(TableView.SelectionMode.SingleSelection)
        self.table.selectionModel().selectionChanged.connect(self._choose)
        export = button("Export scores…", "Save the table as CSV.", self.table.ask_and_export)
        self._advice = column(None, hint(ADVICE), export, None)
        self._grid = QGridLayout(pictures := QWidget())
        self._grid.setContentsMargins(0, 4, 0, 0)
        self._grid.addWidget(self._advice)
        column((pictures, 1), self.table, on=self)

    def show_trials(self, compared: list[tuple[Fused, engine.MethodTrial]]) -> None:
        self._compared = compared
        if compared:
            self._lay_out(len(compared))
        for number, view in enumerate(self.views):
            view.item.show_picture(compared[number][0].picture if number < len(compared) else None)
        rows = [[at.result.settings.method, *astuple(at.scores), at.seconds] for _, at in compared]
        keys = list(vars(compared[0][1].scores)) if compared else list(TITLES)[:-1]
        self.table.show_table(Table(["Method", *(TITLES[key] for key in keys), "Time (s)"], rows))

    def _lay_out(self, count: int) -> None:
        """In two rows. The views are made when first needed, to spare the window's start."""
        for title in list(ALL_METHODS.values())[len(self.views) : count]:
            self.views.append(view := ImageView(self._link, title))
            self._cells.append(column(label(title), (view, 1)))
            self.made.emit(view)
        across = (count + 2) // 2
        for number, cell in enumerate([*self._cells[:count], self._advice]):
            self._grid.addWidget(cell, *divmod(number, across))
            self._grid.setRowStretch(number // across, 1)
        for number, cell in enumerate(self._cells):
            cell.setVisible(number < count)
            self._grid.setColumnStretch(number, number < across)
        self.table.setFixedHeight((count + 1) * (self.fontMetrics().height() + 6) + 8)

    def _choose(self) -> None:
        if self._compared and (cells := self.table.selectedIndexes()):
            self.chosen.emit(self._compared[cells[0].row()][0])
