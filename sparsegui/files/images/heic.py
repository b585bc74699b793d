"""HEIC, as phones and cameras save it."""

from functools import partial
from typing import Any, BinaryIO

import numpy as np
import pi_heif
from PIL.Image import Exif

from sparsegui.errors import InputError
from sparsegui.files.images.decoded import Decoded
from sparsegui.files.images.exif import camera_exif
from sparsegui.files.images.planes import Place, Plane
from sparsegui.files.images.profiles import with_primaries
from sparsegui.imaging.image import Tags, check_size

CORNERS = ("white", "red", "green", "blue")


def planes(stream: BinaryIO) -> list[Plane]:
    """The main picture comes first."""
    file = _opened(stream)
    order = sorted(range(len(file)), key=lambda number: number != file.primary_index)
    return [Plane(at, partial(_read, stream, at), Place(plane=n)) for n, at in enumerate(order)]


def encoded_exif(stream: BinaryIO) -> bytes:
    return bytes(_opened(stream).info.get("exif") or b"")


def _opened(stream: BinaryIO) -> Any:
    stream.seek(0)
    try:
        return pi_heif.open_heif(stream, convert_hdr_to_8bit=False)
    except (ValueError, RuntimeError) as error:
        raise _in_our_words(error) from None


def _read(stream: BinaryIO, number: int) -> Decoded:
    picture, exif = _opened(stream)[number], Exif()  # opened anew, since it keeps what it decodes
    check_size(*picture.size)
    try:
        samples = np.array(picture)  # upright; a copy, since the decoder frees its own
    except (ValueError, RuntimeError, SyntaxError) as error:
        raise _in_our_words(error) from None
    exif.load(picture.info.get("exif") or b"")
    tags = Tags(picture.info.get("icc_profile"), camera_exif(exif))
    if (named := picture.info.get("nclx_profile")) and not tags.icc_profile:
        corners = [named.get(f"color_primary_{at}_{axis}", 0) for at in CORNERS for axis in "xy"]
        tags = with_primaries(tags, None, corners)
    return Decoded(samples, tags)


def _in_our_words(error: Exception) -> Exception:
    text = str(error).lower()
    if "limit" in text or "maximum image size" in text:
        return InputError("it is over the limit of 500 megapixels.")
    return NotImplementedError(error) if "unsupported" in text or "no decod" in text else error
