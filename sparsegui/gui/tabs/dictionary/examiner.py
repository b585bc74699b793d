"""The chosen dictionary: its atoms, how they build an image, and taking some out."""

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QWidget

from sparsegui import engine
from sparsegui.analysis.dictionaries.settings import LearningSettings
from sparsegui.files.images.reader import ImageRef
from sparsegui.gui.jobs import JobRunner
from sparsegui.gui.shelf import DictionaryChoice, Shelf, ShelfEntry
from sparsegui.gui.tabs.dictionary import tasks
from sparsegui.gui.tabs.dictionary.atoms import AtomsPanel
from sparsegui.gui.tabs.dictionary.compare_page import ComparePage
from sparsegui.gui.tabs.dictionary.health_page import HealthPage
from sparsegui.gui.tabs.dictionary.image_page import ImagePage
from sparsegui.gui.tabs.dictionary.learning import LearningPage
from sparsegui.gui.tabs.dictionary.repair_page import RepairPage
from sparsegui.gui.tabs.dictionary.tasks import Comparison, Inspection
from sparsegui.gui.widgets.controls import button, label, slider
from sparsegui.gui.widgets.layout import Pages, column, row, scrolling, splitter
from sparsegui.gui.widgets.status import StatusLine
from sparsegui.progress import Progress
from sparsegui.sparse.dictionary import Dictionary

MOST_SPARSITY = 16
ALLOWED = "Atoms allowed in a patch: {}"
ABOUT_SPARSITY = "How many atoms may be mixed to build each small square of the image."


class Editor:
    def __init__(self, shelf: Shelf, choice: DictionaryChoice) -> None:
        self._shelf, self._choice = shelf, choice
        self._earlier: dict[str, list[Dictionary]] = {}  # by the edited copy's name

    @property
    def can_undo(self) -> bool:
        return bool(self._choice.entry and self._earlier.get(self._choice.entry.name))

    def remove(self, dictionary: Dictionary, atoms: list[int]) -> None:
        smaller, name = dictionary.without(np.array(atoms)), self._choice.box.currentText()
        if name not in self._earlier:
            name = self._shelf.unused_name(f"{name}, edited")
        self._earlier.setdefault(name, []).append(dictionary)
        self._shelf.put(ShelfEntry.of(name, smaller), unsaved=True)
        self._choice.choose(name)

    def undo(self) -> None:
        if self.can_undo:
            name = self._choice.box.currentText()
            entry = ShelfEntry.of(name, self._earlier[name].pop())
            self._shelf.put(entry, unsaved=bool(self._earlier[name]))


