"""A micrograph with its crop, and whatever a step draws on it."""

import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QColor, QPainterPath
from PySide6.QtWidgets import QGraphicsPathItem

from sparsegui.arrays import Box
from sparsegui.gui.picture import Picture
from sparsegui.gui.widgets.drawing_view import DrawingView, Pen, Points
from sparsegui.gui.widgets.image_view import MARK, ViewLink
from sparsegui.gui.widgets.region import resizable_box

RULER = Pen(MARK, 2, straight=True)
LEFT_OUT = (150, 150, 165, 130)


class FieldView(DrawingView):
    """What the crop leaves out is shaded. The ruler and cropping suspend the brush."""

    painted = Signal(object)
    ruled = Signal(object)
    cropped = Signal(object)

    def __init__(self, link: ViewLink, name: str) -> None:
        super().__init__(link, name)
        self._brush: Pen | None = None
        self._mode = ""
        self._shade = QGraphicsPathItem()
        self._shade.setBrush(QColor(*LEFT_OUT))
        self._shade.setPen(pg.mkPen(MARK, style=Qt.PenStyle.DashLine))
        self.add(self._shade, 5)
        self.crop_box = resizable_box(self)
        self.crop_box.sigRegionChangeFinished.connect(self._report_crop)
        self.drawn.connect(self._report_line)

    def show_field(self, picture: Picture | None, crop: Box | None = None) -> None:
        self.item.show_picture(picture)
        whole, outside = self.item.boundingRect(), QPainterPath()
        if crop:
            outside.addRect(whole)
            outside.addRect(*crop)
            self.crop_box.maxBounds = QRectF(whole)
            self.crop_box.setPos(crop[:2], finish=False)
            self.crop_box.setSize(crop[2:], finish=False)
        self._shade.setPath(outside)

    def set_brush(self, brush: Pen | None) -> None:
        self._brush = brush
        self.set_mode(self._mode)

    def set_mode(self, mode: str) -> None:
        """`ruler`, `crop`, or nothing."""
        self._mode = mode
        self.crop_box.setVisible(mode == "crop")
        self.set_pen({"ruler": RULER, "crop": None}.get(mode, self._brush))

    def _report_line(self, points: Points) -> None:
        (self.ruled if self._mode == "ruler" else self.painted).emit(points)

    def _report_crop(self) -> None:
        self.cropped.emit(self.crop_box.parentBounds().toRect().getRect())
