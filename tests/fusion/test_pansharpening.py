"""The method, against planted truths."""

import numpy as np
import pytest

from benchmarks.pansharpening import bicubic, scores
from sparsegui import InputError, fuse, read_image
from sparsegui.analysis.fusion.pansharpening.sharpening import Sharpening
from sparsegui.analysis.fusion.pansharpening.spots import inspect_spot
from tests.landscapes import scene, seen

PAN, BANDS, TRUTH = scene(128)


def sharpen(pan=PAN, bands=BANDS, **more):
    return fuse([pan, bands], "pansharpen", **more)


def error(result, truth=TRUTH):
    return np.sqrt(np.mean((result.astype(float) - truth) ** 2))


@pytest.mark.parametrize(("name", "most"), [("worldview2", 4.9), ("village", 2.2)])
def test_the_public_sets_reach_their_scores(public_sets, name, most):
    folder = public_sets / "pan" / name
    pan, bands, truth = (read_image(folder / f"{at}.tif").values for at in ("pan", "ms", "truth"))
    ergas, sam = scores(truth, sharpen(pan, bands).image)
    assert ergas < most
    assert sam < scores(truth, bicubic(bands, truth.shape))[1]


@pytest.mark.parametrize(("ratio", "gain", "count"), [(2, 0.45, 3), (2.5, 0.3, 8), (5, 0.2, 4)])
def test_bands_come_near_the_truth_and_reduce_to_what_was_recorded(ratio, gain, count):
    pan, bands, truth = scene(120, count, ratio, gain, seed=1)
    result = sharpen(pan, bands).image
    assert result.dtype == bands.dtype
    assert error(result, truth) < 0.65 * error(bicubic(bands, truth.shape), truth)
    assert error(seen(result, ratio, gain), bands) < 0.02 * bands.mean()
    assert result.mean((0, 1)) == pytest.approx(bands.mean((0, 1)), rel=0.003)


@pytest.mark.parametrize("shift", [(1.3, -0.6), (-6, 4)])
def test_a_displaced_pan_band_is_measured_and_moved_onto_the_bands(shift):
    result = sharpen(scene(128, shift=shift)[0])
    optics = result.sharpening.calibration.views.optics
    assert optics.shift[::-1] == pytest.approx(np.negative(shift), abs=0.1)
    assert optics.blur == pytest.approx(0.48, abs=0.03)
    inner = np.s_[8:-8, 8:-8]
    assert error(result.image[inner], TRUTH[inner]) < 1.05 * error(
        sharpen().image[inner], TRUTH[inner]
    )


def test_tiles_and_threads_leave_no_trace(monkeypatch):
    pan, bands = scene(128, shift=(1, 1), pan_gain=0.1)[0].astype("f4"), BANDS.astype("f4")
    pan[30:70, 50:90], bands[20:, :9, 1] = np.nan, np.nan
    whole = sharpen(pan, bands).image
    monkeypatch.setattr(Sharpening, "tile", 16)
    tiled = sharpen(pan, bands).image
    np.testing.assert_allclose(tiled, whole, atol=0.02)
    monkeypatch.setenv("SPARSEGUI_THREADS", "1")
    np.testing.assert_array_equal(sharpen(pan, bands).image, tiled)


def test_an_undeclared_black_collar_stays_black_and_darkens_nothing():
    pan, bands = PAN.copy(), BANDS.copy()
    pan[:, :40], bands[:, :10] = 0, 0
    result, rim = sharpen(pan, bands).image, np.s_[:, 40:46]
    assert not result[:, :40].any()
    assert error(result[rim], TRUTH[rim]) < 1.25 * error(sharpen().image[rim], TRUTH[rim])


def test_a_glint_that_only_the_pan_band_saw_gets_no_black_halo():
    pan = PAN.copy()
    pan[60:63, 60:66] = 3000
    near = np.s_[56:67, 56:70]
    assert (sharpen(pan).image[near] / TRUTH[near]).min() > 0.4


def test_negative_values_and_a_band_that_runs_against_the_pan_band_are_kept():
    bands, truth = (at * [1e-3, -1e-3, 1e-3, 1e-3] - [0, 0, 0.4, 0] for at in (BANDS, TRUTH))
    result, plain = sharpen(PAN, bands).image, bicubic(bands, truth.shape)
    for band in (1, 2):
        assert error(result[..., band], truth[..., band]) < 0.5 * error(
            plain[..., band], truth[..., band]
        )


def test_the_evidence_adds_up_to_the_result():
    result = sharpen()
    spot = inspect_spot(result.sharpening, 61, 42)
    assert spot.cell == (60, 40, 4)
    assert [band.recorded for band in spot.bands] == BANDS[10, 15].tolist()
    added = [band.enlarged + band.gain * spot.detail for band in spot.bands]
    assert added == pytest.approx(result.image[42, 61], abs=0.51)
    assert [band.reduced for band in spot.bands] == pytest.approx(BANDS[10, 15], rel=0.03)


@pytest.mark.parametrize(
    ("pan", "bands", "more", "words"),
    [
        (PAN[::-1], BANDS, {}, "different things"),
        (PAN, TRUTH, {}, "about one size"),
        (TRUTH, BANDS, {}, "must have one"),
        (PAN[:, :90], BANDS, {}, "differ in shape"),
        (PAN[:16, :16], BANDS[:4, :4], {}, "share too little"),
        (PAN * np.nan, BANDS, {}, "too little data"),
        (PAN, BANDS, {"points": [((0, 0), (0, 0))] * 2}, "clear the alignment points"),
    ],
)
def test_what_cannot_be_sharpened_is_refused_with_the_reason(pan, bands, more, words):
    with pytest.raises(InputError, match=words):
        sharpen(pan, bands, **more)
