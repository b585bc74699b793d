import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from skimage import data

from benchmarks.filling import FILLERS, score, scratches
from sparsegui import Cancelled, InputError, fill, learn_dictionary
from tests.scenes import photograph, psnr

COLOUR = photograph()
MASK = scratches(COLOUR.shape, 2)


@pytest.mark.parametrize("name", ["moon", "text", "rocket"])
@pytest.mark.parametrize("thickness", [1, 2])
def test_thin_scratches_are_filled_better_than_by_opencv(name, thickness):
    truth = getattr(data, name)()[-256:, 100:400].copy()
    mask = scratches(truth.shape, thickness)
    ours, *peers = (score(each, truth, mask) for each in [*FILLERS.values()][:3])
    assert ours > max(peers) + 0.5


@pytest.mark.parametrize(
    ("dtype", "gain", "offset"), [("u2", 257, 0), ("i2", 8, -1000), (">f4", 1 / 255, 0)]
)
def test_any_depth_is_filled_alike_and_nothing_else_changes(dtype, gain, offset):
    image = np.dstack([COLOUR * float(gain) + offset, np.full(MASK.shape, 1)]).astype(dtype)
    filled = fill(image, MASK).image
    assert filled.dtype == image.dtype and (filled[..., 3] == 1).all()
    np.testing.assert_array_equal(filled[~MASK], image[~MASK])
    assert psnr((filled[MASK][:, :3] - offset) / gain, fill(COLOUR, MASK).image[MASK]) > 36


def test_what_lies_under_the_paint_does_not_matter():
    images = (np.where(MASK[..., None], at, COLOUR / 255) for at in (0, 1e9, np.nan))
    first, *others = (fill(each, MASK).image for each in images)
    assert all(np.array_equal(first, each) for each in others)


@given(st.integers(8, 40), st.integers(8, 40), st.floats(0, 0.9))
def test_a_plain_picture_stays_plain_under_any_mask(height, width, share):
    mask = np.random.default_rng(0).random((height, width)) < share
    mask[0, 0] = False
    assert (fill(np.where(mask, 0, 90).astype(np.uint8), mask).image == 90).all()


def test_the_atoms_that_fill_stripes_are_stripes_and_colour_atoms_serve_too():
    stripes = np.tile(128 + 80 * np.sin(np.arange(64) / 1.3), (64, 1))
    filled = fill(stripes, np.eye(64, dtype=bool))
    atom = filled.dictionary.atoms[filled.shares.argmax()].reshape(8, 8)
    assert atom.mean(axis=0).std() > 0.9 * atom.std() and filled.shares.sum() == pytest.approx(1)
    learned = learn_dictionary([photograph("astronaut")], 128, colour=True, rounds=5)
    for image in (COLOUR, COLOUR[..., 1]):
        assert psnr(fill(image, MASK, learned).image[MASK], image[MASK]) > 24


def test_bad_input_is_refused_and_progress_can_cancel():
    with pytest.raises(InputError, match="but its mask is 9×5"):
        fill(COLOUR, np.ones((5, 9)))
    with pytest.raises(InputError, match="too little"):
        fill(COLOUR, np.ones(MASK.shape))

    def cancel(*_):
        raise Cancelled

    with pytest.raises(Cancelled):
        fill(COLOUR, MASK, progress=cancel)
