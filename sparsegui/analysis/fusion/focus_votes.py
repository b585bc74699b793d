"""How well each focus frame shows each cell.

A patch's sparse code says how sharp it is, but the rim of a blur disc is sharp too. So a small
network reads each frame's measures beside those of the whole stack, and gives it a merit.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from sparsegui.analysis.fusion.activity import CELL
from sparsegui.analysis.fusion.coders import PatchCoder
from sparsegui.analysis.fusion.focus_measures import (
    COARSE,
    FLOORS,
    SHARPNESS,
    StackSummary,
    measure,
)
from sparsegui.analysis.fusion.focus_order import FEWEST_TO_ORDER, focus_positions, signature
from sparsegui.analysis.fusion.focus_views import MOVED, NEARNESS, View, store_for
from sparsegui.analysis.fusion.membrane import Membrane
from sparsegui.analysis.fusion.movement import Movement, find_movement
from sparsegui.analysis.fusion.scene import Depth, Frame, Scene
from sparsegui.arrays import Array
from sparsegui.imaging.filters import shrink
from sparsegui.parallel import parallel_map
from sparsegui.progress import Progress, span

# Of the noise's detail, what it gives the luckiest frame for each doubling of the frames.
NOISE_LEAD = {SHARPNESS: 0.45, COARSE: 1.2}
FAINT = 3.3  # leads are measured against at least this many times what rounding leaves
DEPTH_STIFFNESS = 0.02


@dataclass(frozen=True)
class Votes:
    """One value a cell of `factor` × `CELL` pixels.

    Each of the `merits` is a frame's merit, and how much each of a pixel's two clues adds to it.
    `usual` is the brightness of the sharpest frames, and `lead` how much sharper they are.
    """

    factor: int
    merits: Sequence[Array]
    best: Array
    usual: Array
    lead: Array
    depth: Depth
    movement: Movement | None


def vote(scene: Scene, coder: PatchCoder, factor: int, progress: Progress) -> Votes:
    count, signatures = len(scene), []
    view = View(tuple(-(-side // (factor * CELL)) for side in scene.shape), count, coder)
    measuring = partial(_measured, coder, factor, scene.blank)
    for measures in scene.each(measuring, span(progress, 0, 0.7), "Finding focus"):
        view.add(measures)
        if count >= FEWEST_TO_ORDER:
            signatures.append(signature(measures))
    positions = focus_positions(np.array(signatures)) if signatures else np.arange(count)
    summary, merits = view.summary, store_for(count)
    judge = view.judge(partial(progress, 0.7, "Finding focus"))
    best, depths = np.full(summary.most.shape[1:], -np.inf, np.float32), _Depths()
    moved = np.zeros_like(best)
    for index, found in enumerate(parallel_map(judge, range(count), scene.sources.at_once)):
        progress(0.7 + 0.3 * index / count, "Finding focus")
        merits.append(found[:NEARNESS].copy())
        np.maximum(best, found[0], out=best)
        depths.add(found[NEARNESS], positions[index])
        moved += found[MOVED] / count
    lead = _lead(summary, len(scene))
    depth = Depth(partial(depths.smooth, lead), factor * CELL, positions)
    movement = None if scene.sources.stated(0).on_stage else find_movement(moved, merits, best)
    return Votes(factor, merits, best, summary.sharp_brightness, lead, depth, movement)


def _lead(summary: StackSummary, count: int) -> Array:
    """From 0 to 1: how much more fine or coarse detail the best frame has than the worst."""
    leads = []
    for kind in (SHARPNESS, COARSE):
        most, least = np.fmax(summary.most[kind], 0), np.fmax(summary.least[kind], 0)
        chance = summary.noise(kind) * np.float32(NOISE_LEAD[kind] * np.log2(count))
        leads.append((most - least - chance) / (least + FAINT * FLOORS[kind]))
    return np.asarray(np.max(leads, axis=0).clip(0, 1) ** 2)


def _measured(coder: PatchCoder, factor: int, blank: Array, index: int, frame: Frame) -> Array:
    measures = measure(frame.grey(factor), coder)
    if blank[index]:
        measures[:] = np.nan
    elif frame.opacity is not None:
        measures[:, shrink(frame.opacity, factor * CELL) < frame.opacity.max() / 2] = np.nan
    return measures


class _Depths:
    """The running mean and variance of the frames' positions, weighted by their nearness."""

    def __init__(self) -> None:
        self._total: Array = np.zeros(())
        self._mean: Array = np.zeros(())
        self._squares: Array = np.zeros(())

    def add(self, nearness: Array, position: float) -> None:
        weight = np.exp(nearness.clip(-300, 300), dtype=float)
        self._total = self._total + weight
        before = position - self._mean
        self._mean = self._mean + before * weight / self._total
        self._squares = self._squares + weight * before * (position - self._mean)

    def smooth(self, lead: Array) -> Array:
        """Where no frame has detail, or several claim it, the surroundings decide."""
        hold = (lead + 1e-3) / (0.3 + self._squares / self._total) ** 2
        membrane = Membrane(hold.astype(np.float32), np.full_like(lead, DEPTH_STIFFNESS))
        return membrane.spread(self._mean.astype(np.float32))
