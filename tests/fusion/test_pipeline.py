import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sparsegui import Cancelled, InputError, fuse
from sparsegui.analysis.fusion.settings import METHODS
from sparsegui.sparse.dictionary import Dictionary, bundled_dictionary
from tests.scenes import disc, focus_pair, focus_stack, grey, photograph, psnr, to_bytes

TRUTH = photograph()[:128, :160]
PAIR = focus_pair(TRUTH)
every_method = pytest.mark.parametrize("method", METHODS)


@every_method
@pytest.mark.parametrize("count", [2, 3])
def test_every_method_is_far_sharper_than_any_frame(method, count):
    frames = focus_stack(TRUTH, count)
    best_frame = max(psnr(frame, TRUTH) for frame in frames)
    assert psnr(fuse(frames, method=method).image, TRUTH) > best_frame + 5


@every_method
@pytest.mark.parametrize(
    ("dtype", "gain", "offset"),
    [
        ("u2", 257, 0),
        ("u2", 16, 0),
        ("i2", 8, -1000),
        ("f4", 1 / 255, 0),
        ("f8", 1e-9, 0),
        (">u2", 257, 0),
    ],
)
def test_depth_and_units_are_kept_and_change_nothing(method, dtype, gain, offset):
    fused = fuse(
        [(frame * float(gain) + offset).astype(dtype) for frame in PAIR], method=method
    ).image
    assert fused.dtype == np.dtype(dtype).newbyteorder("=")
    assert psnr((fused.astype(float) - offset) / gain, fuse(PAIR, method=method).image) > 46


def test_48_bit_colour_mixed_with_rgba_keeps_its_lowest_bits():
    truth = photograph("chelsea")
    fine = np.random.default_rng(0).integers(0, 256, truth.shape, np.uint16)
    first, second = (frame * np.uint16(256) + fine for frame in focus_pair(truth))
    fused = fuse([first, np.dstack([second, np.full(truth.shape[:2], 65535, np.uint16)])]).image
    np.testing.assert_array_equal(fused[:, :120], first[:, :120], strict=True)
    np.testing.assert_array_equal(fused[:, 200:], second[:, 200:], strict=True)


@pytest.mark.parametrize("gain", [257, 16])
def test_mixed_depths_give_the_deeper(gain):
    fused = fuse([PAIR[0], PAIR[1] * np.uint16(gain)]).image
    assert fused.dtype == np.uint16
    assert psnr(fused / gain, TRUTH) > 38


@every_method
def test_a_grey_frame_among_colour_ones_leaves_no_grey_patch(method):
    assert psnr(fuse([grey(PAIR[0]), PAIR[1]], method=method).image, TRUTH) > 31


def test_grey_stored_as_rgb_is_grey():
    assert fuse([np.dstack([grey(frame)] * 3) for frame in PAIR]).image.ndim == 2


@every_method
@pytest.mark.parametrize("mode", ["focus", "infrared"])
def test_transparent_pixels_do_not_contribute(method, mode):
    hole, results = np.s_[30:90, 20:70], []
    for seed in (0, 1):
        first = np.dstack([PAIR[0], np.full(TRUTH.shape[:2], 255, np.uint8)])
        first[hole] = np.random.default_rng(seed).integers(0, 256, (60, 50, 4)) * [1, 1, 1, 0]
        results.append(fuse([first, PAIR[1]], mode, method))
    np.testing.assert_array_equal(results[0].image, results[1].image)
    assert results[0].alpha is None
    assert psnr(results[0].image[hole], PAIR[1][hole]) > 35


def test_what_no_source_has_stays_transparent():
    pair = [frame / np.float32(255) for frame in PAIR]
    pair[0][:20], pair[1][:10] = np.nan, np.inf
    result = fuse(pair)
    assert np.isfinite(result.image).all()
    assert result.alpha[:, 0].tolist() == [0] * 10 + [1] * 118


@every_method
@given(
    st.integers(8, 70),
    st.integers(8, 70),
    st.sampled_from(["auto", "focus", "infrared", "medical"]),
    st.sampled_from([0, 0.1, 1]),
)
def test_an_image_of_any_size_fused_with_itself_is_itself(method, height, width, mode, contrast):
    image = (grey(TRUTH)[:height, :width] * contrast).astype(np.uint8)
    fused = fuse([image, image], mode, method, align=method == "best").image  # all align alike
    assert fused.shape == image.shape
    assert psnr(fused, image) > 38


@every_method
def test_threads_do_not_change_the_result(method, monkeypatch):
    results = []
    for threads in "14":
        monkeypatch.setenv("SPARSEGUI_THREADS", threads)
        results.append(fuse([frame / np.float32(255) for frame in PAIR], method=method).image)
    np.testing.assert_array_equal(*results)


@every_method
def test_progress_rises_and_can_cancel_at_any_report(method):
    reports = []
    fuse(PAIR, method=method, progress=lambda fraction, _: reports.append(fraction))
    assert reports == sorted(reports)
    assert 0 <= reports[0] < reports[-1] <= 1
    for limit in set(reports):

        def cancel(fraction, _, limit=limit):
            if fraction >= limit:
                raise Cancelled

        with pytest.raises(Cancelled):
            fuse(PAIR, method=method, progress=cancel)


@pytest.mark.parametrize(
    ("arrays", "settings", "message"),
    [
        ([TRUTH], {}, "two or more"),
        ([TRUTH, TRUTH[:5]], {}, "Image 2: an image must be at least 8"),
        ([TRUTH, np.zeros((9, 9, 7))], {}, "Image 2: .* is no image"),
        ([TRUTH, np.full((9, 9), np.nan)], {}, "Image 2: every pixel is transparent"),
        (PAIR, {"method": "magic"}, "“Method” must be one of best, block-sparse"),
        (PAIR, {"max_atoms": 300}, "“Atoms allowed” must be a whole number from 1 to 64"),
    ],
)
def test_bad_input_is_refused_with_the_cause(arrays, settings, message):
    with pytest.raises(InputError, match=message):
        fuse(arrays, **settings)


@pytest.mark.parametrize("dimming", [1, 4])
def test_mixed_depths_keep_their_brightness_however_dark(dimming):
    first, second = (frame // dimming for frame in PAIR)
    assert psnr(fuse([first, second * np.uint16(257)]).image / 257, TRUTH // dimming) > 42


def test_a_cut_out_frame_is_still_a_focus_frame():
    first, second = focus_pair(photograph())
    result = fuse([np.dstack([first, to_bytes(255 * disc(first.shape, 120, 128, 70))]), second])
    assert (result.mode, result.image.shape) == ("focus", second.shape)


@pytest.mark.parametrize("method", ["best", "block-sparse", "sparse"])
def test_a_chosen_dictionary_is_the_one_that_codes(method):
    few = Dictionary(bundled_dictionary("dct").atoms[1:20])
    chosen, usual = (fuse(PAIR, method=method, dictionary=each).image for each in (few, None))
    assert 20 < psnr(chosen, TRUTH) != psnr(usual, TRUTH)
    with pytest.raises(InputError, match="8×8 atoms"):
        fuse(PAIR, dictionary=Dictionary(np.eye(36)))
