"""The chosen row of a batch: its frames, and its result once there is one."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QWidget

from sparsegui.files.images.grouping import with_one_balance
from sparsegui.files.images.reader import ImageRef, list_frames
from sparsegui.gui.jobs import JobRunner
from sparsegui.gui.picture import Picture, load_picture
from sparsegui.gui.widgets.controls import button, hint, label
from sparsegui.gui.widgets.image_view import ImageView, ViewLink
from sparsegui.gui.widgets.layout import column, row, splitter
from sparsegui.gui.widgets.thumbnail_list import ThumbnailList
from sparsegui.workflows.batch.items import Outcome
from sparsegui.workflows.batch.planning import frames_of
from sparsegui.workflows.inputs import distinctly_named


class Preview(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.frames: list[ImageRef] = []
        self._shown: tuple[Outcome, Path] | None = None
        self._lister, self._loader = JobRunner(self), JobRunner(self)
        self.list, self.view = ThumbnailList("Frames"), ImageView(ViewLink(), "Preview")
        self.caption, self.note = label(), hint()
        self.result_button = button("Result", "Show this row's result.", self._show_result)
        picture = column(row((self.caption, 1), self.result_button), (self.view, 1))
        column((splitter((picture, 3), (column((self.list, 100), None), 1)), 1), self.note, on=self)
        self.list.currentRowChanged.connect(self._show_frame)
        for runner in (self._lister, self._loader):
            runner.failed.connect(self._show_failure)
        self.clear()

    def clear(self) -> None:
        self._shown = None
        self._lister.cancel()
        self._loader.cancel()
        self._list([])
        self._show("", None)
        self.note.hide()
        self.result_button.setEnabled(False)

    def show_outcome(self, outcome: Outcome, folder: Path) -> None:
        """`folder` has the results."""
        if (outcome, folder) == self._shown:
            return
        self.clear()
        self._shown = outcome, folder
        self.note.setText(outcome.short_note)
        self.note.setVisible(bool(outcome.note))
        self.result_button.setEnabled(bool(outcome.output))
        self._lister.run(lambda _: with_one_balance(frames_of(outcome.item)), self._list)
        if outcome.output:
            self._show_result()

    def _list(self, frames: list[ImageRef]) -> None:
        self.frames = distinctly_named(frames)
        self.list.show_frames(self.frames)
        self.list.fit()
        if not self.result_button.isEnabled():
            self.list.setCurrentRow(0)

    def _show_frame(self, at: int) -> None:
        if 0 <= at < len(self.frames):
            frame = self.frames[at]
            self._load(f"Frame {at + 1} of {len(self.frames)}: {frame.name}", lambda: frame)

    def _show_result(self) -> None:
        if self._shown:
            path = self._shown[1] / self._shown[0].output
            self.list.setCurrentRow(-1)
            self._load(f"Result: {path.name}", lambda: list_frames(path)[0])

    def _load(self, caption: str, frame: Callable[[], ImageRef]) -> None:
        self._loader.run(lambda _: load_picture(frame()), lambda got: self._show(caption, got))

    def _show(self, caption: str, picture: Picture | None) -> None:
        self.caption.setText(caption)
        self.view.show_whole(picture)

    def _show_failure(self, reason: str) -> None:
        self._show(reason, None)
