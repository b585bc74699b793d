"""The row of tools beside a picture that can be painted on, and the history of the painting."""

from collections.abc import Callable
from functools import partial
from typing import Any, Generic, TypeVar

from PySide6.QtCore import Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QButtonGroup, QPushButton, QSpinBox, QWidget

from sparsegui.arrays import Colour
from sparsegui.gui.widgets.controls import button, named, symbol_only, toggle
from sparsegui.gui.widgets.drawing_view import Pen
from sparsegui.gui.widgets.layout import row, small_buttons

ERASER_COLOUR = (255, 255, 255)
Value = TypeVar("Value")


class UndoStack(Generic[Value]):
    def __init__(self) -> None:
        self.past: list[Value] = []
        self.future: list[Value] = []

    def record(self, before: Value) -> None:
        self.past.append(before)
        self.future.clear()

    def step(self, now: Value, forward: bool) -> Value:
        """The value before or after `now`; or `now`, if there is none."""
        source, target = (self.future, self.past) if forward else (self.past, self.future)
        if source:
            target.append(now)
        return source.pop() if source else now


class UndoButtons(QWidget):
    """Their keys work while they are on show."""

    def __init__(self, step: Callable[[bool], object], *more: QPushButton) -> None:
        super().__init__()
        undo, redo = partial(step, False), partial(step, True)
        self.undo = symbol_only(button("Undo", "Undo the last change (Ctrl+Z).", undo, "undo-2"))
        self.redo = symbol_only(button("Redo", "Redo it (Ctrl+Shift+Z).", redo, "redo-2"))
        QShortcut(QKeySequence.StandardKey.Undo, self, undo)
        QShortcut(QKeySequence.StandardKey.Redo, self, redo)
        row(small_buttons(self.undo, self.redo, *more), on=self)

    def follow(self, stack: UndoStack[Any]) -> None:
        self.undo.setEnabled(bool(stack.past))
        self.redo.setEnabled(bool(stack.future))


class HistoryButtons(UndoButtons):
    """For a painting, which can be cleared too."""

    def __init__(
        self, step: Callable[[bool], object], clear: Callable[[], object], work: str = "strokes"
    ) -> None:
        clearing = button("Clear", f"Remove all {work} from this picture.", clear, "trash")
        super().__init__(step, symbol_only(clearing))
        self.clear = clearing

    def offer(self, stack: UndoStack[Any], painted: bool) -> None:
        self.follow(stack)
        self.clear.setEnabled(painted)


class BrushTools(QWidget):
    changed = Signal()
    tool_chosen = Signal()

    def __init__(self, brush_help: str, eraser_help: str, width: int) -> None:
        super().__init__()
        self.brush = toggle("Brush", f"{brush_help} (B).", self.changed.emit, "brush")
        self.eraser = toggle("Eraser", f"{eraser_help} (E).", self.changed.emit, "eraser")
        self.hand = toggle(
            "Move",
            "Drag the picture (M). The middle button always does.",
            self.changed.emit,
            "hand",
        )
        group = QButtonGroup(self)
        for tool in (self.brush, self.eraser, self.hand):
            group.addButton(tool)
            tool.setShortcut(tool.text()[0])
        self.brush.setChecked(True)
        group.buttonClicked.connect(self.tool_chosen)
        self.width_box = QSpinBox(minimum=3, maximum=999, singleStep=2, value=width, suffix=" px")
        named(self.width_box, "Brush width", "The width of the brush and the eraser.")
        self.width_box.valueChanged.connect(self.changed)
        row(small_buttons(self.brush, self.eraser, self.hand), self.width_box, on=self)

    def pen_in(self, colour: Colour | None) -> Pen | None:
        if self.eraser.isChecked():
            return Pen(ERASER_COLOUR, self.width_box.value())
        return Pen(colour, self.width_box.value()) if colour and self.brush.isChecked() else None
