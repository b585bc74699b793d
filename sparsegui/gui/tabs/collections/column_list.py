"""A tick for each column of a table that counts."""

from collections.abc import Mapping

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QListWidgetItem, QWidget

from sparsegui.files.table_choices import CATEGORY, IGNORED, NUMBER
from sparsegui.gui.dialogs import tip
from sparsegui.gui.widgets.controls import NameList, button, heading
from sparsegui.gui.widgets.layout import column, small_buttons

Ticked, Unticked = Qt.CheckState.Checked, Qt.CheckState.Unchecked


class ColumnList(QWidget):
    changed = Signal(object)  # whether each title counts

    def __init__(self) -> None:
        super().__init__()
        self.list = NameList("Columns that count")
        self.list.setToolTip(tip("Untick a column to leave it out of every task. Space ticks."))
        self.all_button = button("All", "Tick every column.", lambda: self._tick_all(Ticked))
        self.none_button = button(
            "None", "Untick all, to then tick a few.", lambda: self._tick_all(Unticked)
        )
        buttons = small_buttons(self.all_button, self.none_button)
        column(heading("Columns that count"), self.list, buttons, on=self)
        self.list.itemChanged.connect(self._report)

    def show_roles(self, roles: Mapping[str, str]) -> None:
        """Names and classes are not listed."""
        listed = {at: role for at, role in roles.items() if role in (NUMBER, CATEGORY, IGNORED)}
        self.list.blockSignals(True)
        if [each.text() for each in self._items()] != list(
            listed
        ):  # else the keyboard's place stays
            self.list.clear()
            self.list.addItems(list(listed))
        for item, role in zip(self._items(), listed.values(), strict=True):
            item.setCheckState(Unticked if role == IGNORED else Ticked)
        self.list.blockSignals(False)
        self.list.fit()
        self.setVisible(bool(listed))

    def _items(self) -> list[QListWidgetItem]:
        return [self.list.item(at) for at in range(self.list.count())]

    def _tick_all(self, state: Qt.CheckState) -> None:
        self.list.blockSignals(True)
        for item in self._items():
            item.setCheckState(state)
        self.list.blockSignals(False)
        self._report()

    def _report(self) -> None:
        self.changed.emit({each.text(): each.checkState() == Ticked for each in self._items()})
