"""The Denoise tab's work. It runs off the GUI thread."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from sparsegui import engine
from sparsegui.analysis.denoising.settings import DenoiseSettings
from sparsegui.arrays import Array, Box
from sparsegui.files.images.reader import ImageRef
from sparsegui.gui.picture import Picture, difference_picture, overlay_of, picture_of
from sparsegui.imaging.colours import class_colours
from sparsegui.progress import Progress
from sparsegui.sparse.dictionary import Dictionary


@dataclass(frozen=True)
class ShownDenoising:
    """`to_view` places the pictures, and `clusters_to_view` the clusters, on the whole image."""

    denoised: engine.Denoised
    picture: Picture
    removed: Picture
    clusters: Picture | None
    to_view: Array
    clusters_to_view: Array


def denoise(
    frame: ImageRef,
    settings: DenoiseSettings,
    dictionary: Dictionary | None,
    region: Box | None,
    progress: Progress,
) -> ShownDenoising:
    denoised = engine.denoise_file(frame.refreshed(), settings, dictionary, region, progress)
    result, clusters, (left, top) = denoised.result, None, region[:2] if region else (0, 0)
    if (
        result.cluster_map is not None
        and result.dictionary
        and result.dictionary.classes is not None
    ):
        clusters = overlay_of(
            result.cluster_map, class_colours(int(result.dictionary.classes.max()) + 1)
        )
    to_view, cell = np.array([[1, 0, left], [0, 1, top], [0, 0, 1]]), result.cell
    return ShownDenoising(
        denoised,
        picture_of(denoised.image, like=denoised.source),
        difference_picture(denoised.source[denoised.window], denoised.image.pixels),
        clusters,
        to_view,
        to_view @ [[cell, 0, (cell - 1) / 2], [0, cell, (cell - 1) / 2], [0, 0, 1]],
    )
