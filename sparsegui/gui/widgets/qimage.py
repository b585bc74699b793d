"""Arrays as Qt images."""

from PySide6.QtGui import QImage

from sparsegui.arrays import Array

FORMATS = {
    1: QImage.Format.Format_Grayscale8,
    3: QImage.Format.Format_RGB888,
    4: QImage.Format.Format_RGBA8888,
}


def as_qimage(pixels: Array) -> QImage:
    """A view of contiguous 8-bit pixels, valid while they live."""
    kind = FORMATS[pixels.shape[2] if pixels.ndim == 3 else 1]
    return QImage(pixels.data, pixels.shape[1], pixels.shape[0], pixels.strides[0], kind)
