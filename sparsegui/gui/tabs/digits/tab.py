"""Drop a page or draw a digit; check the doubtful ones; export."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from sparsegui import engine
from sparsegui.analysis.digits.form.template import Template
from sparsegui.analysis.digits.model import DigitModel
from sparsegui.analysis.digits.page.region import Region
from sparsegui.analysis.digits.settings import PageSettings
from sparsegui.bundled import resource
from sparsegui.errors import InputError
from sparsegui.files.folders import contents_of
from sparsegui.files.idx import is_idx
from sparsegui.files.images.reader import ImageRef
from sparsegui.files.provenance import Provenance, file_source
from sparsegui.gui.forms import SettingsForm
from sparsegui.gui.tabs.base import BatchOffer, Host
from sparsegui.gui.tabs.digits.chosen_model import ChosenModel
from sparsegui.gui.tabs.digits.draw_step import DrawStep
from sparsegui.gui.tabs.digits.form_step import FormStep
from sparsegui.gui.tabs.digits.model_step import ModelStep
from sparsegui.gui.tabs.digits.pages_step import PagesStep
from sparsegui.gui.tabs.digits.review import Correction
from sparsegui.gui.tabs.state import kept, kept_form, kept_row, kept_step
from sparsegui.gui.tabs.steps import SteppedTab
from sparsegui.gui.widgets.controls import button
from sparsegui.gui.widgets.layout import column
from sparsegui.names import first_and_more
from sparsegui.saved import kinds
from sparsegui.saved.container import kind_of
from sparsegui.saved.kinds import MODEL_SUFFIX
from sparsegui.workflows.digits.choices import PageChoices

SAMPLE = resource("samples", "tables", "synthetic table.jpg")
WHAT_TO_DROP = (
    "Photos, scans or PDFs of handwritten numbers. Doubtful ones are marked for you to check."
)


@dataclass(frozen=True)
class DigitsState:
    """No `model` is the bundled one. `stale` pages were corrected under other settings."""

    region: Region | None = kept("pages.region", "set_region")
    settings: PageSettings = kept_form("form")
    model: tuple[str, DigitModel] | None = kept("model.named", "restore")
    template: tuple[str, Template] | None = kept("marking.named", "restore")
    images: list[ImageRef] = kept("pages.images.frames", "set_frames")
    row: int = kept_row("pages.images")
    corrections: set[Correction] = kept("pages.corrections")
    stale: frozenset[ImageRef] = kept("pages.review.stale")
    examples: list[Path] = kept("training.example_paths", "reopen")
    step: int = kept_step()


class DigitsTab(SteppedTab):
    State = DigitsState

    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self.model, self.form = ChosenModel(self), SettingsForm(PageSettings)
        shared = self, self.model, self.form
        self.pages = PagesStep(self, self.model, self.page_choices)
        self.marking = FormStep(self, self.pages)
        self.draw, self.training = DrawStep(*shared), ModelStep(*shared)
        self.set_steps([self.pages, self.marking, self.draw, self.training])
        draw = button(
            "Draw a digit",
            "Write with the mouse or a pen.",
            lambda: self.go_to(self.draw),
            "pencil-line",
        )
        common = (
            (self.pages.images, 100),
            self.marking.state,
            self.model,
            self.form,
            self.pages.choices,
        )
        openers, sample = (self.browse_button(), draw), "A synthetic table."
        self.arrange_steps(
            column(*common, *(step.choices for step in self.steps[1:]), None),
            self.welcome("Drop tables or forms here", WHAT_TO_DROP, sample, *openers),
        )
        self.follow(self.pages.images)
        self.model.changed.connect(self.refresh)
        self.form.changed.connect(self.refresh)
        self.refresh()

    def open_files(self, paths: list[Path]) -> None:
        models = [path for path in paths if path.suffix.lower() == MODEL_SUFFIX]
        paths = [path for path in paths if path not in models]
        for path in models:
            with self.status.reporting():
                self._open_saved(path)
        if any(_holds_examples(path) for path in paths):
            self.go_to(self.training)
            self.training.open_examples(paths)
        elif paths:
            self.go_to(self.pages)
            self.pages.images.add(paths)

    def page_choices(self) -> PageChoices:
        template = self.marking.in_use
        region = None if template else self.pages.region
        return PageChoices(self.model.own, self.form.value(), region, template)

    def unsaved(self) -> dict[str, object]:
        review = self.pages.review
        return {
            f"the digit model “{self.model.name}”": self.model.unsaved,
            f"the corrections to {first_and_more(review.unsaved)}": review.unsaved,
            f"the template “{self.marking.name}”": self.marking.unsaved and self.marking.in_use,
            "the region": self.pages.region and not review.exported,
        }

    def batch_offer(self, job: str) -> BatchOffer:
        choices = self.page_choices()
        words = [f"Model: {self.model.name}", *choices.settings.changes()]
        words += ["Only the region"] if choices.region else []
        words += [f"Template: {self.marking.name}"] if choices.template else []
        return BatchOffer(
            words,
            lambda *_: (engine.TablesRecipe if job == "tables" else engine.DigitsRecipe)(choices),
        )

    def try_sample(self) -> None:
        self.open_files([SAMPLE])

    def running(self) -> dict[str, object]:
        return {"an export": self.pages.batch.exporting}

    def provenance(self) -> Callable[[], Provenance]:
        page, examples = self.pages.frame, self.training.examples
        made = self.pages.provenance_of([page] if page and self.pages.active else [])
        if examples and self.training.active:
            return lambda: made() | {"sources": [*map(file_source, examples.files)]}
        return made

    def refresh(self) -> None:
        super().refresh()
        for part in (self.pages.images, self.form.editors["separators"]):
            part.setVisible(self.pages.active)
        for part in (self.model, self.form):
            part.setVisible(not self.marking.active)
        if self.marking.active:
            self.show_work(self.marking.template is not None, self.marking.welcome)
        elif self.training.active:
            self.show_work(self.training.examples is not None, self.training.welcome)
        else:
            self.show_work(self.draw.active or bool(self.pages.images.frames))

    def _open_saved(self, path: Path) -> None:
        if kind_of(path) == kinds.TEMPLATE.name:
            self.marking.open(path)
            if not self.pages.images.frames:
                self.go_to(self.marking)
        elif self.model.may_replace():
            self.training.trainer.run(
                lambda _: kinds.DIGIT_MODEL.load(path), partial(self.model.use, path.stem)
            )
        self.opened.emit([path])


def _holds_examples(path: Path) -> bool:
    """A folder of forms has pictures of its own."""
    with suppress(InputError):
        return is_idx(path) or (path.is_dir() and not contents_of(path)[0] and any(path.iterdir()))
    return False
