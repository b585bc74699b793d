from itertools import pairwise

import numpy as np
import pytest
from sklearn.metrics.pairwise import cosine_similarity

from sparsegui.analysis.dictionaries.anatomy import best_matches, dissect
from sparsegui.analysis.dictionaries.arranging import arrange
from sparsegui.analysis.dictionaries.usage import code_image, error_curve
from sparsegui.imaging.mosaic import Mosaic
from sparsegui.sparse.dictionary import Dictionary, bundled_dictionary
from tests.scenes import grey, photograph, psnr

GENERAL = bundled_dictionary("general")
IMAGE = grey(photograph())[:123, :201].astype(np.float32)


def gratings(degrees, frequencies):
    """Stripes that run at these angles, anticlockwise as seen on the screen."""
    down, across = np.indices((16, 16))
    waves = [
        np.cos(2 * np.pi * frequency * (across * np.sin(angle) + down * np.cos(angle)))
        for angle, frequency in zip(np.radians(degrees), frequencies, strict=True)
    ]
    return Dictionary(np.reshape(waves, (-1, 256)))


def test_orientation_and_frequency_are_those_of_known_stripes():
    anatomy = dissect(gratings([90, 0, 135, 45], [0.3, 0.125, 0.25, 0.15]))
    assert anatomy.orientations == pytest.approx([90, 0, 135, 45], abs=1)
    assert anatomy.frequencies == pytest.approx([0.3, 0.125, 0.25, 0.15], abs=0.01)
    assert arrange(anatomy, None, "orientation", "all").tolist() == [1, 3, 0, 2]
    assert arrange(anatomy, None, "frequency", "fine").tolist() == [2, 0]
    assert arrange(anatomy, None, "stored", "rising").tolist() == [3]
    assert arrange(anatomy, np.array([5, 0, 9, 1]), "use", "used").tolist() == [2, 0, 3]


def test_coherence_and_duplicates_ignore_sign_and_length():
    atoms = np.vstack([GENERAL.atoms, -3 * GENERAL.atoms[7]])
    anatomy, expected = dissect(Dictionary(atoms)), np.abs(cosine_similarity(atoms))
    np.testing.assert_allclose(anatomy.coherence / 255, expected, atol=0.0021)
    assert anatomy.histogram.sum() == 257 * 256 / 2
    assert np.flatnonzero(anatomy.duplicate).tolist() == [256]
    assert (
        anatomy.nearest(7, 3)[0].tolist() == [at for at in np.argsort(-expected[7]) if at != 7][:3]
    )
    assert best_matches(anatomy, dissect(GENERAL)) == pytest.approx(1, abs=1e-5)


def test_more_atoms_rebuild_the_image_better():
    usages = [code_image(GENERAL, IMAGE, sparsity) for sparsity in (1, 4, 16)]
    assert all(later.psnr > earlier.psnr + 3 for earlier, later in pairwise(usages))
    assert usages[1].psnr == pytest.approx(psnr(usages[1].rebuilt, IMAGE))
    assert (np.diff(error_curve(GENERAL, IMAGE)) < 0).all()


def test_the_heat_map_and_the_pointer_find_a_planted_atom():
    image = np.full((64, 64), 100, np.float32)
    image[16:24, 40:48] += 300 * GENERAL.atoms[77].reshape(8, 8)
    usage = code_image(GENERAL, image, 3)
    heat = usage.heat(77)
    assert np.unravel_index(heat.argmax(), heat.shape) == (4, 10)
    assert usage.counts[77] == np.count_nonzero(heat)
    square, pursuit = usage.pursue(44, 20)
    assert (square, pursuit.indices.tolist()) == ((40, 16, 8), [77])
    assert pursuit.errors == pytest.approx([300 / 8, 0], abs=1e-3)


def test_the_mosaic_draws_each_atom_where_it_says_it_is():
    mosaic = Mosaic.fitting(np.array([9, 200, 3, 50, 7]), 8)
    pixels = mosaic.draw(GENERAL.atoms, np.zeros((256, 3)))
    ((left, top),) = mosaic.corners_of(np.array([50]))
    tile = pixels[top : top + 8, left : left + 8, 0]
    assert np.corrcoef(tile.ravel(), GENERAL.atoms[50])[0, 1] > 0.999
    assert (mosaic.atom_at(left + 4, top + 4), mosaic.atom_at(22, 12)) == (50, None)
