"""What changed between pictures, and how few measurements would see it."""

from dataclasses import dataclass
from pathlib import Path

from sparsegui.analysis.change.settings import (
    ChangeSettings,
    CompareSettings,
    EstimateSettings,
    SweepSettings,
)
from sparsegui.bundled import resource
from sparsegui.files import VIDEO_SUFFIXES
from sparsegui.files.images.formats import SUFFIXES, format_named
from sparsegui.files.images.reader import list_frames
from sparsegui.gui import dialogs
from sparsegui.gui.forms import SettingsForm
from sparsegui.gui.tabs.base import Host
from sparsegui.gui.tabs.change.compare_step import CompareStep
from sparsegui.gui.tabs.change.steps import DeviceStep, SimulateStep
from sparsegui.gui.tabs.change.sweep_step import SweepStep
from sparsegui.gui.tabs.state import kept, kept_form, kept_step
from sparsegui.gui.tabs.steps import SteppedTab
from sparsegui.gui.widgets.controls import button, folder_button, heading, hint
from sparsegui.gui.widgets.layout import column, small_buttons
from sparsegui.gui.widgets.welcome import Welcome
from sparsegui.names import first_and_more

SAMPLE = resource("samples", "change", "synthetic motion.tif")
SAMPLE_PAIR = [resource("samples", "change", f"synthetic {at}.jpg") for at in ("before", "after")]
WHAT_TO_DROP = (
    "Two pictures of one scene, to see what changed. A video, a time series or a folder of frames "
    "from a fixed camera goes to Simulate."
)
ABOUT_SIMULATING = (
    "From a fixed camera. See how well a sensor that takes only a few measurements of each frame "
    "would still show what changed."
)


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
    comparing: CompareSettings = kept_form("compare.form")
    picture_a: Path | None = kept("compare.first.path", "choose")
    picture_b: Path | None = kept("compare.second.path", "choose")
    way: int = kept("compare.view.ways.currentIndex", "setCurrentIndex", view=True)
    step: int = kept_step()


class ChangeTab(SteppedTab):
    State = ChangeState

    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self.form, self._about = SettingsForm(ChangeSettings), hint()
        self.simulate, self.device = SimulateStep(self, self.form), DeviceStep(self)
        self.sweeps = SweepStep(self, self.form, self.simulate)
        self.compare = CompareStep(self)
        self._counter = self.compare.watched_runner()
        self.set_steps([self.compare, self.simulate, self.sweeps, self.device])
        files = button("Frames…", "Images or a video.", self._ask_frames)
        opening = small_buttons(
            files, folder_button("Folder…", "A folder of frames.", self.open_files)
        )
        self._frames = column(
            opening, self._about, self.simulate.stack, heading("Settings"), self.form
        )
        browse = button("Open pictures…", "Choose files.", self._ask_frames)
        sample = "Synthetic changes to a photograph."
        welcome = self.welcome("Drop two pictures here", WHAT_TO_DROP, sample, browse)
        self._no_frames = Welcome(
            "Drop a video or frames here",
            ABOUT_SIMULATING,
            button("Open frames…", "Images or a video.", self._ask_frames),
            button("Try a sample", "Synthetic movement.", self.try_sample, "flask-conical"),
        )
        self.arrange_steps(column(self._frames, *(at.choices for at in self.steps), None), welcome)
        self.form.changed.connect(self.refresh)
        self.simulate.stack.chosen.connect(lambda: self._open([*self.simulate.paths]))
        self.refresh()

    def open_files(self, paths: list[Path]) -> None:
        """One or two still pictures stay in Compare, and anything longer is footage."""
        arrays = [path for path in paths if path.suffix.lower() == ".npy"]
        self._counter.cancel()
        if arrays or (self.device.active and paths):
            self.go_to(self.device)
            self.device.take(arrays, [path for path in paths if path not in arrays])
        elif self.compare.active and _is_one_image(paths):
            self._counter.run(
                lambda _: len(list_frames(paths[0])),
                lambda count: (self._take_frames if count > 1 else self._take_pictures)(paths),
            )
        elif self.compare.active and 0 < len(paths) <= 2 and all(map(format_named, paths)):
            self._take_pictures(paths)
        elif paths:
            self._take_frames(paths)

    def _take_pictures(self, paths: list[Path]) -> None:
        """The other steps get a pair too, unless they have frames of their own."""
        shared = not self.simulate.paths or self.simulate.paths == self.compare.paths
        self.opened.emit(paths)
        self.compare.take(paths)
        if shared:
            self.simulate.open(self.compare.paths)

    def _take_frames(self, paths: list[Path]) -> None:
        """A second image that comes after a lone first one joins it."""
        waiting = self.simulate.paths if self._lone_image() and _is_one_image(paths) else []
        self.simulate.stack.number = 0
        self.opened.emit(paths)
        self.simulate.open([*waiting, *paths])
        if self.compare.active:
            self.go_to(self.simulate)
        self.refresh()

    def refresh(self) -> None:
        super().refresh()
        paths = self.simulate.paths
        self._frames.setVisible(self.simulate.active or self.sweeps.active)
        self._about.setText(first_and_more([path.name for path in paths]) or "No frames")
        if self.compare.active:
            self.show_work(bool(self.compare.paths))
        elif self.device.active:
            self.show_work(self.device.request() is not None, self.device.welcome)
        else:
            self.show_work(bool(paths), self._no_frames)

    def try_sample(self) -> None:
        if self.compare.active:  # which leaves the other steps to offer their own
            self.compare.take(SAMPLE_PAIR)
        else:
            self.open_files([SAMPLE])

    def running(self) -> dict[str, object]:
        exports = self.compare.exporter.busy, self.simulate.exporting, self.device.exporting
        return {"an export": any(exports)}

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
