"""Painting phases, and watching the map follow."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtGui import QKeySequence, QShortcut

from sparsegui.errors import InputError
from sparsegui.files import Key
from sparsegui.gui import dialogs
from sparsegui.gui.forms import SettingsForm
from sparsegui.gui.jobs import JobRunner
from sparsegui.gui.tabs.base import main_button
from sparsegui.gui.tabs.metal.palette import Palette
from sparsegui.gui.tabs.metal.session import START, Session
from sparsegui.gui.tabs.metal.stage import Stage
from sparsegui.gui.tabs.metal.step import MetalStep
from sparsegui.gui.tabs.steps import SteppedTab
from sparsegui.gui.widgets.controls import (
    button,
    check_box,
    drop_down,
    label,
    tip,
)
from sparsegui.gui.widgets.drawing_view import Points
from sparsegui.gui.widgets.layout import column, row, small_buttons
from sparsegui.gui.widgets.legend import Legend
from sparsegui.gui.widgets.picture_item import Picture, PictureItem
from sparsegui.gui.widgets.status import first_of
from sparsegui.metallography.mapping.painting import Painting, Stroke
from sparsegui.metallography.names import unused_name
from sparsegui.metallography.settings import MapSettings
from sparsegui.progress import Progress
from sparsegui.workflows.metal.fields import Field, label_paths

if TYPE_CHECKING:
    from sparsegui.gui.tabs.metal.phase_tasks import Overlay

HOW_TO_START = "Choose a phase on the left, and paint a few strokes on it. Then do the next."
LAYERS = "Map", "Doubt", "No map"
REPLACE = "The strokes are not saved. Put them aside? Undo brings them back."


class MapStep(MetalStep):
    title = "Map phases"

    def __init__(self, tab: SteppedTab, stage: Stage, session: Session) -> None:
        super().__init__(tab, stage)
        self.session = session
        self.overlay: Overlay | None = None
        self._on_show: Key | None = None
        self._fresh = False  # whether the map on show is that of the strokes as they are
        self.inker, self.importer = JobRunner(self), self.watched_runner()
        self._build()
        session.changed.connect(self.refresh)
        self.runner.failed.connect(lambda: self._show(None))
        tab.status.cancelled.connect(self._drop_if_stale)

    def refresh(self) -> None:
        painting, field = self.session.painting, self.stage.field
        key = field.key if field else None
        self.tools.show_phases(painting.phases)
        self.form.set_value(self.session.work.settings)
        self._enable(key)
        for runner in (self.runner, self.inker):
            runner.cancel()
        if key != self._on_show or not self.active:  # else the old map stays until the new is there
            self._show_strokes(None)
            self._show(None)
        self._on_show, self._fresh = key, False
        if not (self.active and field):
            return
        study, layer = self.session.study(), painting.layers.get(field.key)

        def ink(_: Progress) -> Picture | None:
            from sparsegui.gui.tabs.metal import phase_tasks as tasks

            return tasks.strokes_picture(layer) if layer else None

        def job(progress: Progress) -> "Iterator[Overlay | str]":
            from sparsegui.gui.tabs.metal import phase_tasks as tasks

            return tasks.follow_strokes(study(), field, progress)

        self.inker.run(ink, self._show_strokes)
        if self.session.ready:
            self.runner.stream(job, self._take)
        else:
            self._show(None)
            self.remark.setText(HOW_TO_START)

    def import_labels(self, paths: Sequence[Path]) -> None:
        before, fields, shown = self.session.painting, self.stage.fields, self.stage.field

        def job(progress: Progress) -> tuple[Painting, list[str]]:
            from sparsegui.gui.tabs.metal import phase_tasks as tasks

            start = Painting() if before is START.painting else before
            return tasks.import_labels(start, fields, shown, paths, progress)

        def done(outcome: tuple[Painting, list[str]]) -> None:
            if self.session.painting is not before:
                self.tab.status.show_error(
                    "The strokes changed meanwhile; import the labels again."
                )
                return
            self._edit(lambda _: outcome[0])
            if outcome[1]:
                self.tab.status.show_error(first_of(outcome[1], "have no image"))

        if paths:
            self.importer.run(job, done)

    def map_all(self) -> None:
        def write(folder: Path, fields: list[Field], progress: Progress) -> list[str]:
            from sparsegui.gui.tabs.metal import phase_tasks as tasks

            return tasks.export_maps(study(), fields, folder, progress)

        if folder := dialogs.ask_folder(self, "A folder for the label images"):
            study = self.session.study()
            there = [
                each for each in label_paths(self.stage.fields, folder).values() if each.exists()
            ]
            question = f"{len(there)} of the label images are in that folder already. Replace them?"
            if not there or dialogs.confirm(self, question):
                self.export(folder, write)

    def save(self) -> None:
        if not self.session.ready or self.tab.saver.busy:
            return
        if path := dialogs.ask_save_path(
            self, "Save the model", "phases.sgmodel", dialogs.MODEL_FORMATS
        ):
            work, study = self.session.work, self.session.study()
            self.tab.write(
                path, lambda: study().save(path), lambda: setattr(self.session, "saved", work)
            )

    def may_replace(self) -> bool:
        return not self.session.unsaved or dialogs.confirm(self, REPLACE)

    def _build(self) -> None:
        self.view, self.tools, self.strokes = (
            self.stage.new_view("Phases"),
            Palette(),
            PictureItem(),
        )
        self.form, self.legend, self.remark = SettingsForm(MapSettings), Legend(), label(wrap=True)
        # Or the picture would move under the brush when they change.
        for each, lines in ((self.legend, 1), (self.remark, 2)):
            each.setFixedHeight(lines * self.fontMetrics().lineSpacing() + 2)
        self.view.add(self.strokes, 3)
        self.layer_box = drop_down(
            "Overlay",
            "Doubt marks where two phases are about equally likely.",
            dict(enumerate(LAYERS)),
        )
        self.undo_button = button("Undo", "Undo the last change (Ctrl+Z).", self.session.undo)
        self.redo_button = button("Redo", "Redo it (Ctrl+Shift+Z).", self.session.redo)
        QShortcut(QKeySequence.StandardKey.Undo, self, self.session.undo)
        QShortcut(QKeySequence.StandardKey.Redo, self, self.session.redo)
        self.clear_button = button("Clear", "Remove all strokes from this image.", self._clear)
        self.strokes_box = check_box("Strokes", "Show the strokes.", True, self.strokes.setVisible)
        history = small_buttons(self.undo_button, self.redo_button, self.clear_button)
        tools = row(self.tools, history, None, self.strokes_box, self.layer_box)
        column(tools, (self.view, 1), self.legend, self.remark, on=self)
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
        self.choices = column(
            (self.tools.list, 1),
            small_buttons(self.add_button, self.rename_button, self.remove_button),
            small_buttons(self.import_button, self.painted_button),
            self.form,
        )
        self.all_button = main_button(
            "Map all…", "Save a label image of every listed image into a folder.", self.map_all
        )
        self.new_button = button("New", "Start again, without strokes.", self._start_again)
        self.save_button = button(
            "Save model…", "Save the model and its strokes (Ctrl+S).", self.save
        )
        self.buttons = column(
            self.all_button,
            small_buttons(self.new_button, self.open_button("model"), self.save_button),
        )
        self.tools.changed.connect(lambda: self.view.set_brush(self.tools.pen()))
        self.tools.list.itemDoubleClicked.connect(self._rename_phase)
        self.view.painted.connect(self._paint)
        self.layer_box.currentIndexChanged.connect(lambda: self._show(self.overlay))
        self.form.changed.connect(self._configure)

    def list_painted(self) -> None:
        self.stage.images.add(list(dict.fromkeys(path for path, _ in self.session.painting.layers)))

    def _enable(self, key: Key | None) -> None:
        session = self.session
        self.undo_button.setEnabled(bool(session.past))
        self.redo_button.setEnabled(bool(session.future))
        self.clear_button.setEnabled(key in session.painting.layers)
        self.import_button.setEnabled(key is not None)
        self.all_button.setEnabled(session.ready and key is not None)
        self.save_button.setEnabled(session.ready)
        self.painted_button.setText(f"{len(session.painting.layers)} painted")
        self.painted_button.setEnabled(bool(session.painting.layers))

    def _edit(self, edit: Callable[[Painting], Painting]) -> None:
        try:
            painting = edit(self.session.painting)
            if painting.layers is self.session.painting.layers or self._may_relearn():
                self.session.paint(painting)
            else:
                self.view.wipe()
            self.tab.status.show_note("")
        except InputError as error:
            self.view.wipe()
            self.tab.status.show_error(str(error))

    def _may_relearn(self) -> bool:
        missing = self.session.missing if self.session.work.model else []
        return not missing or dialogs.confirm(
            self,
            f"{len(missing)} of this model's painted images, such as {missing[0][0].name}, are "
            "missing. After this change it is learned anew without them. Go on?",
        )

    def _configure(self) -> None:
        if self.form.value() == self.session.work.settings or self._may_relearn():
            self.session.configure(self.form.value())
        else:
            self.form.set_value(self.session.work.settings)

    def _paint(self, points: Points) -> None:
        field, shown = self.stage.field, self.stage.shown
        stroke = Stroke(points, self.tools.width_box.value(), self.tools.paint)
        if field and shown:
            self.strokes_box.setChecked(True)
            self._edit(
                lambda painting: painting.with_mark(field.key, shown.shape, stroke, shown.digest)
            )

    def _clear(self) -> None:
        if field := self.stage.field:
            self._edit(lambda painting: painting.cleared(field.key))

    def _start_again(self) -> None:
        if self.may_replace():
            self.session.open(START)

    def _add_phase(self) -> None:
        suggestion = unused_name("Phase", self.session.painting.names)
        if name := dialogs.ask_text(self, "The new phase's name:", suggestion):
            self._edit(lambda painting: painting.with_phase(name))
            self.tools.brush.click()

    def _rename_phase(self) -> None:
        phase = self.tools.phase
        if phase and (
            name := dialogs.ask_text(self, f"A new name for “{phase.name}”:", phase.name)
        ):
            self._edit(lambda painting: painting.renamed(phase, name))

    def _remove_phase(self) -> None:
        if phase := self.tools.phase:
            self._edit(lambda painting: painting.without(phase))

    def _show_strokes(self, picture: Picture | None) -> None:
        self.strokes.show_picture(picture)
        self.view.wipe()

    def _take(self, result: "Overlay | str") -> None:
        """A map comes first, if there can be one, and then a remark on it."""
        if isinstance(result, str):
            self._drop_if_stale()
            self.remark.setText(result)
            self.remark.setToolTip(tip(result))
        else:
            self._fresh = True
            self._show(result)
            self.remark.setText("")

    def _drop_if_stale(self) -> None:
        if not self._fresh:
            self._show(None)

    def _show(self, overlay: "Overlay | None") -> None:
        self.overlay = overlay
        layers = [overlay.phases, overlay.doubt, None] if overlay else [None] * 3
        self.view.overlay.show_picture(layers[self.layer_box.currentIndex()])
        self.legend.show_entries(overlay.legend if overlay else [])
        if overlay is None:
            self.remark.setText("")
