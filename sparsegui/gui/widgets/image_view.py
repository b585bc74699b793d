"""Views of pictures that zoom and pan together and tell the pixel under the pointer."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QLineF, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QPainter, QPainterPath, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QGraphicsPathItem

from sparsegui.gui.look import Look
from sparsegui.gui.picture import Picture
from sparsegui.gui.widgets.controls import draw_hint
from sparsegui.gui.widgets.display_button import DisplayButton
from sparsegui.gui.widgets.key_pointer import ARROWS, KeyPointer
from sparsegui.gui.widgets.legends import draw_colour_bar, draw_scale_bar
from sparsegui.gui.widgets.picture_item import PictureItem
from sparsegui.imaging.channels import Channel
from sparsegui.imaging.lengths import UNITS, unit_for

ZOOM_STEP = 1.5
MOST_LISTED = 6  # channels under the pointer
MARK = (240, 228, 66)
RING = 30  # screen pixels
ZOOM_KEYS = {"+": ZOOM_STEP, "=": ZOOM_STEP, "-": 1 / ZOOM_STEP}


class ViewLink:
    """The part of the scene that a group of views shows."""

    def __init__(self) -> None:
        self.views: list[ImageView] = []
        self.readout: Callable[[QPointF], str] | None = None  # overrules what the views would say
        self._whole = self._shown = QRectF(0, 0, 1, 1)

    def set_scene(self, shape: Sequence[int]) -> bool:
        """Fit a scene if its shape is new, and say if it is. Otherwise the user's zoom stays."""
        whole = QRectF(0, 0, shape[1], shape[0])
        if new := whole != self._whole:
            self._whole = whole
            for view in self.views:
                view.set_looks({})
            self.fit()
        return new

    @property
    def shown(self) -> QRectF:
        return self._shown.intersected(self._whole)

    def fit(self) -> None:
        self.show(self._whole)

    def zoom(self, factor: float) -> None:
        zoomed = QRectF(QPointF(), self._shown.size() / factor)
        zoomed.moveCenter(self._shown.center())
        self.show(zoomed)

    def mark(self, squares: Sequence[tuple[float, float, float]], ring: bool = False) -> None:
        """With a `ring`, even the smallest is easy to find."""
        middles = [(left + side / 2, top + side / 2) for left, top, side in squares if ring]
        for view in self.views:
            view.mark(squares)
            view.ring.setData(pos=middles)

    def show(self, part: QRectF | None = None) -> None:
        self._shown = self._shown if part is None else part
        for view in self.views:
            view.box.setRange(self._shown, padding=0)
            view.box.updateMatrix()  # left until it paints, this would make it paint twice


