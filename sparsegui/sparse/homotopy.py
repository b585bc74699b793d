"""Exact L1 codes, by following the solution as the penalty falls (Osborne et al. 2000).

Coordinate descent crawls where atoms are nearly parallel, as pictures of one kind are.
"""

import numpy as np

from sparsegui.arrays import Array
from sparsegui.kernels import kernel
from sparsegui.parallel import chunks, parallel_map
from sparsegui.progress import Progress, silent

DEPENDENT = 1e-6  # of an atom's energy: with less than this that is new, it adds nothing
WORK_A_CHUNK = 4_000_000  # atoms × most atoms × signals


def lasso_path(
    gram: Array,
    correlations: Array,
    penalty: float,
    max_atoms: int = 200,
    *,
    left_out: Array | None = None,
    progress: Progress = silent,
) -> Array:
    """min ½‖x − wD‖² + penalty·Σ|wᵢ| from DDᵀ and xDᵀ, a signal a row; returns a w a row.

    A code that reaches `max_atoms` stops there. `left_out` names an atom that each may not use.
    """
    gram, correlations = np.ascontiguousarray(gram, np.float32), np.atleast_2d(correlations)
    codes, most = np.zeros(correlations.shape, np.float32), min(max_atoms, len(gram))
    banned = np.full(len(codes), -1) if left_out is None else np.asarray(left_out, np.int64)

    def code(part: slice) -> int:
        rows = np.array(correlations[part], np.float32, order="C")
        _follow_each(gram, rows, float(penalty), most, banned[part], codes[part])
        return int(part.stop)

    for done in parallel_map(code, chunks(len(codes), 1 + WORK_A_CHUNK // (len(gram) * most))):
        progress(done / len(codes), "Coding")
    return codes


@kernel(fastmath=True, error_model="numpy")
def _follow_each(
    gram: Array, correlations: Array, penalty: float, most: int, banned: Array, codes: Array
) -> None:
    size = len(gram)
    active, factor, signs = np.zeros(most, np.int64), np.zeros((most, most)), np.zeros(most)
    weights, direction = np.zeros(most), np.zeros(most)
    slopes, free = np.zeros(size, np.float32), np.ones(size, np.float32)
    waits = np.zeros(size, np.float32)
    for signal in range(len(codes)):
        gains, count, dropped = correlations[signal], 0, -1
        free[:] = 1
        if banned[signal] >= 0:
            free[banned[signal]] = 0
        for atom in range(size):
            waits[atom] = abs(gains[atom]) * free[atom]
        joining = _first_extreme(waits, -1)
        level = float(abs(gains[joining]) * free[joining])
        for _ in range(8 * most):
            if level <= penalty or (joining >= 0 and count == most):
                break
            if joining >= 0:
                free[joining], active[count] = 0, joining
                if _extend(gram, active, count, factor):
                    signs[count], weights[count] = np.sign(gains[joining]), 0
                    count += 1
            _solve(factor, signs, count, direction)
            slopes[:] = 0
            for place in range(count):
                row, share = gram[active[place]], np.float32(direction[place])
                for atom in range(size):
                    slopes[atom] += share * row[atom]
            _waits(gains, slopes, free, np.float32(level), waits)
            if dropped >= 0:  # it is at the bound now, and may come back at the opposite one
                side = np.sign(gains[dropped])
                waits[dropped] = 2 * level / max(1 + side * slopes[dropped], 1e-9)
            joining, dropped, leaving = _first_extreme(waits, 1), -1, -1
            step = min(level - penalty, float(waits[joining]))
            for place in range(count):
                if 0 < -weights[place] / (direction[place] + 1e-30) < step:
                    step, leaving = -weights[place] / direction[place], place
            for place in range(count):
                weights[place] += step * direction[place]
            for atom in range(size):
                gains[atom] -= np.float32(step) * slopes[atom]
            level = penalty if step >= level - penalty else level - step
            if leaving >= 0:
                joining, dropped, count = -1, active[leaving], count - 1
                free[dropped] = 1
                for place in range(leaving, count):
                    active[place], signs[place] = active[place + 1], signs[place + 1]
                    weights[place] = weights[place + 1]
                    _extend(gram, active, place, factor)
        for place in range(count):
            codes[signal, active[place]] = weights[place]


@kernel()
def _first_extreme(values: Array, sign: int) -> int:
    """Of floats that are not negative, the least, or with a `sign` of −1 the largest.

    They order as their bits do, and only loops over integers vectorise.
    """
    bits, flip = values.view(np.int32), np.int32(sign >> 1)
    least, first = np.int32(2**31 - 1), np.int32(len(bits))
    for at in range(len(bits)):
        least = min(least, np.int32(bits[at] ^ flip))
    for at in range(len(bits)):
        first = min(first, np.int32(at if np.int32(bits[at] ^ flip) == least else len(bits)))
    return int(first)


@kernel(fastmath=True, error_model="numpy")
def _waits(gains: Array, slopes: Array, free: Array, level: float, waits: Array) -> None:
    """How far the penalty can fall before each free atom's correlation reaches it."""
    zero, one, tiny, never = np.float32(0), np.float32(1), np.float32(1e-6), np.float32(1e30)
    for atom in range(len(gains)):
        rise, fall = one - slopes[atom], one + slopes[atom]
        up = max(level - gains[atom], zero) / max(rise, tiny) if rise > tiny else never
        down = max(level + gains[atom], zero) / max(fall, tiny) if fall > tiny else never
        waits[atom] = min(up, down) if free[atom] > 0 else never


@kernel(fastmath=True, error_model="numpy")
def _extend(gram: Array, active: Array, place: int, factor: Array) -> bool:
    """Fill one row of the Cholesky factor, and say whether its atom adds anything."""
    atom = active[place]
    rest = float(gram[atom, atom])
    for column in range(place):
        value = float(gram[atom, active[column]])
        for earlier in range(column):
            value -= factor[place, earlier] * factor[column, earlier]
        factor[place, column] = value / factor[column, column]
        rest -= factor[place, column] ** 2
    factor[place, place] = np.sqrt(max(rest, 1e-12))
    return bool(rest > DEPENDENT * gram[atom, atom])


@kernel(fastmath=True, error_model="numpy")
def _solve(factor: Array, target: Array, count: int, result: Array) -> None:
    for row in range(count):
        value = target[row]
        for column in range(row):
            value -= factor[row, column] * result[column]
        result[row] = value / factor[row, row]
    for row in range(count - 1, -1, -1):
        result[row] /= factor[row, row]
        for column in range(row):
            result[column] -= factor[row, column] * result[row]
