"""Lucide's icons, which are kept in `resources/icons`."""

from functools import cache

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QIcon, QPainter, QPixmap
from PySide6.QtSvg import QSvgRenderer

from sparsegui.bundled import resource

INK = "#4b90c2"  # that of the files, which shows on light and on dark
DISABLED = "#8b97a3"


@cache
def icon(name: str, colour: str = INK, side: int = 16, margin: int = 0) -> QIcon:
    """`margin` is left and right of it, since Qt sets a button's text hard against its icon."""
    drawing, made = resource("icons", f"{name}.svg").read_text("utf-8"), QIcon()
    for mode, ink, opacity in (QIcon.Mode.Normal, colour, 1), (QIcon.Mode.Disabled, DISABLED, 0.45):
        renderer = QSvgRenderer(drawing.replace(INK, ink).encode())
        for density in (1, 2, 3):
            pixmap = QPixmap((side + 2 * margin) * density, side * density)
            pixmap.fill(Qt.GlobalColor.transparent)
            with QPainter(pixmap) as painter:
                painter.setOpacity(opacity)
                renderer.render(
                    painter, QRectF(margin * density, 0, side * density, side * density)
                )
            made.addPixmap(pixmap, mode)
    return made
