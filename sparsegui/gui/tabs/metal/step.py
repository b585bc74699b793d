"""What the steps share: the stage, and exporting something about all its fields."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from sparsegui import engine
from sparsegui.analysis.metallography.adjustment import Adjustment
from sparsegui.gui.tabs.metal.stage import Stage
from sparsegui.gui.tabs.steps import Step, SteppedTab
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

    def export(self, path: Path, export: Export) -> None:
        def job(progress: Progress) -> None:
            guard().check(path)
            export(progress, problems)

        guard, status, problems = self.tab.guard(), self.tab.status, list[str]()
        if self.exporter.busy:
            status.show_error("Another export is still running; wait for it, or cancel it.")
        else:
            self.exporter.run(job, lambda _: status.report(f"Saved {path}.", problems))
