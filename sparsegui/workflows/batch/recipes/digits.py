"""Reading one page."""

from dataclasses import dataclass
from typing import ClassVar

from sparsegui.files.images.reader import frame_source
from sparsegui.files.provenance import Provenance
from sparsegui.progress import Progress
from sparsegui.tables import Column
from sparsegui.workflows.batch.recipes import Made, Task
from sparsegui.workflows.digits.choices import PageChoices
from sparsegui.workflows.digits.exports import fields_of, save_tables
from sparsegui.workflows.digits.pages import read_frame

TEXT, TO_CHECK = Column("Text"), Column("To check")


@dataclass(frozen=True)
class DigitsRecipe:
    """The summary has the page's text, or a column for each field of a template."""

    job: ClassVar[str] = "digits"
    choices: PageChoices

    def provenance(self, task: Task) -> Provenance:
        return self.choices.provenance(map(frame_source, task.frames))

    def make(self, task: Task, progress: Progress) -> Made:
        reading = read_frame(task.frames[0], self.choices, progress)
        cells = {TEXT: " | ".join(reading.text())}
        if reading.form:
            fields = fields_of(reading).items()
            cells = {Column(f"field {name}", name): str(at.written) for name, at in fields}
        return cells | {TO_CHECK: len(reading.open)}, [] if reading.text() else [reading.summary()]


class TablesRecipe(DigitsRecipe):
    """Each page that has numbers gets a workbook."""

    job = "tables"

    def make(self, task: Task, progress: Progress) -> Made:
        reading = read_frame(frame := task.frames[0], self.choices, progress)
        if reading.tables:
            save_tables(task.folder / f"{task.name}.xlsx", {frame: reading}, None)
        numbers = sum(each.numbers for each in reading.tables)
        cells = {Column("Numbers"): numbers, TO_CHECK: len(reading.open)}
        return cells, [] if numbers else [reading.summary()]
