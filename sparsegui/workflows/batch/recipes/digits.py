"""Reading one page."""

from dataclasses import dataclass
from typing import ClassVar

from sparsegui.digits.model import DigitModel
from sparsegui.digits.page.region import Region
from sparsegui.digits.settings import PageSettings
from sparsegui.files.provenance import Provenance, frame_source
from sparsegui.progress import Progress
from sparsegui.workflows.batch.recipes import Made, Task
from sparsegui.workflows.digits.exports import reading_provenance
from sparsegui.workflows.digits.pages import read_frame


@dataclass(frozen=True)
class Reading:
    job: ClassVar[str] = "digits"
    model: DigitModel
    settings: PageSettings
    region: Region | None = None

    def provenance(self, task: Task) -> Provenance:
        return reading_provenance(
            map(frame_source, task.frames), self.model, self.settings, self.region
        )

    def make(self, task: Task, progress: Progress) -> Made:
        reading = read_frame(task.frames[0], self.model, self.settings, self.region, progress)
        cells = {"Text": " | ".join(reading.text()), "To check": len(reading.open)}
        return cells, [reading.summary()] * (not reading.lines)
