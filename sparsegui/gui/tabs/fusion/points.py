"""Asks the user to click the same spots in two images."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

import pyqtgraph as pg
from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QWidget

from sparsegui import engine
from sparsegui.gui.picture import Picture
from sparsegui.gui.widgets.controls import button, label
from sparsegui.gui.widgets.image_view import MARK, ImageView, ViewLink
from sparsegui.gui.widgets.layout import column, row

Button = QDialogButtonBox.StandardButton
INSTRUCTION = (
    "Click a spot in one image, then the same spot in the other. Two pairs are enough; more, "
    "and far apart, are better. The wheel zooms."
)


class PointsDialog(QDialog):
    def __init__(
        self, parent: QWidget, pictures: Sequence[Picture], pairs: Sequence[engine.PointPair]
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Align by points")
        self._clicks = [click for pair in pairs for click in enumerate(pair)]
        self._marks: list[tuple[ImageView, pg.TargetItem]] = []
        self.views = [ImageView(ViewLink(), f"Image {number}") for number in (1, 2)]
        for side, (view, picture) in enumerate(zip(self.views, pictures, strict=True)):
            view.show_whole(picture)
            view.clicked.connect(partial(self._add, side))
        self._count = label()
        self.buttons = QDialogButtonBox(Button.Ok | Button.Cancel)
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        undo = button("Undo", "Take back the last click.", lambda: self._set(self._clicks[:-1]))
        clear = button("Clear", "Take back all clicks.", lambda: self._set([]))
        for each in (undo, clear):
            each.setAutoDefault(False)
        foot = row(undo, clear, (self._count, 1), self.buttons)
        column(label(INSTRUCTION, wrap=True), (row(*self.views), 1), foot, on=self, margin=8)
        self.resize(parent.window().size() * 0.9)
        self._set(self._clicks)

    def pairs(self) -> list[engine.PointPair]:
        return list(zip(self._points(0), self._points(1), strict=False))

    def _points(self, side: int) -> list[engine.Point]:
        return [point for clicked_side, point in self._clicks if clicked_side == side]

    def _add(self, side: int, x: float, y: float) -> None:
        if self.views[side].item.pixel_at(QPointF(x, y)):
            # A second click on one side corrects the first.
            unpaired = len(self._points(side)) > len(self._points(1 - side))
            kept = self._clicks[:-1] if unpaired else self._clicks
            self._set([*kept, (side, (x - 0.5, y - 0.5))])

    def _set(self, clicks: list[tuple[int, engine.Point]]) -> None:
        self._clicks = clicks
        while self._marks:
            view, mark = self._marks.pop()
            view.box.removeItem(mark)
        for side, view in enumerate(self.views):
            for number, (x, y) in enumerate(self._points(side), 1):
                style = {"color": MARK, "fill": (0, 0, 0, 160), "offset": (12, 0)}
                mark = pg.TargetItem(
                    (x + 0.5, y + 0.5), movable=False, label=str(number), labelOpts=style
                )
                view.add(mark, 5)
                self._marks.append((view, mark))
        count = len(self.pairs())
        self._count.setText(f"Pairs: {count}")
        self.buttons.button(Button.Ok).setEnabled(count != 1)
