"""What a comparison gives."""

from dataclasses import dataclass, field

from sparsegui.arrays import Array, Box


@dataclass(frozen=True)
class ChangedRegion:
    """`box` is its left, top, width and height in A's pixels. `kind` says how B differs there:
    "brighter", "darker", "colour" or "mixed". At a `strength` of 1 it is just found by default.
    """

    box: Box
    area_px: int
    area_um2: float | None
    kind: str
    strength: float


@dataclass(frozen=True)
class Comparison:
    """The arrays are on A's grid. `labels` number the `regions` from 1, the largest first.

    `compared` is what both pictures cover, and `aligned` is B in A's place, light and type.
    `transform` takes (x, y, 1) of A to B. `doubt` is empty unless the answer should be checked.
    """

    regions: list[ChangedRegion]
    labels: Array = field(repr=False)
    compared: Array = field(repr=False)
    aligned: Array = field(repr=False)
    transform: Array
    notes: list[str]
    doubt: str
