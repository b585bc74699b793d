"""Colours for things that come in order."""

import numpy as np
import pyqtgraph as pg

from sparsegui.arrays import Colour
from sparsegui.imaging.colours import DISTINCT


def colours_for(count: int) -> list[Colour]:
    """Distinct colours for a few things; a ramp for a long series."""
    if count <= len(DISTINCT):
        return DISTINCT[:count]
    ramp = pg.colormap.get("viridis").map(np.linspace(0, 1, count), mode="byte")
    return [(red, green, blue) for red, green, blue, _ in ramp.tolist()]
