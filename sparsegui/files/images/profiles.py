"""Colour profiles, and the gamma and primaries that some files give in their place."""

import io
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import Any

import imagecodecs
import numpy as np
import PIL.Image
from PIL import ImageCms

from sparsegui.arrays import Array
from sparsegui.imaging.image import Image, Tags

SRGB_GAMMA = 1 / 2.2
SRGB_CHROMATICITY = (0.3127, 0.329, 0.64, 0.33, 0.3, 0.6, 0.15, 0.06)


def with_primaries(tags: Tags, gamma: float | None, chromaticity: Sequence[float]) -> Tags:
    known = len(chromaticity) == 8 and all(0 < each < 1 for each in chromaticity)
    gamma = gamma if gamma and 0.1 <= gamma <= 10 else None
    return replace(tags, gamma=gamma, chromaticity=tuple(chromaticity) if known else ())


def profile_of(image: Image) -> bytes | None:
    """The image's own, or one made of its gamma and primaries unless those are sRGB's."""
    tags = image.tags
    gamma, corners = tags.gamma or SRGB_GAMMA, tags.chromaticity or SRGB_CHROMATICITY
    usual = np.allclose([gamma, *corners], [SRGB_GAMMA, *SRGB_CHROMATICITY], atol=0.005)
    if tags.icc_profile or usual:
        return tags.icc_profile
    white, *primaries = ([*corners[at : at + 2], 1.0] for at in range(0, 8, 2))
    coloured = image.pixels.ndim == 3
    with suppress(imagecodecs.CmsError):  # primaries that span no colours
        return imagecodecs.cms_profile(
            "rgb" if coloured else "gray",
            whitepoint=white,
            primaries=[each for primary in primaries for each in primary] if coloured else None,
            gamma=1 / gamma,
        )
    return None


def in_srgb(pixels: Array, profile: bytes) -> Array:
    """8-bit grey or RGB, as a screen is to show them. A profile that is garbled changes nothing."""
    if (
        not (transform := _transform(profile))
        or len(transform.input_mode) < np.atleast_3d(pixels).shape[2]
    ):
        return pixels
    picture = PIL.Image.fromarray(pixels).convert(transform.input_mode)
    return np.asarray(transform.apply(picture))


@lru_cache(8)
def _transform(profile: bytes) -> Any:
    mode = "L" if profile[16:20] == b"GRAY" else "RGB"
    with suppress(ImageCms.PyCMSError):
        return ImageCms.buildTransform(
            io.BytesIO(profile), ImageCms.createProfile("sRGB"), mode, "RGB"
        )
    return None
