"""Saving from the Fusion tab, and knowing which handwork is in no file yet."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path

from sparsegui.analysis.fusion.handwork import AlignmentPoints
from sparsegui.files.provenance import Provenance
from sparsegui.gui import dialogs
from sparsegui.gui.exports import Write
from sparsegui.gui.tabs.base import Tab
from sparsegui.gui.tabs.fusion.height import HeightPage
from sparsegui.gui.tabs.fusion.tasks import Fused
from sparsegui.gui.tabs.fusion.temperatures import TemperaturePage
from sparsegui.workflows.settings import ExportSettings

ONLY_TIFF = {"tif": dialogs.IMAGE_FORMATS["tif"]}


class FusionExports:
    """Of the result that is `fused`, under names that begin with `stem`."""

    def __init__(self, tab: Tab, heights: HeightPage, temperatures: TemperaturePage) -> None:
        self._tab, self._heights, self._temperatures = tab, heights, temperatures
        self.fused: Fused | None = None
        self.stem, self.exported = "", set[object]()

    def save(self, fused: Fused, export: ExportSettings, points: AlignmentPoints) -> None:
        image = fused.files.image_of(fused.result)
        if path := dialogs.ask_result_path(self._tab, f"{self.stem}_fused", image):
            used: list[object] = [touch for _, touch in fused.touches]
            used += [points] if points.pairs == fused.request.points else []
            marked = fused.thermal.with_marks(self._temperatures.shown_marks())
            self._tab.write_long(
                path,
                lambda told: marked.save(path, fused.provenance(), export, told),
                lambda: self.exported.update(used),
                stoppable=bool(fused.result.sharpening),
            )

    def save_depth(self, step: float | None = None) -> None:
        """With the `step` between frames, as heights, which only a TIFF holds."""
        kind, suffix = ("height", "tif") if step else ("depth", "png")
        asked = f"Save the {kind} map", f"{self.stem}_{kind}.{suffix}"
        formats = ONLY_TIFF if step else dialogs.IMAGE_FORMATS
        if (fused := self.fused) and (path := dialogs.ask_save_path(self._tab, *asked, formats)):
            save = partial(fused.files.save_depth, fused.result, path)
            self._tab.write(path, lambda: save(fused.provenance(), step))

    def save_temperatures(self) -> None:
        asked = "Save the temperatures", f"{self.stem}_celsius.tif", ONLY_TIFF
        if (fused := self.fused) and (path := dialogs.ask_save_path(self._tab, *asked)):
            self._tab.write(path, lambda: fused.thermal.save_temperatures(path, fused.provenance()))

    def export_shown(self, path: Path, write: Write) -> None:
        provenance, page = self.provenance(), self._temperatures
        marks = page.shown_marks() if page.isVisible() else []
        self._tab.write(
            path, lambda: write(path, provenance()), lambda: self.exported.update(marks)
        )

    def provenance(self) -> Callable[[], Provenance]:
        if not (fused := self.fused):
            return dict
        profile = self._heights.record() if self._heights.isVisible() else {}
        marked = fused.thermal.with_marks(self._temperatures.shown_marks())
        return lambda: marked.recorded(fused.provenance()) | profile
