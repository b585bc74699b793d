"""What every method returns."""

from dataclasses import dataclass

from sparsegui.arrays import Array


@dataclass(frozen=True)
class Blend:
    """The fused picture in levels, and which source gave most to each square of `cell` pixels."""

    levels: Array
    source_map: Array
    cell: int
