"""What the window needs of a tab, and the arrangement that all tabs share."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import ClassVar, cast

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QBoxLayout, QPushButton, QSplitter, QStackedWidget, QWidget

from sparsegui.descriptors.pretrained.weights import has_weights
from sparsegui.files.outputs import Guard
from sparsegui.files.provenance import Provenance
from sparsegui.gui import dialogs
from sparsegui.gui.exports import Write
from sparsegui.gui.forms import Chosen, SettingsForm
from sparsegui.gui.jobs import JobRunner
from sparsegui.gui.shelf import Shelf
from sparsegui.gui.tabs.state import paths_in, state_of
from sparsegui.gui.widgets.controls import button, with_role
from sparsegui.gui.widgets.image_list import ImageList
from sparsegui.gui.widgets.image_view import ImageView
from sparsegui.gui.widgets.layout import GAP, MARGIN, column, row, scrolling
from sparsegui.gui.widgets.plane_slider import PlaneSlider
from sparsegui.gui.widgets.status import StatusLine
from sparsegui.gui.widgets.welcome import Welcome
from sparsegui.progress import Progress
from sparsegui.saved import kinds
from sparsegui.saved.kinds import SavedKind
from sparsegui.workflows.batch.recipes import Recipe

SIDE_WIDTH = 44  # characters


@dataclass(frozen=True)
class Host:
    """What a tab may ask of the window. `scratch` is a folder that lasts as long as that does."""

    shelf: Shelf
    scratch: Path
    tab_of: Callable[[str], Tab]
    go_to: Callable[[str], object]
    inputs: Callable[[], list[Path]]
    fetch_weights: Callable[[], object]
    open_files: Callable[[list[Path]], object]


@dataclass(frozen=True)
class BatchOffer:
    """A tab's settings in `words`. A job calls `recipe`, with any pixel size for all images."""

    words: list[str]
    recipe: Callable[[float | None, Progress], Recipe]


