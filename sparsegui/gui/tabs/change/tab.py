"""What changed between frames, and how few measurements would see it."""

from dataclasses import dataclass
from pathlib import Path

from sparsegui.analysis.change.settings import ChangeSettings, EstimateSettings, SweepSettings
from sparsegui.bundled import resource
from sparsegui.files import VIDEO_SUFFIXES
from sparsegui.files.images.formats import SUFFIXES, format_named
from sparsegui.gui import dialogs
from sparsegui.gui.forms import SettingsForm
from sparsegui.gui.tabs.base import Host
from sparsegui.gui.tabs.change.steps import DeviceStep, SimulateStep
from sparsegui.gui.tabs.change.sweep_step import SweepStep
from sparsegui.gui.tabs.state import kept, kept_form, kept_step
from sparsegui.gui.tabs.steps import SteppedTab
from sparsegui.gui.widgets.controls import button, folder_button, label
from sparsegui.gui.widgets.layout import column, small_buttons
from sparsegui.names import first_and_more

SAMPLE = resource("samples", "change", "synthetic motion.tif")
WHAT_TO_DROP = "Two frames, a folder of frames, a time series or a video, from a fixed camera."


@dataclass(frozen=True)
class ChangeState:
    settings: ChangeSettings = kept_form("form")
    sweep: SweepSettings = kept_form("sweeps.form")
    estimating: EstimateSettings = kept_form("device.form")
    measurements: Path | None = kept("device.measurements.path", "choose")
    matrix: Path | None = kept("device.matrix.path", "choose")
    first_frame: Path | None = kept("device.reference.path", "choose")
    stack: int = kept("simulate.stack.number")
    paths: list[Path] = kept("simulate.paths", "open")
    step: int = kept_step()


class ChangeTab(SteppedTab):
    State = ChangeState

    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self.form, self._about = SettingsForm(ChangeSettings), label(wrap=True)
        self.simulate, self.device = SimulateStep(self, self.form), DeviceStep(self)
        self.sweeps = SweepStep(self, self.form, self.simulate)
        self.set_steps([self.simulate, self.sweeps, self.device])
        files = button("Frames…", "Images or a video.", self._ask_frames)
        opening = small_buttons(
            files, folder_button("Folder…", "A folder of frames.", self.open_files)
        )
        self._frames = column(opening, self._about, self.simulate.stack, self.form)
        browse = button("Open frames…", "Choose files.", self._ask_frames)
        sample = "Synthetic motion over a photograph."
        welcome = self.welcome("Drop frames here", WHAT_TO_DROP, sample, browse)
        self.arrange_steps(column(self._frames, *(at.choices for at in self.steps), None), welcome)
        self.form.changed.connect(self.refresh)
        self.simulate.stack.chosen.connect(lambda: self._open([*self.simulate.paths]))
        self.refresh()

    def open_files(self, paths: list[Path]) -> None:
        """A second image that comes after a lone first one joins it."""
        arrays = [path for path in paths if path.suffix.lower() == ".npy"]
        if arrays or (self.device.active and paths):
            self.go_to(self.device)
            self.device.take(arrays, [path for path in paths if path not in arrays])
        elif paths:
            waiting = self.simulate.paths if self._lone_image() and _is_one_image(paths) else []
            self.simulate.stack.number = 0
            self.opened.emit(paths)
            self._open([*waiting, *paths])

    def refresh(self) -> None:
        super().refresh()
        paths = self.simulate.paths
        self._frames.setVisible(not self.device.active)
        self._about.setText(first_and_more([path.name for path in paths]) or "No frames")
        self.show_work(bool(paths) or self.device.active)

    def try_sample(self) -> None:
        self.open_files([SAMPLE])

    def running(self) -> dict[str, object]:
        return {"an export": self.simulate.exporting or self.device.exporting}

    def inputs(self) -> list[Path]:
        shown = self.simulate.shown
        return super().inputs() + (shown.run.files if shown else [])

    def _open(self, paths: list[Path]) -> None:
        self.simulate.open(paths)
        self.refresh()

    def _lone_image(self) -> bool:
        step = self.simulate
        return _is_one_image(step.paths) and step.active and not (step.shown or step.runner.busy)

    def _ask_frames(self) -> None:
        self.open_files(dialogs.ask_files(self, "Frames", [*SUFFIXES, *VIDEO_SUFFIXES]))


def _is_one_image(paths: list[Path]) -> bool:
    return len(paths) == 1 and format_named(paths[0]) is not None
