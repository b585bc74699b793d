"""Choose a job, try its sample, or go on with a project."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import cast

from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QGridLayout, QLayout, QPushButton, QWidget

from sparsegui.gui import dialogs
from sparsegui.gui.tabs.base import Host, Tab
from sparsegui.gui.tabs.start.offers import OFFERS, Offer
from sparsegui.gui.tabs.steps import SteppedTab
from sparsegui.gui.widgets.card import Card
from sparsegui.gui.widgets.controls import button, heading, headline, hint, with_role
from sparsegui.gui.widgets.layout import MARGIN, column, row, scrolling
from sparsegui.names import first_and_more

ACROSS, WIDEST = 4, 220  # cards, and characters
HOW = "Choose a job, or drop your files on this window first."
QUESTION = "What would you like to do?"
ABOUT_PROJECTS = "A project keeps the work of all tabs. Those that you save are listed here."


@dataclass(frozen=True)
class StartState:
    """A project keeps nothing of it."""


class _Grid(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._cells = QGridLayout(self)
        self._cells.setContentsMargins(0, 0, 0, 0)
        self._cells.setSpacing(MARGIN)
        for number in range(ACROSS):
            self._cells.setColumnStretch(number, 1)

    def fill(self, cards: Iterable[Card]) -> None:
        for number, card in enumerate(cards):
            self._cells.addWidget(card, *divmod(number, ACROSS))


class StartTab(Tab):
    """Files that any of several jobs could take are `waiting` for the user to choose one."""

    State = StartState

    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self.waiting: list[Path] = []
        self.question, self.recent = headline(1.7, QUESTION), list[Card]()
        self.cards, self.samples = dict[Offer, Card](), dict[Offer, QPushButton]()
        for offer in OFFERS:
            sample = button("Try a sample", "See a result at once.", partial(self._try, offer))
            sample.setAccessibleName(f"Try a sample: {offer.title}")
            self.samples[offer] = with_role(sample, "link")
            words = offer.title, offer.about, offer.symbol
            self.cards[offer] = Card(*words, partial(self._choose, offer), row(None, sample))
        jobs, self._projects = _Grid(), _Grid()
        jobs.fill(self.cards.values())
        self._opener = button(
            "Open project…",
            "Choose a saved project (Ctrl+Shift+O).",
            lambda: host.open_files(dialogs.ask_projects(self)),
            "folder-open",
        )
        self._no_projects = hint(ABOUT_PROJECTS)
        self._how = hint()
        self.forget_button = button(
            "Never mind", "Put these files aside.", lambda: self.open_files([])
        )
        top = row((column(self.question, self._how), 1), self.forget_button, self.fetch_button())
        projects = row((heading("Recent projects"), 1), self._opener)
        below = column(projects, self._no_projects, self._projects)
        page = column(None, top, jobs, below, None, margin=2 * MARGIN)
        cast(QLayout, page.layout()).setSpacing(2 * MARGIN)
        page.setMaximumWidth(self.fontMetrics().averageCharWidth() * WIDEST)
        self.status.setContentsMargins(MARGIN, 0, MARGIN, 0)
        self.status.message.setMinimumHeight(0)
        column((scrolling(row(None, (page, 100), None)), 1), self.status, on=self)
        self.open_files([])

    def open_files(self, paths: list[Path]) -> None:
        self.waiting = paths
        names = first_and_more([path.name for path in paths])
        self.question.setText(f"What would you like to do with {names}?" if paths else QUESTION)
        self._how.setText("Choose a job, and it gets them." if paths else HOW)
        self.forget_button.setVisible(bool(paths))

    def save(self) -> None:
        self.status.show_note("There is no result yet. Choose a job first.")

    def showEvent(self, event: QShowEvent) -> None:
        paths = [Path(name) for name in dialogs.recent_files("projects")[:ACROSS]]
        for old in self.recent:
            old.hide()
            old.deleteLater()
        self.recent = [
            Card(
                at.stem,
                str(Path("…", *at.parent.parts[1:][-2:])),
                "file-box",
                partial(self.host.open_files, [at]),
            )
            for at in paths
        ]
        self._projects.fill(self.recent)
        self._no_projects.setVisible(not paths)
        for before, card, path in zip(
            [self._opener, *self.recent], self.recent, paths, strict=False
        ):
            card.setToolTip(dialogs.tip(str(path)))
            self.setTabOrder(before, card)

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():  # as when the window is only minimised
            self.open_files([])

    def _choose(self, offer: Offer) -> None:
        waiting = self.waiting
        self._go_to(offer)
        if waiting:
            self.host.open_files(waiting)

    def _try(self, offer: Offer) -> None:
        getattr(self._go_to(offer), offer.sample)()

    def _go_to(self, offer: Offer) -> Tab:
        self.host.go_to(offer.tab)
        if isinstance(tab := self.host.tab_of(offer.tab), SteppedTab):
            tab.go_to(next(step for step in tab.steps if step.title == offer.step))
        return tab
