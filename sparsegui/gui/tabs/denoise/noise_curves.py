"""The noise that was measured: by brightness, and by the size of its grain."""

from __future__ import annotations

import numpy as np
from PySide6.QtWidgets import QWidget

from sparsegui import engine
from sparsegui.gui.dialogs import tip
from sparsegui.gui.widgets.charts import LineChart, Series
from sparsegui.gui.widgets.controls import Legend
from sparsegui.gui.widgets.layout import column
from sparsegui.imaging.colours import DISTINCT

MOST_CHANNELS = 6


class NoiseCurves(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.legend = Legend()
        self.by_brightness = LineChart("Noise by brightness", "Brightness")
        self.by_grain = LineChart("Fine and coarse noise", "Grain, in pixels")
        self.setToolTip(tip("How strong the noise is, in the image's own units."))
        column(self.legend, (self.by_brightness, 1), (self.by_grain, 1), on=self)

    def show_noise(self, found: engine.Surveyed | None) -> None:
        self.setVisible(found is not None)
        if found is None:
            return
        curves = engine.noise_curves(found.surveys[:MOST_CHANNELS])
        names = [
            each.name or f"Channel {at + 1}" for at, each in enumerate(found.source.tags.channels)
        ]
        lines = [
            *zip(
                names if len(found.surveys) > 1 else ("Brightness", "Colour"),
                curves.by_brightness,
                curves.by_grain,
                DISTINCT,
                strict=False,
            )
        ]
        self.legend.setVisible(len(lines) > 1)
        self.legend.show_entries((name, colour) for name, *_, colour in lines)
        self.by_brightness.show_series(
            [Series(name, at, rgb) for name, at, _, rgb in lines], curves.brightness
        )
        self.by_grain.show_series(
            [Series(name, at, rgb) for name, _, at, rgb in lines], curves.grains
        )
        for chart, values in (
            (self.by_brightness, curves.by_brightness),
            (self.by_grain, curves.by_grain),
        ):
            chart.plotItem.setYRange(0, float(np.nanmax(values)) * 1.1 or 1)
