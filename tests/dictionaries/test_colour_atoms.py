import numpy as np
import pytest
from scipy import io

from benchmarks.datasets import SHARED
from sparsegui import InputError, denoise, fuse, learn_dictionary
from sparsegui.analysis.dictionaries.anatomy import dissect
from sparsegui.analysis.dictionaries.settings import METHODS
from sparsegui.analysis.dictionaries.usage import code_image
from sparsegui.sparse.dictionary import Dictionary, bundled_dictionary
from sparsegui.workflows.dictionaries import open_dictionary, write_dictionary
from tests.scenes import focus_pair, grey, noisy, photograph, psnr


@pytest.fixture(scope="module")
def learned():
    return learn_dictionary([photograph("astronaut")], 64, colour=True, rounds=6)


@pytest.mark.parametrize("method", METHODS)
def test_every_learner_sees_edges_that_differ_only_in_colour(method):
    red = np.random.default_rng(0).uniform(40, 215, (1, 120)).repeat(60, axis=0)
    image = np.dstack([red, 255 - red, 0 * red + 99])
    dictionary = learn_dictionary([image], 30, method, colour=True, rounds=2, sparsity=2)
    atoms = dictionary.atoms.reshape(-1, 8, 8, 3)[np.abs(dissect(dictionary).orientations - 90) < 1]
    assert len(atoms) > 2
    np.testing.assert_allclose(atoms[0, ..., 0], -atoms[0, ..., 1], atol=1e-3)


def test_grey_pictures_teach_no_colour():
    with pytest.raises(InputError, match="grey, so"):
        learn_dictionary([grey(photograph())], colour=True)


def test_they_code_denoise_and_fuse_colour_and_grey_pictures(learned):
    for truth in (photograph(), grey(photograph())):
        assert code_image(learned, truth.astype(np.float32), 8).psnr > 31
        assert psnr(denoise(noisy(truth, 20), 20, "global", dictionary=learned).image, truth) > 28
    assert psnr(fuse(focus_pair(photograph()), dictionary=learned).image, photograph()) > 35


@pytest.mark.parametrize("suffix", ["sgdict", "npy", "mat"])
def test_they_survive_each_file(learned, suffix, tmp_path):
    for each in (
        learned,
        Dictionary(np.linalg.qr(np.random.default_rng(0).normal(size=(48, 48)))[0]),
    ):
        write_dictionary(path := tmp_path / f"{len(each.atoms)}.{suffix}", each)
        np.testing.assert_allclose(open_dictionary(path).atoms, each.atoms, atol=1e-6)


LAYOUTS = {
    "rows": lambda at: at.reshape(64, -1),
    "columns": lambda at: at.reshape(64, -1).T,
    "planes in rows": lambda at: at.transpose(0, 3, 1, 2).reshape(64, -1),
    "a stack": lambda at: at,
    "a stack of planes": lambda at: at.transpose(0, 3, 1, 2),
    "stacked last": lambda at: at.transpose(1, 2, 3, 0),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_other_programs_layouts_open_alike_without_unit_length(learned, layout, tmp_path):
    atoms = learned.atoms * np.linspace(2, 5, 64, dtype=np.float32)[:, None]
    np.save(tmp_path / "a.npy", LAYOUTS[layout](atoms.reshape(64, 8, 8, 3)))
    np.testing.assert_array_equal(open_dictionary(tmp_path / "a.npy").atoms, atoms)


def test_matlabs_layouts_are_upright_and_192_grey_atoms_stay_grey(learned, tmp_path):
    stack = 3 * learned.atoms.reshape(64, 8, 8, 3).transpose(1, 2, 3, 0)
    for matrix in (stack, stack.reshape(192, 64, order="F")):
        io.savemat(tmp_path / "a.mat", {"D": matrix})
        np.testing.assert_array_equal(open_dictionary(tmp_path / "a.mat").atoms, 3 * learned.atoms)
    for matrix in (greys := 3 * bundled_dictionary("general").atoms[:192], greys.T):
        io.savemat(tmp_path / "a.mat", {"D": matrix})
        assert open_dictionary(tmp_path / "a.mat").atoms.shape == (192, 64)


@pytest.mark.skipif(not SHARED.is_dir(), reason="set SPARSEGUI_SHARED")
def test_a_real_colour_dictionary():
    found = open_dictionary(SHARED / "data" / "failing" / "files" / "colour_192x64.mat")
    assert (len(found.atoms), found.shape) == (64, (8, 8, 3))
