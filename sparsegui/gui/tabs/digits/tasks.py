"""The Digits tab's work. Runs, and is first imported, off the GUI thread."""

from dataclasses import dataclass

import numpy as np

from sparsegui.arrays import Array
from sparsegui.digits.classifier import Explanation, classifier_for
from sparsegui.digits.coders import PAPER_EXAMPLES
from sparsegui.digits.glyphs import glyph_of
from sparsegui.digits.model import DigitModel
from sparsegui.digits.page.reading import Symbol
from sparsegui.digits.single import Stroke, dark_ink, drawing_of, spoiled
from sparsegui.features.levels import luma
from sparsegui.files.dictionaries import Dictionary
from sparsegui.gui.widgets.picture_item import Picture

SHORTEST_DRAWING = 6  # pixels: less is a stray click


@dataclass(frozen=True)
class Explained:
    """`explanation` is None if no ink was found in the `source`."""

    source: Array
    explanation: Explanation | None


def read_drawing(
    strokes: list[Stroke], noise: float, shade: float, model: DigitModel, method: str
) -> Explained | None:
    classifier = classifier_for(model, method)
    if not strokes or np.ptp(np.concatenate(strokes), axis=0).max() < SHORTEST_DRAWING:
        return None
    source = spoiled(drawing_of(strokes), noise, shade)
    glyph = glyph_of(dark_ink(source))
    return Explained(source, classifier.explain(glyph) if glyph.any() else None)


def explain_symbol(symbol: Symbol, picture: Picture, model: DigitModel, method: str) -> Explained:
    left, top, width, height = symbol.box
    side = round(1.3 * max(width, height))
    left, top = max(0, left + (width - side) // 2), max(0, top + (height - side) // 2)
    source = picture.levels[0][top : top + side, left : left + side]
    source = luma(source[..., :3] if source.ndim == 3 else source)
    glyph = symbol.glyph
    return Explained(
        source, None if glyph is None else classifier_for(model, method).explain(glyph)
    )


def as_dictionary(model: DigitModel) -> Dictionary:
    some = model.first_of_each(PAPER_EXAMPLES)
    atoms = some.glyphs.reshape(len(some.labels), -1).astype(np.float32)
    return Dictionary(
        atoms / np.linalg.norm(atoms, axis=1, keepdims=True).clip(1), classes=some.labels
    )
