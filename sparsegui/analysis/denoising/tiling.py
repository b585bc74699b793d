"""Denoising a window of a picture in overlapping tiles, so that memory stays flat."""

from collections.abc import Callable

import numpy as np

from sparsegui.analysis.denoising.channels import Channels
from sparsegui.arrays import Array, Window
from sparsegui.parallel import chunks, parallel_map
from sparsegui.progress import Progress

TILE, SMALL = 592, 60_000  # pixels a side, at most; and in a picture that is not worth halving
AT_ONCE = 6  # tiles: each takes about 200 MB, and further cores help within them
MARGIN, STEP = 24, 16  # pixels around a tile, enough that no seam shows; its sides' multiple


def in_tiles(
    channels: Channels,
    window: Window,
    noise_in: Callable[[Array, Progress], Array],
    progress: Progress,
) -> Array:
    """The window as an image like its source, less the noise that is found in its planes."""
    image = np.empty(channels.source[window].shape, channels.source.dtype.newbyteorder("="))
    height, width = (each.stop - each.start for each in window)
    counts = [-(-side // TILE) for side in (height, width)]
    counts[0] += counts == [1, 1] and height * width > SMALL
    down, across = (
        chunks(side, -(-side // count // 8) * 8)
        for side, count in zip((height, width), counts, strict=True)
    )
    tiles = [(rows, columns) for rows in down for columns in across]
    shares = np.zeros(len(tiles))

    def denoised(number: int) -> Array:
        def report(share: float, doing: str) -> None:
            shares[number] = share
            progress(float(shares.mean()), doing)

        rows, columns = (
            slice(at.start + it.start, at.stop + it.start)
            for at, it in zip(tiles[number], window, strict=True)
        )
        top, left = (max(0, at.start - MARGIN) for at in (rows, columns))
        planes = channels.planes(np.s_[top : rows.stop + MARGIN, left : columns.stop + MARGIN])
        planes = np.pad(
            planes, [*((0, -side % STEP) for side in planes.shape[:2]), (0, 0)], "reflect"
        )
        planes -= noise_in(planes, report)
        report(1, "Denoising")
        inner = planes[
            rows.start - top : rows.stop - top, columns.start - left : columns.stop - left
        ]
        return channels.to_image((rows, columns), inner)

    for tile, part in zip(tiles, parallel_map(denoised, range(len(tiles)), AT_ONCE), strict=True):
        image[tile] = part
    return image
