"""Running the boundary network on a picture of any size."""

from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.special import expit

from sparsegui.analysis.metallography.grains.contrast import local_contrast
from sparsegui.arrays import Array
from sparsegui.imaging.network import BundledNetwork
from sparsegui.parallel import parallel_map
from sparsegui.progress import Progress

STEP = 16
NETWORK = BundledNetwork("grains.onnx", STEP)
USUAL_INTERCEPT = 21  # pixels: of the grains that the network was mostly trained on
LINE, NEAR, TWIN_LINE, TWIN_NEAR, SECOND_PHASE, VOID, GRAINED, OCTAVES = range(8)  # its outputs
TILE, MARGIN = 480, 48
CERTAIN = 255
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
    wanted = [*((TWIN_LINE, TWIN_NEAR) if twins else (LINE, NEAR)), SECOND_PHASE, VOID, GRAINED]
    contrast = local_contrast(picture)
    found = np.empty((len(wanted), *picture.shape[:2]), np.uint8)

    def fill(tile: tuple[slice, ...]) -> None:
        top, left = (max(0, at.start - MARGIN) for at in tile)
        seen = contrast[:, top : tile[0].stop + MARGIN, left : tile[1].stop + MARGIN]
        odds = NETWORK(seen)[wanted]
        if contrast[0].size < SMALL:
            odds = (odds + NETWORK(seen[:, ::-1, ::-1].mT)[wanted].mT[:, ::-1, ::-1]) / 2
        part = found[:, *tile]
        odds = odds[:, tile[0].start - top :, tile[1].start - left :]
        part[:] = expit(odds[:, : part.shape[1], : part.shape[2]]) * CERTAIN + 0.5

    tiles = [*product(*map(_spans, picture.shape[:2]))]
    for done, _ in enumerate(parallel_map(fill, tiles), 1):
        progress(done / len(tiles), "Finding boundaries")
    return Boundaries(*found)


def _spans(side: int) -> list[slice]:
    count = -(-side // TILE)
    length = -(-side // (count * STEP)) * STEP
    return [np.s_[start : start + length] for start in range(0, side, length)]
