"""Filtering each group of similar patches on its own principal components.

With Σ the group's covariance, the filter keeps a component of variance λ by a factor g(u), where
u = λ/(λ + t) and t is the threshold. Because g is a polynomial, the filter is g(Σ(Σ + tI)⁻¹): one
inverse and a few products, many times quicker than finding the components themselves.
"""

import numpy as np

from sparsegui.analysis.denoising.matching import SLACK, WINDOW, match
from sparsegui.arrays import Array
from sparsegui.kernels import kernel
from sparsegui.sparse.lanes import LANES, load, multiply, multiply_add, splat, store
from sparsegui.sparse.products import aligned_zeros, product

FEW = 32  # members: a group this small is filtered through its own, smaller matrix
# Of a group's energy. Float32 cannot tell fainter noise from detail, so such a group is kept.
RESOLUTION = 1e-6
SOFTNESS = 0.233  # the share of u that each sharpening keeps


@kernel(fastmath=True, error_model="numpy")
def filter_groups(
    guide: Array,
    pilots: Array,
    targets: Array,
    thresholds: Array,
    tops: Array,
    lefts: Array,
    offsets: Array,
    side: int,
    size: int,
    sharpenings: int,
    first_row: int,
    sums: Array,
    corners: Array,
) -> None:
    """Group on `guide`, learn on `pilots`, filter `targets`; add the patches to `sums`.

    All but `guide` and `corners` have a plane a channel. `corners` counts the patches that start at
    each pixel; it and `sums` begin at `first_row`.
    """
    length, room, width = len(offsets), size + 2 * SLACK, guide.shape[1]
    by_members = size + SLACK <= FEW < length
    order = FEW if by_members else length
    distances, group = aligned_zeros(WINDOW * WINDOW), np.zeros(room + WINDOW, np.uint64)
    patches = aligned_zeros(3 * max(room, FEW) * length).reshape(3, -1, length)
    matrices = aligned_zeros(4 * order * order).reshape(4, order, order)
    columns = aligned_zeros(length * FEW).reshape(length, FEW)
    mean, shift = aligned_zeros(length), np.uint64(first_row * width)
    counts = corners.reshape(-1)
    for y in tops:
        for x in lefts:
            count = match(guide, offsets, side, y, x, size, distances, group)
            pilot, target, filtered = patches[0, :count], patches[1, :count], patches[2]
            for channel in range(len(targets)):
                _gather(pilots[channel].reshape(-1), group, offsets, pilot, mean)
                _gather(targets[channel].reshape(-1), group, offsets, target, mean)
                threshold = max(thresholds[channel, y, x] * count, 1e-12)
                if threshold < RESOLUTION * _energy(pilot):
                    _combine(patches[2], 0, patches[1], 1)
                elif by_members:
                    _filter_by_members(
                        pilot, target, threshold, sharpenings, columns, matrices, filtered
                    )
                else:
                    product(pilot.T, pilot, matrices[0])
                    product(target, _gain(matrices, threshold, sharpenings, False), filtered)
                canvas = sums[channel].reshape(-1)
                for member in range(count):
                    for at in range(length):
                        canvas[group[member] - shift + offsets[at]] += (
                            filtered[member, at] + mean[at]
                        )
            for member in range(count):
                counts[group[member] - shift] += 1


@kernel(fastmath=True)
def _energy(patches: Array) -> float:
    values, total = patches.reshape(-1), np.float32(0)
    for at in range(len(values)):
        total += values[at] * values[at]
    return float(total)


@kernel(fastmath=True)
def _gather(image: Array, group: Array, offsets: Array, patches: Array, mean: Array) -> None:
    """The group's patches less their mean patch, and that mean."""
    count, length = patches.shape
    for member in range(count):
        for at in range(length):
            patches[member, at] = image[group[member] + offsets[at]]
    for at in range(0, length, LANES):
        total = splat(0)
        for member in range(count):
            total = multiply_add(load(patches, member * length + at), splat(1 / count), total)
        store(mean, at, total)
        for member in range(count):
            place = member * length + at
            store(patches, place, multiply_add(total, splat(-1), load(patches, place)))


@kernel(fastmath=True)
def _filter_by_members(
    pilot: Array,
    target: Array,
    threshold: float,
    sharpenings: int,
    columns: Array,
    matrices: Array,
    filtered: Array,
) -> None:
    """The same filter through the smaller matrix PPᵀ, as g(PᵀP) = Pᵀ h(PPᵀ) P with h = g/λ."""
    count, length = pilot.shape
    for at in range(length):
        for member in range(FEW):
            columns[at, member] = pilot[member, at] if member < count else 0
    product(columns.T, columns, matrices[0])
    gain = _gain(matrices, threshold, sharpenings, True)
    product(target, columns, matrices[0])
    product(matrices[0, :count], gain, matrices[1])
    product(matrices[1, :count, :count], pilot, filtered)


@kernel(fastmath=True, error_model="numpy")
def _gain(matrices: Array, threshold: float, sharpenings: int, over_variance: bool) -> Array:
    """g, or g/λ, of the scatter matrix in `matrices[0]`; the other three are room to work in.

    A sharpening takes u toward 3u² − 2u³, which steepens the step at λ = t.
    """
    share, factor, spare, ratio = matrices[0], matrices[1], matrices[2], matrices[3]
    _add_to_diagonal(share, threshold)
    _invert(share)
    _combine(ratio, 0, share, 1)
    _combine(share, -threshold, share, 0)
    _add_to_diagonal(share, 1)
    for _ in range(sharpenings):
        product(share, share, factor)
        _combine(factor, -2 * (1 - SOFTNESS), share, 3 * (1 - SOFTNESS))
        _add_to_diagonal(factor, SOFTNESS)
        product(share, factor, spare)
        share, spare = spare, share
        if over_variance:
            product(ratio, factor, spare)
            _combine(ratio, 0, spare, 1)
    return ratio if over_variance else share


@kernel(forceinline=True)
def _add_to_diagonal(matrix: Array, value: float) -> None:
    for at in range(len(matrix)):
        matrix[at, at] += value


@kernel(forceinline=True)
def _combine(first: Array, weight: float, second: Array, other_weight: float) -> None:
    """`first` becomes the weighted sum of both."""
    for at in range(0, first.size, LANES):
        other = multiply(load(second, at), splat(other_weight))
        store(first, at, multiply_add(load(first, at), splat(weight), other))


@kernel(fastmath=True, error_model="numpy")
def _invert(matrix: Array) -> None:
    """Gauss-Jordan in place. A positive definite matrix needs no pivoting."""
    length = len(matrix)
    column = np.empty(length, np.float32)
    for pivot in range(length):
        scale = np.float32(1) / matrix[pivot, pivot]
        for row in range(length):
            column[row], matrix[row, pivot] = -matrix[row, pivot], 0
        matrix[pivot, pivot] = 1
        for at in range(0, length, LANES):
            scaled = multiply(load(matrix, pivot * length + at), splat(scale))
            for row in range(length):
                place = row * length + at
                store(matrix, place, multiply_add(splat(column[row]), scaled, load(matrix, place)))
            store(matrix, pivot * length + at, scaled)
