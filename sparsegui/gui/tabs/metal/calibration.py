"""The row above the picture: its pixel size and its crop."""

from dataclasses import replace

from PySide6.QtWidgets import QLineEdit, QWidget

from sparsegui.analysis.metallography.adjustment import SMALLEST_SIDE, drawn_length, microns_in
from sparsegui.arrays import Box
from sparsegui.errors import InputError
from sparsegui.gui import dialogs
from sparsegui.gui.tabs.metal.stage import Stage
from sparsegui.gui.widgets.controls import button, label, named, toggle
from sparsegui.gui.widgets.drawing_view import Points
from sparsegui.gui.widgets.layout import row, small_buttons
from sparsegui.gui.widgets.status import StatusLine

SHORTEST_LINE = 5  # pixels


class Calibration(QWidget):
    def __init__(self, stage: Stage, status: StatusLine) -> None:
        super().__init__()
        self._stage, self._status = stage, status
        how = "Type a size such as 0.5 µm, or leave it empty for the file's."
        self.size_box = named(QLineEdit(), "Pixel size", how)
        self.size_box.setMaximumWidth(self.fontMetrics().averageCharWidth() * 26)
        self.size_box.editingFinished.connect(self._typed)
        self.ruler = toggle(
            "Draw the scale bar",
            "Drag from one end of the scale bar to the other, then say how long it is.",
            lambda: self.set_mode("ruler" if self.ruler.isChecked() else ""),
        )
        self.cropper = toggle(
            "Crop",
            "Drag the corners of the yellow rectangle. The shaded part is left out.",
            lambda: self.set_mode("crop" if self.cropper.isChecked() else ""),
        )
        self.reset = button(
            "Reset", "Take the pixel size from the file, and find the data bar again.", self._reset
        )
        self.to_all = button(
            "Use for all",
            "Give every listed image the size and crop that you set here.",
            self._spread,
        )
        buttons = small_buttons(self.ruler, self.cropper, self.reset, self.to_all)
        row(label("Pixel size"), (self.size_box, 1), buttons, None, on=self)
        for view in stage.views:
            view.ruled.connect(self._ruled)
            view.cropped.connect(self._cropped)
        stage.loaded.connect(self._show)
        stage.changed.connect(self._show)

    def _show(self) -> None:
        adjustment, shown = self._stage.adjustment, self._stage.shown
        own = adjustment.pixel_size
        tagged = f"{shown.tagged_size:.4g} µm (file)" if shown and shown.tagged_size else ""
        self.size_box.setPlaceholderText(tagged or "Unknown")
        if not self.size_box.isModified():
            self.size_box.setText(f"{own:.5g} µm" if own else "")
        for each in (self.reset, self.to_all):
            each.setEnabled(bool(own or adjustment.crop))

    def set_mode(self, mode: str = "") -> None:
        self.ruler.setChecked(mode == "ruler")
        self.cropper.setChecked(mode == "crop")
        for view in self._stage.views:
            view.set_mode(mode)
        if mode == "ruler":
            self._status.show_note("Drag along the scale bar. Zoom in first to be exact.")

    def _typed(self) -> None:
        if self.size_box.isModified():
            self.size_box.setModified(False)
            self._set_size(self.size_box.text().strip())

    def _ruled(self, points: Points) -> None:
        length = drawn_length(points[0], points[-1])
        question = f"The line is {length:.1f} pixels long. How long is that? For example: 20 µm"
        if length >= SHORTEST_LINE:
            self.set_mode("")
            if answer := dialogs.ask_text(self, question):
                self._set_size(answer, length)
        for view in self._stage.views:
            view.wipe()

    def _set_size(self, text: str, pixels: float = 1) -> None:
        try:
            self._adjust(pixel_size=microns_in(text) / pixels if text else None)
        except InputError as error:
            self._show()
            self._status.show_error(str(error))

    def _cropped(self, box: Box) -> None:
        self._adjust(crop=(*box[:2], *(max(side, SMALLEST_SIDE) for side in box[2:])))

    def _reset(self) -> None:
        self._adjust(crop=None, pixel_size=None)

    def _adjust(self, **changes: object) -> None:
        if self._stage.field:
            self._stage.adjust([self._stage.field], **changes)

    def _spread(self) -> None:
        chosen = vars(replace(self._stage.adjustment, picture=None))
        self._stage.adjust(self._stage.fields, **{name: at for name, at in chosen.items() if at})
