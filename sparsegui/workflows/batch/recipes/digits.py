"""Reading one page."""

from dataclasses import dataclass
from typing import ClassVar

from sparsegui.analysis.digits.model import DigitModel
from sparsegui.analysis.digits.page.region import Region
from sparsegui.analysis.digits.settings import PageSettings
from sparsegui.files.images.reader import frame_source
from sparsegui.files.provenance import Provenance
from sparsegui.progress import Progress
from sparsegui.tables import Column
from sparsegui.workflows.batch.recipes import Made, Task
from sparsegui.workflows.digits.exports import reading_provenance
from sparsegui.workflows.digits.pages import read_frame


@dataclass(frozen=True)
class DigitsRecipe:
    job: ClassVar[str] = "digits"
    model: DigitModel
    settings: PageSettings
    region: Region | None = None

    def provenance(self, task: Task) -> Provenance:
        sources = map(frame_source, task.frames)
        return reading_provenance(sources, self.model, self.settings, self.region)

    def make(self, task: Task, progress: Progress) -> Made:
        reading = read_frame(task.frames[0], self.model, self.settings, self.region, progress)
        cells = {Column("Text"): " | ".join(reading.text()), Column("To check"): len(reading.open)}
        return cells, [] if reading.lines else [reading.summary()]
