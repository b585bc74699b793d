"""Tables of handwritten numbers, as `sparsegui digits table` reads them."""

from sparsegui.analysis.digits.settings import PageSettings
from sparsegui.analysis.digits.table.grid import Grid
from sparsegui.api.pictures import ImageLike, PathLike, opened, path_of
from sparsegui.progress import Progress, silent
from sparsegui.saved import kinds
from sparsegui.workflows.digits.choices import PageChoices, open_template
from sparsegui.workflows.digits.pages import read_pixels


def read_table(
    image: ImageLike,
    *,
    template: PathLike | None = None,
    model: PathLike | None = None,
    separators: bool = True,
    progress: Progress = silent,
) -> list[Grid]:
    """The tables of numbers on a photo or scan, the largest first.

    The page is a file, an `Image`, or an H×W or H×W×C array. With the path of a form's `template`,
    they are its fields and tables, in its order. `model` is the path of a digit model. Without
    `separators`, points, commas and signs are dropped.
    """
    choices = PageChoices(
        None if model is None else kinds.DIGIT_MODEL.load(path_of(model, "a digit model")),
        PageSettings(separators=separators),
        template=None if template is None else open_template(path_of(template, "a template")),
    )
    page, name = opened(image)
    reading = read_pixels(page.with_alpha(), choices, name, progress)
    return list(reading.tables) if reading.form else reading.largest_first()
