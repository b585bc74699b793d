"""All the tabs. Opening a project makes a new bench, so that nothing of the last one stays."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QTabWidget, QWidget

from sparsegui.errors import InputError
from sparsegui.gui.shelf import Entry, Shelf
from sparsegui.gui.tabs.base import Tab
from sparsegui.gui.tabs.homes import home_of
from sparsegui.gui.widgets.image_view import ImageView
from sparsegui.gui.widgets.layout import column
from sparsegui.workflows.project.state import Workbench

if TYPE_CHECKING:
    from sparsegui.gui.tabs.batch.tab import BatchTab
    from sparsegui.gui.tabs.change.tab import ChangeTab
    from sparsegui.gui.tabs.collections.tab import CollectionsTab
    from sparsegui.gui.tabs.denoise.tab import DenoiseTab
    from sparsegui.gui.tabs.dictionary.tab import DictionaryTab
    from sparsegui.gui.tabs.digits.tab import DigitsTab
    from sparsegui.gui.tabs.fusion.tab import FusionTab
    from sparsegui.gui.tabs.metal.tab import MetalTab

SomeTab = TypeVar("SomeTab", bound=Tab)

# A key names a tab's property on the bench, and its part of a project. In lower case, a title
# names its page of the manual.
TITLES = {
    "fusion": "Fusion",
    "metal": "Metallography",
    "digits": "Digits",
    "dictionary": "Dictionary",
    "denoise": "Denoise",
    "collections": "Collections",
    "change": "Change",
    "batch": "Batch",
}
KEYS = list(TITLES)


class Bench(QTabWidget):
    """A tab is imported and built when it is first wanted, so that the window shows sooner.

    `built` has those so far, and `scratch` is a folder that lasts as long as the window.
    """

    opened = Signal(list)
    hovered = Signal(str)

    def __init__(self, scratch: Path, shown: str = "") -> None:
        super().__init__(documentMode=True)
        self._scratch, self._shelf = scratch, Shelf(self)
        self.built: dict[str, Tab] = {}
        self._untouched: dict[str, Any] = {}  # each tab's state as it was built
        self._pages = {key: QWidget() for key in TITLES}
        self.tabBar().setAccessibleName("Tabs")
        for key, title in TITLES.items():
            self.addTab(self._pages[key], title)
        self.currentChanged.connect(lambda: self.tab)
        self.go_to(shown if shown in TITLES else KEYS[0])

    @cached_property
    def fusion(self) -> "FusionTab":
        from sparsegui.gui.tabs.fusion.tab import FusionTab

        return self._place("fusion", FusionTab(self._shelf))

    @cached_property
    def metal(self) -> "MetalTab":
        from sparsegui.gui.tabs.metal.tab import MetalTab

        return self._place("metal", MetalTab())

    @cached_property
    def digits(self) -> "DigitsTab":
        from sparsegui.gui.tabs.digits.tab import DigitsTab

        return self._place("digits", DigitsTab())

    @cached_property
    def dictionary(self) -> "DictionaryTab":
        from sparsegui.gui.tabs.dictionary.tab import DictionaryTab

        return self._place("dictionary", DictionaryTab(self._shelf))

    @cached_property
    def denoise(self) -> "DenoiseTab":
        from sparsegui.gui.tabs.denoise.tab import DenoiseTab

        return self._place("denoise", DenoiseTab(self._shelf))

    @cached_property
    def collections(self) -> "CollectionsTab":
        from sparsegui.gui.tabs.collections.tab import CollectionsTab

        return self._place("collections", CollectionsTab())

    @cached_property
    def change(self) -> "ChangeTab":
        from sparsegui.gui.tabs.change.tab import ChangeTab

        return self._place("change", ChangeTab())

    @cached_property
    def batch(self) -> "BatchTab":
        from sparsegui.gui.tabs.batch.tab import BatchTab

        return self._place("batch", BatchTab(self.state, self.go_to, self._scratch))

    @property
    def key(self) -> str:
        return KEYS[self.currentIndex()]

    @property
    def tab(self) -> Tab:
        return self.tab_of(self.key)

    def tab_of(self, key: str) -> Tab:
        return getattr(self, key)

    def go_to(self, key: str) -> Tab:
        self.setCurrentIndex(KEYS.index(key))
        return self.tab

    def step(self, direction: int) -> None:
        self.setCurrentIndex((self.currentIndex() + direction) % self.count())

    def open_files(self, paths: list[Path]) -> None:
        try:
            key = home_of(paths, self.key)
        except InputError as error:
            self.tab.status.show_error(str(error))
        else:
            self.go_to(key).open_files(paths)

    def state(self, *needed: str) -> Workbench:
        """Of the tabs that have been built, and of the `needed` ones."""
        keys = [key for key in KEYS if key in self.built or key in needed]
        return Workbench({key: self.tab_of(key).state() for key in keys}, self.key)

    def differs_from(self, earlier: Workbench) -> bool:
        """Only looking at a tab, which builds it, is no difference."""
        then = {**self._untouched, **earlier.tabs}
        return any(tab.state() != then[key] for key, tab in self.built.items())

    def restore(self, workbench: Workbench) -> None:
        # The shelf comes first, since the other tabs choose from it.
        for key in sorted(workbench.tabs, key=lambda key: key != "dictionary"):
            self.tab_of(key).restore(workbench.tabs[key])

    def unsaved(self) -> list[str]:
        return [each for tab in self.built.values() for each in tab.unsaved()]

    def running(self) -> list[str]:
        return [each for tab in self.built.values() for each in tab.running()]

    def keep_what_is_learned(self) -> None:
        if "dictionary" in self.built:
            self.dictionary.learning.runner.cancel()

    def shut_down(self) -> None:
        for tab in self.built.values():
            tab.shut_down()

    def _place(self, key: str, tab: SomeTab) -> SomeTab:
        self.built[key], self._untouched[key] = tab, tab.state()
        column(tab, on=self._pages[key])
        tab.opened.connect(self.opened)
        tab.inspection_asked.connect(self._inspect)
        for view in tab.findChildren(ImageView):
            view.hovered.connect(self.hovered)
        return tab

    def _inspect(self, entry: Entry, frame: Any) -> None:
        self.go_to("dictionary")
        self.dictionary.inspect(entry, frame)
