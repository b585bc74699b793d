"""What is shown of a denoising: the noise's curves, and one spot's group of like patches."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sparsegui.analysis.denoising.bands import GRAINS
from sparsegui.analysis.denoising.best import ROUNDS
from sparsegui.analysis.denoising.matching import SLACK, WINDOW, match, patch_mask, patch_offsets
from sparsegui.analysis.denoising.survey import NoiseSurvey
from sparsegui.arrays import Array
from sparsegui.imaging.pixels import grey_levels
from sparsegui.sparse.dictionary import Dictionary
from sparsegui.sparse.patches import take_patches

SHOWN_COMPONENTS = 32


@dataclass(frozen=True)
class Group:
    """The left, top and side of each member, the clicked patch first, and their components."""

    squares: list[tuple[int, int, int]]
    dictionary: Dictionary


def group_at(denoised: Array, x: int, y: int) -> Group:
    """The group of patches at a pixel, as the last round finds it, but on the finished picture."""
    last = ROUNDS[-1]
    side = len(patch_mask(last.pixels))
    top, left = (
        max(min(at - WINDOW // 2 - side // 2, length - WINDOW - side), 0)
        for at, length in zip((y, x), denoised.shape, strict=False)
    )
    grey, _ = grey_levels(
        denoised[top : top + WINDOW + side, left : left + WINDOW + side], "The spot"
    )
    grey = np.pad(grey, [(0, WINDOW + side - length) for length in grey.shape], "reflect")
    row, column = (int(np.clip(at - side // 2, 0, WINDOW)) for at in (y - top, x - left))
    members = np.zeros(last.group + 2 * SLACK + WINDOW, np.uint64)
    offsets, distances = patch_offsets(last.pixels, grey.shape[1]), np.zeros(WINDOW**2, np.float32)
    count = match(grey, offsets, side, row, column, last.group, distances, members)
    tops, lefts = np.divmod(members[:count].astype(int), grey.shape[1])
    patches, means = take_patches(grey, tops, lefts, side)
    patches += means[:, None]
    components = np.linalg.svd(patches - patches.mean(axis=0))[2][:SHOWN_COMPONENTS]
    squares = [
        (left + int(at), top + int(down), side) for at, down in zip(lefts, tops, strict=True)
    ]
    return Group(squares, Dictionary(components, {"method": "principal components"}))


@dataclass(frozen=True)
class NoiseCurves:
    """Standard deviations in the image's units, a row a channel; or for brightness and colour.

    By grain, each is that of the white noise which has as much at that size.
    """

    brightness: Array
    by_brightness: Array
    grains: Array
    by_grain: Array


def noise_curves(surveys: Sequence[NoiseSurvey]) -> NoiseCurves:
    rows = []
    for each in surveys:
        profile, levels = each.profile, each.channels.levels
        grains = profile.overall[:, None] ** 2 * profile.spectra
        for planes in (slice(1), slice(1, None))[: each.channels.colours]:
            both = (
                levels.unit * np.sqrt(at[planes].mean(axis=0)) for at in (profile.sigmas**2, grains)
            )
            rows.append((levels.low + levels.unit * profile.brightness, *both))
    brightness = np.unique([places for places, _, _ in rows])
    sigmas = [np.interp(brightness, places, own, np.nan, np.nan) for places, own, _ in rows]
    return NoiseCurves(
        brightness, np.array(sigmas), np.array(GRAINS), np.array([at for *_, at in rows])
    )
