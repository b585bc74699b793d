"""A pad to write one digit on."""

from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from sparsegui.gui.widgets.key_pointer import KeyPointer

PEN = 7


class Pad(QWidget):
    changed = Signal()  # the pen was lifted, or strokes were taken away

    def __init__(self) -> None:
        super().__init__()
        self.strokes: list[list[tuple[float, float]]] = []
        self._down = False
        self.setAccessibleName("Drawing pad")
        self.setCursor(Qt.CursorShape.CrossCursor)
        self.setMinimumSize(140, 140)
        self.pointer = KeyPointer(self)

    def clear(self) -> None:
        self._keep(0)

    def undo(self) -> None:
        self._keep(len(self.strokes) - 1)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._down = True
            self.strokes.append([])
            self.mouseMoveEvent(event)
        elif event.button() == Qt.MouseButton.RightButton:
            self.clear()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._down:
            self.strokes[-1].append((event.position().x(), event.position().y()))
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._down:
            self.mouseMoveEvent(event)
            self._down = False
            self.changed.emit()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillRect(self.rect(), self.palette().base())
            painter.setPen(self.palette().placeholderText().color())
            painter.drawRect(self.rect())
            if not self.strokes:
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, "Write one digit here")
            round_ends = Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap, Qt.PenJoinStyle.RoundJoin
            painter.setPen(QPen(self.palette().text(), PEN, *round_ends))
            for stroke in self.strokes:
                painter.drawPoint(QPointF(*stroke[0]))
                painter.drawPolyline([QPointF(*point) for point in stroke])

    def _keep(self, count: int) -> None:
        self.strokes, self._down = self.strokes[: max(0, count)], False
        self.update()
        self.changed.emit()
