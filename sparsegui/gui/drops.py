"""Files that are dropped or pasted."""

from pathlib import Path

from PySide6.QtCore import QMimeData

from sparsegui.files.folders import in_counting_order


def local_paths(data: QMimeData | None) -> list[Path]:
    """In order of name: file managers hand them over in an order that the user cannot see."""
    urls = data.urls() if data else []
    return in_counting_order(Path(url.toLocalFile()) for url in urls if url.isLocalFile())
