"""Sharpened bands as a fusion's result, with what was done to them in words."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from sparsegui.analysis.fusion.coders import coders_for
from sparsegui.analysis.fusion.modes import PANSHARPEN
from sparsegui.analysis.fusion.pansharpening.grids import Grid
from sparsegui.analysis.fusion.pansharpening.rasters import bands_of
from sparsegui.analysis.fusion.pansharpening.sharpening import Sharpening
from sparsegui.analysis.fusion.pipeline import FusionResult
from sparsegui.analysis.fusion.scene import Frame, Scene
from sparsegui.analysis.fusion.settings import FusionSettings
from sparsegui.analysis.fusion.sources import Sources
from sparsegui.arrays import Array
from sparsegui.errors import InputError
from sparsegui.imaging.alignment.geometry import Placement, PointPair, similarity
from sparsegui.progress import Progress, silent, span

NOTICEABLE_BOOST = 0.02


class Ground(Scene):
    """Says only where the sources lie: measurements are never brought to a picture's levels."""

    def __init__(self, sources: Sources, placement: Placement) -> None:
        self.sources, self.placement, self.mode = sources, placement, PANSHARPEN
        self.shape = placement.shape

    def frame(self, index: int) -> Frame:
        raise InputError("Pan-sharpened bands are measurements, and cannot be treated as pictures.")


def of_arrays(
    arrays: Sequence[Array],
    settings: FusionSettings,
    points: Sequence[PointPair],
    progress: Progress,
) -> FusionResult:
    """Each is H×W or H×W×bands, and they are placed by their sizes."""
    check_request(settings, points)
    sources, values = Sources(arrays), [np.atleast_3d(each) for each in arrays]
    grids = []
    for name, each in zip(sources.names, values, strict=True):
        if each.ndim > 3 or not each.size or each.dtype.kind not in "uif":
            raise InputError(f"{name}: this is not an H×W or H×W×bands array of numbers.")
        grids.append(Grid(name, (each.shape[0], each.shape[1]), each.shape[2]))
    placement = PANSHARPEN.place(grids)
    sharpening = PANSHARPEN.fuse([*map(bands_of, values)], placement, None, span(progress, 0, 0.2))
    return result_of(sharpening, sources, placement, settings, 1, span(progress, 0.2, 1))


def check_request(settings: FusionSettings, points: Sequence[PointPair]) -> None:
    if len(points):
        raise InputError("Pan-sharpening places the bands by itself; clear the alignment points.")
    if settings.in_force().get("method", "best") != "best":
        raise InputError("Pan-sharpening has only one method; set the method to Best.")


def result_of(
    sharpening: Sharpening,
    sources: Sources,
    placement: Placement,
    settings: FusionSettings,
    step: int | None,
    progress: Progress,
) -> FusionResult:
    """Its image has every `step`th pixel each way, or none."""
    notes = [*placement.notes, *_notes(sharpening)]
    if step is None:
        image = np.empty((0, 0, sharpening.shape[2]), sharpening.dtype)
    else:
        image = sharpening.whole(progress, step)
    if step and step > 1:
        to_whole = similarity(step, 0, step // 2, step // 2)
        transforms = tuple(at @ to_whole for at in placement.transforms)
        placement = replace(placement, shape=image.shape[:2], transforms=transforms)
        notes.append("This is a preview: zoom in to see every pixel. All are saved.")
    cell, settings = max(sharpening.shape[:2]), replace(settings, method="best")
    bands = np.full((1, 1), placement.reference == 0, np.uint8)  # all the values are theirs
    made = (
        image,
        None,
        bands,
        cell,
        tuple(notes),
        settings,
        Ground(sources, placement),
        coders_for(None),
    )
    return FusionResult(*made, sharpening=sharpening)


def load_kernels() -> None:
    """They compile on first use."""
    noise = np.random.default_rng(0).integers(1, 99, (16, 16), np.uint16)
    of_arrays([noise.repeat(2, 0).repeat(2, 1), noise], FusionSettings(), (), silent)


def _notes(sharpening: Sharpening) -> list[str]:
    found, count = sharpening.calibration, sharpening.shape[2]
    optics, bands = found.views.optics, "1 band" if count == 1 else f"{count} bands"
    notes = [f"Sharpened {bands} by a factor of {found.views.pair.ratio:.3g}."]
    if not found.trusted:
        notes.append(
            f"The bands explain only {found.agreement:.0%} of the pan band's detail, so they gain "
            "little from it, and their offset from it could not be measured."
        )
    if optics.farthest:
        notes.append(f"Moved the pan band's detail up to {optics.farthest:.1f} px to fit them.")
    if optics.boost > NOTICEABLE_BOOST:
        notes.append("The pan band is soft, so its finest detail was strengthened.")
    return notes
