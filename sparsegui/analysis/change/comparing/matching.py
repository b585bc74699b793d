"""The second picture in the first's place and light."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from sparsegui.analysis.change.comparing.bending import bend, bend_between
from sparsegui.analysis.change.comparing.clipping import within_clipping
from sparsegui.analysis.change.comparing.light import fit_light
from sparsegui.analysis.change.comparing.views import WorkingView, brightness
from sparsegui.analysis.change.settings import CompareSettings
from sparsegui.arrays import Array
from sparsegui.imaging.alignment.geometry import Shape, footprint, warp
from sparsegui.imaging.alignment.resampling import resample
from sparsegui.progress import Progress, reporting, span


@dataclass(frozen=True)
class Matched:
    """`shown` is as it looks. In `planes`, what clipping hides is as in the first picture.

    Both pictures have what is `known`. `trusted` seems unchanged at a glance, and `correction` is
    how many levels the matching has added or taken away.
    """

    shown: list[Array]
    planes: list[Array]
    known: Array
    trusted: Array
    correction: Array
    bent: bool = False


def laid(view: WorkingView, transform: Array, shape: Shape, progress: Progress) -> WorkingView:
    planes = [resample(at, transform, shape) for at in reporting(view.planes, progress, "Aligning")]
    known = warp(view.known.view(np.uint8), transform, shape, cv2.INTER_NEAREST) > 0
    return WorkingView(planes, known & footprint(view.known.shape, transform, shape))


def match(
    first: WorkingView, second: WorkingView, settings: CompareSettings, progress: Progress
) -> Matched:
    """Bring the second view to the first one's light and shape.

    Of two views on one grid. Bending needs one light, and may then better that.
    """
    matched = _in_one_light(first, second, settings.match_light, span(progress, 0, 0.4))
    if not settings.align:
        return matched
    progress(0.4, "Aligning")
    places = bend_between(first.grey, brightness(matched.planes), matched.known & matched.trusted)
    if places is None:
        return matched
    planes = reporting(second.planes, span(progress, 0.5, 0.6), "Aligning")
    known = bend(second.known.view(np.uint8), places, cv2.INTER_NEAREST, cv2.BORDER_CONSTANT) > 0
    second = WorkingView([bend(plane, places) for plane in planes], known)
    matched = _in_one_light(first, second, settings.match_light, span(progress, 0.6, 1))
    return replace(matched, bent=True)


def _in_one_light(
    first: WorkingView, second: WorkingView, wanted: bool, progress: Progress
) -> Matched:
    light, known = fit_light(first, second, span(progress, 0, 0.4)), first.known & second.known
    trusted, correction = light.trusted(known.shape), np.zeros(known.shape, np.float32)
    if not wanted:
        return Matched(second.planes, second.planes, known, trusted, correction)
    shown, planes = [], []
    for number in reporting(range(len(first.planes)), span(progress, 0.4, 1), "Matching the light"):
        shown.append(lit := light.on(second.planes, number))
        least = lit - light.unsure(second.planes[number], number)
        planes.append(within_clipping(least, second.planes[number], first.planes[number]))
        np.maximum(correction, cv2.absdiff(lit, second.planes[number]), out=correction)
    return Matched(shown, planes, known, trusted, correction)
