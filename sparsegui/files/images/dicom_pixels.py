"""One frame of a DICOM file's pixels, as stored.

This is also a plug-in of pydicom's, for scanners' usual compressions: its own are under the GPL.
"""

import struct
from collections.abc import Callable
from contextlib import suppress
from typing import Any, BinaryIO

import imagecodecs
import numpy as np
import pydicom
from pydicom import uid
from pydicom.pixels.decoders.base import get_decoder
from pydicom.pixels.utils import as_pixel_options, pixel_array

from sparsegui.arrays import Array
from sparsegui.errors import require

JPEG_2000 = (
    uid.JPEG2000,
    uid.JPEG2000Lossless,
    uid.HTJ2K,
    uid.HTJ2KLossless,
    uid.HTJ2KLosslessRPCL,
)
DECODERS = {
    **dict.fromkeys([uid.JPEGLossless, uid.JPEGLosslessSV1, uid.JPEGExtended12Bit], "jpeg8_decode"),
    **dict.fromkeys([uid.JPEGLSLossless, uid.JPEGLSNearLossless], "jpegls_decode"),
    **dict.fromkeys(JPEG_2000, "jpeg2k_decode"),
}
DECODER_DEPENDENCIES = dict.fromkeys(DECODERS, ("imagecodecs",))
PIXEL_ELEMENTS = {0x10: "PixelData", 0x08: "FloatPixelData", 0x09: "DoubleFloatPixelData"}


def stored_frames(stream: BinaryIO, header: Any) -> Callable[[int], Array]:
    """The stream stands where the `header` ended, and its pixels begin."""
    syntax, start = header.file_meta.TransferSyntaxUID, stream.tell()

    def inflated(number: int) -> Array:
        stream.seek(0)
        return pixel_array(pydicom.dcmread(stream), index=number)

    def read(number: int) -> Array:
        decoder, (implicit, little) = get_decoder(syntax), header.original_encoding
        if not decoder.is_available:
            raise NotImplementedError(f"its compression is {syntax.name}")
        stream.seek(start)
        element = stream.read(8 if implicit else 12)
        require(len(element) >= 8, "it ends before its pixels")
        keyword = PIXEL_ELEMENTS[struct.unpack_from("<H" if little else ">H", element, 2)[0]]
        options = as_pixel_options(
            header, pixel_keyword=keyword, pixel_vr=element[4:6].decode("latin-1")
        )
        plugin = __name__ if syntax in DECODERS else ""
        return decoder.as_array(stream, index=number, decoding_plugin=plugin, **options)[0]

    return inflated if syntax == uid.DeflatedExplicitVRLittleEndian else read


def is_available(syntax: str) -> bool:
    return syntax in DECODERS


def decode(encoded: bytes, runner: Any) -> bytes:
    decoder, colours = DECODERS[runner.transfer_syntax], runner.photometric_interpretation
    # The header says what the colours are, so JPEG must not guess and convert them.
    as_stored = {"colorspace": "RGB", "outcolorspace": "RGB"}
    options = as_stored if decoder == "jpeg8_decode" and runner.samples_per_pixel == 3 else {}
    values = getattr(imagecodecs, decoder)(encoded, **options)
    if colours in ("YBR_ICT", "YBR_RCT"):
        runner.set_option("photometric_interpretation", "RGB")
    runner.set_option("planar_configuration", 0)
    return np.ascontiguousarray(values).astype(runner.pixel_dtype).tobytes()


for _syntax in DECODERS:
    with suppress(ValueError):  # it is there already
        get_decoder(_syntax).add_plugin(__name__, (__name__, "decode"))
