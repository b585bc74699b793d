"""Reading photos and scans, and checking the doubtful digits."""

import re
from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QPlainTextEdit

from sparsegui import engine
from sparsegui.analysis.digits.page.reading import Place, Reading
from sparsegui.analysis.digits.page.region import Region
from sparsegui.files.images.reader import ImageRef
from sparsegui.files.provenance import Provenance
from sparsegui.gui import dialogs
from sparsegui.gui.jobs import JobRunner
from sparsegui.gui.picture import Picture, load_picture
from sparsegui.gui.tabs.base import main_button
from sparsegui.gui.tabs.digits.chosen_model import ChosenModel, PageForm
from sparsegui.gui.tabs.digits.evidence import Evidence
from sparsegui.gui.tabs.digits.page_batch import PageBatch
from sparsegui.gui.tabs.digits.review import Correction, Review
from sparsegui.gui.tabs.digits.review_view import KEYS, ReviewView
from sparsegui.gui.tabs.steps import Step, SteppedTab
from sparsegui.gui.widgets.controls import button, label
from sparsegui.gui.widgets.image_list import ImageList
from sparsegui.gui.widgets.layout import column, scrolling, small_buttons, splitter
from sparsegui.gui.widgets.region import RegionChoice
from sparsegui.gui.widgets.status import HeldBack
from sparsegui.progress import Progress
from sparsegui.workflows.digits.exports import reading_provenance

KEPT = "It is corrected, so it is not read again unasked."


