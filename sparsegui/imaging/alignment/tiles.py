"""How far small tiles of one frame lie from their place in another, whatever their blur.

A bright outline seems to grow as it blurs, because blur mixes light and pixels do not hold light
in proportion. So a tile's shift is measured only on the part of the difference that a change of
blur, brightness or tone, or a swelling of bright into dark, cannot explain. One straight edge then
says nothing; a line, a corner or a texture does.
"""

import numpy as np

from sparsegui.arrays import Array
from sparsegui.imaging.alignment.projection import project
from sparsegui.imaging.alignment.pyramid import CELL, TILE, Pyramid, at_level
from sparsegui.kernels import kernel

TILES_A_LEVEL = 130
NOISE_FLOOR = 0.1  # levels: a smaller residual is luck
ALIKE_PIXELS = 6  # neighbours share their errors, so this many count as one measurement
BEST_PRECISION = 0.03  # pixels of the level

MATCH_COLUMNS = X, Y, U, V, NORMAL_X, NORMAL_Y, ERROR = range(7)
"""A match says that (x, y) of the fixed frame lies at (u, v) of the moving one, to within `error`
along a normal; it says nothing across that."""
NO_MATCHES = np.empty((0, len(MATCH_COLUMNS)))

# Rows of a tile's table: what may differ without movement, then the slopes and the difference.
HARMLESS = 7
FIXED_X, FIXED_Y, MOVING_X, MOVING_Y, DIFFERENCE = range(HARMLESS, HARMLESS + 5)


def match_tiles(fixed: Pyramid, moving: Pyramid, level: int, transform: Array) -> Array:
    """Matches at one level, around a transform that is right to about a pixel of that level."""
    if not np.isfinite(transform).all():  # the kernel does not check its indices
        return NO_MATCHES
    scaled = at_level(transform, level)
    pictures = fixed.levels[level], moving.levels[level]
    matches: Array = _match_tiles(*pictures, fixed.detail[level], moving.detail[level], scaled)
    size = 2.0**level
    matches *= (size, size, size, size, 1, 1, size)
    return matches


