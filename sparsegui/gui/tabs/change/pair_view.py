"""Two pictures on one grid: split, blinking or side by side, with the regions drawn on them."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QRectF, QTimer, Signal
from PySide6.QtWidgets import QTabBar, QWidget

from sparsegui.arrays import Box
from sparsegui.gui.picture import Picture
from sparsegui.gui.widgets.controls import check_box, label, named
from sparsegui.gui.widgets.image_view import ImageView, SplitView, ViewLink
from sparsegui.gui.widgets.layout import column, row
from sparsegui.gui.widgets.picture_item import PictureItem
from sparsegui.imaging.colours import CHANGED

WAYS = SPLIT, BLINK, BESIDE = "Split", "Blink", "Side by side"
BLINK_MS = 500
MOST_NUMBERED = 99
SURROUNDINGS, LEAST_SHOWN = 3, 120  # times a region's size, and pixels


@dataclass(frozen=True)
class Pair:
    """`after` is None until it has been laid on `before`. `veil` covers what was not compared."""

    names: Sequence[str]
    before: Picture
    after: Picture | None = None
    outlines: Picture | None = None
    veil: Picture | None = None
    boxes: Sequence[Box] = ()


class PairView(QWidget):
    clicked = Signal(float, float)

    def __init__(self) -> None:
        super().__init__()
        self.pair: Pair | None = None
        self.link, self._second_shown = ViewLink(), False
        self.main, self.beside = SplitView(self.link, "A and B"), ImageView(self.link, "B")
        self.ways = named(QTabBar(documentMode=True, expanding=False, drawBase=False), "View")
        for title in WAYS:
            self.ways.addTab(title)
        self.marks_box = check_box("Outlines", "Draw the regions.", True, lambda _: self._mark())
        self.captions = label(), label()
        self._veils = {view: PictureItem() for view in (self.main, self.beside)}
        self._numbers: list[tuple[ImageView, pg.TextItem]] = []
        for view, veil in self._veils.items():
            view.add(veil, 0.7)
            view.clicked.connect(self.clicked)
        self.timer = QTimer(self, interval=BLINK_MS)
        self.timer.timeout.connect(self._blink)
        self.ways.currentChanged.connect(lambda: self._arrange())
        self.main.line.sigPositionChanged.connect(lambda: self._cut())
        views, captions = (self.main, 1), ((each, 1) for each in self.captions)
        top = row(self.ways, None, self.marks_box)
        column(top, row(*captions), (row(views, (self.beside, 1)), 1), on=self)
        self.show_pair(None)

    @property
    def way(self) -> str:
        return WAYS[self.ways.currentIndex()] if self.pair and self.pair.after else ""

    def show_pair(self, pair: Pair | None) -> None:
        self.pair = pair
        self.main.left.show_picture(pair.before if pair else None)
        for view, veil in self._veils.items():
            view.item.show_picture(pair.after if pair else None)
            veil.show_picture(pair.veil if pair else None)
        if pair and self.link.set_scene(shape := pair.before.values.shape):
            self.main.line.setValue(shape[1] / 2)
        self.link.mark([])
        self._mark()
        self._arrange()

    def go_to(self, box: Box, zoom: bool = True) -> None:
        """Frame a region, with the split through its middle."""
        middle, side = QRectF(*box).center(), max(box[2:]) + 12
        self.link.mark([(middle.x() - side / 2, middle.y() - side / 2, side)])
        if zoom and self.pair:
            whole = self.pair.before.values.shape[1::-1]
            sides = (min(max(SURROUNDINGS * side, LEAST_SHOWN), most) for most in whole)
            (around := QRectF(0, 0, *sides)).moveCenter(middle)
            self.link.show(around)
            self.main.line.setValue(middle.x())

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Show, QEvent.Type.Hide):
            self._arrange()
        return super().event(event)

    def _arrange(self) -> None:
        self.main.line.setVisible(self.way == SPLIT)
        self.beside.setVisible(self.way == BESIDE)
        if self.way == BLINK and self.isVisible():
            self.timer.start()
        else:
            self.timer.stop()
        self._cut()

    def _blink(self) -> None:
        self._second_shown = not self._second_shown
        self._cut()

    def _cut(self) -> None:
        """A lies on B, and shows as far as the cut."""
        second = self.way == BLINK and self._second_shown
        edge = -math.inf if second else math.inf
        self.main.left.cut_at(self.main.line.value() if self.way == SPLIT else edge)
        names = self.pair.names if self.pair else ()
        texts = [f"{letter}: {name}" for letter, name in zip("AB", names, strict=False)] + ["", ""]
        self.captions[0].setText(texts[second])
        self.captions[1].setText(texts[1] if self.way in (SPLIT, BESIDE) else "")

    def _mark(self) -> None:
        pair = self.pair if self.marks_box.isChecked() else None
        for view, number in self._numbers:
            view.box.removeItem(number)
        self._numbers = []
        for view in self._veils:
            view.overlay.show_picture(pair.outlines if pair else None)
            for count, (left, top, *_) in enumerate(pair.boxes[:MOST_NUMBERED] if pair else (), 1):
                number = pg.TextItem(str(count), "k", anchor=(1, 1), fill=CHANGED)
                number.textItem.document().setDocumentMargin(1)
                number.setPos(left, top)
                view.add(number, 3)
                self._numbers.append((view, number))
