import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from skimage import metrics, restoration

from sparsegui import Cancelled, InputError, denoise
from sparsegui.analysis.denoising import tiling
from sparsegui.analysis.denoising.evidence import group_at
from sparsegui.analysis.denoising.group_filter import SOFTNESS, _gain
from sparsegui.analysis.denoising.matching import SLACK, WINDOW, match, patch_offsets
from sparsegui.analysis.denoising.pipeline import denoise_surveyed
from sparsegui.analysis.denoising.settings import IN_GROUPS, METHODS, DenoiseSettings
from sparsegui.analysis.denoising.survey import survey
from sparsegui.imaging.fidelity import psnr as own_psnr
from sparsegui.imaging.fidelity import ssim
from sparsegui.progress import silent
from sparsegui.sparse.dictionary import Dictionary
from tests.scenes import blurred, grey, noisy, photograph, psnr, to_bytes

COLOUR = photograph()[:128, 100:260]
GREY = grey(COLOUR)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("truth", [GREY, COLOUR], ids=["grey", "colour"])
def test_every_method_beats_non_local_means(method, truth):
    image = noisy(truth, 20)
    axis = -1 if truth.ndim == 3 else None
    peer = restoration.denoise_nl_means(image, 5, 6, 12, sigma=20, channel_axis=axis)
    margin = 1 if method in IN_GROUPS else -0.2
    assert psnr(denoise(image, 20, method).image, truth) > psnr(peer, truth) + margin


@pytest.mark.parametrize("sigma", [8, 20, 50])
def test_the_noise_level_is_estimated(sigma):
    assert denoise(noisy(photograph("astronaut"), sigma), method="dct").sigma == pytest.approx(
        sigma, rel=0.05
    )


def test_blown_and_blank_areas_do_not_lower_the_estimate():
    image = to_bytes(noisy(grey(photograph()) * 0.5 + 60, 12))
    image[:90], image[:, :60] = 255, 30
    assert denoise(image, method="dct").sigma == pytest.approx(12, rel=0.05)


@pytest.mark.parametrize(
    ("dtype", "gain", "offset"),
    [("u2", 16, 2000), ("i2", 8, -1000), ("f4", 1e-6, 0), ("f8", 1, 1e9)],
)
@pytest.mark.parametrize("given_sigma", [True, False])
def test_depth_and_units_are_kept_and_change_nothing(dtype, gain, offset, given_sigma):
    image = noisy(GREY, 15)
    result = denoise((image * gain + offset).astype(dtype), 15 * gain if given_sigma else None)
    assert result.image.dtype == dtype
    assert result.sigma == pytest.approx(15 * gain, rel=0.06)
    assert psnr((result.image.astype(float) - offset) / gain, denoise(image, 15).image) > 45


def test_alpha_and_missing_pixels_pass_through():
    image = np.dstack([noisy(COLOUR, 15) / 255, np.ones(GREY.shape)])
    image[:20, :, 3], image[50, 50, :3] = 0, np.nan
    result = denoise(image).image
    np.testing.assert_array_equal(result[:20], image[:20])
    np.testing.assert_array_equal(result[..., 3], image[..., 3])
    assert np.isnan(result).sum() == 3
    assert psnr(result[55:, :, :3] * 255, COLOUR[55:]) > 33


@given(st.integers(8, 70), st.integers(8, 70), st.sampled_from(["best", "global", "dct"]))
def test_any_size_gets_less_noisy(height, width, method):
    truth = GREY[:height, :width]
    image = noisy(truth, 25)
    assert psnr(denoise(image, 25, method).image, truth) > psnr(image, truth)


def test_tiles_leave_no_seam_and_bound_the_memory(monkeypatch):
    monkeypatch.setenv("SPARSEGUI_THREADS", "1")
    truth, results, peaks = grey(photograph()), [], []
    denoise(noisy(GREY, 20), 20)  # compiles
    for tile in (1000, 100):
        monkeypatch.setattr(tiling, "TILE", tile)
        monkeypatch.setattr(tiling, "SMALL", np.inf)
        found = survey(noisy(truth, 20), "", False, silent)
        tracemalloc.start()
        results.append(denoise_surveyed(found, DenoiseSettings(), None, None, silent).image)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    seam = np.s_[:, 158:162]
    assert psnr(results[1][seam], truth[seam]) > psnr(results[0][seam], truth[seam]) - 0.25
    assert peaks[1] < 0.5 * peaks[0]


@pytest.mark.parametrize("method", ["best", "clustered"])
def test_threads_do_not_change_the_result(method, monkeypatch):
    results = []
    for threads in "13":
        monkeypatch.setenv("SPARSEGUI_THREADS", threads)
        results.append(denoise(noisy(GREY, 20), method=method).image)
    np.testing.assert_array_equal(*results)


