"""Why a digit was read as it was."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from PySide6.QtWidgets import QWidget

from sparsegui import engine
from sparsegui.analysis.digits.model import DigitModel
from sparsegui.analysis.digits.page.reading import Symbol
from sparsegui.arrays import Array
from sparsegui.gui.jobs import JobRunner
from sparsegui.gui.picture import Picture
from sparsegui.gui.widgets.decision_plots import CoefficientBars, ResidualBars
from sparsegui.gui.widgets.drawing_view import Points
from sparsegui.gui.widgets.layout import column, row, scrolling
from sparsegui.gui.widgets.tile_rows import Tile, TileRow, TileRows
from sparsegui.progress import Progress
from sparsegui.sparse.dictionary import Dictionary

MOST_ATOMS = 8
SHORTEST_DRAWING = 6  # pixels: less is a stray click


@dataclass(frozen=True)
class ExplainedDigit:
    """`explanation` is None if no ink was found in the `source`."""

    source: Array
    explanation: engine.Explanation | None


def read_drawing(
    strokes: list[Points],
    noise: float,
    shade: float,
    model: DigitModel,
    method: str,
) -> ExplainedDigit | None:
    classifier = engine.classifier_for(model, method)
    if not strokes or np.ptp(np.concatenate(strokes), axis=0).max() < SHORTEST_DRAWING:
        return None
    source = engine.spoiled(engine.drawing_of(strokes), noise, shade)
    glyph = engine.glyph_of(engine.dark_ink(source))
    return ExplainedDigit(source, classifier.explain(glyph) if glyph.any() else None)


def explain_symbol(
    symbol: Symbol, picture: Picture, model: DigitModel, method: str
) -> ExplainedDigit:
    left, top, width, height = symbol.box
    side = round(1.3 * max(width, height))
    left, top = max(0, left + (width - side) // 2), max(0, top + (height - side) // 2)
    source = picture.levels[0][top : top + side, left : left + side]
    source = engine.luma(source[..., :3] if source.ndim == 3 else source)
    glyph = symbol.glyph
    classifier = engine.classifier_for(model, method)
    return ExplainedDigit(source, None if glyph is None else classifier.explain(glyph))


def digits_as_dictionary(model: DigitModel) -> Dictionary:
    some = model.first_of_each(engine.PAPER_EXAMPLES)
    atoms = some.glyphs.reshape(len(some.labels), -1).astype(np.float32)
    lengths = np.linalg.norm(atoms, axis=1, keepdims=True).clip(1)
    return Dictionary(atoms / lengths, classes=some.labels)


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
            return explain_symbol(symbol, page, model(), method)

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
            tiles = [picture_tile(at, name) for name, at in stages.items() if at is not None]
            panels = [TileRow("", tiles)]
            used = zip(found.atoms[:MOST_ATOMS], found.weights, strict=False)
            more = f", of {len(found.atoms)}" if len(found.atoms) > MOST_ATOMS else ""
            title = f"Atoms of {found.label} used{more}"
            atoms = [TileRow(title, [picture_tile(atom, f"{weight:.2f}") for atom, weight in used])]
        self.panels.show_rows(panels)
        self.atoms.show_rows(atoms)
