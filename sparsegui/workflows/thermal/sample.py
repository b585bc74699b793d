"""A synthetic radiometric JPEG in FLIR's layout, with known temperatures and a photo inside."""

import io
import struct
from pathlib import Path

import cv2
import numpy as np
import PIL.Image

from sparsegui.arrays import Array
from sparsegui.bundled import resource
from sparsegui.files.images import flir
from sparsegui.files.images.radiometric import APP1, FLIR_MARK
from sparsegui.files.images.reader import read_image
from sparsegui.files.outputs import replacing
from sparsegui.imaging.filters import blur
from sparsegui.imaging.radiometry import FREEZING

R1, R2, B, OFFSET = 17_000.0, 0.0125, 1430.0, -1200
EMISSIVITY, REFLECTED = 0.9, 20.0
PHOTO_SIDE, SEEN = 240, np.s_[16:208, 32:224]  # the part of the photo that the thermal image shows
FAULT, FAULT_CELSIUS = (60, 30), 70.0  # x and y of a hot spot, in thermal pixels
PART = 65_000  # bytes


def sample_pair() -> tuple[Array, Array]:
    """A photo, and temperatures at half its resolution in which dark things are warm."""
    photo = read_image(resource("samples", "camera.png")).pixels
    photo = cv2.resize(photo, (PHOTO_SIDE, PHOTO_SIDE), interpolation=cv2.INTER_AREA)
    seen = cv2.resize(photo[SEEN], None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    celsius = 40 - blur(seen.astype(np.float32), 0.6) / 10
    return photo, cv2.circle(celsius, FAULT, 4, (FAULT_CELSIUS,), cv2.FILLED)


def write_thermal_sample(folder: Path) -> Path:
    photo, celsius = sample_pair()
    path = folder / "synthetic thermal.jpg"
    return path if path.exists() else write_radiometric(path, celsius, photo)


def write_radiometric(path: Path, celsius: Array, photo: Array | None) -> Path:
    """Write a radiometric JPEG, as if taken from so near that the air takes nothing away."""
    counts = EMISSIVITY * _black_body(celsius) + (1 - EMISSIVITY) * _black_body(REFLECTED)
    records = {
        flir.COUNTS: _sized(celsius) + np.rint(counts).astype("<u2").tobytes(),
        flir.CALIBRATION: _calibration(),
    }
    if photo is not None:
        records[flir.PHOTO] = _sized(photo) + _jpeg(photo)
        records[flir.INSET] = struct.pack("<f2h", 1.25, 8, -8)  # as `SEEN` has it
    block, picture = _block(records), _jpeg((3 * celsius).clip(0, 255).astype(np.uint8))
    parts = [block[start : start + PART] for start in range(0, len(block), PART)]
    with replacing(path) as stream:
        stream.write(picture[:2])
        for number, part in enumerate(parts):
            content = FLIR_MARK + bytes([1, number, len(parts) - 1]) + part
            stream.write(struct.pack(">BBH", 0xFF, APP1, len(content) + 2) + content)
        stream.write(picture[2:])
    return path


def _black_body(celsius: Array | float) -> Array:
    return R1 / (R2 * (np.exp(B / (np.asarray(celsius, float) + FREEZING)) - 1)) - OFFSET


def _calibration() -> bytes:
    record, kelvin = bytearray(b"\2".ljust(0x310, b"\0")), REFLECTED + FREEZING
    struct.pack_into("<6f4xf", record, 0x20, EMISSIVITY, 0, kelvin, kelvin, kelvin, 1, 0.5)
    struct.pack_into("<3f", record, 0x58, R1, B, 1)
    struct.pack_into("<if", record, 0x308, OFFSET, R2)
    return bytes(record)


def _block(records: dict[int, bytes]) -> bytes:
    head = struct.pack(">4s16x3I", b"FFF\0", 100, flir.HEADER, len(records))
    offset = len(head) + flir.ENTRY * len(records)
    for kind, record in records.items():
        head += struct.pack(">H10xII12x", kind, offset, len(record))
        offset += len(record)
    return b"".join([head, *records.values()])


def _sized(pixels: Array) -> bytes:
    return struct.pack("<3H", 2, pixels.shape[1], pixels.shape[0]).ljust(flir.HEADER, b"\0")


def _jpeg(pixels: Array) -> bytes:
    PIL.Image.fromarray(pixels).save(stream := io.BytesIO(), "JPEG", quality=92)
    return stream.getvalue()
