"""Recognising or measuring one micrograph."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import ClassVar

from sparsegui.analysis.metallography.adjustment import Adjustment
from sparsegui.analysis.metallography.mapping.work import PhaseWork
from sparsegui.analysis.metallography.markup import Markup
from sparsegui.analysis.metallography.measuring.survey import Survey
from sparsegui.analysis.metallography.questions import Question
from sparsegui.analysis.metallography.recognition.library import Library
from sparsegui.analysis.metallography.recognition.recogniser import classes_in_use
from sparsegui.analysis.metallography.recognition.recognition import answer_table
from sparsegui.analysis.metallography.settings import RecognitionSettings
from sparsegui.files.provenance import Provenance
from sparsegui.imaging.identity import FrameKey
from sparsegui.progress import Progress
from sparsegui.settings import Settings
from sparsegui.tables import IMAGE
from sparsegui.workflows.batch.recipes import Made, Task
from sparsegui.workflows.metal.answers import (
    recognise_field,
    recogniser_for,
    recognition_provenance,
)
from sparsegui.workflows.metal.fields import Field
from sparsegui.workflows.metal.measuring import Inquiry
from sparsegui.workflows.metal.study import PhaseStudy


@dataclass(frozen=True)
class Adjustments:
    """The crop and scale of `some` images, and of `all` the others."""

    all: Adjustment = field(default_factory=Adjustment)
    some: Mapping[FrameKey, Adjustment] = field(default_factory=dict)

    def fields_of(self, task: Task) -> list[Field]:
        fields = []
        for frame in task.frames:
            own = Field(frame, self.some.get(frame.key, self.all)).in_force()
            size = own.pixel_size or self.all.pixel_size
            fields.append(Field(frame, replace(own, pixel_size=size)))
        return fields


@dataclass(frozen=True)
class RecogniseRecipe:
    job: ClassVar[str] = "recognise"
    library: Library
    settings: RecognitionSettings
    adjustments: Adjustments

    def __post_init__(self) -> None:
        classes_in_use(self.library)  # refuses one with too few

    def provenance(self, task: Task) -> Provenance:
        fields = self.adjustments.fields_of(task)
        return recognition_provenance(fields, self.library, self.settings)

    def make(self, task: Task, progress: Progress) -> Made:
        recogniser = recogniser_for(self.library, self.settings.method)
        found = recognise_field(recogniser, self.adjustments.fields_of(task)[0], progress)
        return answer_table([(task.name, found)]).without([IMAGE]).cells(0), []


@dataclass(frozen=True)
class MeasureRecipe:
    """For a painted question, `work` has its model, and `phase` is the number of one."""

    question: Question
    settings: Settings
    adjustments: Adjustments
    work: PhaseWork | None = None
    phase: int | None = None
    markups: Mapping[FrameKey, Markup] = field(default_factory=dict)

    @property
    def job(self) -> str:
        return self.question.command

    def provenance(self, task: Task) -> Provenance:
        return self._inquiry().provenance(self.adjustments.fields_of(task))

    def make(self, task: Task, progress: Progress) -> Made:
        inquiry, micrograph = self._inquiry(), self.adjustments.fields_of(task)[0]
        measured = inquiry.measure(micrograph, progress)
        inquiry.save_labels(micrograph, task.folder / f"{task.name}{self.question.ending}")
        return Survey([measured]).by_field().without([IMAGE]).cells(0), measured.doubts

    def _inquiry(self) -> Inquiry:
        """One for each item, since it remembers all that it has found."""
        study = PhaseStudy(self.work) if self.work else None
        return Inquiry(self.question, self.settings, study, self.phase, self.markups)
