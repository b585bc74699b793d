"""Open or learn a dictionary, and see how it builds an image."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from sparsegui import engine
from sparsegui.analysis.dictionaries.blemishes import Blemishes
from sparsegui.analysis.dictionaries.settings import LearningSettings
from sparsegui.bundled import resource
from sparsegui.files import DICTIONARY_SUFFIXES
from sparsegui.files.images.reader import ImageRef, frame_source
from sparsegui.files.provenance import Provenance, dictionary_provenance, provenance_of
from sparsegui.gui import dialogs
from sparsegui.gui.forms import SettingsForm
from sparsegui.gui.jobs import JobRunner
from sparsegui.gui.shelf import BUNDLED, DictionaryChoice, ShelfEntry
from sparsegui.gui.tabs.base import Host, Tab
from sparsegui.gui.tabs.dictionary.examiner import Examiner
from sparsegui.gui.tabs.dictionary.learning import LearningPage
from sparsegui.gui.tabs.state import kept, kept_form, kept_row
from sparsegui.gui.widgets.controls import button, heading, main_button
from sparsegui.gui.widgets.image_list import ImageList
from sparsegui.gui.widgets.layout import column, small_buttons
from sparsegui.gui.widgets.region import RegionChoice
from sparsegui.progress import Progress
from sparsegui.sparse.dictionary import Dictionary

WHAT_TO_DROP = (
    "A dictionary is a set of small patterns, its atoms, that build the patches of an image.\n"
    "Drop a .sgdict, .npy or .mat file to look into it, or images to learn one from."
)
FORMATS = {
    "sgdict": "sparsegui dictionary (*.sgdict)",
    "npy": "NumPy (*.npy)",
    "mat": "MATLAB (*.mat)",
    "png": "Picture of the mosaic (*.png)",
}


@dataclass(frozen=True)
class DictionaryState:
    shelf: dict[str, Dictionary] = kept("host.shelf.contents", "fill")
    settings: LearningSettings = kept_form("form")
    sparsity: int = kept("examiner.sparsity.value", "setValue", view=True)
    images: list[ImageRef] = kept("images.frames", "set_frames")
    row: int = kept_row("images")
    chosen: str = kept("choice.name", "choose", view=True)
    blemishes: tuple[Blemishes, ...] = kept("examiner.repair.blemishes", "set_blemishes")
    compared: str = kept("examiner.comparison.choice.name", "choose", view=True)


class DictionaryTab(Tab):
    State = DictionaryState

    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self._shelf, self.opener = host.shelf, JobRunner(self)
        self.learning = LearningPage()
        self.choice = DictionaryChoice(host.shelf, "Choose one…", BUNDLED)
        self.images, self.form = ImageList(), SettingsForm(LearningSettings)
        self.examiner = Examiner(host.shelf, self.choice, self.learning, self.status)
        self._build()
        self._connect()
        self._enable()

    def open_files(self, paths: list[Path]) -> None:
        def job(progress: Progress) -> Iterator[tuple[Path, Dictionary]]:
            return engine.each_of(files, lambda at, _: engine.open_dictionary(at), progress, bad)

        def shelve(opened: tuple[Path, Dictionary]) -> None:
            self._show_new(opened[0].name, opened[1])
            self.opened.emit([opened[0]])

        files, bad = [at for at in paths if at.suffix.lower() in DICTIONARY_SUFFIXES], list[str]()
        self.images.add([path for path in paths if path not in files])
        if files:
            self.opener.stream(job, shelve, lambda: self.status.report("", bad))

    def inspect(self, entry: ShelfEntry, frame: ImageRef | None) -> None:
        """Show another tab's dictionary on that tab's image, which joins no list to learn from."""
        self._show_new(entry.name, entry.load())
        if frame and not self.learning.runner.busy:
            self.images.list.setCurrentRow(-1)
            self._set_frame(frame)

    def try_sample(self) -> None:
        self.images.add([resource("samples", "camera.png")])

    def learn(self) -> None:
        if self.learning.runner.busy:
            self.learning.runner.cancel()
        elif settings := self.settings_in(self.form):
            region = self.region.region()
            self.status.show_note("")
            shown = self.examiner.frame
            frames = [shown] if region and shown else self.images.frames
            self.learning.start(frames, settings, region)

    def save_repaired(self) -> None:
        page, frame = self.examiner.repair, self.examiner.frame
        if not (frame and (repair := page.repair)) or self.saver.busy:
            return
        if path := dialogs.ask_result_path(self, f"{frame.path.stem}_repaired", repair.image):
            self.write(
                path,
                lambda: engine.write_image(path, repair.image),
                lambda: page.saved.add(repair.blemishes),
            )

    def save(self) -> None:
        if (
            self.examiner.pages.currentWidget() is self.examiner.repair
            and self.examiner.repair.repair
        ):
            self.save_repaired()
        else:
            self.save_dictionary()

    def save_dictionary(self) -> None:
        study, entry, view = self.examiner.study, self.choice.entry, self.examiner.atoms.view
        mosaic, picture = view.mosaic, view.item.picture
        if study is None or entry is None or picture is None or self.saver.busy:
            return
        name = re.sub(r"\.(sgdict|npy|mat)\b|[:,]", "", entry.name) + ".sgdict"
        if (path := dialogs.ask_save_path(self, "Save the dictionary", name, FORMATS)) is None:
            return

        def job() -> None:
            if path.suffix.lower() == ".png":
                engine.write_mosaic(path, study.dictionary, mosaic, picture.values)
            else:
                engine.write_dictionary(path, study.dictionary)

        saved = {entry} if path.suffix.lower() != ".png" else set()
        self.write(path, job, then=lambda: self._shelf.unsaved.difference_update(saved))

    def unsaved(self) -> dict[str, object]:
        shelved = {
            f"“{name}”": at in self._shelf.unsaved for name, at in self._shelf.entries.items()
        }
        return shelved | {"a repaired image": self.examiner.repair.unsaved}

    def running(self) -> dict[str, object]:
        return {"learning a dictionary": self.learning.runner.busy}

    def provenance(self) -> Callable[[], Provenance]:
        shown = self.examiner
        entries = {"dictionary": self.choice.entry, "compared": shown.comparison.choice.entry}
        frames, sparsity = [shown.frame] if shown.frame else [], shown.sparsity.value()

        def made() -> Provenance:
            used = {role: dictionary_provenance(at.load()) for role, at in entries.items() if at}
            settings = {"sparsity": sparsity, **used}
            return provenance_of("dictionary trial", settings, map(frame_source, frames))

        return made

    def _build(self) -> None:
        self.region = RegionChoice("Learn from a region only", self.examiner.image.view)
        self.learn_button = main_button("Learn", "Learn a dictionary from the images.", self.learn)
        self.save_button = button(
            "Save or export…", "As a dictionary, matrix or picture (Ctrl+S).", self.save_dictionary
        )
        browse = button(
            "Open…", "Open a dictionary.", lambda: self.open_files(dialogs.ask_dictionaries(self))
        )
        files, sample = (
            small_buttons(browse, self.save_button),
            "A bundled dictionary on a photograph.",
        )
        choices = column(
            self.choice,
            files,
            (self.images, 100),
            heading("Learning"),
            self.region,
            self.form,
            None,
        )
        welcome = self.welcome("Drop a dictionary or images here", WHAT_TO_DROP, sample)
        self.arrange(choices, [self.learn_button], welcome, self.examiner)

    def _connect(self) -> None:
        self.status.watch(self.opener, self.learning.runner)
        self.follow(self.images)
        self.images.changed.connect(self._images_changed)
        self.images.list.currentRowChanged.connect(self._frame_chosen)
        self.choice.changed.connect(self._enable)
        self.examiner.studied.connect(self._studied)
        self.examiner.repair.save_asked.connect(self.save_repaired)
        self.learning.runner.busy_changed.connect(self._enable)
        self.learning.ended.connect(self._learning_ended)
        for change in (self.form.changed, self.region.changed):
            change.connect(self.learning.runner.cancel)
        self.region.changed.connect(self._enable)
        self.region.clicked.connect(
            lambda: self.examiner.pages.setCurrentWidget(self.examiner.image)
        )

    def _show_new(self, name: str, dictionary: Dictionary, unsaved: bool = False) -> None:
        name = self._shelf.add(name, dictionary, unsaved)
        if self.learning.runner.busy:
            self.status.show_note(f"“{name}” is in the list, for when learning has ended.")
        else:
            self.choice.choose(name)

    def _images_changed(self) -> None:
        self.learning.runner.cancel()
        frames = self.images.frames
        self.images.list.setCurrentRow(len(frames) - 1)
        self._frame_chosen(len(frames) - 1)
        if frames and self.choice.entry is None:
            self.choice.choose(BUNDLED[0].name)
        self._enable()

    def _frame_chosen(self, number: int) -> None:
        frames = self.images.frames
        self._set_frame(frames[number] if 0 <= number < len(frames) else None)

    def _set_frame(self, frame: ImageRef | None) -> None:
        if frame != self.examiner.frame:
            self.region.set_picture_size(0, 0)
            self.examiner.set_frame(frame)
            self._enable()

    def _studied(self) -> None:
        study = self.examiner.study
        if study and study.trial and not self.region.isEnabled():
            self.region.set_picture_size(*study.trial.usage.levels.shape[1::-1])
        self._enable()

    def _learning_ended(self, dictionary: Dictionary, name: str, summary: str) -> None:
        self._show_new(name, dictionary, unsaved=True)
        self.status.show_note(f"{summary} Fusion and Denoise now offer it; save it to keep it.")

    def _enable(self) -> None:
        self.show_work(bool(self.choice.entry or self.examiner.frame))
        self.save_button.setEnabled(self.examiner.study is not None)
        learning = self.learning.runner.busy
        self.choice.setEnabled(not learning)
        self.learn_button.setEnabled(bool(self.images.frames or self.region.isChecked()))
        self.learn_button.setText("Stop and keep" if learning else "Learn")
        self.learn_button.setShortcut("Ctrl+Return")  # setting the text clears it
