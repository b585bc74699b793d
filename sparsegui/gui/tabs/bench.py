"""All the tabs. Opening a project makes a new bench, so that nothing of the last one stays."""

from pathlib import Path
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QTabWidget

from sparsegui.digits.model import KIND as DIGIT_MODEL
from sparsegui.errors import InputError
from sparsegui.files import (
    CLASSIFIER,
    DICTIONARY_SUFFIXES,
    INDEX_SUFFIX,
    MODEL_SUFFIX,
    TABLE_SUFFIXES,
    VIDEO_SUFFIXES,
)
from sparsegui.files.container import kind_of
from sparsegui.files.idx import is_idx
from sparsegui.gui.shelf import Entry, Shelf
from sparsegui.gui.tabs.base import Tab
from sparsegui.gui.tabs.batch.tab import BatchTab
from sparsegui.gui.tabs.change.tab import ChangeTab
from sparsegui.gui.tabs.collections.tab import CollectionsTab
from sparsegui.gui.tabs.denoise.tab import DenoiseTab
from sparsegui.gui.tabs.dictionary.tab import DictionaryTab
from sparsegui.gui.tabs.digits.tab import DigitsTab
from sparsegui.gui.tabs.fusion.tab import FusionTab
from sparsegui.gui.tabs.metal.tab import MetalTab
from sparsegui.gui.widgets.image_view import ImageView
from sparsegui.workflows.project.state import Workbench


class Bench(QTabWidget):
    """`scratch` is a folder that lasts as long as the window."""

    opened = Signal(list)
    hovered = Signal(str)

    def __init__(self, scratch: Path) -> None:
        super().__init__()
        self.setDocumentMode(True)
        shelf = Shelf(self)
        self.fusion, self.metal, self.digits = FusionTab(shelf), MetalTab(), DigitsTab()
        self.dictionary, self.denoise = DictionaryTab(shelf), DenoiseTab(shelf)
        self.collections, self.change = CollectionsTab(), ChangeTab()
        self.batch = BatchTab(self.state, scratch)
        self.tabs: dict[str, Tab] = {
            "fusion": self.fusion,
            "metal": self.metal,
            "digits": self.digits,
            "dictionary": self.dictionary,
            "denoise": self.denoise,
            "collections": self.collections,
            "change": self.change,
            "batch": self.batch,
        }
        for tab in self.tabs.values():
            self.addTab(tab, tab.title)
            tab.opened.connect(self.opened)
            tab.inspection_asked.connect(self._inspect)
        self.batch.tab_asked.connect(lambda key: self.setCurrentWidget(self.tabs[key]))
        for view in self.findChildren(ImageView):
            view.hovered.connect(self.hovered)
            view.setAcceptDrops(False)

    @property
    def key(self) -> str:
        return list(self.tabs)[self.currentIndex()]

    @property
    def tab(self) -> Tab:
        return self.tabs[self.key]

    def open_files(self, paths: list[Path]) -> None:
        """In the tab on show, unless their kind belongs to another."""
        suffixes = {path.suffix.lower() for path in paths if not path.is_dir()}
        # Metallography takes tables of specimens, and a .mat may be a dictionary or a collection.
        tables = suffixes & set(TABLE_SUFFIXES) and self.tab is not self.metal
        matrix = ".mat" in suffixes and self.tab is self.collections
        if tables or matrix or suffixes & {INDEX_SUFFIX, ".npz"}:
            self.setCurrentWidget(self.collections)
        elif suffixes & set(VIDEO_SUFFIXES) or (".npy" in suffixes and self.tab is self.change):
            self.setCurrentWidget(self.change)
        elif suffixes & set(DICTIONARY_SUFFIXES):
            self.setCurrentWidget(self.dictionary)
        elif models := [path for path in paths if path.suffix.lower() == MODEL_SUFFIX]:
            try:
                kind = kind_of(models[0])
            except InputError as error:
                self.tab.status.show_error(str(error))
                return
            homes: dict[str, Tab] = {DIGIT_MODEL: self.digits, CLASSIFIER: self.collections}
            self.setCurrentWidget(homes.get(kind, self.metal))
        elif any(map(is_idx, paths)):
            self.setCurrentWidget(self.digits)
        self.tab.open_files(paths)

    def state(self) -> Workbench:
        return Workbench({key: tab.state() for key, tab in self.tabs.items()}, self.key)

    def restore(self, workbench: Workbench) -> None:
        # The shelf comes first, since the other tabs choose from it.
        for key in sorted(workbench.tabs, key=lambda key: key != "dictionary"):
            self.tabs[key].restore(workbench.tabs[key])
        self.setCurrentWidget(self.tabs.get(workbench.shown, self.fusion))

    def unsaved(self) -> list[str]:
        return [each for tab in self.tabs.values() for each in tab.unsaved()]

    def running(self) -> list[str]:
        return [each for tab in self.tabs.values() for each in tab.running()]

    def shut_down(self) -> None:
        for tab in self.tabs.values():
            tab.shut_down()

    def _inspect(self, entry: Entry, frame: Any) -> None:
        self.setCurrentWidget(self.dictionary)
        self.dictionary.inspect(entry, frame)
