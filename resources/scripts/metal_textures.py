"""What the synthetic micrographs are drawn from."""

import numpy as np
from scipy.spatial import KDTree

from sparsegui.arrays import Array
from sparsegui.imaging.filters import blur

Shape = tuple[int, int]
Generator = np.random.Generator


def waves(shape: Shape, sigma: float, random: Generator) -> Array:
    smooth = blur(random.normal(size=shape), sigma)
    return smooth / smooth.std()


def grains(shape: Shape, size: float, random: Generator) -> tuple[Array, Array]:
    """Each pixel's grain, and its distance from the grain's border."""
    seeds = random.random((round(shape[0] * shape[1] / size**2), 2)) * shape
    places = np.dstack([each + 2 * waves(shape, 14, random) for each in np.indices(shape)])
    distances, nearest = KDTree(seeds).query(places, 2)
    gaps = np.linalg.norm(seeds[nearest[..., 0]] - seeds[nearest[..., 1]], axis=2)
    return nearest[..., 0], np.diff(distances**2)[..., 0] / (2 * gaps)


def lamellae(colonies: Array, spacing: float, random: Generator) -> Array:
    count = colonies.max() + 1
    angle, period = random.uniform(0, np.pi, count), spacing * random.uniform(0.8, 1.3, count)
    rows, columns = np.indices(colonies.shape)
    along = (columns * np.cos(angle)[colonies] + rows * np.sin(angle)[colonies]) / period[colonies]
    return 125 + 60 * np.sin(2 * np.pi * along + 1.2 * waves(colonies.shape, 9, random))
