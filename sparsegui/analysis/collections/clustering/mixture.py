"""A latent class model of mixed columns (Hunt and Jorgensen 1999).

In each group the numbers are Gaussian, and each category has its own shares. Parting the rows by a
category that goes with nothing else gains no likelihood, though by distance it is a clean cut.
"""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import softmax
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning

from sparsegui.analysis.collections.clustering.columns import Mixed
from sparsegui.arrays import Array
from sparsegui.progress import Progress

SHARED, OWN, UNRELATED, ROUND = "shared", "own", "unrelated", "round"  # forms of covariance
LEAST_VARIANCE = 1e-3  # of a column's whole, so that no group shrinks onto a repeated value
PRIOR_ROWS = 3  # of the pooled covariance in each group's own
SEEDS, TRIAL_ROUNDS, MOST_ROUNDS, SETTLED = 4, 8, 60, 3e-4


@dataclass(frozen=True)
class Mixture:
    """Each array has a group a row. `merit` is the log-likelihood less BIC's penalty."""

    sizes: Array
    means: Array
    whiteners: Array
    log_shares: Array
    merit: float = -np.inf

    def memberships(self, rows: Mixed) -> Array:
        return softmax(self.expect(rows).log_densities, axis=1)

    def expect(self, rows: Mixed) -> "Expected":
        """A row is judged by the numbers that it has (Ghahramani and Jordan 1994)."""
        apart, (gappy, patterns, which) = rows.numbers - self.means[:, None], rows.gap_patterns
        precisions = self.whiteners @ self.whiteners.transpose(0, 2, 1)
        both = patterns[:, :, None] & patterns[:, None]
        padded = np.where(both, precisions[:, None], np.eye(apart.shape[2]))
        doubts = np.linalg.inv(padded) * both
        pull = apart[:, gappy] @ precisions
        apart[:, gappy] -= np.einsum("gnij,gnj->gni", doubts[:, which], pull)
        whitened = apart @ self.whiteners
        volumes = np.log(np.diagonal(self.whiteners, axis1=1, axis2=2)).sum(axis=1)
        densities = np.log(self.sizes) + volumes + rows.flags @ self.log_shares.T
        densities -= np.einsum("gnd,gnd->ng", whitened, whitened) / 2
        densities[gappy] -= np.linalg.slogdet(padded)[1].T[which] / 2
        return Expected(densities, apart + self.means[:, None], doubts)


@dataclass(frozen=True)
class Expected:
    """`log_densities` has a column a group, and is right up to a constant for each row.

    Each group has the `numbers` with its own guesses in the gaps, and for each pattern of gaps the
    covariance of those guesses, in `doubts`.
    """

    log_densities: Array
    numbers: Array
    doubts: Array


def fit_mixture(rows: Mixed, count: int, hints: Sequence[Array], progress: Progress) -> Mixture:
    """The best of several starts, among them the labels in `hints`, in the best form."""
    starts = [*hints, *_starts(rows, count)] if count > 1 else [np.zeros(len(rows), int)]
    fits, filled = [], replace(rows, gaps=None)  # good enough to choose a start, and quicker
    for forms in ((SHARED,), (OWN, UNRELATED, ROUND))[: 2 if rows.numbers.size else 1]:
        trials = [
            _refined(filled, np.eye(count)[labels], forms[0], TRIAL_ROUNDS, progress)
            for labels in starts
        ]
        start = max(trials, key=lambda each: each.merit).memberships(rows)
        fits += [_refined(rows, start, form, MOST_ROUNDS, progress) for form in forms]
    return max(fits, key=lambda each: each.merit)


def _starts(rows: Mixed, count: int) -> list[Array]:
    views = (
        [rows.points, rows.numbers] if rows.flags.size and rows.numbers.size else [rows.points] * 2
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return [
            KMeans(count, n_init=1, max_iter=20, random_state=seed).fit_predict(view)
            for seed, view in enumerate(views * SEEDS)
        ]


def _refined(
    rows: Mixed, memberships: Array, form: str, rounds: int, progress: Progress
) -> Mixture:
    """Expectation and maximisation."""
    likelihood, expected = -np.inf, None
    for _ in range(rounds):
        progress(0, "Grouping")
        expected = (mixture := _estimated(rows, memberships, form, expected)).expect(rows)
        densities = expected.log_densities
        peaks = densities.max(axis=1, keepdims=True)
        totals = (weights := np.exp(densities - peaks)).sum(axis=1, keepdims=True)
        memberships, before, likelihood = (
            weights / totals,
            likelihood,
            (peaks + np.log(totals)).sum(),
        )
        if likelihood - before < SETTLED * len(rows):
            break
    penalty = _parameters(rows, memberships.shape[1], form) * np.log(len(rows)) / 2
    return replace(mixture, merit=float(likelihood - penalty))


def _estimated(rows: Mixed, memberships: Array, form: str, expected: Expected | None) -> Mixture:
    sizes, identity = memberships.sum(axis=0) + 1e-9, np.eye(width := rows.numbers.shape[1])
    numbers, weights = expected.numbers if expected else rows.numbers, memberships.T
    means = (weights[:, None] @ numbers)[:, 0] / sizes[:, None]
    apart = numbers - means[:, None]
    scatters = (apart * weights[..., None]).transpose(0, 2, 1) @ apart
    if expected:
        gappy, patterns, which = rows.gap_patterns
        shares = np.array([np.bincount(which, each[gappy], len(patterns)) for each in weights])
        scatters += np.einsum("gp,gpij->gij", shares, expected.doubts)
    pooled = scatters.sum(axis=0) / len(rows)
    own = (scatters + PRIOR_ROWS * pooled) / (sizes + PRIOR_ROWS)[:, None, None]
    covariances = {
        SHARED: np.broadcast_to(pooled, own.shape),
        OWN: own,
        UNRELATED: own * identity,
        ROUND: np.broadcast_to(np.trace(pooled) / max(width, 1) * identity, own.shape),
    }[form]
    whiteners = np.linalg.cholesky(np.linalg.inv(covariances + LEAST_VARIANCE * identity))
    counts = memberships.T @ rows.flags + rows.flags.mean(axis=0) + 1e-9
    totals = counts @ (rows.owners[:, None] == rows.owners)
    return Mixture(sizes / len(rows), means, whiteners, np.log(counts / totals))


def _parameters(rows: Mixed, count: int, form: str) -> int:
    width = rows.numbers.shape[1]
    full, shares = width * (width + 1) // 2, len(rows.owners) - len(set(rows.owners))
    spread = {SHARED: full, OWN: count * full, UNRELATED: count * width, ROUND: 1}[form]
    return count * (1 + width + shares) + spread
