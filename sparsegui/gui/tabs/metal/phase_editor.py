"""The list of phases, and every change to the painting and to how it is learned."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QListWidgetItem, QWidget

from sparsegui.analysis.metallography.mapping.painting import Painting, Phase
from sparsegui.analysis.metallography.settings import MapSettings
from sparsegui.errors import InputError
from sparsegui.gui import dialogs
from sparsegui.gui.forms import SettingsForm
from sparsegui.gui.jobs import JobRunner
from sparsegui.gui.tabs.metal import phase_tasks as tasks
from sparsegui.gui.tabs.metal.session import START, PaintSession
from sparsegui.gui.tabs.metal.stage import Stage
from sparsegui.gui.widgets.brush_tools import BrushTools
from sparsegui.gui.widgets.controls import NameList, button, heading, swatch
from sparsegui.gui.widgets.drawing_view import Pen
from sparsegui.gui.widgets.layout import column, small_buttons
from sparsegui.gui.widgets.status import GIVE_UP, StatusLine, first_of
from sparsegui.imaging.image import UNLABELLED
from sparsegui.names import unused_name
from sparsegui.progress import Progress

REPLACE = "The strokes are not saved. Put them aside? Undo brings them back."


class Palette(BrushTools):
    """The widget is the row of tools; `list` is placed apart from it."""

    def __init__(self) -> None:
        super().__init__("Paint the chosen phase", "Rub strokes out", 7)
        self._phases: Sequence[Phase] = ()
        self.list = NameList("Phases")
        self.list.currentRowChanged.connect(self.changed)
        self.list.itemClicked.connect(self.brush.click)

    @property
    def phase(self) -> Phase | None:
        return self._phases[self.list.currentRow()] if self.list.currentRow() >= 0 else None

    @property
    def paint(self) -> int:
        """The phase number that a stroke leaves."""
        return self.phase.number if self.phase and self.brush.isChecked() else UNLABELLED

    def pen(self) -> Pen | None:
        return self.pen_in(self.phase.colour if self.phase else None)

    def show_phases(self, phases: Sequence[Phase]) -> None:
        """A phase that was added on its own is chosen."""
        if phases == self._phases:
            return
        added = len(phases) == len(self._phases) + 1 and phases[:-1] == self._phases
        chosen = len(phases) - 1 if added else min(max(0, self.list.currentRow()), len(phases) - 1)
        numbers = [phase.number for phase in phases]
        if self.phase and self.phase.number in numbers and not added:
            chosen = numbers.index(self.phase.number)
        with QSignalBlocker(self.list):
            self.list.clear()
            self._phases = phases
            for phase in phases:
                QListWidgetItem(swatch(phase.colour), phase.name, self.list)
            self.list.setCurrentRow(chosen)
        self.list.fit()
        self.changed.emit()


class PhaseEditor(QWidget):
    refused = Signal()  # an edit

    def __init__(
        self, stage: Stage, session: PaintSession, tools: Palette, status: StatusLine
    ) -> None:
        super().__init__()
        self.stage, self.session, self.tools, self._status = stage, session, tools, status
        self.form, self.importer = SettingsForm(MapSettings), JobRunner(self)
        status.watch(self.importer)
        self.add_button = button("Add phase", "Add a phase to paint.", self._add_phase)
        self.rename_button = button("Rename", "Rename the chosen phase.", self._rename_phase)
        self.remove_button = button(
            "Remove", "Remove the chosen phase and its strokes.", self._remove_phase
        )
        self.import_button = button(
            "Import labels…",
            "Label images, named like their micrographs. Each value or colour becomes a phase.",
            lambda: self.import_labels(dialogs.ask_images(self)),
        )
        self.painted_button = button(
            "", "Put the painted images back on the list.", self.list_painted
        )
        column(
            heading("Phases"),
            self.tools.list,
            small_buttons(self.add_button, self.rename_button, self.remove_button),
            small_buttons(self.import_button, self.painted_button),
            self.form,
            on=self,
        )
        tools.list.itemDoubleClicked.connect(self._rename_phase)
        self.form.changed.connect(self._configure)

    def refresh(self) -> None:
        painting = self.session.painting
        self.tools.show_phases(painting.phases)
        self.form.set_value(self.session.work.settings)
        self.import_button.setEnabled(self.stage.field is not None)
        self.painted_button.setText(f"Painted ({len(painting.layers)})")
        self.painted_button.setEnabled(bool(painting.layers))

    def import_labels(self, paths: Sequence[Path]) -> None:
        before, fields, shown = self.session.painting, self.stage.fields, self.stage.field

        def job(progress: Progress) -> tuple[Painting, list[str]]:
            start = Painting() if before is START.painting else before
            return tasks.import_labels(start, fields, shown, paths, progress)

        def done(outcome: tuple[Painting, list[str]]) -> None:
            if self.session.painting is not before:
                self._status.show_error("The strokes changed meanwhile; import the labels again.")
                return
            self.edit(lambda _: outcome[0])
            if outcome[1]:
                self._status.show_error(first_of(outcome[1], "have no image"))

        if paths:
            self.importer.run(job, done)

    def may_replace(self) -> bool:
        return not self.session.unsaved or dialogs.confirm(self, REPLACE)

    def list_painted(self) -> None:
        self.stage.images.add(list(dict.fromkeys(path for path, _ in self.session.painting.layers)))

    def edit(self, change: Callable[[Painting], Painting]) -> None:
        try:
            painting = change(self.session.painting)
            if painting.layers is self.session.painting.layers or (
                self._may_displace(painting) and self._may_relearn()
            ):
                self.session.paint(painting)
            else:
                self.refused.emit()
            self._status.show_note("")
        except InputError as error:
            self.refused.emit()
            self._status.show_error(str(error))

    def _may_displace(self, painting: Painting) -> bool:
        for key, old in self.session.painting.layers.items():
            if not old.picture.matches(painting.layers.get(key, old).picture):
                return dialogs.confirm(self, GIVE_UP.format(key[0].name, "strokes"))
        return True

    def _may_relearn(self) -> bool:
        layers = self.session.painting.layers
        missing = [key for key in self.session.missing if not layers[key].copy]
        return not (missing and self.session.work.model) or dialogs.confirm(
            self,
            f"{len(missing)} of this model's painted images, such as {missing[0][0].name}, are "
            "missing. After this change it is learned anew without them. Go on?",
        )

    def _configure(self) -> None:
        if self.form.value() == self.session.work.settings or self._may_relearn():
            self.session.configure(self.form.value())
        else:
            self.form.set_value(self.session.work.settings)

    def clear(self) -> None:
        if field := self.stage.field:
            self.edit(lambda painting: painting.cleared(field.key))

    def start_again(self) -> None:
        if self.may_replace():
            self.session.open(START)

    def _add_phase(self) -> None:
        suggestion = unused_name("Phase", self.session.painting.names)
        if name := dialogs.ask_text(self, "The new phase's name:", suggestion):
            self.edit(lambda painting: painting.with_phase(name))
            self.tools.brush.click()

    def _rename_phase(self) -> None:
        old = self.tools.phase
        if old and (name := dialogs.ask_text(self, f"A new name for “{old.name}”:", old.name)):
            self.edit(lambda painting: painting.renamed(old, name))

    def _remove_phase(self) -> None:
        if phase := self.tools.phase:
            self.edit(lambda painting: painting.without(phase))
