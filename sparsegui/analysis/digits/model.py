"""A digit model is its labelled examples. Atoms are made from them when it is used."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from sparsegui.arrays import Array
from sparsegui.errors import InputError
from sparsegui.fingerprints import fingerprint

SIDE = 28  # of a glyph


@dataclass(frozen=True, eq=False)
class DigitModel:
    """`glyphs` are 8-bit, as `glyph_of` makes them. The first `added` were added by the user."""

    glyphs: Array
    labels: Array
    about: str = field(default="", compare=False)
    added: int = 0
    sources: Sequence[Mapping[str, Any]] = field(default=(), compare=False)

    def __post_init__(self) -> None:
        if self.glyphs.shape != (len(self.labels), SIDE, SIDE) or self.glyphs.dtype != np.uint8:
            raise InputError("these are no 28×28 pictures of digits, each with a label.")
        if self.labels.dtype.kind not in "iu" or not np.isin(self.labels, range(10)).all():
            raise InputError("the labels must be the digits 0 to 9.")
        if len(np.unique(self.labels)) < 2:
            raise InputError("a model needs examples of at least two digits.")
        if not 0 <= self.added <= len(self.labels):
            raise InputError("more examples are said to be added than there are.")

    def with_examples(
        self, glyphs: Array, labels: Array, sources: Sequence[Mapping[str, Any]] = ()
    ) -> "DigitModel":
        """An added example that is given again keeps only its new label."""
        new = {glyph.tobytes() for glyph in glyphs}
        kept = np.ones(len(self.labels), bool)
        kept[: self.added] = [glyph.tobytes() not in new for glyph in self.glyphs[: self.added]]
        return replace(
            self,
            glyphs=np.concatenate([glyphs, self.glyphs[kept]]),
            labels=np.concatenate([labels, self.labels[kept]]).astype(np.uint8),
            added=len(labels) + int(kept[: self.added].sum()),
            sources=[*self.sources, *(each for each in sources if each not in self.sources)],
        )

    def first_of_each(self, count: int) -> "DigitModel":
        rows = first_rows(self.labels, count)
        return DigitModel(self.glyphs[rows], self.labels[rows], self.about)

    @property
    def counts(self) -> Array:
        return np.bincount(self.labels, minlength=10)

    @property
    def fingerprint(self) -> str:
        return fingerprint(self)

    def summary(self) -> str:
        lacking = ", ".join(map(str, np.flatnonzero(self.counts == 0)))
        text = f"In all it has {len(self.labels):,} examples" + (
            f", {self.added:,} of them added" if self.added else ""
        )
        return f"{text}." + (
            f" It has none of {lacking}, and can never answer so." if lacking else ""
        )


def first_rows(labels: Array, count: int) -> Array:
    return np.concatenate([np.flatnonzero(labels == digit)[:count] for digit in range(10)])
