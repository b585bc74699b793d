"""DICOM, of one frame or many. Values are in the modality's units; higher is always brighter."""

import re
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from typing import Any, BinaryIO

import numpy as np
import pydicom
from pydicom import uid
from pydicom.pixels.processing import apply_color_lut, apply_modality_lut

from sparsegui.arrays import Array, full_scale
from sparsegui.errors import InputError
from sparsegui.files.images.decoded import Decoded
from sparsegui.files.images.dicom_dose import even_activity
from sparsegui.files.images.dicom_pixels import stored_frames
from sparsegui.files.images.grouping import NO_PICTURE
from sparsegui.files.images.planes import Place, Plane, Slice, check_count, places_at
from sparsegui.imaging.image import Tags, check_size, is_plausible
from sparsegui.imaging.position import Position, Scan

BELOW_AIR = -1100  # Hounsfield units: scanners pad the corners with less, often without saying so
UNITS = {"US": None, "BQML": "Bq/ml", "GML": "g/ml", "CNTS": "counts", "NONE": None}
GARBLED = (ArithmeticError, AttributeError, LookupError, TypeError, ValueError)
MILLIMETRE = 1000
CENTIMETRES = 3  # among an ultrasound region's units


def planes(stream: BinaryIO) -> list[Plane]:
    header = pydicom.dcmread(stream, stop_before_pixels=True, force=True)
    if "Rows" not in header:
        raise InputError(NO_PICTURE)
    header.file_meta.setdefault("TransferSyntaxUID", uid.ImplicitVRLittleEndian)
    check_size(header.Columns, header.Rows, header.get("SamplesPerPixel") or 1)
    check_count(count := int(header.get("NumberOfFrames") or 1))
    stored, frames = stored_frames(stream, header), [_Frame(header, at) for at in range(count)]

    def read(number: int) -> Decoded:
        return _decoded(stored(number), header, frames[number], count > 1)

    if count == 1:
        return [Plane(0, partial(read, 0), slice=_slice(header, frames[0]))]
    timed = "FrameTime" in header or "FrameTimeVector" in header
    places = [Place(time=at) for at in range(count)] if timed else _places(frames)
    order = sorted(
        range(count), key=lambda at: (places[at].series, places[at].time, places[at].plane)
    )
    return [Plane(number, partial(read, number), places[number]) for number in order]


class _Frame:
    """An enhanced file says in functional groups what an older one says in its header."""

    def __init__(self, header: Any, number: int) -> None:
        self._header, self._groups = header, list[Any]()
        for name, at in (("PerFrame", number), ("Shared", 0)):
            with suppress(*GARBLED):
                self._groups.append(header[f"{name}FunctionalGroupsSequence"][at])

    def group(self, name: str) -> Any:
        sequences = (each.get(f"{name}Sequence") for each in self._groups)
        return next((each[0] for each in sequences if each), self._header)

    @cached_property
    def position(self) -> Position | None:
        with suppress(*GARBLED):
            x, y, z = (
                MILLIMETRE * float(at) for at in self.group("PlanePosition").ImagePositionPatient
            )
            directions = np.array(self.group("PlaneOrientation").ImageOrientationPatient, float)
            across, down = map(tuple, directions.reshape(2, 3).tolist())
            return (
                Position((x, y, z), across, down)
                if np.isfinite([x, y, z, *directions]).all()
                else None
            )
        return None


def _slice(header: Any, frame: _Frame) -> Slice | None:
    with suppress(*GARBLED):
        name = str(header.get("SeriesDescription") or header.get("Modality") or "")
        position, number = frame.position, int(header.get("InstanceNumber") or 0)
        # A scout view shares its series with slices that run another way.
        way = position and [round(100 * at) for at in (*position.across, *position.down)]
        series = f"{header.SeriesInstanceUID} {header.Rows} {header.Columns} {way}"
        return Slice(series, name, position.level if position else None, number)
    return None


def _places(frames: list[_Frame]) -> list[Place]:
    """In order along the body, the way that they are stored. A position that recurs is later."""
    positions = [position for each in frames if (position := each.position)]
    if len(positions) < len(frames):
        return [Place(plane=number) for number in range(len(frames))]
    way = -1 if positions[-1].level < positions[0].level else 1
    stacks = [str(each.group("FrameContent").get("StackID")) for each in frames]
    series = {stack: number for number, stack in enumerate(dict.fromkeys(stacks))}
    levels = [round(way * each.level) for each in positions]
    return places_at([series[stack] for stack in stacks], levels)


