"""FLIR's FFF block, which a radiometric JPEG carries: counts, their calibration, and a photo."""

import io
import math
import struct
from dataclasses import dataclass

import imagecodecs
import numpy as np
import PIL.Image

from sparsegui.arrays import Array
from sparsegui.errors import require
from sparsegui.imaging.radiometry import FREEZING, Planck, Radiometry

COUNTS, PHOTO, CALIBRATION, INSET = 0x01, 0x0E, 0x20, 0x2A  # kinds of record
HEADER = ENTRY = 32  # bytes before a record's pixels, and in a directory entry
PNG = b"\x89PNG"
MOST_COUNTS, MOST_PHOTO = 20e6, 100e6  # pixels: beyond any thermal camera
WIDEST_VIEW = 10  # the photo's field over the thermal one's, or the reverse


@dataclass(frozen=True)
class Inset:
    """The thermal frame is `share` of the photo's width, and `x`, `y` photo pixels off centre."""

    share: float
    x: int
    y: int


def records_in(block: bytes) -> dict[int, bytes]:
    """The first record of each kind."""
    require(block.startswith(b"FFF\0"), "their header is missing")
    order = ">" if 100 <= struct.unpack_from(">I", block, 20)[0] < 200 else "<"
    version, start, count = struct.unpack_from(f"{order}3I", block, 20)
    require(100 <= version < 200, "their version is unknown")
    require(start + count * ENTRY <= len(block), "their directory is cut short")
    records: dict[int, bytes] = {}
    for entry in range(start, start + count * ENTRY, ENTRY):
        kind, offset, length = struct.unpack_from(f"{order}H10xII", block, entry)
        if kind in (COUNTS, PHOTO, CALIBRATION, INSET) and kind not in records:
            require(offset + length <= len(block), "a record is cut short")
            records[kind] = block[offset : offset + length]
    return records


def check(records: dict[int, bytes]) -> None:
    """Finds what damage it can without decoding the counts."""
    require(CALIBRATION in records, "their calibration is missing")
    record = records[COUNTS]
    height, width = shape_of(record)
    require(0 < width * height <= MOST_COUNTS, "their size is impossible")
    if record[HEADER:].startswith(PNG):
        opened = _opened(record)
        require(opened.size == (width, height) and opened.mode == "I;16", "their size is wrong")
        opened.verify()
    else:
        require(0 <= len(record) - HEADER - 2 * width * height < 2 * width, "their size is wrong")
    _calibrated(np.zeros(1), records[CALIBRATION])


def shape_of(record: bytes) -> tuple[int, int]:
    width, height = struct.unpack_from(f"{_order(record)}2H", record, 2)
    return height, width


def radiometry_of(records: dict[int, bytes]) -> Radiometry:
    record, shape = records[COUNTS], shape_of(records[COUNTS])
    if record[HEADER:].startswith(PNG):  # most cameras swap its bytes, against the standard
        stored = np.asarray(imagecodecs.png_decode(record[HEADER:])).reshape(shape)
        counts = min(stored.byteswap(), stored, key=_roughness)
    else:
        counts = np.frombuffer(record, f"{_order(record)}u2", math.prod(shape), HEADER)
    return _calibrated(counts.reshape(shape).astype(float), records[CALIBRATION])


def photo_shape(record: bytes) -> tuple[int, int]:
    width, height = _opened(record).size
    require(width * height <= MOST_PHOTO, "the photo's size is impossible")
    return height, width


def photo_of(record: bytes) -> Array:
    opened = _opened(record)
    if opened.format == "PNG" and opened.mode == "RGB":  # which holds Y, Cb and Cr
        opened = PIL.Image.merge("YCbCr", opened.split())
    return np.asarray(opened.convert("RGB"))


def inset_of(records: dict[int, bytes]) -> Inset | None:
    if len(record := records.get(INSET, b"")) < 8:
        return None
    ratio, x, y = struct.unpack_from(f"{_order(records[CALIBRATION])}f2h", record)
    return Inset(1 / ratio, x, y) if 1 / WIDEST_VIEW < ratio < WIDEST_VIEW else None


def _calibrated(counts: Array, record: bytes) -> Radiometry:
    """Peels off half the air, the window and the other half of the air."""

    def read(offset: int, layout: str) -> tuple[float, ...]:
        values = struct.unpack_from(_order(record) + layout, record, offset)
        require(all(map(math.isfinite, values)), "their calibration is impossible")
        return values

    emissivity, distance, *kelvins, clearness, humidity = read(0x20, "6f4xf")
    (r1, b, f), (offset, r2) = read(0x58, "3f"), read(0x308, "if")
    reflected, air, window = (each - FREEZING for each in kelvins)
    humidity = humidity / 100 if humidity > 2 else humidity  # some cameras store per cent
    shares = 0 < emissivity <= 1 and 0 < clearness <= 1 and 0 <= humidity <= 2
    positive = min(r1, r2, b) > 0 and min(distance, *kelvins) >= 0
    require(shares and positive, "their calibration is impossible")
    passed = _transmission(distance / 2, air, humidity, *read(0x70, "5f"))
    require(0 < passed < 1.1, "their calibration is impossible")
    planck = Planck(r1, r2, b, f, offset)
    for layer in ((passed, air), (clearness, window), (passed, air)):
        counts = planck.behind(counts, *layer)
    return Radiometry(counts, planck, round(emissivity, 6), round(reflected, 3))


def _transmission(metres: float, air: float, humidity: float, *constants: float) -> float:
    """Of humid air at this temperature in °C, by FLIR's two-band model."""
    dry, other_dry, wet, other_wet, share = constants
    water = humidity * math.exp(1.5587 + 0.06939 * air - 2.7816e-4 * air**2 + 6.8455e-7 * air**3)
    first, second = (
        math.exp(-math.sqrt(metres) * (plain + damp * math.sqrt(water)))
        for plain, damp in ((dry, wet), (other_dry, other_wet))
    )
    return share * first + (1 - share) * second


def _order(record: bytes) -> str:
    return ">" if record.startswith(b"\0\2") else "<"


def _opened(record: bytes) -> PIL.Image.Image:
    return PIL.Image.open(io.BytesIO(record[HEADER:]), formats=["PNG", "JPEG"])


def _roughness(counts: Array) -> float:
    return float(np.abs(np.diff(counts.ravel().astype(np.int32))).sum())
