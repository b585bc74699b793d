"""A micrograph with its crop, and whatever a step draws on it."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QColor, QPainterPath
from PySide6.QtWidgets import QGraphicsPathItem

from sparsegui import engine
from sparsegui.arrays import Box
from sparsegui.gui.picture import Picture, picture_of, veil_of
from sparsegui.gui.widgets.drawing_view import DrawingView, Pen, Points
from sparsegui.gui.widgets.image_view import MARK, ViewLink
from sparsegui.gui.widgets.picture_item import PictureItem
from sparsegui.gui.widgets.region import resizable_box
from sparsegui.workflows.metal.fields import Field

RULER, LASSO = Pen(MARK, 2, straight=True), Pen(MARK, 0)
PENS = {"ruler": RULER, "crop": None, "include": LASSO, "exclude": LASSO}
LEFT_OUT = (150, 150, 165, 130)


@dataclass(frozen=True)
class ShownField:
    picture: Picture
    shape: tuple[int, int]
    crop: Box
    tagged_size: float | None
    annotations: engine.Annotations
    left_out: Picture | None


def show_field(field: Field) -> ShownField:
    image, veil = field.frame.refreshed().read(), None
    micrograph = engine.prepare_micrograph(image, field.name, field.in_force())
    identity, tagged = field.frame.identify(image), engine.size_in(image.tags)
    picture = replace(picture_of(image), pixel_size=micrograph.pixel_size, identity=identity)
    if micrograph.present is not None:
        strength = np.zeros(micrograph.shape, np.uint8)
        strength[micrograph.window][~micrograph.present] = LEFT_OUT[3]
        veil = veil_of(strength, LEFT_OUT[:3])
    size = tagged[0] if tagged else None
    return ShownField(
        picture, micrograph.shape, micrograph.crop, size, micrograph.annotations, veil
    )


class FieldView(DrawingView):
    """What is left out is shaded. A mode, such as cropping, suspends the brush."""

    painted = Signal(object)
    marked = Signal(str, object)  # the mode, and the points
    cropped = Signal(object)

    def __init__(self, link: ViewLink, name: str) -> None:
        super().__init__(link, name)
        self._brush: Pen | None = None
        self._mode = ""
        self._shade, self.left_out, self.bar = (
            QGraphicsPathItem(),
            PictureItem(),
            pg.PlotCurveItem(),
        )
        self._shade.setBrush(QColor(*LEFT_OUT))
        self._shade.setPen(pg.mkPen(MARK, style=Qt.PenStyle.DashLine))
        self.bar.setPen(pg.mkPen(MARK, width=3))
        for depth, each in enumerate((self.left_out, self._shade, self.bar), 4):
            self.add(each, depth)
        self.crop_box = resizable_box(self)
        self.crop_box.sigRegionChangeFinished.connect(self._report_crop)
        self.drawn.connect(self._report_line)

    def show_field(self, shown: ShownField | None) -> None:
        self.item.show_picture(shown.picture if shown else None)
        self.left_out.show_picture(shown.left_out if shown else None)
        bar = shown and shown.annotations.bar
        self.has_scale_bar = not bar  # which it would hide
        self.bar.setData(*np.transpose([bar.start, bar.end]) if bar else ([], []))
        whole, outside = self.item.boundingRect(), QPainterPath()
        if shown:
            outside.addRect(whole)
            outside.addRect(*shown.crop)
            self.crop_box.maxBounds = QRectF(whole)
            self.crop_box.setPos(shown.crop[:2], finish=False)
            self.crop_box.setSize(shown.crop[2:], finish=False)
        self._shade.setPath(outside)

    def set_brush(self, brush: Pen | None) -> None:
        self._brush = brush
        self.set_mode(self._mode)

    def set_mode(self, mode: str) -> None:
        """One of the PENS, or nothing."""
        self._mode = mode
        self.crop_box.setVisible(mode == "crop")
        self.set_pen(PENS.get(mode, self._brush))

    def _report_line(self, points: Points) -> None:
        if self._mode:
            self.marked.emit(self._mode, points)
        else:
            self.painted.emit(points)

    def _report_crop(self) -> None:
        self.cropped.emit(self.crop_box.parentBounds().toRect().getRect())