class Tab(QWidget):
    State: ClassVar[type]  # see `state`
    opened = Signal(list)  # the paths that were taken in
    view_added = Signal(object)  # an `ImageView` that was made after the tab
    inspection_asked = Signal(object, object)  # a shelf `Entry`, and a frame to try it on

    def __init__(self, host: Host) -> None:
        super().__init__()
        self.host, self.status = host, StatusLine()
        self.saver = JobRunner(self)
        self.saver.failed.connect(self.status.show_error)
        self._middle, self._fetch_buttons = QStackedWidget(), list[QPushButton]()

    def open_files(self, paths: list[Path]) -> None:
        raise NotImplementedError

    def try_sample(self) -> None:
        raise NotImplementedError

    def save(self) -> None:
        raise NotImplementedError

    def unsaved(self) -> Mapping[str, object]:
        """What can be made by hand, in words, and whether it is there and in no file of its own."""
        return {}

    def running(self) -> Mapping[str, object]:
        """Work that closing would break off, in words, and whether it is running."""
        return {}

    def refresh(self) -> None:
        """Bring what is shown up to date, as after a project has been restored."""

    def inputs(self) -> list[Path]:
        """The files that no export may replace."""
        paths = paths_in(list(vars(state_of(self)).values()))
        return [path for path in paths if path.suffix != kinds.INDEX.suffix]

    def guard(self) -> Callable[[], Guard]:
        """For a job to call, once the user has agreed to replace what is in the way."""
        return partial(Guard, self.host.inputs(), overwrite=True)

    def may_write(self, folder: Path, outputs: Sequence[Path]) -> bool:
        with self.status.reporting():
            there = Guard(self.host.inputs()).in_the_way(*outputs)
            question = f"{len(there)} of these files are in {folder.name} already. Replace them?"
            return not there or dialogs.confirm(self, question)
        return False

    def batch_offer(self, job: str) -> BatchOffer:
        raise NotImplementedError

    def provenance(self) -> Callable[[], Provenance]:
        """For a job to call: what made the charts and tables that are on show now."""
        raise NotImplementedError

    def export_shown(self, path: Path, write: Write) -> None:
        provenance = self.provenance()
        self.write(path, lambda: write(path, provenance()))

    def keep(
        self,
        kind: SavedKind,
        stem: str,
        value: Callable[[], object],
        then: Callable[[Path], object] = lambda _: None,
    ) -> None:
        """Ask for a name, and save a model or an index under it."""
        if not self.saver.busy and (path := dialogs.ask_where_to_keep(self, kind, stem)):
            self.write(path, lambda: kind.save(path, value()), lambda: then(path))

    def shut_down(self) -> None:
        """Stop all jobs, but let a save finish."""
        runners = self.findChildren(JobRunner)
        # Stopping one job can start another, such as showing what was learned.
        while busy := [runner for runner in runners if runner.busy and runner is not self.saver]:
            busy[0].cancel()
        for runner in runners:
            runner.shut_down()

    def arrange(
        self,
        choices: QWidget,
        actions: Sequence[QWidget],
        welcome: QWidget,
        work: QWidget,
        above: Sequence[QWidget] = (),
    ) -> None:
        """Choices scroll on the left above the actions, and the status lies under the work."""
        side = column((scrolling(column((choices, 100), None)), 1), *actions, margin=MARGIN)
        side.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        side.setMinimumWidth(self.fontMetrics().averageCharWidth() * SIDE_WIDTH)
        self._middle.addWidget(welcome)
        self._middle.addWidget(work)
        self._work, whole = column(*above, (self._middle, 1), self.status), QSplitter()
        self._work.setContentsMargins(MARGIN - whole.handleWidth(), GAP, MARGIN, 0)
        whole.addWidget(with_role(side, "side"))
        whole.addWidget(self._work)
        whole.setChildrenCollapsible(False)
        whole.setStretchFactor(1, 1)
        whole.setSizes([side.minimumWidth(), 1000])
        column(whole, on=self)

    def follow(self, images: ImageList) -> None:
        """Show how opening its files goes, remember them, and offer a slider through them."""
        self.planes, layout = PlaneSlider(images), cast(QBoxLayout, self._work.layout())
        layout.insertWidget(layout.indexOf(self.status), self.planes)
        self.status.watch(images.runner)
        images.opened.connect(self.opened)
        images.opened.connect(self._forget_looks)
        images.refused.connect(self.status.show_error)

    def _forget_looks(self) -> None:
        """Black and white that were set for other pictures could hide the new ones."""
        for view in self.findChildren(ImageView):
            view.set_looks({})

    def browse_button(self) -> QPushButton:
        return button(
            "Open images…",
            "Choose files (Ctrl+O).",
            lambda: self.open_files(dialogs.ask_images(self)),
            "image-plus",
        )

    def fetch_button(self) -> QWidget:
        """For a step that does better with the pretrained descriptor, until that is here."""
        help = "The pretrained descriptor sees much better. Nothing is downloaded until you say so."
        offer = button("Get pretrained descriptor…", help, self.host.fetch_weights, "download")
        self._fetch_buttons.append(offer)
        holder = row(offer, None)
        offer.setVisible(not has_weights())
        return holder

    def take_weights(self) -> None:
        for each in self._fetch_buttons:
            each.hide()
        if self._fetch_buttons:
            self.refresh()

    def welcome(self, headline: str, what: str, sample: str, *openers: QPushButton) -> Welcome:
        """What the empty tab shows. `sample` says what its sample is."""
        self.sample_button = button("Try a sample", sample, self.try_sample, "flask-conical")
        return Welcome(headline, what, *(openers or [self.browse_button()]), self.sample_button)

    def show_work(self, shown: bool, instead: Welcome | None = None) -> None:
        """While there is none, the tab's own welcome shows, or another `instead`."""
        if instead and not shown:
            self._middle.addWidget(instead)
        self._middle.setCurrentIndex(
            self._middle.indexOf(instead) if instead and not shown else shown
        )

    def settings_in(self, form: SettingsForm[Chosen]) -> Chosen | None:
        """None, with the reason shown, if the form's values do not go together."""
        with self.status.reporting():
            return form.value()
        return None

    def write(
        self,
        path: Path,
        job: Callable[[], Sequence[str] | None],
        then: Callable[[], object] = lambda: None,
    ) -> None:
        """Save in the background. `job` may return notes for the user."""
        self.write_long(path, lambda _: job(), then, stoppable=False)

    def write_long(
        self,
        path: Path,
        job: Callable[[Progress], Sequence[str] | None],
        then: Callable[[], object],
        stoppable: bool,
    ) -> None:
        """As `write`. One that is `stoppable` reports its progress, and is shown with Cancel."""
        if self.saver.busy:
            self.status.show_error(f"{path.name} was not saved: another file is being saved.")
            return
        self.status.show_note(f"Saving {path.name}…")

        def done(notes: Sequence[str] | None) -> None:
            self.status.show_note(" ".join([f"Saved {path}.", *(notes or [])]))
            then()

        def guarded(progress: Progress) -> Sequence[str] | None:
            guard().check(path)
            return job(progress)

        guard = self.guard()
        self.saver.run(guarded, done)
        if stoppable:
            self.status.watch_job(self.saver)
