"""Drop a page or draw a digit; check the doubtful ones; export."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from sparsegui import engine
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
from sparsegui.gui.tabs.digits.model_step import ModelStep
from sparsegui.gui.tabs.digits.pages_step import PagesStep
from sparsegui.gui.tabs.digits.review import Correction
from sparsegui.gui.tabs.state import kept, kept_form, kept_row, kept_step
from sparsegui.gui.tabs.steps import SteppedTab
from sparsegui.gui.widgets.controls import button
from sparsegui.gui.widgets.layout import column
from sparsegui.names import first_and_more
from sparsegui.saved import kinds
from sparsegui.saved.kinds import MODEL_SUFFIX

SAMPLE = resource("samples", "digits", "synthetic form.jpg")
WHAT_TO_DROP = "Photos or scans, or a folder of forms. Doubtful digits are marked for you to check."


@dataclass(frozen=True)
class DigitsState:
    """No `model` is the bundled one. `stale` pages were corrected under other settings."""

    region: Region | None = kept("pages.region", "set_region")
    settings: PageSettings = kept_form("form")
    model: tuple[str, DigitModel] | None = kept("model.named", "restore")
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
        self.pages, self.draw = PagesStep(*shared), DrawStep(*shared)
        self.training = ModelStep(*shared)
        self.set_steps([self.pages, self.draw, self.training])
        draw = button(
            "Draw a digit", "Write with the mouse or a pen.", lambda: self.go_to(self.draw)
        )
        common = (self.pages.images, 1), self.model, self.form, self.pages.choices
        openers, sample = (self.browse_button(), draw), "A synthetic form."
        self.arrange_steps(
            column(*common, (self.draw.choices, 1), (self.training.choices, 1)),
            self.welcome("Drop handwritten digits here", WHAT_TO_DROP, sample, *openers),
        )
        self.follow(self.pages.images)
        self.model.changed.connect(self.refresh)
        self.form.changed.connect(self.refresh)
        self.refresh()

    def open_files(self, paths: list[Path]) -> None:
        models = [path for path in paths if path.suffix.lower() == MODEL_SUFFIX]
        paths = [path for path in paths if path not in models]
        if models and self.model.may_replace():
            self.training.trainer.run(
                lambda _: kinds.DIGIT_MODEL.load(models[0]),
                lambda model: self.model.use(models[0].stem, model),
            )
            self.opened.emit(models[:1])
        if any(_holds_examples(path) for path in paths):
            self.go_to(self.training)
            self.training.open_examples(paths)
        elif paths:
            self.go_to(self.pages)
            self.pages.images.add(paths)

    def unsaved(self) -> dict[str, object]:
        review = self.pages.review
        return {
            f"the digit model “{self.model.name}”": self.model.unsaved,
            f"the corrections to {first_and_more(review.unsaved)}": review.unsaved,
            "the region": self.pages.region and not review.exported,
        }

    def batch_offer(self, job: str) -> BatchOffer:
        model, settings, region = self.model.load, self.form.value(), self.pages.region
        words = [f"Model: {self.model.name}", *settings.changes()]
        words += ["Only the region"] if region else []
        return BatchOffer(words, lambda *_: engine.DigitsRecipe(model(), settings, region))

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
        self.show_work(not self.pages.active or bool(self.pages.images.frames))


def _holds_examples(path: Path) -> bool:
    """A folder of forms has pictures of its own."""
    with suppress(InputError):
        return is_idx(path) or (path.is_dir() and not contents_of(path)[0] and any(path.iterdir()))
    return False
