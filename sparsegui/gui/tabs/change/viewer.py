"""A run's differences, one at a time, with its matrix and its exports."""

from __future__ import annotations

from collections.abc import Callable

from PySide6.QtCore import QSignalBlocker

from sparsegui import engine
from sparsegui.files.provenance import Provenance
from sparsegui.gui import dialogs
from sparsegui.gui.shelf import ShelfEntry
from sparsegui.gui.tabs.change import tasks
from sparsegui.gui.tabs.change.tasks import ShownChange, matrix_as_dictionary
from sparsegui.gui.tabs.steps import Step, SteppedTab
from sparsegui.gui.widgets.controls import Legend, button, check_box, label, main_button, slider
from sparsegui.gui.widgets.image_view import ImageView, ViewLink
from sparsegui.gui.widgets.layout import column, row, scrolling, small_buttons
from sparsegui.gui.widgets.tile_rows import Tile, TileRow, TileRows
from sparsegui.imaging.colours import BRIGHTER, DARKER
from sparsegui.progress import Progress

TITLES = ("True difference", "Estimate", "Error")
ESTIMATE = 1  # the one pane that every run has
MakeRun = Callable[[Progress], "engine.ChangeRun"]


class Viewer(Step):
    """A step that shows whatever run `request` describes. Its jobs take turns on one runner, since
    a run keeps its place in a video or a closed loop.
    """

    def __init__(self, tab: SteppedTab) -> None:
        super().__init__(tab)
        self.shown: ShownChange | None = None
        self.exporting = False
        self._made: list[engine.ChangeRun] = []  # by the runner's thread
        self._make: MakeRun | None = None
        link = ViewLink()
        self.views = [ImageView(link, title) for title in TITLES]
        self._panes = [column(label(at.accessibleName()), (at, 1)) for at in self.views]
        self.slider, self.text = slider("Frame"), label(wrap=True)
        self.slider.setPageStep(1)
        self.text.setFixedHeight(2 * self.fontMetrics().lineSpacing() + 2)
        self.mask_box = check_box("Mask", "Mark what has changed.", False, lambda _: self._draw())
        self.atoms, legend = TileRows("Sampling matrix", 40), Legend()
        legend.show_entries([("Darker", DARKER), ("Brighter", BRIGHTER)])
        legend.setFixedWidth(legend.sizeHint().width())
        atoms = scrolling(self.atoms, "Sampling matrix")
        atoms.setFixedHeight(self.atoms.row_height() + 16)
        pictures = row(*((pane, 1) for pane in self._panes))
        frame = row(label("Frame"), (self.slider, 1), self.mask_box, legend)
        column((pictures, 1), frame, self.text, atoms, on=self)
        self.export_button = main_button(
            "Export all…", "Save every difference and mask, and a table.", self.save, "download"
        )
        self.matrix_button = button(
            "Save matrix…", "As .npy, for a device to measure with.", self._save_matrix
        )
        self.inspect_button = button(
            "Inspect matrix", "Open its rows in the Dictionary tab.", self._inspect
        )
        about_matrix = small_buttons(self.matrix_button, self.inspect_button)
        self.buttons = column(self.export_button, about_matrix)
        self.slider.valueChanged.connect(lambda: self._estimate())
        self.runner.failed.connect(lambda: self._show(None))
        self.runner.busy_changed.connect(self._follow_runner)
        self._show(None)

    def request(self) -> tuple[object, MakeRun] | None:
        """What the run depends on, and how to make it."""
        raise NotImplementedError

    def refresh(self) -> None:
        if self.exporting:  # what has changed is taken up when it ends
            return
        basis, self._make = self.request() or (None, None)
        if self.is_outdated(basis):
            self._made = []
            self.runner.cancel()
            self._show(None)
        if self.active and not (self.shown or self.runner.busy):
            self._estimate()

    def save(self) -> None:
        shown = None if self.exporting else self.shown
        if not (shown and (folder := dialogs.ask_folder(self, "A folder for the results"))):
            return
        run, guard = shown.run, self.tab.guard()
        if not self.tab.may_write(folder, engine.outputs_in(folder, run)):
            return

        def job(progress: Progress) -> str:
            overall = run.overall(engine.export_run(run, folder, guard(), progress))
            scores = f"Over all frames: {engine.error_summary(*overall)}" if overall else ""
            return f"Saved into {folder}. {scores}"

        self.runner.run(job, self.tab.status.show_note)
        self._set_exporting(True)

    def provenance(self) -> Callable[[], Provenance]:
        run, number = self.shown.run if self.shown else None, self.slider.value()
        return lambda: run.provenance(number) if run else {}

    def _estimate(self) -> None:
        make, made, number = self._make, self._made, self.slider.value()
        if make is None:
            return

        def job(progress: Progress) -> tuple[ShownChange, int]:
            if not made:
                made.append(make(progress))
            at = min(number, made[0].count - 1) if moved else made[0].scored_from
            return tasks.show_difference(made[0], at, progress), at

        moved = self.slider.maximum() > 0
        self.runner.run(job, self._take)

    def _take(self, result: tuple[ShownChange, int]) -> None:
        shown, number = result
        with QSignalBlocker(self.slider):
            self.slider.setMaximum(shown.run.count - 1)
            self.slider.setValue(number)
        self._show(shown)
        if self.active and not self.tab.status.message.text():
            self.tab.status.show_note(shown.run.about)

    def _show(self, shown: ShownChange | None) -> None:
        self.shown = shown
        self.text.setText(shown.text if shown else "")
        self.buttons.setEnabled(shown is not None)
        rows = []
        if shown:
            matrix = shown.run.matrix
            side, peak = round(matrix.shape[1] ** 0.5), float(abs(matrix).max())
            tiles = [Tile(at.reshape(side, side), str(n), peak) for n, at in enumerate(matrix, 1)]
            rows = [TileRow("The matrix: how each measurement weighs a block's pixels", tiles)]
        self.atoms.show_rows(rows)
        self._draw()

    def _draw(self) -> None:
        pictures = self.shown.pictures if self.shown else [None] * 3
        for pane, view, drawn in zip(self._panes, self.views, pictures, strict=True):
            picture, mask = drawn or (None, None)
            pane.setVisible(picture is not None or view is self.views[ESTIMATE])
            view.show_whole(picture)
            view.overlay.show_picture(mask if self.mask_box.isChecked() else None)

    def _follow_runner(self, busy: bool) -> None:
        if self.exporting and not busy:
            self._set_exporting(False)
            self.refresh()

    def _set_exporting(self, exporting: bool) -> None:
        self.exporting = exporting
        for each in (self.slider, self.export_button):
            each.setEnabled(not exporting)

    def _save_matrix(self) -> None:
        formats = {"npy": "NumPy (*.npy)"}
        if self.shown and (
            path := dialogs.ask_save_path(self, "Save the matrix", "matrix.npy", formats)
        ):
            matrix = self.shown.run.matrix
            self.tab.export_shown(path, lambda at, made: engine.save_matrix(at, matrix, made))

    def _inspect(self) -> None:
        if self.shown:
            atoms = matrix_as_dictionary(self.shown.run.matrix)
            self.tab.inspection_asked.emit(ShelfEntry.of("Change: sampling matrix", atoms), None)
