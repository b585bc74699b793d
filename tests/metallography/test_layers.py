import cv2
import numpy as np
import pytest
from scipy import ndimage

from benchmarks.micrographs import other_thicknesses
from sparsegui.analysis.metallography.measuring.layers import measure_layer

DOWN, ACROSS = np.indices((240, 320)) - np.array([120.2, 160.3])[:, None, None]
RADII = np.hypot(DOWN, ACROSS)
ALONG = ACROSS * np.cos(0.35) + DOWN * np.sin(0.35)
BLOTCHES = cv2.GaussianBlur(np.random.default_rng(1).normal(size=RADII.shape), (0, 0), 4) * 14


def band(angle, width, offset=0):
    return np.abs(DOWN * np.cos(angle) - ACROSS * np.sin(angle) - offset) < width / 2


def measured(mask, field=None, spacing=(1, 1)):
    return measure_layer(mask, field, spacing)


def assert_even(found, width, slack=1.1):
    assert found.mean == pytest.approx(width, rel=0.01)
    assert width - slack < found.least <= found.most < width + slack


@pytest.mark.parametrize("angle", [0, 0.2, 0.7, 1.45, 2.3])
@pytest.mark.parametrize("width", [8, 30, 120])
def test_a_band_is_measured_across_at_any_tilt(angle, width):
    found = measured(band(angle, width))
    assert_even(found, width)
    steps = found.segments[:, 2:] - found.segments[:, :2]
    assert np.abs(steps @ (np.cos(angle), np.sin(angle))).max() < 0.08 * width
    assert not found.doubts


def test_a_ring_and_a_wave_are_measured_across():
    ring = measured(np.abs(RADII - 80) < 10)
    assert_even(ring, 20)
    assert len(ring.values) == pytest.approx(2 * np.pi * 80, rel=0.02)
    line = np.abs(DOWN - 30 * np.sin(ACROSS / 30)) > 0.5
    assert measured(ndimage.distance_transform_edt(line) < 10).mean == pytest.approx(20, rel=0.03)


def test_a_wedge_s_spread_is_that_of_a_uniform_distribution():
    found = measured(np.abs(DOWN) < 15 + ACROSS / 32)
    figures = found.mean, found.least, found.most, found.deviation
    assert figures == pytest.approx((30, 20, 40, 20 / 12**0.5), abs=1)


def test_pores_and_cracks_belong_to_the_layer_and_strays_do_not():
    layer = band(0.35, 40)
    flaws = (band(0.35, 26) & (BLOTCHES > 1)) | band(0.35, 3, 4) | (ALONG % 90 < 3)
    strays = ((BLOTCHES > 1.8) & ~band(0.35, 70)) | (np.hypot(ACROSS + 90, DOWN - 70) < 30)
    found = measured((layer & ~flaws) | strays)
    assert_even(found, 40, 3)
    assert np.mean(found.mask != layer) < 0.005


@pytest.mark.parametrize(("period", "gap"), [(100, 30), (36, 14)])
def test_a_broken_layer_s_pieces_all_count(period, gap):
    mask = band(0.35, 20) & (ALONG % period > gap)
    found = measured(mask)
    assert_even(found, 20)
    assert found.mask.sum() > 0.9 * mask.sum() and "missing along" in found.doubts[0]


def test_what_is_left_out_gives_no_false_minimum():
    assert_even(measured(band(0.35, 30), np.hypot(ACROSS, DOWN - 20) > 25), 30)


def test_pixels_need_not_be_square():
    found = measured(band(0.5, 40)[::2], spacing=(0.5, 1))
    assert_even(found, 20)
    assert found.mask.shape == (120, 320) and found.segments[:, 1::2].max() < 120


@pytest.mark.parametrize(
    "mask",
    [RADII < 0, RADII >= 0, RADII < 1, RADII < 60, DOWN > 70, BLOTCHES > 1, abs(BLOTCHES) < 0.2],
)
def test_other_shapes_are_no_layer(mask):
    found = measured(mask)
    assert not found.values.size and not found.mask.any() and found.doubts


def test_rough_oxides_agree_with_their_area_over_their_length(metal):
    for name in ("oxide_2.png", "oxide_3.png"):
        mask = cv2.imread(str(metal / "layers" / "labels" / name), 0) > 0
        assert other_thicknesses(mask)[:2] == pytest.approx([measured(mask).mean] * 2, rel=0.03)
