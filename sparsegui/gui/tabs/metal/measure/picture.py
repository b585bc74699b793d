"""The measured field: what was found on it, and the tools that correct it and measure by hand."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import Any, cast

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, Signal
from PySide6.QtWidgets import QButtonGroup, QWidget

from sparsegui.analysis.metallography.markup import Correction, Markup, Ruler
from sparsegui.gui import dialogs
from sparsegui.gui.tabs.metal.field_view import LASSO, RULER
from sparsegui.gui.tabs.metal.measure.tasks import MeasuredField
from sparsegui.gui.tabs.metal.session import PaintSession
from sparsegui.gui.tabs.metal.stage import Stage
from sparsegui.gui.widgets.brush_tools import HistoryButtons
from sparsegui.gui.widgets.controls import Legend, drop_down, symbol_only, toggle
from sparsegui.gui.widgets.drawing_view import Points
from sparsegui.gui.widgets.image_view import MARK
from sparsegui.gui.widgets.layout import column, row, small_buttons
from sparsegui.gui.widgets.picture_item import PictureItem
from sparsegui.gui.widgets.status import GIVE_UP, StatusLine
from sparsegui.imaging.colours import DISTINCT

TOOLS = {
    "move": ("Move", "Drag the picture, or click a grain or particle to find it in the table."),
    "cut": ("Add boundary", "Draw a missing boundary, from one side to the other."),
    "join": ("Remove boundary", "Drag from one grain or particle into the other, to join them."),
    "drop": ("Skip", "Click or cross a grain or particle that is not to be measured."),
    "ruler": ("Ruler", "Drag to measure a length. Click the end of one to remove it."),
    "angle": ("Angle", "Drag two lines to measure the angle between them."),
}
SYMBOLS = {
    "move": "hand",
    "cut": "scissors",
    "join": "combine",
    "drop": "ban",
    "ruler": "ruler",
    "angle": "triangle-right",
}
CORRECTING = ("cut", "join", "drop")
PENS = {"move": None, "ruler": RULER, "angle": RULER}
LAYERS = "Result", "With test lines", "Picture only"
CLICK = 6  # screen pixels


class MeasuredPicture(QWidget):
    picked = Signal(int)  # the number of the grain or particle that was clicked
    tool_chosen = Signal()

    def __init__(self, stage: Stage, session: PaintSession, status: StatusLine) -> None:
        super().__init__()
        self._stage, self._session, self._status = stage, session, status
        self.found: MeasuredField | None = None
        self._subject, self._first_arm, self._readings = "", Points(), list[Any]()
        self.view, self.legend, self.outlines = (
            stage.new_view("Measured field"),
            Legend(),
            PictureItem(),
        )
        self.legend.setFixedHeight(self.fontMetrics().lineSpacing() + 2)
        self.lines = pg.PlotCurveItem(connect="pairs", pen=pg.mkPen(DISTINCT[4], width=2))
        self.crossings = pg.ScatterPlotItem(size=5, pen=pg.mkPen("w"), brush=pg.mkBrush("k"))
        self.crossings.setParentItem(self.lines)
        self.rulers = pg.PlotCurveItem(connect="pairs", pen=pg.mkPen(MARK, width=2))
        for depth, each in ((2, self.outlines), (3, self.lines), (8, self.rulers)):
            self.view.add(each, depth)
        self.tools = {
            key: toggle(*words, self._take_tool, SYMBOLS[key]) for key, words in TOOLS.items()
        }
        for key in set(TOOLS) - set(CORRECTING):
            symbol_only(self.tools[key])
        group = QButtonGroup(self)
        for each in self.tools.values():
            group.addButton(each)
        self.tools["move"].setChecked(True)
        self.history = HistoryButtons(
            session.step, self._clear, "corrections, rulers and counted points"
        )
        self.layer_box = drop_down(
            "Overlay", "What is drawn on the picture.", dict(enumerate(LAYERS))
        )
        self.toolbar = row(small_buttons(*self.tools.values()), self.history, None, self.layer_box)
        column((self.view, 1), self.legend, on=self)
        self.layer_box.currentIndexChanged.connect(lambda: self.show_found(self.found))
        self.view.painted.connect(self._drawn)
        self.view.clicked.connect(self._clicked)
        stage.loaded.connect(self._show_markup)

    @property
    def tool(self) -> str:
        return next(key for key, each in self.tools.items() if each.isChecked())

    def set_subject(self, subject: str, correctable: bool) -> None:
        self._subject = subject
        for key in CORRECTING:
            self.tools[key].setVisible(correctable)
        if self.tool in CORRECTING and not correctable:
            self.tools["move"].click()
        self._show_markup()

    def show_found(self, found: MeasuredField | None) -> None:
        self.found, layer = found, LAYERS[self.layer_box.currentIndex()]
        drawn = None if layer == LAYERS[2] else found
        self.view.overlay.show_picture(drawn.tints if drawn else None)
        self.outlines.show_picture(drawn.outlines if drawn else None)
        self.legend.show_entries(drawn.legend if drawn else [])
        # Lines with no crossings are themselves the lengths that were measured.
        lines = (
            drawn.lines
            if drawn and (layer == LAYERS[1] or not len(drawn.lines.crossings))
            else None
        )
        ends = lines.segments.reshape(-1, 2) if lines else np.zeros((0, 2))
        self.lines.setData(ends[:, 0], ends[:, 1], connect="pairs")
        self.crossings.setData(pos=lines.crossings if lines else ends)
        self.view.mark([])

    def point_at(self, number: int) -> None:
        if not self.found or self.found.objects is None:
            return
        rows, columns = (
            np.flatnonzero((self.found.objects == number).any(axis=at)) for at in (1, 0)
        )
        side = int(max(np.ptp(rows), np.ptp(columns))) + 9
        left, top = ((each[0] + each[-1] + 1 - side) / 2 for each in (columns, rows))
        self.view.mark([(left, top, side)])
        if not (shown := self.view.link.shown).contains(
            middle := QPointF(left + side / 2, top + side / 2)
        ):
            shown.moveCenter(middle)
            self.view.link.show(shown)

    def _take_tool(self) -> None:
        self._first_arm = ()
        self.view.wipe()
        self.tool_chosen.emit()
        self.view.set_brush(PENS.get(self.tool, LASSO))
        self._status.show_note("" if self.tool == "move" else TOOLS[self.tool][1])

    def _clicked(self, x: float, y: float) -> None:
        objects = self.found.objects if self.found else None
        if objects is not None and 0 <= y < objects.shape[0] and 0 <= x < objects.shape[1]:
            self.picked.emit(int(objects[int(y), int(x)]))

    def _drawn(self, points: Points) -> None:
        markup, ends, near = (
            self._session.markup,
            (points[0], points[-1]),
            CLICK * self.view.box.viewPixelSize()[0],
        )
        if self.tool in CORRECTING:
            stroke = Correction(self._subject, cast(Any, self.tool), points)
            self._keep(replace(markup, corrections=(*markup.corrections, stroke)))
        elif math.dist(*ends) < near / 2:
            rest = tuple(
                each
                for each in markup.rulers
                if min(math.dist(at, ends[0]) for at in each.points) > near
            )
            if rest != markup.rulers:
                self._keep(replace(markup, rulers=rest))
        elif self.tool == "angle" and not self._first_arm:
            self._first_arm = ends
            return
        else:
            self._keep(replace(markup, rulers=(*markup.rulers, Ruler((*self._first_arm, *ends)))))
        self._first_arm = ()
        self.view.wipe()

    def _keep(self, markup: Markup) -> None:
        if not ((field := self._stage.field) and self._stage.shown):
            return
        held_back = field.key in self._session.markups and not self._session.markup
        if not held_back or dialogs.confirm(
            self, GIVE_UP.format(field.name, "corrections and rulers")
        ):
            self._session.mark({field.key: markup})

    def _clear(self) -> None:
        self._keep(replace(self._session.markup.without(self._subject), rulers=()))

    def _show_markup(self) -> None:
        markup, shown = self._session.markup.about(self._subject), self._stage.shown
        self._first_arm = ()
        self.view.wipe()
        self.history.offer(self._session.history, bool(markup))
        while self._readings:
            self.view.box.removeItem(self._readings.pop())
        ends = np.reshape([at for each in markup.rulers for at in each.points], (-1, 2))
        self.rulers.setData(ends[:, 0], ends[:, 1], connect="pairs")
        for ruler in markup.rulers:
            reading = ruler.reading(shown.picture.pixel_size if shown else None)
            self._readings.append(pg.TextItem(reading, "w", anchor=(0.5, 1), fill=(0, 0, 0, 170)))
            self._readings[-1].setPos(*np.mean(ruler.points, axis=0))
            self.view.add(self._readings[-1], 9)
