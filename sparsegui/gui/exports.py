"""Lets a chart or table save itself with the provenance of the tab that it is in."""

from collections.abc import Callable
from pathlib import Path
from typing import Protocol, runtime_checkable

from PySide6.QtCore import QObject

from sparsegui.files.provenance import Provenance

Write = Callable[[Path, Provenance], None]


@runtime_checkable
class Exporter(Protocol):
    def export_shown(self, path: Path, write: Write) -> None: ...


def export_from(widget: QObject | None, path: Path, write: Write) -> None:
    while not isinstance(widget, Exporter):
        if widget is None:
            raise TypeError("only what is in a tab can be exported")
        widget = widget.parent()
    widget.export_shown(path, write)
