import numpy as np
import pytest

from sparsegui import InputError
from sparsegui.analysis.dictionaries.anatomy import dissect
from sparsegui.analysis.dictionaries.settings import METHODS, LearningSettings
from sparsegui.analysis.dictionaries.training import learn
from sparsegui.analysis.dictionaries.usage import code_image
from sparsegui.sparse.dictionary import Dictionary, bundled_dictionary
from tests.scenes import grey, photograph, to_bytes

QUICK = {"atoms": 60, "rounds": 5, "samples": 6000, "clusters": 4}


def learned(images, **settings):
    names = [f"image {number}" for number in range(len(images))]
    return list(learn(images, names, LearningSettings(**QUICK | settings)))


@pytest.mark.parametrize("method", METHODS)
def test_every_method_learns_atoms_that_suit_the_image(method):
    rounds = learned([photograph()], method=method)
    dictionary, image = rounds[-1].dictionary, grey(photograph()).astype(np.float32)
    random = np.random.default_rng(0).normal(size=dictionary.atoms.shape)
    assert [len(each.errors) for each in rounds] == list(range(1, len(rounds) + 1))
    assert rounds[-1].errors[-1] < rounds[-1].errors[-5]
    assert code_image(dictionary, image, 4).psnr > code_image(Dictionary(random), image, 4).psnr + 4
    assert (dictionary.classes is not None) == (method == "clustered")
    np.testing.assert_allclose(np.linalg.norm(dictionary.atoms, axis=1), 1, atol=1e-5)


@pytest.mark.parametrize("method", METHODS)
def test_the_seed_fixes_the_result_on_any_number_of_threads(method, monkeypatch):
    results = []
    for threads in "13":
        monkeypatch.setenv("SPARSEGUI_THREADS", threads)
        results.append(learned([photograph()], method=method)[-1].dictionary.atoms)
    np.testing.assert_array_equal(*results)


@pytest.mark.parametrize("size", [5, 8, 12])
def test_edge_patches_teach_edges_and_texture_patches_do_not(size):
    stripes = np.random.default_rng(0).uniform(0, 255, (1, 100)).repeat(120, axis=0)
    image = to_bytes(np.hstack([stripes, photograph("gravel")[:120, :100]]))
    upright = {}
    for kind in ("edge", "texture"):
        atoms = learned([image], patches=kind, patch_size=size, atoms=8, sparsity=2)[-1].dictionary
        upright[kind] = np.mean(np.abs(dissect(atoms).orientations - 90) < 3)
    assert upright["edge"] > 0.7 > upright["texture"]


def test_images_of_any_depth_share_the_patches_and_tiny_or_flat_ones_add_none():
    images = [np.zeros((50, 50), np.uint8), photograph()[:3], photograph() * np.uint16(257)]
    for order in (1, -1):
        assert learned(images[::order])[-1].dictionary.provenance["patches"] == 6000


@pytest.mark.parametrize(
    ("image", "settings", "message"),
    [
        (np.full((99, 99), 9, np.uint8), {}, "image 0: flat or too small"),
        (photograph("gravel")[:16, :16], {}, "81 patches with detail are too few for 60 atoms"),
        (photograph(), {"sparsity": 61}, "“Atoms allowed” is 61, but cannot exceed “Atoms”, 60"),
        (photograph(), {"method": "clustered", "clusters": 30}, "“Atoms” over “Clusters”, 2"),
    ],
)
def test_bad_input_is_refused_with_the_cause(image, settings, message):
    with pytest.raises(InputError, match=message):
        learned([image], **settings)


def test_removing_atoms_keeps_their_classes_in_step_and_never_all():
    dictionary = Dictionary(bundled_dictionary("general").atoms[:4], classes=np.array([0, 0, 1, 2]))
    assert dictionary.without(np.array([0, 2])).classes.tolist() == [0, 2]
    with pytest.raises(InputError, match="at least one"):
        dictionary.without(np.arange(4))
