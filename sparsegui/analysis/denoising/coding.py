"""The paper's clustered method and its comparisons: code each patch until what is left is noise.

After Elad and Aharon 2006. Grey atoms are learned on the brightness and used for every plane.
"""

import math
from dataclasses import dataclass

import numpy as np

from sparsegui.arrays import Array
from sparsegui.errors import InputError
from sparsegui.imaging.levels import OPPONENT
from sparsegui.progress import Progress, in_stages
from sparsegui.sparse.clustered import clustered, nearest_centre
from sparsegui.sparse.dictionary import Dictionary, bundled_dictionary
from sparsegui.sparse.ksvd import ksvd
from sparsegui.sparse.omp import Coder
from sparsegui.sparse.patches import rebuilt_from_patches, sample_patches, take_patches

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


def model_for(
    planes: Array, sigmas: Array, method: str, chosen: Dictionary | None, progress: Progress
) -> PatchModel:
    if method == "clustered":
        return learn_clustered(planes[0], sigmas[0], progress)
    dictionary = chosen or bundled_dictionary("general" if method == "global" else "dct")
    dictionary = dictionary if len(planes) > 1 else dictionary.in_grey()
    if min(planes.shape[1:]) < dictionary.side:
        raise InputError(f"The dictionary's atoms are {dictionary.side} pixels wide.")
    if method != "ksvd":
        return PatchModel(dictionary)
    picture, sigma = _coded_apart(planes, sigmas, dictionary)[0]
    patches, atoms = sample_patches(picture, dictionary.side, TRAINING_PATCHES), dictionary.atoms
    *_, last = ksvd(patches, atoms, *_limits(atoms, sigma), ROUNDS, progress)
    return PatchModel(Dictionary(last.atoms, {"method": "ksvd", "rounds": ROUNDS}))


def _coded_apart(planes: Array, sigmas: Array, dictionary: Dictionary) -> list[tuple[Array, float]]:
    """Each plane with its noise level; or for colour atoms, one picture in red, green and blue."""
    if dictionary.colours == 1:
        return [*zip(planes, sigmas, strict=True)]
    return [
        (
            np.einsum("pc,pyx->yxc", 3 * OPPONENT.astype(np.float32), planes),
            float(np.linalg.norm(sigmas)),
        )
    ]


def learn_clustered(plane: Array, sigma: float, progress: Progress) -> PatchModel:
    limits = _limits(np.eye(SIDE**2), sigma)
    patches = sample_patches(plane, SIDE, TRAINING_PATCHES)
    clusters = min(CLUSTERS, max(1, len(patches) // PATCHES_A_CLUSTER))
    *_, last = clustered(patches, clusters, ATOMS_A_CLUSTER, *limits, ROUNDS, progress)
    settings = {"method": "clustered", "rounds": ROUNDS}
    return PatchModel(Dictionary(last.atoms, settings, classes=last.classes), last.centres)


def denoise_by_codes(
    planes: Array, sigmas: Array, model: PatchModel, progress: Progress
) -> list[Array]:
    atoms, side, centres = model.dictionary.atoms, model.dictionary.side, model.centres
    parts = [atoms] if centres is None else np.split(atoms, len(centres))
    coders = [Coder(part) for part in parts]
    found = []
    for (picture, sigma), stage in in_stages(
        _coded_apart(planes, sigmas, model.dictionary), progress
    ):

        def rebuild(patches: Array, *_: Array, sigma: float = sigma) -> Array:
            labels = np.zeros(len(patches)) if centres is None else nearest_centre(patches, centres)
            for label, coder in enumerate(coders):
                own = labels == label
                patches[own] = coder.code(patches[own], *_limits(coder.atoms, sigma)).reconstruct()
            return patches

        clean = rebuilt_from_patches(picture, side, 1, rebuild, stage)
        # The paper's weight is for the noise of one colour, which is that of all planes together.
        share = NOISY_WEIGHT / (
            NOISY_WEIGHT + (sigma if picture.ndim == 3 else sigma * np.sqrt(len(planes))) * side**2
        )
        clean *= np.float32(1 - share)
        clean += np.float32(share) * picture
        found.append(clean)
    return found if found[0].ndim == 2 else [found[0] @ at for at in OPPONENT.astype(np.float32)]


def _limits(atoms: Array, sigma: float) -> tuple[int, float]:
    """The most atoms a patch, and the length of residual at which coding stops."""
    return min(atoms.shape), ERROR_GAIN * sigma * math.sqrt(atoms.shape[1])
