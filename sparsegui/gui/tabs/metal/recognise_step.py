"""Naming each micrograph's microstructure, with the evidence."""

from collections.abc import Iterator

from sparsegui import engine
from sparsegui.analysis.metallography.recognition.library import Library
from sparsegui.analysis.metallography.recognition.recognition import Recognition, answer_table
from sparsegui.analysis.metallography.settings import RecognitionSettings
from sparsegui.descriptors.pretrained.weights import has_weights
from sparsegui.gui import dialogs
from sparsegui.gui.forms import SettingsForm
from sparsegui.gui.pdf import write_pdf
from sparsegui.gui.shelf import ShelfEntry
from sparsegui.gui.tabs.base import BatchOffer
from sparsegui.gui.tabs.metal import recognition_tasks as tasks
from sparsegui.gui.tabs.metal.library_step import LibraryStep
from sparsegui.gui.tabs.metal.recognition_tasks import ExplainedField
from sparsegui.gui.tabs.metal.references import thumbnail_of
from sparsegui.gui.tabs.metal.stage import Stage
from sparsegui.gui.tabs.metal.step import MetalStep
from sparsegui.gui.tabs.steps import SteppedTab
from sparsegui.gui.widgets.controls import button, heading, headline, hint, label, main_button
from sparsegui.gui.widgets.decision_plots import CoefficientBars, ResidualBars
from sparsegui.gui.widgets.gallery import Gallery
from sparsegui.gui.widgets.layout import Pages, column, row, scrolling, small_buttons, splitter
from sparsegui.gui.widgets.polar_plot import PolarPlot
from sparsegui.gui.widgets.table_view import TableView
from sparsegui.gui.widgets.tile_rows import Tile, TileRow, TileRows
from sparsegui.progress import Progress
from sparsegui.saved.kinds import starter_library
from sparsegui.sparse.dictionary import Dictionary
from sparsegui.workflows.metal.fields import Field

ABOUT_WEIGHTS = {
    "best": "Angles count from the strongest direction at each spot. The circle is a weight of 1.",
    "paper": "Angles count clockwise from the horizontal. The circle is a weight of 1.",
}


