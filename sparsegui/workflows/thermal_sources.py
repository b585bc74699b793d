"""What a thermal source's file tells the fusion."""

from dataclasses import replace

import numpy as np

from sparsegui.analysis.fusion.stated import Stated
from sparsegui.arrays import Array
from sparsegui.imaging.alignment.geometry import similarity
from sparsegui.imaging.image import Image
from sparsegui.imaging.missing import opacity_of
from sparsegui.imaging.radiometry import CELSIUS
from sparsegui.workflows.inputs import ImageFiles


def with_thermal(stated: Stated, images: ImageFiles, index: int) -> Stated:
    frame, tags = images.frames[index], images.tags[index]
    wanted = tags.unit == CELSIUS and len(images) == 2  # a long stack's would fill the memory
    celsius = celsius_of(images.read(index)) if wanted else None
    own_photo = celsius is not None and all(each.layer for each in images.frames)
    placed = tags.from_photo if own_photo else None
    return replace(
        stated,
        radiometric=celsius is not None or bool(frame.undecoded or frame.layers),
        celsius=celsius,
        radiometry=tags.radiometry,
        with_own_photo=own_photo,
        guess=similarity(placed[0], 0, *placed[1:]) if placed else None,
    )


def celsius_of(image: Image) -> Array | None:
    """NaN where a pixel is missing."""
    if image.tags.unit != CELSIUS or image.pixels.ndim != 2:
        return None
    celsius = np.asarray(image.tags.scale_of(0).of(image.pixels.astype(np.float32)), np.float32)
    opacity = opacity_of(image.pixels, image.alpha)
    return celsius if opacity is None else np.where(opacity > 0, celsius, np.nan)
