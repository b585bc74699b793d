"""The Change tab's work. It runs off the GUI thread."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from sparsegui import engine
from sparsegui.arrays import Array
from sparsegui.gui.picture import Picture, signed_picture, veil_of
from sparsegui.gui.widgets.image_view import MARK
from sparsegui.progress import Progress
from sparsegui.sparse.dictionary import Dictionary

MASK_ALPHA = 150
LEAST_REACH = 8.0  # grey levels


@dataclass(frozen=True)
class ShownChange:
    """The truth, the estimate and the error, each with its mask; a device has only the estimate."""

    run: engine.ChangeRun
    pictures: list[tuple[Picture, Picture | None] | None]
    text: str


def show_difference(run: engine.ChangeRun, number: int, progress: Progress) -> ShownChange:
    step = run.step(number, progress)
    figures, truth = run.figures(step), step.truth
    largest = np.quantile(np.abs(step.estimate if truth is None else truth), 0.999)
    reach, size = max(float(largest), LEAST_REACH), run.geometry.physical_size

    def drawn(difference: Array, masked: bool = True) -> tuple[Picture, Picture | None]:
        mask = veil_of(run.mask(difference) * np.uint8(MASK_ALPHA), MARK) if masked else None
        return signed_picture(difference * np.float32(run.unit), reach * run.unit, size), mask

    area = f" or {figures.area * size[0] * size[1]:.4g} µm²" if size else ""
    share = figures.area / step.estimate.size
    text = f"{run.name(number)}: {figures.area:,} px{area} changed ({share:.1%})"
    scale = f"Full colour is ±{reach * run.unit:.3g}."
    if truth is None or figures.error is None or figures.no_change is None:
        return ShownChange(run, [None, drawn(step.estimate), None], f"{text}. {scale}")
    error = engine.error_summary(figures.error, figures.no_change)
    text += f", truly {figures.true_area:,}. {error} {scale}"
    if number < run.scored_from:
        text += " This frame is one that the method learns from, so it is not scored."
    pictures = drawn(truth), drawn(step.estimate), drawn(step.estimate - truth, False)
    return ShownChange(run, [*pictures], text)


def matrix_as_dictionary(matrix: Array) -> Dictionary:
    """Rows that get no light are no atoms."""
    lit = matrix[matrix.any(axis=1)]
    return Dictionary((lit / np.linalg.norm(lit, axis=1, keepdims=True)).astype(np.float32))
