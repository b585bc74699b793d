"""Drop images, press Fuse, save."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import QPointF

from sparsegui import engine
from sparsegui.analysis.fusion.handwork import AlignmentPoints, Strokes
from sparsegui.analysis.fusion.modes import AUTO, PANSHARPEN
from sparsegui.analysis.fusion.settings import ALL_METHODS
from sparsegui.analysis.fusion.thermal.marks import Marks
from sparsegui.bundled import resource
from sparsegui.files.images.formats import FORMAT_NAMES
from sparsegui.files.images.reader import ImageRef
from sparsegui.files.provenance import Provenance
from sparsegui.gui.exports import Write
from sparsegui.gui.forms import SettingsForm
from sparsegui.gui.jobs import JobRunner, Result
from sparsegui.gui.shelf import DictionaryChoice, ShelfEntry
from sparsegui.gui.tabs.base import BatchOffer, Host, Tab
from sparsegui.gui.tabs.fusion import tasks
from sparsegui.gui.tabs.fusion.evidence import EvidencePanel
from sparsegui.gui.tabs.fusion.exports import FusionExports
from sparsegui.gui.tabs.fusion.height import HeightPage, HeightSettings
from sparsegui.gui.tabs.fusion.methods import MethodsPage
from sparsegui.gui.tabs.fusion.pages import FusionPages
from sparsegui.gui.tabs.fusion.pictures import FusionPictures
from sparsegui.gui.tabs.fusion.points import PointsDialog
from sparsegui.gui.tabs.fusion.retouching import RetouchPage
from sparsegui.gui.tabs.fusion.sharpened import SpotPanel
from sparsegui.gui.tabs.fusion.tasks import Asked, Fused
from sparsegui.gui.tabs.fusion.temperatures import TemperaturePage, idle_settings
from sparsegui.gui.tabs.state import kept, kept_form
from sparsegui.gui.widgets.controls import button, heading, label, main_button
from sparsegui.gui.widgets.image_list import ImageList
from sparsegui.gui.widgets.image_view import ViewLink
from sparsegui.gui.widgets.layout import (
    column,
    fold,
    row,
    scrolling,
    small_buttons,
    splitter,
)
from sparsegui.gui.widgets.line_view import Ends
from sparsegui.imaging.identity import FrameKey
from sparsegui.progress import Progress
from sparsegui.workflows.inputs import to_fuse, why_no_pair
from sparsegui.workflows.settings import ExportSettings, FileFusionSettings

Listed = tuple[FrameKey, ...]

SAMPLE = [resource("samples", f"synthetic_{focus}.jpg") for focus in ("near", "far")]
WHAT_TO_DROP = (
    "A focus stack, an exposure bracket, a thermal image and its photo, two medical scans, or a "
    f"satellite's bands. Files or a folder, as {FORMAT_NAMES}."
)


@dataclass(frozen=True)
class FusionState:
    images: list[ImageRef] = kept("images.frames", "set_frames")
    settings: FileFusionSettings = kept_form("form")
    export: ExportSettings = kept_form("export_form")
    dictionary: str = kept("dictionary.name", "choose")
    points: AlignmentPoints = kept("points")
    other_points: tuple[tuple[Listed, AlignmentPoints], ...] = kept("other_points")
    retouching: Strokes = kept("retouch.strokes")
    height: HeightSettings = kept_form("height_page.form")
    profile_line: Ends | None = kept("height_page.line", "set_line", view=True)
    thermal_marks: Marks = kept("temperatures.marks")
    fused: bool = kept("has_result", "resume", view=True)


class FusionTab(Tab):
    State = FusionState

    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self.fused: Fused | None = None
        self.points, self.export_form = AlignmentPoints(), SettingsForm(ExportSettings)
        self.other_points: tuple[tuple[Listed, AlignmentPoints], ...] = ()  # of earlier lists
        self._listed: Listed = ()
        self._files: engine.FusionFiles | None = None  # used on the runner's thread alone
        self.runner, self.link = JobRunner(self), ViewLink()
        self.images, self.form = ImageList(one_stack=True), SettingsForm(FileFusionSettings)
        self.pictures, self.methods = FusionPictures(self.link), MethodsPage(self.link)
        self.evidence = EvidencePanel(self.link)
        self.spots = SpotPanel(self.link, (self.pictures.result_view, self.pictures.split_view))
        self.dictionary = DictionaryChoice(host.shelf, "Bundled")
        self._tried = False
        self.retouch, self.height_page = RetouchPage(self.link), HeightPage(self.link)
        self.temperatures = TemperaturePage(self.link)
        self.exports = FusionExports(self, self.height_page, self.temperatures)
        self.sources: list[ImageRef] = []  # the listed frames, as they are fused
        self._asked: Asked | None = None  # of the last job, unless it compares
        self._followers = *self.pictures.choosers[::2], self.retouch.chooser  # of the list's row
        self._build()
        self._connect()
        self._inputs_changed()

    def open_files(self, paths: list[Path]) -> None:
        """Once Fuse has been pressed on a set, new images start the next."""
        self.images.add(paths, replace=self._tried)

    def try_sample(self) -> None:
        self.images.add(SAMPLE, replace=True, then=self.fuse)

    def try_thermal_sample(self) -> None:
        self.runner.run(
            lambda _: engine.write_thermal_sample(self.host.scratch),
            lambda path: self.images.add([path], replace=True, then=self.fuse),
        )

    def fuse(self) -> None:
        if self.settings_in(self.form):
            self._fuse_by(tasks.fuse)

    def compare(self) -> None:
        if not self.settings_in(self.form):
            return
        self._asked, asked = None, self._choices()._replace(dictionary=self.dictionary.value())
        self._start(tasks.compare, asked, self._show_comparison)

    def inspect(self, x: float, y: float) -> None:
        if self.fused and self.fused.result.sharpening:
            self.spots.inspect(self.fused, QPointF(x, y))
        elif self.fused and (pixel := self.pictures.result_view.item.pixel_at(QPointF(x, y))):
            self.evidence.inspect(self.fused, *pixel)

    def save(self) -> None:
        if self.fused and self.save_button.isEnabled():
            self.exports.save(self.fused, self.export_form.value(), self.points)

    def export_shown(self, path: Path, write: Write) -> None:
        self.exports.export_shown(path, write)

    def unsaved(self) -> dict[str, object]:
        points = {self.points, *dict(self.other_points).values()}
        made: dict[str, set[object]] = {
            "the retouching": {touch for _, touch in self.retouch.strokes},
            "the alignment points": {each for each in points if each.pairs},
            "the spots and boxes": {mark for _, mark in self.temperatures.marks},
        }
        return {words: each - self.exports.exported for words, each in made.items()}

    def provenance(self) -> Callable[[], Provenance]:
        return self.exports.provenance()

    def has_result(self) -> bool:
        return self.fused is not None or self.runner.busy

    def resume(self, had_result: bool) -> None:
        if had_result:
            self.fuse()

    def batch_offer(self, job: str) -> BatchOffer:
        (settings, _, dictionary), export = self._choices(), self.export_form.value()
        named = self.dictionary.words() if dictionary else []
        words = [*settings.changes(), *named, *export.changes()]
        return BatchOffer(words, lambda *_: engine.FuseRecipe(settings, dictionary, export))

    def inspect_dictionary(self) -> None:
        """The one that coded the patch last clicked, or else the method's main one."""
        if fused := self.fused:
            coder = self.evidence.coder or engine.main_coder(fused.result)
            entry = ShelfEntry.of(f"Fusion: {coder.name}", coder.dictionary)
            self.inspection_asked.emit(entry, self.sources[fused.result.reference])

    def pick_points(self) -> None:
        if len(pictures := self.pictures.first_two()) < 2:
            self.status.show_note("Show both images beside the result, then pick the points.")
            return
        dialog = PointsDialog(self, pictures, self.points.pairs)
        if dialog.exec():
            identities = tuple(each.identity for each in pictures)
            self.points = AlignmentPoints(tuple(dialog.pairs()), identities)
            self._settings_changed()
            self.fuse()
        dialog.deleteLater()

    def _build(self) -> None:
        self.points_button = button(
            "", "Click the same spots in two images to align them.", self.pick_points
        )
        self.points_offer = row(
            (label("The images may not lie on each other.", wrap=True), 1),
            button("Pick points…", "Click the same spots in both to align them.", self.pick_points),
        )
        self.fuse_button = main_button("Fuse", "Fuse the images.", self.fuse)
        self.inspect_button = button(
            "Inspect dictionary", "Open the dictionary behind this result.", self.inspect_dictionary
        )
        self.compare_button = button("Compare methods", "Run and score every method.", self.compare)
        self.save_button = button("Save…", "Save the result (Ctrl+S).", self.save, "download")
        self.depth_button = button(
            "Depth map…",
            "Save which frame is sharp where, as a grey picture.",
            self.exports.save_depth,
        )
        pages = self.pictures, self.methods, self.retouch, self.height_page, self.temperatures
        self.pages, self._evidence = FusionPages(*pages), scrolling(self.evidence)
        self.pages.setCornerWidget(self.inspect_button)
        self._beside = splitter((self.pictures.sources, 2), (self._evidence, 5), upright=True)
        self._beside.setMinimumWidth(self.fontMetrics().averageCharWidth() * 42)
        self.form.add_expert_row(self.dictionary)
        choices = (
            heading("Settings"),
            self.form,
            fold("Saving", self.export_form),
            self.points_button,
        )
        sample = "Fuse a photograph with synthetic blur."
        work = splitter((self.pages, 13), (self._beside, 7))
        self.arrange(
            column((self.images, 100), *choices, None),
            [
                self.fuse_button,
                small_buttons(self.compare_button, self.depth_button),
                self.save_button,
            ],
            self.welcome("Drop two or more images of one scene here", WHAT_TO_DROP, sample),
            column(self.retouch.held_back, self.points_offer, (work, 1), self.spots),
        )

    def _connect(self) -> None:
        self.status.watch(self.runner, self.pictures.overlay_runner)
        self.status.watch(self.height_page.runner, self.spots.runner)
        self.images.changed.connect(self._inputs_changed)
        self.follow(self.images)
        self.images.list.currentRowChanged.connect(self._look_at)
        for chooser in self._followers:
            chooser.activated.connect(self.images.list.setCurrentRow)
        self.height_page.save_asked.connect(self.exports.save_depth)
        self.temperatures.save_asked.connect(self.exports.save_temperatures)
        self.pictures.failed.connect(self.status.show_error)
        self.form.changed.connect(self._settings_changed)
        self.dictionary.changed.connect(self._settings_changed)
        self.methods.made.connect(self.view_added)
        self.evidence.explained.connect(self.pictures.show_source)
        self.methods.chosen.connect(self._adopt)
        self.retouch.retouched.connect(self._show)
        for runner in (self.retouch.runner, self.retouch.chooser.runner, self.evidence.runner):
            runner.failed.connect(self.status.show_error)
        for runner in (self.saver, self.retouch.runner):
            runner.busy_changed.connect(self.refresh)
        self.pages.currentChanged.connect(self.refresh)
        pictures = self.pictures
        for view in (*pictures.source_views, pictures.result_view, pictures.split_view):
            view.clicked.connect(self.inspect)

    def _look_at(self, row: int) -> None:
        if row >= 0:
            for chooser in self._followers:
                chooser.setCurrentIndex(row)

    def _to_fuse(self) -> list[ImageRef]:
        return to_fuse(self.images.frames, self.form.last_valid().mode)

    def _choices(self) -> Asked:
        settings = self.form.last_valid()
        dictionary = self.dictionary.value() if settings.uses_dictionary else None
        return Asked(settings, self.points.pairs, dictionary)

    def _fuse_by(self, task: Callable[..., Fused]) -> None:
        self._asked = self._choices()
        self._start(task, self._asked, self._show_new_result)

    def _start(
        self, task: Callable[..., Result], asked: Asked, on_done: Callable[[Result], None]
    ) -> None:
        frames, points, self._tried = self.sources, self.points, True

        def job(progress: Progress) -> Result:
            self._files = tasks.files_for(frames, points, self._files)
            return task(self._files, engine.FusionRequest(*asked), progress)

        self.status.show_note("")
        self.runner.run(job, on_done)

    def _inputs_changed(self) -> None:
        self.runner.cancel()
        picked = dict(self.other_points) | {self._listed: self.points}
        before, self._listed = self._listed, tuple(frame.key for frame in self.images.frames)
        if set(before).isdisjoint(self._listed):
            self.height_page.forget()
        self.points = picked.pop(self._listed, AlignmentPoints())
        self.other_points = tuple(each for each in picked.items() if each[1].pairs)
        self._tried, self.sources = False, self._to_fuse()
        self._show_comparison([])
        self._show_result(None)
        self.pictures.show_frames(self.sources)
        self.show_work(bool(self.sources))
        alone = why_no_pair(self.sources) or "Add at least one more image."
        self.status.show_note({0: "", 1: alone}.get(len(self.sources), "Press Fuse."))

    def _settings_changed(self) -> None:
        if self._to_fuse() != self.sources:
            self._inputs_changed()
        if not self.settings_in(self.form):
            self.runner.cancel()
            return
        if self._only_live_settings_changed():
            self._fuse_by(tasks.fuse_once_steady)
            return
        if self.runner.busy or self.fused:
            self.status.show_note("The settings changed; press Fuse to apply them.")
        self.runner.cancel()
        self.refresh()

    def _only_live_settings_changed(self) -> bool:
        fused = self.fused
        last = self._asked if self.runner.busy else fused.asked if fused else None
        live = fused.live_settings if fused else ("smoothness",)
        return last is not None and last.differs_only_in(live, self._choices())

    def _show_result(self, fused: Fused | None) -> None:
        self._show(fused)
        fused = None if fused and fused.result.sharpening else fused  # the rest is for pictures
        self.retouch.show_result(fused, max(self.images.list.currentRow(), 0))
        self.pages.offer_for(fused)

    def _show(self, fused: Fused | None) -> None:
        self.fused = self.exports.fused = fused
        self.exports.stem = self.images.frames[0].path.stem if fused else ""
        self.evidence.show_result(None if fused and fused.result.sharpening else fused)
        self.pictures.show_result(fused)
        self.height_page.show_result(fused)
        self.spots.show_result(fused)
        self.temperatures.show_result(fused)
        self.refresh()
        if fused:
            strokes = [f"Retouching strokes: {len(fused.touches)}."] if fused.touches else []
            self.status.show_note(" ".join([*fused.result.notes, *strokes]) or "Done.")

    def _show_new_result(self, fused: Fused) -> None:
        self._show_comparison([])
        self._show_result(fused)

    def _show_comparison(self, compared: list[tuple[Fused, engine.MethodTrial]]) -> None:
        self.methods.show_trials(compared)
        self.pages.offer_methods(bool(compared))
        if compared:
            methods, chosen = (
                [at.result.settings.method for at, _ in compared],
                self.form.last_valid().method,
            )
            self.methods.table.selectRow(methods.index(chosen) if chosen in methods else 0)

    def _adopt(self, fused: Fused) -> None:
        self.form.editors["method"].setCurrentText(ALL_METHODS[fused.result.settings.method])
        self._show_result(fused)

    def refresh(self) -> None:
        count = len(self.sources)
        self.fuse_button.setEnabled(count > 1)
        sharpened, mode = self.fused and self.fused.result.sharpening, self.form.last_valid().mode
        bands = mode == PANSHARPEN.key or bool(sharpened and mode == AUTO)
        self._beside.setVisible(self.pages.has_evidence_beside)
        self._evidence.setVisible(explained := self.fused is not None and not sharpened)
        self.pictures.lay_sources(side_by_side=explained)
        self.compare_button.setEnabled(count > 1 and not bands)
        ready = None if self.saver.busy or self.retouch.runner.busy else self.fused
        self.save_button.setEnabled(ready is not None)
        self.depth_button.setEnabled(ready is not None and ready.has_depth)
        self.inspect_button.setEnabled(explained)
        self.dictionary.setVisible(self.form.last_valid().uses_dictionary)
        idle = idle_settings(self.fused, self.sources, mode)
        if self.fused and not self.fused.has_depth and mode == AUTO:
            idle |= {"smoothness", "match_exposure"}
        self.form.hide_idle(idle)
        self.points_button.setEnabled(count == 2 and (bool(self.points.pairs) or not bands))
        unsure = self.fused is not None and self.fused.result.scene.placement.unsure
        self.points_offer.setVisible(unsure and count == 2)
        pairs = len(self.points.pairs)
        self.points_button.setText(f"Aligned by {pairs} points…" if pairs else "Align by points…")
