"""The paper's block-classified sparse fusion, and its single-dictionary comparison."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from sparsegui.arrays import Array
from sparsegui.fusion.activity import bundled_coder
from sparsegui.fusion.block_classes import PATCH_SIZE, BlockClass, classify_patches
from sparsegui.fusion.multiscale import fuse_dwt
from sparsegui.fusion.settings import FusionSettings
from sparsegui.parallel import chunks, parallel_map
from sparsegui.progress import Progress
from sparsegui.sparse.codes import SparseCodes
from sparsegui.sparse.patches import add_patches, patch_grid, patch_starts, take_patches

CLASS_DICTIONARIES = {BlockClass.EDGE: "edge", BlockClass.TEXTURE: "texture"}
PATCHES_AT_ONCE = 8192


def fuse_block_sparse(
    first: Array, second: Array, share: float, settings: FusionSettings, progress: Progress
) -> Array:
    """Average smooth patches; code edge and texture patches on their own dictionaries and choose.

    What the edge codes leave out is fused by DWT and added back. `share` is the second image's
    part wherever the two are averaged.
    """
    classes = classify_patches([first, second], settings.smooth_variance, settings.edge_coherence)
    job = _PatchFusion((first, second), share, classes, CLASS_DICTIONARIES, settings)
    fused, residual, other_residual = job.run(progress)
    return np.asarray(fused + fuse_dwt(residual, other_residual, share))


def fuse_sparse(
    first: Array, second: Array, share: float, settings: FusionSettings, progress: Progress
) -> Array:
    """Code every patch on one dictionary and choose by the same rule."""
    classes = np.broadcast_to(np.uint8(BlockClass.TEXTURE), first.shape)
    job = _PatchFusion((first, second), share, classes, {BlockClass.TEXTURE: "general"}, settings)
    return np.asarray(job.run(progress)[0])


def code(patches: Array, dictionary: str, settings: FusionSettings) -> SparseCodes:
    tolerance = settings.error_bound * PATCH_SIZE
    return bundled_coder(dictionary).code(patches, settings.max_atoms, tolerance)


def second_wins(first: SparseCodes, second: SparseCodes) -> Array:
    """The code with more non-zeros wins; ties go to the larger L1 norm."""
    norm, other_norm = (np.abs(codes.coefficients).sum(axis=1) for codes in (first, second))
    return np.where(first.counts == second.counts, other_norm > norm, second.counts > first.counts)


@dataclass(frozen=True)
class _PatchFusion:
    images: tuple[Array, Array]
    share: float
    classes: Array
    dictionaries: Mapping[BlockClass, str]  # patches of other classes are averaged
    settings: FusionSettings

    def run(self, progress: Progress) -> Array:
        """The fused image and each source's edge residuals, with overlapping patches averaged."""
        height, width = self.images[0].shape
        tops, lefts = (
            patch_starts(side, PATCH_SIZE, self.settings.stride) for side in (height, width)
        )
        strips = [tops[rows] for rows in chunks(len(tops), max(1, PATCHES_AT_ONCE // len(lefts)))]
        sums = np.zeros((3, height, width), np.float32)
        results = parallel_map(lambda strip: self._fuse_strip(strip, lefts), strips)
        for strip, strip_sums in zip(strips, results, strict=True):
            sums[:, strip[0] : strip[-1] + PATCH_SIZE] += strip_sums
            progress(strip[-1] / height, "Coding patches")
        down, across = (np.convolve(np.bincount(at), np.ones(PATCH_SIZE)) for at in (tops, lefts))
        sums /= down[:, None]
        sums /= across
        return sums

    def _fuse_strip(self, strip: Array, columns: Array) -> Array:
        height = strip[-1] + PATCH_SIZE - strip[0]
        sums = np.zeros((3, height, self.images[0].shape[1]), np.float32)
        all_tops, all_lefts = patch_grid(strip, columns)
        classes = self.classes[all_tops, all_lefts]
        for block_class in BlockClass:
            tops, lefts = all_tops[classes == block_class], all_lefts[classes == block_class]
            layers = self._fuse_patches(block_class, tops, lefts)
            for canvas, patches in zip(sums, layers, strict=False):
                add_patches(canvas, patches, tops - strip[0], lefts, PATCH_SIZE)
        return sums

    def _fuse_patches(self, block_class: BlockClass, tops: Array, lefts: Array) -> list[Array]:
        """The fused patches, and for edges the two sources' residuals."""
        (one, mean), (two, other_mean) = (
            take_patches(image, tops, lefts, PATCH_SIZE) for image in self.images
        )
        mixed_mean = mean + self.share * (other_mean - mean)
        if block_class not in self.dictionaries:
            return [one + self.share * (two - one) + mixed_mean[:, None]]
        first, second = (
            code(each, self.dictionaries[block_class], self.settings) for each in (one, two)
        )
        wins = second_wins(first, second)
        # Where neither patch needs an atom there is no winner to bring its mean.
        means = np.where(wins, other_mean, np.where(first.counts > 0, mean, mixed_mean))
        rebuilt, other_rebuilt = first.reconstruct(), second.reconstruct()
        fused = np.where(wins[:, None], other_rebuilt, rebuilt) + means[:, None]
        return (
            [fused, one - rebuilt, two - other_rebuilt]
            if block_class == BlockClass.EDGE
            else [fused]
        )
