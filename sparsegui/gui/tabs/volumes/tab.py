"""Drop two scans, scroll through them fused, save."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QSignalBlocker

from sparsegui import engine
from sparsegui.analysis.fusion.volumes.settings import VolumeSettings
from sparsegui.bundled import resource
from sparsegui.errors import InputError
from sparsegui.files.images.reader import ImageRef
from sparsegui.files.provenance import Provenance
from sparsegui.gui import dialogs
from sparsegui.gui.forms import SettingsForm
from sparsegui.gui.jobs import JobRunner
from sparsegui.gui.tabs.base import Host, Tab
from sparsegui.gui.tabs.state import kept, kept_form
from sparsegui.gui.tabs.volumes.choice import VolumeChoice
from sparsegui.gui.tabs.volumes.planes import ThreePlanes, Voxel
from sparsegui.gui.widgets.controls import button, folder_button, heading, main_button
from sparsegui.gui.widgets.layout import column
from sparsegui.progress import Progress
from sparsegui.tables import shown
from sparsegui.workflows.volumes.choosing import needs_partner

if TYPE_CHECKING:
    from sparsegui.analysis.fusion.volumes.pair import FusedVolumes, VolumePair

SAMPLE = [resource("samples", "volumes", f"synthetic_{name}.nii.gz") for name in ("ct", "pet")]
FORMATS = {"tif": "TIFF stack (*.tif *.tiff)", "nii": "NIfTI (*.nii *.gz)"}
ENDS = ("base_from", "base_to", "overlay_from", "overlay_to")
WHAT_TO_DROP = (
    "CT, MR or PET of one patient: two folders of DICOM slices, two NIfTI files, or one of each.\n"
    "For research, not for diagnosis."
)


@dataclass(frozen=True)
class VolumesState:
    slices: list[ImageRef] = kept("volumes.frames", "set_frames")
    chosen: tuple[int, int] = kept("volumes.numbers", "choose")
    settings: VolumeSettings = kept_form("form")
    voxel: Voxel | None = kept("views.voxel", "go_to", view=True)


class VolumesTab(Tab):
    State = VolumesState

    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self.fused: FusedVolumes | None = None
        self._placed: tuple[engine.VolumeFiles, VolumePair] | None = None
        self._files: engine.VolumeFiles | None = None  # used on the runner's thread alone
        self._refined = False  # as last asked of the runner
        self.runner, self.volumes, self.views = JobRunner(self), VolumeChoice(), ThreePlanes()
        self.form = SettingsForm(VolumeSettings)
        self.save_button = main_button("Save…", "Save the fused volume.", self.save, "download")
        self.values_button = button(
            "Save values…",
            "Save the coarser scan's own values, resized to match the finer.",
            self.save_values,
        )
        openers = (
            folder_button("Open a folder…", "Choose a folder of DICOM slices.", self.open_files),
            self.browse_button(),
        )
        sample = "A synthetic CT, with a PET on oblique slices."
        self.arrange(
            column(heading("Scans"), self.volumes, heading("Settings"), self.form, None),
            [self.save_button, self.values_button],
            self.welcome("Drop two scans here", WHAT_TO_DROP, sample, *openers),
            self.views,
        )
        self.status.watch(self.runner, self.volumes.runner)
        self.volumes.opened.connect(self.opened)
        self.volumes.changed.connect(self._volumes_changed)
        self.form.changed.connect(self._settings_changed)
        self.form.editors["swap"].clicked.connect(self._forget_ends)
        self.saver.busy_changed.connect(self._enable)
        self._enable()

    def open_files(self, paths: list[Path]) -> None:
        """Once there is a pair, new volumes start the next."""
        self.volumes.add(paths, replace=len(self.volumes.series) > 1)

    def try_sample(self) -> None:
        self.volumes.runner.cancel()
        self.volumes.add(SAMPLE, replace=True)

    def save(self) -> None:
        if (placed := self._placed) and (path := self._ask_path("fused")):
            save = partial(placed[0].save, placed[1], self.form.last_valid(), path, True)
            self.write_long(path, save, lambda: None, stoppable=True)

    def save_values(self) -> None:
        if (placed := self._placed) and (path := self._ask_path("resampled")):
            self.write(
                path, partial(placed[0].save_values, placed[1], self.form.last_valid(), path)
            )

    def provenance(self) -> Callable[[], Provenance]:
        placed, settings = self._placed, self.form.last_valid()
        return lambda: placed[0].provenance(placed[1], settings) if placed else {}

    def _ask_path(self, stem: str) -> Path | None:
        """The name that is offered is not the sources', which can be the patient's."""
        if not self.save_button.isEnabled():
            return None
        return dialogs.ask_save_path(self, "Save the volume", f"{stem}.tif", FORMATS)

    def _volumes_changed(self) -> None:
        self.views.voxel = None
        with QSignalBlocker(self.form):
            self._forget_ends()
        self.show_work(bool(self.volumes.frames))
        self._place()

    def _forget_ends(self) -> None:
        """They were in the unit of another volume."""
        for name in ENDS:
            self.form.editors[name].clear()

    def _settings_changed(self) -> None:
        if self._placed and self.form.last_valid().refine == self._refined:
            self._draw()
        elif not self.runner.busy or self.form.last_valid().refine != self._refined:
            self._place()

    def _place(self) -> None:
        series, refine = tuple(self.volumes.chosen), self.form.last_valid().refine
        self._placed, self._refined = None, refine
        self.runner.cancel()
        self._show(None)
        self.status.show_note(needs_partner(series[0]) if len(series) == 1 else "")
        if len(self.volumes.frames) > sum(len(each.frames) for each in self.volumes.series):
            self.status.show_error("Some of these volumes' files are missing or have changed.")

        def job(progress: Progress) -> tuple[engine.VolumeFiles, VolumePair] | None:
            if len(series) < 2:
                self._files = None  # which frees the memory
                return None
            if not self._files or self._files.series != series:
                self._files = engine.VolumeFiles(series)
            return self._files, self._files.pair(refine, progress)

        def done(placed: tuple[engine.VolumeFiles, VolumePair] | None) -> None:
            self._placed = placed
            self._draw()

        self.runner.run(job, done)

    def _draw(self) -> None:
        if not self._placed:
            return
        try:
            fused = self._placed[1].fused(self.form.value())
        except InputError as error:  # the picture stays while a number is half typed
            self.status.show_error(str(error))
            self.fused = None
            self._enable()
            return
        self._show(fused)
        self.status.show_note(" ".join(fused.notes))
        scales = fused.overlay.base_scale, fused.overlay.scale
        for name, value in zip(
            ENDS, (end for at in scales for end in (at.low, at.high)), strict=True
        ):
            self.form.editors[name].setPlaceholderText(shown(float(value)))

    def _show(self, fused: FusedVolumes | None) -> None:
        self.fused = fused
        self.views.show_fused(fused)
        self._enable()

    def _enable(self) -> None:
        for each in (self.save_button, self.values_button):
            each.setEnabled(self.fused is not None and not self.saver.busy)
