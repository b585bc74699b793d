"""Pores, inclusions and other particles, as what is darker or brighter than a threshold."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

import numpy as np

from sparsegui.analysis.metallography.micrograph import Micrograph
from sparsegui.analysis.metallography.particles.centres import with_centres
from sparsegui.analysis.metallography.particles.planes import plane_of, share_of, within
from sparsegui.analysis.metallography.particles.relief import DOING, Relief, relief_of
from sparsegui.arrays import Array
from sparsegui.imaging.levels import WHITE
from sparsegui.progress import Progress, silent, span

Prepared = TypeVar("Prepared")

_last: WeakKeyDictionary[Micrograph, tuple[str, Any]] = WeakKeyDictionary()


@dataclass(frozen=True)
class Thresholded:
    mask: Array
    threshold: float
    doubts: tuple[str, ...]


def find_particles_by_brightness(
    micrograph: Micrograph,
    bright: bool = False,
    threshold: float | None = None,
    progress: Progress = silent,
) -> Thresholded:
    """Find the particles that are darker than the matrix, or if `bright`, brighter.

    `threshold` runs from 0 to 255, and is halfway from particles to matrix unless it is given. A
    second call with the same micrograph is quick.
    """
    present, preparing = micrograph.present, span(progress, 0, 0.8)
    relief = remembered(
        micrograph,
        "bright" if bright else "dark",
        lambda: relief_of(plane_of(micrograph), present, bright, False, preparing),
    )
    progress(0.8, DOING)
    if threshold is None:
        threshold = WHITE - relief.threshold if bright else relief.threshold
    mask = particles_under(relief, present, WHITE - threshold if bright else threshold)
    return Thresholded(mask, threshold, _doubts(relief, mask, present, bright))


def remembered(micrograph: Micrograph, job: str, prepare: Callable[[], Prepared]) -> Prepared:
    """What no threshold changes is kept for the latest micrograph, so that a slider is quick."""
    kept = _last.get(micrograph)
    if kept is None or kept[0] != job:
        kept = job, prepare()
        _last.clear()
        _last[micrograph] = kept
    return kept[1]


def particles_under(relief: Relief, present: Array | None, level: float) -> Array:
    mask = within(relief.plane < int(np.ceil(level)), present)
    return with_centres(mask, relief.plane, present, relief.contrast)


def _doubts(relief: Relief, mask: Array, present: Array | None, bright: bool) -> tuple[str, ...]:
    kind, other = ("bright", "dark") if bright else ("dark", "bright")
    if share_of(mask, present) > 0.5:
        return (f"Over half of the field counts as particles; check that they are not {other}.",)
    if relief.etched:
        return (
            f"The field looks etched, and thin {kind} lines are not counted. Etch pits and other "
            "phases may be; for graphite, measure it as cast iron.",
        )
    if not mask.any():
        return (f"No {kind} particles stand out; check that they are not {other}.",)
    return ()