class Examiner(QWidget):
    """`study` is None while it is being made, and while a dictionary is being learned."""

    studied = Signal()

    def __init__(
        self, shelf: Shelf, choice: DictionaryChoice, learning: LearningPage, status: StatusLine
    ) -> None:
        super().__init__()
        self.study: Inspection | None = None
        self.frame: ImageRef | None = None
        self._choice, self._learning, self._status = choice, learning, status
        self._with_image = False
        self.student, self.comparer = JobRunner(self), JobRunner(self)
        self._editor, self.comparison = Editor(shelf, choice), ComparePage(shelf)
        self._build()
        self._connect()
        self._show_study(None)

    def set_frame(self, frame: ImageRef | None) -> None:
        self.frame = frame
        self._restudy()

    def _build(self) -> None:
        self.remove_button = button("Remove", "Remove the selected atoms (Delete).", self._remove)
        self.undo_button = button("Undo", "Put the removed atoms back (Ctrl+Z).", self._editor.undo)
        self.undo_button.setShortcut(QKeySequence.StandardKey.Undo)
        self.atoms = AtomsPanel(self.remove_button, self.undo_button)
        delete = QShortcut(QKeySequence.StandardKey.Delete, self.atoms.view, self._remove)
        delete.setContext(Qt.ShortcutContext.WidgetShortcut)
        self.select_button = button(
            "Select unused and duplicate atoms", "Then press Remove.", self._select_spare
        )
        self.image, self.health = ImagePage(), HealthPage(self.select_button)
        self.repair = RepairPage(self._status)
        pages = {"Image": self.image, "Repair": self.repair, "Health": scrolling(self.health)}
        self.pages = Pages(pages | {"Compare": self.comparison, "Learning": self._learning})
        self.sparsity = slider("Atoms allowed", ABOUT_SPARSITY, 1, MOST_SPARSITY)
        self.sparsity.setValue(LearningSettings().sparsity)
        self._sparsity_text = label()
        sparsity = row(self._sparsity_text, (self.sparsity, 1))

        def page_turned() -> None:
            page = self.pages.currentWidget()
            sparsity.setHidden(page in (self._learning, self.repair))
            halves.setSizes([2500, 6500] if page is self.repair else [4000, 5000])
            undo = QKeySequence.StandardKey.Undo  # Repair has its own use for that key
            self.undo_button.setShortcut(QKeySequence() if page is self.repair else undo)

        self.pages.currentChanged.connect(page_turned)
        halves = splitter((self.atoms, 4), (column((self.pages, 1), sparsity), 5))
        column(halves, on=self)

    def _connect(self) -> None:
        self._status.watch(self.student, self.comparer)
        self._status.cancelled.connect(self._cancelled)
        self._choice.changed.connect(self._dictionary_chosen)
        self._learning.advanced.connect(self._show_round)
        self.sparsity.valueChanged.connect(lambda: self._restudy())
        self.student.failed.connect(self._study_failed)
        self.comparison.choice.changed.connect(self._compare)
        self.atoms.order.activated.connect(
            lambda: self.comparison.sort(self.atoms.order.currentData())
        )
        self.atoms.view.selection_changed.connect(self._selection_changed)

    def _dictionary_chosen(self) -> None:
        self._status.show_note("")
        self._show_study(None)
        self._restudy()

    def _restudy(self, without_image: bool = False) -> None:
        entry, sparsity = self._choice.entry, self.sparsity.value()
        frame = None if without_image else self.frame
        self._with_image = frame is not None
        self._sparsity_text.setText(ALLOWED.format(sparsity))
        self.comparer.cancel()
        if entry is None or self._learning.latest:
            self.student.cancel()
            return

        self.student.run(
            lambda progress: tasks.study(entry.load(), frame, sparsity, progress), self._show_study
        )

    def _study_failed(self) -> None:
        """If the image is at fault, the dictionary can still be shown alone."""
        if self._with_image:
            self._restudy(without_image=True)

    def _show_study(self, study: Inspection | None) -> None:
        self.study = study
        trial = study.trial if study else None
        self.image.show_trial(trial, waiting=study is None and self.frame is not None)
        self.atoms.show_study(study)
        self.health.show_study(study)
        self.repair.set_inputs(trial.frame if trial else None, study.dictionary if study else None)
        self._learning.show_record(study.dictionary if study else None)
        self._compare()
        self.studied.emit()

    def _compare(self) -> None:
        self.comparer.cancel()
        first, entry, sparsity = self.study, self.comparison.choice.entry, self.sparsity.value()
        if first is None or entry is None:
            self.comparison.show_comparison()
            return
        frame = self.frame if first.trial else None

        def job(progress: Progress) -> Comparison:
            other = tasks.study(entry.load(), frame, sparsity, progress)
            return Comparison(other, engine.twin_share(first.anatomy, other.anatomy))

        self.comparer.run(job, lambda found: self.comparison.show_comparison(first, found))

    def _cancelled(self) -> None:
        """Leave nothing on show that was asked for and not done."""
        if self.student.busy:
            return
        if self.study and self.study.trial and self.study.trial.frame == self.frame:
            with QSignalBlocker(self.sparsity):
                self.sparsity.setValue(sparsity := self.study.trial.usage.indices.shape[2])
            self._sparsity_text.setText(ALLOWED.format(sparsity))
        else:
            self._restudy(without_image=True)

    def _show_round(self, dictionary: Dictionary) -> None:
        if self.study or self.student.busy:
            self.student.cancel()
            self._show_study(None)
            self.pages.setCurrentWidget(self._learning)
        self.atoms.show_unmeasured(dictionary)

    def _selection_changed(self) -> None:
        selected = self.atoms.view.selected
        self.image.show_heat(selected[-1] if selected else None)
        self.remove_button.setEnabled(bool(self.study and selected))
        self.undo_button.setEnabled(self._editor.can_undo)

    def _select_spare(self) -> None:
        if study := self.study:
            self.atoms.filter.setCurrentIndex(0)
            self.atoms.rearrange()
            self.atoms.view.select(study.spare_atoms())
            self._status.show_note(f"Unused or duplicate atoms: {len(self.atoms.view.selected)}.")

    def _remove(self) -> None:
        if self.study and (selected := self.atoms.view.selected):
            with self._status.reporting():
                self._editor.remove(self.study.dictionary, selected)
