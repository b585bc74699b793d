"""Describing a glyph by where its edges run in which direction, and where they bend."""

from dataclasses import dataclass

import numpy as np

from sparsegui.analysis.digits.model import SIDE
from sparsegui.arrays import Array
from sparsegui.kernels import kernel

SPREAD = 5.8  # the larger standard deviation of an upright glyph, in pixels
CELLS = SIDE // 2
DIRECTIONS, BEND_DIRECTIONS = 12, 8
BEND_WEIGHT = 0.8


def _pooling(count: int, step: float, sigma: float) -> Array:
    centres = (CELLS - 1) / 2 + step * (np.arange(count)[:, None] - (count - 1) / 2)
    distances = np.abs(np.arange(CELLS) - centres) / sigma
    return np.where(distances < 4, np.exp(-0.5 * distances**2), 0).astype(np.float32)


EDGE_POOLS, BEND_POOLS = _pooling(7, 2, 0.87), _pooling(5, 2.5, 1.4)
EDGE_LENGTH = DIRECTIONS * len(EDGE_POOLS) ** 2
LENGTH = EDGE_LENGTH + 3 * BEND_DIRECTIONS * len(BEND_POOLS) ** 2


@dataclass(frozen=True)
class Warp:
    """`tilt` turns the glyph before it is set upright, and the rest act after. In degrees."""

    tilt: float = 0
    turn: float = 0
    shear: float = 0
    right: float = 0
    down: float = 0


PLAIN = Warp()
# The most telling first, since a large model takes only the first few.
WARPS = [PLAIN] + [
    Warp(**{name: sign * size})
    for name, size in (("tilt", 12), ("shear", 0.2), ("turn", 10), ("down", 1), ("right", 1))
    for sign in (1, -1)
]


def describe(glyphs: Array, warp: Warp = PLAIN) -> Array:
    """A row a glyph: edge directions, then bends, each of fixed length. Zeros for a blank one."""
    features = np.zeros((len(glyphs), LENGTH), np.float32)
    _describe(
        np.ascontiguousarray(glyphs), _to_glyph(glyphs, warp), EDGE_POOLS, BEND_POOLS, features
    )
    for part, length in ((features[:, :EDGE_LENGTH], 1), (features[:, EDGE_LENGTH:], BEND_WEIGHT)):
        part *= length / np.sqrt(np.einsum("ij,ij->i", part, part) + 1e-12)[:, None]
    return features


def set_upright(glyphs: Array) -> Array:
    """The glyphs as they are described: upright, centred and to size."""
    frames = np.zeros((len(glyphs), SIDE + 2, SIDE + 2), np.float32)
    for glyph, to_glyph, frame in zip(glyphs, _to_glyph(glyphs, PLAIN), frames, strict=True):
        _resample(glyph, to_glyph, frame)
    return frames[:, 1:-1, 1:-1]


def _rotation(degrees: float) -> Array:
    cosine, sine = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return np.array([[cosine, -sine], [sine, cosine]])


def _to_glyph(glyphs: Array, warp: Warp) -> Array:
    """For each glyph, the map to it from a frame where it is upright, centred and to size."""
    rows, columns = np.indices((SIDE, SIDE)).reshape(2, -1)
    terms = np.array([rows**0, columns, rows, columns**2, columns * rows, columns * rows, rows**2])
    sums = glyphs.reshape(-1, SIDE**2) @ terms.T.astype(float)  # whole numbers, so exact
    means = sums[:, 1:] / sums[:, :1].clip(1)
    centres, tilt = means[:, :2, None], _rotation(warp.tilt)
    moments = tilt @ (means[:, 2:].reshape(-1, 2, 2) - centres * centres.mT) @ tilt.T
    tall = moments[:, 1, 1].clip(0.25)
    slant = moments[:, 0, 1] / tall
    spreads = np.sqrt([(moments[:, 0, 0] - slant * moments[:, 0, 1]).clip(0.25), tall])
    across, down = np.sqrt(spreads * spreads.max(axis=0)) / SPREAD  # a narrow glyph stays narrower
    upright = tilt.T @ np.array([[across, slant * down], [0 * down, down]]).transpose(2, 0, 1)
    after = _rotation(warp.turn) @ [[1, warp.shear], [0, 1]]
    return np.concatenate(
        [upright @ after, centres + upright @ [[warp.right], [warp.down]]], axis=2
    )


@kernel(fastmath=True)
def _describe(
    glyphs: Array, maps: Array, edge_pools: Array, bend_pools: Array, features: Array
) -> None:
    upright = np.zeros((SIDE + 2, SIDE + 2), np.float32)
    for number in range(len(glyphs)):
        _resample(glyphs[number], maps[number], upright)
        edges, coarse = _edges(upright)
        _pool(edges, edge_pools, features[number, :EDGE_LENGTH])
        _pool(_bends(np.sqrt(coarse)), bend_pools, features[number, EDGE_LENGTH:])


