"""Draws the icon in the formats that the systems want: python icons.py FOLDER."""

import sys
from pathlib import Path

from PIL import Image
from PySide6.QtCore import QSize
from PySide6.QtGui import QImageReader

from sparsegui.bundled import resource


def draw_icons(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    reader = QImageReader(str(resource("icon.svg")))
    reader.setScaledSize(QSize(1024, 1024))
    reader.read().save(str(folder / "large.png"))
    with Image.open(folder / "large.png") as icon:
        icon.save(folder / "sparsegui.ico")
        icon.save(folder / "sparsegui.icns")
        icon.resize((256, 256)).save(folder / "sparsegui.png")


if __name__ == "__main__":
    draw_icons(Path(sys.argv[1]))
