"""Drop a page or draw a digit; check the doubtful ones; export."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from sparsegui.bundled import resource
from sparsegui.digits.model import load_model
from sparsegui.digits.settings import PageSettings
from sparsegui.errors import InputError
from sparsegui.files import MODEL_SUFFIX
from sparsegui.files.folders import contents_of
from sparsegui.files.idx import is_idx
from sparsegui.files.provenance import Provenance, file_source
from sparsegui.gui.forms import SettingsForm
from sparsegui.gui.tabs.digits.chosen_model import ChosenModel
from sparsegui.gui.tabs.digits.draw_step import DrawStep
from sparsegui.gui.tabs.digits.model_step import ModelStep
from sparsegui.gui.tabs.digits.pages_step import PagesStep
from sparsegui.gui.tabs.steps import SteppedTab
from sparsegui.gui.widgets.controls import button
from sparsegui.gui.widgets.layout import column
from sparsegui.gui.widgets.welcome import Welcome
from sparsegui.workflows.project.state import DigitsState

SAMPLE = resource("samples", "digits", "synthetic form.jpg")
WHAT_TO_DROP = "Photos or scans, or a folder of forms. Doubtful digits are marked for you to check."


class DigitsTab(SteppedTab):
    def __init__(self) -> None:
        super().__init__()
        self.model, self.form = ChosenModel(self), SettingsForm(PageSettings)
        shared = self, self.model, self.form.value
        self.pages = PagesStep(*shared)
        self.draw = DrawStep(*shared)
        self.training = ModelStep(*shared)
        self.set_steps([self.pages, self.draw, self.training])
        self.sample_button = button(
            "Try a sample", "A synthetic form.", lambda: self.open_files([SAMPLE])
        )
        browse = self.browse_button()
        draw = button(
            "Draw a digit", "Write with the mouse or a pen.", lambda: self.go_to(self.draw)
        )
        self.arrange(
            column(
                (self.pages.images, 1),
                self.model,
                self.form,
                self.pages.choices,
                (self.draw.choices, 1),
                (self.training.choices, 1),
            ),
            [step.buttons for step in self.steps],
            Welcome("Drop handwritten digits here", WHAT_TO_DROP, browse, self.sample_button, draw),
            column(*((step, 1) for step in self.steps)),
            above=[self.bar],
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
                lambda _: load_model(models[0]), lambda model: self.model.use(models[0].stem, model)
            )
            self.opened.emit(models[:1])
        if any(_holds_examples(path) for path in paths):
            self.go_to(self.training)
            self.training.open_examples(paths)
        elif paths:
            self.go_to(self.pages)
            self.pages.images.add(paths)

    def unsaved(self) -> list[str]:
        model = [f"the digit model “{self.model.name}”"] * self.model.unsaved
        pages = self.pages.review.unsaved
        corrections = (
            [f"the corrections to {pages[0]}" + " and others" * (len(pages) > 1)] if pages else []
        )
        return model + corrections

    def running(self) -> list[str]:
        return ["an export"] * self.pages.batch.exporting

    def state(self) -> DigitsState:
        pages, review = self.pages, self.pages.review
        return DigitsState(
            pages.images.frames,
            self.form.value(),
            self.model.own,
            self.model.name,
            pages.region,
            {frame: each for frame, each in review.readings.items() if each.touched},
            set(review.stale),
            self.training.example_paths,
            pages.images.list.currentRow(),
            self.bar.currentIndex(),
        )

    def restore(self, state: DigitsState) -> None:
        pages = self.pages
        pages.region = state.region
        if state.region:
            pages.region_choice.switch_on()
        self.form.set_value(state.settings)
        self.model.use(state.model_name, state.model, unsaved=state.model is not None)
        pages.review.readings, pages.review.stale = dict(state.readings), set(state.stale)
        if state.frames:
            pages.images.set_frames(state.frames)
            pages.images.list.setCurrentRow(state.row)
        self.training.example_paths = state.examples
        self.training.open_examples(state.examples)
        self.bar.setCurrentIndex(state.step)

    def provenance(self) -> Callable[[], Provenance]:
        page, examples = self.pages.frame, self.training.examples
        made = self.pages.provenance([page] if page and self.pages.active else [])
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
