"""Saving a thermal result: its picture, its aligned temperatures, and its readings."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from sparsegui.analysis.fusion.thermal.marks import Mark
from sparsegui.analysis.fusion.thermal.presentation import keeps_palette
from sparsegui.analysis.fusion.thermal.roles import thermal_source
from sparsegui.analysis.fusion.thermal.thermogram import Thermogram, thermogram_of
from sparsegui.errors import InputError
from sparsegui.files.access import check_suffix
from sparsegui.files.images.writer import write_image
from sparsegui.files.provenance import Provenance
from sparsegui.imaging.image import Image
from sparsegui.imaging.radiometry import CELSIUS
from sparsegui.lazy import deferred
from sparsegui.progress import Progress, silent
from sparsegui.tables import Table
from sparsegui.workflows.settings import ExportSettings

if TYPE_CHECKING:
    from sparsegui.analysis.fusion.pipeline import FusionResult
    from sparsegui.workflows.fusion import FusionFiles

NO_BAR = "There is no colour bar: that needs temperatures, shown in a palette."
_annotated = deferred("sparsegui.workflows.thermal.annotation:annotated")  # it loads fonts


@dataclass(frozen=True)
class MarkedResult:
    """Any result, with the `marks` on its temperatures if it has those."""

    files: FusionFiles
    result: FusionResult
    thermogram: Thermogram | None
    in_palette: bool
    marks: Sequence[Mark] = ()

    @classmethod
    def of(cls, files: FusionFiles, result: FusionResult) -> MarkedResult:
        made = result.scene, result.settings
        return cls(files, result, thermogram_of(*made), keeps_palette(*made))

    def with_marks(self, marks: Sequence[Mark]) -> MarkedResult:
        return replace(self, marks=marks)

    @property
    def in_own_colours(self) -> bool:
        sources, settings = self.result.scene.sources, self.result.settings
        return self.in_palette and sources.facts[thermal_source(sources, settings)].colourful

    def table(self) -> Table:
        return self._measured().table(self.marks)

    def recorded(self, provenance: Provenance) -> Provenance:
        """With the values that were left to the file or to the program, and the marks."""
        if not (thermogram := self.thermogram):
            return provenance
        used, shown = thermogram.radiometry, thermogram.shown
        surface = {"emissivity": used.emissivity, "reflected_c": used.reflected} if used else {}
        chosen = {"range_c": [shown.low, shown.high], "marks": list(map(asdict, self.marks))}
        return provenance | {"thermal": surface | chosen}

    def save(
        self,
        path: Path,
        provenance: Provenance,
        export: ExportSettings,
        progress: Progress = silent,
    ) -> list[str]:
        """Returns a sentence for each thing that was changed or left out."""
        result, settings, made = self.result, self.result.settings, self.recorded(provenance)
        if not (settings.colour_bar and result.scene.mode.thermal):
            return self.files.save(result, path, made, export, progress)
        if not (self.thermogram and self.in_palette):
            return [*self.files.save(result, path, made, export), NO_BAR]
        image = _annotated(
            self.files.image_of(result), self.thermogram, settings.palette, self.marks
        )
        return write_image(path, replace(image, provenance=made), **export.record())

    def save_temperatures(self, path: Path, provenance: Provenance) -> list[str]:
        check_suffix(path, ".tif", ".tiff")
        tags = replace(self.files.tags_for(self.result).geometry(), unit=CELSIUS, no_data=np.nan)
        made = self.recorded(provenance) | {"job": "temperatures"}
        return write_image(path, Image(self._measured().aligned(), None, tags, made))

    def _measured(self) -> Thermogram:
        if thermogram := self.thermogram:
            return thermogram
        reasons = filter(None, (each.why_no_temperatures for each in self.files.images.frames))
        raise InputError(
            next(reasons, "This fusion has no temperatures: no source is radiometric.")
        )
