"""What the tab needs of each of its steps."""

from collections.abc import Callable, Mapping
from pathlib import Path

from PySide6.QtWidgets import QPushButton, QWidget

from sparsegui.gui import dialogs
from sparsegui.gui.jobs import JobRunner
from sparsegui.gui.tabs.base import Tab
from sparsegui.gui.tabs.metal.stage import Stage
from sparsegui.gui.widgets.layout import button
from sparsegui.gui.widgets.status import first_of
from sparsegui.progress import Progress
from sparsegui.workflows.metal.fields import Field

Export = Callable[[Path, list[Field], Progress], list[str]]
"""Saves something about these fields to a path, and returns why any were left out."""


class Step(QWidget):
    """The step is its work area. `choices` and `buttons` go on the left."""

    title: str
    choices: QWidget
    buttons: QWidget

    def __init__(self, tab: Tab, stage: Stage) -> None:
        super().__init__()
        self.tab, self.stage, self.active = tab, stage, False
        self.runner, self.exporter = JobRunner(self), JobRunner(self)
        for runner in (self.runner, self.exporter):
            tab.status.watch(runner)

    def set_active(self, active: bool) -> None:
        self.active = active
        for part in (self, self.choices, self.buttons):
            part.setVisible(active)

    def refresh(self) -> None:
        """Drop what is out of date and, if the step is `active`, work it out anew."""
        raise NotImplementedError

    def save(self) -> None:
        raise NotImplementedError

    def open_button(self, kind: str) -> QPushButton:
        return button(
            "Open…", f"Open a saved {kind}.", lambda: self.tab.open_files(dialogs.ask_models(self))
        )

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
