"""Reading single-frame DICOM."""

from typing import Any, BinaryIO

import imagecodecs
import numpy as np
import pydicom
from pydicom import uid
from pydicom.encaps import get_frame
from pydicom.pixels.processing import apply_color_lut, apply_modality_lut

from sparsegui.arrays import Array
from sparsegui.errors import InputError
from sparsegui.files.images.decoded import Decoded, PageOffsets
from sparsegui.imaging.image import Tags, check_size, is_plausible

BELOW_AIR = -1100  # Hounsfield units: scanners pad the corners with less, often without saying so
# Scanners' usual compressions, for which pydicom itself would need a GPL plug-in.
DECODERS = {
    uid.JPEGLossless: "jpeg8_decode",
    uid.JPEGLosslessSV1: "jpeg8_decode",
    uid.JPEGExtended12Bit: "jpeg8_decode",
    uid.JPEGLSLossless: "jpegls_decode",
    uid.JPEGLSNearLossless: "jpegls_decode",
}


def read(stream: BinaryIO, _: PageOffsets) -> Decoded:
    """Values are in the modality's units, such as Hounsfield's, and higher is always brighter."""
    header = pydicom.dcmread(stream, stop_before_pixels=True, force=True)
    if "Rows" not in header:
        raise InputError("this DICOM file holds no picture.")
    check_size(header.Columns, header.Rows)
    if (frames := int(header.get("NumberOfFrames") or 1)) > 1:
        raise InputError(f"this DICOM file has {frames} frames; export the one you need.")
    stream.seek(0)
    dataset = pydicom.dcmread(stream, force=True)
    dataset.file_meta.setdefault("TransferSyntaxUID", uid.ImplicitVRLittleEndian)
    samples = _stored_values(dataset)
    if dataset.PhotometricInterpretation == "PALETTE COLOR":
        samples = apply_color_lut(samples, dataset)
    elif samples.ndim == 2:
        samples = _grey_values(samples, dataset)
    spacing = dataset.get("PixelSpacing") or dataset.get("ImagerPixelSpacing") or (0, 0)
    down, across = (float(millimetres) * 1000 for millimetres in spacing)
    known = is_plausible(across) and is_plausible(down)
    return Decoded(samples, Tags(pixel_size=(across, down) if known else None))


def _stored_values(dataset: Any) -> Array:
    decoder = DECODERS.get(dataset.file_meta.TransferSyntaxUID)
    if decoder is None:
        return np.asarray(dataset.pixel_array)
    values: Array = getattr(imagecodecs, decoder)(get_frame(dataset.PixelData, 0))
    if dataset.PixelRepresentation:
        unused = 16 - dataset.BitsStored
        return (values.astype(np.int16) << unused) >> unused
    return values


def _grey_values(stored: Array, dataset: Any) -> Array:
    values = np.asarray(apply_modality_lut(stored, dataset), np.float64)
    inside = stored != dataset.get("PixelPaddingValue")
    if dataset.get("Modality") == "CT":
        inside &= values > BELOW_AIR
    scanned = values[inside] if inside.any() else values
    if dataset.PhotometricInterpretation == "MONOCHROME1":
        values = scanned.max() + scanned.min() - values
    values[~inside] = scanned.min()
    for dtype in (stored.dtype, np.dtype(np.int16)):
        with np.errstate(invalid="ignore"):
            if np.array_equal(whole := values.astype(dtype), values):
                return whole
    return values.astype(np.float32)
