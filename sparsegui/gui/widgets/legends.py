"""What is drawn over a picture to say what it means: a scale bar, and a palette's colour bar."""

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from sparsegui.gui.look import Look
from sparsegui.gui.widgets.picture_item import as_qimage
from sparsegui.imaging.image import Tags
from sparsegui.imaging.lengths import length_text, round_length
from sparsegui.tables import shown

MARGIN, PADDING, BAR = 6, 4, 4  # pixels
LONGEST = 0.3  # of the view's width
LEAST_WIDTH = 120  # pixels: a smaller view has no room
PLATE = QColor(0, 0, 0, 150)
CENTRED = Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignTop


def draw_scale_bar(painter: QPainter, room: QRectF, microns: float) -> None:
    """At the bottom right. One pixel of the screen is so many `microns` wide."""
    if room.width() < LEAST_WIDTH:
        return
    length = round_length(min(LONGEST * room.width(), 160) * microns)
    text, metrics = length_text(length), painter.fontMetrics()
    width = max(length / microns, metrics.horizontalAdvance(text))
    plate = QRectF(0, 0, width + 2 * PADDING, metrics.height() + BAR + 2 * PADDING)
    plate.moveBottomRight(room.adjusted(0, 0, -MARGIN, -MARGIN).bottomRight())
    bar = QRectF(
        plate.center().x() - length / microns / 2,
        plate.bottom() - PADDING - BAR,
        length / microns,
        BAR,
    )
    painter.fillRect(plate, PLATE)
    painter.fillRect(bar, Qt.GlobalColor.white)
    painter.setPen(Qt.GlobalColor.white)
    painter.drawText(plate.adjusted(0, PADDING / 2, 0, 0), CENTRED, text)


def draw_colour_bar(painter: QPainter, room: QRectF, look: Look, tags: Tags) -> None:
    """At the top left, with the values at its ends and its middle."""
    if not (band := look.lone) or room.width() < LEAST_WIDTH:
        return
    scale = tags.scale_of(look.bands.index(band))
    values = scale.of(np.linspace(band.white, band.black, 3))
    values[np.abs(values) < 1e-6 * np.abs(values).max()] = 0
    texts, metrics = (
        [f"{shown(at)} {scale.unit or ''}".strip() for at in values.tolist()],
        painter.fontMetrics(),
    )
    width = max(map(metrics.horizontalAdvance, texts)) + 3 * (BAR + PADDING)
    height = max(min(room.height() / 3, 160), 3 * metrics.height() + 2 * PADDING)
    plate = QRectF(room.left() + MARGIN, room.top() + MARGIN, width, height)
    inside = plate.adjusted(PADDING, PADDING, -PADDING, -PADDING)
    ramp = np.ascontiguousarray(look.ramp(band)[::-1, None])
    painter.fillRect(plate, PLATE)
    painter.drawImage(
        QRectF(inside.left(), inside.top(), 3 * BAR, inside.height()), as_qimage(ramp)
    )
    painter.setPen(Qt.GlobalColor.white)
    heights = Qt.AlignmentFlag.AlignTop, Qt.AlignmentFlag.AlignVCenter, Qt.AlignmentFlag.AlignBottom
    for text, place in zip(texts, heights, strict=True):
        painter.drawText(inside, Qt.AlignmentFlag.AlignRight | place, text)
