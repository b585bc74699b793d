"""Drop a noisy image, press Denoise, save."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QComboBox

from sparsegui.bundled import resource
from sparsegui.denoising.settings import METHODS, TAKE_A_DICTIONARY, DenoiseSettings
from sparsegui.gui import dialogs
from sparsegui.gui.forms import SettingsForm
from sparsegui.gui.jobs import JobRunner
from sparsegui.gui.shelf import DictionaryChoice, Entry, Shelf
from sparsegui.gui.tabs.base import Tab, main_button
from sparsegui.gui.tabs.denoise.pictures import Pictures
from sparsegui.gui.widgets.image_list import ImageList
from sparsegui.gui.widgets.layout import button, column, label, row, tip
from sparsegui.gui.widgets.region import RegionChoice
from sparsegui.gui.widgets.source_chooser import SourceChooser
from sparsegui.gui.widgets.welcome import Welcome
from sparsegui.progress import Progress

if TYPE_CHECKING:
    from sparsegui.denoising.evidence import Group
    from sparsegui.files.dictionaries import Dictionary
    from sparsegui.gui.tabs.denoise.tasks import Outcome

SAMPLE = [resource("samples", name) for name in ("synthetic_noise.png", "camera.png")]
WHAT_TO_DROP = "Grey or colour, at any depth. The noise level is measured for you."


class DenoiseTab(Tab):
    title = "Denoise"

    def __init__(self, shelf: Shelf) -> None:
        super().__init__()
        self.outcome: Outcome | None = None
        self._atoms: Dictionary | None = None
        self._tried = False
        self.runner, self.inspector = JobRunner(self), JobRunner(self)
        self.images, self.form, self.pictures = (
            ImageList(),
            SettingsForm(DenoiseSettings),
            Pictures(),
        )
        self.noisy, self.reference = SourceChooser("Image to denoise"), QComboBox()
        self.dictionary = DictionaryChoice(shelf, "The method's own")
        self.region = RegionChoice("Preview on a region", self.pictures.split)
        self._build()
        self._connect()
        self._images_changed()

    def open_files(self, paths: list[Path]) -> None:
        """Once an image has been denoised, new ones replace it."""
        self.images.add(paths, replace=self._tried)

    def try_sample(self) -> None:
        def score_against_the_clean_one() -> None:
            self.reference.setCurrentIndex(2)
            self.denoise()

        self.images.add(SAMPLE, replace=True, then=score_against_the_clean_one)

    def denoise(self) -> None:
        self.region.setChecked(False)
        self._start()

    def save(self) -> None:
        if self.outcome is None or self.outcome.denoised.region or self.saver.busy:
            return
        denoised = self.outcome.denoised
        stem = f"{denoised.inputs[0].path.stem}_denoised"
        if path := dialogs.ask_result_path(self, stem, denoised.image.pixels):
            frames = self.images.frames
            self.write(path, lambda: replace(denoised, inputs=frames).save(path))

    def inspect_dictionary(self) -> None:
        if self.outcome and self._atoms:
            title = METHODS[self.outcome.denoised.result.settings.method]
            entry = Entry.of(f"Denoise: {title}", self._atoms)
            self.inspection_asked.emit(entry, self.outcome.denoised.inputs[0])

    def _build(self) -> None:
        self.reference.setAccessibleName("Reference")
        self.reference.setToolTip(tip("A clean image from the list, to score the result against."))
        self.reference.setSizeAdjustPolicy(self.noisy.sizeAdjustPolicy())
        self.denoise_button = main_button("Denoise", "Denoise the whole image.", self.denoise)
        self.save_button = button("Save…", "Save the result (Ctrl+S).", self.save)
        self.inspect_button = button(
            "Inspect dictionary", "Open the dictionary behind this result.", self.inspect_dictionary
        )
        self.pictures.setCornerWidget(self.inspect_button)
        self.sample_button = button(
            "Try a sample", "A photograph with synthetic noise.", self.try_sample
        )
        browse = button(
            "Open image…", "Choose a file.", lambda: self.open_files(dialogs.ask_images(self))
        )
        roles = row(label("Denoise"), (self.noisy, 1)), row(label("Reference"), (self.reference, 1))
        self.arrange(
            column((self.images, 1), *roles, self.form, self.dictionary, self.region),
            [self.denoise_button, self.save_button],
            Welcome("Drop a noisy image here", WHAT_TO_DROP, browse, self.sample_button),
            self.pictures,
        )

    def _connect(self) -> None:
        for runner in (self.runner, self.images.runner, self.inspector):
            self.status.watch(runner)
        self.images.opened.connect(self.opened)
        self.images.refused.connect(self.status.show_error)
        self.images.changed.connect(self._images_changed)
        self.noisy.runner.failed.connect(self.status.show_error)
        self.noisy.currentIndexChanged.connect(self._image_chosen)
        self.noisy.loaded.connect(self._image_loaded)
        for change in (self.form.changed, self.reference.currentIndexChanged):
            change.connect(self._settings_changed)
        self.dictionary.changed.connect(self._dictionary_chosen)
        self.region.changed.connect(self._region_changed)
        self.pictures.clusters.clicked.connect(self._find_group)

    def _start(self) -> None:
        if (settings := self.settings_in(self.form)) is None or not self.images.frames:
            return
        frames, self._tried = self.images.frames, True
        reference = frames[at - 1] if (at := self.reference.currentIndex()) > 0 else None
        dictionary = self.dictionary.value() if settings.method in TAKE_A_DICTIONARY else None
        request = (
            frames[self.noisy.currentIndex()],
            settings,
            dictionary,
            reference,
            self.region.region(),
        )

        def job(progress: Progress) -> "Outcome":
            from sparsegui.gui.tabs.denoise import tasks

            return tasks.denoise(*request, progress)

        self.status.show_note("")
        self.runner.run(job, self._show_outcome)

    def _images_changed(self) -> None:
        frames, self._tried = self.images.frames, False
        self.reference.clear()
        self.reference.addItems(
            ["None", *(f"{at}  {frame.name}" for at, frame in enumerate(frames, 1))]
        )
        self.noisy.set_frames(frames, 0)
        self._image_chosen()
        self.show_work(bool(frames))
        self.denoise_button.setEnabled(bool(frames))

    def _image_chosen(self) -> None:
        self.region.set_picture_size(0, 0)
        self.runner.cancel()
        self._show_outcome(None)
        self.status.show_note("Press Denoise." if self.images.frames else "")

    def _image_loaded(self) -> None:
        self.pictures.show_noisy(picture := self.noisy.picture)
        if picture and not self.region.isEnabled():
            self.region.set_picture_size(picture.values.shape[1], picture.values.shape[0])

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
        if self.region.isChecked():
            self._start()

    def _region_changed(self) -> None:
        if self.region.isChecked():
            self.pictures.setCurrentIndex(0)
            self._start()

    def _show_outcome(self, outcome: "Outcome | None") -> None:
        self.outcome = outcome
        self.inspector.cancel()
        self.pictures.show_outcome(outcome)
        self.save_button.setEnabled(outcome is not None and outcome.denoised.region is None)
        self._set_atoms(outcome.denoised.result.dictionary if outcome else None)
        if outcome:
            preview = ["A preview; press Denoise for the whole image."] * bool(
                outcome.denoised.region
            )
            self.status.show_note(" ".join([*outcome.denoised.notes, *preview]) or "Done.")
            middle = self.pictures.clusters.item.place().center()
            self._find_group(middle.x(), middle.y())

    def _find_group(self, x: float, y: float) -> None:
        outcome, pixel = self.outcome, self.pictures.clusters.item.pixel_at(QPointF(x, y))
        if outcome is None or pixel is None or outcome.denoised.result.settings.method != "best":
            return

        def job(_: Progress) -> "Group":
            from sparsegui.denoising.evidence import group_at

            return group_at(outcome.denoised.image.pixels, *pixel)

        def show(group: "Group") -> None:
            self.pictures.show_group(group, outcome)
            self._set_atoms(group.dictionary)

        self.inspector.run(job, show)

    def _set_atoms(self, dictionary: "Dictionary | None") -> None:
        self._atoms = dictionary
        self.inspect_button.setEnabled(dictionary is not None)
