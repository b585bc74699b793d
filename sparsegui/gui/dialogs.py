"""Asking for file names, starting where the user last was."""

from collections.abc import Mapping
from pathlib import Path

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QFileDialog, QWidget

from sparsegui.files.images import SUFFIXES

IMAGE_FORMATS = {
    "png": "PNG (*.png)",
    "tif": "TIFF (*.tif *.tiff)",
    "jpg": "JPEG (*.jpg *.jpeg)",
    "webp": "WebP (*.webp)",
    "bmp": "BMP (*.bmp)",
    "pgm": "PGM (*.pgm)",
}


def last_folder() -> Path:
    return Path(str(QSettings().value("folder", str(Path.home()))))


def remember_folder(folder: Path) -> None:
    QSettings().setValue("folder", str(folder.absolute()))


def ask_images(parent: QWidget) -> list[Path]:
    patterns = " ".join(f"*{suffix}" for suffix in SUFFIXES)
    names, _ = QFileDialog.getOpenFileNames(
        parent, "Open images", str(last_folder()), f"Images ({patterns});;All files (*)"
    )
    return [Path(name) for name in names]


def ask_save_path(
    parent: QWidget, title: str, name: str, formats: Mapping[str, str]
) -> Path | None:
    """`formats` maps a suffix to its filter. A name typed without one gets the chosen format's."""
    suffixes = {description: suffix for suffix, description in formats.items()}
    dialog = QFileDialog(parent, title, str(last_folder()), ";;".join(suffixes))
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(Path(name).suffix)
    dialog.selectNameFilter(formats[dialog.defaultSuffix()])
    dialog.selectFile(name)
    dialog.filterSelected.connect(lambda chosen: dialog.setDefaultSuffix(suffixes[chosen]))
    path = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
    dialog.deleteLater()
    if path:
        remember_folder(path.parent)
    return path
