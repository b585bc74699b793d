"""Drop a noisy image, press Denoise, save."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import QPointF

from sparsegui import engine
from sparsegui.analysis.denoising.settings import (
    IN_GROUPS,
    METHODS,
    TAKE_A_DICTIONARY,
    DenoiseSettings,
)
from sparsegui.bundled import resource
from sparsegui.files.images.formats import SUFFIXES
from sparsegui.files.images.grouping import by_source
from sparsegui.files.images.reader import ImageRef
from sparsegui.files.provenance import Provenance
from sparsegui.gui import dialogs
from sparsegui.gui.forms import SettingsForm
from sparsegui.gui.jobs import JobRunner
from sparsegui.gui.picture import Picture, load_picture
from sparsegui.gui.shelf import BUNDLED, DictionaryChoice, ShelfEntry
from sparsegui.gui.tabs.base import BatchOffer, Host, Tab
from sparsegui.gui.tabs.denoise.pictures import (
    DenoisePictures,
    ShownDenoising,
    Surveyor,
    denoise_to_show,
)
from sparsegui.gui.tabs.state import kept, kept_form, kept_row
from sparsegui.gui.widgets.controls import button, heading, main_button
from sparsegui.gui.widgets.image_list import ImageList
from sparsegui.gui.widgets.layout import column, fold, splitter
from sparsegui.gui.widgets.path_choice import PathChoice
from sparsegui.gui.widgets.region import RegionChoice
from sparsegui.progress import Progress, span
from sparsegui.sparse.dictionary import Dictionary
from sparsegui.workflows.settings import ExportSettings

SAMPLE = [resource("samples", name) for name in ("synthetic_noise.png", "camera.png")]
WHAT_TO_DROP = "Grey, colour or many channels, alone or as a stack. The noise is measured for you."
QUICK = 600_000  # pixels: all of a picture this small follows the Strength slider


@dataclass(frozen=True)
class DenoiseState:
    images: list[ImageRef] = kept("images.frames", "set_frames")
    row: int = kept_row("images")
    settings: DenoiseSettings = kept_form("form")
    export: ExportSettings = kept_form("export_form")
    dictionary: str = kept("dictionary.name", "choose")
    reference: Path | None = kept("reference.path", "choose")
    denoised: bool = kept("has_result", "resume", view=True)


class DenoiseTab(Tab):
    State = DenoiseState

    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self.outcome: ShownDenoising | None = None
        self._whole: ShownDenoising | None = None  # kept while previews are shown
        self._atoms: Dictionary | None = None
        self._frame: ImageRef | None = None
        self._pixels, self._surveyed, self._strength = 0, Surveyor(), 1.0
        self.runner, self.inspector, self.scorer, self.loader = (JobRunner(self) for _ in range(4))
        self.images, self.form = ImageList(), SettingsForm(DenoiseSettings)
        self.pictures, self.export_form = DenoisePictures(), SettingsForm(ExportSettings)
        self.reference = PathChoice(
            "Clean copy",
            "If you have the image without noise, the result is scored against that.",
            lambda: dialogs.ask_one(self, "Images", SUFFIXES),
        )
        self.dictionary = DictionaryChoice(host.shelf, "The method's own", BUNDLED)
        self.region = RegionChoice("Preview on a region", self.pictures.split)
        self._build()
        self._connect()
        self._show_outcome(None)
        self._images_changed()

    def open_files(self, paths: list[Path]) -> None:
        self.images.add(paths)

    def try_sample(self) -> None:
        def score_against_the_clean_one() -> None:
            self.reference.choose(SAMPLE[1])
            self.denoise()

        self.images.add(SAMPLE[:1], then=score_against_the_clean_one)

    def denoise(self) -> None:
        self.region.setChecked(False)
        self._start()

    def save(self) -> None:
        if self.outcome is None or self.outcome.denoised.region or self.saver.busy:
            return
        denoised, export = self.outcome.denoised, self.export_form.value()
        stem = f"{denoised.frame.path.stem}_denoised"
        if path := dialogs.ask_result_path(self, stem, denoised.image):
            self.write(path, lambda: engine.write_image(path, denoised.image, **export.record()))

    def save_stack(self) -> None:
        frames, settings = self._stack(), self.settings_in(self.form)
        if not (settings and len(frames) > 1):
            return
        name = f"{(frames[0].volume or frames[0].path).stem}_denoised.tif"
        if path := dialogs.ask_save_path(
            self, "Save the stack", name, {"tif": "TIFF (*.tif *.tiff)"}
        ):
            request = (
                frames,
                settings,
                self.dictionary.value(),
                path,
                self.export_form.value().compress,
            )
            self.write_long(
                path,
                lambda progress: engine.denoise_stack(*request, progress)[1],
                lambda: None,
                True,
            )

    def has_result(self) -> bool:
        return self._whole is not None

    def resume(self, had_result: bool) -> None:
        if had_result:
            self.denoise()

    def batch_offer(self, job: str) -> BatchOffer:
        settings, export = self.form.last_valid(), self.export_form.value()
        dictionary = self.dictionary.value()
        words = [*settings.changes(), *self.dictionary.words(), *export.changes()]
        return BatchOffer(words, lambda *_: engine.DenoiseRecipe(settings, dictionary, export))

    def provenance(self) -> Callable[[], Provenance]:
        made = self.outcome.denoised.image.provenance if self.outcome else None
        return lambda: made or {}

    def inspect_dictionary(self) -> None:
        if self.outcome and self._atoms:
            title = METHODS[self.outcome.denoised.result.settings.method]
            entry = ShelfEntry.of(f"Denoise: {title}", self._atoms)
            self.inspection_asked.emit(entry, self.outcome.denoised.frame)

    def _build(self) -> None:
        self.denoise_button = main_button("Denoise", "Denoise the whole image.", self.denoise)
        self.save_button = button("Save…", "Save the result (Ctrl+S).", self.save, "download")
        self.stack_button = button(
            "Denoise and save the stack…",
            "All its listed planes and times, as one TIFF.",
            self.save_stack,
        )
        self.inspect_button = button(
            "Inspect dictionary", "Open the dictionary behind this result.", self.inspect_dictionary
        )
        self.pictures.setCornerWidget(self.inspect_button)
        self.form.add_expert_row(self.dictionary)
        inputs, sample = ((self.images, 100), self.reference), "A photograph with synthetic noise."
        settings = heading("Settings"), self.region, self.form, fold("Saving", self.export_form)
        self.arrange(
            column(*inputs, *settings, self.stack_button, None),
            [self.denoise_button, self.save_button],
            self.welcome("Drop a noisy image here", WHAT_TO_DROP, sample),
            splitter((self.pictures, 3), (self.pictures.evidence, 1)),
        )

    def _connect(self) -> None:
        self.status.watch(self.runner, self.inspector)
        self.follow(self.images)
        self.images.changed.connect(self._images_changed)
        self.images.chosen.connect(self._set_frame)
        for runner in (self.loader, self.scorer):
            runner.failed.connect(self.status.show_error)
        self.reference.changed.connect(self._report)
        self.form.changed.connect(self._settings_changed)
        self.dictionary.changed.connect(self._dictionary_chosen)
        self.region.changed.connect(self._region_changed)
        for view in self.pictures.link.views:
            view.clicked.connect(self._explain)

    def _start(self) -> None:
        if self._frame is None or (settings := self.settings_in(self.form)) is None:
            return
        frame, request = self._frame, (settings, self.dictionary.value(), self.region.region())

        def job(progress: Progress) -> tuple[engine.Surveyed, ShownDenoising]:
            found = self._surveyed(frame, settings.mends, span(progress, 0, 0.1))
            return found, denoise_to_show(found, *request, span(progress, 0.1, 1))

        def show(made: tuple[engine.Surveyed, ShownDenoising]) -> None:
            self.pictures.curves.show_noise(made[0])
            self._show_outcome(made[1])

        self.scorer.cancel()
        self.status.show_note("")
        self.runner.run(job, show)

    def _stack(self) -> list[ImageRef]:
        """The listed frames of the series that is on show, in their order."""
        if (shown := self._frame) is None:
            return []
        own = by_source(self.images.frames).get(shown.volume or shown.path, [])
        frames = [
            each for each in own if each.place.series == shown.place.series and not each.layer
        ]
        return sorted(frames, key=lambda each: (each.place.time, each.place.plane))

    def _images_changed(self) -> None:
        frames = self.images.frames
        self.images.follow(self._frame)
        if not frames:
            self._set_frame(None)
        self.show_work(bool(frames))
        self.denoise_button.setEnabled(bool(frames))
        self.stack_button.setVisible(len(self._stack()) > 1)

    def _set_frame(self, frame: ImageRef | None) -> None:
        if frame == self._frame:
            return
        if not (frame and self._frame and frame.path == self._frame.path):
            self.form.editors["sigma"].clear()  # it was in the other image's units
        self._frame, self._whole, self._pixels = frame, None, 0
        self.stack_button.setVisible(len(self._stack()) > 1)
        self.region.set_picture_size(0, 0)
        for runner in (self.runner, self.loader):
            runner.cancel()
        self._show_outcome(None)
        self.reference.choose(None)
        self.pictures.show_noisy(None)
        self.status.show_note("Press Denoise." if frame else "")
        if frame:
            self.loader.run(lambda _: load_picture(frame), self._show_noisy)

    def _show_noisy(self, picture: Picture) -> None:
        self.pictures.show_noisy(picture)
        self.region.set_picture_size(picture.values.shape[1], picture.values.shape[0])
        self._pixels = picture.values.shape[0] * picture.values.shape[1]
        if (frame := self._frame) and not (self.runner.busy or self.outcome):
            mend = self.form.last_valid().mends
            self.loader.run(
                lambda progress: self._surveyed(frame, mend, progress),
                self.pictures.curves.show_noise,
            )

    def _dictionary_chosen(self) -> None:
        method = self.form.editors["method"]
        if self.dictionary.entry and method.currentData() not in TAKE_A_DICTIONARY:
            method.setCurrentText(METHODS["global"])
        self._settings_changed()

    def _settings_changed(self) -> None:
        if self.form.editors["method"].currentData() not in TAKE_A_DICTIONARY:
            self.dictionary.box.setCurrentIndex(0)
        if self.runner.busy or self.outcome:
            self.status.show_note("The settings changed; press Denoise to apply them.")
        self.runner.cancel()
        strength, self._strength = self._strength, self.form.editors["strength"].value()
        moved = strength != self._strength and self._pixels
        if self.region.isChecked() or (moved and self._pixels <= QUICK):
            self._start()
        elif moved:
            self.pictures.split.show_actual_size()
            self.region.setChecked(True)

    def _region_changed(self) -> None:
        if self.region.isChecked():
            self.pictures.setCurrentIndex(0)
            self._start()
        else:
            self.runner.cancel()
            self._show_outcome(self._whole)

    def _show_outcome(self, outcome: ShownDenoising | None) -> None:
        self.outcome = outcome
        if outcome and not outcome.denoised.region:
            self._whole = outcome
        self.inspector.cancel()
        self.pictures.show_outcome(outcome)
        self.save_button.setEnabled(outcome is not None and outcome.denoised.region is None)
        self._set_atoms(outcome.denoised.result.dictionary if outcome else None)
        self._report()
        if outcome:
            middle = self.pictures.clusters.item.place().center()
            self._explain(middle.x(), middle.y())

    def _report(self) -> None:
        """Say what was done, and with a reference, how well."""
        self.scorer.cancel()
        if self.outcome is None:
            return
        denoised, reference = self.outcome.denoised, self.reference.path
        preview = ["A preview; press Denoise for the whole image."] if denoised.region else []
        self.status.show_note(text := " ".join([*denoised.result.notes, *preview]))
        if reference:
            self.scorer.run(
                lambda _: denoised.score_against(reference),
                lambda fidelity: self.status.show_note(f"{text} {fidelity}"),
            )

    def _explain(self, x: float, y: float) -> None:
        outcome, pixel = self.outcome, self.pictures.clusters.item.pixel_at(QPointF(x, y))
        if outcome is None or pixel is None:
            return
        if outcome.denoised.result.settings.method not in IN_GROUPS:
            self.pictures.show_cluster(outcome, *pixel)
            return

        def show(group: engine.Group) -> None:
            self.pictures.show_group(group, outcome)
            self._set_atoms(group.dictionary)

        self.inspector.run(lambda _: engine.group_at(outcome.denoised.image.pixels, *pixel), show)

    def _set_atoms(self, dictionary: Dictionary | None) -> None:
        self._atoms = dictionary
        self.inspect_button.setEnabled(dictionary is not None)
