"""The Digits tab's work. It runs off the GUI thread."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sparsegui import engine
from sparsegui.analysis.digits.model import DigitModel
from sparsegui.analysis.digits.page.reading import Symbol
from sparsegui.arrays import Array
from sparsegui.gui.picture import Picture
from sparsegui.sparse.dictionary import Dictionary

SHORTEST_DRAWING = 6  # pixels: less is a stray click


@dataclass(frozen=True)
class ExplainedDigit:
    """`explanation` is None if no ink was found in the `source`."""

    source: Array
    explanation: engine.Explanation | None


def read_drawing(
    strokes: Sequence[Sequence[tuple[float, float]]],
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
    return ExplainedDigit(
        source, None if glyph is None else engine.classifier_for(model, method).explain(glyph)
    )


def as_dictionary(model: DigitModel) -> Dictionary:
    some = model.first_of_each(engine.PAPER_EXAMPLES)
    atoms = some.glyphs.reshape(len(some.labels), -1).astype(np.float32)
    return Dictionary(
        atoms / np.linalg.norm(atoms, axis=1, keepdims=True).clip(1), classes=some.labels
    )
