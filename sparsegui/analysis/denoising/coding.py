"""The paper's clustered method and its comparisons: code each patch until what is left is noise.

After Elad and Aharon 2006. Dictionaries are learned on the brightness and used for every plane.
"""

import math
from dataclasses import dataclass

import numpy as np

from sparsegui.arrays import Array
from sparsegui.progress import Progress, span
from sparsegui.sparse.clustered import clustered, nearest_centre
from sparsegui.sparse.dictionary import Dictionary
from sparsegui.sparse.ksvd import ksvd
from sparsegui.sparse.omp import Coder
from sparsegui.sparse.patches import overlap_average, sample_patches, take_patches

ERROR_GAIN = 1.15  # a patch is coded to an RMS error of this many sigmas
NOISY_WEIGHT = 30  # over sigma: how many patches the noisy pixel itself counts as
ROUNDS = 10
CLUSTERS = 15
ATOMS_A_CLUSTER = 128  # with only the 63 principal components, one K-SVD dictionary does better
PATCHES_A_CLUSTER = 4000  # small images get fewer clusters, whose atoms would learn the noise
SIDE = 8
TRAINING_PATCHES = 120_000


@dataclass(frozen=True)
class PatchModel:
    """A dictionary, and if its classes are clusters, their centres."""

    dictionary: Dictionary
    centres: Array | None = None

    def cluster_map(self, plane: Array, step: int) -> Array:
        """The cluster of the patch around each cell of `step` pixels."""
        assert self.centres is not None
        tops, lefts = (
            (np.arange(0, length, step) + (step - SIDE) // 2).clip(0, length - SIDE)
            for length in plane.shape
        )
        rows = (take_patches(plane, np.full_like(lefts, top), lefts, SIDE)[0] for top in tops)
        return np.array([nearest_centre(patches, self.centres) for patches in rows], np.uint8)


def learn_ksvd(plane: Array, sigma: float, start: Dictionary, progress: Progress) -> PatchModel:
    patches = sample_patches(plane, start.side, TRAINING_PATCHES)
    *_, last = ksvd(patches, start.atoms, *_limits(start.atoms, sigma), ROUNDS, progress)
    return PatchModel(Dictionary(last.atoms, {"method": "ksvd", "rounds": ROUNDS}))


def learn_clustered(plane: Array, sigma: float, progress: Progress) -> PatchModel:
    limits = _limits(np.eye(SIDE**2), sigma)
    patches = sample_patches(plane, SIDE, TRAINING_PATCHES)
    clusters = min(CLUSTERS, max(1, len(patches) // PATCHES_A_CLUSTER))
    *_, last = clustered(patches, clusters, ATOMS_A_CLUSTER, *limits, ROUNDS, progress)
    settings = {"method": "clustered", "rounds": ROUNDS}
    return PatchModel(Dictionary(last.atoms, settings, classes=last.classes), last.centres)


def denoise_by_codes(planes: Array, sigmas: Array, model: PatchModel, progress: Progress) -> Array:
    atoms, side, centres = model.dictionary.atoms, model.dictionary.side, model.centres
    parts = [atoms] if centres is None else np.split(atoms, len(centres))
    coders = [Coder(part) for part in parts]
    result = np.empty_like(planes)
    for number, (plane, sigma) in enumerate(zip(planes, sigmas, strict=True)):

        def rebuild(
            tops: Array, lefts: Array, plane: Array = plane, sigma: float = sigma
        ) -> list[Array]:
            patches, means = take_patches(plane, tops, lefts, side)
            labels = np.zeros(len(tops)) if centres is None else nearest_centre(patches, centres)
            for label, coder in enumerate(coders):
                own = labels == label
                patches[own] = coder.code(patches[own], *_limits(coder.atoms, sigma)).reconstruct()
            return [patches + means[:, None]]

        stage = span(progress, number / len(planes), (number + 1) / len(planes))
        (result[number],) = overlap_average(plane.shape, side, 1, rebuild, stage)
        share = NOISY_WEIGHT / (NOISY_WEIGHT + sigma * side**2)
        result[number] += np.float32(share) * (plane - result[number])
    return result


def _limits(atoms: Array, sigma: float) -> tuple[int, float]:
    """The most atoms a patch, and the length of residual at which coding stops."""
    return min(atoms.shape), ERROR_GAIN * sigma * math.sqrt(atoms.shape[1])
