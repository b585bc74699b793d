"""An answer with its evidence, and how it is worded."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from sparsegui.analysis.metallography.recognition.library import Reference
from sparsegui.arrays import Array
from sparsegui.sparse.decision import Decision
from sparsegui.tables import IMAGE, Column, Table

Verdict = Literal["sure", "uncertain", "unlike"]

ANSWER_KEYS = ("Answer", "Margin, %", "Best class", "Nearest reference", "Described by")
ITSELF = 0.2  # a distance that only the same picture has


@dataclass(frozen=True)
class Recognition:
    """`decision` numbers the `classes`. `nearest` pairs references with their distance.

    `share` is how much the pretrained description counted, beside the Gabor directions. `doubt`
    is why it is not sure, if that is not a close second class.
    """

    classes: tuple[str, ...]
    decision: Decision
    verdict: Verdict
    weights: Array
    nearest: list[tuple[Reference, float]]
    share: float
    doubt: str

    @property
    def used(self) -> str:
        if not self.share:
            return "directions of texture"
        return (
            f"directions of texture ({1 - self.share:.0%}) "
            f"and the pretrained descriptor ({self.share:.0%})"
        )

    @property
    def label(self) -> str:
        return self.classes[self.decision.label]

    @property
    def residuals(self) -> dict[str, float]:
        return dict(zip(self.classes, self.decision.residuals.tolist(), strict=True))

    @property
    def headline(self) -> str:
        text = str(self)
        text = text if self.verdict == "sure" else text[0].upper() + text[1:]
        return text + (" (this image is in the library)" if self.nearest[0][1] < ITSELF else "")

    def __str__(self) -> str:
        if self.verdict == "unlike":
            return "unlike anything in this library"
        if self.doubt:
            return f"uncertain: {self.label}, but {self.doubt}"
        if self.verdict == "uncertain":
            return f"uncertain: {self.label} or {self.classes[self.decision.runner_up]}"
        return self.label


def answer_table(answers: Iterable[tuple[str, Recognition]]) -> Table:
    """The table of images' names and their answers."""
    rows = [
        [
            name,
            str(found),
            100 * found.decision.margin,
            found.label,
            found.nearest[0][0].name,
            found.used,
        ]
        for name, found in answers
    ]
    return Table([IMAGE, *map(Column, ANSWER_KEYS)], rows)
