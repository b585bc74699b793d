"""Noise as sensors make it, and what must be left alone."""

from functools import cache

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage
from skimage import data

from benchmarks import denoising as benchmark
from sparsegui import denoise, read_image
from sparsegui.analysis.denoising.evidence import noise_curves
from sparsegui.analysis.denoising.survey import survey
from sparsegui.progress import silent
from tests.scenes import blurred, grey, noisy, photograph, psnr, to_bytes

COLOUR = blurred(photograph("astronaut"), 0.7)
GREY = grey(COLOUR)
needs_data = pytest.mark.skipif(not benchmark.FOLDER.is_dir(), reason="set SPARSEGUI_SHARED")


def draw(seed=0):
    return np.random.default_rng(seed)


def mean_psnr(pairs, *settings):
    return np.mean([benchmark.psnr(denoise(at, *settings).image, truth) for at, truth in pairs])


@cache
def without_faults(colour):
    return denoise(to_bytes(noisy(COLOUR if colour else GREY, 4)))


def curves_of(image):
    return noise_curves([survey(image, "", True, silent)])


def test_the_curve_of_photon_noise_is_the_square_root_of_the_count():
    curves = curves_of(draw().poisson(2.0 * GREY + 10).astype(np.uint16))
    counts = np.array([40, 150, 400])
    found = np.interp(counts, curves.brightness, curves.by_brightness[0])
    np.testing.assert_allclose(found, np.sqrt(counts), rtol=0.15)


def test_colour_blotches_are_measured_as_coarse_and_removed():
    blotches = ndimage.gaussian_filter(draw().normal(0, 30, COLOUR.shape), (1.5, 1.5, 0))
    image = to_bytes(noisy(COLOUR + blotches - blotches.mean(axis=2, keepdims=True), 4))
    fine, _, coarse, _ = curves_of(image).by_grain[1]
    assert coarse > 3 * fine
    assert psnr(denoise(image).image, COLOUR) > psnr(image, COLOUR) + 3.5


@pytest.mark.parametrize("gain", [0.02, 1, 50])
def test_the_mean_of_each_area_is_kept(gain):
    truth = gain * np.kron(draw().uniform(10, 200, (4, 4)), np.ones((64, 64)))
    counts = draw().poisson(truth).astype(np.uint16)
    result = denoise(counts).image

    def inner(image):
        return image.reshape(4, 64, 4, 64)[:, 8:-8, :, 8:-8]

    np.testing.assert_allclose(*(inner(at).mean(axis=(1, 3)) for at in (result, truth)), 0.03, 0.06)
    assert result.mean() == pytest.approx(counts.mean(), rel=0.005)
    assert inner(result - truth).std() < 0.6 * inner(counts - truth).std()


def hot(image):
    return np.where(
        draw().random(image.shape) < 1e-3, image + draw(1).uniform(70, 200, image.shape), image
    )


def salted(image):
    return np.where(draw().random(image.shape) < 0.05, draw(1).choice([0, 255], image.shape), image)


def striped(image):
    return (image.T + draw().normal(0, 7, len(image))).T


@pytest.mark.parametrize("truth", [GREY, COLOUR], ids=["grey", "colour"])
@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (hot, "stray"),
        (salted, "stray"),
        (striped, "rows"),
        (lambda at: striped(at.swapaxes(0, 1)).swapaxes(0, 1), "columns"),
    ],
)
def test_impulses_and_stripes_are_named_and_removed(truth, spoil, words):
    result, unspoiled = denoise(to_bytes(spoil(noisy(truth, 4)))), without_faults(truth is COLOUR)
    assert words in result.notes[0] and len(unspoiled.notes) == 1
    assert psnr(result.image, truth) > psnr(unspoiled.image, truth) - (1 if spoil is hot else 5.5)


def test_stars_and_ruled_lines_are_no_faults():
    stars = 900 * ndimage.gaussian_filter(
        (draw().random((256, 256)) < 2e-3) * draw(1).random((256, 256)), 0.8
    )
    ruled = np.where(np.arange(256)[:, None] % 40 == 0, 60.0, 200 + 0 * stars)
    for truth in (stars + 20, blurred(ruled, 0.6)):
        result = denoise(image := to_bytes(noisy(truth, 3)))
        assert len(result.notes) == 1 and psnr(result.image, truth) > psnr(image, truth) + 2


