"""Open or learn a dictionary, and see how it builds an image."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QSplitter

from sparsegui.bundled import resource
from sparsegui.dictionaries.settings import LearningSettings
from sparsegui.errors import InputError
from sparsegui.files import DICTIONARY_SUFFIXES
from sparsegui.files.provenance import Provenance, frame_source, provenance_of
from sparsegui.gui import dialogs
from sparsegui.gui.forms import SettingsForm
from sparsegui.gui.jobs import JobRunner
from sparsegui.gui.shelf import BUNDLED, DictionaryChoice, Entry, Shelf
from sparsegui.gui.tabs.base import Tab, main_button
from sparsegui.gui.tabs.dictionary.atoms import AtomsPanel
from sparsegui.gui.tabs.dictionary.compare_page import ComparePage
from sparsegui.gui.tabs.dictionary.editing import Editor
from sparsegui.gui.tabs.dictionary.health_page import HealthPage
from sparsegui.gui.tabs.dictionary.image_page import ImagePage
from sparsegui.gui.tabs.dictionary.learning import LearningPage
from sparsegui.gui.widgets.controls import (
    button,
    label,
    slider,
)
from sparsegui.gui.widgets.image_list import ImageList
from sparsegui.gui.widgets.layout import Pages, column, row, scrolling
from sparsegui.gui.widgets.region import RegionChoice
from sparsegui.gui.widgets.welcome import Welcome
from sparsegui.progress import Progress
from sparsegui.workflows.project.state import DictionaryState

if TYPE_CHECKING:
    from collections.abc import Iterator

    from sparsegui.files.dictionaries import Dictionary
    from sparsegui.files.images.reader import ImageRef
    from sparsegui.gui.tabs.dictionary.tasks import Comparison, Study

WHAT_TO_DROP = (
    "A dictionary is a set of small patterns, its atoms, that build the patches of an image.\n"
    "Drop a .sgdict, .npy or .mat file to look into it, or images to learn one from."
)
FORMATS = {
    "sgdict": "sparsegui dictionary (*.sgdict)",
    "npy": "NumPy (*.npy)",
    "mat": "MATLAB (*.mat)",
    "png": "Picture of the mosaic (*.png)",
}
MOST_SPARSITY = 16


class DictionaryTab(Tab):
    def __init__(self, shelf: Shelf) -> None:
        super().__init__()
        self.study: Study | None = None
        self._shelf, self._with_image = shelf, False
        self._frame: ImageRef | None = None
        self.student, self.comparer, self.opener = (JobRunner(self) for _ in range(3))
        self.learning = LearningPage()
        self.choice = DictionaryChoice(shelf, "Choose one…", BUNDLED)
        self.images, self.form = ImageList(), SettingsForm(LearningSettings)
        self.editor = Editor(shelf, self.choice)
        self._build()
        self._connect()
        self._show_study(None)

    def open_files(self, paths: list[Path]) -> None:
        files = [path for path in paths if path.suffix.lower() in DICTIONARY_SUFFIXES]
        self.images.add([path for path in paths if path not in files])

        def job(_: Progress) -> "Iterator[tuple[Path, Dictionary | InputError]]":
            from sparsegui.workflows.dictionaries import open_each

            return open_each(files)

        def shelve(opened: "tuple[Path, Dictionary | InputError]") -> None:
            path, found = opened
            if isinstance(found, InputError):
                problems.append(str(found))
            else:
                self._show_new(path.name, found)
                self.opened.emit([path])
            if problems:
                self.status.show_error(" ".join(problems))

        problems: list[str] = []
        if files:
            self.opener.stream(job, shelve)

    def inspect(self, entry: Entry, frame: "ImageRef | None") -> None:
        """Show another tab's dictionary on that tab's image, which joins no list to learn from."""
        self._show_new(entry.name, entry.load())
        if frame and not self.learning.runner.busy:
            self.images.list.setCurrentRow(-1)
            self._set_frame(frame)

    def try_sample(self) -> None:
        self.images.add([resource("samples", "camera.png")])

    def learn(self) -> None:
        if self.learning.runner.busy:
            self.learning.runner.cancel()
        elif settings := self.settings_in(self.form):
            region = self.region.region()
            self.status.show_note("")
            frames = [self._frame] if region and self._frame else self.images.frames
            self.learning.start(frames, settings, region)

    def save(self) -> None:
        study, entry, mosaic = self.study, self.choice.entry, self.atoms.view.mosaic
        picture = self.atoms.view.item.picture
        if study is None or entry is None or picture is None or self.saver.busy:
            return
        name = re.sub(r"\.(sgdict|npy|mat)\b|[:,]", "", entry.name) + ".sgdict"
        if (path := dialogs.ask_save_path(self, "Save the dictionary", name, FORMATS)) is None:
            return
        frames = self.images.frames

        def job() -> None:
            from sparsegui.workflows import dictionaries, inputs

            inputs.protect_sources(path, (frame.path for frame in frames))
            if path.suffix.lower() == ".png":
                dictionaries.write_mosaic(path, study.dictionary, mosaic, picture.values)
            else:
                dictionaries.write_dictionary(path, study.dictionary)

        kept = {entry} if path.suffix.lower() != ".png" else set()
        self.write(path, job, then=lambda: self._shelf.unsaved.difference_update(kept))

    def unsaved(self) -> list[str]:
        return sorted(f"“{entry.name}”" for entry in self._shelf.unsaved)

    def running(self) -> list[str]:
        return ["learning a dictionary"] * self.learning.runner.busy

    def state(self) -> DictionaryState:
        shelf = {name: entry.load() for name, entry in self._shelf.entries.items()}
        shown = self.choice.name, self.sparsity.value()
        return DictionaryState(shelf, self.images.frames, self.form.last_valid(), *shown)

    def restore(self, state: DictionaryState) -> None:
        for name, dictionary in state.shelf.items():
            self._shelf.put(Entry.of(name, dictionary))
        self.form.set_value(state.settings)
        self.sparsity.setValue(state.sparsity)
        self.choice.choose(state.chosen)
        self.images.set_frames(state.frames)

    def provenance(self) -> Callable[[], Provenance]:
        entries = {"dictionary": self.choice.entry, "compared": self.comparison.choice.entry}
        frames, sparsity = [self._frame] if self._frame else [], self.sparsity.value()

        def made() -> Provenance:
            used = {role: entry.load().origin() for role, entry in entries.items() if entry}
            settings = {"sparsity": sparsity, **used}
            return provenance_of("dictionary trial", settings, map(frame_source, frames))

        return made

    def _build(self) -> None:
        self.remove_button = button("Remove", "Remove the selected atoms (Delete).", self._remove)
        self.undo_button = button("Undo", "Put the removed atoms back (Ctrl+Z).", self.editor.undo)
        self.undo_button.setShortcut(QKeySequence.StandardKey.Undo)
        self.atoms = AtomsPanel(self.remove_button, self.undo_button)
        QShortcut(
            QKeySequence.StandardKey.Delete,
            self.atoms.view,
            self._remove,
            context=Qt.ShortcutContext.WidgetShortcut,
        )
        self.select_button = button(
            "Select dead and duplicate atoms", "Then press Remove.", self._select_spare
        )
        self.image, self.health = ImagePage(), HealthPage(self.select_button)
        self.comparison = ComparePage(self._shelf)
        self.pages = Pages(
            {
                "Image": self.image,
                "Health": scrolling(self.health),
                "Compare": self.comparison,
                "Learning": self.learning,
            }
        )
        self.sparsity, self._sparsity_text = (
            slider(
                "Atoms a patch",
                "How many atoms may build each patch of the image.",
                1,
                MOST_SPARSITY,
            ),
            label(),
        )
        self.sparsity.setValue(LearningSettings().sparsity)
        work = QSplitter()
        work.addWidget(self.atoms)
        sparsity = row(self._sparsity_text, (self.sparsity, 1))
        self.pages.currentChanged.connect(
            lambda: sparsity.setHidden(self.pages.currentWidget() is self.learning)
        )
        work.addWidget(column((self.pages, 1), sparsity))
        work.setChildrenCollapsible(False)
        work.setSizes([4400, 5600])
        self.region = RegionChoice("Learn from a region only", self.image.view)
        self.learn_button = main_button("Learn", "Learn from the images.", self.learn)
        self.save_button = button(
            "Save or export…", "As a dictionary, matrix or picture (Ctrl+S).", self.save
        )
        browse = button(
            "Open…", "Open a dictionary.", lambda: self.open_files(dialogs.ask_dictionaries(self))
        )
        self.sample_button = button(
            "Try a sample", "A bundled dictionary on a photograph.", self.try_sample
        )
        self.arrange(
            column(
                self.choice, row(browse, self.save_button), (self.images, 1), self.form, self.region
            ),
            [self.learn_button],
            Welcome("Drop a dictionary or images here", WHAT_TO_DROP, self.sample_button),
            work,
        )

    def _connect(self) -> None:
        self.status.watch(self.student, self.comparer, self.opener, self.learning.runner)
        self.follow(self.images)
        self.images.changed.connect(self._images_changed)
        self.images.list.currentRowChanged.connect(self._frame_chosen)
        self.choice.changed.connect(self._dictionary_chosen)
        self.sparsity.valueChanged.connect(lambda: self._restudy())
        self.student.failed.connect(self._study_failed)
        self.comparison.choice.changed.connect(self._compare)
        self.atoms.order.activated.connect(
            lambda: self.comparison.sort(self.atoms.order.currentData())
        )
        self.atoms.view.selection_changed.connect(self._selection_changed)
        self.status.cancelled.connect(self._cancelled)
        self.learning.runner.busy_changed.connect(self._enable)
        self.learning.advanced.connect(self._show_round)
        self.learning.ended.connect(self._learning_ended)
        for change in (self.form.changed, self.region.changed):
            change.connect(self.learning.runner.cancel)
        self.region.changed.connect(self._enable)
        self.region.clicked.connect(lambda: self.pages.setCurrentWidget(self.image))

    def _show_new(self, name: str, dictionary: "Dictionary", unsaved: bool = False) -> None:
        name = self._shelf.add(name, dictionary, unsaved)
        if self.learning.runner.busy:
            self.status.show_note(f"“{name}” is in the list, for when learning has ended.")
        else:
            self.choice.choose(name)

    def _images_changed(self) -> None:
        self.learning.runner.cancel()
        frames = self.images.frames
        self.images.list.setCurrentRow(len(frames) - 1)
        self._frame_chosen(len(frames) - 1)
        if frames and self.choice.entry is None:
            self.choice.choose(BUNDLED[0].name)
        self._enable()

    def _frame_chosen(self, number: int) -> None:
        frames = self.images.frames
        self._set_frame(frames[number] if 0 <= number < len(frames) else None)

    def _set_frame(self, frame: "ImageRef | None") -> None:
        if frame != self._frame:
            self._frame = frame
            self.region.set_picture_size(0, 0)
            self._restudy()

    def _dictionary_chosen(self) -> None:
        self.status.show_note("")
        self._show_study(None)
        self._restudy()

    def _restudy(self, without_image: bool = False) -> None:
        entry, sparsity = self.choice.entry, self.sparsity.value()
        frame = None if without_image else self._frame
        self._with_image = frame is not None
        self._sparsity_text.setText(f"Atoms a patch: {sparsity}")
        self.show_work(entry is not None or self._frame is not None)
        self.comparer.cancel()
        if entry is None or self.learning.latest:
            self.student.cancel()
            return

        def job(progress: Progress) -> "Study":
            from sparsegui.gui.tabs.dictionary import tasks

            return tasks.study(entry.load(), frame, sparsity, progress)

        self.student.run(job, self._show_study)

    def _study_failed(self) -> None:
        """If the image is at fault, the dictionary can still be shown alone."""
        if self._with_image:
            self._restudy(without_image=True)

    def _show_study(self, study: "Study | None") -> None:
        self.study = study
        trial = study.trial if study else None
        self.image.show_trial(trial, waiting=study is None and self._frame is not None)
        if trial and not self.region.isEnabled():
            self.region.set_picture_size(*trial.usage.grey.shape[::-1])
        self.atoms.show_study(study)
        self.health.show_study(study)
        self.learning.show_record(study.dictionary if study else None)
        self._compare()

    def _compare(self) -> None:
        self.comparer.cancel()
        first, entry, sparsity = self.study, self.comparison.choice.entry, self.sparsity.value()
        if first is None or entry is None:
            self.comparison.show_comparison()
            return
        frame = self._frame if first.trial else None

        def job(progress: Progress) -> "Comparison":
            from sparsegui.gui.tabs.dictionary import tasks

            return tasks.compare(first, entry.load(), frame, sparsity, progress)

        self.comparer.run(job, lambda found: self.comparison.show_comparison(first, found))

    def _cancelled(self) -> None:
        """Leave nothing on show that was asked for and not done."""
        if self.student.busy:
            return
        if self.study and self.study.trial and self.study.trial.frame == self._frame:
            with QSignalBlocker(self.sparsity):
                self.sparsity.setValue(sparsity := self.study.trial.usage.indices.shape[2])
            self._sparsity_text.setText(f"Atoms a patch: {sparsity}")
        else:
            self._restudy(without_image=True)

    def _show_round(self, dictionary: "Dictionary") -> None:
        if self.study or self.student.busy:
            self.student.cancel()
            self._show_study(None)
            self.pages.setCurrentWidget(self.learning)
        self.atoms.show_unmeasured(dictionary)

    def _learning_ended(self, dictionary: "Dictionary", name: str, summary: str) -> None:
        self._show_new(name, dictionary, unsaved=True)
        self.status.show_note(f"{summary} Fusion and Denoise now offer it; save it to keep it.")

    def _selection_changed(self) -> None:
        selected = self.atoms.view.selected
        self.image.show_heat(selected[-1] if selected else None)
        self._enable()

    def _select_spare(self) -> None:
        if study := self.study:
            dead = study.trial.usage.counts == 0 if study.trial else False
            self.atoms.filter.setCurrentIndex(0)
            self.atoms.rearrange()
            self.atoms.view.select(np.flatnonzero(study.anatomy.duplicate | dead).tolist())
            self.status.show_note(f"Dead or duplicate atoms: {len(self.atoms.view.selected)}.")

    def _remove(self) -> None:
        if self.study and (selected := self.atoms.view.selected):
            try:
                self.editor.remove(self.study.dictionary, selected)
            except InputError as error:
                self.status.show_error(str(error))

    def _enable(self) -> None:
        self.remove_button.setEnabled(bool(self.study and self.atoms.view.selected))
        self.undo_button.setEnabled(self.editor.can_undo)
        self.save_button.setEnabled(self.study is not None)
        learning = self.learning.runner.busy
        self.choice.setEnabled(not learning)
        self.learn_button.setEnabled(bool(self.images.frames or self.region.isChecked()))
        self.learn_button.setText("Stop and keep" if learning else "Learn")
        self.learn_button.setShortcut("Ctrl+Return")  # setting the text clears it
