"""Learning, saving and loading dictionaries."""

from collections import deque
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from sparsegui.analysis.dictionaries.settings import LearningSettings
from sparsegui.analysis.dictionaries.training import learn
from sparsegui.api.outputs import checked_output
from sparsegui.api.pictures import ImageLike, PathLike, is_path, opened, path_of
from sparsegui.errors import InputError
from sparsegui.files import DICTIONARY_SUFFIXES
from sparsegui.progress import Progress, silent
from sparsegui.sparse.dictionary import Dictionary
from sparsegui.workflows.dictionaries import learn_from_files, open_dictionary, write_dictionary
from sparsegui.workflows.inputs import list_inputs

MOST_CHANNELS = 4  # an array whose last side is no longer is one image, not a list of them


def learn_dictionary(
    images: ImageLike | Iterable[ImageLike],
    atoms: int = 256,
    method: str = "online",
    *,
    colour: bool = False,
    patches: str = "all",
    patch_size: int = 8,
    sparsity: int = 4,
    rounds: int = 30,
    samples: int = 60_000,
    clusters: int = 15,
    seed: int = 0,
    progress: Progress = silent,
) -> Dictionary:
    """Learn atoms from the patches of one image or several, as `sparsegui dictionary learn` does.

    Each is a file, an `Image`, or an H×W or H×W×C array. If all are paths, they may also be stacks
    and folders. The result's `atoms` are one a row, of `patch_size`² values, or three times as
    many with `colour`.
    """
    settings = LearningSettings(
        method, atoms, patches, patch_size, sparsity, rounds, samples, clusters, seed, colour
    )
    if not (listed := _listed(images)):
        raise InputError("There are no images to learn from.")
    if len(paths := [Path(each) for each in listed if is_path(each)]) == len(listed):
        learning = learn_from_files(list_inputs(paths), settings, None, progress)
    else:
        named = [opened(each, f"Image {number}") for number, each in enumerate(listed, 1)]
        arrays, names = [each.with_alpha() for each, _ in named], [name for _, name in named]
        learning = learn(arrays, names, settings, progress)
    return deque(learning, maxlen=1)[0].dictionary


def load_dictionary(path: PathLike) -> Dictionary:
    """Read a .sgdict file, or a matrix of atoms from .npy or .mat."""
    return open_dictionary(path_of(path, "a dictionary"))


def save_dictionary(path: PathLike, dictionary: Dictionary, *, overwrite: bool = False) -> None:
    """Write a .sgdict file, or the atoms alone as .npy or .mat."""
    output = checked_output(path, overwrite, *DICTIONARY_SUFFIXES)
    if not isinstance(dictionary, Dictionary):
        raise InputError("Only what learn_dictionary or load_dictionary gives can be saved.")
    write_dictionary(output, dictionary)


def _listed(images: ImageLike | Iterable[ImageLike]) -> list[ImageLike]:
    if isinstance(images, np.ndarray):
        several = images.ndim == 4 or (images.ndim == 3 and images.shape[2] > MOST_CHANNELS)
        return list(images) if several else [images]
    if isinstance(images, str) or not isinstance(images, Iterable):
        return [images]
    return list(images)
