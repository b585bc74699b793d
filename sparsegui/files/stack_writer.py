"""Saving the frames of a stack as one TIFF, without ever holding them all."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np

from sparsegui.errors import InputError
from sparsegui.files.images.writer import with_marks
from sparsegui.files.outputs import replacing
from sparsegui.files.provenance import Provenance
from sparsegui.files.stack import Stack
from sparsegui.imaging.image import Image
from sparsegui.lazy import deferred

STACK_SUFFIXES = ".tif", ".tiff"
_write_frames = deferred("sparsegui.files.images.tiff_writer:write_frames")


def write_stack(
    path: Path, like: Stack, images: Iterator[Image], provenance: Provenance, compress: bool
) -> None:
    """The `images` take the places of the frames of `like`, whose axes and spacing are kept."""
    if path.suffix.lower() not in STACK_SUFFIXES:
        raise InputError(
            f"{path}: only a TIFF holds all {len(like)} frames; "
            "or choose one with --time and --plane."
        )
    shape = like.sizes["time"], like.sizes["depth"]
    if like.tags.modality and len({at.decoded().tags.rescale for at in like.frames}) > 1:
        images = map(_in_its_unit, images)
    first = with_marks(next(images))
    tags = replace(first.tags, plane_step=like.spacing[2], time_step=like.time_step)
    first = replace(first, tags=tags, provenance=provenance)

    def alike(image: Image) -> Image:
        if (image.values.shape, image.values.dtype) != (first.values.shape, first.values.dtype):
            raise InputError(
                f"{like.frames[0].path}: its frames differ in size or depth; "
                "choose one with --plane, or use a batch."
            )
        return with_marks(image)

    with replacing(path) as stream:
        whole = shape if np.prod(shape) == len(like) else (1, len(like))
        _write_frames(stream, first, chain([first], map(alike, images)), whole, compress)


def _in_its_unit(image: Image) -> Image:
    """A scanner may give each slice a scale of its own, where a TIFF has one for all."""
    slope, intercept = image.tags.rescale
    values = (image.values * slope + intercept).astype(np.float32)
    return Image.of(values, image.alpha, replace(image.tags, rescale=(1, 0), window=None))
