import numpy as np
import pytest
from scipy import fft
from skimage import data
from sklearn.feature_extraction.image import extract_patches_2d

from benchmarks.learning import emod_size, recovered
from sparsegui import InputError, omp
from sparsegui.imaging.block_classes import BlockClass, classify_patches
from sparsegui.sparse.clustered import clustered
from sparsegui.sparse.dictionary import bundled_dictionary, overcomplete_dct
from sparsegui.sparse.ksvd import ksvd
from sparsegui.sparse.mod import mod
from sparsegui.sparse.patches import add_patches, patch_grid, patch_starts, take_patches
from tests.scenes import grey


def test_patches_are_scikit_learns_without_their_means():
    image = np.random.default_rng(0).random((13, 17), np.float32)
    patches, means = take_patches(image, *patch_grid(patch_starts(13, 5), patch_starts(17, 5)), 5)
    expected = extract_patches_2d(image, (5, 5)).reshape(-1, 25)
    np.testing.assert_allclose(patches + means[:, None], expected, atol=1e-6)
    np.testing.assert_allclose(patches.mean(axis=1), 0, atol=1e-6)


@pytest.mark.parametrize("stride", [1, 3, 8])
def test_averaged_patches_give_the_image_back(stride):
    image = np.random.default_rng(0).random((21, 30), np.float32)
    corners = patch_grid(patch_starts(21, 8, stride), patch_starts(30, 8, stride))
    patches, means = take_patches(image, *corners, 8)
    sums, counts = np.zeros((2, *image.shape), np.float32)
    add_patches(sums, patches + means[:, None], *corners, 8)
    add_patches(counts, np.ones_like(patches), *corners, 8)
    np.testing.assert_allclose(sums / counts, image, atol=1e-5)


def test_the_overcomplete_dct_has_unit_atoms_and_holds_slow_cosines_in_few():
    atoms = overcomplete_dct()
    assert atoms.shape == (256, 64)
    assert np.linalg.matrix_rank(atoms) == 64
    np.testing.assert_allclose(np.linalg.norm(atoms, axis=1), 1, atol=1e-6)
    wave = fft.idctn(np.outer(np.eye(8)[1], np.eye(8)[0]), norm="ortho").ravel()
    assert np.linalg.norm(wave - omp(wave, atoms, 2).reconstruct()) < 0.1


@pytest.mark.parametrize("learner", [ksvd, mod])
@pytest.mark.parametrize("seed", range(3))
def test_a_planted_dictionary_is_recovered(learner, seed):
    assert recovered(learner, seed) >= 0.85


@pytest.mark.parametrize("problem", [(10, 20, 0.05), (25, 64, 0.08), (6, 10, 0.02), (30, 20, 0.12)])
def test_emod_finds_the_number_of_planted_clusters(problem):
    assert emod_size(*problem, seed=11) == pytest.approx(problem[0], rel=0.1)


def test_a_round_of_mod_is_the_least_squares_fit_to_its_codes():
    signals = np.random.default_rng(0).normal(size=(400, 12))
    atoms = np.linalg.lstsq(omp(signals, signals[:20], 3).dense(), signals)[0]
    atoms /= np.linalg.norm(atoms, axis=1, keepdims=True)
    np.testing.assert_allclose(next(mod(signals, signals[:20], 3)).atoms, atoms, atol=1e-4)


def test_each_cluster_learns_its_own_subspace():
    random = np.random.default_rng(0)
    bases = np.linalg.qr(random.normal(size=(16, 16)))[0][:9].reshape(3, 3, 16)
    signals = np.concatenate([(random.normal([9, 0, 0], size=(300, 3))) @ basis for basis in bases])
    *_, last = clustered(signals, 3, 3, 3, rounds=2)
    inside = np.linalg.norm(bases @ last.atoms.T, axis=1)
    assert last.error < 1e-4
    assert len(set(zip(inside.argmax(axis=0), last.classes, strict=True))) == 3


def test_ksvd_refuses_fewer_signals_than_atoms():
    with pytest.raises(InputError, match="256 atoms"):
        next(ksvd(np.ones((100, 64)), overcomplete_dct()))


@pytest.mark.parametrize("name", ["edge", "texture", "general"])
def test_bundled_dictionaries_beat_the_dct_on_an_unseen_photograph(name):
    image = grey(data.stereo_motorcycle()[0][::2, ::2]).astype(np.float32)
    classes = classify_patches([image])
    wanted = classes > 0 if name == "general" else classes == BlockClass[name.upper()]
    patches, _ = take_patches(image, *(at.copy() for at in np.nonzero(wanted)), 8)
    learned, fixed = (
        np.linalg.norm(patches - omp(patches, atoms, 4).reconstruct())
        for atoms in (bundled_dictionary(name).atoms, overcomplete_dct())
    )
    assert learned < 0.95 * fixed
