"""Filling scratches and blemishes from a dictionary.

The patches on a hole's rim are coded again and again, each time more closely, and their mean is put
into the hole (as by Guleryuz 2006). What no such patch reaches stays smooth.
"""

from dataclasses import dataclass
from itertools import cycle, product

import cv2
import numpy as np
from numpy.typing import ArrayLike

from sparsegui.arrays import Array, full_scale
from sparsegui.errors import InputError
from sparsegui.imaging.filters import blur, fill_holes, patch_means
from sparsegui.imaging.levels import OPPONENT, ends_of
from sparsegui.imaging.pixels import split_opacity
from sparsegui.names import counted
from sparsegui.parallel import chunks, parallel_map, serial_blas
from sparsegui.progress import Progress, silent
from sparsegui.sparse.dictionary import Dictionary, bundled_dictionary
from sparsegui.sparse.omp import Coder
from sparsegui.sparse.patches import add_patches, patches_at, with_means

TILE, MARGIN = 192, 16  # pixels, at least
TOLERANCES = np.geomspace(0.5, 0.08, 20)  # RMS errors, round by round, over the patches' own RMS
SMOOTHING = np.geomspace(5, 0.7, 16).tolist()  # pixels
MOST_ATOMS, PUSH = 8, 1.85  # a patch; and how far each round goes, beside its own step


@dataclass(frozen=True)
class Filled:
    """`shares` say how much each of the dictionary's atoms gave to the `count` pixels filled."""

    image: Array
    count: int
    dictionary: Dictionary
    shares: Array

    @property
    def summary(self) -> str:
        used = int(np.count_nonzero(self.shares))
        return f"Filled {counted(self.count, 'pixel')} from {counted(used, 'atom')}."


@serial_blas()
def fill(
    array: ArrayLike,
    mask: ArrayLike,
    dictionary: Dictionary | None = None,
    *,
    name: str = "The image",
    progress: Progress = silent,
) -> Filled:
    """Fill an image's pixels where `mask` is true. All others, and its alpha, stay as they are."""
    image, holes = np.array(array), np.asarray(mask, bool)
    pixels, opacity = split_opacity(image, name)
    if holes.shape != image.shape[:2]:
        sizes = ("×".join(map(str, each[::-1])) for each in (image.shape[:2], holes.shape))
        raise InputError("{} is {} pixels, but its mask is {}.".format(name, *sizes))
    known = ~holes if opacity is None else ~holes & (opacity > 0)
    dictionary = dictionary or bundled_dictionary("general")
    dictionary = dictionary if pixels.shape[2] == 3 else dictionary.in_grey()
    if not known.any() or min(holes.shape) < dictionary.side:
        raise InputError(f"{name}: too little of it is left to fill the rest from.")
    levels, coder = ends_of(pixels, known.view(np.uint8)), Coder(dictionary.atoms)
    # Grey atoms would give each colour its own edges, so they fill brightness and colour apart.
    turn = OPPONENT if pixels.shape[2] > dictionary.colours else np.eye(dictionary.colours)
    depth = int(cv2.distanceTransform(holes.view(np.uint8), cv2.DIST_C, 3).max())
    margin = max(MARGIN, 2 * dictionary.side) + 2 * depth
    sides = (chunks(side, max(TILE, 4 * margin)) for side in holes.shape)
    tiles = [each for each in product(*sides) if holes[each].any()]

    def fill_tile(tile: tuple[slice, ...]) -> tuple[Array, Array]:
        around = tuple(slice(max(0, at.start - margin), at.stop + margin) for at in tile)
        inner = tuple(
            slice(at.start - it.start, at.stop - it.start)
            for at, it in zip(tile, around, strict=True)
        )
        part = levels.to_levels(pixels[around].astype(float)) @ turn.T
        part, energies = _filled(part, known[around], holes[around], coder, dictionary)
        return part[inner][holes[tile]] @ np.linalg.inv(turn).T * levels.unit + levels.low, energies

    found, energies = list[Array](), np.zeros(len(dictionary.atoms))
    for values, own in parallel_map(fill_tile, tiles):
        found, energies = [*found, values], energies + own
        progress(len(found) / len(tiles), "Filling")
    for tile, values in zip(tiles, found, strict=True):
        if image.dtype.kind != "f":
            values = np.rint(values).clip(np.iinfo(image.dtype).min, full_scale(image.dtype))
        pixels[tile][holes[tile]] = values
    return Filled(image, int(holes.sum()), dictionary, energies / (energies.sum() or 1))


def _filled(
    levels: Array, known: Array, holes: Array, coder: Coder, dictionary: Dictionary
) -> tuple[Array, Array]:
    """Of H×W×C levels; and the summed size of each atom's coefficients in the last round."""
    side, guess = dictionary.side, fill_holes(levels, known)
    pixels, inside = guess.reshape(holes.size, -1), np.flatnonzero(holes)  # a mask would be slow
    for reach in SMOOTHING:  # so that no step is left at the rim
        pixels[inside] = blur(guess, reach).reshape(pixels.shape)[inside]
    painted, seen = (
        patch_means(at.astype(np.float32), side) > 0.5 / side**2 for at in (holes, known)
    )
    touching = painted & seen
    tops, lefts = np.nonzero(touching)
    parts = [guess] if dictionary.colours > 1 else [guess[..., at] for at in range(guess.shape[2])]
    energies, shape = np.zeros(len(dictionary.atoms)), (guess.shape[2], *holes.shape)
    contrast = (
        float(patches_at(np.ascontiguousarray(guess[..., 0]), tops, lefts, side)[0].std())
        if len(tops)
        else 0
    )
    # Every other patch is enough, and the rounds take turns. The rim needs them all.
    rim = (tops % (len(touching) - 1 or 1) == 0) | (lefts % (touching.shape[1] - 1 or 1) == 0)
    turns = []
    for taken in (rim | ((tops + lefts) % 2 == parity) for parity in (0, 1)):
        corners, counts = (tops[taken], lefts[taken]), np.zeros(holes.shape, np.float32)
        add_patches(counts, np.ones((taken.sum(), side**2), np.float32), *corners, side)
        reached = inside[counts.take(inside) > 0]
        turns.append((corners, reached, counts.take(reached)))
    for tolerance, (corners, reached, counts) in zip(contrast * TOLERANCES, cycle(turns)):
        rebuilt = list[Array]()
        energies[:] = 0
        for part in parts:
            patches, means = patches_at(np.ascontiguousarray(part), *corners, side)
            most, bound = min(MOST_ATOMS, *coder.atoms.shape), tolerance * np.sqrt(patches.shape[1])
            codes = coder.code(patches, most, bound)
            rebuilt += with_means(codes.reconstruct(), means)
            energies += np.bincount(
                codes.indices.ravel(), abs(codes.coefficients).ravel(), len(energies)
            )
        sums = np.zeros(shape, np.float32)
        for canvas, patches in zip(sums, rebuilt, strict=True):
            add_patches(canvas, patches, *corners, side)
        means = sums.reshape(len(sums), -1).take(reached, axis=1) / counts
        pixels[reached] += PUSH * (means.T - pixels[reached])
    return guess, energies
