"""What the metallography functions share: a crop and a pixel size, checked."""

from numbers import Real

import numpy as np

from sparsegui.analysis.metallography.adjustment import Adjustment
from sparsegui.analysis.metallography.micrograph import Micrograph, prepare_micrograph
from sparsegui.api.pictures import ImageLike, opened
from sparsegui.arrays import Box
from sparsegui.errors import InputError
from sparsegui.imaging.image import is_plausible


def micrograph_of(image: ImageLike, pixel_size: float | None, crop: Box | None) -> Micrograph:
    adjustment = checked_adjustment(pixel_size, crop)
    return prepare_micrograph(*opened(image), adjustment)


def checked_adjustment(pixel_size: float | None, crop: Box | None = None) -> Adjustment:
    if pixel_size is not None:
        if not (isinstance(pixel_size, Real) and is_plausible(pixel_size)):
            raise InputError(f"The pixel size must be a positive number of µm, not {pixel_size!r}.")
        pixel_size = float(pixel_size)
    if crop is None:
        return Adjustment(None, pixel_size)
    box = np.asarray(crop)
    if box.shape != (4,) or box.dtype.kind not in "iu" or box.min() < 0:
        raise InputError(f"The crop must be left, top, width and height in pixels, not {crop!r}.")
    return Adjustment(tuple(box.tolist()), pixel_size)
