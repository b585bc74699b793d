"""A map of phases that differ in brightness, with no strokes."""

from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import cv2
import numpy as np

from sparsegui.analysis.metallography.micrograph import Micrograph
from sparsegui.analysis.metallography.particles.lamellae import without_boundaries, without_lamellae
from sparsegui.analysis.metallography.particles.lines import (
    MOST_BOUNDARY,
    ThinLines,
    find_lines,
    without_lines,
)
from sparsegui.analysis.metallography.particles.planes import (
    level_at,
    noise_of,
    opened,
    plane_of,
    quietened,
    share_of,
    softened,
    square,
    texture_of,
    thin_width,
    within,
)
from sparsegui.analysis.metallography.particles.thresholding import remembered
from sparsegui.analysis.metallography.particles.tones import Tone, between, find_tones
from sparsegui.arrays import Array
from sparsegui.imaging.image import UNLABELLED
from sparsegui.imaging.levels import WHITE
from sparsegui.progress import Progress, in_stages, silent, span

DOING = "Finding phases"
TEXTURED = 0.04  # a phase's own pattern, as a share of the lightest phase's level
OVERLAPPING = 0.4  # the valley between two tones, over the lower peak
MID_GREY = 170
TRACE, MANY_LINES = 0.01, 0.06  # of the field
PAINT = "If the phases differ in texture or colour, paint them."


@dataclass(frozen=True)
class BrightnessPhases:
    """`labels` run from the darkest phase, 0, up. One of `thresholds` lies between each two."""

    labels: Array
    thresholds: tuple[float, ...]
    doubts: tuple[str, ...]


@dataclass(frozen=True)
class _Field:
    plane: Array
    texture: Array
    tones: list[Tone]
    more_tones: int
    lines: ThinLines


def phases_by_brightness(
    micrograph: Micrograph,
    count: int = 2,
    threshold: float | None = None,
    progress: Progress = silent,
) -> BrightnessPhases:
    """Tell `count` phases apart by their brightness.

    `threshold`, from 0 to 255, replaces the darkest of the automatic ones. Where fewer phases are
    seen than `count`, the others are left empty.
    """
    present = micrograph.present
    field = remembered(micrograph, f"{count} phases", lambda: _survey(micrograph, count, progress))
    thresholds = _thresholds(field, present, count)
    if threshold is not None:
        thresholds = [threshold, *(max(threshold, each) for each in thresholds[1:])]
    labels, lines = np.zeros(field.plane.shape, np.uint8), 0.0
    for level, part in in_stages(thresholds, span(progress, 0.5, 1)):
        (pause := partial(part, 0, DOING))()
        light = within((field.plane >= int(np.ceil(level))) & (level < WHITE), present)
        if level == thresholds[-1] and light.any():
            dark = within(~light, present)
            textured = level_at(field.texture, dark) > TEXTURED * level_at(field.plane, light)
            light = without_lamellae(light, field.plane, field.lines.thin, textured, pause)
        pause()
        closed = ~without_boundaries(~light, field.lines)
        share = share_of(within(closed & ~light, present), present)
        if share <= MOST_BOUNDARY:
            light, lines = closed, max(lines, share)
        labels += light
    for phase in range(1, count - 1):
        _drop_rims(labels, field.plane, phase)
    if present is not None:
        labels[~present] = UNLABELLED
    doubts = _doubts(field, labels, present, count)
    if lines > MANY_LINES:
        doubts += (
            f"Thin dark lines cover {lines:.0%} of the field. They were taken for etched "
            "boundaries; if they are a phase, paint it.",
        )
    return BrightnessPhases(labels, tuple(thresholds), doubts)


def _survey(micrograph: Micrograph, count: int, progress: Progress) -> _Field:
    progress(0, DOING)
    plane, present = plane_of(micrograph), micrograph.present
    noise = noise_of(plane, present)
    soft, soft_noise = softened(plane, noise)
    width = thin_width(soft)
    texture = texture_of(soft, soft_noise, width)
    usual = level_at(texture, present)
    tones, more = find_tones(soft, present, count, width, usual)
    progress(0.2, DOING)
    light = tones[-1].level
    lines = find_lines(soft, present, light, soft_noise, False, partial(progress, 0.2, DOING))
    if len(tones) > 1 and lines.etched and tones[-1].share > 1 - MOST_BOUNDARY:
        wiped = find_tones(without_lines(soft, lines), present, count, width, usual)
        if len(wiped[0]) == 1:  # the darker tones were only the boundaries
            tones, more = wiped
    step = min((b.level - a.level for a, b in pairwise(tones)), default=light / 2)
    return _Field(quietened(plane, noise, step), texture, tones, more, lines)


def _thresholds(field: _Field, present: Array | None, count: int) -> list[float]:
    found = [round(between(*pair), 1) for pair in pairwise(field.tones)]
    if not found:  # one phase: the darkest if it is grey and patterned, as pearlite is
        patterned = level_at(field.texture, present) > TEXTURED * field.tones[0].level
        found = [WHITE if patterned and field.tones[0].level < MID_GREY else 0.0]
    return found + found[-1:] * (count - 1 - len(found))


def _drop_rims(labels: Array, plane: Array, phase: int) -> None:
    """The blurred edge between a darker and a lighter phase is not of the one between them."""
    around = square(5)
    low, high = cv2.erode(labels, around), cv2.dilate(labels, around)
    own = labels == phase
    rims = own & (low < phase) & (high > phase) & ~opened(own, around)
    halfway = cv2.addWeighted(cv2.erode(plane, around), 0.5, cv2.dilate(plane, around), 0.5, 0)
    np.copyto(labels, np.where(plane < halfway, low, high), where=rims)


def _doubts(field: _Field, labels: Array, present: Array | None, count: int) -> tuple[str, ...]:
    seen = sum(share_of(labels == phase, present) > TRACE for phase in range(count))
    if seen == 1:
        return (f"Brightness shows one phase, with at most traces of another. {PAINT}",)
    if seen < count:
        return (f"Brightness shows only {seen} of the {count} phases. {PAINT}",)
    if len(field.tones) < count or any(tone.valley > OVERLAPPING for tone in field.tones):
        return (f"The phases overlap in brightness, so their fractions are unsure. {PAINT}",)
    if field.more_tones:
        return (f"There seem to be {count + field.more_tones} phases, and not {count}.",)
    return ()