@kernel(fastmath=True)
def _resample(glyph: Array, to_glyph: Array, upright: Array) -> None:
    for row in range(SIDE + 2):
        for column in range(SIDE + 2):
            across, down = column - (SIDE + 1) / 2, row - (SIDE + 1) / 2
            x = to_glyph[0, 0] * across + to_glyph[0, 1] * down + to_glyph[0, 2]
            y = to_glyph[1, 0] * across + to_glyph[1, 1] * down + to_glyph[1, 2]
            upright[row, column] = 0
            if 0 <= x < SIDE - 1 and 0 <= y < SIDE - 1:
                left, top = int(x), int(y)
                upper = glyph[top, left] * (left + 1 - x) + glyph[top, left + 1] * (x - left)
                lower = glyph[top + 1, left] * (left + 1 - x) + glyph[top + 1, left + 1] * (
                    x - left
                )
                upright[row, column] = upper + (y - top) * (lower - upper)


@kernel(fastmath=True)
def _edges(image: Array) -> tuple[Array, Array]:
    """Sobel's magnitudes in cells of 2×2, shared between the two nearest directions of each set."""
    fine = np.zeros((CELLS, CELLS, DIRECTIONS), np.float32)
    coarse = np.zeros((CELLS + 2, CELLS + 2, BEND_DIRECTIONS), np.float32)
    for y in range(SIDE):
        for x in range(SIDE):
            falling, rising = image[y + 2, x + 2] - image[y, x], image[y, x + 2] - image[y + 2, x]
            across = falling + rising + 2 * (image[y + 1, x + 2] - image[y + 1, x])
            down = falling - rising + 2 * (image[y + 2, x + 1] - image[y, x + 1])
            size = np.sqrt(across * across + down * down)
            if size > 1e-3:
                turns = _turns(across, down)
                place = turns * DIRECTIONS
                share = place - int(place)
                fine[y // 2, x // 2, int(place) % DIRECTIONS] += size * (1 - share)
                fine[y // 2, x // 2, (int(place) + 1) % DIRECTIONS] += size * share
                place = turns * BEND_DIRECTIONS
                share = place - int(place)
                coarse[y // 2 + 1, x // 2 + 1, int(place) % BEND_DIRECTIONS] += size * (1 - share)
                coarse[y // 2 + 1, x // 2 + 1, (int(place) + 1) % BEND_DIRECTIONS] += size * share
    return fine, coarse


@kernel(fastmath=True, inline="always")
def _turns(across: float, down: float) -> float:
    """A vector's angle from 0 to 1, to a quarter of a degree. arctan2 is too slow."""
    ratio = min(abs(across), abs(down)) / max(abs(across), abs(down))
    turns = ratio * (0.125 + 0.0435 * (1 - ratio))
    turns = 0.25 - turns if abs(down) > abs(across) else turns
    turns = 0.5 - turns if across < 0 else turns
    return 1 - turns if down < 0 else turns


@kernel(fastmath=True)
def _bends(edges: Array) -> Array:
    """How strongly an edge, a cell further along itself, has turned left, not at all, or right."""
    bends = np.empty((CELLS, CELLS, 3 * BEND_DIRECTIONS), np.float32)
    for direction in range(BEND_DIRECTIONS):
        angle = (direction / BEND_DIRECTIONS + 0.25) * 2 * np.pi
        right, down = round(np.cos(angle)), round(np.sin(angle))
        for turn in range(3):
            later = (direction + turn - 1) % BEND_DIRECTIONS
            for y in range(CELLS):
                for x in range(CELLS):
                    before = edges[y + 1 - down, x + 1 - right, direction]
                    bends[y, x, 3 * direction + turn] = (
                        before * edges[y + 1 + down, x + 1 + right, later]
                    )
    return bends


@kernel(fastmath=True)
def _pool(planes: Array, pools: Array, result: Array) -> None:
    """The roots of the planes' weighted sums about each point of a grid."""
    rows, channels = planes.reshape(CELLS, -1), planes.shape[2]
    for down in range(len(pools)):
        line = np.zeros(rows.shape[1], np.float32)
        for y in range(CELLS):
            weight = pools[down, y]
            for place in range(len(line)):
                line[place] += weight * rows[y, place]
        for across in range(len(pools)):
            for channel in range(channels):
                total = np.float32(0)
                for x in range(CELLS):
                    total += pools[across, x] * line[x * channels + channel]
                result[(down * len(pools) + across) * channels + channel] = np.sqrt(total)
