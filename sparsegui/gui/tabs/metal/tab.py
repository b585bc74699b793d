"""From a folder of micrographs to a report."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from sparsegui import engine
from sparsegui.analysis.metallography.limits import Limit
from sparsegui.analysis.metallography.mapping.work import PhaseWork
from sparsegui.analysis.metallography.markup import Markup
from sparsegui.analysis.metallography.recognition.library import Library
from sparsegui.analysis.metallography.settings import (
    FractionSettings,
    GrainSettings,
    GraphiteSettings,
    MapSettings,
    MeasureSettings,
    ParticleSettings,
    RecognitionSettings,
)
from sparsegui.bundled import resource
from sparsegui.errors import InputError
from sparsegui.files import TABLE_SUFFIXES
from sparsegui.files.folders import contents_of
from sparsegui.files.images.reader import ImageRef
from sparsegui.files.provenance import Provenance
from sparsegui.gui import dialogs
from sparsegui.gui.forms import SettingsForm
from sparsegui.gui.jobs import JobRunner
from sparsegui.gui.tabs.base import BatchOffer, Host
from sparsegui.gui.tabs.metal.calibration import Calibration
from sparsegui.gui.tabs.metal.library_step import LibraryStep
from sparsegui.gui.tabs.metal.map_step import MapStep
from sparsegui.gui.tabs.metal.measure.step import MeasureStep
from sparsegui.gui.tabs.metal.recognise_step import RecogniseStep
from sparsegui.gui.tabs.metal.session import START, PaintSession
from sparsegui.gui.tabs.metal.stage import Stage
from sparsegui.gui.tabs.state import kept, kept_form, kept_row, kept_step
from sparsegui.gui.tabs.steps import SteppedTab
from sparsegui.gui.widgets.controls import folder_button
from sparsegui.gui.widgets.layout import column
from sparsegui.gui.widgets.status import HeldBack
from sparsegui.imaging.identity import FrameKey
from sparsegui.progress import Progress
from sparsegui.saved import kinds
from sparsegui.saved.container import kind_of
from sparsegui.saved.kinds import MODEL_SUFFIX, starter_library
from sparsegui.workflows.metal.details import ReportDetails

WHAT_TO_DROP = (
    "Files or a folder, from a light microscope or an SEM. Then measure grain size, phase "
    "fractions, particles and pores, cast iron or a layer's thickness, or recognise the structure."
)


@dataclass(frozen=True)
class MetalState:
    """No `library` is the starter library. `phase_model` is what was learned, if anything yet."""

    library: tuple[str, Library] | None = kept("library.named", "restore")
    recognition: RecognitionSettings = kept_form("recognise.form")
    question: str = kept("measure.choices.key")
    by_strokes: bool = kept("measure.choices.strokes_box.isChecked", "setChecked")
    grains: GrainSettings = kept_form("measure.choices.forms.grains")
    fractions: FractionSettings = kept_form("measure.choices.forms.fractions")
    measuring: MeasureSettings = kept_form("measure.choices.forms.phases")
    particles: ParticleSettings = kept_form("measure.choices.forms.particles")
    graphite: GraphiteSettings = kept_form("measure.choices.forms.graphite")
    markups: list[tuple[Path, int, Markup]] = kept("session.drawn")
    painting: PhaseWork = kept("session.handwork")
    mapping: MapSettings = kept("session.settings")
    phase_model: engine.PhaseModel | None = kept("session.learned", view=True)
    measured_phase: int | None = kept("measure.choices.phase")
    images: list[ImageRef] = kept("stage.images.frames", "set_frames")
    details: ReportDetails = kept("measure.report_page.details")
    logo: Path | None = kept("measure.report_page.logo.path", "choose")
    limits: dict[str, tuple[Limit, ...]] = kept("measure.report_page.limits")
    row: int = kept_row("stage.images")
    step: int = kept_step()


class MetalTab(SteppedTab):
    State = MetalState

    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self.stage, self.opener = Stage(self), JobRunner(self)
        self.session, form = PaintSession(self.stage), SettingsForm(RecognitionSettings)
        self.library = LibraryStep(self, self.stage, lambda: form.value().method)
        self.recognise = RecogniseStep(self, self.stage, self.library, form)
        self.mapping = MapStep(self, self.stage, self.session)
        self.measure = MeasureStep(self, self.stage, self.session, lambda: self.go_to(self.mapping))
        self._steps = self.measure, self.mapping, self.recognise, self.library
        self.set_steps(self._steps)
        self.calibration = Calibration(self.stage, self.status)
        self.held_back = HeldBack("strokes, corrections, crop and pixel size", self._use_held_back)
        self._sample: engine.MetalSample | None = None
        self._named: set[FrameKey] = set()
        self._build()
        self.status.watch(self.opener)
        self.stage.loader.failed.connect(self.status.show_error)
        self.follow(self.stage.images)
        self.stage.images.opened.connect(self._follow_opened)
        self.mapping.tools.tool_chosen.connect(self.calibration.set_mode)
        self.measure.picture.tool_chosen.connect(self.calibration.set_mode)
        self.measure.choices.asked.connect(self._follow_question)
        self.stage.changed.connect(self.refresh)
        for changed in (self.stage.loaded, self.session.changed):
            changed.connect(lambda: self.held_back.show_for(self.session.held_back))
        self.library.references.opened.connect(self._look_at)
        form.changed.connect(self.library.show_validation)
        self.refresh()

    def open_files(self, paths: list[Path]) -> None:
        models = [path for path in paths if path.suffix.lower() == MODEL_SUFFIX]
        paths = [path for path in paths if path not in models]
        if models:
            self.opener.stream(lambda part: (_open_model(at, part) for at in models), self._adopt)
        if len(paths) == 1 and self._is_library(paths[0]):
            self.go_to(self.library)
            self.library.build_from(paths)
        elif len(paths) == 1 and paths[0].suffix.lower() in TABLE_SUFFIXES:
            self.go_to(self.library)
            self.library.take_specimens(paths)
        elif self.step is self.library and not models:
            self.library.add(paths)
        else:
            self.stage.images.add(paths)

    def try_sample(self) -> None:
        def show(sample: engine.MetalSample) -> None:
            self.library.adopt("Synthetic sample", sample.library)
            self._put_away(self._sample)
            if sample.work and self.mapping.editor.may_replace():
                self.session.open(sample.work)
            self._sample = None
            self.stage.images.set_frames(sample.frames)
            choices.key = question
            self._sample = sample

        choices = self.measure.choices
        question = (choices.key or "grains") if self.measure.active else "fractions"
        self.opener.run(lambda progress: engine.metal_sample(progress, question), show)

    def unsaved(self) -> dict[str, object]:
        session, adjusted = self.session, self.stage.adjustments
        return {
            f"the library “{self.library.name}”": self.library.unsaved,
            "the painted phases": session.unsaved,
            "the corrections, rulers and point counts": session.markups,
            "the report's details": self.measure.report_page.typed,
            "the pixel sizes and crops": adjusted and session.work is not session.saved,
        }

    def inputs(self) -> list[Path]:
        references = self.library.library.references if self.library.library else ()
        painted = [path for path, _ in self.session.painting.layers]
        return [*super().inputs(), *painted, *(each.path for each in references if each.path)]

    def batch_offer(self, job: str) -> BatchOffer:
        return self.recognise.batch_offer() if job == "recognise" else self.measure.batch_offer(job)

    def running(self) -> dict[str, object]:
        return {
            "building the library": self.library.builder.busy and self.library.library,
            "an export": any(step.exporter.busy for step in self._steps),
        }

    def provenance(self) -> Callable[[], Provenance]:
        if self.measure.active:
            return self.measure.provenance()
        fields, settings = self.stage.fields, self.recognise.form.last_valid()
        library, recognising = self.library.library, self.recognise.active

        def made() -> Provenance:
            used = library or starter_library()
            if recognising:
                return engine.recognition_provenance(fields, used, settings)
            return engine.recognition_provenance([], used, settings) | {"sources": used.sources()}

        return made

    def _use_held_back(self) -> None:
        with self.status.reporting():
            self.session.use_held_back()

    def _is_library(self, path: Path) -> bool:
        if self.step not in (self.recognise, self.library) or not _holds_classes(path):
            return False
        question = (
            f"Is each folder in “{path.name}” a class? Yes builds a library; No lists the images."
        )
        return self.step is self.library or dialogs.confirm(self, question)

    def _follow_opened(self, paths: list[Path]) -> None:
        """The user's own images are not to be judged by what was learned from synthetic ones."""
        if (sample := self._sample) and not paths[0].is_relative_to(resource()):
            self._sample = None
            if self.library.library is sample.library:
                self.library.use_starter()
            self._put_away(sample)
            images = self.stage.images
            images.set_frames([each for each in images.frames if each not in sample.frames])

    def _follow_question(self) -> None:
        if (
            self._sample
            and self.stage.images.frames == self._sample.frames
            and self.measure.choices.key
        ):
            self.try_sample()

    def _put_away(self, sample: engine.MetalSample | None) -> None:
        if sample and sample.work and self.session.painting is sample.work.painting:
            self.session.open(START)

    def _build(self) -> None:
        folder = folder_button("Open folder…", "A folder of micrographs.", self.open_files)
        sample = "Synthetic micrographs that suit the question."
        self.arrange_steps(
            column((self.stage.images, 100), *(each.choices for each in self.steps), None),
            self.welcome(
                "Drop micrographs here", WHAT_TO_DROP, sample, self.browse_button(), folder
            ),
            self.stacked(self.calibration, self.held_back),
        )

    def refresh(self) -> None:
        super().refresh()
        for part in (self.stage.images, self.calibration):
            part.setVisible(not self.library.active)
        if self.stage.fields and not self.step.isVisible():  # or the size box would take the keys
            self.stage.images.list.setFocus()
        self._forget_sample()
        self.show_work(self.library.active or bool(self.stage.fields))

    def _forget_sample(self) -> None:
        """Once all its images are gone, so that the next report does not bear its name."""
        keys = {field.key for field in self.stage.fields}
        if self._named and not keys & self._named:
            self.measure.report_page.lines["sample"].clear()
            if self._named & self.session.painting.layers.keys() and not keys:
                self.measure.choices.set_strokes_aside()
        self._named = keys

    def _adopt(self, opened: tuple[Path, Library | PhaseWork]) -> None:
        path, saved = opened
        self.opened.emit([path])
        has_images = bool(self.stage.fields) or self.stage.images.runner.busy
        if isinstance(saved, Library):
            self.library.adopt(path.stem, saved)
            if self.step is not self.recognise or not has_images:
                self.go_to(self.library)
        elif self.mapping.editor.may_replace():
            self.session.open(saved)
            if self.step is not self.measure or not self.measure.choices.key:
                self.go_to(self.mapping)
            if not has_images:
                self.mapping.editor.list_painted()

    def _look_at(self, key: FrameKey) -> None:
        self.go_to(self.recognise)
        self.stage.images.add([key[0]], then=lambda: self.stage.turn_to(key))


def _open_model(path: Path, progress: Progress) -> tuple[Path, Library | PhaseWork]:
    kind = kinds.LIBRARY if kind_of(path) == kinds.LIBRARY.name else kinds.PHASE_MODEL
    return path, kind.load(path, progress)


def _holds_classes(path: Path) -> bool:
    with suppress(InputError):
        images, folders = contents_of(path)
        return len(folders) > max(1, len(images))
    return False
