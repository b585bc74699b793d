"""When a photograph was taken, from its header alone."""

import math
import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, BinaryIO

import PIL.Image
from PIL.ExifTags import IFD, Base

from sparsegui.errors import InputError
from sparsegui.files.access import reading
from sparsegui.files.images.common import PILLOW_NAMES
from sparsegui.files.images.exif import stops_of
from sparsegui.files.images.formats import format_of

# The best first: an editor overwrites the last, but a microscope's camera may write no other.
CLOCKS = (
    (Base.DateTimeOriginal, Base.SubsecTimeOriginal),
    (Base.DateTimeDigitized, Base.SubsecTimeDigitized),
    (Base.DateTime, Base.SubsecTime),
)
TIFF_STARTS = (b"II*\0", b"MM\0*", b"II+\0")
RAW_HEADER = 1 << 19  # bytes
# Where a raw file that is no TIFF has one inside: Olympus's and Panasonic's under a mark of their
# own, Canon's CR3 in a box, Fujifilm's in a preview, and Minolta's in a block.
INNER_TIFF = re.compile(rb"(?:^|CMT2|Exif\0\0|\0TTW.{4})(II[*RU]|MM[\0O])", re.DOTALL)


@dataclass(frozen=True)
class Capture:
    """`seconds` is how long the shutter was open, and `stops` the exposure, as in `stops_in`."""

    time: datetime
    seconds: float = 0
    stops: float | None = None


def capture_of(path: Path) -> Capture | None:
    """When and how a file was taken; None if it does not say, or cannot be read."""
    with suppress(InputError), reading(path, "image") as stream:
        exif = _exif_in(stream)
        tags = dict(exif) | exif.get_ifd(IFD.Exif)
        for whole, part in CLOCKS:
            if time := _time(tags.get(whole), tags.get(part)):
                return Capture(time, _seconds(tags.get(Base.ExposureTime)), stops_of(tags))
    return None


def _exif_in(stream: BinaryIO) -> PIL.Image.Exif:
    kind, start, exif = format_of(stream), stream.read(4), PIL.Image.Exif()
    stream.seek(0)
    if start in TIFF_STARTS:
        exif.load_from_fp(stream)
    elif kind.title in PILLOW_NAMES:  # `getexif` would decode a PNG
        opened = PIL.Image.open(stream, formats=[PILLOW_NAMES[kind.title]])
        exif.load(opened.info.get("exif", b""))
    elif kind.module == "heic":
        exif.load(kind.call("encoded_exif", stream))
    elif kind.module == "camera_raw" and (found := INNER_TIFF.search(stream.read(RAW_HEADER))):
        usual_start = TIFF_STARTS[found[1].startswith(b"MM")]
        exif.load(usual_start + found.string[found.start(1) + len(usual_start) :])
    return exif


def _time(whole: Any, part: Any) -> datetime | None:
    """A camera whose clock is not set writes blanks or zeros."""
    numbers = re.findall(r"[0-9]+", str(whole))[:6]
    digits = re.search(r"[0-9]+", str(part))
    microseconds = digits[0].ljust(6, "0")[:6] if digits else "0"
    with suppress(ValueError):
        return datetime.strptime(" ".join([*numbers, microseconds]), "%Y %m %d %H %M %S %f")
    return None


def _seconds(stated: Any) -> float:
    with suppress(TypeError, ValueError, ZeroDivisionError):
        return float(stated) if 0 < float(stated) < math.inf else 0
    return 0
