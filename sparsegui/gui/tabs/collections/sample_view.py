"""The samples on show: pictures as thumbnails, and a table's rows as a table."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget

from sparsegui.gui.tabs.collections.listing import Listing
from sparsegui.gui.tabs.collections.rows_view import RowsView
from sparsegui.gui.widgets.browser import Browser, Group


class SampleView(QStackedWidget):
    chosen = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.browser, self.rows = Browser(), RowsView()
        for view in (self.browser, self.rows):
            self.addWidget(view)
            view.chosen.connect(self.chosen)

    def show_groups(self, groups: list[Group]) -> None:
        self.rows.show_listing(None)
        self.browser.show_groups(groups)
        self.setCurrentWidget(self.browser)

    def show_listing(self, listing: Listing) -> None:
        self.browser.show_groups([])
        self.rows.show_listing(listing)
        self.setCurrentWidget(self.rows)

    def turn_to(self, number: int) -> None:
        (self.rows if self.rows.listing else self.browser).turn_to(number)
