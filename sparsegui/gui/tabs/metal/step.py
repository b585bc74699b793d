"""What the steps share: the stage, and exporting something about all its fields."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from sparsegui import engine
from sparsegui.analysis.metallography.adjustment import Adjustment
from sparsegui.gui.tabs.base import BatchOffer
from sparsegui.gui.tabs.metal.stage import Stage
from sparsegui.gui.tabs.steps import Step, SteppedTab
from sparsegui.gui.widgets.status import first_of
from sparsegui.progress import Progress

Export = Callable[[Progress, list[str]], object]
"""Saves something about the fields, and adds to the list why any were left out."""


class MetalStep(Step):
    def __init__(self, tab: SteppedTab, stage: Stage) -> None:
        super().__init__(tab)
        self.stage, self.exporter = stage, self.watched_runner()

    def adjustments(self) -> Callable[[float | None], engine.Adjustments]:
        """For a batch's job to call, with a pixel size for the images that have none set here."""
        own = self.stage.adjustments
        return lambda size: engine.Adjustments(Adjustment(pixel_size=size), own)

    def batch_offer(self) -> BatchOffer:
        raise NotImplementedError

    def export(self, path: Path, export: Export) -> None:
        guard, status = self.tab.guard(), self.tab.status
        if self.exporter.busy:
            status.show_error("Another export is still running; wait for it, or cancel it.")
            return

        def job(progress: Progress) -> list[str]:
            guard().check(path)
            export(progress, problems := list[str]())
            return problems

        def done(problems: list[str]) -> None:
            if problems:
                status.show_error(f"Saved {path}. Left out {first_of(problems, 'were left out')}")
            else:
                status.show_note(f"Saved {path}.")

        self.exporter.run(job, done)
