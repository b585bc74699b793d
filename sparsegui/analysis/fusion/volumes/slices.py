"""Single slices from scanners, laid on each other by their recorded positions."""

from collections.abc import Sequence

import numpy as np

from sparsegui.errors import InputError
from sparsegui.imaging.alignment.geometry import Placement, Shape, footprint
from sparsegui.imaging.image import Tags
from sparsegui.imaging.volume import MILLIMETRE, Grid

THINNEST = 1.0  # millimetres, also for a slice that states no thickness
ROUNDING = 0.05
PARALLEL = 0.5  # degrees


def place_slices(
    tags: Sequence[Tags], shapes: Sequence[Shape], names: Sequence[str]
) -> Placement | None:
    """On the one with the finest pixels. None unless they all record a position."""
    grids = [
        grid
        for own, shape in zip(tags, shapes, strict=True)
        if own.scan and own.scan.placed and (grid := Grid.of_slice(own, shape))
    ]
    if len(grids) < len(tags):
        return None
    reference = min(
        range(len(grids)),
        key=lambda at: (
            round(grids[at].voxel_volume, 4),
            -np.prod(shapes[at]),
            tags[at].modality or "",
        ),
    )
    transforms, shape = [], shapes[reference]
    for at, grid in enumerate(grids):
        both = f"{names[min(at, reference)]} and {names[max(at, reference)]}"
        to_slice = np.linalg.solve(grid.matrix, grids[reference].matrix)
        transform = to_slice[np.ix_([2, 1, 3], [2, 1, 3])]
        reached = np.argwhere(footprint(shapes[at], transform, shape))
        turn = np.degrees(np.arccos(min(abs(to_slice[0, 0]), 1)))
        distance = np.abs(reached @ to_slice[0, 1:3] + to_slice[0, 3]).max(initial=0)
        thickness = max(
            THINNEST, *((tags[each].plane_step or 0) / MILLIMETRE for each in (at, reference))
        )
        if turn > PARALLEL and (distance > thickness / 2 + ROUNDING or not reached.size):
            raise InputError(
                f"{both} show different places: their planes meet at {turn:.0f}°. Fuse their "
                "whole series instead."
            )
        if distance > thickness / 2 + ROUNDING:
            raise InputError(f"{both} show different places: they lie {distance:.1f} mm apart.")
        if not reached.size:
            raise InputError(f"{both} show different places: they do not overlap.")
        transforms.append(transform)
    note = "Placed by their recorded positions, to scale."
    return Placement(reference, (0, 0), shape, tuple(transforms), (note,), cropped=False)
