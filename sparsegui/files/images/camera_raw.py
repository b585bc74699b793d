"""A camera's raw file, developed to 16 bits in the same way for every frame of a stack."""

import io
import struct
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, BinaryIO

import PIL.Image
import rawpy
from PIL.ExifTags import Base

from sparsegui.errors import InputError
from sparsegui.files.access import digest_of, reading
from sparsegui.files.images.decoded import Decoded
from sparsegui.files.images.exif import camera_exif
from sparsegui.files.images.planes import Plane
from sparsegui.imaging.image import Tags, check_size

WHITE = 65535
SRGB_CURVE = (2.4, 12.92)

Balance = tuple[list[float], list[list[float]]]  # a gain a colour, and the camera's own matrix


def planes(stream: BinaryIO) -> list[Plane]:
    develop = partial(_develop, stream)
    return [Plane(0, develop, developed=True, preview=partial(develop, small=True))]


def _develop(stream: BinaryIO, balanced_like: Path | None = None, small: bool = False) -> Decoded:
    with _opened(stream) as raw:
        exif = _exif(stream, raw)
        if _is_film_scan(raw):
            samples = raw.postprocess(
                output_bps=16, user_sat=WHITE, gamma=(1, 1), no_auto_bright=True
            )
            return Decoded(samples, Tags(exif.get(Base.InterColorProfile), camera_exif(exif)))
        gains, camera = _balance(raw)
        with suppress(InputError):  # then that file is refused in its own name
            other = _balance_of(balanced_like, digest_of(balanced_like)) if balanced_like else None
            gains = other[0] if other and other[1] == camera else gains
        # Nothing may depend on what this frame shows: neither its brightness nor its white level.
        samples = raw.postprocess(
            output_bps=16,
            user_wb=gains,
            gamma=SRGB_CURVE,
            no_auto_bright=True,
            adjust_maximum_thr=0,
            half_size=small,
        )
        return Decoded(samples, Tags(exif=camera_exif(exif)))


@contextmanager
def _opened(stream: BinaryIO) -> Iterator[Any]:
    stream.seek(0)
    try:
        with rawpy.imread(stream) as raw:
            check_size(raw.sizes.raw_width, raw.sizes.raw_height)
            yield raw
    except rawpy.LibRawTooBigError:
        raise InputError(
            "it is over the limit of 500 megapixels, or of 2 GB of raw data."
        ) from None
    except rawpy.LibRawFileUnsupportedError:
        raise NotImplementedError(
            "its camera or compression is unknown, or it is cut short"
        ) from None


def _is_film_scan(raw: Any) -> bool:
    """A finished picture. LibRaw widens it to 16 bits but not its white, and so blows it out."""
    narrow = raw.raw_type == rawpy.RawType.Stack and raw.white_level < WHITE
    return narrow and raw.tone_curve[raw.white_level] == WHITE


def _balance(raw: Any) -> Balance:
    """As shot, or for daylight if the camera has not said."""
    shot = list(raw.camera_whitebalance)
    return shot if min(shot[:3]) > 0 else list(
        raw.daylight_whitebalance
    ), raw.rgb_xyz_matrix.tolist()


@lru_cache(4)
def _balance_of(path: Path, _sha256: str) -> Balance:
    with reading(path, "image") as stream, _opened(stream) as raw:
        return _balance(raw)


def _exif(stream: BinaryIO, raw: Any) -> PIL.Image.Exif:
    """From the TIFF around the data, or else from the camera's own preview."""
    exif = PIL.Image.Exif()
    with suppress(rawpy.LibRawError, OSError, SyntaxError, TypeError, ValueError, struct.error):
        stream.seek(0)
        if stream.read(4) in (b"II*\0", b"MM\0*"):
            stream.seek(0)
            exif.load_from_fp(stream)
        else:
            exif = PIL.Image.open(io.BytesIO(raw.extract_thumb().data)).getexif()
    return exif
