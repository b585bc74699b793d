"""Which series or plane of a file to follow through time."""

from __future__ import annotations

from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from sparsegui import engine
from sparsegui.files.images.grouping import Picks, by_source, picks_of, stacks_in
from sparsegui.gui.jobs import JobRunner
from sparsegui.gui.widgets.controls import drop_down
from sparsegui.gui.widgets.layout import column
from sparsegui.progress import Progress
from sparsegui.workflows.inputs import list_readable


class StackChoice(QWidget):
    """It shows only where there is a choice."""

    chosen = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.number, self._runner = 0, JobRunner(self)
        self.box = drop_down(
            "Series", "Which of the file's series or planes to follow through time."
        )
        self.box.activated.connect(self._choose)
        column(self.box, on=self)
        self.hide()

    def offer(self, paths: list[Path]) -> None:
        self.hide()
        self._runner.run(lambda progress: list(choices_in(paths, progress)), self._show)

    def _show(self, titles: list[str]) -> None:
        self.box.clear()
        self.box.addItems([title[:1].upper() + title[1:] for title in titles])
        self.box.setCurrentIndex(self.number)
        self.setVisible(len(titles) > 1)

    def _choose(self, number: int) -> None:
        self.number = number
        self.chosen.emit()


def choices_in(paths: list[Path], progress: Progress) -> dict[str, Picks]:
    """Of the first source that has several stacks, by their titles."""
    for frames in by_source(list_readable(paths, progress)[0]).values():
        if len(stacks := stacks_in(frames, "time")) > 1:
            return {title: picks_of(stack) for title, stack in stacks.items()}
    return {}


def footage_of(paths: list[Path], number: int, progress: Progress) -> engine.Footage:
    choices = list(choices_in(paths, progress).values())
    return engine.Footage(
        paths, progress, choices[min(max(number, 0), len(choices) - 1)] if choices else {}
    )
