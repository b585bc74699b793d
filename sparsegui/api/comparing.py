"""What changed between two pictures, as `sparsegui change compare` finds it."""

from pathlib import Path

from sparsegui.analysis.change.comparing.result import Comparison
from sparsegui.analysis.change.settings import CompareSettings
from sparsegui.api.pictures import ImageLike, is_path, opened
from sparsegui.progress import Progress, silent
from sparsegui.workflows.change.comparing import compare_files, compare_images


def compare(
    a: ImageLike,
    b: ImageLike,
    pixel_size: float | None = None,
    *,
    sensitivity: int = 5,
    least_area: int = 0,
    align: bool = True,
    match_light: bool = True,
    progress: Progress = silent,
) -> Comparison:
    """Find the regions of `a` that differ in `b`. The result's arrays are H×W, on `a`'s grid.

    Each is a file, an `Image`, or an H×W or H×W×C array, and they may differ in size and depth.
    `pixel_size` is that of `a` in µm, and by default its file's. `least_area` is in pixels.
    """
    settings = CompareSettings(sensitivity, least_area, align, match_light, pixel_size)
    if is_path(a) and is_path(b):
        return compare_files(Path(a), Path(b), settings, progress).result
    (before, first), (after, second) = opened(a, "A"), opened(b, "B")
    return compare_images(before, after, (first, second), settings, progress)[0]
