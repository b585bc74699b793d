"""All the tabs. Opening a project makes a new bench, so that nothing of the last one stays."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QIcon, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QTabWidget, QWidget

from sparsegui.gui.fetching import FetchDialog
from sparsegui.gui.shelf import Shelf, ShelfEntry
from sparsegui.gui.tabs.base import Host, Tab
from sparsegui.gui.tabs.state import restore, state_of
from sparsegui.gui.tabs.table import TABS, home_of
from sparsegui.gui.theme import ON_BAR
from sparsegui.gui.widgets.controls import with_role
from sparsegui.gui.widgets.icons import icon
from sparsegui.gui.widgets.image_view import ImageView
from sparsegui.gui.widgets.layout import column

KEYS = list(TABS)
ROOMY = 205  # characters


class Bench(QTabWidget):
    """`bench[key]` is that tab. `built` has those that have been wanted so far."""

    opened = Signal(list)
    files_asked = Signal(list)  # which may be a project
    hovered = Signal(str)
    display_asked = Signal(object)  # for this view
    view_wanted = Signal(object)  # one that was clicked, or None where the views in sight changed

    def __init__(self, scratch: Path, shown: str = "") -> None:
        super().__init__(documentMode=True)
        self._host = Host(
            Shelf(self),
            scratch,
            self.__getitem__,
            self.go_to,
            self.inputs,
            self.fetch_weights,
            self.files_asked.emit,
        )
        self.fetcher: FetchDialog | None = None
        self.built: dict[str, Tab] = {}
        self._untouched: dict[str, Any] = {}  # each tab's state as it was built
        self._pages = {key: QWidget() for key in TABS}
        with_role(self, "bench")
        with_role(self.tabBar(), "bench").setAccessibleName("Tabs")
        self.tabBar().setExpanding(False)
        for key, kind in TABS.items():
            self.addTab(self._pages[key], kind.title)
        self.currentChanged.connect(lambda: self.tab)
        self.go_to(shown if shown in TABS else KEYS[0])

    def __getitem__(self, key: str) -> Any:
        if key not in self.built:
            tab = self.built[key] = TABS[key].widget(self._host)
            self._untouched[key] = state_of(tab)
            column(tab, on=self._pages[key])
            tab.opened.connect(self.opened)
            tab.inspection_asked.connect(self._inspect)
            for view in tab.findChildren(ImageView):
                self._adopt(view)
            tab.view_added.connect(self._adopt)
        return self.built[key]

    def _adopt(self, view: ImageView) -> None:
        view.hovered.connect(self.hovered)
        view.display_asked.connect(partial(self.display_asked.emit, view))
        view.focused.connect(partial(self.view_wanted.emit, view))
        view.toggled.connect(self._views_changed, Qt.ConnectionType.QueuedConnection)

    @property
    def key(self) -> str:
        return KEYS[self.currentIndex()]

    @property
    def tab(self) -> Tab:
        return self[self.key]

    def main_view(self) -> ImageView | None:
        """Of those in sight, the one with the keyboard, or else the widest."""
        views = [view for view in self.tab.findChildren(ImageView) if view.isVisible()]
        return max(
            views, key=lambda at: (at.hasFocus(), bool(at.subject), at.width()), default=None
        )

    def go_to(self, key: str) -> Tab:
        self.setCurrentIndex(KEYS.index(key))
        return self.tab

    def step(self, direction: int) -> None:
        self.setCurrentIndex((self.currentIndex() + direction) % self.count())

    def open_files(self, paths: list[Path]) -> None:
        with self.tab.status.reporting():
            key = home_of(paths, self.key)
            self.go_to(key).open_files(paths)

    def states(self) -> dict[str, Any]:
        return {key: state_of(self.built[key]) for key in KEYS if key in self.built}

    def differs_from(self, earlier: Mapping[str, Any]) -> bool:
        """Only looking at a tab, which builds it, is no difference."""
        return self.states() != {**self._untouched, **earlier}

    def restore(self, pieces: Mapping[str, Mapping[str, Any]]) -> list[tuple[str, str]]:
        """Returns the tab and name of each piece that was not taken."""
        refused = []
        for key in sorted(pieces, key=lambda key: not TABS[key].restored_first):
            refused += [(key, name) for name in restore(self[key], pieces[key])]
            self[key].refresh()
        return refused

    def inputs(self) -> list[Path]:
        return [each for tab in self.built.values() for each in tab.inputs()]

    def unsaved(self) -> list[str]:
        return [words for tab in self.built.values() for words, so in tab.unsaved().items() if so]

    def running(self) -> list[str]:
        return [words for tab in self.built.values() for words, so in tab.running().items() if so]

    def keep_what_is_learned(self) -> None:
        if "dictionary" in self.built:
            self["dictionary"].learning.runner.cancel()

    def fetch_weights(self) -> None:
        if self.fetcher is None:
            self.fetcher = FetchDialog(self)
            self.fetcher.fetched.connect(self._take_weights)
        self.fetcher.open()

    def shut_down(self) -> None:
        if self.fetcher:
            self.fetcher.runner.cancel()
            self.fetcher.runner.shut_down()
        for tab in self.built.values():
            tab.shut_down()

    def paintEvent(self, event: QPaintEvent) -> None:
        """The bar goes on between the tabs and the tools in its corner."""
        with QPainter(self) as painter:
            painter.fillRect(0, 0, self.width(), self.tabBar().height(), self.palette().shadow())

    def resizeEvent(self, event: QResizeEvent) -> None:
        """In a narrow window the tabs give up their icons."""
        roomy = self.width() > ROOMY * self.fontMetrics().averageCharWidth()
        for number, kind in enumerate(TABS.values()):
            self.setTabIcon(number, icon(kind.symbol, ON_BAR) if roomy else QIcon())
        super().resizeEvent(event)

    def _take_weights(self) -> None:
        for tab in self.built.values():
            tab.take_weights()

    def _views_changed(self) -> None:
        self.view_wanted.emit(None)

    def _inspect(self, entry: ShelfEntry, frame: Any) -> None:
        self.go_to("dictionary")
        self["dictionary"].inspect(entry, frame)
