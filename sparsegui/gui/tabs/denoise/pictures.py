"""The noisy and the denoised image, the noise that was removed, and the evidence beside them."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from sparsegui import engine
from sparsegui.analysis.denoising.settings import IN_GROUPS, DenoiseSettings
from sparsegui.arrays import Array, Box
from sparsegui.files.images.reader import ImageRef
from sparsegui.gui.picture import Picture, difference_picture, overlay_of, picture_of
from sparsegui.gui.tabs.denoise.noise_curves import NoiseCurves
from sparsegui.gui.widgets.controls import heading, hint
from sparsegui.gui.widgets.image_view import ImageView, SplitView, ViewLink
from sparsegui.gui.widgets.layout import Pages, column
from sparsegui.gui.widgets.mosaic_view import MosaicView
from sparsegui.imaging.colours import class_colours
from sparsegui.progress import Progress
from sparsegui.sparse.dictionary import Dictionary

SPLIT = "The noisy image is left of the line, and the result right of it."
REMOVED = "What was taken out, in stretched contrast. Outlines here mean lost detail."
ABOUT_ATOMS = {
    **dict.fromkeys(
        IN_GROUPS, "Click a spot: each has its own atoms, made from the patches most like it."
    ),
    "clustered": "Patches are coloured by cluster. Click one to see that cluster's atoms.",
}


@dataclass(frozen=True)
class ShownDenoising:
    """`to_view` places the pictures, and `clusters_to_view` the clusters, on the whole image."""

    denoised: engine.Denoised
    picture: Picture
    removed: Picture
    clusters: Picture | None
    to_view: Array
    clusters_to_view: Array


class Surveyor:
    """Keeps the last frame's survey, so that a preview only has to filter."""

    def __init__(self) -> None:
        self._last: tuple[tuple[ImageRef, bool], engine.Surveyed] | None = None

    def __call__(self, frame: ImageRef, mend: bool, progress: Progress) -> engine.Surveyed:
        last, key = self._last, (frame.refreshed(), mend)
        if last is None or last[0] != key:
            self._last = last = key, engine.survey_file(*key, progress)
        return last[1]


def denoise_to_show(
    found: engine.Surveyed,
    settings: DenoiseSettings,
    dictionary: Dictionary | None,
    region: Box | None,
    progress: Progress,
) -> ShownDenoising:
    denoised = engine.denoise_frame(found, settings, dictionary, region, progress)
    result, clusters, (left, top) = denoised.result, None, region[:2] if region else (0, 0)
    classes = result.dictionary.classes if result.dictionary else None
    if result.cluster_map is not None and classes is not None:
        clusters = overlay_of(result.cluster_map, class_colours(int(classes.max()) + 1))
    to_view, cell = np.array([[1, 0, left], [0, 1, top], [0, 0, 1]]), result.cell
    return ShownDenoising(
        denoised,
        picture_of(denoised.image, like=denoised.source),
        difference_picture(denoised.source.pixels[denoised.window], denoised.image.pixels),
        clusters,
        to_view,
        to_view @ [[cell, 0, (cell - 1) / 2], [0, cell, (cell - 1) / 2], [0, 0, 1]],
    )


class DenoisePictures(Pages):
    def __init__(self) -> None:
        super().__init__()
        self.link = ViewLink()
        self.split = SplitView(self.link, "Split view")
        self.removed = ImageView(self.link, "Removed noise")
        self.clusters, self.atoms = ImageView(self.link, "Patch clusters"), MosaicView("Atoms")
        self._about_atoms, self._hint, self.curves = hint(), hint(), NoiseCurves()
        self.addTab(column((self.split, 1), self._hint), "Before and after")
        self.addTab(column((self.removed, 1), hint(REMOVED)), "Removed noise")
        self.addTab(column((self.clusters, 1), self._about_atoms), "Similar patches")
        self._atoms = column(heading("Atoms (click a spot)"), (self.atoms, 1))
        self.evidence = column((self.curves, 2), (self._atoms, 1))

    def show_noisy(self, picture: Picture | None) -> None:
        """It lies under the result too, so that a preview has its surroundings."""
        self.split.left.show_picture(picture)
        if picture is None:
            self.curves.show_noise(None)
        self.split.ground.show_picture(picture)
        if picture:
            self.link.set_scene(picture.values.shape)

    def show_outcome(self, outcome: ShownDenoising | None) -> None:
        first = not self.split.line.isVisible()
        self._hint.setText(SPLIT if outcome else "")
        self.split.line.setVisible(outcome is not None)
        self.clusters.mark([])
        self._atoms.setVisible(outcome is not None)
        for page in (1, 2):
            self.setTabEnabled(page, outcome is not None)
        if outcome is None:
            for view in (self.split, self.removed, self.clusters):
                view.item.show_picture(None)
            self.clusters.overlay.show_picture(None)
            return
        result = outcome.denoised.result
        for view in (self.split, self.clusters):
            view.item.show_picture(outcome.picture, outcome.to_view)
        self.removed.item.show_picture(outcome.removed, outcome.to_view)
        self.clusters.overlay.show_picture(outcome.clusters, outcome.clusters_to_view)
        self.atoms.show_atoms(result.dictionary)
        about = ABOUT_ATOMS.get(
            result.settings.method, "These atoms built every part of the result."
        )
        self._about_atoms.setText(about)
        covered = self.split.item.place()
        if (seen := covered & self.link.shown).width() > 1:
            covered = seen
        if first or not covered.left() + 1 < self.split.line.value() < covered.right():
            self.split.line.setValue(covered.center().x())

    def show_cluster(self, outcome: ShownDenoising, x: int, y: int) -> None:
        result = outcome.denoised.result
        if result.cluster_map is not None and result.dictionary:
            cluster = result.cluster_map[y // result.cell, x // result.cell]
            atoms = np.flatnonzero(result.dictionary.classes == cluster)
            self.atoms.show_atoms(result.dictionary, atoms)
            share = np.mean(result.cluster_map == cluster)
            self._about_atoms.setText(
                f"Cluster {cluster + 1} holds {share:.1%} of the patches. Click another spot."
            )

    def show_group(self, group: engine.Group, outcome: ShownDenoising) -> None:
        left, top = outcome.to_view[:2, 2]
        self.clusters.mark((x + left, y + top, side) for x, y, side in group.squares)
        self.atoms.show_atoms(group.dictionary)
