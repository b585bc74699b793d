"""Running the boundary network on a picture of any size."""

from dataclasses import dataclass
from itertools import product

import cv2
import numpy as np

from sparsegui.analysis.metallography.grains.contrast import local_contrast
from sparsegui.arrays import Array, window_of
from sparsegui.imaging.network import BundledNetwork
from sparsegui.parallel import parallel_map
from sparsegui.progress import Progress

STEP = 16
NETWORK = BundledNetwork("grains.onnx", STEP)
USUAL_INTERCEPT = 21  # pixels: of the grains that the network was mostly trained on
LINE, NEAR, TWIN_LINE, TWIN_NEAR, SECOND_PHASE, VOID, GRAINED, OCTAVES = range(8)  # its outputs
TILE, MARGIN = 480, 48
CERTAIN = 255
TWINNED, TWIN_WEIGHT = 0.06, 3  # the share of lines that are plainly twins in such a picture
# A few straight lines that are etched as deeply as the rest are boundaries, and no twins.
FEW_TWINS, AS_DEEP = 0.1, 0.85
SMALL = 200_000  # pixels: a smaller picture is cheap enough to be seen both ways round


@dataclass(frozen=True)
class Boundaries:
    """Probabilities out of `CERTAIN`: that a pixel is on a boundary, within about two pixels of
    one, in a second phase, in a pore, nodule or ditch, and in a part that shows grains."""

    line: Array
    near: Array
    second_phase: Array
    void: Array
    grained: Array


def find_boundaries(picture: Array, twins: bool, progress: Progress) -> Boundaries:
    wanted = [TWIN_LINE if twins else LINE, NEAR, TWIN_NEAR, SECOND_PHASE, VOID, GRAINED]
    found = np.empty((len(wanted), *picture.shape[:2]), np.uint8)
    depths = np.empty(picture.shape[:2], np.float16)

    def fill(tile: tuple[slice, ...]) -> None:
        rows, columns = (np.s_[max(0, at.start - MARGIN) : at.stop + MARGIN] for at in tile)
        contrast = local_contrast(picture[rows, columns])
        odds = NETWORK(contrast)[wanted]
        if found[0].size < SMALL:
            odds = (odds + _mirrored(NETWORK(_mirrored(contrast))[wanted])) / 2
        part = found[:, *tile]
        inner = window_of(
            (tile[1].start - columns.start, tile[0].start - rows.start, *part.shape[:0:-1])
        )
        part[:] = np.tanh(odds[:, *inner] / 2) * (CERTAIN / 2) + 128
        depths[tile] = np.abs(contrast[0][inner])

    tiles = [*product(*map(_spans, picture.shape[:2]))]
    for done, _ in enumerate(parallel_map(fill, tiles), 1):
        progress(done / len(tiles), "Finding boundaries")
    line, near, with_twins, *others = found
    near = with_twins if twins else _less_twins(near, with_twins, depths)
    return Boundaries(line, near, *others)


def _mirrored(planes: Array) -> Array:
    return planes[:, ::-1, ::-1].swapaxes(1, 2)


def _less_twins(near: Array, with_twins: Array, depths: Array) -> Array:
    """Where the picture has many plain twins, a line that may be one more likely is."""
    twin = cv2.subtract(with_twins, near)
    plain, lines = (depths[at > CERTAIN // 2] for at in (twin, with_twins))
    if not len(plain):
        return near
    share, (own, usual) = len(plain) / len(lines), (np.quantile(at, 0.8) for at in (plain, lines))
    if share < FEW_TWINS and own > AS_DEEP * usual:
        return with_twins
    return cv2.addWeighted(near, 1, twin, -TWIN_WEIGHT * min(1, share / TWINNED), 0)


def _spans(side: int) -> list[slice]:
    count = -(-side // TILE)
    length = -(-side // (count * STEP)) * STEP
    return [np.s_[start : start + length] for start in range(0, side, length)]
