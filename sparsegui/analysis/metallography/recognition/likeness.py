"""How far a micrograph lies from a library's references, and whether that is too far."""

from collections.abc import Sequence

import numpy as np

from sparsegui.analysis.metallography.recognition.descriptors import LAYOUT_LENGTH, LENGTH, ZOOMS
from sparsegui.analysis.metallography.recognition.library import Description, Reference
from sparsegui.arrays import Array
from sparsegui.descriptors.gabor import DIRECTIONS
from sparsegui.descriptors.likeness import USUAL, Likeness, graded

NEIGHBOURS = 3
# Between statistics. Two fields of one steel are mostly nearer than the first, at any
# magnification, and a photograph is mostly farther from any micrograph than the second.
ALWAYS_LIKE, NEVER_LIKE = 2.7, 4.4
BOTH_LIKE = 3.1, 0.66  # the same as the first, for statistics and pretrained descriptions together
DOUBTFUL, UNLIKE = 0.94, 1.09  # of the usual limit; chosen on UHCS, with optical strangers
CLEAR_MARGIN = 0.12  # which one that is near only by those figures needs
FEW_REFERENCES = 2  # over their number, is added to the second: a few show little of the spread
# The directions together count as much as the layout.
SCALES = np.array([DIRECTIONS**-0.5, 1], np.float32).repeat([LENGTH - LAYOUT_LENGTH, LAYOUT_LENGTH])


class Neighbourhood:
    """Judges a distance beside the gaps of the references that it leads to, to this `power`, since
    one corner of a library may be far more crowded than another.
    """

    def __init__(self, points: Array, power: float) -> None:
        among = _distances(points, points)
        np.fill_diagonal(among, np.inf)
        self._count, self._power = min(NEIGHBOURS, len(among) - 1), power
        self._gaps = np.sort(among, axis=1)[:, : self._count].mean(axis=1).clip(1e-3)
        self.left_out = np.array([*map(self.remoteness, among)])
        self.usual_gap = float(np.median(among.min(axis=1)))

    def remoteness(self, distances: Array) -> float:
        nearest = distances.argsort()[: self._count]
        return distances[nearest].mean() / self._gaps[nearest].mean() ** self._power


class LibraryLikeness:
    def __init__(self, references: Sequence[Reference], pretrained: bool) -> None:
        descriptions = [each.description for each in references]
        self._statistics = SCALES * np.concatenate([each.statistics for each in descriptions])
        self._gabor = Neighbourhood(self._statistics[:: len(ZOOMS)], 1)
        left_out, self._vectors = self._gabor.left_out, None
        if pretrained:
            self._vectors = np.array([each.pretrained for each in descriptions], np.float32)
            self._pretrained = Neighbourhood(self._vectors, 0.5)
            left_out = np.sqrt(left_out) * self._pretrained.left_out
        usual = np.quantile(left_out, USUAL)
        self._limits = DOUBTFUL * usual, (UNLIKE + FEW_REFERENCES / len(references)) * usual

    def distances(self, description: Description, zooms: int) -> Array:
        """Of the statistics: its first `zooms` × references × their zooms."""
        found = _distances(SCALES * description.statistics[:zooms], self._statistics)
        return found.reshape(len(found), -1, len(ZOOMS))

    def judge(
        self, description: Description, distances: Array, ratios: Array, margin: float
    ) -> Likeness:
        """`ratios` are the references' pixel sizes over the micrograph's, or 1 where unknown.

        `margin` is how clearly one class leads.
        """
        zooms = np.abs(np.log(ratios[:, None] / ZOOMS)).argmin(axis=1)
        remoteness = self._gabor.remoteness(distances[0, np.arange(len(zooms)), zooms])
        least = distances.min()
        close = least < ALWAYS_LIKE
        if self._vectors is not None:
            apart = np.linalg.norm(self._vectors - np.asarray(description.pretrained), axis=1)
            remoteness = np.sqrt(remoteness) * self._pretrained.remoteness(apart)
            close = least < BOTH_LIKE[0] and apart.min() < BOTH_LIKE[1]
        if close:
            return "like" if margin >= CLEAR_MARGIN or remoteness <= self._limits[0] else "doubtful"
        if least > max(NEVER_LIKE, 1.2 * self._gabor.usual_gap):
            return "unlike"
        return graded(remoteness, *self._limits)


def _distances(some: Array, others: Array) -> Array:
    """Euclidean. Importing scikit-learn for them would take longer than recognising a picture."""
    some, others = some.astype(float), others.astype(float)
    energies = np.square(some).sum(axis=1)[:, None] + np.einsum("ij,ij->i", others, others)
    return np.sqrt((energies - 2 * some @ others.T).clip(0))
