"""The rows above the picture: its pixel size, and which parts of it count."""

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QLineEdit, QWidget

from sparsegui.analysis.metallography.adjustment import (
    SMALLEST_SIDE,
    Adjustment,
    drawn_length,
    microns_in,
)
from sparsegui.analysis.metallography.markup import region_of
from sparsegui.arrays import Box
from sparsegui.errors import InputError
from sparsegui.gui import dialogs
from sparsegui.gui.tabs.metal.objectives import ObjectivesButton
from sparsegui.gui.tabs.metal.stage import Stage
from sparsegui.gui.widgets.controls import button, check_box, label, named, symbol_only, toggle
from sparsegui.gui.widgets.drawing_view import Points
from sparsegui.gui.widgets.layout import column, row, small_buttons
from sparsegui.gui.widgets.status import StatusLine
from sparsegui.imaging.identity import FrameKey
from sparsegui.imaging.lengths import length_text
from sparsegui.names import counted, first_and_more
from sparsegui.workflows.metal.fields import Field

SHORTEST_LINE = 5  # pixels
MODES = {
    "ruler": ("Scale bar", "Drag along the scale bar. Zoom in first to be exact.", "ruler"),
    "crop": (
        "Crop",
        "Drag the corners of the yellow rectangle. The shaded part is left out.",
        "crop",
    ),
    "include": (
        "Include",
        "Draw around a part to measure only that. A diagonal gives a rectangle.",
        "",
    ),
    "exclude": (
        "Exclude",
        "Draw around a part to leave it out. A diagonal gives a rectangle.",
        "",
    ),
}


