"""Reading photos and scans, and checking the flagged cells."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from PySide6.QtGui import QKeySequence, QShortcut

from sparsegui import engine
from sparsegui.analysis.digits.page.region import Region
from sparsegui.analysis.digits.table.editing import with_field
from sparsegui.analysis.digits.table.grid import Cell
from sparsegui.analysis.digits.table.reading import UNTURNED, Place, Reading
from sparsegui.arrays import Array
from sparsegui.files.images.reader import ImageRef
from sparsegui.files.provenance import Provenance
from sparsegui.gui import dialogs
from sparsegui.gui.jobs import JobRunner
from sparsegui.gui.picture import Picture, load_picture
from sparsegui.gui.tabs.digits.chosen_model import ChosenModel
from sparsegui.gui.tabs.digits.evidence import CellEvidence
from sparsegui.gui.tabs.digits.grid_editor import GridEditor
from sparsegui.gui.tabs.digits.page_batch import PageBatch
from sparsegui.gui.tabs.digits.page_view import BOX_PEN, PageView
from sparsegui.gui.tabs.digits.review import Correction, Review, Spot
from sparsegui.gui.tabs.steps import Step, SteppedTab
from sparsegui.gui.widgets.controls import button, headline, main_button, toggle
from sparsegui.gui.widgets.image_list import ImageList
from sparsegui.gui.widgets.layout import column, row, small_buttons, splitter
from sparsegui.gui.widgets.region import RegionChoice
from sparsegui.gui.widgets.status import HeldBack
from sparsegui.progress import Progress
from sparsegui.workflows.digits.choices import PageChoices
from sparsegui.workflows.digits.exports import save_digits, save_tables, save_text

KEPT = "It is corrected, so it is not read again unasked."


class PagesStep(Step):
    """`chosen` says how pages are to be read."""

    title = "Pages"

    def __init__(
        self, tab: SteppedTab, model: ChosenModel, chosen: Callable[[], PageChoices]
    ) -> None:
        super().__init__(tab)
        self._chosen, self.review, self.images = chosen, Review(), ImageList()
        self.frame: ImageRef | None = None
        self.place: Place | None = None
        self.region: Region | None = None
        self._picture: Picture | None = None
        self.loader, self.adder = JobRunner(self), self.watched_runner()
        self.batch = PageBatch(
            self, self.review, model, self._reader, self._take_reading, self.provenance_of
        )
        self._build()
        self._connect()

    @property
    def reading(self) -> Reading | None:
        return self.review.readings.get(self.frame) if self.frame else None

    def refresh(self) -> None:
        self.editor.view.take_typing()
        if self.is_outdated(choices := self._chosen()):
            self.review.outdate()
            self.batch.outdate(self.images.frames)
        self.runner.cancel()
        self.adder.cancel()
        self.region_choice.setVisible(not choices.template)
        self.region_choice.box.setVisible(bool(choices.region))
        self._show_reading()
        if self.active and (frame := self.frame):

            def done(reading: Reading) -> None:
                before = self.reading
                self.review.settle(frame, reading)
                if self.reading is not before:
                    self._take_reading()
                if not (before or self.images.list.hasFocus()):
                    self.editor.view.setFocus()

            self.runner.run(partial(self._reader(), frame), done)

    @property
    def corrections(self) -> set[Correction]:
        return self.review.corrections

    @corrections.setter
    def corrections(self, corrections: set[Correction]) -> None:
        self.review.held_back = set(corrections)
        if corrected := dict(corrections).keys() & self.images.frames:
            self.batch.read(list(corrected))

    def set_region(self, region: Region | None) -> None:
        self.region = region
        if region:
            self.region_choice.switch_on()
        self.refresh()

    def save(self) -> None:
        self.batch.export(self.images.frames, "tables.xlsx", dialogs.TABLE_FORMATS, save_tables)

    def read_all(self) -> None:
        self.editor.view.setFocus()
        self.batch.read(self.images.frames)

    def undo(self) -> None:
        self.turn_to(self.review.undo(self.images.frames))
        if not self.reading:
            self.refresh()

    def turn_to(self, spot: Spot | None) -> None:
        if spot:
            self.images.list.setCurrentRow(self.images.frames.index(spot[0]))
            self.place = spot[1]
        self._show_reading()

    def provenance_of(self, frames: Sequence[ImageRef]) -> Callable[[], Provenance]:
        sources = [self.review.readings[at].source for at in frames if at in self.review.readings]
        return partial(self._chosen().provenance, sources)

    def _reader(self) -> Callable[[ImageRef, Progress], Reading]:
        """For jobs: reads a page as things are set now, unless its picture has been read."""
        choices, find = self._chosen(), self.review.finder()
        return lambda at, progress: find(at) or engine.read_frame(at, choices, progress)

    def _build(self) -> None:
        self.view, self.editor, self.evidence = PageView(), GridEditor(), CellEvidence()
        self.region_choice = RegionChoice("Read only a region, on every page", self.view)
        self.again_button = button("Read again", "Drop this page's corrections.", self._read_again)
        self.learn_button = button(
            "Learn corrections",
            "Add the digits that you corrected or accepted to your model.",
            lambda: self.batch.learn(self.images.frames),
        )
        self.choices = column(
            self.region_choice, small_buttons(self.again_button, self.learn_button)
        )
        self.all_button = main_button("Read all", "Read every listed page.", self.read_all)
        self.table_button = button(
            "Table…",
            "Save every page's tables in their own shape, or a row a form (Ctrl+S).",
            self.save,
        )
        self.text_button = button(
            "Text…",
            "Save every page's lines as text.",
            lambda: self.batch.export(
                self.images.frames, "digits.txt", dialogs.TEXT_FORMATS, save_text
            ),
        )
        self.digits_button = button(
            "Digit list…",
            "Save a list of every digit, with its box and doubt.",
            lambda: self.batch.export(
                self.images.frames, "digits.csv", dialogs.TABLE_FORMATS, save_digits
            ),
        )
        exports = small_buttons(self.table_button, self.text_button, self.digits_button)
        self.buttons = column(self.all_button, exports)
        self.field_button = toggle(
            "Add a field",
            "Drag a box round a number that was missed. It fills the chosen cell if that is empty "
            "or a form's, or else a new row.",
            self._show_reading,
            "square-dashed",
        )
        self.held_back, self.summary = (
            HeldBack("corrections", self._use_held_back),
            headline(1.1),
        )
        page = column(row((self.summary, 1), self.field_button), (self.view, 1))
        parts = splitter(
            (splitter((page, 2), (self.editor, 3)), 9), (self.evidence, 4), upright=True
        )
        column(self.held_back, (parts, 1), on=self)

    def _connect(self) -> None:
        QShortcut(QKeySequence.StandardKey.Undo, self, self.undo)
        self.loader.failed.connect(self.tab.status.show_error)
        self.images.changed.connect(self._list_changed)
        self.images.chosen.connect(self._set_frame)
        self.images.list.itemClicked.connect(lambda: self.editor.view.setFocus())
        self.region_choice.changed.connect(self._region_changed)
        self.view.boxed.connect(self._add_field)
        self.view.picked.connect(lambda: self.editor.view.setFocus())
        for each in (self.view.picked, self.editor.chosen):
            each.connect(lambda at: self.turn_to((self.frame, at) if self.frame else None))
        self.editor.edited.connect(self._correct)
        self.editor.jumped.connect(self._jump)
        self.editor.view.paged.connect(self._turn_page)

    def _list_changed(self) -> None:
        self.images.follow(self.frame)
        if not self.images.frames:
            self._set_frame(None)
            self.region_choice.setChecked(False)
        self.tab.refresh()
        self.editor.view.setFocus()

    def _set_frame(self, frame: ImageRef | None) -> None:
        if frame != self.frame:
            self.editor.view.take_typing()
            self.frame, self.place = frame, None
            self.loader.cancel()
            self._show_picture(None)
            if frame:
                self.loader.run(lambda _: load_picture(frame), self._show_picture)
            self.refresh()

    def _take_reading(self) -> None:
        """It may be of a newer file than the picture on show."""
        frame, reading, picture = self.frame, self.reading, self._picture
        if frame and reading and picture and not reading.picture.matches(picture.identity):
            self.loader.run(lambda _: load_picture(frame), self._show_picture)
        self._show_reading()

    def _show_picture(self, picture: Picture | None) -> None:
        self._picture = picture
        height, width = picture.values.shape[:2] if picture else (0, 0)
        box = self.region.on((height, width)) if self.region and picture else None
        self.region_choice.carry_over(width, height, box)
        if picture:
            self._show_reading()

    def _region_changed(self) -> None:
        box, picture = self.region_choice.region(), self._picture
        self.region = Region(box, picture.values.shape[:2]) if box and picture else None
        self.tab.status.show_note("")
        self.refresh()

    def _use_held_back(self) -> None:
        if self.frame:
            self.review.use_held_back(self.frame)
            self._show_reading()

    def _read_again(self) -> None:
        question = "Drop your corrections to this page, and read it again?"
        if self.frame and dialogs.confirm(self, question):
            self.review.forget(self.frame)
            self.refresh()

    def _correct(self, reading: Reading, place: Place) -> None:
        if self.frame and self.reading:
            self.review.correct(self.frame, self.place, reading)
            self.place = place
            self._show_reading()

    def _add_field(self, box: Array) -> None:
        place = self.place

        def done(cell: Cell) -> None:
            if self.reading and (place is None or place in dict(self.reading.cells())):
                self._correct(*with_field(self.reading, place, cell))
                self.editor.view.setFocus()

        if (frame := self.frame) and (reading := self.reading):
            choices, shown = self._chosen(), np.reshape(self._upright(reading), (3, 3))
            self.adder.run(lambda part: engine.read_box(frame, shown, box, choices, part), done)

    def _turn_page(self, direction: int) -> None:
        row = self.images.list.currentRow() + direction
        if 0 <= row < len(self.images.frames):
            self.images.list.setCurrentRow(row)

    def _jump(self, direction: int) -> None:
        if self.frame:
            here = self.frame, self.place
            self.turn_to(self.review.next_flagged(self.images.frames, here, direction))

    def _upright(self, reading: Reading) -> tuple[float, ...]:
        """A region is in the image's own pixels, so the page is then shown as it lies."""
        return UNTURNED if self._chosen().region else reading.upright

    def _show_reading(self) -> None:
        reading, frames, known = self.reading or Reading(), self.images.frames, self.review.readings
        if self.place not in dict(reading.cells()):
            self.place = reading.start
        self.view.show_page(self._picture, self._upright(reading))
        self.view.show_reading(reading, self.place)
        self.view.set_pen(BOX_PEN if self.reading and self.field_button.isChecked() else None)
        self.editor.show_reading(reading, self.place, self._picture)
        self.evidence.explain(
            reading, self.place if self.active else None, self._picture, self._chosen()
        )
        unread = sum(each not in known for each in frames)
        parts = [reading.summary(), f"Pages not read yet: {unread}." if unread else ""]
        parts += [KEPT] if self.frame in self.review.stale else []
        self.summary.setText(" ".join(filter(None, parts)) if self.reading else " ")
        replaced = self.frame and self.review.held_back_from(self.frame)
        self.held_back.show_for(self.frame.name if self.frame and replaced else None)
        self.images.show_notes([known[each].summary() if each in known else "" for each in frames])
        self.buttons.setEnabled(bool(frames))
        self.field_button.setEnabled(bool(self.reading))
        self.again_button.setEnabled(reading.touched)
        self.learn_button.setEnabled(bool(self.review.lessons(frames)))
