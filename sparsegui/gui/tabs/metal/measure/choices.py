"""The left side of the Measure step: the question, and its settings."""

from functools import partial

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QWidget

from sparsegui.analysis.metallography.mapping.painting import Painting
from sparsegui.analysis.metallography.questions import OFFERED, QUESTIONS, Question
from sparsegui.gui.forms import SettingsForm
from sparsegui.gui.tabs.metal.session import PaintSession
from sparsegui.gui.widgets.card import Card
from sparsegui.gui.widgets.controls import check_box, drop_down, heading, headline, label, swatch
from sparsegui.gui.widgets.layout import column, row
from sparsegui.settings import Settings

ASKING = "What do you want to know?"


class QuestionChoices(QWidget):
    """`phase` is the number of the painted phase that the user picked, if any."""

    changed = Signal()
    asked = Signal()

    def __init__(self, session: PaintSession) -> None:
        super().__init__()
        self._session = session
        self.phase: int | None = None
        self.question_box = drop_down(
            "Question", ASKING, {"": ASKING} | {at.key: at.title for at in OFFERED}
        )
        self.forms = {key: SettingsForm(each.settings) for key, each in QUESTIONS.items()}
        about = "Measure the painted map. Otherwise, tell the phases apart by brightness."
        self.strokes_box = check_box("Use my strokes", about, True, lambda _: self.changed.emit())
        self.phase_box = drop_down("Measured phase", "The painted phase that is measured.")
        self._phase_row = row(label("Phase"), (self.phase_box, 1))
        column(
            heading("Question"),
            self.question_box,
            self.strokes_box,
            self._phase_row,
            *self.forms.values(),
            on=self,
        )
        self._set_aside: Painting | None = None
        session.replaced.connect(lambda: setattr(self, "phase", None))
        session.changed.connect(self._take_up_strokes)
        self.question_box.currentIndexChanged.connect(self.asked)
        self.phase_box.currentIndexChanged.connect(self._choose_phase)
        for signal in (self.asked, *(form.changed for form in self.forms.values())):
            signal.connect(self.changed)

    @property
    def key(self) -> str:
        """Of the question as it is offered."""
        return str(self.question_box.currentData())

    @key.setter
    def key(self, key: str) -> None:
        self.question_box.setCurrentIndex(max(0, self.question_box.findData(key)))

    @property
    def question(self) -> Question | None:
        asked = QUESTIONS.get(self.key)
        painted = self._session.ready and self.strokes_box.isChecked()
        return QUESTIONS[asked.with_strokes] if asked and asked.with_strokes and painted else asked

    def settings_of(self, question: Question) -> Settings:
        return self.forms[question.key].value()

    def refresh(self, measured_phase: int | None = None) -> None:
        question, phases = self.question, self._session.painting.phases
        for key, form in self.forms.items():
            form.setVisible(bool(question and key == question.key))
        either = self.key and QUESTIONS[self.key].with_strokes
        self.strokes_box.setVisible(bool(either and self._session.ready))
        self._phase_row.setVisible(bool(question and question.painted and self._session.ready))
        if self.phase not in [phase.number for phase in phases]:
            self.phase = None
        with QSignalBlocker(self.phase_box):
            self.phase_box.clear()
            for phase in phases:
                self.phase_box.addItem(swatch(phase.colour), phase.name, phase.number)
            wanted = self.phase if measured_phase is None else measured_phase
            place = len(phases) - 1 if wanted is None else self.phase_box.findData(wanted)
            self.phase_box.setCurrentIndex(place)

    def set_strokes_aside(self) -> None:
        """Until they are asked for or changed, since new images may be of another material."""
        if self._session.ready and self.strokes_box.isChecked():
            self._set_aside = self._session.painting
            self.strokes_box.setChecked(False)

    def _take_up_strokes(self) -> None:
        if self._set_aside and self._set_aside is not self._session.painting:
            self._set_aside = None
            self.strokes_box.setChecked(True)

    def show_threshold(self, threshold: float | None) -> None:
        if (question := self.question) and (
            editor := self.forms[question.key].editors.get("threshold")
        ):
            editor.suggest(threshold)

    def _choose_phase(self) -> None:
        self.phase = self.phase_box.currentData()
        self.changed.emit()


class QuestionPage(QWidget):
    """What the step opens on."""

    def __init__(self, choices: QuestionChoices) -> None:
        super().__init__()
        self.buttons = {
            at.key: Card(
                at.title, at.about, "chevron-right", partial(setattr, choices, "key", at.key)
            )
            for at in OFFERED
        }
        column(headline(1.3, ASKING), *self.buttons.values(), None, on=self)
