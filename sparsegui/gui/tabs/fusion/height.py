"""The page with a focus stack's depth or height map, and its profile along a line."""

from dataclasses import dataclass
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from sparsegui import engine
from sparsegui.errors import InputError
from sparsegui.gui.forms import SettingsForm
from sparsegui.gui.jobs import JobRunner
from sparsegui.gui.picture import Picture
from sparsegui.gui.tabs.fusion import tasks
from sparsegui.gui.tabs.fusion.tasks import Fused
from sparsegui.gui.widgets.charts import CurveChart, Series
from sparsegui.gui.widgets.controls import button, hint, label
from sparsegui.gui.widgets.image_view import ViewLink
from sparsegui.gui.widgets.layout import column, row, splitter
from sparsegui.gui.widgets.line_view import Ends, LineView
from sparsegui.imaging.colours import DISTINCT
from sparsegui.settings import Settings, setting
from sparsegui.tables import shown

HINT = "Drag on either picture to draw a line, or drag its handles. The profile starts at the dot."
NO_STEP = "Give the step for heights in µm."
MARGIN = 0.1  # of the width, beside the first line


@dataclass(frozen=True)
class HeightSettings(Settings):
    step: float | None = setting(
        None,
        "Step between frames, µm",
        "How far the focus moved from each frame to the next. The steps must be equal.",
        bounds=(1e-4, 1e6),
        unset="not known",
    )


class HeightPage(QWidget):
    """The map is made only while the page is in sight. `line` is the user's, if there is one."""

    save_asked = Signal(float)  # with this step

    def __init__(self, link: ViewLink) -> None:
        super().__init__()
        self.line: Ends | None = None
        self._fused: Fused | None = None
        self._stale = False
        self.runner, self.form = JobRunner(self), SettingsForm(HeightSettings)
        self.form.editors["step"].setFixedWidth(self.fontMetrics().averageCharWidth() * 26)
        self.result_view, self.view = LineView(link, "Fused picture"), LineView(link, "Height map")
        self.chart, self.summary = CurveChart("Profile", "Distance"), label()
        self.save_button = button(
            "Save height map…",
            "Save the heights in µm, as a TIFF.",
            lambda: self.save_asked.emit(self.step()),
        )
        pictures = splitter((self.result_view, 1), (self.view, 1))
        above = row(self.form, (self.summary, 1), self.save_button)
        column(above, (pictures, 5), (self.chart, 2), hint(HINT), on=self)
        self.form.changed.connect(self._update)
        for view in (self.result_view, self.view):
            view.dragged.connect(self.set_line)

    def step(self) -> float | None:
        """In µm: the user's, or else the file's."""
        return self.form.last_valid().step or self._stated_step()

    def record(self) -> dict[str, Any]:
        """What the profile depends on, besides the result."""
        return {"profile": {"line": self._line_shown(), "step_um": self.step()}}

    def forget(self) -> None:
        """What was true of another stack."""
        self.form.set_value(HeightSettings())
        self.set_line(None)

    def show_result(self, fused: Fused | None) -> None:
        self._fused = fused if fused and fused.has_depth else None
        self.result_view.item.show_picture(self._fused.picture if self._fused else None)
        stated = self._stated_step()
        hint = f"{stated:g}, from the file" if stated else "Not known"
        self.form.editors["step"].setPlaceholderText(hint)
        self._update()

    def set_line(self, line: Ends | None) -> None:
        self.line, picture = line, self.view.item.picture
        for view in (self.result_view, self.view):
            view.show_line(self._line_shown())
        if not (picture and picture.measured and (line := self._line_shown())):
            self.chart.show_series([])
            return
        unit, across = picture.measured.tags.unit, "µm" if picture.pixel_size else "px"
        distances, heights = engine.profile_along(picture.values, line, picture.pixel_size)
        title = f"Height, {unit}" if unit == "µm" else f"Depth, {unit}"
        self.chart.set_positions(f"Distance, {across}", 0, distances[1])
        self.chart.show_series([Series(title, heights, DISTINCT[1])], distances)
        length, rise = shown(float(distances[-1])), shown(float(heights.max() - heights.min()))
        found = f"The line is {length} {across} long, and spans {rise} {unit}."
        self.summary.setText(found if unit == "µm" else f"{found} {NO_STEP}")

    def showEvent(self, event: QShowEvent) -> None:
        if self._stale:
            self._update()

    def _stated_step(self) -> float | None:
        return self._fused.files.stated_step if self._fused else None

    def _line_shown(self) -> Ends | None:
        """Across the middle, unless the user's lies on this picture."""
        if not (picture := self.view.item.picture):
            return None
        height, width = picture.values.shape
        if self.line and all(0 <= x < width and 0 <= y < height for x, y in self.line):
            return self.line
        return (round(MARGIN * width), height // 2), (round((1 - MARGIN) * width), height // 2)

    def _update(self) -> None:
        self.runner.cancel()
        self.save_button.setEnabled(False)
        self._stale = not self.isVisible()
        if self._stale or not self._fused:
            self._show(None)
            return
        try:
            step = self.form.value().step or self._stated_step()
        except InputError as error:
            self._show(None)
            self.summary.setText(str(error))
            return
        self.save_button.setEnabled(step is not None)
        self.runner.run(partial(tasks.depth_picture, self._fused, step), self._show)

    def _show(self, picture: Picture | None) -> None:
        self.view.item.show_picture(picture)
        self.summary.clear()
        self.set_line(self.line)
