"""The linear estimate of least mean square error (the paper's DDIE)."""

import numpy as np

from sparsegui.analysis.change.statistics import Statistics
from sparsegui.arrays import Array

LEAST_NOISE = 1e-6  # grey levels: without any, a matrix of less than full rank could not be solved


def linear_estimator(statistics: Statistics, matrix: Array, noise: float) -> Array:
    """G such that [y₁ y₂]·G estimates x₂ − x₁, where y₁ = x₁ + n₁ and y₂ = Φx₂ + n₂."""
    size, variance = statistics.size, max(noise, LEAST_NOISE) ** 2
    told, later, across = given_reference(statistics, noise)
    gain = np.linalg.solve(
        matrix @ later @ matrix.T + variance * np.eye(len(matrix)), matrix @ across
    )
    expected = (told[:, :size] + told[:, size:]) @ matrix.T
    return np.vstack([told[:, size:] - expected @ gain, gain])


def given_reference(statistics: Statistics, noise: float) -> tuple[Array, Array, Array]:
    """The map from y₁ to the estimate of [x₁ d]; then, given y₁, cov(x₂) and cov(x₂, d)."""
    size, moments = statistics.size, statistics.moments
    told = np.linalg.solve(statistics.scene + noise**2 * np.eye(size), moments[:size])
    left = moments - moments[:, :size] @ told
    later = left[:size] + left[size:]
    return told, later[:, :size] + later[:, size:], later[:, size:]
