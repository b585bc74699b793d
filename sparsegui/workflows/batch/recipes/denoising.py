"""Denoising one image."""

from dataclasses import dataclass, field
from typing import ClassVar

from sparsegui.analysis.denoising.settings import DenoiseSettings
from sparsegui.files.images.writer import write_image
from sparsegui.files.provenance import Provenance
from sparsegui.progress import Progress
from sparsegui.sparse.dictionary import Dictionary
from sparsegui.tables import Column
from sparsegui.workflows.batch.recipes import Made, Task
from sparsegui.workflows.denoising import denoise_file, denoising_provenance
from sparsegui.workflows.settings import ExportSettings


@dataclass(frozen=True)
class DenoiseRecipe:
    job: ClassVar[str] = "denoise"
    settings: DenoiseSettings
    dictionary: Dictionary | None = None
    export: ExportSettings = field(default_factory=ExportSettings)

    def provenance(self, task: Task) -> Provenance:
        made = denoising_provenance(task.frames, self.settings, self.dictionary, None)
        return made | self.export.record()

    def make(self, task: Task, progress: Progress) -> Made:
        denoised = denoise_file(task.frames[0], self.settings, self.dictionary, None, progress)
        path = task.picture_path(denoised.image)
        notes = write_image(path, denoised.image, **self.export.record())
        cells = {Column("Noise level"): float(denoised.result.sigma)}
        return cells, [*denoised.result.notes, *notes]
