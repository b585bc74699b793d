"""The model in use, and whether it is saved."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from sparsegui.analysis.digits.model import DigitModel
from sparsegui.analysis.digits.settings import PageSettings
from sparsegui.gui import dialogs
from sparsegui.gui.forms import SettingsForm
from sparsegui.gui.tabs.base import Tab
from sparsegui.gui.widgets.controls import button, label
from sparsegui.gui.widgets.layout import row
from sparsegui.saved import kinds
from sparsegui.saved.kinds import bundled_digit_model

BUNDLED = "Bundled"
PageForm = SettingsForm[PageSettings]


class ChosenModel(QWidget):
    """`load` gives it. Only jobs call that, since the bundled model has first to be read.

    `own` is None for the bundled one.
    """

    changed = Signal()

    def __init__(self, tab: Tab) -> None:
        super().__init__()
        self._tab, self._title = tab, label(wrap=True)
        self.save_button = button("Save…", "Save this model.", self.save)
        self.save_button.setAccessibleName("Save the model")
        row((self._title, 1), self.save_button, on=self)
        self.use(BUNDLED, None)

    def use(self, name: str, model: DigitModel | None, unsaved: bool = False) -> None:
        self.own = model
        self.load: Callable[[], DigitModel] = (lambda: model) if model else bundled_digit_model
        self._describe(name, unsaved)
        self.changed.emit()

    def enlarge(self, model: DigitModel) -> None:
        self.use("My digits" if self.name == BUNDLED else self.name, model, unsaved=True)

    def may_replace(self) -> bool:
        return not self.unsaved or dialogs.confirm(self, f"“{self.name}” is not saved. Replace it?")

    def named(self) -> tuple[str, DigitModel] | None:
        return (self.name, self.own) if self.own else None

    def restore(self, named: tuple[str, DigitModel] | None) -> None:
        if named:
            self.use(*named, unsaved=True)

    def save(self) -> None:
        def saved(path: Path) -> None:
            if self.load is load:
                self._describe(path.stem, False)

        self._tab.keep(kinds.DIGIT_MODEL, self.name, load := self.load, saved)

    def _describe(self, name: str, unsaved: bool) -> None:
        self.name, self.unsaved = name, unsaved
        self._title.setText(f"Model: {name}, not saved" if unsaved else f"Model: {name}")
        self.save_button.setVisible(unsaved)
