"""Fusing one set of images."""

from dataclasses import dataclass, field, replace
from typing import ClassVar

from sparsegui.analysis.fusion.coders import coders_for
from sparsegui.analysis.fusion.modes import AUTO
from sparsegui.files.provenance import Provenance
from sparsegui.lazy import deferred
from sparsegui.progress import Progress
from sparsegui.sparse.dictionary import Dictionary
from sparsegui.tables import Column
from sparsegui.workflows.batch.recipes import Made, Task
from sparsegui.workflows.fusion import FusionFiles, FusionRequest
from sparsegui.workflows.settings import ExportSettings, FileFusionSettings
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

    def provenance(self, task: Task) -> Provenance:
        return self._request(task).provenance(sources_of(task.frames)) | self.export.record()

    def make(self, task: Task, progress: Progress) -> Made:
        if volumes := volumes_among(task.frames, self._request(task).settings):
            return _fuse_volumes(
                volumes, task, self.settings.align_sensors, self.export.compress, progress
            )
        files, request = FusionFiles(task.frames), self._request(task)
        result, made = files.fuse(request, progress, shown=False), request.provenance(files.hashed)
        path = task.picture_path(files.image_of(result))
        notes = files.save(result, path, made, self.export, progress)
        height, width = result.shape
        cells = {Column("Kind"): result.mode, Column("Width"): width, Column("Height"): height}
        return cells, [*result.notes, *notes]

    def _request(self, task: Task) -> FusionRequest:
        mode = task.kind if self.settings.mode == AUTO else self.settings.mode
        return FusionRequest(replace(self.settings, mode=mode), (), self.dictionary)
