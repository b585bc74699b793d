"""Scores for a fused image that need no ground truth. All take grey levels; higher is better."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from sparsegui.arrays import Array
from sparsegui.imaging.fidelity import ssim_map
from sparsegui.imaging.filters import blur, shrink
from sparsegui.imaging.levels import WHITE
from sparsegui.imaging.strips import STRIP_ROWS, with_margin
from sparsegui.parallel import chunks

SSIM_RADIUS = 3
CONTRAST_SCALES, CONTRAST_REACH = (1, 2, 4), 5


@dataclass(frozen=True)
class Scores:
    """Q_Y is defined for two sources only."""

    mutual_information: float
    spatial_frequency: float
    average_gradient: float
    q_abf: float
    q_y: float | None


@dataclass(frozen=True)
class BracketScores(Scores):
    contrast_kept: float


def score(sources: Iterable[Array], fused: Array) -> Scores:
    """Scores on whole grey levels, as published figures are. Sources are read one at a time."""
    fused = _whole(fused)
    information = kept = strength = 0.0
    first_three: list[Array] = []
    for source in map(_whole, sources):
        information += _mutual_information(source, fused)
        for (strip, fused_strip), own in _strips([source, fused], 1):
            strengths, survival = _edge_survival(strip, fused_strip)
            kept += float(np.sum(strengths[own] * survival[own]))
            strength += float(strengths[own].sum())
        first_three = [*first_three, source][:3]
    q_y = _q_y([*first_three, fused]) if len(first_three) == 2 else None
    return Scores(information, *_sharpness(fused), kept / strength if strength else 0, q_y)


def contrast_kept(sources: Iterable[Array], fused: Array) -> float:
    """Likeness in each window, up to 1, to the source that has most contrast there.

    This is SSIM without its term for brightness, over three scales: the idea of MEF-SSIM (Ma, Zeng
    and Wang 2015), but with one source a window, so that they can be read one at a time.
    """
    results = [shrink(_whole(fused), factor) for factor in CONTRAST_SCALES]
    most = [np.full(each.shape, -np.inf, np.float32) for each in results]
    kept = [np.zeros_like(each) for each in most]
    for source in map(_whole, sources):
        for at, factor in enumerate(CONTRAST_SCALES):
            strips = _strips([shrink(source, factor), results[at]], CONTRAST_REACH)
            for rows, (pair, own) in zip(chunks(len(most[at]), STRIP_ROWS), strips, strict=True):
                variance, likeness = (each[own] for each in _contrast_likeness(*pair))
                np.copyto(kept[at][rows], likeness, where=variance > most[at][rows])
                np.maximum(most[at][rows], variance, out=most[at][rows])
    return float(np.mean([each.mean(dtype=np.float64) for each in kept]))


def _contrast_likeness(source: Array, fused: Array) -> tuple[Array, Array]:
    """The source's variance in each window, and how like it the result is."""

    def covariance(one: Array, other: Array) -> Array:
        return np.asarray(blur(one * other, 1.5) - blur(one, 1.5) * blur(other, 1.5))

    variance, unseen = covariance(source, source), (0.03 * WHITE) ** 2
    shared = 2 * covariance(source, fused) + unseen
    return variance, shared / (variance + covariance(fused, fused) + unseen)


def _whole(levels: Array) -> Array:
    return np.asarray(np.rint(levels).clip(0, WHITE), np.uint8)


def _strips(images: list[Array], margin: int) -> Iterator[tuple[list[Array], slice]]:
    """Strips with `margin` rows of context, and the rows of each that are its own."""
    for rows in chunks(len(images[0]), STRIP_ROWS):
        around, own = with_margin(rows, margin)
        yield [image[around].astype(np.float64) for image in images], own


def _mutual_information(source: Array, fused: Array) -> float:
    """In bits. Summed over the sources, this is MI (Qu, Zhang and Yan 2002)."""
    return information_in(cv2.calcHist([source, fused], [0, 1], None, [256, 256], [0, 256] * 2))


def information_in(counts: Array) -> float:
    """The mutual information of a joint histogram, in bits."""
    joint = counts / max(counts.sum(dtype=np.float64), np.float64(1))
    independent, seen = np.outer(joint.sum(axis=1), joint.sum(axis=0)), joint > 0
    return float(np.sum(joint[seen] * np.log2(joint[seen] / independent[seen])))


def _sharpness(fused: Array) -> tuple[float, float]:
    """SF, the RMS of neighbours' differences, and AG, the mean of √((dx² + dy²)/2)."""
    energy = gradient = 0.0
    for (strip,), own in _strips([fused], 1):
        across, down = (np.diff(strip, axis=axis)[own] ** 2 for axis in (1, 0))
        energy += across.sum() + down.sum()
        gradient += np.sqrt((across[: len(down)] + down[:, :-1]) / 2).sum()
    height, width = fused.shape
    return float(np.sqrt(energy / fused.size)), float(gradient / (height - 1) / (width - 1))


def _edge_survival(source: Array, fused: Array) -> tuple[Array, Array]:
    """Each pixel's edge strength, and how much of it is kept (Xydeas and Petrović 2000)."""
    (strength, angle), (fused_strength, fused_angle) = _sobel(source), _sobel(fused)
    ratio = np.minimum(strength, fused_strength) / np.maximum(strength, fused_strength).clip(1e-9)
    alignment = 1 - np.abs(angle - fused_angle) * 2 / np.pi
    loss = (1 + np.exp(15 * (0.5 - ratio))) * (1 + np.exp(22 * (0.8 - alignment)))
    return strength, 0.9994 * 0.9879 / loss


def _sobel(image: Array) -> tuple[Array, Array]:
    across, down = (
        cv2.Sobel(image, -1, order, 1 - order, borderType=cv2.BORDER_CONSTANT) for order in (1, 0)
    )
    return np.hypot(across, down), np.arctan(down / (across + 1e-5 * (across == 0)))


def _q_y(images: list[Array]) -> float:
    """SSIM to both sources where they agree, else to the nearer (Yang et al. 2008)."""
    total = count = 0.0
    for rows in chunks(len(images[0]) - 2 * SSIM_RADIUS, STRIP_ROWS):
        first, second, fused = (
            image[rows.start : rows.stop + 2 * SSIM_RADIUS].astype(np.float64) for image in images
        )
        agreement, variance, other_variance = _ssim(first, second)
        to_first, to_second = _ssim(first, fused)[0], _ssim(second, fused)[0]
        weight = (variance + 1e-12) / (variance + other_variance + 2e-12)
        mixed = to_second + weight * (to_first - to_second)
        total += np.where(agreement < 0.75, np.maximum(to_first, to_second), mixed).sum()
        count += mixed.size
    return float(total / count)


def _ssim(one: Array, other: Array) -> tuple[Array, Array, Array]:
    return ssim_map(one, other, SSIM_RADIUS, (1e-8, 1e-8))
