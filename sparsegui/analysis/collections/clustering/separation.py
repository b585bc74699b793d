"""Whether groups of rows stand apart, or are only slices of one cloud."""

from itertools import combinations

import numpy as np

from sparsegui.analysis.collections.clustering.columns import Mixed
from sparsegui.analysis.collections.clustering.mixture import LEAST_VARIANCE
from sparsegui.arrays import Array

# In Mahalanobis distance. The halves of an even spread are √12 = 3.46 apart, give or take.
APART, FAR_APART = 3.6, 4.5
VALLEY = 0.65  # of the rows at either centre, at most, lie midway between groups that are nearer


def separation(rows: Mixed, labels: Array) -> float:
    """The distance between the two closest groups, or 0 if any two run into each other.

    The category that tells a pair apart best is left out: any one category parts rows cleanly.
    """
    points, distances = rows.points, []
    owners = np.r_[np.full(rows.numbers.shape[1], -1), rows.owners]
    for first, second in combinations([points[labels == at] for at in np.unique(labels)], 2):
        step = first.mean(axis=0) - second.mean(axis=0)
        telling = np.bincount(rows.owners, step[owners >= 0] ** 2, minlength=1).argmax()
        kept = (owners != telling) & (np.ptp(np.vstack([first, second]), axis=0) > 0)
        distances.append(_distance(first[:, kept], second[:, kept]))
    return min(distances, default=0)


def _distance(first: Array, second: Array) -> float:
    """Along Fisher's axis, less the bias that it has in small groups."""
    step = second.mean(axis=0) - first.mean(axis=0)
    apart = np.vstack([each - each.mean(axis=0) for each in (first, second)])
    size, width = apart.shape
    axis = np.linalg.solve(apart.T @ apart / size + LEAST_VARIANCE * np.eye(width), step)
    bias = width * (1 / len(first) + 1 / len(second))
    distance = float(np.sqrt(max(step @ axis * (size - width - 3) / size - bias, 0)))
    if distance < APART:
        return 0
    places = (np.vstack([first, second]) - first.mean(axis=0)) @ axis / (step @ axis)
    near, midway, far = (np.sum(abs(places - at) < 1 / 6) for at in (0, 0.5, 1))
    return distance if distance >= FAR_APART or midway <= VALLEY * min(near, far) else 0
