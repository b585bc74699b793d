"""Choosing among ways to classify by how they did on held-out examples."""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit

from sparsegui.arrays import Array

CLEAR_LEAD = 0.05  # a lead of this size counts as nearly right, and its negative as nearly wrong


def leads_of(scores: Array, labels: Array) -> Array:
    """By how much each sample's own class outscores the best other."""
    own = labels[:, None] == np.arange(scores.shape[1])
    return scores[own] - np.where(own, -np.inf, scores).max(axis=1)


def first_as_good(leads: Sequence[Array], labels: Array) -> int:
    """The first within a standard error of the best, so that a few lucky samples decide nothing.

    Accuracy is softened, so that it seldom ties. A class's only example cannot be left out.
    """
    counts = np.bincount(labels)[labels]
    merits = expit(3 * np.array(leads) / CLEAR_LEAD) * (counts > 1) / np.sqrt(counts)
    gaps = merits[merits.sum(axis=1).argmax()] - merits
    return int(np.argmax(gaps.sum(axis=1) <= np.linalg.norm(gaps, axis=1) + 1e-9))
