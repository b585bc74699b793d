"""How close an image is to a reference."""

import cv2
import numpy as np

from sparsegui.arrays import Array
from sparsegui.parallel import chunks

RADIUS = 5
STRIP_ROWS = 256


def psnr(image: Array, reference: Array, peak: float) -> float:
    squares = sum(
        float(np.sum((image[rows].astype(float) - reference[rows]) ** 2))
        for rows in chunks(len(image), STRIP_ROWS)
    )
    return float(10 * np.log10(peak**2 * image.size / squares)) if squares else np.inf


def ssim(image: Array, reference: Array, peak: float) -> float:
    """Wang, Bovik, Sheikh and Simoncelli 2004, averaged over channels."""
    radius = min(RADIUS, (min(image.shape[:2]) - 1) // 2)
    total = count = 0.0
    for rows in chunks(len(image) - 2 * radius, STRIP_ROWS):
        one, other = (
            each[rows.start : rows.stop + 2 * radius] / peak for each in (image, reference)
        )
        values = ssim_map(one.astype(float), other.astype(float), radius, (0.01**2, 0.03**2))[0]
        total, count = total + values.sum(), count + values.size
    return float(total / count)


def ssim_map(
    one: Array, other: Array, radius: int, floors: tuple[float, float]
) -> tuple[Array, Array, Array]:
    """SSIM in a Gaussian window wherever that fits, and the two local variances."""
    mean, other_mean, square, other_square, product = (
        cv2.GaussianBlur(image, (2 * radius + 1,) * 2, 1.5)[radius:-radius, radius:-radius]
        for image in (one, other, one**2, other**2, one * other)
    )
    variance, other_variance = (square - mean**2).clip(0), (other_square - other_mean**2).clip(0)
    brightness = (2 * mean * other_mean + floors[0]) / (mean**2 + other_mean**2 + floors[0])
    covariance = product - mean * other_mean
    structure = (2 * covariance + floors[1]) / (variance + other_variance + floors[1])
    return brightness * structure, variance, other_variance
