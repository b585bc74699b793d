"""Drawing a brush's stroke on an array of labels."""

from collections.abc import Sequence

import numpy as np

from sparsegui.arrays import Array
from sparsegui.lazy import deferred

SUBPIXEL_BITS = 3
_draw_lines = deferred("cv2:polylines")  # slow to import, and the window needs this module at once


def draw_stroke(
    labels: Array, points: Sequence[tuple[float, float]], width: int, label: int
) -> None:
    """The `points` are counted from the image's corner."""
    centres = np.array([points[0], *points]) - 0.5
    line = np.rint(centres * 2**SUBPIXEL_BITS).astype(np.int32)
    thickness = max(1, (width - 1) // 2 * 2)  # OpenCV draws an even thickness one pixel wider
    _draw_lines(labels, [line], False, (label,), thickness, shift=SUBPIXEL_BITS)
