"""`best` for focus: sparse codes choose the sharpest frame, and its own pixels are copied.

1. Each frame gets a merit in each cell, from its patches' sparse codes.
2. Frames of like merit are averaged, which keeps plain and blurred places smooth.
3. Within a cell, each pixel's own detail and brightness put the border on the object's outline.
4. False edges along the borders are healed.

Frames pass through one at a time, so memory does not depend on their number.
"""

from dataclasses import replace
from functools import partial

import cv2
import numpy as np

from sparsegui.analysis.fusion.activity import CELL
from sparsegui.analysis.fusion.coders import PatchCoder
from sparsegui.analysis.fusion.focus_measures import (
    DETAIL_REACH,
    brightness_clue,
    detail_clue,
    pixel_detail,
)
from sparsegui.analysis.fusion.focus_scale import working_factor
from sparsegui.analysis.fusion.focus_votes import Votes, vote
from sparsegui.analysis.fusion.scene import Blend, Frame, Scene
from sparsegui.analysis.fusion.seams import Seams
from sparsegui.analysis.fusion.smoothness import Weighing
from sparsegui.arrays import Array
from sparsegui.imaging.filters import shrink
from sparsegui.imaging.strips import enlarged_rows, for_strips, with_margin
from sparsegui.kernels import kernel
from sparsegui.progress import Progress, span

OPACITY_POWER = 200
OUTWEIGHED = 12  # in the logarithm of weight: past this, a frame changes no 16-bit value


def fuse_focus(
    scene: Scene, coder: PatchCoder, smoothness: float, notes: list[str], progress: Progress
) -> Blend:
    def find() -> Votes:
        factor = working_factor(scene, span(progress, 0, 0.1))
        return vote(scene, coder, factor, span(progress, 0.1, 0.55))

    votes = scene.remember(("votes", coder.fingerprint), find)
    levels, source_map = _blend(scene, votes, smoothness, span(progress, 0.55, 1))
    if scene.blank.any() and not scene.sources.stated(0).on_stage:
        names = [scene.sources.names[at] for at in np.flatnonzero(scene.blank)]
        notes.append(
            f"Left out, as blank: {names[0] if len(names) == 1 else f'{len(names)} frames'}."
        )
    doubtful = None
    if votes.movement:
        doubtful = (votes.movement.frames >= 0).repeat(CELL, 0).repeat(CELL, 1)
        doubtful = doubtful[: len(source_map), : source_map.shape[1]]
        places = "one place" if votes.movement.regions == 1 else f"{votes.movement.regions} places"
        notes.append(f"Something moved in {places}, each taken from one frame; check the result.")
    if (np.diff(votes.depth.positions) < 0).any():
        notes.append("The frames were not in order of focus; the depth map has them in order.")
    return Blend(levels, source_map, votes.factor, doubtful, votes.depth)