def _decoded(stored: Array, header: Any, frame: _Frame, one_of_many: bool) -> Decoded:
    tags = Tags(
        header.get("ICCProfile"),
        position=frame.position,
        modality=header.get("Modality") or None,
        scan=_scan(header, frame),
    )
    with suppress(*GARBLED):
        tags = _spaced(tags, header, frame.group("PixelMeasures"))
    if header.PhotometricInterpretation == "PALETTE COLOR":
        return Decoded(apply_color_lut(stored, header), tags)
    if stored.ndim == 3:
        return Decoded(stored, tags)
    scaling, shown = frame.group("PixelValueTransformation"), frame.group("FrameVOILUT")
    values = _rescaled(stored, scaling)
    unit = (
        header.get("Units")
        or scaling.get("RescaleType")
        or ("HU" if tags.modality == "CT" else "US")
    )
    tags = replace(tags, unit=UNITS.get(str(unit), str(unit)))
    with suppress(*GARBLED):
        centre, width = (float(np.ravel(at)[0]) for at in (shown.WindowCenter, shown.WindowWidth))
        tags = replace(tags, window=(centre - width / 2, centre + width / 2) if width > 0 else None)
    padding = _padding(stored, values, header)
    if padding is None and header.PhotometricInterpretation != "MONOCHROME1":
        return Decoded(values, tags)
    scanned = values if padding is None else values[~padding]
    low, high = scanned.min().item(), scanned.max().item()
    if header.PhotometricInterpretation == "MONOCHROME1":
        # The frames of one file must stay on one scale.
        total = low + high
        if one_of_many:
            first = -(2 ** (header.BitsStored - 1)) if header.PixelRepresentation else 0
            total = float(
                _rescaled(np.array([first, first + 2**header.BitsStored - 1]), scaling).sum()
            )
        values, low = _narrowed(total - values.astype(float), values.dtype), total - high
        tags = replace(tags, rescale=(-1, total))
        tags = replace(
            tags, window=tags.window and (total - tags.window[1], total - tags.window[0])
        )
    if padding is not None:
        values = np.where(padding, values.dtype.type(low), values)
        # A result marks them by a value that no pixel has.
        tags = replace(
            tags, no_data=low - 1 if low or values.dtype.kind != "u" else full_scale(values.dtype)
        )
    return Decoded(values, tags, missing=padding)


def _scan(header: Any, frame: _Frame) -> Scan:
    def text(name: str) -> str:
        with suppress(*GARBLED):
            return str(header.get(name) or "").strip().casefold()
        return ""

    # Scanners differ in how they join a name's parts, and in whether they add a middle one.
    name = " ".join(sorted(re.findall(r"\w+", " ".join(text("PatientName").split("^")[:2]))))
    patient = text("PatientID"), name, text("PatientBirthDate")
    one_suv = 1.0 if header.get("Units") == "GML" else None
    with suppress(*GARBLED):
        one_suv = even_activity(header) if header.get("Units") == "BQML" else one_suv
    return Scan(patient, text("FrameOfReferenceUID"), frame.position is not None, one_suv)


def _spaced(tags: Tags, header: Any, measures: Any) -> Tags:
    """An X-ray's detector sees the patient enlarged."""
    spacing, enlarged = measures.get("PixelSpacing"), 1.0
    if not spacing:
        spacing = (
            _of_ultrasound(header)
            or header.get("ImagerPixelSpacing")
            or header.NominalScannedPixelSpacing
        )
        enlarged = float(header.get("EstimatedRadiographicMagnificationFactor") or 1)
    down, across = (MILLIMETRE * float(each) / enlarged for each in spacing)
    step = measures.get("SpacingBetweenSlices") or measures.get("SliceThickness") or 0
    step = MILLIMETRE * abs(float(step))
    return replace(tags.sized((across, down)), plane_step=step if is_plausible(step) else None)


def _of_ultrasound(header: Any) -> tuple[float, float] | None:
    """In millimetres, if all the regions that show tissue have one scale."""
    scales = {
        (10 * abs(each.PhysicalDeltaY), 10 * abs(each.PhysicalDeltaX))
        for each in header.get("SequenceOfUltrasoundRegions") or ()
        if each.PhysicalUnitsXDirection == each.PhysicalUnitsYDirection == CENTIMETRES
    }
    return scales.pop() if len(scales) == 1 else None


def _rescaled(stored: Array, scaling: Any) -> Array:
    if scaling.get("ModalityLUTSequence"):
        return _narrowed(apply_modality_lut(stored, scaling), stored.dtype)
    slope, intercept = (
        float(scaling.get("RescaleSlope") or 1),
        float(scaling.get("RescaleIntercept") or 0),
    )
    if (slope, intercept) == (1, 0) and stored.dtype != np.float64:
        return stored
    if slope % 1 or intercept % 1:
        return (stored * slope + intercept).astype(np.float32)
    signed = np.dtype(np.int16) if intercept < 0 else stored.dtype
    reach = max(
        abs(each) for each in (intercept, stored.min() + intercept, stored.max() + intercept)
    )
    if slope == 1 and signed == np.int16 and reach <= full_scale(signed):
        return stored.astype(np.int16) + np.int16(intercept)  # as CT has it, and quickly
    return _narrowed(stored * slope + intercept, signed)


def _narrowed(values: Array, preferred: np.dtype[Any]) -> Array:
    for dtype in (preferred, np.dtype(np.int16)):
        with np.errstate(invalid="ignore"):
            if np.array_equal(whole := values.astype(dtype), values):
                return whole
    return values.astype(np.float32)


def _padding(stored: Array, values: Array, header: Any) -> Array | None:
    padding = np.zeros(1, bool)
    if isinstance(mark := header.get("PixelPaddingValue"), int):
        limit = header.get("PixelPaddingRangeLimit")
        ends = np.array([mark, limit if isinstance(limit, int) else mark]).astype(stored.dtype)
        padding = (ends.min() <= stored) & (stored <= ends.max())
    if header.get("Modality") == "CT" and values[0, 0] < BELOW_AIR:
        padding = padding | (values == values[0, 0])
    return padding if padding.any() and not padding.all() else None
