"""What a camera's EXIF tags say, and which of them carry over."""

import math
import struct
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from PIL.ExifTags import IFD, Base
from PIL.Image import Exif

CAMERA_TAGS = (Base.Make, Base.Model, Base.DateTime, Base.Artist, Base.Copyright)
SUB_DIRECTORIES = (IFD.Exif, IFD.GPSInfo)
# These hold offsets into the source file or its size, so they would be wrong in another file.
STALE_TAGS = (IFD.MakerNote, IFD.Interop, Base.ExifImageWidth, Base.ExifImageHeight)


PRIVATE_TAGS: dict[int, str] = {
    IFD.GPSInfo: "GPS position",
    **dict.fromkeys([Base.Artist, Base.CameraOwnerName, 0xA437, 0xA438], "owner's name"),
    Base.Copyright: "copyright notice",
    **dict.fromkeys([Base.BodySerialNumber, Base.LensSerialNumber], "serial numbers"),
    **dict.fromkeys([Base.UserComment, 0xA436], "comment"),
}
# Any other tag that is not numbers could say anything.
PUBLIC_TEXTS = {
    *(Base.Make, Base.Model, Base.LensMake, Base.LensModel, Base.ExifVersion, Base.FlashPixVersion),
    *(Base.DateTime, Base.DateTimeOriginal, Base.DateTimeDigitized, Base.ComponentsConfiguration),
    *(Base.SubsecTime, Base.SubsecTimeOriginal, Base.SubsecTimeDigitized, Base.FileSource),
    *(Base.OffsetTime, Base.OffsetTimeOriginal, Base.OffsetTimeDigitized, Base.SceneType),
    Base.CFAPattern,
}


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


def camera_exif(exif: Exif, wanted: Callable[[int, Any], bool] = lambda *_: True) -> bytes | None:
    kept = Exif()
    # Malformed EXIF is common, and no reason to refuse the picture.
    with suppress(ValueError, TypeError, OSError, struct.error):
        for tag, value in camera_tags(exif).items():
            if tag == IFD.Exif:
                value = dict(each for each in value.items() if wanted(*each))
            if value and wanted(tag, value):
                kept[tag] = value
        return kept.tobytes() if kept else None
    return None


def stops_in(encoded: bytes) -> float | None:
    """The exposure, from time, aperture and sensitivity. One more is twice the light."""
    (exif := Exif()).load(encoded)
    return stops_of(exif.get_ifd(IFD.Exif))


def stops_of(tags: Mapping[int, Any]) -> float | None:
    with suppress(LookupError, TypeError, ValueError, ZeroDivisionError):
        light = float(tags[Base.ExposureTime]) * float(tags.get(Base.ISOSpeedRatings) or 100)
        stops = math.log2(light / float(tags.get(Base.FNumber) or 1) ** 2)
        return stops if math.isfinite(stops) else None
    return None


def without_private(encoded: bytes) -> tuple[bytes | None, list[str]]:
    """Less what tells of a person or a place. Also returns in words what was there."""
    exif, found = Exif(), list[str]()

    def is_public(tag: int, value: Any) -> bool:
        text = isinstance(value, str | bytes)
        if tag not in PRIVATE_TAGS and (tag in PUBLIC_TEXTS or not text):
            return True
        if not text or _says_something(value):
            found.append(PRIVATE_TAGS.get(tag, "other texts"))
        return False

    exif.load(encoded)
    return camera_exif(exif, is_public), sorted(set(found))


def _says_something(text: str | bytes) -> bool:
    """Cameras fill the fields that nobody has set with blanks."""
    content = text.encode() if isinstance(text, str) else text
    return bool(content.removeprefix(b"ASCII").removeprefix(b"UNICODE").strip(b"\0 "))
