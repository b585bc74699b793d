"""What the pixels under and around strokes look like, without regard to their surroundings."""

from collections.abc import Iterator

import cv2
import numpy as np
from scipy import ndimage

from sparsegui.arrays import Array, Window
from sparsegui.imaging.image import UNLABELLED

USUAL = 0.1, 0.9  # the quantiles between which a phase has its usual look
RARE = 0.1  # of a phase's pixels


def looks_in(levels: Array, tints: Array | None, window: Window) -> Array:
    """Rows × columns × brightness and any tints."""
    return np.dstack([levels[window], *([] if tints is None else [tints[window]])])


def phases_in(labels: Array) -> list[int]:
    counts = cv2.calcHist([labels], [0], None, [256], [0, 256]).ravel()
    return [phase for phase in np.flatnonzero(counts).tolist() if phase != UNLABELLED]


def strokes_of(labels: Array, margin: int) -> Iterator[tuple[int, Window, Array]]:
    """Each connected stroke's phase, a window with a `margin` around it, and its mask in that."""
    for phase in phases_in(labels):
        painted = (labels == phase).view(np.uint8)
        left, top, width, height = cv2.boundingRect(painted)
        top, left = max(0, top - margin), max(0, left - margin)
        _, parts = cv2.connectedComponents(
            painted[top : top + height + 2 * margin, left : left + width + 2 * margin]
        )
        for number, box in enumerate(ndimage.find_objects(parts), 1):
            mask = parts[tuple(slice(max(0, at.start - margin), at.stop + margin) for at in box)]
            row, column = top + max(0, box[0].start - margin), left + max(0, box[1].start - margin)
            window = np.s_[row : row + mask.shape[0], column : column + mask.shape[1]]
            yield phase, window, mask == number


def distance_to(mask: Array) -> Array:
    return cv2.distanceTransform((~mask).view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_5)


def stands_out(looks: list[Array]) -> Array:
    """At [a, b], whether phase a's usual look is rare in b. Each is pixels × channels."""
    ranges = [np.quantile(each, USUAL, axis=0) for each in looks]
    return np.array(
        [
            [((low <= other) & (other <= high)).all(axis=1).mean() < RARE for other in looks]
            for low, high in ranges
        ]
    )


def lie_in(window: Window, places: tuple[Array, Array]) -> Array:
    """Which of these rows and columns do."""
    (down, across), (rows, columns) = window, places
    within = (down.start <= rows) & (rows < down.stop)
    return within & (across.start <= columns) & (columns < across.stop)