def _blend(
    scene: Scene, votes: Votes, smoothness: float, progress: Progress
) -> tuple[Array, Array]:
    factor, channels = votes.factor, 3 if scene.colour else 1
    height, width = shape = tuple(-(-side // factor) for side in scene.shape)
    weighing = Weighing(votes, smoothness)
    fused = np.zeros((*scene.shape, channels), np.float32)
    reduced = fused if factor == 1 else np.zeros((*shape, channels), np.float32)
    # In one block, which the system hands over faster than several.
    planes = np.zeros((3 + Seams.planes_for(channels), *shape), np.float32)
    planes[:2] = -1e30
    (log_total, heaviest, share), seams = planes[:3], Seams(planes[3:])
    source_map = np.zeros(shape, np.uint16)

    def add(index: int, frame: Frame) -> None:
        cells = cv2.merge([*weighing.lags(index), votes.usual])
        pixels = shrink(frame.pixels, factor).reshape(reduced.shape)
        small = frame
        if factor > 1:
            small = replace(frame, pixels=pixels if scene.colour else pixels[..., 0], opacity=None)
        opacity = None if frame.opacity is None else shrink(frame.opacity, factor)

        def weigh(rows: slice) -> None:
            around, own = with_margin(rows, DETAIL_REACH)
            grey = small.part(around).grey()
            seams.notice(rows, detail := pixel_detail(grey)[own])
            log_weight = detail_clue(detail)
            _add_merits(log_weight, grey[own], enlarged_rows(cells, CELL, rows, width))
            if opacity is not None:
                log_weight += OPACITY_POWER * np.log(opacity[rows] + 1e-9)
            _join(log_weight, log_total[rows], heaviest[rows], source_map[rows], index, share[rows])

        def mix_in(mean: Array, values: Array, step: int, rows: slice) -> None:
            if share[max(rows.start // step - 1, 0) : rows.stop // step + 2].any():
                shares = enlarged_rows(share, step, rows, mean.shape[1])
                _mix_in(mean[rows], values[rows], frame.gain, frame.offset, shares)

        pause = partial(progress, index / len(scene), "Blending")
        for_strips(weigh, height, pause)
        if index:
            seams.record(reduced, share, pixels, frame.gain, frame.offset)
        for_strips(partial(mix_in, reduced, pixels, 1), height, pause)
        if factor > 1:
            whole = frame.pixels.reshape(fused.shape)
            for_strips(partial(mix_in, fused, whole, factor), len(fused), pause)

    for index in range(len(scene)):
        progress(index / len(scene), "Blending")
        add(index, scene.frame(index))
    seams.heal(fused, factor, partial(progress, 1, "Healing seams"))
    return fused if scene.colour else fused[..., 0], source_map


@kernel(fastmath=True, error_model="numpy")
def _add_merits(clues: Array, grey: Array, merits: Array) -> None:
    """Turn detail `clues` into log weights, by each pixel's lag, two gains and usual grey."""
    flat, greys, each = clues.reshape(-1), grey.ravel(), merits.reshape(-1)
    for at in range(len(flat)):
        brightness = brightness_clue(greys[at], each[4 * at + 3])
        flat[at] = each[4 * at] + each[4 * at + 1] * flat[at] + each[4 * at + 2] * brightness


@kernel(fastmath=True, error_model="numpy")
def _join(
    log_weight: Array,
    log_total: Array,
    heaviest: Array,
    source_map: Array,
    index: int,
    share: Array,
) -> None:
    """Add a frame's weight to the total so far, and fill in its `share` of that."""
    for y in range(log_weight.shape[0]):
        for x in range(log_weight.shape[1]):
            own, total = log_weight[y, x], log_total[y, x]
            lesser, growth = _lesser_share(abs(own - total))
            share[y, x] = np.float32(1) - lesser if own > total else lesser
            log_total[y, x] = max(own, total) + growth
        for x in range(log_weight.shape[1]):
            own, most = log_weight[y, x], heaviest[y, x]
            heaviest[y, x] = max(own, most)
            source_map[y, x] = np.uint16(index) if own > most else source_map[y, x]


@kernel(forceinline=True, fastmath=True, error_model="numpy")
def _lesser_share(lead: np.float32) -> tuple[np.float32, np.float32]:
    """e/(1 + e) and log(1 + e) for e = exp(−lead). By series: numba's own do not vectorise."""
    one, small = np.float32(1), min(lead, np.float32(OUTWEIGHED)) * np.float32(-1 / 32)
    odds = tail = one
    for term in range(6, 0, -1):
        odds = one + odds * small * np.float32(1 / term)
    for _ in range(5):
        odds *= odds
    odds = odds if lead < OUTWEIGHED else np.float32(0)
    ratio = odds / (odds + np.float32(2))
    for power in range(9, 0, -2):
        tail = one + tail * ratio * ratio * np.float32(power / (power + 2))
    return odds / (one + odds), (ratio + ratio) * tail


@kernel(fastmath=True)
def _mix_in(mean: Array, pixels: Array, gain: Array, offset: Array, share: Array) -> None:
    height, width, channels = mean.shape
    scale, shift = gain.astype(np.float32), offset.astype(np.float32)
    means, values, shares = mean.reshape(-1), pixels.reshape(-1), share.reshape(-1)
    if channels == 1:  # apart, since only a fixed count of channels vectorises
        for at in range(height * width):
            means[at] += shares[at] * (np.float32(values[at]) * scale[0] + shift[0] - means[at])
        return
    for at in range(height * width):
        for channel in range(3):
            value = np.float32(values[3 * at + channel]) * scale[channel] + shift[channel]
            means[3 * at + channel] += shares[at] * (value - means[3 * at + channel])
