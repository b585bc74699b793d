"""`best` for focus: sparse codes choose the sharpest frame, and its own pixels are copied.

1. Each cell votes for the frame whose patch has the sharpest code.
2. Sure votes spread into unsure cells, most stiffly where a seam would show.
3. Near sure cells, each pixel's own detail puts the border on the object's outline.
4. False edges along the borders are healed.

Frames pass through one at a time, so memory does not depend on their number.
"""

from functools import partial

import cv2
import numpy as np

from sparsegui.analysis.fusion.activity import CELL
from sparsegui.analysis.fusion.coders import PatchCoder
from sparsegui.analysis.fusion.focus_votes import Votes, vote, working_factor
from sparsegui.analysis.fusion.membrane import Membrane
from sparsegui.analysis.fusion.scene import Blend, Frame, Scene
from sparsegui.analysis.fusion.seams import Seams
from sparsegui.arrays import Array
from sparsegui.imaging.filters import blur, shrink
from sparsegui.imaging.strips import enlarged_rows, for_strips, with_margin
from sparsegui.kernels import kernel
from sparsegui.progress import Progress, span

STIFFNESS = 0.002
SEAM = 8.0  # levels of difference between frames that double the stiffness
SURE = 0.25  # the confidence from which pixels refine the border in full
# A frame's weight is its share of the votes and its pixel's detail, to these powers.
VOTE_POWER = 9
DETAIL_POWER = 28
OPACITY_POWER = 200
OUTWEIGHED = 12  # in the logarithm of weight: past this, a frame changes no 16-bit value
SLOPE = 0.1
DETAIL_REACH = 8  # pixels that a pixel's detail depends on


def fuse_focus(scene: Scene, coder: PatchCoder, progress: Progress) -> Blend:
    factor = working_factor(scene, span(progress, 0, 0.15))
    votes = vote(scene, coder, factor, span(progress, 0.15, 0.5))
    return _blend(scene, factor, votes, span(progress, 0.5, 1))


def _blend(scene: Scene, factor: int, votes: Votes, progress: Progress) -> Blend:
    height, width = shape = tuple(-(-side // factor) for side in scene.shape)
    membrane = Membrane(votes.confidence, STIFFNESS * (1 + (votes.gap / SEAM) ** 2))
    detail_power = DETAIL_POWER * np.minimum(blur(votes.confidence, 1) / SURE, 1)
    detail_floor = 1.2 + 0.1 * (votes.noise + votes.gap)
    channels = 3 if scene.colour else 1
    fused = np.zeros((*scene.shape, channels), np.float32)
    reduced = fused if factor == 1 else np.zeros((*shape, channels), np.float32)
    log_total, heaviest = np.full((2, *shape), -1e30, np.float32)
    share, source_map = np.empty(shape, np.float32), np.zeros(shape, np.uint16)
    seams = Seams(shape, channels)

    def add(index: int, frame: Frame) -> None:
        voted = blur(membrane.spread(votes.winners == index).clip(1e-6, 1), 1)
        pixels = shrink(frame.pixels, factor).reshape(reduced.shape)
        small = Frame(pixels if scene.colour else pixels[..., 0], frame.gain, frame.offset, None)
        opacity = None if frame.opacity is None else shrink(frame.opacity, factor)

        def weigh(rows: slice) -> None:
            around, own = with_margin(rows, DETAIL_REACH)
            detail = _pixel_detail(small.part(around).grey())[own]
            seams.notice(rows, detail)
            log_weight: Array = cv2.log(detail + enlarged_rows(detail_floor, CELL, rows, width))
            log_weight *= enlarged_rows(detail_power, CELL, rows, width)
            log_weight += VOTE_POWER * cv2.log(enlarged_rows(voted, CELL, rows, width))
            if opacity is not None:
                log_weight += OPACITY_POWER * np.log(opacity[rows] + 1e-9)
            _join(log_weight, log_total[rows], heaviest[rows], source_map[rows], index, share[rows])

        def mix_in(mean: Array, values: Array, step: int, rows: slice) -> None:
            shares = enlarged_rows(share, step, rows, mean.shape[1])
            _mix_in(mean[rows], values[rows], frame.gain, frame.offset, shares)

        pause = partial(progress, index / len(scene), "Blending")
        for_strips(weigh, height, pause)
        seams.record(reduced, share, pixels, frame.gain, frame.offset)
        for_strips(partial(mix_in, reduced, pixels, 1), height, pause)
        if factor > 1:
            whole = frame.pixels.reshape(fused.shape)
            for_strips(partial(mix_in, fused, whole, factor), len(fused), pause)

    for index in range(len(scene)):
        progress(index / len(scene), "Blending")
        add(index, scene.frame(index))
    seams.heal(fused, factor, partial(progress, 1, "Healing seams"))
    return Blend(fused if scene.colour else fused[..., 0], source_map, factor)


def _pixel_detail(grey: Array) -> Array:
    across, down = cv2.Sobel(grey, -1, 1, 0, scale=SLOPE), cv2.Sobel(grey, -1, 0, 1, scale=SLOPE)
    return blur(cv2.magnitude(grey - blur(grey, 1.8), cv2.magnitude(across, down)), 1.05)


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
    share[:] = 0
    for y in range(log_weight.shape[0]):
        for x in range(log_weight.shape[1]):
            lead = log_weight[y, x] - log_total[y, x]
            if lead > OUTWEIGHED:
                share[y, x], log_total[y, x] = 1, log_weight[y, x]
            elif lead > -OUTWEIGHED:
                share[y, x] = np.float32(1) / (np.float32(1) + np.exp(-lead))
                log_total[y, x] = log_weight[y, x] - np.log(share[y, x])
            if log_weight[y, x] > heaviest[y, x]:
                heaviest[y, x], source_map[y, x] = log_weight[y, x], index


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