def test_single_photons_dithering_and_full_stops_are_no_stray_pixels():
    photons = draw().poisson(0.01, (256, 256)).astype(np.uint16)
    assert denoise(photons).image.sum() == pytest.approx(photons.sum(), rel=0.05)
    dithered = np.array(Image.fromarray(GREY).convert("1").convert("L"))
    assert denoise(dithered).image.mean() == pytest.approx(dithered.mean(), abs=2)
    labelled = to_bytes(noisy(GREY, 8))
    labelled[-30:] = 0
    labelled[-20:-12, 40:200:8] = labelled[-13, 44:200:32] = 255
    assert (denoise(labelled).image[-13, 44:200:32] > 200).all()


@pytest.mark.parametrize("blank", [np.nan, 0, -9999])
def test_a_missing_or_blank_border_does_not_stop_denoising(blank):
    image = noisy(GREY, 10)
    image[:40] = blank
    assert psnr(denoise(image).image[50:], GREY[50:]) > psnr(image[50:], GREY[50:]) + 5


def test_five_channels_are_denoised_one_by_one():
    image = np.dstack([noisy(GREY[:64, :64], 5 * at, at) for at in range(1, 6)])
    np.testing.assert_array_equal(denoise(image).image[..., 4], denoise(image[..., 4]).image)


@pytest.mark.parametrize("name", ["moon", "clock", "cell", "retina"])
def test_a_clean_picture_is_left_alone(name):
    image = getattr(data, name)()[-600:, -600:]
    assert benchmark.psnr(denoise(image).image, image) > 42


@pytest.mark.parametrize("sigma", [2, 5, 15])
@pytest.mark.parametrize("period", [1.4, 2.7, 5])
def test_lamellae_as_fine_as_the_pixels_never_come_out_worse(period, sigma):
    angles, strengths = np.kron(draw(5).random((2, 16, 16)), np.ones((16, 16)))
    rows, columns = np.indices(angles.shape)
    along = rows * np.cos(7 * angles) + columns * np.sin(7 * angles)
    truth = 128 + (20 + 50 * strengths) * np.sin(2 * np.pi * along / period)
    image = to_bytes(noisy(truth, sigma))
    assert psnr(denoise(image).image, truth) > psnr(image, truth) - 0.05


@pytest.mark.parametrize("gain", [np.uint16(257), np.float32(1), 1 / 255])
def test_faint_grain_is_spared_alike_at_every_depth(gain):
    image = to_bytes(noisy(GREY, 2.5))
    removed, expected = (np.std(denoise(at).image - 1.0 * at) for at in (image * gain, image))
    assert removed / gain == pytest.approx(expected, rel=0.1) and expected < 1.5


def test_strength_goes_from_nothing_to_smoother_than_the_default():
    image = noisy(GREY, 12)
    removed = [np.std(denoise(image, strength=at).image - image) for at in (0, 0.5, 1, 1.6)]
    assert removed[0] == 0 and removed == sorted(removed)
    assert removed[1] == pytest.approx(removed[2] / 2, rel=0.01)


def test_an_empty_colour_stays_empty():
    image = to_bytes(noisy(COLOUR, 12)) * np.array([1, 1, 0], np.uint8)
    result = denoise(image).image
    assert not result[..., 2].any() and psnr(result[..., :2], COLOUR[..., :2]) > 33


@needs_data
@pytest.mark.parametrize(
    ("name", "floor"), [("cc", 37.2), ("polyu", 38.4), ("sidd", 34.8), ("fmd", 38.3)]
)
@pytest.mark.whole_set
def test_the_floors_on_real_noise(name, floor):
    assert mean_psnr(benchmark.pairs_of(name)) >= floor


@needs_data
@pytest.mark.whole_set
def test_the_floors_on_set12():
    pairs = benchmark.with_noise(benchmark.set12(), 20)
    assert mean_psnr(pairs) >= 31.1
    assert min(benchmark.psnr(denoise(at).image, at) for _, at in pairs) >= 42
    assert mean_psnr(pairs[:3], 20, "clustered") >= mean_psnr(pairs[:3], 20, "ksvd")


@needs_data
def test_photon_noise_in_bright_cells_is_halved():
    image = read_image(benchmark.FOLDER.parent / "failing/photon-noise/input/cells.png").pixels
    smooth = ndimage.median_filter(image, 7)
    cells = ndimage.binary_erosion(smooth > smooth.max() / 2, iterations=4)
    before, after = (
        np.diff(at.astype(float))[cells[:, 1:]].std() for at in (image, denoise(image).image)
    )
    assert after < before / 2
