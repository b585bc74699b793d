"""Filtering a large image a strip of rows at a time, so that the steps between stay small."""

from collections.abc import Callable

from sparsegui.arrays import Array
from sparsegui.imaging.filters import enlarge
from sparsegui.parallel import chunks, parallel_map

STRIP_ROWS, ROW_STEP = 192, 16


def for_strips(
    work: Callable[[slice], object], height: int, pause: Callable[[], None] = lambda: None
) -> None:
    """Call `work` on all cores with the rows of each strip. `pause` may raise to stop it."""
    pairs = max(1, round(height / (2 * STRIP_ROWS)))  # an even count leaves no core waiting
    for _ in parallel_map(
        work, chunks(height, ROW_STEP * max(1, -(-height // (2 * pairs * ROW_STEP))))
    ):
        pause()


def with_margin(rows: slice, margin: int) -> tuple[slice, slice]:
    """The rows that a filter of this reach must see, and where `rows` lie in those."""
    start = max(rows.start - margin, 0)
    return slice(start, rows.stop + margin), slice(rows.start - start, rows.stop - start)


def enlarged_rows(cells: Array, factor: int, rows: slice, width: int) -> Array:
    """These rows of `enlarge(cells, factor, …)`."""
    if factor == 1:
        return cells[rows]
    around, _ = with_margin(slice(rows.start // factor, -(-rows.stop // factor)), 1)
    top = around.start * factor
    return enlarge(cells[around], factor, (rows.stop - top, width))[rows.start - top :]
