"""A page with a box round each digit, where the keyboard steps through them and corrects."""

from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QPainter

from sparsegui.analysis.digits.page.reading import Place, Reading
from sparsegui.gui.widgets.image_view import MARK, ImageView, ViewLink
from sparsegui.gui.widgets.key_pointer import ARROWS
from sparsegui.imaging.colours import DISTINCT

Key = Qt.Key
SURE, DOUBTFUL, CHECKED = DISTINCT[1], DISTINCT[5], DISTINCT[2]
READABLE = 11  # screen pixels: lower boxes get no caption
KEYS = (
    "Type a digit to correct, Enter to accept, Delete to remove, F2 for several digits. "
    "← → step, ↓ ↑ jump between doubtful ones, and Page Down turns the page."
)


class Boxes(pg.GraphicsObject):
    def __init__(self) -> None:
        super().__init__()
        self.reading = Reading()
        self.place: Place | None = None

    def boundingRect(self) -> QRectF:
        return QRectF(-1e5, -1e5, 1e6, 1e6)

    def paint(self, painter: QPainter, *_: Any) -> None:
        to_screen = painter.transform()
        painter.resetTransform()  # so that lines and captions keep their size
        for place, symbol in self.reading.symbols():
            box = to_screen.mapRect(QRectF(*symbol.box)).adjusted(-2, -2, 2, 2)
            colour = CHECKED if symbol.checked else DOUBTFUL if symbol.flagged else SURE
            if place == self.place:
                painter.fillRect(box, QColor(*MARK, 110))
            painter.setPen(pg.mkPen(colour, width=3 if symbol.open or place == self.place else 1))
            painter.drawRect(box)
            if box.height() >= READABLE or place == self.place:
                text = (symbol.text or "×") + ("?" if symbol.open else "")
                tag = QRectF(painter.fontMetrics().boundingRect(text)).adjusted(-2, 1, 2, -1)
                tag.moveBottomLeft(box.topLeft())
                painter.fillRect(tag, QColor(*colour))
                painter.setPen(QColor("white"))
                painter.drawText(tag, Qt.AlignmentFlag.AlignCenter, text)


class ReviewView(ImageView):
    """`typed` gives the text for the chosen digit; None asks to accept it as it is."""

    typed = Signal(object)
    edit_asked = Signal()
    stepped = Signal(int, bool)  # the direction, and whether to stop only at doubtful digits
    paged = Signal(int)
    picked = Signal(object)

    def __init__(self) -> None:
        super().__init__(ViewLink(), "Page")
        self.boxes = Boxes()
        self.add(self.boxes, 5)
        self.pointer.roams = False
        self.setAccessibleDescription(KEYS)
        self.clicked.connect(self._pick)

    def show_reading(self, reading: Reading, place: Place | None) -> None:
        self.boxes.reading, self.boxes.place = reading, place
        self.boxes.update()
        shown = self.box.viewRect()
        if place and not shown.contains(box := QRectF(*reading[place].box)):
            self.link.show(shown.translated(box.center() - shown.center()))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, text = Key(event.key()), event.text()
        if len(text) == 1 and text in "0123456789":
            self.typed.emit(text)
        elif key in (Key.Key_Return, Key.Key_Enter):
            self.typed.emit(None)
        elif key in (Key.Key_Delete, Key.Key_Backspace):
            self.typed.emit("")
        elif key == Key.Key_F2:
            self.edit_asked.emit()
        elif key in (Key.Key_PageUp, Key.Key_PageDown):
            self.paged.emit(1 if key == Key.Key_PageDown else -1)
        elif key in ARROWS and not event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.stepped.emit(sum(ARROWS[key]), bool(ARROWS[key][1]))
        else:
            super().keyPressEvent(event)

    def _pick(self, x: float, y: float) -> None:
        boxes = {place: QRectF(*symbol.box) for place, symbol in self.boxes.reading.symbols()}
        distances = {
            place: (box.center() - QPointF(x, y)).manhattanLength()
            for place, box in boxes.items()
            if box.adjusted(-3, -3, 3, 3).contains(x, y)
        }
        if distances:
            self.picked.emit(min(distances, key=distances.__getitem__))
