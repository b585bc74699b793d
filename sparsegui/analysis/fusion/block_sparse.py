"""The paper's block-classified sparse fusion, and its single-dictionary comparison."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from sparsegui.analysis.fusion.coders import Coders, PatchCoder
from sparsegui.analysis.fusion.multiscale import fuse_dwt
from sparsegui.analysis.fusion.settings import FusionSettings
from sparsegui.arrays import Array
from sparsegui.imaging.block_classes import PATCH_SIZE, BlockClass, classify_patches
from sparsegui.progress import Progress, span
from sparsegui.sparse.codes import SparseCodes
from sparsegui.sparse.patches import overlap_average, take_patches


@dataclass(frozen=True)
class PatchFusion:
    """Each method takes two grey images, and the second's `share` wherever they are averaged."""

    coders: Coders
    settings: FusionSettings

    def block_sparse(self, first: Array, second: Array, share: float, progress: Progress) -> Array:
        """Average smooth patches; code edge and texture patches on their own dictionaries.

        What the edge codes leave out is fused by DWT and added back.
        """
        thresholds = self.settings.smooth_variance, self.settings.edge_coherence
        classes = classify_patches([first, second], *thresholds, lambda: progress(0, "Fusing"))

        def make(tops: Array, lefts: Array) -> list[Array]:
            layers = np.zeros((3, len(tops), PATCH_SIZE**2), np.float32)
            for block_class in BlockClass:
                own = np.flatnonzero(classes[tops, lefts] == block_class)
                coder = self.coder_for(block_class)
                found = self._fuse(first, second, share, coder, tops[own], lefts[own])
                layers[0, own] = next(found)
                if block_class == BlockClass.EDGE:
                    layers[1, own], layers[2, own] = found
            return list(layers)

        fused, *residuals = overlap_average(
            first.shape, PATCH_SIZE, self.settings.stride, make, progress
        )
        return fused + fuse_dwt(residuals[0], residuals[1], share, span(progress, 1, 1))

    def sparse(self, first: Array, second: Array, share: float, progress: Progress) -> Array:
        """Code every patch on one dictionary and choose by the same rule."""

        def make(tops: Array, lefts: Array) -> list[Array]:
            return [next(self._fuse(first, second, share, self.coders.general, tops, lefts))]

        return overlap_average(first.shape, PATCH_SIZE, self.settings.stride, make, progress)[0]

    def coder_for(self, block_class: BlockClass) -> PatchCoder | None:
        return {BlockClass.EDGE: self.coders.edge, BlockClass.TEXTURE: self.coders.texture}.get(
            block_class
        )

    def code(self, patches: Array, coder: PatchCoder) -> SparseCodes:
        return coder.code(patches, self.settings.max_atoms, self.settings.error_bound * PATCH_SIZE)

    def _fuse(
        self,
        first: Array,
        second: Array,
        share: float,
        coder: PatchCoder | None,
        tops: Array,
        lefts: Array,
    ) -> Iterator[Array]:
        """The fused patches, averaged if there is no `coder`; else both residuals follow."""
        one, mean = take_patches(first, tops, lefts, PATCH_SIZE)
        two, other_mean = take_patches(second, tops, lefts, PATCH_SIZE)
        mixed_mean = mean + share * (other_mean - mean)
        if coder is None:
            yield one + share * (two - one) + mixed_mean[:, None]
            return
        codes, other_codes = self.code(one, coder), self.code(two, coder)
        wins = _second_wins(codes, other_codes)
        # Where neither patch needs an atom there is no winner to bring its mean.
        means = np.where(wins, other_mean, np.where(codes.counts > 0, mean, mixed_mean))
        rebuilt, other_rebuilt = codes.reconstruct(), other_codes.reconstruct()
        yield np.where(wins[:, None], other_rebuilt, rebuilt) + means[:, None]
        yield one - rebuilt
        yield two - other_rebuilt


def _second_wins(first: SparseCodes, second: SparseCodes) -> Array:
    """The code with more non-zeros wins; ties go to the larger L1 norm."""
    norm, other_norm = (np.abs(codes.coefficients).sum(axis=1) for codes in (first, second))
    return np.where(first.counts == second.counts, other_norm > norm, second.counts > first.counts)
