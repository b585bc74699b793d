import cv2
import numpy as np
import pytest

from sparsegui import InputError
from sparsegui.analysis.metallography.adjustment import Adjustment, microns_in
from sparsegui.analysis.metallography.micrograph import prepare_micrograph
from sparsegui.descriptors.gabor import gabor
from sparsegui.imaging.image import Image
from tests.micrographs import GREYS, discs, micrograph, photographed, with_bar

PICTURE = photographed(discs())
DRAWING = GREYS[discs()].astype(np.uint8)


def as_jpeg(pixels):
    return cv2.imdecode(cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, 80])[1], 0)


@pytest.mark.parametrize("ground", [0, 255])
@pytest.mark.parametrize("stored", [np.asarray, as_jpeg, lambda each: each.astype(np.uint16) * 257])
@pytest.mark.parametrize("picture", [PICTURE, DRAWING])
def test_a_data_bar_is_left_out(picture, stored, ground):
    assert micrograph(stored(with_bar(picture, ground=ground))).crop == (0, 0, 260, 200)


@pytest.mark.parametrize("ground", [0, 255])
def test_a_data_bar_at_the_top_is_left_out_too(ground):
    topped = np.roll(with_bar(PICTURE, ground=ground), 30, axis=0)
    assert micrograph(as_jpeg(topped)).crop == (0, 30, 260, 200)
    assert micrograph(with_bar(topped)).crop == (0, 30, 260, 200)


def test_a_float_picture_s_own_darkest_and_brightest_values_are_data():
    for pixels in (PICTURE.clip(60, 170) * 100.0, (DRAWING > 99) * 5000.0, PICTURE - 2000.0):
        assert micrograph(pixels).present is None


def test_a_white_bar_is_found_under_a_nearly_white_picture():
    assert micrograph(with_bar(PICTURE // 3 + 186, ground=255)).crop[3] == 200


def test_nothing_is_cut_from_a_picture_without_one():
    grid = np.where((np.indices((200, 260)) % 20 < 3).any(axis=0), 20, 220).astype(np.uint8)
    layered, mounted = DRAWING.copy(), PICTURE.copy()
    layered[170:] = 0
    mounted[170:] = np.random.default_rng(0).normal(25, 5, (30, 260)).clip(0)
    burnt = np.vstack([PICTURE[:170], np.full((30, 260), 255, np.uint8)])
    layered[180:185, 50:55] = 200
    for pixels in (PICTURE, DRAWING, grid, 255 - grid, layered, mounted, burnt):
        assert micrograph(pixels).crop == (0, 0, 260, 200)


def test_the_user_s_crop_and_size_go_first():
    found = prepare_micrograph(Image(with_bar(PICTURE)), "a", Adjustment((10, 20, 999, 100), 0.3))
    assert (found.crop, found.pixel_size) == ((10, 20, 250, 100), (0.3, 0.3))
    assert np.array_equal(found.levels, PICTURE[20:120, 10:])
    with pytest.raises(InputError, match="too few"):
        prepare_micrograph(Image(PICTURE), "a", Adjustment((250, 0, 100, 100)))


@pytest.mark.parametrize("direction", range(8))
def test_a_gabor_filter_answers_to_its_own_wave(direction):
    rows, columns = np.indices((96, 100))
    angle = direction * np.pi / 8
    wave = np.cos((columns * np.cos(angle) + rows * np.sin(angle)) * 2 * np.pi / 6)
    responses = gabor((50 + wave).astype(np.float32), 6)
    assert np.abs(responses[:, 48, 48]).argmax() == direction
    assert np.allclose(
        2 * responses[direction].real[20:-20, 20:-20], wave[20:-20, 20:-20], atol=0.02
    )
    assert np.allclose(
        gabor((50 + wave).astype(np.float32), 6, 4), responses[:, ::4, ::4], atol=1e-4
    )


def test_lengths_are_read_as_people_write_them():
    assert [*map(microns_in, ["20", "0,5 µm", "500nm", " 0.2 MM ", "1e-2"])] == [
        20,
        0.5,
        0.5,
        200,
        0.01,
    ]
    for text in ("", "0", "-3", "ten", "3 kg", "1,000"):
        with pytest.raises(InputError):
            microns_in(text)
