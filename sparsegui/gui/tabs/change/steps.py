"""The two steps that show differences: of the user's frames, and of a device's measurements."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QSignalBlocker

from sparsegui import engine
from sparsegui.analysis.change.settings import ChangeSettings, EstimateSettings
from sparsegui.files.images.formats import SUFFIXES
from sparsegui.gui import dialogs
from sparsegui.gui.forms import SettingsForm
from sparsegui.gui.tabs.change.stack_choice import StackChoice, footage_of
from sparsegui.gui.tabs.change.viewer import MakeRun, Viewer
from sparsegui.gui.tabs.steps import SteppedTab
from sparsegui.gui.widgets.controls import button, heading
from sparsegui.gui.widgets.layout import column
from sparsegui.gui.widgets.path_choice import PathChoice, line_up
from sparsegui.gui.widgets.welcome import Welcome
from sparsegui.progress import Progress

HOW_TO_RECORD = (
    "Save a matrix under Simulate, and measure each block of each frame with it. The measurements "
    "are a .npy of frames × block rows × block columns × measurements."
)


class SimulateStep(Viewer):
    title = "Simulate"

    def __init__(self, tab: SteppedTab, form: SettingsForm[ChangeSettings]) -> None:
        super().__init__(tab)
        self.paths: list[Path] = []
        self._form, self._opened = form, list["engine.Footage"]()
        self.choices, self.stack = column(), StackChoice()

    def open(self, paths: list[Path]) -> None:
        self.paths, self._opened = paths, []
        self.stack.offer(paths)
        with QSignalBlocker(self.slider):
            self.slider.setMaximum(0)

    def request(self) -> tuple[object, MakeRun] | None:
        paths, opened, stack = self.paths, self._opened, self.stack.number
        if not (paths and (settings := self.tab.settings_in(self._form))):
            return None

        def make(progress: Progress) -> engine.ChangeRun:
            if not opened:  # once, since a video has to be counted
                opened.append(footage_of(paths, stack, progress))
            return engine.simulated_run(opened[0], settings, progress)

        return (id(opened), settings), make


class DeviceStep(Viewer):
    title = "Your device"

    def __init__(self, tab: SteppedTab) -> None:
        super().__init__(tab)
        self.form = SettingsForm(EstimateSettings)
        self.measurements = self._file("Measurements", "What the device recorded.", [".npy"])
        self.matrix = self._file("Matrix", "The matrix that it measured with.", [".npy"])
        self.reference = self._file(
            "First frame", "A whole frame from just before, if any.", SUFFIXES
        )
        self.files = self.measurements, self.matrix, self.reference
        line_up(self.files)
        self.choices = column(*self.files, heading("Settings"), self.form)
        openers = (
            button(
                "Open measurements…", "What the device recorded.", self.measurements.button.click
            ),
            button("Open matrix…", "The matrix that it measured with.", self.matrix.button.click),
        )
        self.welcome = Welcome(
            "Drop your device's measurements and matrix here", HOW_TO_RECORD, *openers
        )
        self._choosings = 0  # a file that is chosen again may have been recorded anew
        for each in (*self.files, self.form):
            each.changed.connect(self._chosen)

    def _chosen(self) -> None:
        self._choosings += 1
        self.tab.refresh()

    def request(self) -> tuple[object, MakeRun] | None:
        (measurements, matrix, reference) = (at.path for at in self.files)
        settings = self.form.value()
        if not (measurements and matrix):
            return None

        files = measurements, matrix, reference
        return self._choosings, lambda _: engine.recorded_run(*files, settings)

    def take(self, arrays: list[Path], images: list[Path]) -> None:
        """Of two arrays, the smaller is the matrix. One alone goes by its name."""
        by_size = sorted(arrays, key=lambda each: each.exists() and each.stat().st_size)
        for place, path in enumerate(by_size):
            is_matrix = place == 0 if len(arrays) > 1 else "matrix" in path.stem.lower()
            (self.matrix if is_matrix else self.measurements).choose(path)
        if images:
            self.reference.choose(images[0])

    def _file(self, title: str, help: str, suffixes: Sequence[str]) -> PathChoice:
        return PathChoice(title, help, lambda: dialogs.ask_one(self, title, suffixes))
