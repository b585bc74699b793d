"""What a flat transform leaves: parallax, a lens's distortion, a sheet that is not flat."""

import cv2
import numpy as np
from scipy.ndimage import median_filter

from sparsegui.arrays import Array
from sparsegui.imaging.filters import blur, enlarge, shrink
from sparsegui.imaging.tones import whole_levels

FLOW_SIDE, LEAST_SIDE = 700, 64
CELL = 8  # pixels of the flow
SPAN = 9  # cells: what moved alone and is under half as wide stays a change
ROUNDS, FLOW_ERROR = 6, 0.5
PLAIN = 0.6  # levels of detail
FARTHEST = 0.02  # of the picture
STIFFNESS = 2e-4
WORTHWHILE = 0.92  # of the misfit that there is without bending


def bend_between(fixed: Array, moving: Array, trusted: Array) -> Array | None:
    """For each pixel of `fixed`, the (x, y) in `moving`; or None if they fit well as they are.

    It is optical flow (Kroeger et al. 2016), made too stiff to follow a single object.
    """
    factor = -(-max(fixed.shape) // FLOW_SIDE)
    one, other = shrink(fixed, factor), shrink(moving, factor)
    if min(one.shape) < LEAST_SIDE:
        return None
    finder = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)
    flow = finder.calc(whole_levels(one), whole_levels(other), None)  # type: ignore[call-overload]
    counted = shrink(trusted.astype(np.float32), factor) > 0.99
    # Over a plain ground the flow only echoes whatever is near, which may be a thing that moved.
    cells, detail = shrink(flow, CELL), shrink(np.abs(blur(one, 1) - blur(one, 3)), CELL)
    believed = (detail > PLAIN) & (FARTHEST * max(one.shape) > np.hypot(*cells.T).T)
    cells = _stiffened(cells, shrink(counted.astype(np.float32), CELL) * believed)
    bent = bend(other, _places(enlarge(cells, CELL, one.shape)))
    if not counted.any() or _misfit(one, bent, counted) >= WORTHWHILE * _misfit(
        one, other, counted
    ):
        return None
    return _places(enlarge(cells * factor, CELL * factor, fixed.shape))


def bend(
    plane: Array,
    places: Array,
    interpolation: int = cv2.INTER_CUBIC,
    border: int = cv2.BORDER_REPLICATE,
) -> Array:
    return cv2.remap(plane, places[..., 0], places[..., 1], interpolation, borderMode=border)


def _stiffened(cells: Array, weights: Array) -> Array:
    """A robust cubic, as a lens gives, and the median of what that leaves in each neighbourhood."""
    down, across = np.meshgrid(*(np.linspace(-1, 1, side) for side in weights.shape), indexing="ij")
    terms = np.dstack([across**n * down**m for n in range(4) for m in range(4 - n)])
    cubic = np.zeros_like(cells)
    for _ in range(ROUNDS):
        shares = weights / (1 + np.sum((cells - cubic) ** 2, axis=2) / FLOW_ERROR**2)
        weighted = terms * shares[..., None]
        normal, right = (np.einsum("yxa,yxb->ab", weighted, each) for each in (terms, cells))
        cubic = (
            terms @ np.linalg.solve(normal + STIFFNESS * weights.size * np.eye(len(normal)), right)
        ).astype(np.float32)
    rest = median_filter((cells - cubic) * weights[..., None], (SPAN, SPAN, 1), mode="reflect")
    return np.asarray(cubic + blur(rest, 1))


def _places(flow: Array) -> Array:
    flow[..., 0] += np.arange(flow.shape[1], dtype=np.float32)
    flow[..., 1] += np.arange(flow.shape[0], dtype=np.float32)[:, None]
    return flow


def _misfit(one: Array, other: Array, counted: Array) -> float:
    difference = one - other
    return float(np.abs(blur(difference, 1) - blur(difference, 4))[counted].mean())
