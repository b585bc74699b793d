"""A table's rows above their scatter plot. A row that is chosen in one is marked in the other."""

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QSplitter

from sparsegui.gui.tabs.collections.listing import Listing
from sparsegui.gui.tabs.collections.scatter import Scatter
from sparsegui.gui.widgets.table_view import TableView


class RowsView(QSplitter):
    chosen = Signal(int)  # the row's number in the collection

    def __init__(self) -> None:
        super().__init__(Qt.Orientation.Vertical)
        self.listing: Listing | None = None
        self.table, self.scatter = TableView("Rows"), Scatter()
        self._order = np.zeros(0, int)
        self.setChildrenCollapsible(False)
        self.addWidget(self.table)
        self.addWidget(self.scatter)
        self.setSizes([2000, 3000])
        self.table.setSelectionBehavior(TableView.SelectionBehavior.SelectRows)
        self.table.setSelectionMode(TableView.SelectionMode.SingleSelection)
        self.table.make_sortable(self._list)
        self.table.selectionModel().currentRowChanged.connect(lambda at: self._choose(at.row()))
        self.scatter.chosen.connect(self.turn_to)

    def show_listing(self, listing: Listing | None) -> None:
        self.listing = listing
        self.scatter.show_listing(listing)
        self.table.horizontalHeader().setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self._list(-1, False)

    def turn_to(self, row: int) -> None:
        for place in np.flatnonzero(self._order == row).tolist():
            column = max(self.table.currentIndex().column(), 0)
            self.table.setCurrentIndex(self.table.model().index(place, column))

    def _list(self, column: int, descending: bool) -> None:
        if not (listing := self.listing):
            self._order = np.zeros(0, int)
            self.table.show_table()
            return
        self._order = listing.order(column, descending)
        self.table.show_table(listing.table(self._order, listing.variables))
        if column >= 0:
            self.table.setCurrentIndex(self.table.model().index(0, column))

    def _choose(self, place: int) -> None:
        if place >= 0:
            self.scatter.mark(row := int(self._order[place]))
            self.chosen.emit(row)
