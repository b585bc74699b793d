"""Drop images, press Fuse, save."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QSplitter, QStackedWidget, QTabWidget

from sparsegui.bundled import resource
from sparsegui.fusion.settings import FusionSettings
from sparsegui.gui import dialogs
from sparsegui.gui.forms import SettingsForm
from sparsegui.gui.jobs import JobRunner
from sparsegui.gui.tabs.base import Tab
from sparsegui.gui.tabs.fusion.evidence import EvidencePanel
from sparsegui.gui.tabs.fusion.methods import MethodsPage
from sparsegui.gui.tabs.fusion.pictures import Pictures
from sparsegui.gui.tabs.fusion.points import PointsDialog
from sparsegui.gui.widgets.image_list import ImageList
from sparsegui.gui.widgets.image_view import ViewLink
from sparsegui.gui.widgets.layout import button, column, row, scrolling
from sparsegui.gui.widgets.welcome import Welcome
from sparsegui.progress import Progress

if TYPE_CHECKING:
    from sparsegui.fusion.alignment.geometry import PointPair
    from sparsegui.fusion.comparison import Trial
    from sparsegui.fusion.evidence import PatchEvidence
    from sparsegui.gui.tabs.fusion.tasks import Fused
    from sparsegui.workflows.fusion import FusionFiles

SAMPLE = [resource("samples", f"synthetic_{focus}.jpg") for focus in ("near", "far")]
METHODS_PAGE = 2
WHAT_TO_DROP = (
    "Photographs focused at different depths, a visible and an infrared image, or two medical "
    "scans.\nPNG, JPEG, TIFF, BMP, WebP, PGM or DICOM; a folder or a multi-page TIFF is a stack."
)


class FusionTab(Tab):
    title = "Fusion"

    def __init__(self) -> None:
        super().__init__()
        self.fused: Fused | None = None
        self.points: list[PointPair] = []
        self._files: FusionFiles | None = None  # used on the runner's thread alone
        self.runner, self.inspector = JobRunner(self), JobRunner(self)
        self.images, self.form, self.link = ImageList(), SettingsForm(FusionSettings), ViewLink()
        self.pictures, self.methods = Pictures(self.link), MethodsPage(self.link)
        self.evidence = EvidencePanel()
        self._build()
        self._connect()
        self._inputs_changed()

    def open_files(self, paths: list[Path]) -> None:
        """Once a set is fused, several new images start the next set."""
        self.images.add(paths, replace_if_several=self.fused is not None)

    def try_sample(self) -> None:
        self.images.add(SAMPLE, replace_if_several=True, then=self.fuse)

    def fuse(self) -> None:
        self._start("fuse", self._show_new_result)

    def compare(self) -> None:
        self._start("compare", self._show_comparison)

    def inspect(self, x: float, y: float) -> None:
        fused, pixel = self.fused, self.pictures.result_view.item.pixel_at(QPointF(x, y))
        if fused is None or pixel is None:
            return

        def job(progress: Progress) -> "PatchEvidence":
            from sparsegui.fusion.evidence import inspect_patch

            return inspect_patch(fused.result, *pixel, progress)

        def show(evidence: "PatchEvidence") -> None:
            self.evidence.show_evidence(evidence, fused.files.sources.names)
            self._mark(evidence.box)

        self.inspector.run(job, show)

    def save(self) -> None:
        if (fused := self.fused) is None or self.saver.busy:
            return
        suffix = "png" if fused.result.image.dtype == "uint8" else "tif"
        name = f"{self.images.frames[0].path.stem}_fused.{suffix}"
        if path := dialogs.ask_save_path(self, "Save the result", name, dialogs.IMAGE_FORMATS):
            self.status.show_note(f"Saving {path.name}…")
            self.saver.run(
                lambda _: fused.files.save(fused.result, path),
                lambda notes: self.status.show_note(" ".join([f"Saved {path}.", *notes])),
            )

    def pick_points(self) -> None:
        choosers = sorted(self.pictures.choosers[:2], key=lambda chooser: chooser.shown)
        pictures = [
            each.picture for at, each in enumerate(choosers) if each.picture and each.shown == at
        ]
        if len(pictures) < 2:
            self.status.show_note("Show both images beside the result, then pick the points.")
            return
        dialog = PointsDialog(self, pictures, self.points)
        if dialog.exec():
            self.points = dialog.pairs()
            self._settings_changed()
            self.fuse()
        dialog.deleteLater()

    def _build(self) -> None:
        self.points_button = button(
            "", "Click the same spots in two images to align them.", self.pick_points
        )
        self.fuse_button = button("Fuse", "Fuse the images (Ctrl+Enter).", self.fuse)
        self.fuse_button.setShortcut("Ctrl+Return")
        self.fuse_button.setStyleSheet("font-weight: bold; padding: 7px")
        self.compare_button = button(
            "Compare methods", "Run and score all five methods.", self.compare
        )
        self.save_button = button("Save…", "Save the result (Ctrl+S).", self.save)
        self.sample_button = button(
            "Try a sample", "Fuse a photograph with synthetic blur.", self.try_sample
        )
        browse = button(
            "Open images…", "Choose files.", lambda: self.open_files(dialogs.ask_images(self))
        )
        choices = scrolling(column((self.images, 1), self.form, self.points_button))
        side = column((choices, 1), self.fuse_button, row(self.compare_button, self.save_button))
        side.setMinimumWidth(self.fontMetrics().averageCharWidth() * 40)
        self.pages = QTabWidget()
        self.pages.setDocumentMode(True)
        self.pages.addTab(self.pictures, "Side by side")
        self.pages.addTab(self.pictures.split_page, "Split")
        self.pages.addTab(scrolling(self.methods), "Methods")
        self._middle = QStackedWidget()
        headline = "Drop two or more images of one scene here"
        self._middle.addWidget(Welcome(headline, WHAT_TO_DROP, browse, self.sample_button))
        self._middle.addWidget(column((self.pages, 1), self.evidence))
        whole = QSplitter()
        whole.addWidget(side)
        whole.addWidget(column((self._middle, 1), self.status))
        whole.setChildrenCollapsible(False)
        whole.setStretchFactor(1, 1)
        whole.setSizes([side.minimumWidth(), 1000])
        column(whole, on=self, margin=6)

    def _connect(self) -> None:
        for runner in (
            self.runner,
            self.images.runner,
            self.inspector,
            self.pictures.overlay_runner,
        ):
            self.status.watch(runner)
        self.images.changed.connect(self._inputs_changed)
        self.images.opened.connect(self.opened)
        self.images.refused.connect(self.status.show_error)
        self.pictures.failed.connect(self.status.show_error)
        self.form.changed.connect(self._settings_changed)
        self.methods.chosen.connect(self._adopt)
        self.saver.busy_changed.connect(self._enable)
        self.pages.currentChanged.connect(
            lambda page: self.evidence.setVisible(page != METHODS_PAGE)
        )
        pictures = self.pictures
        for view in (*pictures.source_views, pictures.result_view, pictures.split_view):
            view.clicked.connect(self.inspect)

    def _start(self, task: str, on_done: Callable[[Any], None]) -> None:
        frames, settings, points = self.images.frames, self.form.value(), self.points

        def job(progress: Progress) -> Any:
            from sparsegui.gui.tabs.fusion import tasks

            self._files = tasks.files_for(frames, self._files)
            return getattr(tasks, task)(self._files, settings, points, progress)

        self.status.show_note("")
        self.runner.run(job, on_done)

    def _inputs_changed(self) -> None:
        self.runner.cancel()
        self.points, count = [], len(self.images.frames)
        self._show_comparison([])
        self._show_result(None)
        self.pictures.show_frames(self.images.frames)
        self._middle.setCurrentIndex(count > 0)
        self.status.show_note({0: "", 1: "Add at least one more image."}.get(count, "Press Fuse."))

    def _settings_changed(self) -> None:
        if self.runner.busy or self.fused:
            self.status.show_note("The settings changed; press Fuse to apply them.")
        self.runner.cancel()
        self._enable()

    def _show_result(self, fused: "Fused | None") -> None:
        self.fused = fused
        self.inspector.cancel()
        self.evidence.clear()
        self._mark(None)
        self.pictures.show_result(fused)
        self._enable()
        if fused:
            self.status.show_note(" ".join(fused.result.notes) or "Done.")

    def _show_new_result(self, fused: "Fused") -> None:
        self._show_comparison([])
        self._show_result(fused)

    def _show_comparison(self, compared: "list[tuple[Fused, Trial]]") -> None:
        self.methods.show_trials(compared)
        if compared or self.pages.currentIndex() == METHODS_PAGE:
            self.pages.setCurrentIndex(METHODS_PAGE if compared else 0)
        self.pages.setTabVisible(METHODS_PAGE, bool(compared))
        if compared:
            self.methods.table.selectRow(self.form.editors["method"].currentIndex())

    def _adopt(self, fused: "Fused") -> None:
        self.form.set_value(fused.result.settings)
        self._show_result(fused)

    def _mark(self, square: tuple[int, int, int] | None) -> None:
        for view in self.link.views:
            view.mark(square)

    def _enable(self) -> None:
        count = len(self.images.frames)
        self.fuse_button.setEnabled(count > 1)
        self.compare_button.setEnabled(count > 1)
        self.save_button.setEnabled(self.fused is not None and not self.saver.busy)
        self.points_button.setEnabled(count == 2)
        self.points_button.setText(
            f"Aligned by {len(self.points)} points…" if self.points else "Align by points…"
        )
