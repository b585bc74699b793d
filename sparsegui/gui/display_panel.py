"""The panel that sets how the chosen view shows its picture."""

import html
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QDockWidget, QLineEdit, QListWidgetItem, QWidget

from sparsegui.files.numbers import number_in
from sparsegui.gui import dialogs
from sparsegui.gui.look import PALETTES, Band, Look, auto_range
from sparsegui.gui.picture import Measured
from sparsegui.gui.widgets.controls import (
    NameList,
    button,
    check_box,
    drop_down,
    hint,
    label,
    named,
    swatch,
)
from sparsegui.gui.widgets.histogram import Histogram
from sparsegui.gui.widgets.image_view import ImageView
from sparsegui.gui.widgets.layout import MARGIN, column, row, scrolling, small_buttons
from sparsegui.imaging.scanners import CT_WINDOWS

NOTE = "This changes only what you see, and nothing that is measured or saved."
LARGEST = 1e30
CHECKED, UNCHECKED = Qt.CheckState.Checked, Qt.CheckState.Unchecked


class DisplayPanel(QDockWidget):
    """Numbers in it are in the picture's unit."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__("Display", parent)
        self.view: ImageView | None = None
        self.name, self.histogram = label(), Histogram()
        self.black = named(QLineEdit(), "Black", "The value that is shown darkest.")
        self.white = named(QLineEdit(), "White", "The value that is shown brightest.")
        self.auto_button = button(
            "Auto", "Stretch the contrast to the picture's own range.", self._auto
        )
        self.reset_button = button(
            "Reset", "Show the picture as it opened.", lambda: self._set(None)
        )
        self.windows = drop_down(
            "Window", "The file's own black and white, or a usual pair for CT."
        )
        self.channels = NameList("Channels")
        self.colour_button = button("Colour…", "Choose this channel's colour.", self._ask_colour)
        self.palettes = drop_down("Palette", "Colours for the values of one channel.", PALETTES)
        self.scale_bar = check_box(
            "Scale bar", "Where the pixel size is known.", True, self._show_scale_bar
        )
        self.linked = check_box(
            "The views beside it too",
            "Those that show the same kind of picture.",
            True,
            lambda _: None,
        )
        self._controls = column(
            self.histogram,
            row(label("Black"), (self.black, 1), label("White"), (self.white, 1)),
            small_buttons(self.auto_button, self.reset_button),
            self.windows,
            self.channels,
            self.colour_button,
            row(label("Palette"), (self.palettes, 1)),
            self.scale_bar,
            self.linked,
            None,
        )
        self.setWidget(scrolling(column(self.name, (self._controls, 1), hint(NOTE), margin=MARGIN)))
        self.setMinimumWidth(self.fontMetrics().averageCharWidth() * 38)
        self.histogram.dragged.connect(self._set_range)
        for box in (self.black, self.white):
            box.editingFinished.connect(self._take_numbers)
        self.windows.activated.connect(self._choose_window)
        self.channels.currentRowChanged.connect(lambda: self._show())
        self.channels.itemChanged.connect(self._switch)
        self.palettes.activated.connect(self._choose_palette)

    def follow(self, view: ImageView | None) -> None:
        if self.view:
            self.view.display_changed.disconnect(self._show)
        self.view = view
        if view:
            view.display_changed.connect(self._show)
        self._show()

    def _now(self) -> tuple[Measured, Look] | None:
        item = self.view.subject if self.view else None
        if item and item.picture and item.picture.measured and item.look:
            return item.picture.measured, item.look
        return None

    def _show(self) -> None:
        now = self._now()
        self.name.setText(
            self.view.accessibleName() if self.view and now else "No picture is on show."
        )
        self._controls.setEnabled(now is not None)
        if not (now and self.view):
            return
        measured, look = now
        self._show_channels(look)
        scale = measured.tags.scale_of(number := self.channels.currentRow())
        black, white = map(scale.of, (look.bands[number].black, look.bands[number].white))
        sample, unit = measured.sample[:, self._chosen(measured)].ravel(), scale.unit
        whole = sample.dtype.kind != "f" and abs(scale.slope) == 1
        self.histogram.show_values(scale.of(sample.astype(float)), whole, black, white)
        self.histogram.plotItem.setLabel("bottom", html.escape(unit) if unit else None)
        self.histogram.plotItem.showLabel("bottom", bool(unit))
        for box, value in ((self.black, black), (self.white, white)):
            box.setText(f"{value:.0f}" if whole else f"{value:.5g}")
        own = [*map(scale.of, measured.tags.window or ())]
        windows = ({"The file's window": own} if own else {}) | dict(
            CT_WINDOWS if unit == "HU" else {}
        )
        self.windows.clear()
        for title, ends in {"Choose a window": (), **windows}.items():
            self.windows.addItem(title, list(ends))
            if len(ends) and np.allclose(ends, (black, white)):
                self.windows.setCurrentText(title)
        self.windows.setVisible(bool(windows))
        self.palettes.setCurrentIndex(self.palettes.findData(look.palette))
        self.palettes.setEnabled(look.lone is not None)
        with QSignalBlocker(self.scale_bar):
            self.scale_bar.setChecked(self.view.has_scale_bar)
        self.linked.setVisible(len(self.view.link.views) > 1)

    def _show_channels(self, look: Look) -> None:
        with QSignalBlocker(self.channels):
            if self.channels.count() != len(look.bands):
                self.channels.clear()
                self.channels.addItems([""] * len(look.bands))
                self.channels.setCurrentRow(0)
            for number, band in enumerate(look.bands):
                item = self.channels.item(number)
                item.setText(band.name)
                item.setIcon(swatch(band.colour))
                item.setCheckState(CHECKED if band.on else UNCHECKED)
        self.channels.fit()
        self.channels.setVisible(len(look.bands) > 1)

    def _chosen(self, measured: Measured) -> list[int]:
        return [0, 1, 2] if measured.photograph else [self.channels.currentRow()]

    def _set(self, look: Look | None) -> None:
        if self.view and (now := self._now()):
            for view in self.view.link.views if self.linked.isChecked() else [self.view]:
                others = {kind: each for kind, each in view.looks.items() if kind != now[0].kind}
                view.set_looks(others | ({now[0].kind: look} if look else {}))

    def _change(self, change: Callable[[Measured, int, Band], Band]) -> None:
        if now := self._now():
            bands = (change(now[0], *each) for each in enumerate(now[1].bands))
            self._set(replace(now[1], bands=tuple(bands)))

    def _set_range(self, black: float, white: float) -> None:
        def change(measured: Measured, number: int, band: Band) -> Band:
            scale = measured.tags.scale_of(number)
            low, high = sorted((at - scale.intercept) / scale.slope for at in (black, white))
            return (
                replace(band, black=low, white=high) if number in self._chosen(measured) else band
            )

        self._change(change)

    def _take_numbers(self) -> None:
        if self.black.isModified() or self.white.isModified():
            typed = self.black.text().strip(), self.white.text().strip()
            black, white = (number_in(at, ".") or number_in(at, ",") for at in typed)
            if black is not None and white is not None and abs(black) + abs(white) < LARGEST:
                self._set_range(black, white)
            self._show()

    def _auto(self) -> None:
        def change(measured: Measured, number: int, band: Band) -> Band:
            black, white = auto_range(
                measured.sample if measured.photograph else measured.sample[:, number]
            )
            return replace(band, black=black, white=white)

        self._change(change)

    def _switch(self, item: QListWidgetItem) -> None:
        switched, on = self.channels.row(item), item.checkState() == CHECKED
        self._change(lambda _, number, band: replace(band, on=on) if number == switched else band)

    def _ask_colour(self) -> None:
        if now := self._now():
            chosen = self.channels.currentRow()
            if colour := dialogs.ask_colour(self, now[1].bands[chosen].colour):
                self._set(
                    replace(
                        now[1].with_band(chosen, replace(now[1].bands[chosen], colour=colour)),
                        palette="",
                    )
                )

    def _choose_window(self) -> None:
        if ends := self.windows.currentData():
            self._set_range(*ends)

    def _choose_palette(self) -> None:
        if now := self._now():
            self._set(replace(now[1], palette=self.palettes.currentData()))

    def _show_scale_bar(self, shown: bool) -> None:
        for view in self.view.link.views if self.view else ():
            view.has_scale_bar = shown
            view.viewport().update()
