"""Both pictures side by side with their regions outlined and numbered, for a report."""

import cv2
import numpy as np

from sparsegui.analysis.change.comparing.result import Comparison
from sparsegui.arrays import Array
from sparsegui.imaging.colours import CHANGED, NOT_COMPARED
from sparsegui.imaging.filters import shrink
from sparsegui.imaging.image import Image
from sparsegui.imaging.levels import ends_of
from sparsegui.imaging.missing import opacity_of
from sparsegui.imaging.tones import whole_levels

LONGEST_SIDE, GAP = 2000, 8
MOST_NUMBERED = 99


def outlines_of(changed: Array, width: int = 1) -> Array:
    """Lines a little outside a mask's regions, so that they hide nothing of them."""
    near = cv2.dilate(changed.view(np.uint8), np.ones((3, 3), np.uint8), iterations=2)
    return np.asarray(cv2.dilate(near, np.ones((3, 3), np.uint8), iterations=width) > near)


def marked_pair(before: Image, after: Image, result: Comparison) -> Array:
    factor = -(-max(result.labels.shape) // LONGEST_SIDE)
    ends = ends_of(before.pixels, opacity_of(before.values, before.alpha))
    changed = shrink((result.labels > 0) * np.uint8(255), factor) > 0
    weight, missing = 1 + max(changed.shape) // 1000, ~result.compared[::factor, ::factor]
    lines, panes = outlines_of(changed, weight), []
    for image in (before, after):
        levels = np.nan_to_num(ends.to_levels(shrink(image.pixels.astype(np.float32), factor)))
        pane = np.broadcast_to(np.atleast_3d(whole_levels(levels)), (*changed.shape, 3)).copy()
        pane[missing], pane[lines] = NOT_COMPARED, CHANGED
        for number, region in enumerate(result.regions[:MOST_NUMBERED], 1):
            left, top = (at // factor for at in region.box[:2])
            corner, font = (left, max(top - 6, 14 * weight)), cv2.FONT_HERSHEY_SIMPLEX
            (width, height), _ = cv2.getTextSize(str(number), font, 0.45 * weight, weight)
            cv2.rectangle(pane, (left, corner[1] - height - 1, width + 1, height + 4), CHANGED, -1)
            cv2.putText(
                pane, str(number), corner, font, 0.45 * weight, (0, 0, 0), weight, cv2.LINE_AA
            )
        panes.append(pane)
    return np.hstack([panes[0], np.full((len(lines), GAP, 3), 255, np.uint8), panes[1]])
