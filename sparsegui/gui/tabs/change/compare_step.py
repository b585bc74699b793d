"""What changed between two pictures."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from PySide6.QtCore import QSignalBlocker

from sparsegui import engine
from sparsegui.analysis.change.settings import CompareSettings
from sparsegui.files.images.formats import SUFFIXES
from sparsegui.files.images.reader import list_frames
from sparsegui.files.provenance import Provenance
from sparsegui.gui import dialogs
from sparsegui.gui.forms import SettingsForm
from sparsegui.gui.picture import drawing_of, load_picture, picture_of, veil_of
from sparsegui.gui.tabs.change.pair_view import Pair, PairView
from sparsegui.gui.tabs.steps import Step, SteppedTab
from sparsegui.gui.widgets.controls import button, heading, headline, main_button
from sparsegui.gui.widgets.layout import column, splitter
from sparsegui.gui.widgets.path_choice import PathChoice, line_up
from sparsegui.gui.widgets.table_view import EMPTY, TableView
from sparsegui.imaging.colours import CHANGED, NOT_COMPARED
from sparsegui.progress import Progress, span

VEIL_ALPHA = 200
NEAR = 6  # pixels: a click this far from a region still means it
Shown = tuple[Pair, "engine.ComparedFiles | None"]


class CompareStep(Step):
    title = "Compare"

    def __init__(self, tab: SteppedTab) -> None:
        super().__init__(tab)
        self.compared: engine.ComparedFiles | None = None
        self._choosings = 0  # a file that is chosen again may have been saved anew
        self.exporter = self.watched_runner()
        self.first = self._file("Picture A", "The earlier picture, or the good part.")
        self.second = self._file("Picture B", "The later picture, or the part to check.")
        line_up([self.first, self.second])
        self.swap_button = button("Swap A and B", "Regions are measured on A.", self._swap)
        self.form = SettingsForm(CompareSettings)
        self.choices = column(
            self.first, self.second, self.swap_button, heading("Settings"), self.form
        )
        self.compare_button = main_button("Compare", "Look for changes again.", self._chosen)
        self.export_button = button(
            "Export…",
            "Save the table, the marked pictures and a mask (Ctrl+S).",
            self.save,
            "download",
        )
        self.buttons = column(self.compare_button, self.export_button)
        self.answer, self.view, self.table = headline(), PairView(), TableView("Regions")
        self.table.setSelectionBehavior(TableView.SelectionBehavior.SelectRows)
        self.table.setSelectionMode(TableView.SelectionMode.SingleSelection)
        column(self.answer, (splitter((self.view, 7), (self.table, 3)), 1), on=self)
        self.table.row_chosen.connect(self._go_to)
        self.table.selectionModel().selectionChanged.connect(self._follow_selection)
        self.view.clicked.connect(self._pick)
        for each in (self.first, self.second):
            each.changed.connect(self._chosen)
        self.form.changed.connect(tab.refresh)
        self._show(None)

    @property
    def paths(self) -> list[Path]:
        return [each.path for each in (self.first, self.second) if each.path]

    def take(self, paths: list[Path]) -> None:
        """One alone is B if there is an A, so that part after part can be held against that."""
        places = [self.second] if self.first.path and len(paths) == 1 else [self.first, self.second]
        for place, path in zip(places, paths, strict=False):
            with QSignalBlocker(place):
                place.choose(path)
        self._chosen()

    def refresh(self) -> None:
        paths, settings = self.paths, self.form.last_valid()
        if self.is_outdated((self._choosings, settings)):
            self.runner.cancel()
            self._show(None, keep_pictures=True)
        self.compare_button.setEnabled(len(paths) == 2)
        self.swap_button.setEnabled(bool(paths))
        if not (self.active and paths and self.tab.settings_in(self.form)):
            return
        if self.compared:
            self._tell(self.compared)
        elif not self.runner.busy:
            blank = self.view.pair is None
            self.runner.stream(lambda progress: _work(paths, settings, blank, progress), self._show)

    def save(self) -> None:
        compared = None if self.exporter.busy else self.compared
        if not (compared and (folder := dialogs.ask_folder(self, "A folder for the results"))):
            return
        if self.tab.may_write(folder, engine.comparison_outputs(folder)):
            guard = self.tab.guard()
            self.exporter.run(
                lambda progress: engine.export_comparison(compared, folder, guard(), progress),
                lambda _: self.tab.status.show_note(f"Saved into {folder}."),
            )

    def provenance(self) -> Callable[[], Provenance]:
        return self.compared.provenance if self.compared else dict

    def _chosen(self) -> None:
        self._choosings += 1
        self._show(None)
        self.tab.refresh()

    def _swap(self) -> None:
        first, second = self.first.path, self.second.path
        with QSignalBlocker(self.first):
            self.first.choose(second)
        self.second.choose(first)

    def _show(self, shown: Shown | None, keep_pictures: bool = False) -> None:
        pair, self.compared = shown or (None, None)
        if keep_pictures and (old := self.view.pair):
            pair = Pair(old.names, old.before)
        self.view.show_pair(pair)
        self.export_button.setEnabled(self.compared is not None)
        self.table.show_table(self.compared.table() if self.compared else EMPTY)
        header = self.table.table.header
        for number, title in enumerate(header):  # the picture shows where; an export has them
            self.table.setColumnHidden(number, title in ("Left", "Top", "Width", "Height"))
        waiting = "Drop the other picture." if len(self.paths) == 1 else " "
        self.answer.setText(self.compared.summary() if self.compared else waiting)
        if self.compared and self.active:
            self._tell(self.compared)

    def _tell(self, compared: engine.ComparedFiles) -> None:
        result, status = compared.result, self.tab.status
        show = status.show_error if result.doubt else status.show_note
        show(" ".join([result.doubt, *result.notes]).strip())

    def _follow_selection(self) -> None:
        for index in self.table.selectionModel().selectedRows():
            self._go_to(index.row())

    def _go_to(self, row: int) -> None:
        if self.compared:
            self.view.go_to(self.compared.result.regions[row].box)

    def _pick(self, x: float, y: float) -> None:
        """A click on the picture finds the row, and leaves the zoom alone."""
        if not self.compared:
            return
        result = self.compared.result
        rows, columns = (slice(max(int(at) - NEAR, 0), max(int(at) + NEAR, 0)) for at in (y, x))
        if number := int(result.labels[rows, columns].max(initial=0)):
            with QSignalBlocker(self.table.selectionModel()):
                self.table.selectRow(number - 1)
            self.table.scrollTo(self.table.currentIndex())
            self.table.viewport().update()
            self.view.go_to(result.regions[number - 1].box, zoom=False)

    def _file(self, title: str, help: str) -> PathChoice:
        return PathChoice(title, help, lambda: dialogs.ask_one(self, title, SUFFIXES))


def _work(
    paths: list[Path], settings: CompareSettings, blank: bool, progress: Progress
) -> Iterator[Shown]:
    """While the view is `blank`, the first picture comes ahead of the answer."""
    if blank:
        yield Pair([paths[0].name], load_picture(list_frames(paths[0])[0])), None
    if len(paths) < 2:
        return
    compared = engine.compare_files(paths[0], paths[1], settings, span(progress, 0, 0.9))
    result, before, after = compared.result, compared.before, compared.after
    pictures = [picture_of(before)]
    progress(0.93, "Drawing")
    pictures.append(
        picture_of(after, before if after.values.shape == before.values.shape else None)
    )
    progress(0.97, "Drawing")
    outlines = drawing_of(engine.outlines_of(result.labels > 0), CHANGED)
    veil = (
        None
        if result.compared.all()
        else veil_of(~result.compared * np.uint8(VEIL_ALPHA), NOT_COMPARED)
    )
    names, boxes = [at.name for at in compared.frames], [at.box for at in result.regions]
    yield Pair(names, pictures[0], pictures[1], outlines, veil, boxes), compared
