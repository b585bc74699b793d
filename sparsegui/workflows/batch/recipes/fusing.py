"""Fusing one set of images."""

from dataclasses import dataclass, replace
from typing import ClassVar

from sparsegui.files.dictionaries import Dictionary
from sparsegui.files.provenance import Provenance, frame_source
from sparsegui.progress import Progress
from sparsegui.workflows.batch.recipes import Made, Task
from sparsegui.workflows.fusion import FusionFiles, FusionRequest
from sparsegui.workflows.settings import FileFusionSettings


@dataclass(frozen=True)
class Fusing:
    job: ClassVar[str] = "fuse"
    settings: FileFusionSettings
    dictionary: Dictionary | None = None

    def provenance(self, task: Task) -> Provenance:
        return self._request(task).provenance(map(frame_source, task.frames))

    def make(self, task: Task, progress: Progress) -> Made:
        files, request = FusionFiles(task.frames), self._request(task)
        result = files.fuse(request, progress)
        notes = files.save(result, task.picture_path(result.image), self.provenance(task))
        height, width = result.image.shape[:2]
        return {"Kind": result.mode, "Width": width, "Height": height}, [*result.notes, *notes]

    def _request(self, task: Task) -> FusionRequest:
        mode = task.kind if self.settings.mode == "auto" else self.settings.mode
        return FusionRequest(replace(self.settings, mode=mode), (), self.dictionary)
