"""Training on the collection, testing, and classifying new samples."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from sparsegui import engine
from sparsegui.analysis.collections.classification.settings import ClassifySettings
from sparsegui.errors import InputError
from sparsegui.files import DATA_SUFFIXES
from sparsegui.files.folders import contents_of
from sparsegui.files.provenance import Provenance
from sparsegui.gui import dialogs
from sparsegui.gui.forms import SettingsForm
from sparsegui.gui.tabs.collections import tasks
from sparsegui.gui.tabs.collections.cells import by_answer
from sparsegui.gui.tabs.collections.choice import CollectionChoice
from sparsegui.gui.tabs.collections.classify_pages import ClassifyPages
from sparsegui.gui.tabs.collections.comparing import Comparing
from sparsegui.gui.tabs.collections.listing import answer_listing
from sparsegui.gui.tabs.collections.step import CollectionStep
from sparsegui.gui.tabs.collections.tasks import Answered, Trained
from sparsegui.gui.tabs.steps import SteppedTab
from sparsegui.gui.widgets.browser import Browser
from sparsegui.gui.widgets.controls import button, hint, main_button, menu_button
from sparsegui.gui.widgets.layout import column, small_buttons
from sparsegui.progress import Progress
from sparsegui.saved import kinds


class ClassifyStep(CollectionStep):
    """The `model` stays until another is trained or opened, whatever becomes of the collection."""

    title = "Classify"

    def __init__(self, tab: SteppedTab, source: CollectionChoice, browser: Browser) -> None:
        super().__init__(tab, source, browser)
        self.model: engine.ClassifierModel | None = None
        self.answered: Answered | None = None
        self._trained: Trained | None = None
        self._collection: engine.Collection | None = None
        self._build()

    @property
    def has_work(self) -> bool:
        return bool(self.source.paths or self.answered)

    def open_files(self, paths: list[Path]) -> None:
        """With a model, images that are not sorted into class folders are to be classified."""
        if self.model and not (self.source.paths and any(map(_may_have_classes, paths))):
            self.classify(paths)
        else:
            self.source.open(paths)

    def refresh(self) -> None:
        if self.source.shown is not self._collection:
            self._collection, self._trained, self.answered = self.source.shown, None, None
            self._stop()
            self.pages.show_plane(None, [])
        self._show()

    def use(self, model: engine.ClassifierModel | None) -> None:
        self.model, self.answered, self._trained = model, None, None
        self.pages.show_plane(None, [])
        self._show()

    def open_model(self, path: Path) -> None:
        def done(model: engine.ClassifierModel) -> None:
            self.use(model)
            self.tab.status.show_note(
                f"Opened {path.name}: {model}. Drop what you want classified."
            )

        self.runner.run(partial(kinds.CLASSIFIER.load, path), done)

    def train(self) -> None:
        shown, settings = self.source.shown, self.form.value()

        def job(progress: Progress) -> Iterator[Trained | Answered]:
            yield from tasks.train(shown, settings, progress) if shown else ()

        self.tab.status.show_note("")
        self.runner.stream(job, self._take)

    def classify(self, paths: list[Path]) -> None:
        if not (paths and (model := self.model)):
            return

        def done(answered: Answered) -> None:
            self.answered, found = answered, answered.shown
            self.tab.refresh()
            self.tab.status.report(" ".join(found.notes), found.problems)

        self.runner.run(lambda progress: tasks.classify(model, paths, progress), done)

    def look_at(self, number: int) -> None:
        self.pages.show_answer(self.answered, number)

    def save(self) -> None:
        if model := self.model:
            self.tab.keep(kinds.CLASSIFIER, "classifier", lambda: model)

    def provenance(self) -> Callable[[], Provenance]:
        shown, model = self.answered.shown if self.answered else self.source.shown, self.model
        if not (shown and model) or self.comparing.isVisible():
            return self.comparing.provenance.copy
        return lambda: engine.classifying_provenance(shown, model)

    def _build(self) -> None:
        self.form, self._about = SettingsForm(ClassifySettings), hint()
        self.comparing = Comparing(self.source, self.form.value)
        self.pages = ClassifyPages(self.comparing)
        self.tab.status.watch(self.comparing.runner)
        self.train_button = main_button(
            "Train", "Learn the classes, and test how well.", self.train
        )
        sources = {
            "Images…": lambda: self.classify(dialogs.ask_images(self)),
            "A folder…": lambda: self._classify_one(dialogs.ask_folder(self, "Classify")),
            "A table…": lambda: self._classify_one(dialogs.ask_one(self, "Tables", DATA_SUFFIXES)),
        }
        self.new_button = menu_button("Classify new", "Or drop images on the window.", sources)
        self.table_button = button("Answers…", "Save the answers as CSV.", self._save_answers)
        self.save_button = button("Save model…", "Save the model (Ctrl+S).", self.save)
        self.choices = column(self.form, self._about)
        self.buttons = column(
            self.train_button,
            small_buttons(self.new_button, self.table_button),
            small_buttons(self.open_button("model"), self.save_button),
        )
        column(self.pages.verdict, (self.pages, 1), on=self)
        self.form.changed.connect(self._settings_changed)
        self.pages.plane.chosen.connect(self._point_chosen)
        self.pages.answers.row_chosen.connect(self._answer_chosen)

    def _save_answers(self) -> None:
        self.pages.setCurrentWidget(self.pages.answers)  # what is on show gives the provenance
        table = self.pages.answers.table
        self.export_table("answers.csv", lambda: table)

    def _answer_chosen(self, number: int) -> None:
        if self.answered:
            self.source.view.turn_to(sorted(self.answered.answers)[number])

    def _classify_one(self, path: Path | None) -> None:
        self.classify([path] if path else [])

    def _point_chosen(self, number: int) -> None:
        if self._trained and (not self.answered or self.answered.shown is self.source.shown):
            self.source.view.turn_to(int(self._trained.rows[number]))

    def _stop(self) -> None:
        self.runner.cancel()
        self.comparing.clear()

    def _settings_changed(self) -> None:
        if self.runner.busy or self.model:
            self.tab.status.show_note("The settings changed; press Train to apply them.")
        self._stop()

    def _take(self, result: Trained | Answered) -> None:
        if isinstance(result, Trained):
            shown = self._collection
            self.model, self._trained, self.answered = result.model, result, None
            self.pages.show_plane(result, shown.names if shown else [])
        else:
            self.answered = result
        self._show()
        notes = self._trained.notes if self._trained else []
        self.tab.status.show_note(" ".join(notes))

    def _show(self) -> None:
        answered, model = self.answered, self.model
        self._about.setText(f"The last model knows {len(model.classes)} classes." if model else "")
        for each in (self.train_button, self.comparing.button):
            each.setEnabled(self.source.shown is not None)
        for each in (self.new_button, self.save_button):
            each.setEnabled(model is not None)
        self.table_button.setEnabled(answered is not None)
        self.pages.show_answers(answered, model is not None)
        self.pages.show_answer(None, 0)
        if not answered:
            self.show_collection()
        elif self.active and answered.shown.has_rows:
            self.show_listing(listing := answer_listing(answered.shown, answered.answers))
            self.source.view.turn_to(int(listing.order(-1, False)[0]))
        elif self.active:
            self.show_groups(groups := by_answer(answered))
            self.source.view.turn_to(groups[0][1][0].number)


def _may_have_classes(path: Path) -> bool:
    with suppress(InputError):
        return bool(contents_of(path)[1]) if path.is_dir() else path.suffix.lower() in DATA_SUFFIXES
    return True