class RecogniseStep(MetalStep):
    title = "Recognise"

    def __init__(
        self,
        tab: SteppedTab,
        stage: Stage,
        libraries: LibraryStep,
        form: SettingsForm[RecognitionSettings],
    ) -> None:
        super().__init__(tab, stage)
        self.libraries, self.form = libraries, form
        self.answers: dict[Field, Recognition] = {}
        self._used: tuple[Library | None, RecognitionSettings] = None, form.value()
        self._listed: list[Field] = []
        self.batch = self.watched_runner()
        self._build()
        libraries.changed.connect(self.refresh)
        form.changed.connect(self.refresh)

    def refresh(self) -> None:
        basis = self.libraries.library, self.form.value()
        if self.is_outdated((basis, has_weights())):
            self._used, self.answers = basis, {}
            self.batch.cancel()
        self.runner.cancel()
        self._library_name.setText(f"Library: {self.libraries.name}")
        self._show(None)
        self.buttons.setEnabled(bool(self.stage.fields))
        if self.active and (field := self.stage.field):
            self.runner.run(lambda progress: tasks.explain(field, *basis, progress), self._show)

    def recognise_all(self) -> None:
        fields, (library, settings), problems = self.stage.fields, self._used, list[str]()

        def job(progress: Progress) -> Iterator[tuple[Field, Recognition]]:
            used = library or starter_library()
            return engine.recognise_fields(fields, used, settings, progress, problems)

        def take(answer: tuple[Field, Recognition]) -> None:
            self.answers[answer[0]] = answer[1]
            self._show_table()

        if not self.runner.busy:
            self.refresh()
        self.pages.setCurrentWidget(self.table)
        self.tab.status.show_note("")
        self.batch.stream(job, take, lambda: self.tab.status.report("", problems))

    def save(self) -> None:
        self._export("table", "microstructures.csv", dialogs.TABLE_FORMATS)

    def report(self) -> None:
        self._export("report", "microstructures.pdf", dialogs.REPORT_FORMATS)

    def batch_offer(self) -> BatchOffer:
        (library, settings), adjustments = self._used, self.adjustments()
        return BatchOffer(
            [f"Library: {self.libraries.name}", *settings.changes()],
            lambda size, _: engine.RecogniseRecipe(
                library or starter_library(), settings, adjustments(size)
            ),
        )

    def _export(self, kind: str, name: str, formats: dict[str, str]) -> None:
        def write(progress: Progress, problems: list[str]) -> None:
            used = library or starter_library()
            exporting = {kind: path}, write_pdf, progress, problems
            engine.export_answers(fields, used, settings, *exporting)

        fields, (library, settings) = self.stage.fields, self._used
        if fields and (path := dialogs.ask_save_path(self, "Export", name, formats)):
            self.export(path, write)

    def inspect_dictionary(self) -> None:
        def show(filters: Dictionary) -> None:
            entry = ShelfEntry.of("Metallography: Gabor filters", filters)
            self.tab.inspection_asked.emit(entry, frame)

        if self.stage.field and not self.exporter.busy:
            frame = self.stage.field.frame
            self.exporter.run(lambda _: tasks.filter_bank(), show)

    def _build(self) -> None:
        self.view, self.headline = self.stage.new_view("Micrograph"), headline()
        self.directions = TileRows("Direction responses", 52)
        self.residuals, self.coefficients = ResidualBars(), CoefficientBars("Reference")
        self.weights = PolarPlot("Directions")
        self.nearest = Gallery("Nearest references", 76)
        self.nearest.setWrapping(False)
        self.nearest.setFixedHeight(self.nearest.minimumHeight() + 14)
        self.table, self._library_name = TableView("Microstructures"), label(wrap=True)
        self.table.setSelectionBehavior(TableView.SelectionBehavior.SelectRows)
        self.table.row_chosen.connect(lambda row: self.stage.turn_to(self._listed[row].key))
        plots = row((self.coefficients, 3), (self.weights, 2))
        plots.setMinimumHeight(130)
        nearest = heading("Most alike in the library"), self.nearest
        evidence = column((self.residuals, 1), (plots, 1), *nearest)
        self.pages = Pages({"Evidence": scrolling(evidence), "All images": self.table})
        self.inspect_button = button(
            "Inspect dictionary",
            "Open the striped patterns (Gabor filters) that find the directions.",
            self.inspect_dictionary,
        )
        self.pages.setCornerWidget(self.inspect_button)
        responses = scrolling(self.directions, "Responses by direction")
        responses.setFixedHeight(self.directions.row_height() + 16)
        self.used = hint()
        picture = column(self.headline, self.used, (self.view, 1), responses)
        column(splitter((picture, 5), (self.pages, 4)), on=self)
        self.all_button = main_button(
            "Recognise all", "Recognise every listed image.", self.recognise_all
        )
        self.csv_button = button(
            "Table…", "Save every image's answer in a table (Ctrl+S).", self.save
        )
        self.report_button = button("Report…", "Save a PDF of every image's answer.", self.report)
        self.choices = column(self._library_name, self.form, self.tab.fetch_button())
        self.buttons = column(self.all_button, small_buttons(self.csv_button, self.report_button))

    def _show(self, explained: ExplainedField | None) -> None:
        found = explained.recognition if explained else None
        decision, classes = (found.decision, found.classes) if found else (None, ())
        for plot in (self.residuals, self.coefficients):
            plot.show_decision(decision, classes)
        self.weights.show_weights(found.weights if found else None)
        self.weights.setToolTip(ABOUT_WEIGHTS[self._used[1].method])
        nearest = found.nearest if found else []
        self.nearest.show_thumbnails([thumbnail_of(at, classes, at.label) for at, _ in nearest])
        self.headline.setText(found.headline if found else " ")
        rows, words = (
            [],
            [f"By {explained.recognition.used}.", *explained.notes] if explained else [],
        )
        self.used.setText(" ".join(words) or " ")
        if explained:
            self.answers[explained.field] = explained.recognition
            tiles = [Tile(at, f"{22.5 * n:g}°", 1) for n, at in enumerate(explained.responses)]
            rows = [TileRow("Lines and edges, by their direction", tiles)]
        self.directions.show_rows(rows)
        self._show_table()

    def _show_table(self) -> None:
        self._listed = [field for field in self.stage.fields if field in self.answers]
        self.table.show_table(answer_table((at.name, self.answers[at]) for at in self._listed))
