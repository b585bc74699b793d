"""The inks that annotations are drawn in: white, black and vivid colours."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from sparsegui.arrays import Array, Box

FAINTEST, PUREST = 150, 244  # strengths from which a pixel may count as ink
GROUND = 215
RARE = 0.98  # the share of a picture that is weaker than its ink


@dataclass(frozen=True, eq=False)
class Ink:
    """`strength` is how much each pixel looks like it, as bytes."""

    strength: Array
    coloured: bool = False

    @cached_property
    def sample(self) -> Array:
        step = max(1, max(self.strength.shape) // 200)
        return self.strength[::step, ::step]

    @property
    def is_ground(self) -> bool:
        """Whether so much of the picture looks like it that nothing drawn in it would show."""
        parts = cv2.resize(self.sample, (8, 8), interpolation=cv2.INTER_AREA)
        return bool(np.median(self.sample) > GROUND and parts.min() > FAINTEST)

    @cached_property
    def threshold(self) -> float:
        """Between the pure ink and the most that the picture itself looks like it."""
        usual = float(np.quantile(self.sample, RARE))
        faintest = FAINTEST * (0.6 if self.coloured else 1)
        return float(np.clip(usual + 0.25 * (255 - usual), faintest, PUREST))


def as_bytes(values: Array) -> Array:
    return cv2.add(values, 0, dtype=cv2.CV_8U)


def inks_of(levels: Array, tints: Array | None) -> list[Ink]:
    white = as_bytes(levels)
    inks = [Ink(white), Ink(~white)]
    if tints is not None:
        red, blue = cv2.split(tints.astype(np.int16))
        chroma = cv2.max(cv2.max(np.abs(red), np.abs(blue)), cv2.absdiff(red, blue))
        inks.append(Ink(as_bytes(chroma), coloured=True))
    return inks


def around(boxes: Array | list[Box]) -> Box:
    corners, sizes = np.hsplit(np.asarray(boxes), 2)
    left, top = corners.min(axis=0).tolist()
    right, bottom = (corners + sizes).max(axis=0).tolist()
    return left, top, right - left, bottom - top


def widened(box: Box, across: float, down: float, shape: tuple[int, ...]) -> Box:
    """The box grown on every side, as far as a picture of this shape allows."""
    left, top = max(0, round(box[0] - across)), max(0, round(box[1] - down))
    right = min(shape[1], round(box[0] + box[2] + across))
    bottom = min(shape[0], round(box[1] + box[3] + down))
    return left, top, right - left, bottom - top


def overlap(box: Box, other: Box) -> bool:
    return all(box[i] < other[i] + other[i + 2] and other[i] < box[i] + box[i + 2] for i in (0, 1))


def near_edge(boxes: Array | Box, shape: tuple[int, ...], margin: float) -> Array:
    corners, sizes = np.hsplit(np.asarray(boxes), 2)
    sides = np.array(shape[1::-1])
    return (np.minimum(corners, sides - corners - sizes) < margin * sides).any(axis=-1)


def counts_in(sums: Array, boxes: Array) -> Array:
    """Each box's count of a mask whose integral image is `sums`. A box may reach outside it."""
    most = np.array(sums.shape[::-1]) - 1
    (left, top), (right, bottom) = (
        each.clip(0, most).T for each in (boxes[:, :2], boxes[:, :2] + boxes[:, 2:])
    )
    return sums[bottom, right] - sums[top, right] - sums[bottom, left] + sums[top, left]


def patches_in(mask: Array) -> Array:
    """The box of each connected patch, and of each hole in one."""
    if not mask.any():
        return np.zeros((0, 4), int)
    outlines, _ = cv2.findContours(mask.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    return np.array([*map(cv2.boundingRect, outlines)], int).reshape(-1, 4)
