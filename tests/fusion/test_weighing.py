"""The kernels that weigh focus frames, against SciPy."""

import numpy as np
import pytest
from scipy import ndimage, special

from sparsegui.analysis.fusion.focus import _join
from sparsegui.analysis.fusion.focus_measures import pixel_detail


@pytest.mark.parametrize("shape", [(8, 8), (9, 37), (41, 10)])
def test_detail_is_the_smoothed_length_of_the_high_pass_and_the_slopes(shape):
    grey = np.random.default_rng(0).uniform(0, 255, shape).astype(np.float32)
    slopes = [ndimage.sobel(grey, axis, mode="mirror") / 10 for axis in (0, 1)]
    length = np.linalg.norm([grey - ndimage.gaussian_filter(grey, 1.8, radius=5), *slopes], axis=0)
    expected = ndimage.gaussian_filter(length, 1.05, radius=3)
    np.testing.assert_allclose(pixel_detail(grey), expected, rtol=1e-4)


@pytest.mark.parametrize("spread", [0.1, 3, 40])
def test_frames_that_join_one_by_one_get_their_softmax_shares(spread):
    log_weights = np.random.default_rng(1).normal(0, spread, (7, 5, 43)).astype(np.float32)
    total, heaviest, share = np.full((3, 5, 43), -1e30, np.float32)
    source_map, shares = np.zeros((5, 43), np.uint16), np.zeros(log_weights.shape)
    for index, each in enumerate(log_weights):
        _join(each, total, heaviest, source_map, index, share)
        shares *= 1 - share
        shares[index] = share
    np.testing.assert_allclose(shares, special.softmax(log_weights, axis=0), atol=2e-5)
    np.testing.assert_array_equal(source_map, log_weights.argmax(axis=0))
