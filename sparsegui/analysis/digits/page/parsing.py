"""Choosing, among all the ways to join a line's pieces, the one that reads best."""

from dataclasses import dataclass

import numpy as np

from sparsegui.analysis.digits.classifier import DigitClassifier
from sparsegui.analysis.digits.page.judge import DIGIT, FOREIGN, MARK, judge
from sparsegui.analysis.digits.page.lines import HEIGHT
from sparsegui.analysis.digits.page.pieces import Candidate, Pieces
from sparsegui.arrays import Array

WORTH_CODING = 1e-4  # the judge's probability of a digit
# That probability is scaled by how much better or worse than usual the atoms rebuild a digit.
USUAL_RESIDUAL, RESIDUAL_WEIGHT = 0.2, 30.0
CLOSE_FIT, STROKE_FIT = 0.2, 0.26
MARK_WEIGHT, FOREIGN_WEIGHT = 0.3, 0.01
TALLEST_MARK, LOWEST_DIGIT, WIDEST_COMMA = 0.75, 0.3, 0.38  # digit heights


@dataclass(frozen=True)
class Character:
    """`kind` is one of the judge's. `rivalry`, from 0 to 1, is how well another cut would read."""

    candidate: Candidate
    kind: int
    probabilities: Array
    residual: float
    rivalry: float

    @property
    def sureness(self) -> float:
        """That it is one digit. The judge doubts any plain stroke, which could be part of a 4."""
        stroke = self.candidate.box[2] < WIDEST_COMMA * HEIGHT
        fits = self.kind == DIGIT and self.residual < (STROKE_FIT if stroke else CLOSE_FIT)
        return max(float(self.probabilities[DIGIT]), 0.95 * (1 - self.rivalry) * fits)


def parse(pieces: Pieces, classifier: DigitClassifier) -> list[Character]:
    """From left to right. The best path through the candidates has the highest product."""
    if not (candidates := pieces.candidates()):
        return []
    probabilities, residuals = judge(candidates), np.full(len(candidates), 0.5)
    _, tops, widths, heights = np.array([each.box for each in candidates]).T / HEIGHT
    # A ruler-straight 1 looks to the judge like a printed l.
    strokes = (widths < WIDEST_COMMA) & (heights > TALLEST_MARK)
    probabilities[strokes, DIGIT] += probabilities[strokes, FOREIGN] / 2
    probabilities[strokes, FOREIGN] /= 2
    if len(likely := np.flatnonzero(probabilities[:, DIGIT] > WORTH_CODING)):
        glyphs = np.array([candidates[each].glyph for each in likely])
        residuals[likely] = classifier.classify(glyphs).residuals.min(axis=1)
    scores = probabilities * 0
    scores[:, DIGIT] = probabilities[:, DIGIT] * np.exp(
        RESIDUAL_WEIGHT * np.minimum(USUAL_RESIDUAL - residuals, 0)
    )
    scores[:, MARK] = MARK_WEIGHT * probabilities[:, MARK]
    scores[:, FOREIGN] = FOREIGN_WEIGHT * probabilities[:, FOREIGN]
    low = tops > np.array([pieces.middle_at(each.box[0]) for each in candidates]) / HEIGHT - 0.08
    no_digit = (heights < LOWEST_DIGIT) | (low & (widths < WIDEST_COMMA))
    scores[no_digit, MARK] += scores[no_digit, DIGIT]
    scores[no_digit, DIGIT] = scores[heights > TALLEST_MARK, MARK] = 0
    gains = np.log(scores.max(axis=1).astype(float) + 1e-30)
    starts, stops = np.array([(each.start, each.stop) for each in candidates]).T
    through = _best_totals(starts, stops, gains)[starts] + gains
    through += _best_totals(pieces.count - stops, pieces.count - starts, gains)[
        pieces.count - stops
    ]
    characters, place = [], 0
    while place < pieces.count:
        best = int(np.where(starts == place, through, -np.inf).argmax())
        # A rival covers some of the same pieces, and differs by more than a scrap.
        shared = np.minimum(stops, stops[best]) - np.maximum(starts, place)
        rivals = (shared > 0) & (_widths_apart(candidates, best) > 0.35)
        rivalry = float(np.exp(through[rivals].max(initial=-np.inf) - through[best]))
        kind = int(scores[best].argmax())
        characters.append(
            Character(candidates[best], kind, probabilities[best], residuals[best], rivalry)
        )
        place = stops[best]
    return characters


def _best_totals(starts: Array, stops: Array, gains: Array) -> Array:
    """For each place, the best sum of gains over candidates that exactly cover what lies before."""
    totals = np.append(0, np.full(stops.max(), -np.inf))
    for each in np.argsort(starts):
        totals[stops[each]] = max(totals[stops[each]], totals[starts[each]] + gains[each])
    return totals


def _widths_apart(candidates: list[Candidate], chosen: int) -> Array:
    """How far each one's sides lie from the chosen one's, in that one's heights."""
    left, _, width, height = np.array([each.box for each in candidates]).T
    return (
        np.abs(left - left[chosen]) + np.abs(left + width - left[chosen] - width[chosen])
    ) / height[chosen]
