"""The pages of a PDF: a scan at the scanner's own resolution, and any other page at 300 dpi."""

import math
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO

import pypdfium2 as pdfium

from sparsegui.errors import InputError
from sparsegui.files.access import reading
from sparsegui.files.images.decoded import Decoded
from sparsegui.files.images.planes import Place, Plane, check_count
from sparsegui.imaging.image import Tags, check_size
from sparsegui.imaging.lengths import MICRONS_AN_INCH

POINTS_AN_INCH = 72
DRAWN_DPI = 300
SCANNED_SHARE = 0.5  # of a page, that its pictures cover
_ONE_AT_A_TIME = threading.Lock()  # PDFium allows no second thread, even in another document


def planes(stream: BinaryIO) -> list[Plane]:
    with _opened(stream) as document:
        check_count(count := len(document))
    return [Plane(at, partial(_read, stream, at), Place(plane=at)) for at in range(count)]


def is_picture(path: Path) -> bool:
    """A report that lies among images is not one of them. What cannot be opened is named later."""
    with suppress(InputError), reading(path, "PDF") as stream, _opened(stream) as document:
        return _scan_scale(document[0]) is not None
    return True


@contextmanager
def _opened(stream: BinaryIO) -> Iterator[Any]:
    with _ONE_AT_A_TIME:
        try:
            document = pdfium.PdfDocument(stream)
        except pdfium.PdfiumError as error:
            if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
                raise InputError("it is locked; save a copy without the password.") from None
            raise
        with closing(document):
            yield document


def _read(stream: BinaryIO, number: int) -> Decoded:
    with _opened(stream) as document:
        page = document[number]
        scale = _scan_scale(page) or DRAWN_DPI / POINTS_AN_INCH
        width, height = (max(1, round(side * scale)) for side in page.get_size())
        check_size(width, height)
        kind = pdfium.raw.FPDFBitmap_BGR
        # `page.render` rounds up, and a pixel too many would blur the whole scan.
        with closing(pdfium.PdfBitmap.new_native(width, height, kind, True)) as bitmap:
            bitmap.fill_rect((255, 255, 255, 255), 0, 0, width, height)
            flags = pdfium.raw.FPDF_ANNOT | pdfium.raw.FPDF_REVERSE_BYTE_ORDER
            pdfium.raw.FPDF_RenderPageBitmap(bitmap, page, 0, 0, width, height, 0, flags)
            samples = bitmap.to_numpy()[..., : 1 if _is_grey_scan(page) else 3]
    size = MICRONS_AN_INCH / POINTS_AN_INCH / scale
    return Decoded(samples, Tags(pixel_size=(size, size)))


def _is_grey_scan(page: Any) -> bool:
    parts = [] if pdfium.raw.FPDFPage_GetAnnotCount(page) else list(islice(page.get_objects(), 2))
    lone = len(parts) == 1 and parts[0].type == pdfium.raw.FPDF_PAGEOBJ_IMAGE
    return lone and parts[0].get_metadata().colorspace == pdfium.raw.FPDF_COLORSPACE_DEVICEGRAY


def _scan_scale(page: Any) -> float | None:
    """Pixels a point of its finest large picture, if pictures are what the page consists of."""
    found, whole = [], math.prod(page.get_size())
    for picture in page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE]):
        (width, height), matrix, holder = picture.get_px_size(), picture.get_matrix(), picture
        check_size(width, height)
        while holder := holder.container:
            matrix = matrix.multiply(holder.get_matrix())
        across, down = math.hypot(matrix.a, matrix.b), math.hypot(matrix.c, matrix.d)
        if across and down:
            found.append((across * down, max(width / across, height / down)))
    if not found or sum(area for area, _ in found) < SCANNED_SHARE * whole:
        return None
    return max(scale for area, scale in found if area >= max(found)[0] / 2)
