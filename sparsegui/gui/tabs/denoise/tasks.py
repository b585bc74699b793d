"""The Denoise tab's work. Runs, and is first imported, off the GUI thread."""

from dataclasses import dataclass

import numpy as np

from sparsegui.arrays import Array, Box
from sparsegui.denoising.settings import DenoiseSettings
from sparsegui.features.colours import class_colours
from sparsegui.files.dictionaries import Dictionary
from sparsegui.files.images.reader import ImageRef
from sparsegui.gui.picture import difference_picture, overlay_of, picture_of
from sparsegui.gui.widgets.picture_item import Picture
from sparsegui.progress import Progress
from sparsegui.workflows.denoising import Denoised, denoise_file


@dataclass(frozen=True)
class Outcome:
    """`to_view` places the pictures, and `clusters_to_view` the clusters, on the whole image."""

    denoised: Denoised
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
) -> Outcome:
    denoised = denoise_file(frame.refreshed(), settings, dictionary, region, progress)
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
    return Outcome(
        denoised,
        picture_of(denoised.image, like=denoised.source),
        difference_picture(denoised.source[denoised.window], denoised.image.pixels),
        clusters,
        to_view,
        to_view @ [[cell, 0, (cell - 1) / 2], [0, cell, (cell - 1) / 2], [0, 0, 1]],
    )