@kernel(fastmath=True, error_model="numpy")
def _match_tiles(
    fixed: Array, moving: Array, fixed_detail: Array, moving_detail: Array, transform: Array
) -> Array:
    """In each square of a grid, the tile that is sharpest in both frames gives up to two rows."""
    rows, columns = (fixed.shape[0] - TILE - 1) // CELL, (fixed.shape[1] - TILE - 1) // CELL
    step = max(1, round(np.sqrt(max(rows * columns, 0) / TILES_A_LEVEL)))
    matches, count = np.empty((2 * (rows // step + 2) * (columns // step + 2), ERROR + 1)), 0
    pair = np.empty((2, TILE + 2, TILE + 2), np.float32)
    table = np.empty((DIFFERENCE + 1, TILE * TILE), np.float32)
    for first_row in range(1, rows + 1, step):
        for first_column in range(1, columns + 1, step):
            bottom, right = min(first_row + step, rows + 1), min(first_column + step, columns + 1)
            square = first_row, bottom, first_column, right
            left, top = _sharpest(fixed_detail, moving_detail, transform, square)
            if left and _cut_out(fixed, moving, transform, left - 1, top - 1, pair):
                _tabulate(pair, table)
                _remove_harmless(table)
                x, y = left + (TILE - 1) / 2, top + (TILE - 1) / 2
                count += _measure(table, transform, x, y, matches[count:])
    return matches[:count]


@kernel(fastmath=True, error_model="numpy")
def _sharpest(
    fixed: Array, moving: Array, transform: Array, square: tuple[int, int, int, int]
) -> tuple[int, int]:
    """The corner of the tile with most detail in both frames, or zeros if none has any."""
    most, left, top = 0.0, 0, 0
    for row in range(square[0], square[1]):
        for column in range(square[2], square[3]):
            u, v = project(transform, (column + 0.5) * CELL, (row + 0.5) * CELL)
            if 0 <= u < CELL * moving.shape[1] and 0 <= v < CELL * moving.shape[0]:
                shared = min(fixed[row, column], moving[int(v) // CELL, int(u) // CELL])
                if shared > most:
                    most, left, top = shared, column * CELL, row * CELL
    return left, top


@kernel(fastmath=True, error_model="numpy")
def _cut_out(fixed: Array, moving: Array, transform: Array, x: int, y: int, pair: Array) -> bool:
    """Fill `pair` with both sides of a tile and its rim, unless it leaves the moving frame."""
    for row in range(TILE + 2):
        u, v = project(transform, x, y + row)
        last_u, last_v = project(transform, x + TILE + 1, y + row)
        if not (min(u, last_u) >= 0 and max(u, last_u) < moving.shape[1] - 1.001):
            return False
        if not (min(v, last_v) >= 0 and max(v, last_v) < moving.shape[0] - 1.001):
            return False
        step_u, step_v = (last_u - u) / (TILE + 1), (last_v - v) / (TILE + 1)
        for column in range(TILE + 2):
            pair[0, row, column] = fixed[np.uint64(y + row), np.uint64(x + column)]
            pair[1, row, column] = _sample(moving, u + column * step_u, v + column * step_v)
    return True


@kernel(fastmath=True, forceinline=True)
def _sample(image: Array, x: float, y: float) -> float:
    left, top = np.uint32(x), np.uint32(y)
    right, bottom = np.uint32(left + 1), np.uint32(top + 1)
    across, down = np.float32(x - left), np.float32(y - top)
    upper = image[top, left] + across * (image[top, right] - image[top, left])
    lower = image[bottom, left] + across * (image[bottom, right] - image[bottom, left])
    return upper + down * (lower - upper)


@kernel(fastmath=True)
def _tabulate(pair: Array, table: Array) -> None:
    one, two, half = pair[0], pair[1], np.float32(0.5)
    middle = one[CELL, CELL] + two[CELL, CELL]
    for y in range(1, TILE + 1):
        for x in range(1, TILE + 1):
            at = (y - 1) * TILE + x - 1
            one_x, one_y = one[y, x + 1] - one[y, x - 1], one[y + 1, x] - one[y - 1, x]
            two_x, two_y = two[y, x + 1] - two[y, x - 1], two[y + 1, x] - two[y - 1, x]
            around = one[y, x + 1] + one[y, x - 1] + one[y + 1, x] + one[y - 1, x]
            around += two[y, x + 1] + two[y, x - 1] + two[y + 1, x] + two[y - 1, x]
            both = one[y, x] + two[y, x]
            table[0, at], table[1, at], table[2, at] = 1, x, y  # a glow
            table[3, at] = both - middle  # contrast
            table[4, at] = around - np.float32(4) * both  # blur
            table[5, at] = (both - middle) ** 2  # a tone curve
            table[6, at] = (one_x + two_x) ** 2 + (one_y + two_y) ** 2  # swelling
            table[FIXED_X, at], table[FIXED_Y, at] = one_x * half, one_y * half
            table[MOVING_X, at], table[MOVING_Y, at] = two_x * half, two_y * half
            table[DIFFERENCE, at] = one[y, x] - two[y, x]


@kernel(fastmath=True, forceinline=True)
def _dot(table: Array, one: int, other: int) -> float:
    total = np.float32(0)
    for at in range(TILE * TILE):
        total += table[one, at] * table[other, at]
    return float(total)


@kernel(fastmath=True, error_model="numpy")
def _remove_harmless(table: Array) -> None:
    """Gram-Schmidt: leave in each later row what the harmless ones do not explain."""
    for harmless in range(HARMLESS):
        energy = _dot(table, harmless, harmless) + 1e-4
        for row in range(harmless + 1, len(table)):
            share = np.float32(_dot(table, harmless, row) / energy)
            target, source = table[row], table[harmless]
            for at in range(TILE * TILE):
                target[at] -= share * source[at]


@kernel(fastmath=True, error_model="numpy")
def _measure(table: Array, transform: Array, x: float, y: float, matches: Array) -> int:
    """Write a match for each main direction of the slopes that both frames share; count them.

    One frame's slopes are multiplied by the other's, so that noise does not pass for detail.
    """
    xx, yy = _dot(table, FIXED_X, MOVING_X), _dot(table, FIXED_Y, MOVING_Y)
    xy = (_dot(table, FIXED_X, MOVING_Y) + _dot(table, FIXED_Y, MOVING_X)) / 2
    own_xx = _dot(table, FIXED_X, FIXED_X) + _dot(table, MOVING_X, MOVING_X)
    own_yy = _dot(table, FIXED_Y, FIXED_Y) + _dot(table, MOVING_Y, MOVING_Y)
    own_xy = _dot(table, FIXED_X, FIXED_Y) + _dot(table, MOVING_X, MOVING_Y)
    pull_x = (_dot(table, DIFFERENCE, FIXED_X) + _dot(table, DIFFERENCE, MOVING_X)) / 2
    pull_y = (_dot(table, DIFFERENCE, FIXED_Y) + _dot(table, DIFFERENCE, MOVING_Y)) / 2
    angle, residual = np.arctan2(2 * xy, xx - yy) / 2, _dot(table, DIFFERENCE, DIFFERENCE)
    cosine, sine, count = np.cos(angle), np.sin(angle), 0
    for across, down in ((cosine, sine), (-sine, cosine)):
        shared = xx * across**2 + 2 * xy * across * down + yy * down**2
        own = own_xx * across**2 + 2 * own_xy * across * down + own_yy * down**2
        pull, energy = pull_x * across + pull_y * down, own / 4 + shared / 2
        if shared > 0.3 * energy + 1e-3:
            residual -= pull**2 / energy
            match, shift = matches[count], pull / shared
            match[X], match[Y], match[NORMAL_X], match[NORMAL_Y] = x, y, across, down
            match[U], match[V] = project(transform, x + shift * across, y + shift * down)
            match[ERROR] = energy / shared**2
            count += 1
    variance = ALIKE_PIXELS * (max(residual, 0) / TILE**2 + NOISE_FLOOR**2)
    for match in matches[:count]:
        match[ERROR] = np.sqrt(match[ERROR] * variance + BEST_PRECISION**2)
    return count
