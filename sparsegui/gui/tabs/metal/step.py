"""What the steps share: the stage, and exporting something about all its fields."""

from collections.abc import Callable, Mapping
from pathlib import Path

from sparsegui.gui import dialogs
from sparsegui.gui.tabs.metal.stage import Stage
from sparsegui.gui.tabs.steps import Step, SteppedTab
from sparsegui.gui.widgets.status import first_of
from sparsegui.progress import Progress
from sparsegui.workflows.metal.fields import Field

Export = Callable[[Path, list[Field], Progress], list[str]]
"""Saves something about these fields to a path, and returns why any were left out."""


class MetalStep(Step):
    def __init__(self, tab: SteppedTab, stage: Stage) -> None:
        super().__init__(tab)
        self.stage, self.exporter = stage, self.watched_runner()

    def ask_and_export(self, name: str, formats: Mapping[str, str], export: Export) -> None:
        if self.stage.fields and (path := dialogs.ask_save_path(self, "Export", name, formats)):
            self.export(path, export)

    def export(self, path: Path, export: Export) -> None:
        fields, status = self.stage.fields, self.tab.status
        if self.exporter.busy:
            status.show_error("Another export is still running; wait for it, or cancel it.")
            return

        def job(progress: Progress) -> list[str]:
            from sparsegui.workflows.inputs import protect_sources

            protect_sources(path, [field.frame.path for field in fields])
            return export(path, fields, progress)

        def done(problems: list[str]) -> None:
            if problems:
                status.show_error(f"Saved {path}. Left out {first_of(problems, 'were left out')}")
            else:
                status.show_note(f"Saved {path}.")

        self.exporter.run(job, done)
