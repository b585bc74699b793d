"""Applying a phase model to a micrograph, tile by tile."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from sparsegui.analysis.metallography.mapping.bands import without_strays
from sparsegui.analysis.metallography.mapping.context import in_context
from sparsegui.analysis.metallography.mapping.exposure import fit_exposure
from sparsegui.analysis.metallography.mapping.model import PhaseModel
from sparsegui.analysis.metallography.mapping.painting import Layer, check_shape
from sparsegui.analysis.metallography.mapping.sampling import understood
from sparsegui.analysis.metallography.mapping.tiles import Tiles
from sparsegui.analysis.metallography.micrograph import Micrograph
from sparsegui.arrays import Array, Window
from sparsegui.descriptors.pretrained.weights import require_weights
from sparsegui.imaging.filters import blur
from sparsegui.imaging.image import UNLABELLED
from sparsegui.progress import Progress, silent, span


@dataclass(frozen=True, eq=False)
class PhaseMap:
    """`labels` number the model's phases over the whole image; what is left out is UNLABELLED.

    `doubt` is 0 where one phase is certain, and 255 where two are equally likely. `difference`
    says how the field is unlike the painted ones, if it is.
    """

    labels: Array
    doubt: Array
    difference: str | None = None

    @property
    def unlike(self) -> bool:
        return self.difference is not None

    def doubts(self, name: str) -> list[str]:
        sentence = f"{name} is unlike the painted fields: {self.difference}."
        return [f"{sentence} Check its map, and paint on it if need be."] if self.unlike else []


def map_phases(tiles: Tiles, model: PhaseModel, progress: Progress = silent) -> PhaseMap:
    micrograph = tiles.micrograph
    exposure = fit_exposure(tiles.histogram, model.brightness, micrograph.white)
    labels = np.full(micrograph.shape, UNLABELLED, np.uint8)
    doubt = np.zeros(micrograph.shape, np.uint8)
    grid = None
    if model.context:
        require_weights("This phase model")
        grid = model.context.grid(tiles.tokens, span(progress, 0, 0.7))
        progress = span(progress, 0.7, 1)
    for number, window in enumerate(tiles.windows):
        progress(number / len(tiles.windows), "Mapping")
        texture, inner = tiles.texture(number, exposure, model.coloured)
        progress((number + 0.7) / len(tiles.windows), "Mapping")
        probabilities = model.network.probabilities(texture)
        if model.smoothing:
            probabilities = np.array([blur(each, model.smoothing) for each in probabilities])
        if grid is not None:
            top, left = (cut.start - own.start for cut, own in zip(window, inner, strict=True))
            probabilities = in_context(probabilities, grid, (top, left))
        probabilities = model.brightness.weigh(probabilities, texture.fine[0], model.tolerances)
        target, planes = _at_full_size(tiles, window, inner, list(probabilities))
        winners, best, second = _top_two(planes)
        labels[micrograph.window][target] = winners
        doubt[micrograph.window][target] = 255 * second / best
    if micrograph.present is not None:
        labels[micrograph.window][~micrograph.present] = UNLABELLED
    labels[micrograph.window] = without_strays(labels[micrograph.window], model.alike)
    if model.familiar is None:
        return PhaseMap(labels, doubt)
    appearance = tiles.appearance.exposed(exposure, model.coloured)
    return PhaseMap(labels, doubt, model.familiar.difference(appearance))


def overruled(found: PhaseMap, model: PhaseModel, layer: Layer, micrograph: Micrograph) -> PhaseMap:
    """The map with the user's strokes in place of the model's answer."""
    check_shape(layer, found.labels.shape, micrograph.name)
    order = np.full(256, UNLABELLED, np.uint8)
    order[[phase.number for phase in model.phases]] = range(len(model.phases))
    painted = np.full_like(found.labels, UNLABELLED)
    painted[micrograph.window] = order[understood(layer.raster(), micrograph).meant]
    free = painted == UNLABELLED
    return replace(found, labels=np.where(free, found.labels, painted), doubt=found.doubt * free)


def _top_two(planes: list[Array]) -> tuple[Array, Array, Array]:
    """Which plane is highest at each pixel, how high, and how high the next."""
    winners, best, second = np.zeros(planes[0].shape, np.uint8), planes[0], 0 * planes[0]
    for number, plane in enumerate(planes[1:], 1):
        winners[plane > best] = number
        best, second = np.maximum(best, plane), np.maximum(second, np.minimum(best, plane))
    return winners, best, second


def _at_full_size(
    tiles: Tiles, window: Window, inner: Window, planes: list[Array]
) -> tuple[Window, list[Array]]:
    """The part of the micrograph that a tile covers, and the tile's planes over that part."""
    if tiles.reduction == 1:
        return window, [plane[inner] for plane in planes]
    factors = np.divide(tiles.micrograph.levels.shape, tiles.levels.shape)
    rows, columns = (
        slice(round(cut.start * factor), round(cut.stop * factor))
        for cut, factor in zip(window, factors, strict=True)
    )
    top, left = (
        (whole.start + 0.5) / factor - 0.5 - cut.start + own.start
        for whole, factor, cut, own in zip((rows, columns), factors, window, inner, strict=True)
    )
    to_tile = np.array([[1 / factors[1], 0, left], [0, 1 / factors[0], top]])
    size = columns.stop - columns.start, rows.stop - rows.start
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return (rows, columns), [
        cv2.warpAffine(plane, to_tile, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)
        for plane in planes
    ]
