"""Camera EXIF and orientation."""

import struct
from contextlib import suppress

from PIL.ExifTags import IFD, Base
from PIL.Image import Exif

from sparsegui.arrays import Array

CAMERA_TAGS = (Base.Make, Base.Model, Base.DateTime, Base.Artist, Base.Copyright)
SUB_DIRECTORIES = (IFD.Exif, IFD.GPSInfo)
# These hold offsets into the source file or its size, so they would be wrong in another file.
STALE_TAGS = (IFD.MakerNote, IFD.Interop, Base.ExifImageWidth, Base.ExifImageHeight)


def camera_exif(exif: Exif) -> bytes | None:
    """The tags that stay true of a result: camera, lens, exposure, time and place."""
    kept = Exif()
    # Malformed EXIF is common, and no reason to refuse the picture.
    with suppress(ValueError, TypeError, OSError, struct.error):
        kept.update({tag: exif[tag] for tag in CAMERA_TAGS if tag in exif})
        for pointer in SUB_DIRECTORIES:
            if tags := {k: v for k, v in exif.get_ifd(pointer).items() if k not in STALE_TAGS}:
                kept[pointer] = tags
        return kept.tobytes() if kept else None
    return None


def upright(samples: Array, orientation: int) -> Array:
    """Undo an EXIF or TIFF orientation."""
    if swaps_axes(orientation):
        samples = samples.swapaxes(0, 1)
    if orientation in (2, 3, 6, 7):
        samples = samples[:, ::-1]
    return samples[::-1] if orientation in (3, 4, 7, 8) else samples


def swaps_axes(orientation: int) -> bool:
    return orientation in (5, 6, 7, 8)
