"""One patch coded by OMP, lasso and L1/2, with each coefficient's path as the penalty falls."""

from __future__ import annotations

import numpy as np
import pyqtgraph as pg
from PySide6.QtWidgets import QWidget

from sparsegui import engine
from sparsegui.arrays import Array
from sparsegui.gui.jobs import JobRunner
from sparsegui.gui.widgets.charts import Chart, Series
from sparsegui.gui.widgets.controls import named
from sparsegui.gui.widgets.layout import column, row, scrolling
from sparsegui.gui.widgets.tile_rows import Tile, TileRow, TileRows
from sparsegui.imaging.colours import DISTINCT
from sparsegui.sparse.dictionary import patch_shape

SOLVERS = {
    "OMP": "Takes the best atom, then the next, and fits them fully.",
    "Lasso": "Prefers small coefficients, so it shrinks them all.",
    "L1/2": "Keeps fewer atoms than the lasso, and shrinks their coefficients less.",
}
OTHERS = 150, 150, 150
LEAST_SHOWN = 10  # atoms: the paths go on until the lasso has this many, or twice those allowed


class PathChart(Chart):
    def __init__(self, title: str) -> None:
        super().__init__(title, "Penalty")
        self.plotItem.invertX()
        self.plotItem.setLabel("bottom", "More atoms →")

    def show_paths(self, series: list[Series], penalties: Array, marked: int) -> None:
        self.show_series(series, penalties)
        self.plotItem.getAxis("bottom").setStyle(showValues=False, tickLength=0)
        line = pg.InfiniteLine(np.log10(penalties[marked]), pen=pg.mkPen(OTHERS, dash=[4, 3]))
        self.plotItem.addItem(line, ignoreBounds=True)

    def _draw(self, positions: Array, series: Series, number: int) -> None:
        pen = pg.mkPen(series.colour, width=1 + (series.colour != OTHERS))
        self.plotItem.addItem(pg.PlotCurveItem(np.log10(positions), series.values, pen=pen))


class Solvers(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.runner = JobRunner(self)
        self._usage: engine.Usage | None = None
        self._waiting: tuple[int, int] | None = None
        self.runner.failed.connect(self._start)
        self.codes = {at: TileRows(f"The code by {at}", 26) for at in SOLVERS}
        self.charts = {at: named(PathChart(at), f"Paths of {at}", SOLVERS[at]) for at in SOLVERS}
        parts = []
        for name in SOLVERS:
            tiles = scrolling(self.codes[name], f"The code by {name}")
            tiles.setFixedHeight(self.codes[name].row_height() + 16)
            parts.append((column((self.charts[name], 1), tiles), 1))
        row(*parts, on=self)

    def solve(self, usage: engine.Usage | None, pixel: tuple[int, int]) -> None:
        """While one patch is being coded, only the latest waits."""
        if usage is not self._usage:
            self.runner.cancel()
        self._usage, self._waiting = usage, pixel
        if usage:
            self._start()
            return
        for name in SOLVERS:
            self.codes[name].show_rows([])
            self.charts[name].show_series([])

    def _start(self) -> None:
        usage, pixel = self._usage, self._waiting
        if usage is None or pixel is None or self.runner.busy:
            return

        def show(paths: engine.Paths) -> None:
            self._show(paths, usage.indices.shape[2])
            self._start()

        self._waiting = None
        self.runner.run(lambda _: usage.paths(*pixel), show)

    def _show(self, paths: engine.Paths, sparsity: int) -> None:
        steps = {name: paths.step_within(name, sparsity) for name in SOLVERS}
        end = 2 + max(paths.step_within("Lasso", max(LEAST_SHOWN, 2 * sparsity)), *steps.values())
        sizes = np.abs([paths.codes[name][step] for name, step in steps.items()]).max(axis=0)
        largest = [at for at in np.argsort(-sizes).tolist() if sizes[at]]
        colours = dict(zip(largest, DISTINCT, strict=False))
        shape, peak = patch_shape(len(paths.signal)), float(np.abs(paths.signal).max())
        shown = np.array([each[:end] for each in paths.codes.values()])
        for name, step in steps.items():
            codes = paths.codes[name][:end]
            series = [
                Series(f"Atom {paths.indices[at]}", codes[:, at], colours.get(at, OTHERS))
                for at in np.flatnonzero(codes.any(axis=0)).tolist()
            ]
            self.charts[name].show_paths(series, paths.penalties[:end], step)
            self.charts[name].plotItem.setYRange(shown.min(initial=0), shown.max(initial=1e-3))
            rebuilt = codes[step] @ paths.atoms
            atoms = [
                Tile(paths.atoms[at].reshape(shape), str(paths.indices[at]), None, colours.get(at))
                for at in largest
                if codes[step, at]
            ]
            title = f"Leaves an error of {np.sqrt(np.mean((paths.signal - rebuilt) ** 2)):.1f}"
            self.codes[name].show_rows(
                [TileRow(title, [Tile(rebuilt.reshape(shape), "", peak), "=", *atoms])]
            )
