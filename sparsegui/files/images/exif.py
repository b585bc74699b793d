"""Camera EXIF and orientation."""

import struct
from contextlib import suppress
from typing import Any

from PIL.ExifTags import IFD, Base
from PIL.Image import Exif

from sparsegui.arrays import Array

CAMERA_TAGS = (Base.Make, Base.Model, Base.DateTime, Base.Artist, Base.Copyright)
SUB_DIRECTORIES = (IFD.Exif, IFD.GPSInfo)
# These hold offsets into the source file or its size, so they would be wrong in another file.
STALE_TAGS = (IFD.MakerNote, IFD.Interop, Base.ExifImageWidth, Base.ExifImageHeight)


class _Verbatim(str):
    """Pillow reads EXIF text as Latin-1 and writes it as ASCII, which would garble names."""

    def encode(self, *_: Any, **__: Any) -> bytes:
        return super().encode("latin-1", "replace")


def _verbatim(value: Any) -> Any:
    return _Verbatim(value) if isinstance(value, str) else value


def camera_tags(exif: Exif) -> dict[int, Any]:
    """The tags that stay true of a result: camera, lens, exposure, time and place."""
    kept = {int(tag): _verbatim(exif[tag]) for tag in CAMERA_TAGS if tag in exif}
    for pointer in SUB_DIRECTORIES:
        tags = {k: _verbatim(v) for k, v in exif.get_ifd(pointer).items() if k not in STALE_TAGS}
        kept |= {pointer: tags} if tags else {}
    return kept


def camera_exif(exif: Exif) -> bytes | None:
    kept = Exif()
    # Malformed EXIF is common, and no reason to refuse the picture.
    with suppress(ValueError, TypeError, OSError, struct.error):
        kept.update(camera_tags(exif))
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
