"""Why a digit was read as it was."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from PySide6.QtWidgets import QWidget

from sparsegui import engine
from sparsegui.analysis.digits.model import DigitModel
from sparsegui.analysis.digits.table.grid import Digit
from sparsegui.analysis.digits.table.reading import Place, Reading
from sparsegui.arrays import Array
from sparsegui.gui.jobs import JobRunner
from sparsegui.gui.picture import Picture
from sparsegui.gui.widgets.controls import drop_down
from sparsegui.gui.widgets.decision_plots import CoefficientBars, ResidualBars
from sparsegui.gui.widgets.drawing_view import Points
from sparsegui.gui.widgets.layout import column, row, scrolling
from sparsegui.gui.widgets.tile_rows import Tile, TileRow, TileRows
from sparsegui.progress import Progress
from sparsegui.sparse.dictionary import Dictionary
from sparsegui.workflows.digits.choices import PageChoices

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


def explain_digit(
    digit: Digit, picture: Picture, to_upright: Array, classifier: engine.DigitClassifier
) -> ExplainedDigit:
    left, top, width, height = digit.box
    side = round(1.3 * max(width, height, 1))
    left, top = max(0, left + (width - side) // 2), max(0, top + (height - side) // 2)
    source = picture.levels[0][top : top + side, left : left + side]
    if not source.size:  # the corrections were made on a larger picture
        source = picture.levels[-1]
    source = engine.luma(source[..., :3] if source.ndim == 3 else source)
    turns = round(np.arctan2(to_upright[0, 1], to_upright[0, 0]) / (np.pi / 2))
    return ExplainedDigit(
        np.rot90(source, turns), None if digit.glyph is None else classifier.explain(digit.glyph)
    )


def digits_as_dictionary(model: DigitModel) -> Dictionary:
    some = model.first_of_each(engine.PAPER_EXAMPLES)
    atoms = some.glyphs.reshape(len(some.labels), -1).astype(np.float32)
    lengths = np.linalg.norm(atoms, axis=1, keepdims=True).clip(1)
    return Dictionary(atoms / lengths, classes=some.labels)


def picture_tile(levels: Array, caption: str = "") -> Tile:
    """Of grey levels from 0 to 255."""
    return Tile(levels.astype(float) - 127.5, caption, 127.5)


class Evidence(QWidget):
    """With a `chooser`, it is a strip whose parts lie side by side."""

    def __init__(self, tile: int, chooser: QWidget | None = None) -> None:
        super().__init__()
        self.panels = TileRows("Input and reconstruction", tile)
        self.atoms = TileRows("Atoms used", 36)
        self.coefficients, self.residuals = CoefficientBars("Example"), ResidualBars(upright=True)
        plots = row((self.coefficients, 1), (self.residuals, 1))
        tiles = scrolling(column(self.panels, self.atoms), "The digit and its atoms")
        if chooser:
            row((column(chooser, (tiles, 1)), 2), (plots, 3), on=self)
        else:
            tiles.setFixedHeight(self.panels.row_height() + self.atoms.row_height() + 22)
            column(tiles, (plots, 1), on=self)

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
            stages = {"Input": source, "Ink": 255 * (found.glyph > 127), "Rebuilt": rebuilt}
            tiles = [picture_tile(at, name) for name, at in stages.items() if at is not None]
            panels = [TileRow("", tiles)]
            used = zip(found.atoms[:MOST_ATOMS], found.weights, strict=False)
            more = f", of {len(found.atoms)}" if len(found.atoms) > MOST_ATOMS else ""
            title = f"Examples of {found.label} used{more}"
            atoms = [TileRow(title, [picture_tile(atom, f"{weight:.2f}") for atom, weight in used])]
        self.panels.show_rows(panels)
        self.atoms.show_rows(atoms)


class CellEvidence(Evidence):
    """For one of a cell's digits at a time, starting on the most doubtful."""

    def __init__(self) -> None:
        digits = drop_down("Digit", "Which of the cell's digits the panels explain.")
        super().__init__(36, digits)
        self.digits, self._runner = digits, JobRunner(self)
        self._explain: Callable[[Digit, Progress], ExplainedDigit] | None = None
        self._digits: list[Digit] = []
        self._shown: object = None
        self.digits.activated.connect(self._show)

    def explain(
        self, reading: Reading, place: Place | None, page: Picture | None, choices: PageChoices
    ) -> None:
        digits = (
            [at for at in reading[place].digits if at.glyph is not None] if place and page else []
        )
        if (shown := (digits, id(page), choices)) == self._shown:
            return

        def explain(digit: Digit, progress: Progress) -> ExplainedDigit:
            assert page
            classifier = engine.classifier_for(choices.model, choices.settings.method, progress)
            return explain_digit(digit, page, reading.to_upright, classifier)

        self._shown, self._digits, self._explain = shown, digits, explain
        self.digits.clear()
        self.digits.addItems(
            [
                f"Digit {number} of the cell, read as {at.read}"
                for number, at in enumerate(digits, 1)
            ]
        )
        doubts = [(at.flagged, at.doubt) for at in digits]
        self.digits.setCurrentIndex(doubts.index(max(doubts)) if digits else -1)
        self.digits.setEnabled(bool(digits))
        self._show()

    def _show(self) -> None:
        self._runner.cancel()
        if not (self._digits and self._explain):
            self.show_explanation(None)
            return
        self._runner.run(
            partial(self._explain, self._digits[self.digits.currentIndex()]),
            lambda found: self.show_explanation(found.explanation, found.source),
        )
