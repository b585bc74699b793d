"""Small operations on grey levels held as bytes, and on masks."""

from collections.abc import Callable

import cv2
import numpy as np

from sparsegui.analysis.metallography.micrograph import Micrograph
from sparsegui.arrays import Array
from sparsegui.imaging.filters import blur

LEVELS = np.arange(256)
NOISE_MARGIN = 11  # times the noise that a step must be, for no pixel to stray past its half
DISC_STEP = 10
THINNEST = 7  # pixels
LINE_TO_EDGE = 2.3  # the thickest line, over the width of the sharpest edges
SAMPLES = 200_000


def plane_of(micrograph: Micrograph) -> Array:
    return cv2.convertScaleAbs(micrograph.levels.clip(0))


def side_of(plane: Array) -> float:
    return float(np.sqrt(plane.size))


def thin_width(soft: Array) -> int:
    """That of the thickest line to expect. It grows with the picture's size only as far as its
    edges blur, since a mosaic is larger than a field but no more magnified.
    """
    by_size = side_of(soft) / 150
    if by_size < THINNEST + 1:
        return THINNEST
    rows = soft[:: max(1, soft.size // (5 * SAMPLES))].astype(np.float32)
    slopes = np.abs(cv2.Sobel(rows, cv2.CV_32F, 1, 0, ksize=1)) / 2
    steps = cv2.morphologyEx(rows, cv2.MORPH_GRADIENT, np.ones((1, odd(by_size)), np.uint8))
    steep = slopes >= np.quantile(slopes, 0.999)
    edge = float(np.median(steps[steep] / slopes[steep].clip(0.5)))
    return odd(np.clip(LINE_TO_EDGE * edge, THINNEST, by_size))


def area_of(plane: Array, present: Array | None) -> int:
    return plane.size if present is None else int(np.count_nonzero(present))


def share_of(mask: Array, present: Array | None) -> float:
    return float(np.count_nonzero(mask) / max(area_of(mask, present), 1))


def shares_around(mask: Array, window: int) -> Array:
    return cv2.boxFilter(mask.view(np.uint8), cv2.CV_32F, (window, window))


def counts_of(plane: Array, where: Array | None) -> Array:
    """How many pixels have each level."""
    mask = None if where is None else where.view(np.uint8)
    return cv2.calcHist([plane], [0], mask, [256], [0, 256]).ravel().astype(float)


def quantile(counts: Array, share: float) -> Array:
    """A quantile of each histogram along the last axis, with each level spread over its width."""
    below = counts.cumsum(axis=-1)
    wanted = np.maximum(share * below[..., -1:], 1e-9)
    level = (below < wanted).sum(axis=-1, keepdims=True).clip(max=255)
    excess = np.take_along_axis(below, level, -1) - wanted
    return (level + 0.5 - excess / np.take_along_axis(counts, level, -1).clip(1e-9))[..., 0]


def level_at(plane: Array, where: Array | None, share: float = 0.5) -> float:
    return float(quantile(counts_of(plane, where), share).clip(0, 255))


def noise_of(plane: Array, where: Array | None) -> float:
    """The standard deviation of white noise, from the finest diagonal detail."""
    step = max(1, plane.size // SAMPLES)
    upper, lower = plane[:-1:step].astype(np.float32), plane[1::step]
    detail = np.abs(np.diff(upper - lower, axis=1))
    if where is not None:
        detail = detail[where[:-1:step, :-1]]
    return float(np.median(detail)) / (2 * 0.6745) if detail.size else 0.0


def quietened(plane: Array, noise: float, step: float) -> Array:
    """Blurred no more than a threshold halfway up this step needs."""
    excess = NOISE_MARGIN * noise / max(step, 1)
    return (
        blur(plane, float(np.clip(excess / (2 * np.sqrt(np.pi)), 0.6, 3))) if excess > 1 else plane
    )


def softened(plane: Array, noise: float) -> tuple[Array, float]:
    """Blurred enough to judge by, and the noise that is left."""
    sigma = float(np.clip(noise / 10, 0.8, 2))
    return blur(plane, sigma), noise / (2 * np.sqrt(np.pi) * sigma)


def texture_of(soft: Array, noise: float, width: int) -> Array:
    """The standard deviation around each pixel, less what the noise explains."""
    window = (width - 2,) * 2
    means = cv2.boxFilter(soft, cv2.CV_32F, window)
    variances = cv2.sqrBoxFilter(soft, cv2.CV_32F, window) - means**2 - np.float32(noise**2)
    return cv2.convertScaleAbs(np.sqrt(variances.clip(0)))


def slopes_of(plane: Array) -> Array:
    """The plane's slopes, in levels a pixel."""
    across, down = (cv2.Sobel(plane, cv2.CV_32F, *way, scale=1 / 8) for way in ((1, 0), (0, 1)))
    return cv2.magnitude(across, down)


def square(width: int) -> Array:
    return np.ones((width, width), np.uint8)


def disc(width: int) -> Array:
    offsets = np.arange(width) - width // 2
    return (np.hypot(offsets, offsets[:, None]) <= width / 2).astype(np.uint8)


def odd(width: float) -> int:
    return 2 * int(width / 2) + 1


def opened(mask: Array, shape: Array) -> Array:
    return ~closed_over((~mask).view(np.uint8), shape).view(bool)


def closed_over(plane: Array, shape: Array) -> Array:
    """The plane with all that is dark and too narrow for the shape raised to its surroundings."""
    return _swept(cv2.erode, _swept(cv2.dilate, plane, shape), shape)


def grown(mask: Array, shape: Array) -> Array:
    return _swept(cv2.dilate, mask.view(np.uint8), shape).view(bool)


def _swept(sweep: Callable[..., Array], plane: Array, shape: Array) -> Array:
    """A wide disc is taken as several small ones, since its cost goes with its area."""
    if len(shape) <= 2 * DISC_STEP or shape.all():
        return sweep(plane, shape)
    times, rest = divmod(len(shape) - 1, DISC_STEP)
    return sweep(sweep(plane, disc(DISC_STEP + 1), iterations=times), disc(rest + 1))


def within(mask: Array, present: Array | None) -> Array:
    return mask if present is None else mask & present


class Regions:
    """The numbered regions of a picture. Figures have one entry a number, from the unused 0."""

    def __init__(self, labels: Array) -> None:
        self._shape, self._places = labels.shape, np.flatnonzero(labels != 0)
        self._owners = labels.ravel()[self._places]
        self.areas = np.bincount(self._owners, minlength=1).clip(1)

    @classmethod
    def of(cls, mask: Array, connectivity: int = 8) -> "Regions":
        return cls(cv2.connectedComponents(mask.view(np.uint8), connectivity=connectivity)[1])

    def sums(self, values: Array) -> Array:
        return np.bincount(self._owners, values.ravel()[self._places], len(self.areas))

    def means(self, values: Array) -> Array:
        return self.sums(values) / self.areas

    def greatest(self, values: Array) -> Array:
        """Of values that are not negative."""
        greatest = np.zeros(len(self.areas), values.dtype)
        np.maximum.at(greatest, self._owners, values.ravel()[self._places])
        return greatest

    def painted(self, figures: Array) -> Array:
        """A picture with each region's figure in its pixels, and zero or false between them."""
        picture = np.zeros(self._shape, figures.dtype)
        picture.ravel()[self._places] = figures[self._owners]
        return picture


def depths_of(mask: Array) -> Array:
    """Each pixel's distance from the outside of the mask."""
    return cv2.distanceTransform(mask.view(np.uint8), cv2.DIST_L2, 5).clip(max=max(mask.shape))


def outline_of(mask: Array) -> Array:
    """The mask's inner outline, one pixel thick: about 0.9 pixels for each pixel of length."""
    return mask & grown(~mask, cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3)))
