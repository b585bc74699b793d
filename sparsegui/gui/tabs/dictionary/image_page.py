"""The image as the dictionary rebuilds it, and the code of the patch under the pointer."""

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QWidget

from sparsegui.gui.tabs.dictionary.solvers import Solvers
from sparsegui.gui.tabs.dictionary.tasks import ImageTrial
from sparsegui.gui.widgets.charts import BarChart, Series
from sparsegui.gui.widgets.controls import drop_down, hint
from sparsegui.gui.widgets.image_view import ImageView, ViewLink
from sparsegui.gui.widgets.layout import Pages, column, row, scrolling
from sparsegui.gui.widgets.tile_rows import Tile, TileRow, TileRows, code_tiles
from sparsegui.imaging.colours import DISTINCT

PICTURES = "Original", "Rebuilt", "What is left"


class ImagePage(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._trial: ImageTrial | None = None
        self._pixel = 0, 0
        self.view, self.summary = ImageView(ViewLink(), "Image"), hint()
        self.shown = drop_down("Picture shown", titles=dict(enumerate(PICTURES)))
        self.shown.setCurrentText("Rebuilt")
        self.shown.currentIndexChanged.connect(self._show_picture)
        self.steps = TileRows("Steps of the code", 32)
        self.coefficients = BarChart("Coefficients", "Step", first=1)
        self.residuals = BarChart("Residual", "Atoms used")
        self.view.pointed.connect(self._point)
        self.view.clicked.connect(self._point)
        steps = scrolling(self.steps, "Steps of the code")
        self.solvers, greedy = (
            Solvers(),
            row((steps, 5), (self.coefficients, 3), (self.residuals, 3)),
        )
        self.below = Pages({"Atom by atom": greedy, "Three ways to choose atoms": self.solvers})
        self.below.setMaximumHeight(225)
        column(row(self.shown, (self.summary, 1)), (self.view, 5), (self.below, 4), on=self)

    def show_trial(self, trial: ImageTrial | None, waiting: bool) -> None:
        self._trial = trial
        self._show_picture()
        if trial is None:
            self.summary.setText("" if waiting else "Drop an image here to see the atoms build it.")
            self.view.mark([])
            self.steps.show_rows([])
            self.solvers.solve(None, self._pixel)
            for chart in (self.coefficients, self.residuals):
                chart.show_series([])
            return
        height, width = trial.usage.levels.shape[:2]
        if self.view.link.set_scene((height, width)):
            self._pixel = width // 2, height // 2
        self.summary.setText(f"Rebuilt to {trial.usage.psnr:.2f} dB PSNR. Point at a spot.")
        self._show_patch()

    def show_heat(self, atom: int | None) -> None:
        heat = self._trial.heat(atom) if self._trial and atom is not None else (None,)
        self.view.overlay.show_picture(*heat)

    def _show_picture(self) -> None:
        trial = self._trial
        self.view.item.show_picture(trial.pictures[self.shown.currentIndex()] if trial else None)

    def _point(self, x: float, y: float) -> None:
        if (pixel := self.view.item.pixel_at(QPointF(x, y))) and pixel != self._pixel:
            self._pixel = pixel
            self._show_patch()

    def _show_patch(self) -> None:
        if self._trial is None:
            return
        square, pursuit = self._trial.usage.pursue(*self._pixel)
        peak = float(np.abs(pursuit.patch).max())
        steps = zip(pursuit.residuals, pursuit.errors, strict=True)
        first, *later = (Tile(residual, f"{error:.1f}", peak) for residual, error in steps)
        self.view.mark([square])
        self.solvers.solve(self._trial.usage, self._pixel)
        left = TileRow("Left after each step", [first, "→", *later])
        self.steps.show_rows([TileRow("Atoms", code_tiles(pursuit)), left])
        self.coefficients.show_series([Series("Coefficient", pursuit.coefficients, DISTINCT[1])])
        self.residuals.show_series([Series("Residual", pursuit.errors, DISTINCT[0])])
