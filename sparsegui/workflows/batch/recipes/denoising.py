"""Denoising one image."""

from dataclasses import dataclass
from typing import ClassVar

from sparsegui.denoising.settings import DenoiseSettings
from sparsegui.files.dictionaries import Dictionary
from sparsegui.files.provenance import Provenance
from sparsegui.progress import Progress
from sparsegui.workflows.batch.recipes import Made, Task
from sparsegui.workflows.denoising import denoise_file, denoising_provenance


@dataclass(frozen=True)
class Denoising:
    job: ClassVar[str] = "denoise"
    settings: DenoiseSettings
    dictionary: Dictionary | None = None

    def provenance(self, task: Task) -> Provenance:
        return denoising_provenance(task.frames, self.settings, self.dictionary, None)

    def make(self, task: Task, progress: Progress) -> Made:
        denoised = denoise_file(task.frames[0], self.settings, self.dictionary, None, progress)
        notes = denoised.save(task.picture_path(denoised.image.pixels), [])
        return {"Noise level": float(denoised.result.sigma)}, [*denoised.result.notes, *notes]
