"""Why a digit was read as it was."""

from __future__ import annotations

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from sparsegui import engine
from sparsegui.analysis.digits.model import DigitModel
from sparsegui.analysis.digits.page.reading import Symbol
from sparsegui.arrays import Array
from sparsegui.gui.jobs import JobRunner
from sparsegui.gui.picture import Picture
from sparsegui.gui.tabs.digits import tasks
from sparsegui.gui.tabs.digits.tasks import ExplainedDigit
from sparsegui.gui.widgets.decision_plots import CoefficientBars, ResidualBars
from sparsegui.gui.widgets.layout import column, row, scrolling
from sparsegui.gui.widgets.tile_rows import Tile, TileRow, TileRows
from sparsegui.progress import Progress

MOST_ATOMS = 8


def picture_tile(levels: Array, caption: str = "") -> Tile:
    """Of grey levels from 0 to 255."""
    return Tile(levels.astype(float) - 127.5, caption, 127.5)


class Evidence(QWidget):
    def __init__(self, tile: int) -> None:
        super().__init__()
        self._runner = JobRunner(self)
        self.panels = TileRows("Input and reconstruction", tile)
        self.atoms = TileRows("Atoms used", 36)
        self.coefficients, self.residuals = CoefficientBars("Example"), ResidualBars()
        tiles = scrolling(column(self.panels, self.atoms), "The digit and its atoms")
        tiles.setFixedHeight(self.panels.row_height() + self.atoms.row_height() + 22)
        column(tiles, (row((self.coefficients, 1), (self.residuals, 1)), 1), on=self)

    def explain(
        self,
        symbol: Symbol | None,
        page: Picture | None,
        model: Callable[[], DigitModel],
        method: str,
    ) -> None:
        self._runner.cancel()
        if not (symbol and symbol.glyph is not None and page):
            self.show_explanation(None)
            return

        def job(_: Progress) -> ExplainedDigit:
            return tasks.explain_symbol(symbol, page, model(), method)

        self._runner.run(job, lambda found: self.show_explanation(found.explanation, found.source))

    def show_explanation(
        self, found: engine.Explanation | None, source: Array | None = None
    ) -> None:
        """`source` is the picture that the glyph was made from."""
        classes = list(map(str, found.classes)) if found else []
        for plot in (self.coefficients, self.residuals):
            plot.show_decision(found.decision if found else None, classes)
        panels, atoms = [], []
        if found:
            rebuilt = found.reconstruction * (255 / max(found.reconstruction.max(), 1e-9))
            stages = {"Input": source, "Binarised": 255 * (found.glyph > 127), "Rebuilt": rebuilt}
            panels = [
                TileRow(
                    "",
                    [picture_tile(each, name) for name, each in stages.items() if each is not None],
                )
            ]
            used = zip(found.atoms[:MOST_ATOMS], found.weights, strict=False)
            title = f"Atoms of {found.label} used" + f", of {len(found.atoms)}" * (
                len(found.atoms) > MOST_ATOMS
            )
            atoms = [TileRow(title, [picture_tile(atom, f"{weight:.2f}") for atom, weight in used])]
        self.panels.show_rows(panels)
        self.atoms.show_rows(atoms)
