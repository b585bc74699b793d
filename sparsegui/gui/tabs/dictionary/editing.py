"""Removing atoms, with undo. The dictionary that was opened stays on the shelf as it was."""

import numpy as np

from sparsegui.gui.shelf import DictionaryChoice, Shelf, ShelfEntry
from sparsegui.sparse.dictionary import Dictionary


class Editor:
    def __init__(self, shelf: Shelf, choice: DictionaryChoice) -> None:
        self._shelf, self._choice = shelf, choice
        self._earlier: dict[str, list[Dictionary]] = {}  # by the edited copy's name

    @property
    def can_undo(self) -> bool:
        return bool(self._choice.entry and self._earlier.get(self._choice.entry.name))

    def remove(self, dictionary: Dictionary, atoms: list[int]) -> None:
        smaller, name = dictionary.without(np.array(atoms)), self._choice.box.currentText()
        if name not in self._earlier:
            name = self._shelf.unused_name(f"{name}, edited")
        self._earlier.setdefault(name, []).append(dictionary)
        self._shelf.put(ShelfEntry.of(name, smaller), unsaved=True)
        self._choice.choose(name)

    def undo(self) -> None:
        if self.can_undo:
            name = self._choice.box.currentText()
            entry = ShelfEntry.of(name, self._earlier[name].pop())
            self._shelf.put(entry, unsaved=bool(self._earlier[name]))
