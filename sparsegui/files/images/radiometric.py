"""What a thermal camera's JPEG holds behind its picture: temperatures, and perhaps a photo."""

import io
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import BinaryIO, cast

import numpy as np
import PIL.Image
from PIL.ExifTags import Base

from sparsegui.arrays import Array
from sparsegui.errors import InputError, require
from sparsegui.files.images import flir
from sparsegui.files.images.decoded import Decoded, flips, swaps_axes, upright
from sparsegui.files.images.exif import camera_exif
from sparsegui.files.images.planes import PHOTO, TEMPERATURES, Place, Plane
from sparsegui.imaging.image import Tags
from sparsegui.imaging.radiometry import CELSIUS

APP1, APP3, START_OF_SCAN = 0xE1, 0xE3, 0xDA
FLIR_MARK, FLIR_HEADER = b"FLIR\0", 8
MOST_SEGMENTS = 2000
BLANK = 4  # levels
DJI_COUNTS = 2 * 160 * 120  # bytes, at least


def with_layers(picture: Plane, stream: BinaryIO) -> Plane:
    """A JPEG's picture can be read whatever has become of its measurements."""
    try:
        records = _records(stream)
        if flir.COUNTS not in records:
            dji = _has_dji_counts(stream)
            return (
                replace(picture, undecoded="DJI does not publish their format") if dji else picture
            )
        flir.check(records)
    except Exception as error:  # noqa: BLE001 (decoders raise every type there is)
        plain = type(error) is ValueError
        return replace(picture, undecoded=str(error) if plain else "they are damaged")
    layers = [Plane(1, partial(_temperatures, stream), Place(series_name=TEMPERATURES))]
    if _photo_shape(records):
        layers.append(Plane(2, partial(_photo, stream), Place(1, series_name=PHOTO)))
    return replace(picture, layers=tuple(layers))


def _segments(stream: BinaryIO) -> Iterator[tuple[int, int]]:
    """Each one's marker and length, with the stream at its content. Stray bytes end the walk."""
    position = 2
    for _ in range(MOST_SEGMENTS):
        stream.seek(position)
        head = stream.read(4)
        length = int.from_bytes(head[2:]) - 2
        if len(head) < 4 or head[0] != 0xFF or head[1] == START_OF_SCAN or length < 0:
            return
        yield head[1], length
        position += 4 + length


def _records(stream: BinaryIO) -> dict[int, bytes]:
    parts, last = {}, 0
    for marker, length in _segments(stream):
        if marker == APP1 and length > FLIR_HEADER:
            head = stream.read(FLIR_HEADER)
            if head.startswith(FLIR_MARK) and len(head) == FLIR_HEADER:
                parts[head[6]], last = stream.read(length - FLIR_HEADER), head[7]
    if not parts:
        return {}
    require(sorted(parts) == list(range(len(parts))) and len(parts) > last, "a part is missing")
    return flir.records_in(b"".join(parts[number] for number in sorted(parts)))


def _has_dji_counts(stream: BinaryIO) -> bool:
    if sum(length for marker, length in _segments(stream) if marker == APP3) < DJI_COUNTS:
        return False
    with suppress(Exception):  # reading the picture will say what is wrong
        return str(_exif(stream).get(Base.Make, "")).startswith("DJI")
    return False


def _exif(stream: BinaryIO) -> PIL.Image.Exif:
    stream.seek(0)
    return PIL.Image.open(io.BufferedReader(cast(io.RawIOBase, stream)), formats=["JPEG"]).getexif()


def _photo_shape(records: dict[int, bytes]) -> tuple[int, int] | None:
    with suppress(Exception):  # the temperatures are good without it
        return flir.photo_shape(records[flir.PHOTO])
    return None


def _photo(stream: BinaryIO) -> Decoded:
    exif, photo = _exif(stream), flir.photo_of(_records(stream)[flir.PHOTO])
    tags, orientation = Tags(exif=camera_exif(exif)), exif.get(Base.Orientation, 1)
    return Decoded(photo, tags, orientation, _black_frame(photo))


def _black_frame(photo: Array) -> Array | None:
    """Some cameras blank the photo all round the thermal field. That is no edge in the scene."""
    brightest = photo.max(axis=2)
    rows, columns = (np.flatnonzero(brightest.mean(axis=axis) > BLANK) for axis in (1, 0))
    frame = np.ones(brightest.shape, bool)
    if rows.size and columns.size:
        frame[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1] = False
    all_round = frame[[0, -1]].all() and frame[:, [0, -1]].all() and not frame.all()
    return frame if all_round else None


def _temperatures(stream: BinaryIO) -> Decoded:
    records, exif = _records(stream), _exif(stream)
    orientation, radiometry = exif.get(Base.Orientation, 1), flir.radiometry_of(records)
    radiometry = replace(radiometry, radiance=upright(radiometry.radiance, orientation))
    if not np.isfinite(temperatures := radiometry.temperatures()).any():
        raise InputError("its temperatures cannot be decoded: their calibration is impossible.")
    tags = Tags(exif=camera_exif(exif), unit=CELSIUS, radiometry=radiometry)
    return Decoded(temperatures, replace(tags, from_photo=_from_photo(records, orientation)))


def _from_photo(records: dict[int, bytes], orientation: int) -> tuple[float, float, float] | None:
    if not ((photo := _photo_shape(records)) and (inset := flir.inset_of(records))):
        return None
    own = flir.shape_of(records[flir.COUNTS])
    scale = own[1] / (photo[1] * inset.share)
    if abs(inset.x) > photo[1] / 2 or abs(inset.y) > photo[0] / 2:
        return None
    # Rows of x and y: the photo's size, the thermal frame's, and the offset.
    pairs = np.array([photo[::-1], own[::-1], (inset.x, inset.y)], float)
    photo_size, size, offset = pairs[:, ::-1] if swaps_axes(orientation) else pairs
    offset *= np.where(flips(orientation), -1, 1)
    x, y = (size - 1) / 2 - scale * ((photo_size - 1) / 2 + offset)
    return scale, float(x), float(y)