class Calibration(QWidget):
    def __init__(self, stage: Stage, status: StatusLine) -> None:
        super().__init__()
        self._stage, self._status = stage, status
        self._copies: dict[FrameKey, set[FrameKey]] = {}  # where each one's pixel size went
        self.size_box = self._box(
            "Pixel size", "Type a size such as 0.5 µm, or leave it empty for the file's.", 19
        )
        self.size_box.editingFinished.connect(self._typed)
        self.objectives = ObjectivesButton(stage, status, self._set_scale)
        self.modes = {
            mode: toggle(title, how, partial(self._toggled, mode), symbol)
            for mode, (title, how, symbol) in MODES.items()
        }
        symbol_only(self.modes["crop"])
        self.reset = button(
            "Reset",
            "Go back to the file's pixel size and the whole picture.",
            self._reset,
            "rotate-ccw",
        )
        self.to_all = button(
            "Use for all", "Give every listed image what you set on this one.", self._spread
        )
        buttons = small_buttons(*self.modes.values(), symbol_only(self.reset), self.to_all)
        first = row(label("Pixel size"), (self.size_box, 1), self.objectives, buttons, None)
        self.bar_text, self.bar_box = (
            label(),
            self._box("Scale bar", "Type what its label says.", 14),
        )
        self.bar_box.setPlaceholderText("such as 50 µm")
        self.bar_box.editingFinished.connect(self._bar_typed)
        about = "What looks like a drawn scale bar or label is shaded, and not measured."
        self.labels_box = check_box("Leave out the label", about, True, lambda _: None)
        self.labels_box.clicked.connect(lambda on: self._adjust(keep_annotations=not on))
        self._found = row(self.bar_text, self.bar_box, self.labels_box, None)
        column(first, self._found, on=self)
        for view in stage.views:
            view.marked.connect(self._marked)
            view.cropped.connect(self._cropped)
        status.watch(stage.scaler)
        stage.loaded.connect(self._show)
        stage.changed.connect(self._show)
        self._show()

    def set_mode(self, mode: str = "") -> None:
        for name, each in self.modes.items():
            each.setChecked(name == mode)
        for view in self._stage.views:
            view.set_mode(mode)
        if mode:
            self._status.show_note(MODES[mode][1])

    def _box(self, name: str, about: str, characters: int) -> QLineEdit:
        box = named(QLineEdit(), name, about)
        box.setMaximumWidth(self.fontMetrics().averageCharWidth() * characters)
        box.setMinimumWidth(self.fontMetrics().averageCharWidth() * 14)
        return box

    def _show(self) -> None:
        adjustment, shown = self._stage.adjustment, self._stage.shown
        own = adjustment.pixel_size
        tagged = f"{shown.tagged_size:.4g} µm (file)" if shown and shown.tagged_size else ""
        self.size_box.setPlaceholderText(tagged or "Unknown")
        if not self.size_box.isModified():
            self.size_box.setText(f"{own:.5g} µm" if own else "")
        for each in (self.reset, self.to_all):
            each.setEnabled(replace(adjustment, picture=None) != Adjustment())
        if shown:  # or the picture would jump while the next one loads
            bar, size = shown.annotations.bar, own or shown.tagged_size
            labelled = bool(shown.annotations.boxes or adjustment.keep_annotations)
            self.bar_text.setText(
                f"A scale bar of {bar.length:.1f} pixels was found. It stands for" if bar else ""
            )
            if not self.bar_box.isModified():
                self.bar_box.setText(
                    length_text(float(f"{bar.length * size:.3g}")) if bar and size else ""
                )
            self.labels_box.setChecked(not adjustment.keep_annotations)
            for part, wanted in {
                self.bar_text: bar,
                self.bar_box: bar,
                self.labels_box: labelled,
            }.items():
                part.setVisible(bool(wanted))
            self._found.setVisible(bool(bar or labelled))
        elif not self._stage.field:
            self._found.hide()

    def _toggled(self, mode: str) -> None:
        self.set_mode(mode if self.modes[mode].isChecked() else "")

    def _typed(self) -> None:
        if self.size_box.isModified():
            self.size_box.setModified(False)
            self._set_size(self.size_box.text().strip())

    def _bar_typed(self) -> None:
        bar = self._stage.shown and self._stage.shown.annotations.bar
        if self.bar_box.isModified():
            self.bar_box.setModified(False)
            if bar:
                self._set_size(self.bar_box.text().strip(), bar.length)

    def _marked(self, mode: str, points: Points) -> None:
        if mode == "ruler":
            self._ruled(drawn_length(points[0], points[-1]))
        elif region := region_of(points, mode == "include"):
            self.set_mode("")
            self._adjust(regions=(*self._stage.adjustment.regions, region))
        for view in self._stage.views:
            view.wipe()

    def _ruled(self, length: float) -> None:
        question = f"The line is {length:.1f} pixels long. How long is that? For example: 20 µm"
        if length >= SHORTEST_LINE:
            self.set_mode("")
            if answer := dialogs.ask_text(self, question):
                self._set_size(answer, length)

    def _set_size(self, text: str, pixels: float = 1) -> None:
        try:
            self._set_scale(microns_in(text) / pixels if text else None)
        except InputError as error:
            self._show()
            self._status.show_error(str(error))

    def _set_scale(self, size: float | None) -> None:
        def tell(like: list[Field]) -> None:
            self._copies[key] = {each.key for each in like}
            self._status.show_note(
                f"That pixel size was also given to {counted(len(like), 'other image')} of this "
                "folder that had none. If any was taken at another magnification, set its own."
            )

        if not (field := self._stage.field):
            return
        key, former = field.key, field.adjustment.pixel_size
        copies = [
            each
            for each in self._stage.fields
            if each.key in self._copies.get(key, ()) and each.adjustment.pixel_size == former
        ]
        question = (
            f"{counted(len(copies), 'other image')} got this pixel size too. Change it there?"
        )
        if copies and size != former and dialogs.confirm(self, question):
            self._stage.adjust([field, *copies], pixel_size=size)
        else:
            self._stage.set_scale(size, tell)

    def _cropped(self, box: Box) -> None:
        self._adjust(crop=(*box[:2], *(max(side, SMALLEST_SIDE) for side in box[2:])))

    def _reset(self) -> None:
        self._adjust(**_choices(Adjustment()))

    def _adjust(self, **changes: object) -> None:
        if self._stage.field:
            self._stage.adjust([self._stage.field], **changes)

    def _spread(self) -> None:
        chosen, size = _choices(self._stage.adjustment), self._stage.adjustment.pixel_size
        own = [at.name for at in self._stage.fields if at.adjustment.pixel_size not in (None, size)]
        if size and own:
            question = f"Replace the pixel size that you set for {first_and_more(own)} too?"
            chosen["pixel_size"] = dialogs.confirm(self, question) and size
        self._stage.adjust(self._stage.fields, **{name: at for name, at in chosen.items() if at})


def _choices(adjustment: Adjustment) -> dict[str, object]:
    return {name: each for name, each in vars(adjustment).items() if name != "picture"}
