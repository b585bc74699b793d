"""A table's columns as numbers on one scale and as categories, which are grouped differently."""

from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

import numpy as np
from sklearn.impute import KNNImputer

from sparsegui.arrays import Array
from sparsegui.descriptors.samples import Standardiser

FEW_VALUES = 5  # a column of numbers with no more, such as three years, is one of categories
MANY_NUMBERS, NUMBERS_A_CATEGORY = 16, 3
SKEWED = 1.0  # sizes and amounts with a longer tail are compared by their ratios
MOST_SLIPS = 3  # at each end of a column: values further from the rest than those are wide
TAIL, TAIL_REACH = 0.01, 0.25  # the share at each end that is drawn in, and to how near the rest


@dataclass(frozen=True)
class Mixed:
    """Rows as standard `numbers`, and `flags`: a 0/1 column for each value of each category.

    `owners` has each flag's category. A missing category has none of its flags. `gaps` marks the
    numbers that are only estimates.
    """

    numbers: Array
    flags: Array
    owners: Array
    gaps: Array | None = None

    @cached_property
    def gap_patterns(self) -> tuple[Array, Array, Array]:
        """The rows with gaps, their distinct patterns of them, and which each has."""
        gaps = np.zeros(self.numbers.shape, bool) if self.gaps is None else self.gaps
        rows = np.flatnonzero(gaps.any(axis=1))
        patterns, which = np.unique(gaps[rows], axis=0, return_inverse=True)
        return rows, patterns, which.ravel()

    def __len__(self) -> int:
        return len(self.numbers)

    @property
    def points(self) -> Array:
        """For distances. Another category is as far as one standard deviation."""
        return np.hstack([self.numbers, self.flags / np.sqrt(2)])


class Encoding:
    """Learned on a `table`, in which a category is a run of 0/1 columns named "title=word"."""

    def __init__(self, table: Array, columns: tuple[str, ...]) -> None:
        self._numeric: list[int] = []
        self._flagged: list[tuple[int, float, int]] = []  # a column, its value, their category
        for _, run in groupby(range(len(columns)), lambda at: columns[at].partition("=")[0]):
            self._sort(table, list(run))
        numbers = table[:, self._numeric]
        self._floors = np.array([*map(_floor, numbers.T)])
        self._low, self._high = np.array([*map(_fences, self._logged(table).T)]).reshape(-1, 2).T
        low, high = np.nanquantile(self._logged(table), [TAIL, 1 - TAIL], axis=0).reshape(2, -1)
        reach = np.where(high > low, TAIL_REACH * (high - low), np.inf)
        self._ends = low - reach, high + reach
        self._standardise = Standardiser.of(self._tamed(table))
        known = self._gappy(table)
        self._imputer = KNNImputer(keep_empty_features=True).fit(known.points) if self else None

    def __bool__(self) -> bool:
        """Whether any column varies."""
        return bool(self._numeric or self._flagged)

    @property
    def is_wide(self) -> bool:
        """Whether it has so many numbers that no category could decide a row's neighbours."""
        categories = len({owner for _, _, owner in self._flagged})
        return len(self._numeric) >= max(MANY_NUMBERS, NUMBERS_A_CATEGORY * categories)

    def __call__(self, table: Array) -> Mixed:
        """A missing number is that of the rows that are most alike."""
        found = self._gappy(table)
        if self._imputer and (gaps := np.isnan(found.numbers).any(axis=1)).any():
            filled = self._imputer.transform(found.points[gaps])
            found.numbers[gaps] = filled[:, : len(self._numeric)]
        return found

    def _sort(self, table: Array, run: list[int]) -> None:
        block = table[:, run]
        flags = np.nan_to_num(block)
        if len(run) > 1 and np.isin(flags, (0, 1)).all() and flags.sum(axis=1).max() <= 1:
            self._flagged += [(at, 1, run[0]) for at in run]
            return
        for at, column in zip(run, block.T, strict=True):
            values = np.unique(known := column[~np.isnan(column)])
            if len(values) > min(FEW_VALUES, max(1, len(known) // 3)):
                self._numeric.append(at)
            elif len(values) > 1:
                self._flagged += [(at, value, at) for value in values]

    def _tamed(self, table: Array) -> Array:
        """A slip of the pen counts as missing, or it would be a group of its own."""
        numbers = self._logged(table)
        return np.where(
            (numbers < self._low) | (numbers > self._high), np.nan, numbers.clip(*self._ends)
        )

    def _logged(self, table: Array) -> Array:
        numbers, logged = table[:, self._numeric], self._floors > 0
        numbers[:, logged] = np.arcsinh(numbers[:, logged] / self._floors[logged])
        return numbers

    def _gappy(self, table: Array) -> Mixed:
        numbers = self._tamed(table)
        columns, values, owners = np.array(self._flagged).reshape(-1, 3).T
        return Mixed(
            np.where(np.isnan(numbers), np.nan, self._standardise(numbers).astype(float)),
            (table[:, columns.astype(int)] == values).astype(float),
            np.unique(owners, return_inverse=True)[1],
            np.isnan(numbers),
        )


def _fences(column: Array) -> tuple[float, float]:
    known = np.sort(column[~np.isnan(column)])
    spare = min(MOST_SLIPS, len(known) // 20)
    low, high = known[spare], known[-1 - spare]
    reach = high - low or np.inf
    return low - reach, high + reach


def _floor(column: Array) -> float:
    """Above about this, a column is taken by its logarithm. 0 leaves it as it is."""
    known = column[~np.isnan(column)]
    low, high = _fences(known)
    known = known[(low <= known) & (known <= high)]
    if known.min() < 0 or _skew(known) < SKEWED:
        return 0
    floor = float(np.quantile(known[known > 0], 0.05))
    return floor if abs(_skew(np.arcsinh(known / floor))) < _skew(known) / 2 else 0


def _skew(values: Array) -> float:
    return float(np.mean(((values - values.mean()) / (values.std() or 1)) ** 3))
