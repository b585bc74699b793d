"""Tables from pictures to spreadsheets."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from sparsegui.analysis.digits.page.levels import page_levels
from sparsegui.analysis.digits.table.grid import Grid
from sparsegui.analysis.digits.table.tables import read_tables
from sparsegui.errors import InputError
from sparsegui.files.images.reader import ImageRef, frame_source
from sparsegui.files.provenance import provenance_of
from sparsegui.files.tables import save_sheets
from sparsegui.progress import Progress, silent
from sparsegui.tables import Written


def read_table(array: ArrayLike, *, progress: Progress = silent) -> list[Grid]:
    """The tables of numbers on a photo or scan, the largest first."""
    return read_tables(page_levels(np.asarray(array), "The image"), progress)


def tables_in(frame: ImageRef, progress: Progress) -> list[Grid]:
    return read_tables(page_levels(frame.read().with_alpha(), frame.name), progress)


def save_tables(pages: Mapping[ImageRef, Sequence[Grid]], path: Path) -> None:
    sheets = {
        f"{frame.name}, table {number}" if len(grids) > 1 else frame.name: [
            [Written(cell.text, cell.doubt) for cell in row] for row in grid.rows
        ]
        for frame, grids in pages.items()
        for number, grid in enumerate(grids, 1)
    }
    if not sheets:
        raise InputError("No numbers were found, so there is no table to save.")
    save_sheets(sheets, path, provenance_of("digits table", {}, map(frame_source, pages)))
