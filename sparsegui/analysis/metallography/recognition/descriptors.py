"""Describing a micrograph by its Gabor responses, direction by direction."""

from functools import partial

import cv2
import numpy as np

from sparsegui.analysis.metallography.micrograph import Micrograph
from sparsegui.analysis.metallography.recognition.library import Description
from sparsegui.arrays import Array
from sparsegui.descriptors.cache import remembered
from sparsegui.descriptors.gabor import (
    CELL,
    DIRECTIONS,
    gabor_pyramid,
    mean_and_lean,
    strength_and_phase,
)
from sparsegui.descriptors.pretrained.transformer import PATCH
from sparsegui.descriptors.pretrained.views import on_patches, pooled_tokens, with_usual_contrast
from sparsegui.errors import InputError
from sparsegui.imaging.filters import blur
from sparsegui.imaging.levels import WHITE
from sparsegui.progress import Progress, reporting, silent, span
from sparsegui.sparse.learning import unit_rows

DESCRIPTOR = "gabor directions 1"  # saved libraries name it: count it up with any change here
PRETRAINED_DESCRIPTOR = "pretrained micrograph 1"
ZOOMS = (1, 1.41, 0.5, 0.71, 2)  # a reference stands for these magnifications too
QUERY_ZOOMS = ZOOMS[:4]  # and a picture to be recognised is coded at one pair of these
MOST_PATCHES, MOST_ENLARGEMENT = 800, 2  # half as many patches lose 5 points on UHCS
LARGEST_AREA = 1024**2
MOST_REDUCTION = 4
BRIGHTNESS_WEIGHT = 0.3
NEIGHBOURHOODS = (1.5, 4, 10)  # blurs, in cells
MAP_SIDE = 8
DIRECTION_LENGTH, LAYOUT_LENGTH = 361, 402
LENGTH = DIRECTIONS * DIRECTION_LENGTH + LAYOUT_LENGTH
BLOCKS = [
    *(slice(k * DIRECTION_LENGTH, (k + 1) * DIRECTION_LENGTH) for k in range(DIRECTIONS)),
    slice(-LAYOUT_LENGTH, None),
]


def describe(
    micrograph: Micrograph,
    zooms: tuple[float, ...] = ZOOMS,
    pretrained: bool = False,
    progress: Progress = silent,
) -> Description:
    """The paper's maps are at the first zoom."""
    if np.ptp(micrograph.levels) == 0:
        raise InputError(f"{micrograph.name}: the picture is blank.")
    # At half precision, as they are saved, so that a library answers the same once reopened.
    values = partial(_gabor_values, zooms, span(progress, 0, 0.5))
    found = remembered([DESCRIPTOR, zooms], micrograph.levels, values)
    statistics, maps = np.split(found, [len(zooms) * LENGTH])
    return Description(
        statistics.reshape(len(zooms), LENGTH),
        maps.reshape(DIRECTIONS, -1),
        pretrained_of(picture_to_keep(micrograph), span(progress, 0.5, 1)) if pretrained else None,
    )


def pretrained_of(picture: Array, progress: Progress = silent) -> Array:
    """Of a `picture_to_keep`."""
    return remembered(PRETRAINED_DESCRIPTOR, picture, partial(_pooled, progress))


def _pooled(progress: Progress, picture: Array) -> Array:
    zoom = min(np.sqrt(MOST_PATCHES / picture.size), MOST_ENLARGEMENT / PATCH)
    image = on_patches(picture, zoom * PATCH)
    return unit_rows(pooled_tokens(with_usual_contrast(image), progress)).ravel() / np.sqrt(2)


def _gabor_values(zooms: tuple[float, ...], progress: Progress, levels: Array) -> Array:
    statistics, maps = [], list[Array]()
    for zoom in reporting(zooms, progress, "Describing"):
        image = working_copy(levels, zoom)
        responses = gabor_pyramid(image)
        statistics += [*_directions(image, responses), _layout(image, responses)]
        maps = maps or [_maps(responses).ravel()]
    return np.concatenate(statistics + maps)


def working_copy(levels: Array, zoom: float = 1) -> Array:
    """The levels resized by `zoom`, with mean 0 and SD 1."""
    image = _in_view(levels, zoom)
    return (image - image.mean()) / max(float(image.std()), 1e-6)


