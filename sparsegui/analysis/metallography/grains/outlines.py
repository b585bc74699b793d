"""Bringing labels back to the picture's own pixels, with smooth outlines."""

import numpy as np
from skimage.measure import label

from sparsegui.arrays import Array
from sparsegui.kernels import kernel
from sparsegui.parallel import chunks, parallel_map
from sparsegui.progress import Progress

STRIP = 256
NEIGHBOURS = np.array([[-1, 1, 0, 0], [0, 0, -1, 1]])[..., None]


def resized_labels(labels: Array, shape: tuple[int, ...], progress: Progress) -> Array:
    """Resize a label image. Each pixel takes the label whose cubic B-spline is highest there."""
    resized = np.empty(shape, np.int32)
    (rows, down), (columns, across) = map(_taps, labels.shape, shape)
    strips = chunks(shape[0], STRIP)

    def fill(strip: slice) -> None:
        _vote(labels, rows[strip], down[strip], columns, across, resized[strip])

    for done, _ in enumerate(parallel_map(fill, strips), 1):
        progress(done / len(strips), "Outlining the grains")
    return resized


def _taps(before: int, after: int) -> tuple[Array, Array]:
    places = (np.arange(after)[:, None] + 0.5) * before / after - 0.5
    taps = np.floor(places) + np.arange(-1, 3)
    away = np.abs(taps - places)
    return taps.clip(0, before - 1).astype(np.int32), (2 - away) ** 3 - 4 * (1 - away).clip(0) ** 3


@kernel()
def _vote(
    labels: Array, rows: Array, down: Array, columns: Array, across: Array, out: Array
) -> None:
    alike = np.empty(labels.shape[1], np.int32)  # the label of a column's four taps, or −1
    for y in range(len(rows)):
        a, b, c, d = labels[rows[y, 0]], labels[rows[y, 1]], labels[rows[y, 2]], labels[rows[y, 3]]
        for x in range(len(alike)):
            alike[x] = a[x] if a[x] == b[x] == c[x] == d[x] else -1
        for x in range(len(columns)):
            out[y, x] = alike[columns[x, 1]]
            if out[y, x] >= 0 and out[y, x] == alike[columns[x, 2]]:
                continue
            most = 0.0
            for corner in range(4):
                candidate = labels[rows[y, 1 + corner // 2], columns[x, 1 + corner % 2]]
                if candidate == out[y, x] and most:
                    continue
                votes = 0.0
                for i in range(4):
                    for j in range(4):
                        if labels[rows[y, i], columns[x, j]] == candidate:
                            votes += down[y, i] * across[x, j]
                if votes > most:
                    out[y, x], most = candidate, votes


def numbered(labels: Array, speck: float) -> Array:
    """Connected grains from 1. A piece under `speck` pixels joins a neighbour, or else is 0."""
    pieces = label(labels, connectivity=1).astype(np.int32, copy=False)
    kept = np.bincount(pieces.ravel()) >= speck
    kept[0] = False
    numbers = np.where(kept, np.cumsum(kept), -1).astype(np.int32)
    numbers[0] = 0
    pieces = numbers[pieces]
    rows, columns = np.nonzero(pieces < 0)
    pieces[rows, columns] = 0
    while len(rows):
        around = rows + NEIGHBOURS[0], columns + NEIGHBOURS[1]
        taken = pieces.ravel()[np.ravel_multi_index(around, pieces.shape, "clip")].max(0)
        pieces[rows, columns] = taken
        if not taken.any():
            break
        rows, columns = rows[taken == 0], columns[taken == 0]
    return pieces
