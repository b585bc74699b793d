"""The noisy and the denoised image, the noise that was removed, and the clusters."""

from __future__ import annotations

import numpy as np

from sparsegui import engine
from sparsegui.gui.picture import Picture
from sparsegui.gui.tabs.denoise.tasks import ShownDenoising
from sparsegui.gui.widgets.controls import label
from sparsegui.gui.widgets.image_view import ImageView, SplitView, ViewLink
from sparsegui.gui.widgets.layout import Pages, column, row
from sparsegui.gui.widgets.mosaic_view import MosaicView

SPLIT = "The noisy image is left of the line, and the result right of it."
REMOVED = "What was taken out, in stretched contrast. Outlines here mean lost detail."
ABOUT_ATOMS = {
    "best": "Click a spot: each has its own atoms, made from the patches most like it.",
    "clustered": "Patches are coloured by cluster. Click one to see that cluster's atoms.",
}


class DenoisePictures(Pages):
    def __init__(self) -> None:
        super().__init__()
        self.link = ViewLink()
        self.split = SplitView(self.link, "Split view")
        self.removed = ImageView(self.link, "Removed noise")
        self.clusters, self.atoms = ImageView(self.link, "Patch clusters"), MosaicView("Atoms")
        self._about_atoms, self._hint = label(wrap=True), label()
        self.addTab(column(self._hint, (self.split, 1), margin=2), "Before and after")
        self.addTab(column(label(REMOVED), (self.removed, 1), margin=2), "Removed noise")
        both = row((self.clusters, 1), (self.atoms, 1))
        self.addTab(column(self._about_atoms, (both, 1), margin=2), "Clusters and atoms")

    def show_noisy(self, picture: Picture | None) -> None:
        """It lies under the result too, so that a preview has its surroundings."""
        self.split.left.show_picture(picture)
        self.split.ground.show_picture(picture)
        if picture:
            self.link.set_scene(picture.values.shape)

    def show_outcome(self, outcome: ShownDenoising | None) -> None:
        self._hint.setText(SPLIT if outcome else "")
        self.split.line.setVisible(outcome is not None)
        self.clusters.mark([])
        for page in (1, 2):
            self.setTabEnabled(page, outcome is not None)
        if outcome is None:
            for item in (
                self.split.item,
                self.removed.item,
                self.clusters.item,
                self.clusters.overlay,
            ):
                item.show_picture(None)
            return
        result = outcome.denoised.result
        for view in (self.split, self.clusters):
            view.item.show_picture(outcome.picture, outcome.to_view)
        self.removed.item.show_picture(outcome.removed, outcome.to_view)
        self.clusters.overlay.show_picture(outcome.clusters, outcome.clusters_to_view)
        self.atoms.show_atoms(result.dictionary)
        self._about_atoms.setText(
            ABOUT_ATOMS.get(result.settings.method, "One dictionary coded every patch.")
        )
        covered = self.split.item.place()
        if not covered.left() + 1 < self.split.line.value() < covered.right():
            self.split.line.setValue(covered.center().x())

    def show_cluster(self, outcome: ShownDenoising, x: int, y: int) -> None:
        result = outcome.denoised.result
        if result.cluster_map is not None and result.dictionary:
            cluster = result.cluster_map[y // result.cell, x // result.cell]
            self.atoms.show_atoms(
                result.dictionary, np.flatnonzero(result.dictionary.classes == cluster)
            )
            share = np.mean(result.cluster_map == cluster)
            self._about_atoms.setText(
                f"Class {cluster + 1} holds {share:.1%} of the patches. Click another spot."
            )

    def show_group(self, group: engine.Group, outcome: ShownDenoising) -> None:
        left, top = outcome.to_view[:2, 2]
        self.clusters.mark((x + left, y + top, side) for x, y, side in group.squares)
        self.atoms.show_atoms(group.dictionary)
