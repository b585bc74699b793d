"""The page where temperatures are read off the result, at spots and in boxes."""

from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QWidget

from sparsegui.analysis.fusion.settings import (
    FOR_INFRARED,
    FOR_PALETTES,
    FOR_TEMPERATURES,
    THERMAL_SETTINGS,
)
from sparsegui.analysis.fusion.thermal.marks import Mark, Marks, new_mark
from sparsegui.arrays import Box
from sparsegui.files.images.reader import ImageRef
from sparsegui.gui import dialogs
from sparsegui.gui.tabs.fusion.tasks import Fused
from sparsegui.gui.tabs.fusion.thermal_views import MarkingView
from sparsegui.gui.widgets.brush_tools import HistoryButtons, UndoStack
from sparsegui.gui.widgets.controls import button, hint
from sparsegui.gui.widgets.image_view import ViewLink
from sparsegui.gui.widgets.layout import column, row, small_buttons
from sparsegui.gui.widgets.table_view import EMPTY, TableView
from sparsegui.imaging.identity import PictureId

HINT = "Click for a spot, drag for a box, or drag a handle. The middle button moves the picture."
ROWS_IN_SIGHT = 5


def idle_settings(fused: Fused | None, sources: Sequence[ImageRef], mode: str) -> set[str]:
    """The thermal settings that would do nothing to this result, or else to these sources."""
    if not fused and (mode == "infrared" or any(each.layer for each in sources)):
        return set()
    idle = set(THERMAL_SETTINGS)
    if fused and fused.result.mode == "infrared":
        idle -= {*FOR_INFRARED, *(FOR_PALETTES if fused.thermal.in_palette else ())}
        idle -= set(FOR_TEMPERATURES if fused.thermogram else ())
        idle |= {"palette"} if fused.thermal.in_own_colours else set()
    return idle


class TemperaturePage(QWidget):
    """Marks belong to their thermal image, and wait while that is not the result's."""

    save_asked = Signal()

    def __init__(self, link: ViewLink) -> None:
        super().__init__()
        self.marks: Marks = ()
        self._picture: PictureId | None = None  # of the last result that had temperatures
        self._undo = UndoStack[Marks]()
        self._chosen: int | None = None
        self.view, self.table = MarkingView(link, "Thermal picture"), TableView("Temperatures")
        self.table.setSelectionBehavior(TableView.SelectionBehavior.SelectRows)
        self.table.setSelectionMode(TableView.SelectionMode.SingleSelection)
        self.table.setFixedHeight((ROWS_IN_SIGHT + 1) * (self.fontMetrics().height() + 7))
        self.history = HistoryButtons(self.step, lambda: self._record([]))
        self.history.clear.setToolTip(dialogs.tip("Remove all spots and boxes from this picture."))
        self.rename_button = button("Rename…", "Name the chosen spot or box.", self.rename)
        self.delete_button = button("Delete", "Remove the chosen one (Delete).", self.delete)
        delete = QShortcut(QKeySequence.StandardKey.Delete, self, self.delete)
        delete.setContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
        self.table_button = button(
            "Export table…", "Save the readings as CSV or xlsx.", self.table.ask_and_export
        )
        self.save_button = button(
            "Save temperatures…",
            "Save the temperatures in °C on the result's pixels, as a float TIFF.",
            self.save_asked.emit,
        )
        editing = small_buttons(self.rename_button, self.delete_button)
        tools = row(editing, self.history, None, small_buttons(self.table_button, self.save_button))
        column(tools, (self.view, 1), hint(HINT), self.table, on=self)
        self.view.placed.connect(self.place)
        self.view.picked.connect(self.table.selectRow)
        self.table.selectionModel().currentRowChanged.connect(lambda at, _: self._choose(at.row()))
        self._show(None)

    def show_result(self, fused: Fused | None) -> None:
        thermogram = fused.thermogram if fused else None
        self.view.show_result(fused if thermogram else None)
        if fused and thermogram:
            picture = fused.files.images.pictures[thermogram.source]
            if not (self._picture and picture.matches(self._picture)):
                self._undo, self._chosen = UndoStack(), None  # or Undo would change the unseen
            self._picture = picture
        self._show(self._chosen)

    def shown_marks(self) -> list[Mark]:
        return [mark for picture, mark in self.marks if self._is_shown(picture, mark)]

    def place(self, number: int | None, box: Box) -> None:
        marks = self.shown_marks()
        if number is None:
            self._record([*marks, new_mark(box, marks)], len(marks))
        else:
            self._change(number, replace(marks[number], box=box))

    def rename(self) -> None:
        if (number := self._chosen) is not None:
            mark = self.shown_marks()[number]
            if name := (dialogs.ask_text(self, "What is measured here?", mark.name) or "").strip():
                self._change(number, replace(mark, name=name))

    def delete(self) -> None:
        self._record([mark for at, mark in enumerate(self.shown_marks()) if at != self._chosen])

    def step(self, forward: bool) -> None:
        self.marks = self._undo.step(self.marks, forward)
        self._show(None)

    def _is_shown(self, picture: PictureId, mark: Mark) -> bool:
        if not (self._picture and (thermogram := self.view.thermogram)):
            return False
        return picture.matches(self._picture) and mark.lies_in(thermogram.celsius.shape)

    def _change(self, number: int, mark: Mark) -> None:
        marks = self.shown_marks()
        self._record([*marks[:number], mark, *marks[number + 1 :]], number)

    def _record(self, marks: list[Mark], chosen: int | None = None) -> None:
        if self._picture and marks != self.shown_marks():
            self._undo.record(self.marks)
            waiting = (each for each in self.marks if not self._is_shown(*each))
            self.marks = (*waiting, *((self._picture, mark) for mark in marks))
            self._show(chosen)

    def _show(self, chosen: int | None) -> None:
        marks, thermogram = self.shown_marks(), self.view.thermogram
        self.table.show_table(thermogram.table(marks) if thermogram else EMPTY)
        self.history.offer(self._undo, bool(marks))
        self._choose(-1 if chosen is None else chosen)
        if self._chosen is not None:
            self.table.selectRow(self._chosen)

    def _choose(self, row: int) -> None:
        marks = self.shown_marks()
        self._chosen = row if 0 <= row < len(marks) else None
        self.view.show_marks(marks, self._chosen)
        for each in (self.rename_button, self.delete_button):
            each.setEnabled(self._chosen is not None)