class PagesStep(Step):
    title = "Pages"

    def __init__(self, tab: SteppedTab, model: ChosenModel, form: PageForm) -> None:
        super().__init__(tab)
        self.model, self._settings = model, form.value
        self.review, self.images = Review(), ImageList()
        self.frame: ImageRef | None = None
        self.place: Place | None = None
        self.region: Region | None = None
        self._adding = False  # the last digit of a line has just been typed
        self.loader = JobRunner(self)
        self.batch = PageBatch(
            self, self.review, model, self._reader, self._take_reading, self.provenance_of
        )
        self._build()
        self.loader.failed.connect(tab.status.show_error)

    @property
    def reading(self) -> Reading | None:
        return self.review.readings.get(self.frame) if self.frame else None

    def refresh(self) -> None:
        if self.is_outdated((self.model.load, self._settings(), self.region)):
            self.review.outdate()
            self.batch.outdate(self.images.frames)
        self.runner.cancel()
        self._show_reading()
        if self.active and (frame := self.frame):

            def done(reading: Reading) -> None:
                before = self.reading
                self.review.settle(frame, reading)
                if self.reading is not before:
                    self._take_reading()
                if not (before or self.images.list.hasFocus()):
                    self.view.setFocus()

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
        self.batch.export(self.images.frames, "digits.csv", dialogs.TABLE_FORMATS)

    def undo(self) -> None:
        self.turn_to(self.review.undo(self.images.frames))

    def turn_to(self, spot: tuple[ImageRef, Place] | None) -> None:
        self._adding = False
        if spot:
            self.images.list.setCurrentRow(self.images.frames.index(spot[0]))
            self.place = spot[1]
        self._show_reading()

    def provenance_of(self, frames: Sequence[ImageRef]) -> Callable[[], Provenance]:
        model, settings, region = self.model.load, self._settings(), self.region
        sources = [self.review.readings[at].source for at in frames if at in self.review.readings]
        return lambda: reading_provenance(sources, model(), settings, region)

    def _reader(self) -> Callable[[ImageRef, Progress], Reading]:
        """For jobs: reads a page as things are set now, unless its picture has been read."""
        model, settings = self.model.load, self._settings()
        region, find = self.region, self.review.finder()
        return lambda at, progress: (
            find(at) or engine.read_frame(at, model(), settings, region, progress)
        )

    def _build(self) -> None:
        self.view, self.evidence, self.summary = ReviewView(), Evidence(64), label(wrap=True)
        self.text = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.text.setAccessibleName("Text read")
        self.text.setMinimumHeight(50)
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
        self.all_button = main_button("Read all", "Read every listed page.", self._read_all)
        self.text_button = button(
            "Text…",
            "Save every page's lines as text.",
            lambda: self.batch.export(self.images.frames, "digits.txt", dialogs.TEXT_FORMATS),
        )
        self.csv_button = button(
            "Table…", "Save every digit with its box and doubt (Ctrl+S).", self.save
        )
        self.buttons = column(self.all_button, small_buttons(self.text_button, self.csv_button))
        self.held_back = HeldBack("corrections", self._use_held_back)
        page = column(self.held_back, self.summary, (self.view, 1), label(KEYS, wrap=True))
        beside = scrolling(column((self.text, 1), (self.evidence, 3)))
        column(splitter((page, 3), (beside, 2)), on=self)
        QShortcut(QKeySequence.StandardKey.Undo, self, self.undo)
        self.images.changed.connect(self._list_changed)
        self.images.chosen.connect(self._set_frame)
        self.region_choice.changed.connect(self._region_changed)
        self.images.list.itemClicked.connect(lambda: self.view.setFocus())
        self.view.paged.connect(self._turn_page)
        self.view.typed.connect(self._type)
        self.view.edit_asked.connect(self._ask_text)
        self.view.stepped.connect(self._step)
        self.view.picked.connect(lambda at: self.turn_to((self.frame, at) if self.frame else None))

    def _list_changed(self) -> None:
        frames = self.images.frames
        self.images.follow(self.frame)
        if not frames:
            self._set_frame(None)
            self.region_choice.setChecked(False)
        self.tab.refresh()
        self.view.setFocus()

    def _set_frame(self, frame: ImageRef | None) -> None:
        if frame != self.frame:
            self.frame, self.place, self._adding = frame, None, False
            self.loader.cancel()
            self._show_picture(None)
            if frame:
                self.loader.run(lambda _: load_picture(frame), self._show_picture)
            self.refresh()

    def _take_reading(self) -> None:
        """It may be of a newer file than the picture on show."""
        frame, reading, picture = self.frame, self.reading, self.view.item.picture
        if frame and reading and picture and not reading.picture.matches(picture.identity):
            self.loader.run(lambda _: load_picture(frame), self._show_picture)
        self._show_reading()

    def _show_picture(self, picture: Picture | None) -> None:
        self.view.show_whole(picture)
        height, width = picture.values.shape[:2] if picture else (0, 0)
        box = self.region.on((height, width)) if self.region and picture else None
        self.region_choice.carry_over(width, height, box)
        if picture:
            self._show_reading()

    def _region_changed(self) -> None:
        box, picture = self.region_choice.region(), self.view.item.picture
        self.region = Region(box, picture.values.shape[:2]) if box and picture else None
        self.tab.status.show_note("")
        self.refresh()

    def _use_held_back(self) -> None:
        if self.frame:
            self.review.use_held_back(self.frame)
            self._show_reading()

    def _read_again(self) -> None:
        if self.frame and dialogs.confirm(
            self, "Drop your corrections to this page, and read it again?"
        ):
            self.review.forget(self.frame)
            self.refresh()

    def _type(self, text: str | None) -> None:
        """Typing goes on to the neighbour, and past the line's end adds to its last digit.

        None accepts the digit, and jumps to the next doubtful one.
        """
        frame, reading, place = self.frame, self.reading, self.place
        if not (frame and reading and place):
            return
        symbol = reading[place]
        if text is None:
            self.review.correct(frame, place, symbol.text)
            self._step(1, symbol.open)
            return
        self.review.correct(frame, place, symbol.text + text if self._adding and text else text)
        if place[1] + 1 == len(reading.lines[place[0]]):
            self._show_reading()
            self._adding = bool(text)
        else:
            self._step(1, False)

    def _turn_page(self, direction: int) -> None:
        row = self.images.list.currentRow() + direction
        if 0 <= row < len(self.images.frames):
            self.images.list.setCurrentRow(row)

    def _read_all(self) -> None:
        self.view.setFocus()
        self.batch.read(self.images.frames)

    def _ask_text(self) -> None:
        if self.reading and self.place:
            question = "What does this box stand for?"
            text = dialogs.ask_text(self, question, self.reading[self.place].text)
            if text is not None and re.fullmatch(r"[0-9., ]*", text):
                self._adding = False
                self._type(text)
            elif text is not None:
                self.tab.status.show_error("Only digits, points, commas and spaces can be entered.")

    def _step(self, direction: int, doubtful: bool) -> None:
        if self.frame:
            here = self.images.frames, self.frame, self.place
            self.turn_to(self.review.neighbour(*here, direction, doubtful))

    def _show_reading(self) -> None:
        reading = self.reading or Reading()
        places = [place for place, _ in reading.symbols()]
        if self.place not in places:
            self.place = next(iter(reading.open + places), None)
        self.view.show_reading(reading, self.place)
        self.text.setPlainText("\n".join(reading.text()))
        known = self.review.readings
        unread = sum(each not in known for each in self.images.frames)
        parts = [reading.summary(), f"Pages not read yet: {unread}." if unread else ""]
        parts += [KEPT] if reading.touched else []
        self.summary.setText(" ".join(filter(None, parts)) if self.reading else " ")
        replaced = self.frame and self.review.held_back_from(self.frame)
        self.held_back.show_for(self.frame.name if self.frame and replaced else None)
        notes = [known[each].summary() if each in known else "" for each in self.images.frames]
        self.images.show_notes(notes)
        self.buttons.setEnabled(bool(self.images.frames))
        self.again_button.setEnabled(reading.touched)
        self.learn_button.setEnabled(bool(self.review.lessons(self.images.frames)))
        symbol = reading[self.place] if self.active and self.place else None
        picture, method = self.view.item.picture, self._settings().method
        self.evidence.explain(symbol, picture, self.model.load, method)
