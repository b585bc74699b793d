"""A latent class model of mixed columns (Hunt and Jorgensen 1999).

In each group the numbers are Gaussian, and each category has its own shares. Parting the rows by a
category that goes with nothing else gains no likelihood, though by distance it is a clean cut.
"""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
from scipy.special import softmax
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning

from sparsegui.analysis.collections.clustering.columns import Mixed
from sparsegui.arrays import Array
from sparsegui.progress import Progress, reporting, span

SHARED, OWN, UNRELATED, ROUND = "shared", "own", "unrelated", "round"  # forms of covariance
LEAST_VARIANCE = 1e-3  # of a column's whole, so that no group shrinks onto a repeated value
PRIOR_ROWS = 3  # of the pooled covariance in each group's own
SEEDS, TRIAL_ROUNDS, MOST_ROUNDS, SETTLED = 2, 8, 60, 3e-4


@dataclass(frozen=True)
class Mixture:
    """Each array has a group a row. `merit` is the log-likelihood less BIC's penalty."""

    sizes: Array
    means: Array
    whiteners: Array
    log_shares: Array
    merit: float = -np.inf

    def log_densities(self, rows: Mixed) -> Array:
        """A row a row and a group a column, up to a constant."""
        whitened = (rows.numbers - self.means[:, None]) @ self.whiteners
        volumes = np.log(np.diagonal(self.whiteners, axis1=1, axis2=2)).sum(axis=1)
        distances = np.einsum("gnd,gnd->ng", whitened, whitened)
        return np.log(self.sizes) + volumes - distances / 2 + rows.flags @ self.log_shares.T

    def memberships(self, rows: Mixed) -> Array:
        return softmax(self.log_densities(rows), axis=1)


def fit_mixture(rows: Mixed, count: int, hints: Sequence[Array], progress: Progress) -> Mixture:
    """The best of several starts, among them the labels in `hints`, in the best form."""
    starts = [*hints, *_starts(rows, count)] if count > 1 else [np.zeros(len(rows), int)]
    fits = []
    for forms in ((SHARED,), (OWN, UNRELATED, ROUND))[: 2 if rows.numbers.size else 1]:
        trials = [
            _refined(rows, np.eye(count)[labels], forms[0], TRIAL_ROUNDS)
            for labels in reporting(starts, span(progress, 0, 0), "Grouping")
        ]
        start = max(trials, key=lambda each: each.merit).memberships(rows)
        fits += [_refined(rows, start, form, MOST_ROUNDS) for form in forms]
    return max(fits, key=lambda each: each.merit)


def separation(rows: Mixed, labels: Array) -> float:
    """The Mahalanobis distance between the two closest groups, less its bias in small groups.

    The category that tells a pair apart best is left out: any one category parts rows cleanly.
    """
    points, least = rows.points, np.inf
    owners = np.r_[np.full(rows.numbers.shape[1], -1), rows.owners]
    for pair in combinations([points[labels == at] for at in np.unique(labels)], 2):
        step = pair[0].mean(axis=0) - pair[1].mean(axis=0)
        telling = np.bincount(rows.owners, step[owners >= 0] ** 2, minlength=1).argmax()
        kept = (owners != telling) & np.ptp(np.vstack(pair), axis=0).astype(bool)
        apart = np.vstack([each[:, kept] - each[:, kept].mean(axis=0) for each in pair])
        (size, width), step = apart.shape, step[kept]
        spread = apart.T @ apart / size + LEAST_VARIANCE * np.eye(width)
        squared = step @ np.linalg.solve(spread, step) * max(size - width - 3, 0) / size
        least = min(least, squared - width * sum(1 / len(each) for each in pair))
    return float(np.sqrt(max(least, 0)))


def _starts(rows: Mixed, count: int) -> list[Array]:
    views = (
        [rows.points, rows.numbers] if rows.flags.size and rows.numbers.size else [rows.points] * 2
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return [
            KMeans(count, n_init=1, max_iter=20, random_state=seed).fit_predict(view)
            for seed, view in enumerate(views * SEEDS)
        ]


def _refined(rows: Mixed, memberships: Array, form: str, rounds: int) -> Mixture:
    """Expectation and maximisation."""
    likelihood = -np.inf
    for _ in range(rounds):
        densities = (mixture := _estimated(rows, memberships, form)).log_densities(rows)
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


def _estimated(rows: Mixed, memberships: Array, form: str) -> Mixture:
    sizes, identity = memberships.sum(axis=0) + 1e-9, np.eye(width := rows.numbers.shape[1])
    means = memberships.T @ rows.numbers / sizes[:, None]
    apart = rows.numbers - means[:, None]
    scatters = (apart * memberships.T[..., None]).transpose(0, 2, 1) @ apart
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
