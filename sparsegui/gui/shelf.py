"""The dictionaries that the user has opened, learned or edited, for every tab to choose from."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QObject, QSignalBlocker, Signal
from PySide6.QtWidgets import QWidget

from sparsegui.gui.widgets.controls import drop_down, label
from sparsegui.gui.widgets.layout import row
from sparsegui.sparse.dictionary import BUNDLED_DICTIONARIES, Dictionary, bundled_dictionary


@dataclass(frozen=True, eq=False)
class ShelfEntry:
    """`load` is slow only for a bundled dictionary, which is not read until it is wanted."""

    name: str
    load: Callable[[], Dictionary]

    @classmethod
    def of(cls, name: str, dictionary: Dictionary) -> ShelfEntry:
        return cls(name, lambda: dictionary)

    @classmethod
    def bundled(cls, name: str) -> ShelfEntry:
        return cls(name, partial(bundled_dictionary, BUNDLED_DICTIONARIES[name]))


BUNDLED = [ShelfEntry.bundled(name) for name in BUNDLED_DICTIONARIES]


class Shelf(QObject):
    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.entries: dict[str, ShelfEntry] = {}
        self.unsaved: set[ShelfEntry] = set()  # learned or edited here, and in no file yet

    def put(self, entry: ShelfEntry, unsaved: bool = False) -> None:
        """Add an entry, or replace the one of its name."""
        self.unsaved = {each for each in self.unsaved if each.name != entry.name}
        if unsaved:
            self.unsaved.add(entry)
        self.entries[entry.name] = entry
        self.changed.emit()

    def add(self, name: str, dictionary: Dictionary, unsaved: bool = False) -> str:
        """The name that it has on the shelf: its old one, if it is there already."""
        for entry in self.entries.values():
            if entry.load() is dictionary:
                return entry.name
        self.put(ShelfEntry.of(name := self.unused_name(name), dictionary), unsaved)
        return name

    def contents(self) -> dict[str, Dictionary]:
        return {name: entry.load() for name, entry in self.entries.items()}

    def fill(self, contents: dict[str, Dictionary]) -> None:
        for name, dictionary in contents.items():
            self.put(ShelfEntry.of(name, dictionary))

    def unused_name(self, name: str) -> str:
        numbered = (f"{name} {number}" for number in range(2, len(self.entries) + 2))
        return next(each for each in (name, *numbered) if each not in self.entries)


class DictionaryChoice(QWidget):
    """Offers `nothing`, the `fixed` entries and the shelf's. A replacement is a change too."""

    changed = Signal()

    def __init__(
        self,
        shelf: Shelf,
        nothing: str,
        fixed: Sequence[ShelfEntry] = (),
        title: str = "Dictionary",
    ) -> None:
        super().__init__()
        self._shelf, self._nothing, self._fixed = shelf, nothing, fixed
        self.entry: ShelfEntry | None = None
        self.box = drop_down(
            title, "Dictionaries opened or learned in the Dictionary tab are listed too."
        )
        self.box.currentIndexChanged.connect(self._follow)
        row(label(title), (self.box, 1), on=self)
        self.setFocusProxy(self.box)
        shelf.changed.connect(self._refill)
        self._refill()

    @property
    def name(self) -> str:
        return self.entry.name if self.entry else ""

    def words(self) -> list[str]:
        return [f"Dictionary: {self.name}"] if self.entry else []

    def value(self) -> Dictionary | None:
        return self.entry.load() if self.entry else None

    def choose(self, name: str) -> None:
        self.box.setCurrentIndex(max(0, self.box.findText(name)))

    def _refill(self) -> None:
        self._entries = [None, *self._fixed, *self._shelf.entries.values()]
        chosen = self.box.currentText()
        with QSignalBlocker(self.box):
            self.box.clear()
            self.box.addItems([entry.name if entry else self._nothing for entry in self._entries])
            self.box.setCurrentText(chosen)
        self._follow()

    def _follow(self) -> None:
        if (entry := self._entries[self.box.currentIndex()]) is not self.entry:
            self.entry = entry
            self.changed.emit()
