"""The sources in the result's geometry and on one scale of brightness, a frame at a time."""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from operator import or_
from typing import TypeVar, cast

import cv2
import numpy as np

from sparsegui.analysis.fusion.dust import Dust, find_dust
from sparsegui.analysis.fusion.exposure import (
    NEARLY_CLIPPED,
    SAMPLES,
    UNSEEN,
    cell_means,
    match_exposure,
    typical_frame,
    with_highlights,
)
from sparsegui.analysis.fusion.modes import Mode
from sparsegui.analysis.fusion.sources import KEPT_BYTES, KEPT_IMAGES, Sources
from sparsegui.arrays import Array, full_scale
from sparsegui.imaging.alignment.geometry import Placement, footprint
from sparsegui.imaging.alignment.resampling import resample
from sparsegui.imaging.filters import shrink
from sparsegui.imaging.levels import LUMA, WHITE, Range, luma
from sparsegui.imaging.strips import STRIP_ROWS, for_strips
from sparsegui.parallel import chunks, parallel_map
from sparsegui.progress import Progress, silent

Result = TypeVar("Result")

KEPT_GREY_PIXELS = 4_000_000
BLANK = 0.05  # of the usual frame's contrast


@dataclass(frozen=True)
class Frame:
    """`pixels` × `gain` + `offset`, a channel each, is in levels. `opacity` is None if all 1."""

    pixels: Array
    gain: Array
    offset: Array
    opacity: Array | None
    _greys: dict[int, Array] = field(default_factory=dict, init=False)

    def part(self, window: slice | tuple[slice, slice]) -> "Frame":
        opacity = None if self.opacity is None else self.opacity[window]
        part = Frame(self.pixels[window], self.gain, self.offset, opacity)
        if 1 in self._greys:
            part._greys[1] = self._greys[1][window]
        return part

    def levels(self) -> Array:
        if self.pixels.ndim == 2:
            return np.asarray(self.pixels * np.float32(self.gain[0]) + np.float32(self.offset[0]))
        mixing = np.c_[np.diag(self.gain), self.offset]
        return cv2.transform(self.pixels.astype(np.float32, copy=False), mixing)

    def grey(self, factor: int = 1) -> Array:
        """Brightness in levels, reduced by `factor`. Not to be written to."""
        if factor in self._greys:
            return self._greys[factor]
        weights = LUMA if self.pixels.ndim == 3 else np.ones(1)
        mixing: Array = np.append(weights * self.gain, weights @ self.offset)[None]
        grey = np.empty([-(-side // factor) for side in self.pixels.shape[:2]], np.float32)
        for rows in chunks(len(grey), max(1, STRIP_ROWS // factor)):
            values = self.pixels[rows.start * factor : rows.stop * factor].astype(np.float32)
            grey[rows] = shrink(cv2.transform(values, mixing), factor)
        if grey.size <= KEPT_GREY_PIXELS:
            self._greys[factor] = grey
        return grey


class Scene:
    """Frames of one `mode` are comparable: focus frames share a scale, sensors each fill theirs."""

    def __init__(
        self,
        sources: Sources,
        placement: Placement,
        mode: Mode,
        matching: bool = False,
        progress: Progress = silent,
    ) -> None:
        self.sources, self.placement, self.mode, self.matching = sources, placement, mode, matching
        self.shape = placement.shape
        facts, indices = sources.facts, range(len(sources))
        self.colour_source = max(indices, key=lambda at: (facts[at].colourful, facts[at].colour))
        self.colour = facts[self.colour_source].colour
        deepest = max(
            indices,
            key=lambda at: (
                mode.one_sensor or sources.stated(at).celsius is None,  # or a picture were floats
                facts[at].dtype.kind == "f",
                facts[at].dtype.itemsize,
                facts[at].dtype.kind == "u",
            ),
        )
        self.dtype = facts[deepest].dtype
        self._output = self._limits = sources.shared_levels(deepest)
        if not mode.one_sensor and any(each.dtype != self.dtype for each in facts):
            # One sensor's units, such as kelvin, would make the saved picture nearly blank.
            self.use_full_scale()
        if mode.keeps == "colour" and sources.tracer is not None:  # it is shown in a palette
            self.dtype, self._output = np.dtype(np.uint8), Range(0, WHITE)
            self._limits = self._output
        if mode.one_sensor:
            extremes = (each.extremes for each in facts if each.dtype == self.dtype)
            self._limits = reduce(or_, extremes, self._output)
        self._see_through = facts[placement.reference].transparent
        self.exposure_changes: dict[int, float] = {}
        self._kept: dict[int, Frame] = {}
        self.blank, self.dust = _blank(sources), Dust()
        if mode.picks_sharpest and not sources.stated(0).dyes:
            self.dust = self.remember("dust", lambda: find_dust(sources, placement, progress))
        self._target: tuple[int, Array, Array] | None = None  # the typical frame, and its samples
        if matching:
            levels = [self._levels_of(at) for at in indices]
            means = [(facts[at].mean - levels[at].low) / levels[at].span for at in indices]
            typical = typical_frame(means, [each.clipped for each in facts])
            self._target = typical, *_samples(frame := self._placed(typical))
            if facts[typical].colour == self.colour:
                self._keep(typical, frame)

    def __len__(self) -> int:
        return len(self.sources)

    def use_full_scale(self) -> None:
        """The result is a picture from black to white, in no source's units."""
        self._output = self._limits = Range(0, full_scale(self.dtype))

    def remember(self, key: Hashable, find: Callable[[], Result]) -> Result:
        """For any later scene of the same sources, placed and matched alike."""
        placed = np.array(self.placement.transforms).tobytes(), self.shape
        findings = self.sources.scene_findings
        if (key := (key, placed, self.matching)) not in findings:
            findings[key] = find()
        return cast(Result, findings[key])

    def frame(self, index: int) -> Frame:
        if index in self._kept:
            return self._kept[index]
        frame = self._placed(index)
        if self._target and index != self._target[0] and not self.blank[index]:
            frame = self._matched(index, frame, *self._target)
        if self.mode.one_sensor and self.colour and frame.pixels.ndim == 2:
            frame = _coloured_like(frame, self.frame(self.colour_source))
        self._keep(index, frame)
        return frame

    def each(
        self, function: Callable[[int, Frame], Result], progress: Progress, doing: str
    ) -> Iterator[Result]:
        """`function` of every frame's number and the frame, in order."""
        results = parallel_map(
            lambda at: function(at, self.frame(at)), range(len(self)), self.sources.at_once
        )
        for index, result in enumerate(results):
            progress(index / len(self), doing)
            yield result

    def opacity(self) -> Array | None:
        """How far any source is present at each pixel; None if one always is."""
        opacity = self.frame(self.placement.reference).opacity if self._see_through else None
        for index in range(len(self)):
            if opacity is not None:
                opacity = either_opacity(opacity, self.frame(index).opacity)
        return opacity

    def to_output(self, levels: Array) -> Array:
        """An image in levels, as the sources' type and units."""
        image = np.empty(levels.shape, self.dtype)
        low, high = self._limits.low, self._limits.high
        if self.dtype.kind != "f":
            low, high = max(low, np.iinfo(self.dtype).min), min(high, full_scale(self.dtype))
        working = np.float32 if self.dtype.itemsize < 4 else np.float64

        def convert(rows: slice) -> None:
            values: Array = levels[rows] * working(self._output.unit)
            values += self._output.low
            np.clip(values, low, high, out=values)
            image[rows] = values if self.dtype.kind == "f" else np.rint(values, out=values)

        for_strips(convert, len(levels))
        return image

    def grey_of_output(self, image: Array) -> Array:
        return self._output.to_levels(luma(image))

    def _keep(self, index: int, frame: Frame) -> None:
        if len(self) <= KEPT_IMAGES and frame.pixels.nbytes * len(self) <= KEPT_BYTES / 3:
            self._kept[index] = frame

    def _levels_of(self, index: int) -> Range:
        if self.mode.one_sensor:
            return self.sources.shared_levels(index)
        return self.sources.facts[index].levels

    def _placed(self, index: int) -> Frame:
        source, transform = self.sources[index], self.placement.transforms[index]
        levels = self._levels_of(index)
        clean = self.dust.removed(source.pixels, levels.low, levels.high)
        pixels, opacity = resample(clean, transform, self.shape), None
        if source.opacity is not None:
            opacity = resample(source.opacity, transform, self.shape, nearest=True)
        if not self.placement.cropped:
            reached = footprint(self.sources.facts[index].shape, transform, self.shape)
            if not reached.all():
                opacity = reached * (np.float32(1) if opacity is None else opacity)
        gain = np.full(1 if pixels.ndim == 2 else 3, WHITE / levels.span)
        return Frame(pixels, gain, -levels.low * gain, opacity)

    def _matched(
        self, index: int, frame: Frame, typical: int, wanted: Array, there: Array
    ) -> Frame:
        samples, opaque = _samples(frame)
        if samples.shape != wanted.shape:
            samples, wanted = (
                at if at.shape[2] == 1 else at @ LUMA[:, None] for at in (samples, wanted)
            )
        if not (line := match_exposure(samples, wanted, opaque & there)):
            return frame
        (gain, offset), means = line, cell_means(samples).mean(axis=0)
        self.exposure_changes[index] = float(np.mean(means * gain + offset) / means.mean() - 1)
        matched = replace(frame, gain=frame.gain * gain, offset=frame.offset * gain + offset)
        if (WHITE * gain + offset).min() > WHITE - UNSEEN:
            return matched
        if frame.pixels.max() * frame.gain[0] + frame.offset[0] < NEARLY_CLIPPED:
            return matched
        own = self._placed(typical)
        other = own.levels() if own.pixels.ndim == frame.pixels.ndim else own.grey()
        levels = with_highlights(matched.levels(), frame.levels(), other)
        return Frame(levels, np.ones_like(frame.gain), np.zeros_like(frame.gain), frame.opacity)


def either_opacity(first: Array | None, second: Array | None) -> Array | None:
    if first is None or second is None:
        return None
    opacity: Array = np.maximum(first, second)
    return None if opacity.min() == 1 else opacity


def _samples(frame: Frame) -> tuple[Array, Array]:
    """Some of the frame's levels, and which of their cells are opaque."""
    step = -(-max(frame.pixels.shape[:2]) // SAMPLES) | 1
    some = frame.part(np.s_[::step, ::step])
    levels = np.atleast_3d(some.levels())
    if some.opacity is None:
        return levels, np.array(True)
    return levels, cell_means(some.opacity[..., None])[:, 0] > 0.99


def _coloured_like(grey: Frame, colour: Frame) -> Frame:
    """A grey focus frame borrows colour, or it would leave grey patches wherever it is sharpest."""
    pixels = colour.levels() + (grey.grey() - colour.grey())[..., None]
    return Frame(pixels, np.ones(3), np.zeros(3), grey.opacity)


@dataclass(frozen=True)
class Depth:
    """Of squares of `cell` pixels, among the `positions` that the frames have in order of focus."""

    find_cells: Callable[[], Array]
    cell: int
    positions: Array

    @cached_property
    def cells(self) -> Array:
        return self.find_cells()


@dataclass(frozen=True)
class Blend:
    """The fused picture in levels, and which source gave most to each square of `cell` pixels.

    Squares are `doubtful` where the sources disagree, as where something moved.
    """

    levels: Array
    source_map: Array
    cell: int
    doubtful: Array | None = None
    depth: Depth | None = None


def _blank(sources: Sources) -> Array:
    """Which frames show nothing, as when a flash failed."""
    contrasts = [
        facts.thumbnail.std() / sources.shared_levels(at).span
        for at, facts in enumerate(sources.facts)
    ]
    return np.less(contrasts, BLANK * np.median(contrasts))
