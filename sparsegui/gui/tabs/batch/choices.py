"""The left side of the Batch tab: the job, its folders, and where its settings come from."""

from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from sparsegui.gui import dialogs
from sparsegui.gui.forms import SettingsForm
from sparsegui.gui.widgets.controls import button, drop_down, heading, hint, label, named
from sparsegui.gui.widgets.layout import column, row
from sparsegui.gui.widgets.path_choice import PathChoice, line_up
from sparsegui.workflows.batch.jobs import JOBS, BatchSettings
from sparsegui.workflows.batch.splitting import SplitSettings


class Choices(QWidget):
    inputs_changed = Signal()
    tab_asked = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.job_box = drop_down("Job", titles={name: job.title for name, job in JOBS.items()})
        self.first = self._folder("Images", "The folder of images, or a camera's card.")
        self.second = self._folder(
            "Partners", "Only if each pair's second image is in another folder.", "Same folder"
        )
        self.output = self._folder("Results", "The folder for the results.", "Beside the images")
        self.settings_text, self.form = hint(), SettingsForm(BatchSettings)
        self.split_form = SettingsForm(SplitSettings)
        self.pixel_size = _line("Pixel size", "From each file", "For all images, such as 0.5 µm.")
        self.scheduler = _line(
            "Cluster", "This computer", "A Dask scheduler's address, such as tcp://name:8786."
        )
        (cluster := row(label("Cluster"), (self.scheduler, 1))).setFocusProxy(self.scheduler)
        self.form.add_expert_row(cluster)
        self._size_row = row(label("Pixel size"), (self.pixel_size, 1))
        change = button(
            "Change settings",
            "Go to the tab whose settings and model are used. Try them on one image there.",
            lambda: self.tab_asked.emit(JOBS[self.job].tab),
        )
        folders = self.first, self.second, self.output
        line_up(folders)
        parts = (
            *folders,
            self.split_form,
            self._size_row,
            heading("Settings"),
            self.settings_text,
            change,
            self.form,
        )
        column(row(label("Job"), (self.job_box, 1)), *parts, None, on=self)
        self.job_box.currentIndexChanged.connect(self._follow_job)
        self.second.changed.connect(self._show_split)
        for each in (*folders, self.split_form):
            each.changed.connect(self.inputs_changed)
        self._follow_job()

    @property
    def job(self) -> str:
        return str(self.job_box.currentData())

    @property
    def folders(self) -> list[Path]:
        partners = [self.second.path] if self.second.path and JOBS[self.job].folders > 1 else []
        return [self.first.path, *partners] if self.first.path else []

    @property
    def split(self) -> SplitSettings:
        return SplitSettings() if self.split_form.isHidden() else self.split_form.value()

    @property
    def destination(self) -> Path:
        first = self.folders[0].absolute()
        return self.output.path or first.parent / f"{first.name} {JOBS[self.job].done}"

    def set_job(self, job: str) -> None:
        self.job_box.setCurrentIndex(max(0, self.job_box.findData(job)))

    def set_folders(self, folders: list[Path]) -> None:
        first, second = [*folders, None, None][:2]
        self.second.choose(second)
        self.first.choose(first)

    def _folder(self, title: str, help: str, nothing: str = "None") -> PathChoice:
        return PathChoice(title, help, lambda: dialogs.ask_folder(self, help), nothing)

    def _follow_job(self) -> None:
        self.second.setVisible(JOBS[self.job].folders > 1)
        self._size_row.setVisible(JOBS[self.job].takes_pixel_size)
        self.form.editors["format"].setEnabled(JOBS[self.job].saves_pictures)
        self._show_split()
        self.inputs_changed.emit()

    def _show_split(self) -> None:
        """Two folders are paired by name."""
        self.split_form.setVisible(JOBS[self.job].takes_stacks and not self.second.path)


def _line(name: str, empty: str, help: str) -> QLineEdit:
    return named(QLineEdit(placeholderText=empty), name, help)
