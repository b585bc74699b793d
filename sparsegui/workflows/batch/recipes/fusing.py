"""Fusing one set of images."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import ClassVar

from sparsegui.analysis.fusion.coders import coders_for
from sparsegui.analysis.fusion.modes import AUTO
from sparsegui.analysis.fusion.thermal.thermogram import MAXIMUM, MINIMUM
from sparsegui.errors import InputError
from sparsegui.files.images.planes import TEMPERATURES
from sparsegui.files.images.reader import ImageRef
from sparsegui.files.provenance import Provenance
from sparsegui.lazy import deferred
from sparsegui.progress import Progress
from sparsegui.sparse.dictionary import Dictionary
from sparsegui.tables import Column
from sparsegui.workflows.batch.items import Item
from sparsegui.workflows.batch.planning import frames_of
from sparsegui.workflows.batch.recipes import Made, Task
from sparsegui.workflows.fusion import FusionFiles, FusionRequest
from sparsegui.workflows.inputs import to_fuse
from sparsegui.workflows.settings import ExportSettings, FileFusionSettings
from sparsegui.workflows.thermal.exports import MarkedResult
from sparsegui.workflows.thermal.shared_range import on_one_range
from sparsegui.workflows.volumes.choosing import volumes_among
from sparsegui.workflows.volumes.slices import sources_of

_fuse_volumes = deferred("sparsegui.workflows.batch.recipes.volumes:fuse_volumes")


@dataclass(frozen=True)
class FuseRecipe:
    job: ClassVar[str] = "fuse"
    settings: FileFusionSettings
    dictionary: Dictionary | None = None
    export: ExportSettings = field(default_factory=ExportSettings)

    def __post_init__(self) -> None:
        coders_for(self.dictionary)  # refuses one that does not fit, once and not for every pair

    def for_items(self, items: Sequence[Item], progress: Progress) -> "FuseRecipe":
        return replace(self, settings=on_one_range(self.settings, self._thermal(items, progress)))

    def provenance(self, task: Task) -> Provenance:
        request = self._request(task)
        sources = sources_of(to_fuse(task.frames, request.settings.mode))
        return request.provenance(sources) | self.export.record()

    def make(self, task: Task, progress: Progress) -> Made:
        request = self._request(task)
        if volumes := volumes_among(task.frames, request.settings):
            return _fuse_volumes(
                volumes, task, self.settings.align_sensors, self.export.compress, progress
            )
        files = FusionFiles(to_fuse(task.frames, request.settings.mode))
        result, made = files.fuse(request, progress, shown=False), request.provenance(files.hashed)
        marked, path = MarkedResult.of(files, result), task.picture_path(files.image_of(result))
        notes = marked.save(path, made, self.export, progress)
        height, width = result.shape
        cells: dict[Column, object] = {
            Column("Kind"): result.mode,
            Column("Width"): width,
            Column("Height"): height,
        }
        if thermogram := marked.thermogram:
            cells[MINIMUM], cells[MAXIMUM], _ = thermogram.reading(thermogram.whole())
        return cells, [*result.notes, *notes]

    def _request(self, task: Task) -> FusionRequest:
        return FusionRequest(
            replace(self.settings, mode=self._mode(task.kind)), (), self.dictionary
        )

    def _mode(self, kind: str) -> str:
        return kind if self.settings.mode == AUTO else self.settings.mode

    def _thermal(self, items: Sequence[Item], progress: Progress) -> Iterator[ImageRef]:
        """The frames that may have temperatures. A TIFF counts only in an infrared pair."""
        pairs = [item for item in items if len(item.paths) <= 2 and not item.problem]
        for item in pairs:
            with suppress(InputError):  # which running it will report
                frames = to_fuse(frames_of(item), mode := self._mode(item.kind))
                for frame in frames if len(frames) == 2 else ():
                    tiff = frame.path.suffix.lower() in (".tif", ".tiff")
                    if frame.layer == TEMPERATURES or (tiff and mode == "infrared"):
                        progress(0, "Finding the range of temperatures")
                        yield frame
