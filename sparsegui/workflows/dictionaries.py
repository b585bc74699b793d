"""Dictionaries to and from files, and learning from image files."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from sparsegui.analysis.dictionaries.settings import LearningSettings
from sparsegui.analysis.dictionaries.training import Learned, learn
from sparsegui.arrays import Array, Box, window_of
from sparsegui.files import DICTIONARY_SUFFIXES
from sparsegui.files.access import check_suffix
from sparsegui.files.images.reader import ImageRef, frame_source
from sparsegui.files.images.writer import write_image
from sparsegui.files.matrices import export_matrix, import_matrix
from sparsegui.files.provenance import dictionary_provenance
from sparsegui.imaging.image import Image
from sparsegui.imaging.mosaic import Mosaic
from sparsegui.progress import Progress
from sparsegui.saved import kinds
from sparsegui.sparse.dictionary import Dictionary
from sparsegui.workflows.inputs import ImageFiles

MOSAIC_SIDE = 1000  # pixels that an exported mosaic is enlarged toward


def open_dictionary(path: Path) -> Dictionary:
    matrix = path.suffix.lower() in (".npy", ".mat")
    return import_matrix(path) if matrix else kinds.DICTIONARY.load(path)


def write_dictionary(path: Path, dictionary: Dictionary) -> None:
    check_suffix(path, *DICTIONARY_SUFFIXES)
    ours = path.suffix.lower() == kinds.DICTIONARY.suffix
    (kinds.DICTIONARY.save if ours else export_matrix)(path, dictionary)


def write_mosaic(path: Path, dictionary: Dictionary, mosaic: Mosaic, pixels: Array) -> None:
    """Enlarged by whole pixels, so that viewers do not blur the atoms."""
    factor = max(1, MOSAIC_SIDE // (mosaic.columns * mosaic.pitch))
    enlarged = np.where(pixels[..., 3:], pixels[..., :3], 255).repeat(factor, 0).repeat(factor, 1)
    write_image(path, Image(enlarged, provenance=dictionary_provenance(dictionary)))


def learn_from_files(
    frames: Sequence[ImageRef],
    settings: LearningSettings,
    region: Box | None,
    progress: Progress,
) -> Iterator[Learned]:
    """Learn a dictionary from frames, or from a `region` of one. Yields after every round."""
    if region is None:
        rounds = learn(ImageFiles(frames), [frame.name for frame in frames], settings, progress)
    else:
        (frame,) = frames
        part = frame.read().with_alpha()[window_of(region)]
        rounds = learn([part], [f"The region of {frame.name}"], settings, progress)
    sources = [frame_source(frame) | ({"region": region} if region else {}) for frame in frames]
    for learned in rounds:
        provenance = {**learned.dictionary.provenance, "sources": sources}
        yield replace(learned, dictionary=replace(learned.dictionary, provenance=provenance))
