"""What is done with all the pages at once: reading, exporting, and learning from corrections."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from sparsegui import engine
from sparsegui.analysis.digits.model import DigitModel
from sparsegui.analysis.digits.table.reading import Reading
from sparsegui.files.images.reader import ImageRef
from sparsegui.files.provenance import Provenance
from sparsegui.gui import dialogs
from sparsegui.gui.tabs.digits.chosen_model import ChosenModel
from sparsegui.gui.tabs.digits.review import Review
from sparsegui.gui.tabs.steps import Step
from sparsegui.gui.widgets.status import first_of
from sparsegui.names import first_and_more
from sparsegui.progress import Progress
from sparsegui.workflows.digits.exports import Readings


class PageBatch:
    """`reader` gives the function that reads a page. `show` is called as readings arrive."""

    def __init__(
        self,
        step: Step,
        review: Review,
        model: ChosenModel,
        reader: Callable[[], Callable[[ImageRef, Progress], Reading]],
        show: Callable[[], object],
        provenance: Callable[[Sequence[ImageRef]], Callable[[], Provenance]],
    ) -> None:
        self._tab, self._review, self._model = step.tab, review, model
        self._reader, self._show, self._provenance = reader, show, provenance
        self._frames: list[ImageRef] = []
        self._then: Callable[[list[str]], object] | None = None
        self.runner, self.learner = step.watched_runner(), step.watched_runner()

    @property
    def exporting(self) -> bool:
        return self.runner.busy and self._then is not None

    def outdate(self, frames: list[ImageRef]) -> None:
        """Pages that were read together are read again together."""
        if frames and (self.runner.busy or frames == self._frames):
            self.read(frames)
        else:
            self.runner.cancel()

    def read(
        self, frames: list[ImageRef], then: Callable[[list[str]], object] | None = None
    ) -> None:
        """`then` gets a sentence for each page that could not be read. An export waits on."""
        then = then or (self._then if self.runner.busy else None)
        self._frames, self._then, read, problems = frames, then, self._reader(), list[str]()

        def take(result: tuple[ImageRef, Reading]) -> None:
            if self._review.readings.get(result[0]) is not result[1]:
                self._review.settle(*result)
                self._show()

        self._tab.status.show_note("")
        end = partial(then or self._report, problems)
        self.runner.stream(lambda part: engine.each_of(frames, read, part, problems), take, end)

    def _report(self, problems: list[str]) -> None:
        if problems:
            self._tab.status.show_error(first_of(problems, "could not be read"))

    def export(
        self,
        frames: list[ImageRef],
        name: str,
        formats: Mapping[str, str],
        save: Callable[[Path, Readings, Provenance], None],
    ) -> None:
        """Pages that have not been read are read first."""
        if self._tab.saver.busy or self.exporting or not frames:
            return
        if not (path := dialogs.ask_save_path(self._tab, "Export", name, formats)):
            return

        def write(problems: list[str]) -> None:
            known = self._review.readings
            readings = {frame: known[frame] for frame in frames if frame in known}
            unchecked = sum(len(each.open) for each in readings.values())
            notes = [f"{unchecked} of the numbers are flagged and unchecked."] if unchecked else []
            if replaced := [at.name for at in readings if self._review.held_back_from(at)]:
                notes.append(
                    f"Changed since they were corrected, and read anew: {first_and_more(replaced)}."
                )
            if stale := [frame.name for frame in readings if frame in self._review.stale]:
                notes.append(
                    f"{len(stale)} of the pages, such as {stale[0]}, were corrected under other "
                    "settings or in another version of the file, and are saved as they were."
                )
            notes += [f"Left out {first_of(problems, 'were left out')}"] if problems else []
            provenance = self._provenance(list(readings))
            by_hand = [frame.name for frame, each in readings.items() if each.touched]

            def job() -> list[str]:
                made = provenance() | {"corrected": by_hand, "read_with_other_settings": stale}
                save(path, readings, made)
                return notes

            self._tab.write(path, job, lambda: self._review.exported.update(readings.values()))

        self.read(frames, write)

    def learn(self, frames: list[ImageRef]) -> None:
        (glyphs, labels), model = zip(*self._review.lessons(frames), strict=True), self._model.load

        def done(larger: DigitModel) -> None:
            if self._model.load is not model:  # another was opened meanwhile
                return
            self._model.enlarge(larger)
            self._tab.status.show_note(
                f"The model has learned {len(labels)} of your digits. Save it to keep them."
            )

        self.learner.run(lambda _: model().with_examples(np.array(glyphs), np.array(labels)), done)
