"""What the bundled synthetic file of each instrument format shows."""

import numpy as np

from sparsegui.arrays import Array
from sparsegui.bundled import resource

FOLDER = resource("samples", "formats")
HEIGHT, WIDTH = 32, 40


def pattern(series: int = 0, time: int = 0, plane: int = 0, channel: int = 0) -> Array:
    """A slope that tells every way up apart, raised by the frame's place."""
    down, across = np.mgrid[:HEIGHT, :WIDTH]
    raised = 1000 * series + 300 * time + 70 * plane + 20 * channel
    return (100 + 5 * across + 2 * down + raised).astype(np.uint16)
