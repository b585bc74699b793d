"""Finding what moved during a bracket, and making every frame agree with one of them there."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from itertools import pairwise, starmap
from operator import or_

import cv2
import numpy as np

from sparsegui.analysis.fusion.scene import Frame, Scene
from sparsegui.arrays import Array
from sparsegui.imaging.filters import blur, shrink
from sparsegui.imaging.levels import WHITE, luma
from sparsegui.imaging.strips import enlarged_rows
from sparsegui.imaging.tones import (
    LEVELS,
    common_tones,
    histogram,
    tone_curve,
    whole_levels,
)
from sparsegui.kernels import kernel
from sparsegui.parallel import parallel_map
from sparsegui.progress import Progress, reporting, span

# Levels by which two frames differ beyond what their tone curve and a cell's slip explain.
# Set on the benchmark's brackets, still and moving.
MOVED, MAY_HAVE_MOVED = 12, 5
COLOUR_DOUBT = 3  # red and blue alone stray further: cameras and editors shift hues with exposure
FEWEST_STILL = 0.2  # of the picture, to take the tone curves from it alone
FEWEST_CELLS = 8  # of plain movement, to count
CLOSING, MARGIN = 9, 7  # cells across
BLACK, BLOWN = 6, 245  # levels beyond which a frame shows nothing
OWN_FRAME_GAIN = 0.4  # share of a region that another frame must save from clipping to take it
SLACK = 1  # level: what an owner leaves to the other frames, so that shadows keep their tones


@dataclass(frozen=True)
class Cells:
    """A frame reduced to whole levels, a plane a channel, and where it is opaque."""

    planes: Sequence[Array]
    grey: Array
    present: Array

    @classmethod
    def of(cls, frame: Frame, side: int) -> "Cells":
        levels = replace(frame, pixels=shrink(frame.pixels, side)).levels()
        present = np.ones(levels.shape[:2], bool)
        if frame.opacity is not None:
            present = shrink(frame.opacity, side) > 0.99
        return cls(cv2.split(whole_levels(levels)), whole_levels(luma(levels)), present)


class Movement:
    """What moved in a scene. `owners` gives the frame, or -1, for cells of `side` pixels."""

    def __init__(self, scene: Scene, order: Sequence[int], side: int, progress: Progress) -> None:
        def cells(stage: Progress) -> Iterator[Cells]:
            frames = parallel_map(
                lambda index: Cells.of(scene.frame(index), side), order, scene.sources.at_once
            )
            for _, each in zip(
                reporting(order, stage, "Looking for movement"), frames, strict=True
            ):
                yield each

        moved = reduce(or_, starmap(_moved, pairwise(cells(span(progress, 0, 0.7)))))
        self.side, self.owners = side, np.full(moved.shape, -1)
        if moved.any():
            self.owners = _owners(_regions(moved), cells(span(progress, 0.7, 1)), order)
        self.frames = {int(at): scene.frame(at) for at in np.unique(self.owners) if at >= 0}
        self._cells = {at: Cells.of(frame, side) for at, frame in self.frames.items()}
        self._shares = {at: blur((self.owners == at).astype(np.float32), 1) for at in self.frames}

    def stilled(self, index: int, frame: Frame) -> Callable[[slice], Array]:
        """Gives rows of the frame's levels, with what each owner would show at its exposure.

        Where an owner is black or blown out, the frame keeps whatever of its own fits that.
        """
        others = [owner for owner in self.frames if owner != index]
        bounds = {owner: self._bounds(owner, Cells.of(frame, self.side)) for owner in others}

        def levels(rows: slice) -> Array:
            own = frame.part(rows).levels()
            rows = slice(rows.start, rows.start + len(own))
            for owner, limits in bounds.items():
                share = enlarged_rows(self._shares[owner], self.side, rows, own.shape[1])
                if share.any():
                    theirs = self.frames[owner].part(rows)
                    share = share if theirs.opacity is None else share * theirs.opacity
                    _confine(np.atleast_3d(own), np.atleast_3d(theirs.levels()), limits, share)
            return own

        return levels

    def _bounds(self, owner: int, own: Cells) -> Array:
        """For each channel and level of the owner, the least and the most in the other frame."""
        theirs = self._cells[owner]
        still = (self.owners < 0) & theirs.present & own.present
        if still.mean() < FEWEST_STILL:
            still = theirs.present & own.present
        curves = np.array(
            [
                tone_curve(histogram(one, still), histogram(other, still))
                for one, other in zip(theirs.planes, own.planes, strict=True)
            ]
        )
        low = np.where(LEVELS < BLACK / 2, 0, curves[:, (LEVELS - SLACK).clip(0, BLOWN)])
        high = np.where(LEVELS > BLOWN, WHITE, curves[:, (LEVELS + SLACK).clip(BLACK // 2, 255)])
        return np.dstack([low, high])


@kernel()
def _confine(own: Array, theirs: Array, limits: Array, share: Array) -> None:
    for y, x in np.ndindex(share.shape):
        if share[y, x] > 0:
            for channel in range(own.shape[2]):
                level = min(max(theirs[y, x, channel], 0), WHITE)
                step = min(int(level), 254)
                under, over = limits[channel, step], limits[channel, step + 1]
                low = under[0] + (level - step) * (over[0] - under[0])
                high = under[1] + (level - step) * (over[1] - under[1])
                value = own[y, x, channel]
                own[y, x, channel] += share[y, x] * (min(max(value, low), high) - value)


def _regions(moved: Array) -> Array:
    """Numbers from 1 for whole things, with a margin and no holes."""
    moved = cv2.dilate(cv2.morphologyEx(moved, cv2.MORPH_CLOSE, _disc(CLOSING)), _disc(MARGIN))
    outlines = cv2.findContours(moved, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    return cv2.connectedComponents(cv2.drawContours(moved, outlines, -1, (1,), -1))[1]


def _owners(regions: Array, frames: Iterable[Cells], order: Sequence[int]) -> Array:
    """The frame that shows most takes all regions, or someone who walked would be there twice.

    One spare frame takes those in which that one is far too dark or too bright.
    """
    areas = np.bincount(regions.ravel())[1:]
    lost = np.array([np.bincount(regions.ravel(), _lost(each).ravel())[1:] for each in frames])
    usual = lost.sum(axis=1).argmin()
    gains = (lost[usual] - lost - OWN_FRAME_GAIN * areas).clip(0)
    spare = gains.sum(axis=1).argmax()
    return np.asarray(np.r_[-1, np.where(gains[spare] > 0, order[spare], order[usual])][regions])


def _moved(first: Cells, second: Cells) -> Array:
    """1 in cells that disagree clearly, and in those joined to them that disagree a little."""
    usable = present = first.present & second.present
    # Where only some channels are blown out, grey follows another curve.
    tinted = (reduce(np.maximum, second.planes) > BLOWN) & (
        reduce(np.minimum, second.planes) < BLOWN - 60
    )
    for _ in range(2):  # something large that moved bends the first curve
        misfit = _misfit(first.grey, second.grey, usable)
        misfit[tinted] //= COLOUR_DOUBT
        for one, other in zip(first.planes[::2], second.planes[::2], strict=True):
            np.maximum(misfit, _misfit(one, other, usable) // COLOUR_DOUBT, out=misfit)
        misfit *= present
        clear = cv2.morphologyEx((misfit > MOVED).view(np.uint8), cv2.MORPH_OPEN, np.ones((2, 2)))
        if np.count_nonzero(clear) < FEWEST_CELLS:
            return np.zeros_like(misfit)
        usable = present & (misfit <= MOVED)
    count, regions = cv2.connectedComponents((misfit > MAY_HAVE_MOVED).view(np.uint8))
    kept = np.bincount(regions[clear > 0], minlength=count) >= FEWEST_CELLS
    kept[0] = False
    return np.asarray(kept[np.asarray(regions, np.intp)], np.uint8)


def _misfit(first: Array, second: Array, usable: Array) -> Array:
    """How far apart two planes are, in the levels of whichever has less contrast at each tone."""
    curves = common_tones(histogram(first, usable), histogram(second, usable))
    one, two = cv2.LUT(first, whole_levels(curves[0])), cv2.LUT(second, whole_levels(curves[1]))
    near = np.ones((3, 3), np.uint8)
    gaps = [
        cv2.max(
            cv2.subtract(own, cv2.dilate(other, near)), cv2.subtract(cv2.erode(other, near), own)
        )
        for own, other in ((one, two), (two, one))
    ]
    return cv2.max(gaps[0], gaps[1])


def _lost(frame: Cells) -> Array:
    """How little each cell shows. White counts most: it would turn a flat grey."""
    distance = np.abs(frame.grey / WHITE - 0.5)
    return np.asarray(
        2.0 * (frame.grey > BLOWN) + (frame.grey < BLACK) + distance + 4.0 * ~frame.present
    )


def _disc(across: int) -> Array:
    return cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (across, across))
