"""Telling which samples are unlike a classifier's examples."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from sparsegui.analysis.collections.classification.row_likeness import RowLikeness
from sparsegui.arrays import Array
from sparsegui.descriptors import COLUMNS, PRETRAINED
from sparsegui.descriptors.likeness import PictureLikeness
from sparsegui.descriptors.pretrained.weights import has_weights
from sparsegui.descriptors.samples import Samples
from sparsegui.names import first_and_more
from sparsegui.parallel import chunks
from sparsegui.progress import Progress, in_stages, reporting

AT_ONCE = 2000


@dataclass(frozen=True)
class Stranger:
    """`columns` are those far outside their range, each with a phrase that says so.

    One with a `doubt` is not unlike them, but cannot be sure for that reason.
    """

    columns: Mapping[str, str]
    doubt: str = ""

    @property
    def reason(self) -> str:
        return self.doubt or first_and_more(list(self.columns.values()))


BY_LIKENESS = {
    "like": None,
    "doubtful": Stranger({}, "far from its examples"),
    "unlike": Stranger({}),
}
GAPPY = Stranger({}, "its most telling values are missing")


def strangers_among(
    samples: Samples, examples: Mapping[str, Array], labels: Array, progress: Progress
) -> Iterator[Stranger | None]:
    if samples.columns:
        return _strange_rows(samples, RowLikeness(examples[COLUMNS], labels), progress)
    usable = {kind: at for kind, at in examples.items() if kind != PRETRAINED or has_weights()}
    return _strange_pictures(samples, PictureLikeness(usable, labels), progress)


def _strange_pictures(
    samples: Samples, likeness: PictureLikeness, progress: Progress
) -> Iterator[Stranger | None]:
    for some, part in in_stages(chunks(len(samples), AT_ONCE), progress):
        taken = samples.take(np.arange(some.start, some.stop))
        vectors = {kind: taken.vectors(kind, at) for kind, at in in_stages(likeness.kinds, part)}
        yield from (BY_LIKENESS[each] for each in likeness.judge(vectors))


def _strange_rows(
    samples: Samples, likeness: RowLikeness, progress: Progress
) -> Iterator[Stranger | None]:
    def phrase(at: int, value: float) -> str:
        ends = f"{likeness.lows[at]:g} to {likeness.highs[at]:g}"
        return f"“{samples.columns[at]}” is {value:g}, far outside {ends}"

    table = samples.vectors(COLUMNS)
    for some in reporting(chunks(len(table), AT_ONCE // 10), progress, "Checking"):
        rows = table[some]
        checked = (
            rows,
            likeness.out_of_range(rows),
            likeness.strangeness(rows),
            likeness.lack_most(rows),
        )
        for row, far, strangeness, gappy in zip(*checked, strict=True):
            columns = {samples.columns[at]: phrase(at, row[at]) for at in far.nonzero()[0].tolist()}
            yield Stranger(columns) if columns or strangeness > 1 else GAPPY if gappy else None
