"""Asking where a page's printed rules are."""

import numpy as np

from sparsegui.analysis.digits.page.upright import UprightPage
from sparsegui.arrays import Array

RULED = 0.55  # of a stretch, along which a rule must show


def rules_in(ruled: Array) -> list[float]:
    """The middle of each run."""
    steps = np.diff(np.pad(ruled, 1).astype(int))
    return list(((np.flatnonzero(steps > 0) + np.flatnonzero(steps < 0)) / 2).tolist())


def has_rule_between(
    page: UprightPage, left: float, right: float, top: float, bottom: float
) -> bool:
    first, last, start, stop = (max(0, round(at / page.cell)) for at in (left, right, top, bottom))
    part = page.down[start : stop + 1, first : last + 1]
    return bool(part.size and part.any(axis=1).mean() > RULED)


def empty_strips(rules: Array, first: Array, second: Array, height: float) -> int:
    """How many ruled strips lie between two places, each a row and a column of `rules`."""
    (top, middle), bottom = first.clip(0), max(0, second[0])
    part = rules[
        round(top) : round(bottom), max(0, round(middle - height)) : round(middle + height)
    ]
    return int(np.sum(np.diff(rules_in(part.mean(axis=1) > RULED)) > height)) if part.size else 0
