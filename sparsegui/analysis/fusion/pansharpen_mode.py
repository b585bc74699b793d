"""The mode `pansharpen`: a fine panchromatic band, and coarser bands of the same ground."""

from collections.abc import Sequence

from sparsegui.analysis.fusion.pansharpening import grids as layout
from sparsegui.analysis.fusion.pansharpening.grids import Grid
from sparsegui.lazy import deferred

CLEAR_RATIO = 1.4
MORE_THAN_COLOUR = 4  # bands

place = layout.place
fuse = deferred("sparsegui.analysis.fusion.pansharpening.sharpening:sharpen")  # loads the kernels


def suits(grids: Sequence[Grid]) -> str:
    """Without georeferencing, a colour picture and a larger grey one are two cameras."""
    ratios = layout.coarseness(grids)
    pan, *rest = (grids[at] for at in ratios.argsort())
    count, mapped = sum(each.bands for each in rest), layout.are_mapped(grids)
    enough = count > 1 if mapped else len(rest) == 1 and count >= MORE_THAN_COLOUR
    if pan.bands > 1 or sorted(ratios)[1] < CLEAR_RATIO or not enough:
        return ""
    return f"Sharpened as satellite bands: {pan.name} is finer than the other {count}."
