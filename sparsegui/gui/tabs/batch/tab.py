"""Drop a folder, check the list, press Run."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QTimer, QUrl
from PySide6.QtGui import QColor, QDesktopServices, QShowEvent

from sparsegui import engine
from sparsegui.analysis.metallography.adjustment import microns_in
from sparsegui.files.provenance import Provenance, provenance_of
from sparsegui.gui.jobs import JobRunner
from sparsegui.gui.tabs.base import BatchOffer, Host, Tab
from sparsegui.gui.tabs.batch.choices import Choices
from sparsegui.gui.tabs.batch.preview import Preview
from sparsegui.gui.tabs.state import kept, kept_form, restore, state_of
from sparsegui.gui.tabs.table import TABS
from sparsegui.gui.widgets.confusion_view import WRONG
from sparsegui.gui.widgets.controls import button, headline, main_button
from sparsegui.gui.widgets.image_view import MARK
from sparsegui.gui.widgets.layout import column, splitter
from sparsegui.gui.widgets.status import first_of
from sparsegui.gui.widgets.table_view import Index, Role, TableModel, TableView
from sparsegui.progress import Progress
from sparsegui.workflows.batch.items import Outcome, Plan, summary_table, tally
from sparsegui.workflows.batch.jobs import JOBS, SUMMARY, BatchSettings
from sparsegui.workflows.batch.splitting import SplitSettings
from sparsegui.workflows.project import ResultsFolder

REDRAW = 300  # ms
WHAT_TO_DROP = (
    "Then choose the job on the left. To fuse, it may be a camera's card, or hold a sub-folder or "
    "a file for each stack, or pairs named like x_A and x_B."
)


class _TroubleShaded(TableModel):
    outcomes: Sequence[Outcome] = ()

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        outcome = self.outcomes[index.row()]
        if role == Role.BackgroundRole and (outcome.status == "failed" or outcome.item.doubt):
            return QColor(*(WRONG if outcome.status == "failed" else MARK), 60)
        return super().data(index, role)


@dataclass(frozen=True)
class BatchState:
    """It has no cluster's address: opening someone's project must not send work anywhere."""

    job: str = kept("choices.job", "set_job")
    pixel_size: str = kept("choices.pixel_size.text", "setText")
    settings: BatchSettings = kept_form("choices.form")
    split: SplitSettings = kept_form("choices.split_form")
    output: ResultsFolder | None = kept("choices.output.path", "choose")
    folders: list[Path] = kept("choices.folders", "set_folders")


class BatchTab(Tab):
    State = BatchState

    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self.outcomes: list[Outcome] = []
        self.planner, self.runner, self.choices = JobRunner(self), JobRunner(self), Choices()
        self._plan_shown, self._rows, self.preview = Plan(()), _TroubleShaded(), Preview()
        self.table, self.headline = TableView("Batch", self._rows), headline()
        self.table.setSelectionBehavior(TableView.SelectionBehavior.SelectRows)
        self.table.setSelectionMode(TableView.SelectionMode.SingleSelection)
        self.table.selectionModel().currentRowChanged.connect(self._preview)
        work = splitter((self.table, 1), (self.preview, 2), upright=True)
        self.run_button = main_button("Run", "Do all that is not done yet.", self.run)
        self.show_button = button(
            "Show the results", "Open their folder.", self._show_folder, "folder-open"
        )
        browse = button("Open folder…", "Choose a folder.", self.choices.first.button.click)
        self.arrange(
            self.choices,
            [self.run_button, self.show_button],
            self.welcome("Drop a folder here", WHAT_TO_DROP, "Four synthetic pairs.", browse),
            column(self.headline, (work, 1)),
        )
        self._redraw = QTimer(self, interval=REDRAW, singleShot=True)
        self._redraw.timeout.connect(self._show)
        for runner in (self.planner, self.runner):
            self.status.watch(runner)
            runner.busy_changed.connect(self._show)
        self.choices.inputs_changed.connect(lambda: self._plan())
        self.choices.job_box.currentIndexChanged.connect(self._show_settings)
        self.choices.tab_asked.connect(host.go_to)
        self._show()

    def open_files(self, paths: list[Path]) -> None:
        """Files stand for their folder."""
        folders = list(dict.fromkeys(path if path.is_dir() else path.parent for path in paths))
        if self.runner.busy:
            self.status.show_error("A batch is running; wait for it, or cancel it.")
        elif len(folders) > JOBS[self.choices.job].folders:
            self.status.show_error("Drop one folder, such as their parent; fusion also takes two.")
        elif folders:
            self.choices.set_folders(folders)

    def try_sample(self) -> None:
        def show(folder: Path) -> None:
            restore(
                self, {"job": "fuse", "split": SplitSettings(), "output": None, "folders": [folder]}
            )
            self._plan(then=self.run)

        self.planner.run(lambda _: engine.write_sample_pairs(self.host.scratch), show)

    def run(self) -> None:
        if not (self.choices.split_form.isHidden() or self.settings_in(self.choices.split_form)):
            return
        self._show_settings()
        offer, batch, split = self._offer(), state_of(self), self.choices.split
        folder, scheduler = self.choices.destination, self.choices.scheduler.text().strip()

        def job(progress: Progress) -> Iterator[Plan | tuple[int, Outcome]]:
            size = batch.pixel_size.strip() if JOBS[batch.job].takes_pixel_size else ""
            recipe = offer.recipe(microns_in(size) if size else None, progress)
            plan = JOBS[batch.job].plan(batch.folders, split, progress)  # it may have grown
            yield plan
            yield from engine.run_batch(recipe, plan, folder, batch.settings, scheduler, progress)

        def take(result: Plan | tuple[int, Outcome]) -> None:
            if isinstance(result, Plan):
                self._take(result)
            else:
                self.outcomes[result[0]] = result[1]
            if not self._redraw.isActive():
                self._redraw.start()

        self.status.show_note(f"Saving into {folder}.")
        self.runner.stream(job, take, lambda: self._report(f"The summary is {folder / SUMMARY}."))

    def save(self) -> None:
        self.status.show_note("A batch saves its results and its summary as it runs.")

    def running(self) -> dict[str, object]:
        return {"the batch": self.runner.busy}

    def provenance(self) -> Callable[[], Provenance]:
        sources, job = [each for done in self.outcomes for each in done.sources], self.choices.job
        settings = next((done.settings for done in self.outcomes if done.settings), {})
        settings = {**settings, **self._plan_shown.settings}
        return lambda: provenance_of(f"batch {job}", settings, sources)

    def showEvent(self, event: QShowEvent) -> None:
        self._show_settings()

    def _plan(self, then: Callable[[], object] = lambda: None) -> None:
        folders = self.choices.folders

        def show(plan: Plan) -> None:
            self._take(plan)
            self._show()
            folder = self.choices.destination
            again = " Any that are there already will be skipped." if folder.is_dir() else ""
            self._report(f"Check the list, then press Run. Results go to {folder}.{again}")
            then()

        self._take(Plan(()))
        self.planner.cancel()
        self.status.show_note("")
        self._show()
        if folders:
            with self.status.reporting():
                plan = partial(JOBS[self.choices.job].plan, folders, self.choices.split)
                self.planner.run(plan, show)

    def _take(self, plan: Plan) -> None:
        self._plan_shown, self.outcomes = plan, [Outcome.before(item) for item in plan.items]

    def _report(self, text: str) -> None:
        text = f"{self._plan_shown.description} {text}".strip()
        if problems := [each.short_note for each in self.outcomes if each.status == "failed"]:
            self.status.show_error(f"{text} {first_of(problems, 'are named in the list')}")
        else:
            self.status.show_note(text)

    def _show(self) -> None:
        busy, chosen = self.runner.busy, bool(self.choices.folders)
        self.show_work(chosen)
        self.choices.setEnabled(not busy)
        self.run_button.setEnabled(chosen and not busy and not self.planner.busy)
        self.show_button.setEnabled(chosen and self.choices.destination.is_dir())
        self.headline.setText(tally(self.outcomes) if self.outcomes else " ")
        self._show_rows()

    def _show_rows(self) -> None:
        """The chosen row and the part in sight stay while a run fills the table."""
        bars = self.table.horizontalScrollBar(), self.table.verticalScrollBar()
        row, scrolled = self.table.currentIndex().row(), [bar.value() for bar in bars]
        self._rows.outcomes = list(self.outcomes)
        self.table.show_table(summary_table(self.outcomes, brief=True))
        self.table.selectRow(row if 0 <= row < len(self.outcomes) else 0)
        for bar, value in zip(bars, scrolled, strict=True):
            bar.setValue(value)
        self._preview()

    def _preview(self) -> None:
        row, outcomes = self.table.currentIndex().row(), self._rows.outcomes
        if 0 <= row < len(outcomes) and self.choices.folders:
            self.preview.show_outcome(outcomes[row], self.choices.destination)
        else:
            self.preview.clear()

    def _offer(self) -> BatchOffer:
        return self.host.tab_of(JOBS[self.choices.job].tab).batch_offer(self.choices.job)

    def _show_settings(self) -> None:
        if not self.runner.busy:
            title = TABS[JOBS[self.choices.job].tab].title
            words = self._offer().words or ["The default settings"]
            self.choices.settings_text.setText("\n".join([f"As set in the {title} tab:", *words]))

    def _show_folder(self) -> None:
        QDesktopServices.openUrl(QUrl.fromLocalFile(self.choices.destination))