class ImageView(pg.GraphicsView):
    """`item` is the picture and `overlay` lies on it. Positions are in the scene's pixels."""

    clicked = Signal(float, float)
    pointed = Signal(float, float)
    hovered = Signal(str)
    focused = Signal()
    toggled = Signal()  # shown or hidden, or it has got or lost its picture
    display_asked = Signal()
    display_changed = Signal()  # the picture, or how it looks
    hint = ""  # shown while it has no picture

    def __init__(self, link: ViewLink, name: str) -> None:
        super().__init__(background=None)
        self.link, self.has_scale_bar = link, True
        self.looks: Mapping[Hashable, Look] = {}  # those that the user has set, by kind of picture
        self._pictures: list[PictureItem] = []
        self._widest: dict[Hashable, Look] = {}
        self._display_button = DisplayButton(self)
        self._display_button.clicked.connect(self.display_asked)
        self.setAccessibleName(name)
        self.setMinimumSize(80, 60)
        self.setAcceptDrops(False)  # they are the window's
        self.box = pg.ViewBox(lockAspect=True, invertY=True, enableMenu=False)
        self.box.setBackgroundColor((128, 128, 128, 40))
        self.box.setLimits(minXRange=4, minYRange=4, maxXRange=1e6, maxYRange=1e6)
        self.setCentralItem(self.box)
        self.item, self.overlay, self._mark = PictureItem(), PictureItem(), QGraphicsPathItem()
        self._mark.setPen(pg.mkPen(MARK, width=2))
        self.ring = pg.ScatterPlotItem(size=RING, pen=pg.mkPen(MARK, width=1.5), brush=None)
        for depth, each in enumerate((self.item, self.overlay, self._mark, self.ring)):
            self.add(each, depth)
        self._adjusts(self.item)
        link.views.append(self)
        self.box.sigRangeChanged.connect(lambda: self.box.update())  # for the scale bar
        self.pointer = KeyPointer(self, self._handles, self._pan)
        self.box.sigRangeChangedManually.connect(lambda: link.show(self.box.viewRect()))
        self.box.sigResized.connect(lambda: link.show())
        self.scene().sigMouseMoved.connect(self._hover)
        self.scene().sigMouseClicked.connect(self._click)

    def add(self, item: Any, depth: float) -> None:
        self.box.addItem(item, ignoreBounds=True)
        item.setZValue(depth)

    @property
    def subject(self) -> PictureItem | None:
        """The item whose picture the Display panel sets."""
        return next((at for at in self._pictures if at.picture and at.picture.measured), None)

    def set_looks(self, looks: Mapping[Hashable, Look]) -> None:
        pictures = [item.picture for item in self._pictures if item.picture]
        steadied = dict(filter(None, map(self._steadied, pictures)))
        self.looks, kinds = looks, set()
        for item in self._pictures:
            item.look = None
            if item.picture and (measured := item.picture.measured):
                kinds.add(measured.kind)
                item.look = looks.get(measured.kind) or steadied.get(measured.look, measured.look)
        if bool(kinds) == self._display_button.isHidden():
            self._display_button.setVisible(bool(kinds))
            self.toggled.emit()
        self._display_button.mark(bool(kinds & set(looks)))
        self.viewport().update()
        self.display_changed.emit()

    def show_whole(self, picture: Picture | None) -> None:
        """A picture that is the scene of all linked views."""
        self.item.show_picture(picture)
        if picture:
            self.link.set_scene(picture.values.shape)

    def mark(self, squares: Iterable[tuple[float, float, float]]) -> None:
        """Outline the squares with these lefts, tops and sides."""
        outline = QPainterPath()
        for left, top, side in squares:
            outline.addRect(left, top, side, side)
        self._mark.setPath(outline)

    def show_actual_size(self) -> None:
        part = QRectF(QPointF(), self.box.size() * self.devicePixelRatioF())
        part.moveCenter(self.box.viewRect().center())
        self.link.show(part)

    def describe(self, point: QPointF) -> str:
        return describe_pixel(self.item, point)

    def drawForeground(self, painter: QPainter, _: QRectF) -> None:
        if not ((item := self.subject) and item.picture and item.picture.measured and item.look):
            return
        room = self.box.sceneBoundingRect()
        painter.setFont(self.font())
        if item.look.palette:
            draw_colour_bar(painter, room, item.look, item.picture.measured.tags)
        if self.has_scale_bar and (size := item.picture.pixel_size):
            across = item.sceneTransform().inverted()[0].map(QLineF(0, 0, 1, 0))
            draw_scale_bar(painter, room, math.hypot(across.dx() * size[0], across.dy() * size[1]))

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self.hint and not self.item.picture:
            draw_hint(self.viewport(), self.hint)

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if button := vars(self).get("_display_button"):
            button.move(self.width() - button.width() - 4, 4)

    def sizeHint(self) -> QSize:
        return self.minimumSize()  # layouts then share out the room, and scroll only if they must

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Plain arrows go to the `pointer`, and so these are with Ctrl."""
        if step := ARROWS.get(Qt.Key(event.key())):
            self._pan(QPointF(*step) * self.width() / 10)
        elif event.text() in ZOOM_KEYS:
            self.link.zoom(ZOOM_KEYS[event.text()])
        elif event.key() == Qt.Key.Key_Home:
            self.link.fit()
        else:
            event.ignore()

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Show, QEvent.Type.Hide):
            self.toggled.emit()
        elif event.type() == QEvent.Type.PaletteChange:
            self.setBackground(self.palette().window().color())
        elif event.type() == QEvent.Type.FocusIn and self.subject:
            self.focused.emit()
        return super().event(event)

    def leaveEvent(self, event: QEvent) -> None:
        super().leaveEvent(event)
        self.hovered.emit("")

    def _adjusts(self, item: PictureItem) -> None:
        self._pictures.append(item)
        item.changed.connect(lambda: self.set_looks(self.looks))

    def _steadied(self, picture: Picture) -> tuple[Look, Look] | None:
        """The planes of one file share the widest range yet seen, so that a dim one looks dim."""
        if not (picture.identity.sha256 and (measured := picture.measured)):
            return None
        key = picture.identity.sha256, measured.kind
        self._widest = {key: measured.look.widened(self._widest.get(key, measured.look))}
        return measured.look, self._widest[key]

    def _pan(self, step: QPointF) -> None:
        """By screen pixels."""
        shown = self.box.viewRect()
        self.link.show(shown.translated(step * shown.width() / self.box.width()))

    def _handles(self) -> list[QPointF]:
        """Where on the screen each visible rectangle and line can be taken hold of."""
        room, places = QRectF(self.rect()), []
        for item in self.box.childGroup.childItems():
            if isinstance(item, pg.ROI) and item.isVisible():
                places += [handle.scenePos() for handle in item.getHandles()]
                places.append(item.sceneBoundingRect().intersected(room).center())
            elif isinstance(item, pg.InfiniteLine) and item.isVisible():
                places.append(QPointF(item.scenePos().x(), room.height() / 4))
        return [place for place in places if room.adjusted(-2, -2, 2, 2).contains(place)]

    def _hover(self, position: QPointF) -> None:
        point = self.box.mapSceneToView(position)
        self.hovered.emit((self.link.readout and self.link.readout(point)) or self.describe(point))
        self.pointed.emit(point.x(), point.y())

    def _click(self, event: Any) -> None:
        if event.double():
            self.link.fit()
        elif event.button() == Qt.MouseButton.LeftButton:
            point = self.box.mapSceneToView(event.scenePos())
            self.clicked.emit(point.x(), point.y())


class SplitView(ImageView):
    """`left` shows left of a line that the user drags, and `item`, on `ground`, right of it."""

    def __init__(self, link: ViewLink, name: str) -> None:
        super().__init__(link, name)
        self.left, self.ground = PictureItem(), PictureItem()
        self.add(self.ground, -1)
        self.line = pg.InfiniteLine(movable=True, pen=pg.mkPen(MARK, width=3))
        self.line.setHoverPen(pg.mkPen("w", width=5))
        self.line.addMarker("<|>", size=14)
        self.line.setCursor(Qt.CursorShape.SplitHCursor)
        self.add(self.left, 0.5)
        self.add(self.line, 30)
        for item in (self.left, self.ground):
            self._adjusts(item)
        self.line.sigPositionChanged.connect(lambda: self.left.cut_at(self.line.value()))
        self.box.sigRangeChanged.connect(self._keep_line_in_sight)

    def describe(self, point: QPointF) -> str:
        items = self.left, self.item, self.ground
        return next(filter(None, (describe_pixel(each, point) for each in items)), "")

    def _keep_line_in_sight(self) -> None:
        shown = self.box.viewRect()
        if not shown.left() < self.line.value() < shown.right():
            self.line.setValue(shown.center().x())


def describe_pixel(item: PictureItem, point: QPointF) -> str:
    pixel = item.pixel_at(point)
    if pixel is None or item.picture is None:
        return ""
    x, y = pixel
    place = f"x {x}, y {y}"
    if size := item.picture.pixel_size:
        microns = UNITS[unit := unit_for(50 * size[0])]
        digits = max(0, 1 - math.floor(math.log10(size[0] / microns)))
        place += f" ({x * size[0] / microns:.{digits}f}, {y * size[1] / microns:.{digits}f} {unit})"
    if not (measured := item.picture.measured):
        return f"{place}:  " + ", ".join(f"{at:g}" for at in np.ravel(item.picture.values[y, x]))
    if measured.opacity is not None and not measured.opacity[y, x]:
        return f"{place}:  no data"
    tags, bands = measured.tags, (item.look or measured.look).bands
    texts = []
    for number, value in enumerate(measured.values[y, x].tolist()):
        own = tags.channels[number] if tags.channels else Channel()
        unit = (own.scale and own.scale.unit) or ""
        if bands[number].on:
            texts.append(f"{own.name} {tags.scale_of(number).of(value):g} {unit}".strip())
    listed = ", ".join(texts[:MOST_LISTED]) + (", …" if len(texts) > MOST_LISTED else "")
    return f"{place}:  {listed} {tags.unit or ''}".rstrip()
