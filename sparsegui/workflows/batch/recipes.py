"""What each job does with one item. A recipe holds its models, and is sent whole to each worker."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, ClassVar, Protocol

import numpy as np

from sparsegui.arrays import Array
from sparsegui.denoising.settings import DenoiseSettings
from sparsegui.digits.model import DigitModel
from sparsegui.digits.page.region import Region
from sparsegui.digits.settings import PageSettings
from sparsegui.files import Key
from sparsegui.files.dictionaries import Dictionary
from sparsegui.files.images.reader import ImageRef
from sparsegui.files.provenance import Provenance, frame_source
from sparsegui.metallography.adjustment import Adjustment
from sparsegui.metallography.mapping.work import PhaseWork
from sparsegui.metallography.recognition.library import Library
from sparsegui.metallography.recognition.recognition import answer_table
from sparsegui.metallography.settings import MeasureSettings, RecognitionSettings
from sparsegui.progress import Progress
from sparsegui.workflows.denoising import denoise_file, denoising_provenance
from sparsegui.workflows.digits.exports import reading_provenance
from sparsegui.workflows.digits.pages import read_frame
from sparsegui.workflows.fusion import FusionFiles, FusionRequest
from sparsegui.workflows.metal.answers import (
    recognise_field,
    recogniser_for,
    recognition_provenance,
)
from sparsegui.workflows.metal.fields import MAP_ENDING, Field
from sparsegui.workflows.metal.study import Study
from sparsegui.workflows.settings import FileFusionSettings


@dataclass(frozen=True)
class Task:
    """One item, opened. Its result, if it has one, goes into `folder`."""

    name: str
    frames: Sequence[ImageRef]
    kind: str
    folder: Path
    format: str

    def picture_path(self, pixels: Array) -> Path:
        fitting = "png" if pixels.dtype in (np.uint8, np.uint16) else "tif"
        return self.folder / f"{self.name}.{fitting if self.format == 'auto' else self.format}"


Made = tuple[Mapping[str, Any], Sequence[str]]
"""Cells for the summary, and notes."""


class Recipe(Protocol):
    job: ClassVar[str]

    def provenance(self, task: Task) -> Provenance:
        """All that the result depends on, known before the work. The task may have no frames."""

    def make(self, task: Task, progress: Progress) -> Made: ...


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


@dataclass(frozen=True)
class Adjustments:
    """The crop and scale of `some` images, and of `all` the others."""

    all: Adjustment = field(default_factory=Adjustment)
    some: Mapping[Key, Adjustment] = field(default_factory=dict)

    def fields_of(self, task: Task) -> list[Field]:
        fields = []
        for frame in task.frames:
            own = self.some.get(frame.key, self.all)
            size = own.pixel_size or self.all.pixel_size
            fields.append(Field(frame, replace(own, pixel_size=size)))
        return fields


@dataclass(frozen=True)
class Recognising:
    job: ClassVar[str] = "recognise"
    library: Library
    settings: RecognitionSettings
    adjustments: Adjustments

    def provenance(self, task: Task) -> Provenance:
        fields = self.adjustments.fields_of(task)
        return recognition_provenance(fields, self.library, self.settings)

    def make(self, task: Task, progress: Progress) -> Made:
        recogniser = recogniser_for(self.library, self.settings.method)
        found = recognise_field(recogniser, self.adjustments.fields_of(task)[0])
        return _without_name(answer_table([(task.name, found)]).records()[0]), []


@dataclass(frozen=True)
class Measuring:
    """`work` has its model, and `phase` is a place among that model's phases."""

    job: ClassVar[str] = "measure"
    work: PhaseWork
    phase: int
    settings: MeasureSettings
    adjustments: Adjustments

    def provenance(self, task: Task) -> Provenance:
        fields = self.adjustments.fields_of(task)
        return Study(self.work).provenance(fields, self.phase, self.settings)

    def make(self, task: Task, progress: Progress) -> Made:
        # A study for each, since one remembers every map that it has made.
        study, micrograph = Study(self.work), self.adjustments.fields_of(task)[0]
        study.save_map(micrograph, task.folder / f"{task.name}{MAP_ENDING}", progress)
        _, survey = study.survey([micrograph], self.phase, self.settings, progress, [])
        return _without_name(survey.by_field().records()[0]), study.doubts([micrograph])


@dataclass(frozen=True)
class Reading:
    job: ClassVar[str] = "digits"
    model: DigitModel
    settings: PageSettings
    region: Region | None = None

    def provenance(self, task: Task) -> Provenance:
        return reading_provenance(task.frames, self.model, self.settings, self.region)

    def make(self, task: Task, progress: Progress) -> Made:
        reading = read_frame(task.frames[0], self.model, self.settings, self.region, progress)
        cells = {"Text": " | ".join(reading.text()), "To check": len(reading.open)}
        return cells, [reading.summary()] * (not reading.lines)


def _without_name(row: Mapping[str, Any]) -> dict[str, Any]:
    return {title: cell for title, cell in row.items() if title != "Image"}
