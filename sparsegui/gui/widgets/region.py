"""A rectangle on a picture that the user moves and resizes, switched on by a check box."""

from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, QSignalBlocker, QSizeF, Signal
from PySide6.QtWidgets import QCheckBox

from sparsegui.arrays import Box
from sparsegui.gui.dialogs import tip
from sparsegui.gui.widgets.image_view import MARK, ImageView

STARTING_SIDE = 400  # pixels, at most


def resizable_box(view: ImageView) -> Any:
    """A hidden rectangle on the view, with a handle at each corner."""
    pen = pg.mkPen(MARK, width=2)
    box = pg.ROI((0, 0), (1, 1), pen=pen, handlePen=pen, rotatable=False)
    box.handleSize = 9
    for x, y in ((0, 0), (0, 1), (1, 0), (1, 1)):
        box.addScaleHandle((x, y), (1 - x, 1 - y))
    view.add(box, 20)
    box.hide()
    return box


class RegionChoice(QCheckBox):
    changed = Signal()

    def __init__(self, text: str, view: ImageView) -> None:
        super().__init__(text)
        self.setToolTip(tip("Drag the yellow rectangle, and its corners, over the part you want."))
        self._view, self._bounds = view, QRectF()
        self.box = resizable_box(view)
        self.box.sigRegionChangeFinished.connect(lambda: self.changed.emit())
        self.toggled.connect(self._switch)
        self.set_picture_size(0, 0)

    def set_picture_size(self, width: int, height: int) -> None:
        """A new picture switches the region off."""
        self.setChecked(False)
        self.carry_over(width, height, None)

    def carry_over(self, width: int, height: int, box: Box | None) -> None:
        """Show a region on a new picture, without reporting a change."""
        self._bounds = self.box.maxBounds = QRectF(0, 0, width, height)
        self.setEnabled(width > 0)
        if box:
            self.box.setPos(box[:2], finish=False)
            self.box.setSize(box[2:], finish=False)

    def switch_on(self) -> None:
        """For a region that `carry_over` will place."""
        with QSignalBlocker(self):
            self.setChecked(True)
        self.box.show()

    def region(self) -> Box | None:
        """Left, top, width and height in whole pixels."""
        if not self.isChecked():
            return None
        part = self.box.parentBounds().toRect().intersected(self._bounds.toRect())
        return part.left(), part.top(), part.width(), part.height()

    def _switch(self, on: bool) -> None:
        if on:
            shown = self._view.link.shown if not self._view.link.shown.isEmpty() else self._bounds
            size = (shown.size() / 2).boundedTo(QSizeF(STARTING_SIDE, STARTING_SIDE))
            self.box.setPos(shown.center() - QPointF(size.width(), size.height()) / 2, finish=False)
            self.box.setSize(size, finish=False)
        self.box.setVisible(on)
        self.changed.emit()