def picture_to_keep(micrograph: Micrograph) -> Array:
    """What is described at a zoom of 1, in 8 bits."""
    image = _in_view(micrograph.levels, 1)
    return np.rint(image).clip(0, WHITE).astype(np.uint8)


def size_in_view(micrograph: Micrograph) -> float | None:
    """The pixel size at a zoom of 1."""
    size = micrograph.pixel_size
    return size[0] / own_zoom(micrograph.levels) if size else None


def own_zoom(levels: Array) -> float:
    """A large picture is reduced."""
    return float(np.clip(np.sqrt(LARGEST_AREA / levels.size), 1 / MOST_REDUCTION, 1))


def _in_view(levels: Array, zoom: float) -> Array:
    """Of a huge picture, the middle."""
    zoom *= own_zoom(levels)
    kept = min(1, np.sqrt(LARGEST_AREA / levels.size) / zoom)
    top, left = (round(side * (1 - kept) / 2) for side in levels.shape)
    image = levels[top : len(levels) - top, left : levels.shape[1] - left]
    how = cv2.INTER_AREA if zoom < 1 else cv2.INTER_CUBIC
    return cv2.resize(image, None, fx=zoom, fy=zoom, interpolation=how)


def _directions(image: Array, responses: Array) -> list[Array]:
    """Counted from the strongest direction at each spot, so turning the specimen changes little."""
    strongest = np.abs(responses).sum(axis=0).argmax(axis=0)
    order = (strongest + np.arange(DIRECTIONS)[:, None, None]) % DIRECTIONS
    places = order * strongest.size + np.arange(strongest.size).reshape(strongest.shape)
    turned = responses.reshape(len(responses), -1).take(places, axis=1)
    strength, phase = (each.swapaxes(0, 1) for each in strength_and_phase(turned))
    brightness, blocks = [_brightness(image, 1)], []
    for own in range(DIRECTIONS):
        beside, crossing = (own + 1) % DIRECTIONS, (own + DIRECTIONS // 2) % DIRECTIONS
        channels = strength[own], strength[beside], strength[crossing], phase[own], phase[crossing]
        blocks.append(_summary(np.concatenate([*channels, brightness]), positive=10, floor=1e-4))
    return blocks


def _layout(image: Array, responses: Array) -> Array:
    """Over what distances the fine texture keeps its strength and its direction."""
    channels = []
    for strength in np.sqrt(np.abs(responses[:3])):
        mean, lean = mean_and_lean(strength)
        channels += [mean, np.linalg.norm(lean, axis=2)]
        for sigma in NEIGHBOURHOODS:
            channels += [blur(mean, sigma), np.linalg.norm(blur(lean, sigma), axis=2)]
    brightness = [_brightness(image, sigma) for sigma in (2, 6, 16)]
    return _summary(np.array(channels + brightness), positive=len(channels), floor=1e-5)


def _brightness(image: Array, sigma: float) -> Array:
    return BRIGHTNESS_WEIGHT * blur(image, sigma)[::CELL, ::CELL]


def _summary(channels: Array, positive: int, floor: float) -> Array:
    """The matrix logarithm of the channels' covariance, and the log means of the first few."""
    samples = channels.reshape(len(channels), -1)
    means = samples.mean(axis=1)
    samples -= means[:, None]
    values, vectors = np.linalg.eigh((samples @ samples.T).astype(float) / samples.shape[1])
    logarithm = (vectors * np.log(values.clip(0) + floor)) @ vectors.T
    rows, columns = np.triu_indices(len(channels))
    triangle = logarithm[rows, columns] * np.where(rows == columns, 1, np.sqrt(2))
    return np.concatenate([triangle, np.log(means[:positive] + 1e-6)])


def _maps(responses: Array) -> Array:
    return np.array(
        [
            [cv2.resize(each, (MAP_SIDE,) * 2, interpolation=cv2.INTER_AREA) for each in scales]
            for scales in np.abs(responses).swapaxes(0, 1)
        ]
    ).reshape(DIRECTIONS, -1)


def direction_responses(micrograph: Micrograph) -> Array:
    """How strongly each spot answers in each direction, over the finer scales."""
    return np.abs(gabor_pyramid(working_copy(micrograph.levels), scales=3)).sum(axis=0)