def test_a_region_looks_as_it_will_in_the_whole():
    image = noisy(GREY, 20)
    whole, part = denoise(image), denoise(image, region=(30, 20, 100, 80))
    assert part.sigma == whole.sigma
    assert psnr(part.image, whole.image[20:100, 30:130]) > 40


@pytest.mark.parametrize("method", METHODS)
def test_progress_can_cancel(method):
    def cancel(fraction, _):
        if fraction > 0.3:
            raise Cancelled

    with pytest.raises(Cancelled):
        denoise(noisy(GREY, 20), method=method, progress=cancel)


@pytest.mark.parametrize("method", METHODS)
def test_a_flat_image_is_returned_with_a_note(method):
    result = denoise(np.full((40, 40), 7, np.uint8), method=method)
    assert (result.image == 7).all()
    assert "flat" in result.notes[0]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"sigma": -1}, "“Noise level” must be"),
        ({"sigma": float("nan")}, "“Noise level” must be"),
        ({"array": GREY[:5]}, "at least 8 pixels"),
        ({"array": GREY[:16, :16], "sigma": 9, "method": "clustered"}, "too small or too flat"),
        ({"dictionary": Dictionary(np.eye(36))}, "takes no dictionary"),
    ],
)
def test_bad_input_is_refused_with_the_cause(arguments, message):
    with pytest.raises(InputError, match=message):
        denoise(**{"array": GREY} | arguments)


@given(st.integers(0, 82), st.integers(0, 92))
def test_matching_finds_the_nearest_patches_in_its_window(y, x):
    image = np.random.default_rng(0).uniform(0, 255, (90, 100)).astype(np.float32)
    group = np.zeros(200, np.uint64)
    count = match(image, patch_offsets(64, 100), 8, y, x, 30, np.zeros(WINDOW**2, "f4"), group)
    patches = np.lib.stride_tricks.sliding_window_view(image, (8, 8))
    distances = np.sum((patches - patches[y, x]) ** 2, axis=(2, 3))
    top, left = np.clip([y - 24, x - 24], 0, [83 - WINDOW, 93 - WINDOW])
    nearest = np.sort(distances[top : top + WINDOW, left : left + WINDOW], axis=None)[:count]
    assert 30 <= count <= 30 + SLACK
    np.testing.assert_allclose(
        np.sort(distances[np.divmod(group[:count], 100)]), nearest, rtol=1e-4
    )


def test_the_group_filter_shrinks_each_principal_component_by_its_variance():
    patches = np.random.default_rng(0).normal(size=(50, 32)) * np.geomspace(0.1, 30, 32)
    variances, components = np.linalg.eigh(patches.T @ patches)
    gains = variances / (variances + 200)
    for _ in range(2):
        gains = SOFTNESS * gains + (1 - SOFTNESS) * (3 * gains**2 - 2 * gains**3)
    for over_variance, expected in ((False, gains), (True, gains / variances)):
        found = _gain(np.array([patches.T @ patches] * 4, np.float32), 200.0, 2, over_variance)
        np.testing.assert_allclose(
            found, components * expected @ components.T, atol=1e-3 * expected.max()
        )


def test_a_spots_group_lies_along_its_edge():
    image = np.zeros((100, 100), np.uint8)
    image[:, 50:] = 200
    group = group_at(image, 50, 40)
    assert group.squares[0] == (46, 36, 8)
    assert [left for left, _, _ in group.squares].count(46) == WINDOW


@pytest.mark.parametrize(
    "truth", [grey(photograph()).repeat(2, axis=0), COLOUR], ids=["grey", "colour"]
)
def test_psnr_and_ssim_are_scikit_images(truth):
    image = to_bytes(noisy(truth, 12))
    options = {"gaussian_weights": True, "use_sample_covariance": False, "data_range": 255}
    expected = metrics.structural_similarity(
        image, truth, channel_axis=-1 if truth.ndim == 3 else None, **options
    )
    assert ssim(image, truth, 255) == pytest.approx(expected)
    assert own_psnr(image, truth, 255) == pytest.approx(psnr(image, truth))


def test_giving_the_estimate_changes_nothing_where_noise_is_only_in_brightness():
    image = COLOUR + noisy(np.zeros((*GREY.shape, 1)), 20)
    estimated = denoise(image)
    assert psnr(denoise(image, estimated.sigma).image, estimated.image) > 60


@pytest.mark.parametrize("sigma", [0.005, 0.03, 0.3])
def test_very_faint_noise_is_never_made_worse(sigma):
    truth = blurred(grey(photograph("astronaut")), 1)
    image = noisy(truth, sigma)
    assert psnr(denoise(image, sigma).image, truth) > psnr(image, truth) - 0.05
