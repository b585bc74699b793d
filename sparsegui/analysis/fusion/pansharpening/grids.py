"""Which source is the pan band, and where the others lie on it. Needs no pixels."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sparsegui.arrays import Array
from sparsegui.errors import InputError
from sparsegui.imaging.alignment.geometry import Placement, Shape, apply, corners, similarity

LEAST_RATIO = 1.2
FEWEST_CELLS = 8  # of the bands' pixels, each way
SLACK = 0.1  # pan pixels by which a grid may be off at its far corner


class Unrelated(InputError):
    """The bands explain next to nothing of the pan band."""


@dataclass(frozen=True)
class Grid:
    """A source's size, and the 3×3 map from its pixels' centres to coordinates in a `system`."""

    name: str
    shape: Shape
    bands: int
    to_map: Array | None = None
    system: str = ""  # empty if it is not stated

    @property
    def pixel_side(self) -> float:
        return 0 if self.to_map is None else float(np.sqrt(abs(np.linalg.det(self.to_map))))


def are_mapped(grids: Sequence[Grid]) -> bool:
    return all(grid.pixel_side > 0 for grid in grids)


def systems_of(grids: Sequence[Grid]) -> set[str]:
    return {grid.system for grid in grids} - {""}


def coarseness(grids: Sequence[Grid]) -> Array:
    """How many times larger each one's pixels are than the finest."""
    by_map = are_mapped(grids) and len(systems_of(grids)) < 2
    sides = np.array([at.pixel_side if by_map else np.prod(at.shape) ** -0.5 for at in grids])
    return np.asarray(sides / sides.min())


def place(grids: Sequence[Grid]) -> Placement:
    """The result lies on the pan band's grid, where the bands cover that."""
    if are_mapped(grids) and len(systems_of(grids)) > 1:
        each = {grid.system: grid.name for grid in reversed(grids) if grid.system}
        listed = " and ".join(f"{name} ({system})" for system, name in reversed(each.items()))
        raise InputError(
            f"{listed} are in different coordinate systems; reproject one into the other's."
        )
    reference = _pan_among(grids)
    pan, first = grids[reference], grids[reference == 0]
    transforms = [_from_pan(pan, grid, are_mapped(grids)) for grid in grids]
    to_bands = transforms[reference == 0]
    for grid, transform in zip(grids, transforms, strict=True):
        same = grid.shape == first.shape and _agree(transform, to_bands, pan.shape)
        if grid is not pan and not same:
            raise InputError(
                f"{grid.name} and {first.name} lie on different grids; sharpen them one by one."
            )
    upright = to_bands * [[1, 0, 1], [0, 1, 1], [1, 1, 1]]
    if not _agree(upright, to_bands, pan.shape):
        raise InputError(
            f"The grid of {first.name} is turned against that of {pan.name}; resample one of them "
            "so that their rows run the same way."
        )
    (left, right), (top, bottom) = (_covered(upright, axis, pan, first) for axis in (0, 1))
    moved = tuple(each @ similarity(x=left, y=top) for each in transforms)
    shape = bottom - top, right - left
    notes = [] if are_mapped(grids) else ["Placed by size, as not every source is georeferenced."]
    if shape != pan.shape:
        notes.append(f"Kept the {shape[1]}×{shape[0]} pixels of {pan.name} that the bands cover.")
    return Placement(reference, (left, top), shape, moved, tuple(notes))


def _pan_among(grids: Sequence[Grid]) -> int:
    ratios = coarseness(grids)
    finest, second = np.argsort(ratios, kind="stable")[:2].tolist()
    if ratios[second] < LEAST_RATIO:
        raise InputError(
            f"{grids[finest].name} and {grids[second].name} have pixels of about one size; "
            "pan-sharpening needs one band that is finer than the rest."
        )
    if grids[finest].bands > 1:
        raise InputError(
            f"{grids[finest].name} has the finest pixels, but {grids[finest].bands} bands; "
            "the pan image must have one."
        )
    return int(finest)


def _from_pan(pan: Grid, grid: Grid, mapped: bool) -> Array:
    if mapped and pan.to_map is not None and grid.to_map is not None:
        relative = pan.to_map.copy(), grid.to_map.copy()
        for each in relative:  # map coordinates in the millions would cost precision
            each[:2, 2] -= pan.to_map[:2, 2]
        return np.asarray(np.linalg.solve(relative[1], relative[0]))
    down, across = np.divide(grid.shape, pan.shape)
    whole = max(1, round(1 / across))
    if np.abs(np.divide(pan.shape, whole) - grid.shape).max() < 1:  # a last cell was cut or kept
        down = across = 1 / whole
    elif abs(down - across) * min(pan.shape) > 1:
        raise InputError(
            f"{grid.name} and {pan.name} differ in shape, and without georeferencing on both there "
            "is no telling how they lie on each other."
        )
    return np.array([[across, 0, (across - 1) / 2], [0, down, (down - 1) / 2], [0, 0, 1]])


def _agree(first: Array, second: Array, shape: Shape) -> bool:
    spots = corners(shape)
    back = apply(np.linalg.inv(second), apply(first, spots))
    return bool(np.abs(back - spots).max() < SLACK)


def _covered(to_bands: Array, axis: int, pan: Grid, bands: Grid) -> tuple[int, int]:
    """The pan pixels whose centres the bands cover, along x (0) or y (1)."""
    step, start = to_bands[axis, axis], to_bands[axis, 2]
    cells = start + step * np.arange(pan.shape[1 - axis])
    inside = np.flatnonzero(
        np.abs(cells - (bands.shape[1 - axis] - 1) / 2) <= bands.shape[1 - axis] / 2 + 1e-6
    )
    if not len(inside):
        raise InputError(f"{pan.name} and {bands.name} do not overlap: they show different places.")
    if len(inside) * abs(step) < FEWEST_CELLS - 1e-6:
        raise InputError(
            f"{pan.name} and {bands.name} share too little: at least {FEWEST_CELLS} of the bands' "
            "pixels each way are needed."
        )
    return int(inside[0]), int(inside[-1]) + 1
