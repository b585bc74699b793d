"""Filling the marked pixels of an image file."""

import zlib
from dataclasses import replace
from pathlib import Path

import numpy as np

from sparsegui.analysis.dictionaries.filling import Filled, fill
from sparsegui.arrays import Array
from sparsegui.errors import InputError
from sparsegui.files.images.reader import ImageRef, frame_source, read_image
from sparsegui.files.provenance import provenance_of
from sparsegui.imaging.image import Image
from sparsegui.progress import Progress, in_stages
from sparsegui.sparse.dictionary import Dictionary


def read_mask(path: Path) -> Array:
    """What differs clearly from most of it, such as white on black, or paint on a clear layer."""
    values = np.atleast_3d(read_image(path).with_alpha()).astype(np.float32)
    away = np.abs(values - np.median(values[::3, ::3], axis=(0, 1))).max(axis=2)
    if not away.any():
        raise InputError(f"{path}: nothing is marked in this mask.")
    return np.asarray(away > away.max() / 3)


def fill_frame(
    frame: ImageRef, mask: Array, dictionary: Dictionary | None, progress: Progress
) -> tuple[Image, Filled]:
    """Channels that are not a photograph's colours are filled one by one."""
    source = frame.read()
    results = [
        fill(part.with_alpha(), mask, dictionary, name=frame.name, progress=stage)
        for part, stage in in_stages(source.parts(), progress)
    ]
    image = source.from_parts([each.image for each in results])
    settings = {
        "dictionary": (dictionary or results[0].dictionary).fingerprint,
        "filled_pixels": results[0].count,
        "mask_crc32": f"{zlib.crc32(np.packbits(mask).data):08x}",
    }
    image = replace(image, provenance=provenance_of("fill", settings, [frame_source(frame)]))
    return image, replace(results[0], shares=np.mean([each.shares for each in results], axis=0))
