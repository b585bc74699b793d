import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import orthogonal_mp

from sparsegui import fuse
from sparsegui.analysis.fusion import contourlet
from sparsegui.analysis.fusion.multiscale import fuse_dwt
from sparsegui.imaging.block_classes import BlockClass, classify_patches
from sparsegui.sparse.dictionary import bundled_dictionary
from tests.scenes import focus_pair, grey, photograph


def class_by_svd(images, window):
    if all(image[window].var() <= 13 for image in images):
        return BlockClass.SMOOTH
    for image in images:
        gradients = np.column_stack([each[window].ravel() for each in np.gradient(image)])
        larger, smaller = np.linalg.svd(gradients, compute_uv=False)
        if larger - smaller > 0.75 * (larger + smaller):
            return BlockClass.EDGE
    return BlockClass.TEXTURE


def windows(shape):
    return [np.s_[y : y + 8, x : x + 8] for y in range(shape[0] - 7) for x in range(shape[1] - 7)]


def test_classes_are_those_of_the_papers_variance_and_svd():
    pair = [frame.astype(float) for frame in focus_pair(grey(photograph())[:60, 130:230])]
    expected = [class_by_svd(pair, window) for window in windows(pair[0].shape)]
    assert set(expected) == set(BlockClass)
    assert classify_patches(pair).ravel().tolist() == expected


def test_block_sparse_follows_the_papers_steps_one_patch_at_a_time():
    pair = [frame.astype(float) for frame in focus_pair(grey(photograph())[:30, 160:210], 1.5)]
    sums, counts, *residuals = np.zeros((4, *pair[0].shape))
    seen = set()
    for window in windows(sums.shape):
        kind = class_by_svd(pair, window)
        seen.add(kind)
        counts[window] += 1
        if kind == BlockClass.SMOOTH:
            sums[window] += (pair[0][window] + pair[1][window]) / 2
            continue
        atoms, candidates = bundled_dictionary(kind.name.lower()).atoms.astype(float), []
        for image, residual in zip(pair, residuals, strict=True):
            patch = (image[window] - image[window].mean()).ravel()
            code = orthogonal_mp(atoms.T, patch, tol=24**2) * (np.linalg.norm(patch) > 24)
            rebuilt = (code @ atoms).reshape(8, 8) + image[window].mean()
            candidates.append((np.count_nonzero(code), np.abs(code).sum(), rebuilt))
            residual[window] += (image[window] - rebuilt) * (kind == BlockClass.EDGE)
        sums[window] += max(candidates, key=lambda candidate: candidate[:2])[2]
    expected = sums / counts + fuse_dwt(residuals[0] / counts, residuals[1] / counts)
    sources = [frame.astype(np.uint8) for frame in pair]
    fused = fuse(sources, "focus", "block-sparse", False, error_bound=3, match_exposure=False).image
    assert seen == set(BlockClass)
    assert np.abs(fused - expected.clip(0, 255)).max() < 0.7


@given(st.integers(1, 90), st.integers(1, 90), st.integers(1, 5))
def test_the_contourlet_transform_reconstructs_exactly(height, width, levels):
    image = np.random.default_rng(height).random((height, width))
    rebuilt = contourlet.reconstruct(contourlet.decompose(image, levels))
    np.testing.assert_allclose(rebuilt, image, atol=1e-12)


@pytest.mark.parametrize(("level", "frequency"), [(0, 2.2), (1, 1.0)])
def test_each_of_eight_directions_has_its_own_critically_sampled_sub_band(level, frequency):
    rows, columns = np.indices((128, 128))
    homes = set()
    for angle in np.radians(np.arange(11.25, 180, 22.5)):
        wave = np.cos(frequency * (columns * np.cos(angle) + rows * np.sin(angle)))
        bands = contourlet.decompose(wave, 3).directions[level]
        energies = np.array([np.sum(band**2) for band in bands])
        assert energies.max() > 0.85 * energies.sum()
        assert sum(band.size for band in bands) == wave.size >> 2 * level
        homes.add(energies.argmax())
    assert len(homes) == 8


@pytest.mark.parametrize("method", ["dwt", "contourlet"])
def test_transforms_average_the_low_band_and_keep_the_stronger_detail(method):
    stripes = np.indices((256, 256))[1] % 2 * 40
    pair = [(stripes + 40).astype(np.uint8), np.full_like(stripes, 160, np.uint8)]
    fused = fuse(pair, "infrared", method).image[96:160, 96:160]
    np.testing.assert_allclose(fused, stripes[:64, :64] + 90, atol=1)
