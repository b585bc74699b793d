"""The turn and perspective under which a page's edges, rules and rows come out square."""

import cv2
import numpy as np

from sparsegui.analysis.digits.page.entries import Entry
from sparsegui.analysis.digits.page.survey import Glance
from sparsegui.arrays import Array
from sparsegui.imaging.alignment.geometry import apply

LONG = 4  # digit heights: a shorter straight line may be part of the writing
ASKEW = 0.35  # radians from the writing: a line beyond that is neither a row nor a column
PRIOR = np.array([0, 15, 1, 1])  # against a turn, a shear and the two tilts
TOLERANCES = 0.15, 0.1, 0.06, 0.04, 0.025, 0.015, 0.015  # radians, round by round
WRITING_WEIGHT = 0.15  # beside a ruled line of its length


def straightening(glance: Glance) -> Array:
    """A homography of the glance's pixels."""
    entries, (height, width) = glance.entries, glance.levels.shape
    weights = [each.width * each.sureness for each in entries]
    slopes = [each.slope for each in entries]
    angle = float(np.arctan(np.quantile(slopes, 0.5, weights=weights, method="inverted_cdf")))
    found = cv2.createLineSegmentDetector().detect(glance.levels.astype(np.uint8))[0]
    ruled = np.zeros((0, 2, 2)) if found is None else found.reshape(-1, 2, 2)
    ruled = ruled[np.hypot(*(ruled[:, 1] - ruled[:, 0]).T) > LONG * glance.height]
    lines = np.concatenate([ruled, _along_rows(entries, angle)])
    steps = (lines[:, 1] - lines[:, 0]) @ [1, 1j]
    trust = (
        abs(steps) / glance.height * np.where(np.arange(len(lines)) < len(ruled), 1, WRITING_WEIGHT)
    )
    reach = max(height, width) / 2
    to_unit = np.array([[1, 0, -width / 2], [0, 1, -height / 2], [0, 0, reach]]) / reach
    lines, chosen = apply(to_unit, lines), np.array([angle, 0, 0, 0])

    def errors(chosen: Array) -> Array:
        """From the nearer of the two axes."""
        ends = apply(_homography(chosen), lines)
        return np.angle(((ends[:, 1] - ends[:, 0]) @ [1, 1j]) ** 4) / 4

    trust *= abs(errors(chosen)) < ASKEW
    for tolerance in TOLERANCES:
        now = errors(chosen)
        slopes_of = np.array([errors(chosen + step) - now for step in 1e-6 * np.eye(4)]) / 1e-6
        weighted = slopes_of * trust / (1 + (now / tolerance) ** 2) ** 2
        prior = PRIOR * min(1, tolerance / 0.06)  # or it would pull true lines out of tolerance
        stiffness = weighted @ slopes_of.T + np.diag(prior + 1e-3)
        chosen -= np.linalg.solve(stiffness, weighted @ now + prior * chosen)
        chosen[2:] = chosen[2:].clip(-0.3, 0.3)
    return np.linalg.inv(to_unit) @ _homography(chosen) @ to_unit


def _homography(chosen: Array) -> Array:
    (shear, *tilts), cosine, sine = chosen[1:], np.cos(chosen[0]), np.sin(chosen[0])
    return np.array(
        [[cosine - shear * sine, sine + shear * cosine, 0], [-sine, cosine, 0], [*tilts, 1]]
    )


def _along_rows(entries: list[Entry], angle: float) -> Array:
    """Each entry's own line, and that to its neighbour on the right."""
    places = np.array([complex(each.x, each.y) for each in entries])
    halves = np.array([at.width / 2 * np.exp(1j * np.arctan(at.slope)) for at in entries])
    starts, ends = [*(places - halves)], [*(places + halves)]
    for place, entry in zip(places, entries, strict=True):
        steps = (places - place) * np.exp(-1j * angle)
        beside = (steps.real > entry.height) & (
            abs(steps.imag) < entry.height / 2 + steps.real / 20
        )
        if beside.any():
            starts.append(place)
            ends.append(places[beside][steps.real[beside].argmin()])
    pairs = np.column_stack([starts, ends])
    return np.dstack([pairs.real, pairs.imag])
