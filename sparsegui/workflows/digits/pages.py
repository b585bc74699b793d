"""Reading the numbers on a page, from its file or its pixels."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from sparsegui.analysis.digits.form.reader import read_field, read_form, template_of
from sparsegui.analysis.digits.form.template import Template
from sparsegui.analysis.digits.page.levels import page_levels
from sparsegui.analysis.digits.table.cells import Readers
from sparsegui.analysis.digits.table.grid import Cell
from sparsegui.analysis.digits.table.reader import read_page
from sparsegui.analysis.digits.table.reading import Reading
from sparsegui.arrays import Array
from sparsegui.errors import InputError
from sparsegui.files.images.reader import ImageRef, frame_source
from sparsegui.lazy import deferred
from sparsegui.progress import Progress, span
from sparsegui.saved.kinds import bundled_digit_model
from sparsegui.workflows.digits.choices import PageChoices

_classifier_for = deferred("sparsegui.workflows.digits.classifiers:classifier_for")


def read_frame(frame: ImageRef, choices: PageChoices, progress: Progress) -> Reading:
    progress(0, "Opening")
    image = frame.refreshed().read()
    pixels, source, picture = image.with_alpha(), frame_source(frame), frame.identify(image)
    del image
    return replace(
        read_pixels(pixels, choices, frame.name, progress), source=source, picture=picture
    )


def read_pixels(pixels: Array, choices: PageChoices, name: str, progress: Progress) -> Reading:
    with _readers(choices, progress) as readers:
        levels = page_levels(pixels, name)
        try:
            if choices.template:
                return read_form(levels, choices.template, readers, progress)
            region = choices.region.on(levels.shape) if choices.region else None
            return read_page(levels, readers, region, progress)
        except InputError as error:
            raise InputError(f"{name}: {error}") from None


def read_box(
    frame: ImageRef, to_upright: Array, box: Array, choices: PageChoices, progress: Progress
) -> Cell:
    """Read one cell. `box` is x, y, x, y on the upright page."""
    with _readers(choices, progress) as readers:
        return read_field(_levels(frame), to_upright, box, readers, progress)


def new_template(frame: ImageRef, progress: Progress) -> Template:
    upright = read_frame(frame, PageChoices(), progress).to_upright
    return template_of(_levels(frame), upright)


def _levels(frame: ImageRef) -> Array:
    return page_levels(frame.read().with_alpha(), frame.name)


@contextmanager
def _readers(choices: PageChoices, progress: Progress) -> Iterator[Readers]:
    """The classifier is made ready while the page is searched."""
    model, waiting = choices.model, span(progress, 0, 0)
    own = model.added if model.about == bundled_digit_model().about else len(model.labels)

    def prepare() -> Any:
        classifier = _classifier_for(model, choices.settings.method, waiting)
        classifier.classify(model.glyphs[:1])  # loads its kernels
        return classifier

    with ThreadPoolExecutor(1) as pool:
        yield Readers(pool.submit(prepare).result, own, choices.settings.separators)
