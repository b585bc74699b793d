import numpy as np
import pytest

from sparsegui import fuse
from sparsegui.analysis.fusion import focus_scale
from sparsegui.imaging import strips
from sparsegui.imaging.filters import enlarge
from tests.scenes import focus_pair, photograph, psnr


@pytest.mark.parametrize("factor", [1, 2, 3, 4])
def test_enlarged_rows_are_those_of_the_whole(factor):
    cells = np.random.default_rng(0).random((20, 9), np.float32)
    whole = enlarge(cells, factor, (20 * factor, 9 * factor))
    for rows in (slice(0, 5), slice(5, 13), slice(13, len(whole))):
        assert np.allclose(strips.enlarged_rows(cells, factor, rows, 9 * factor), whole[rows], 1e-4)


@pytest.mark.parametrize("most_pixels", [10**7, 30_000])
@pytest.mark.parametrize(
    ("mode", "method"), [("focus", "best"), ("infrared", "best"), ("focus", "dwt")]
)
def test_strips_leave_no_seam(mode, method, most_pixels, monkeypatch):
    monkeypatch.setattr(focus_scale, "MAX_WORKING_PIXELS", most_pixels)
    pair, results = [frame[:251, :317] * np.uint16(257) for frame in focus_pair(photograph())], []
    for rows in (10_000, 16):
        monkeypatch.setattr(strips, "STRIP_ROWS", rows)
        results.append(fuse(pair, mode, method).image.astype(int))
    assert np.abs(results[0] - results[1]).max() < 257 / 4


@pytest.mark.parametrize(("sigma", "cell"), [(1.5, 1), (12, 2)])
def test_only_wide_blur_is_judged_at_half_size_and_loses_little_by_it(sigma, cell, monkeypatch):
    truth = np.tile(photograph(), (3, 2, 1))
    pair = focus_pair(truth, sigma)
    at_full_size = fuse(pair, "focus")
    monkeypatch.setattr(focus_scale, "LARGE_PIXELS", 400_000)
    result = fuse(pair, "focus")
    assert (at_full_size.cell, result.cell) == (1, cell)
    assert psnr(result.image, truth) > max(psnr(at_full_size.image, truth) - 2, 45)
