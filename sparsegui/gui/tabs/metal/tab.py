"""From a folder of micrographs to a report."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from sparsegui.bundled import resource
from sparsegui.errors import InputError
from sparsegui.files import MODEL_SUFFIX, TABLE_SUFFIXES, Key
from sparsegui.files.folders import contents_of
from sparsegui.files.provenance import Provenance
from sparsegui.gui import dialogs
from sparsegui.gui.forms import SettingsForm
from sparsegui.gui.jobs import JobRunner
from sparsegui.gui.tabs.metal.calibration import Calibration
from sparsegui.gui.tabs.metal.library_step import STARTER, LibraryStep
from sparsegui.gui.tabs.metal.map_step import MapStep
from sparsegui.gui.tabs.metal.measure_step import MeasureStep
from sparsegui.gui.tabs.metal.recognise_step import RecogniseStep
from sparsegui.gui.tabs.metal.session import START, Session
from sparsegui.gui.tabs.metal.stage import Stage
from sparsegui.gui.tabs.steps import Step, SteppedTab
from sparsegui.gui.widgets.controls import button
from sparsegui.gui.widgets.layout import column
from sparsegui.gui.widgets.welcome import Welcome
from sparsegui.metallography.mapping.work import PhaseWork
from sparsegui.metallography.recognition.library import Library
from sparsegui.metallography.settings import RecognitionSettings
from sparsegui.progress import Progress
from sparsegui.workflows.project.state import MetalState

if TYPE_CHECKING:
    from sparsegui.workflows.metal.sample import Sample

WHAT_TO_DROP = (
    "Files or a folder. They are recognised with a starter library of high-carbon steel under the "
    "SEM; for any other material, build your own under Library."
)


class MetalTab(SteppedTab):
    def __init__(self) -> None:
        super().__init__()
        self.stage, self.opener = Stage(self), JobRunner(self)
        self.session, form = Session(self.stage), SettingsForm(RecognitionSettings)
        self.library = LibraryStep(self, self.stage, lambda: form.value().method)
        self.recognise = RecogniseStep(self, self.stage, self.library, form)
        self.mapping = MapStep(self, self.stage, self.session)
        self.measure = MeasureStep(self, self.stage, self.session)
        self._steps = self.recognise, self.library, self.mapping, self.measure
        self.set_steps(self._steps)
        self.calibration = Calibration(self.stage, self.status)
        self._sample: Sample | None = None
        self._build()
        self.status.watch(self.opener)
        self.stage.loader.failed.connect(self.status.show_error)
        self.follow(self.stage.images)
        self.stage.images.opened.connect(self._follow_opened)
        self.mapping.tools.tool_chosen.connect(self.calibration.set_mode)
        self.stage.changed.connect(self.refresh)
        self.library.references.opened.connect(self._look_at)
        form.changed.connect(self.library.show_validation)
        self.refresh()

    def open_files(self, paths: list[Path]) -> None:
        models = [path for path in paths if path.suffix.lower() == MODEL_SUFFIX]
        paths = [path for path in paths if path not in models]
        if models:
            self.opener.stream(lambda _: map(_open_model, models), self._adopt)
        if len(paths) == 1 and self._is_library(paths[0]):
            self.go_to(self.library)
            self.library.build_from(paths[0])
        elif len(paths) == 1 and paths[0].suffix.lower() in TABLE_SUFFIXES:
            self.go_to(self.library)
            self.library.take_specimens(paths)
        elif self.step is self.library and not models:
            self.library.add(paths)
        else:
            self.stage.images.add(paths)

    def try_sample(self) -> None:
        def job(progress: Progress) -> "Sample":
            from sparsegui.workflows.metal.sample import metal_sample

            return metal_sample(progress)

        def show(sample: "Sample") -> None:
            self.library.adopt("Synthetic sample", sample.library)
            if self.mapping.editor.may_replace():
                self.session.open(sample.work)
            self.stage.images.set_frames(sample.frames)
            self._sample = sample

        self.opener.run(job, show)

    def unsaved(self) -> list[str]:
        library = [f"the library “{self.library.name}”"] * self.library.unsaved
        adjusted = bool(self.stage.adjustments) and self.session.work is not self.session.saved
        mapping = "the painted phases" if self.session.unsaved else "the pixel sizes and crops"
        return library + [mapping] * (self.session.unsaved or adjusted)

    def running(self) -> list[str]:
        building = self.library.builder.busy and self.library.library is not None
        exporting = any(step.exporter.busy for step in self._steps)
        return ["building the library"] * building + ["an export"] * exporting

    def state(self) -> MetalState:
        starter = self.library.name == STARTER
        return MetalState(
            self.stage.images.frames,
            None if starter else self.library.library,
            self.library.name,
            self.recognise.form.value(),
            self.session.work,
            self.measure.form.value(),
            self.measure.chosen,
            self.session.learned,
            self.stage.images.list.currentRow(),
            self.bar.currentIndex(),
        )

    def restore(self, state: MetalState) -> None:
        if state.library:
            self.library.restore(state.library_name, state.library)
        self.recognise.form.set_value(state.recognition)
        self.measure.form.set_value(state.measuring)
        self.session.restore(state.work)
        self.measure.chosen = state.measured_phase
        self.stage.images.set_frames(state.frames)
        self.stage.images.list.setCurrentRow(state.row)
        self.bar.setCurrentIndex(state.step)

    def provenance(self) -> Callable[[], Provenance]:
        state = self.state()
        fields = self.stage.fields
        study = self.session.study()
        step = self.step

        def made() -> Provenance:
            from sparsegui.workflows.metal.answers import recognition_provenance
            from sparsegui.workflows.metal.libraries import starter_library

            if step is self.measure:
                phase = study().model().place_of(state.measured_phase)
                return study().provenance(fields, phase, state.measuring)
            library = state.library or starter_library()
            made = recognition_provenance(
                fields * (step is self.recognise), library, state.recognition
            )
            return made if step is self.recognise else made | {"sources": library.sources()}

        return made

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
            if self.session.painting is sample.work.painting:
                self.session.open(START)
            self.stage.images.set_frames(
                [each for each in self.stage.images.frames if each not in sample.frames]
            )

    def _build(self) -> None:
        self.sample_button = button(
            "Try a sample", "Synthetic micrographs, with a library and strokes.", self.try_sample
        )
        files = self.browse_button()
        folder = button("Open folder…", "Choose a folder of images.", self._ask_folder)
        stretches: dict[Step, int] = {self.library: 1, self.mapping: 1}
        self.arrange(
            column(
                (self.stage.images, 1),
                *((each.choices, stretches.get(each, 0)) for each in self.steps),
            ),
            [step.buttons for step in self.steps],
            Welcome("Drop micrographs here", WHAT_TO_DROP, files, folder, self.sample_button),
            column(self.calibration, *((step, 1) for step in self.steps)),
            above=[self.bar],
        )

    def _ask_folder(self) -> None:
        if folder := dialogs.ask_folder(self, "A folder of micrographs"):
            self.open_files([folder])

    def refresh(self) -> None:
        super().refresh()
        for part in (self.stage.images, self.calibration):
            part.setVisible(not self.library.active)
        if self.stage.fields and not self.step.isVisible():  # or the size box would take the keys
            self.stage.images.list.setFocus()
        self.show_work(self.library.active or bool(self.stage.fields))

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
            if self.step is not self.measure:
                self.go_to(self.mapping)
            if not has_images:
                self.mapping.editor.list_painted()

    def _look_at(self, key: Key) -> None:
        self.go_to(self.recognise)
        self.stage.images.add([key[0]], then=lambda: self.stage.turn_to(key))


def _open_model(path: Path) -> tuple[Path, Library | PhaseWork]:
    from sparsegui.files.container import kind_of
    from sparsegui.metallography.saving import LIBRARY, load_library, load_phases

    return path, load_library(path) if kind_of(path) == LIBRARY else load_phases(path)


def _holds_classes(path: Path) -> bool:
    try:
        images, folders = contents_of(path)
    except InputError:
        return False
    return len(folders) > max(1, len(images))
