"""How a model does on labelled digits, and what flagging the doubtful ones buys."""

from dataclasses import dataclass

import numpy as np

from sparsegui.analysis.confusion import Confusion, count_pairs
from sparsegui.analysis.digits.classifier import Classified
from sparsegui.analysis.digits.settings import REJECTION_STEP
from sparsegui.arrays import Array

MOST_REJECTED = 20  # percent


@dataclass(frozen=True, eq=False)
class Evaluation:
    """`known` of the `glyphs` are among the model's own examples."""

    glyphs: Array
    truths: Array
    answers: Classified
    known: int

    @property
    def confusion(self) -> Confusion:
        return Confusion(tuple("0123456789"), count_pairs(self.truths, self.answers.labels, 10), "")

    @property
    def wrong(self) -> Array:
        return self.answers.labels != self.truths

    @property
    def unflagged_error(self) -> float:
        kept = ~self.answers.flagged
        return float(self.wrong[kept].sum() / max(1, kept.sum()))

    def rejection_curve(self) -> Array:
        """The percentage wrong among the rest, as 0, 0.5, 1, … percent of the most doubtful go."""
        wrong = np.cumsum(self.wrong[np.argsort(self.answers.doubts, kind="stable")])
        shares = np.arange(0, MOST_REJECTED + REJECTION_STEP, REJECTION_STEP) / 100
        kept = np.rint(len(wrong) * (1 - shares)).astype(int).clip(1)
        return 100 * wrong[kept - 1] / kept

    def cell(self, truth: int, answer: int) -> Array:
        return self.glyphs[(self.truths == truth) & (self.answers.labels == answer)]

    def __str__(self) -> str:
        text = (
            f"{1 - self.wrong.mean():.2%} of {len(self.truths):,} digits were right. "
            f"{self.answers.flagged.mean():.2%} were flagged, and {self.unflagged_error:.2%} of "
            "the rest were wrong."
        )
        if self.known:
            text += f" The model was trained on {self.known:,} of them, so expect less on others."
        return text
