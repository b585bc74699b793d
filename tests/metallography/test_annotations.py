from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest
from skimage.draw import polygon2mask

from benchmarks.drawn_annotations import BLACK, RED, SHAPES, WHITE, YELLOW, annotated, resaved
from sparsegui import InputError, read_image
from sparsegui.analysis.metallography.adjustment import Adjustment, Polygon
from sparsegui.analysis.metallography.mapping.work import PhaseWork
from sparsegui.analysis.metallography.micrograph import prepare_micrograph
from sparsegui.imaging.image import Image
from sparsegui.saved import kinds
from tests.micrographs import discs, micrograph, photographed, saved, texture, with_bar

PICTURE = photographed(discs(25, (300, 400)))
STYLES = [(BLACK, WHITE), (WHITE, BLACK), (WHITE, None), (BLACK, None), (RED, None), (YELLOW, None)]
TRIANGLE = Polygon(((20.3, 30.1), (350.2, 80.4), (120.6, 280.7)), True)
SQUARE = Polygon(((100, 100), (150, 100), (150, 150), (100, 150)), False)


def adjusted(pixels, **adjustment):
    return prepare_micrograph(Image(pixels), "a", Adjustment(**adjustment))


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(("ink", "ground"), STYLES)
def test_a_bar_or_label_is_left_out_and_the_bar_measured(shape, ink, ground):
    text = "50 um" if shape else "500x Nital"
    picture, drawn, length = annotated(PICTURE, (255, 240), shape, ink, ground, text)
    found = micrograph(picture)
    assert not found.present[drawn].any() and found.present.mean() > 0.9
    assert 40 < found.levels[drawn].min() < found.levels[drawn].max() < 200
    assert found.tints is None
    bar = found.annotations.bar
    assert bar.length == pytest.approx(length, abs=0.5) if shape else bar is None


@pytest.mark.parametrize("zoom", [0.8, 1.5])
@pytest.mark.parametrize("ground", [WHITE, None])
def test_a_bar_is_found_after_resizing_and_jpeg(zoom, ground):
    picture, _, length = annotated(PICTURE, (20, 15), "beam", BLACK, ground)
    bar = micrograph(resaved(picture, zoom, 80)).annotations.bar
    assert bar.length == pytest.approx(length * zoom, abs=1)
    assert bar.start[0] == pytest.approx(21 * zoom, abs=1)


def test_a_frame_around_a_bar_is_not_taken_for_it():
    picture = annotated(PICTURE, (250, 235), "solid", BLACK)[0].copy()
    cv2.rectangle(picture, (236, 225), (384, 287), BLACK, 2)
    assert micrograph(picture).annotations.bar.length == pytest.approx(120, abs=0.5)


def test_a_boxed_bar_may_stand_upright():
    picture, _, length = annotated(PICTURE, (255, 240), "beam", BLACK, WHITE)
    bar = micrograph(np.rot90(picture).copy()).annotations.bar
    assert bar.start[0] == bar.end[0] and bar.length == pytest.approx(length, abs=0.5)


def test_the_bar_is_offered_though_it_is_kept_or_cropped_away():
    picture = annotated(PICTURE, (255, 240), "solid", BLACK, WHITE)[0]
    kept, cut = adjusted(picture, keep_annotations=True), adjusted(picture, crop=(9, 9, 200, 200))
    assert np.array_equal(kept.levels.round(), picture[..., 0])
    for found in (kept, cut):
        assert found.present is None and not found.annotations.boxes
        assert found.annotations.bar.start[0] == pytest.approx(255, abs=0.5)


def test_a_scale_of_ticks_alone_is_found_in_a_data_bar():
    picture = with_bar(PICTURE)
    picture[306:312, 240:361:12] = 255
    found = micrograph(picture)
    assert found.annotations.bar.length == 120 and found.present is None


def test_straight_structure_is_no_annotation():
    stringers, mask = np.full((300, 400), 200.0), np.zeros((300, 400), np.uint8)
    for row in (20, 45, 270):
        cv2.ellipse(stringers, (120, row), (70, 2), 0, 0, 360, 70, -1)
        for column in range(240, 380, 14):
            cv2.circle(stringers, (column, row), 4, 10, -1)
    stringers = cv2.GaussianBlur(stringers, (0, 0), 0.8) + PICTURE % 5
    mask[260:270, 30:150] = mask[20:60, 300:380] = 255
    mask[30:40, 320:330] = 0
    lamellae = (texture("stripes", 1, (300, 400)) * 3.0 - 256).clip(0, 255)
    for pixels in (stringers, mask, 255 - mask, lamellae, PICTURE):
        found = micrograph(pixels.astype(np.uint8)).annotations
        assert not found.boxes and not found.bar


@pytest.mark.parametrize(
    ("name", "microns", "size"),
    [
        ("instrument/FEI-Helios-Ebeam-8bits.tif", 500, 3.3724),
        ("instrument/test_tiff_Zeiss_SEM_1k.tif", 200, 2.615),
        ("uhcs/network/micrograph8.tif", 100, 0.97087),
    ],
)
def test_a_data_bar_s_scale_agrees_with_the_instrument(metal, name, microns, size):
    bar = prepare_micrograph(read_image(metal / name), name).annotations.bar
    assert bar.length == pytest.approx(microns / size, abs=1.05)


def test_only_included_regions_count_less_the_excluded_ones():
    expected = polygon2mask(PICTURE.shape, np.array(TRIANGLE.points)[:, ::-1] - 0.5)
    expected[100:150, 100:150] = False
    found = adjusted(PICTURE, regions=(SQUARE, TRIANGLE), crop=(40, 50, 300, 200))
    assert np.array_equal(found.present, expected[found.window])
    assert np.count_nonzero(~adjusted(PICTURE, regions=(SQUARE,)).present) == 2500


def test_regions_that_leave_nothing_are_refused():
    with pytest.raises(InputError, match="leave too little"):
        adjusted(PICTURE, regions=(SQUARE, replace(SQUARE, included=True)))


def test_a_saved_model_keeps_its_regions(tmp_path: Path):
    key = saved(tmp_path / "a.png", PICTURE), 0
    adjustment = Adjustment(regions=(TRIANGLE, SQUARE), keep_annotations=True)
    kinds.PHASE_MODEL.save(tmp_path / "a.sgmodel", PhaseWork(adjustments={key: adjustment}))
    assert {*kinds.PHASE_MODEL.load(tmp_path / "a.sgmodel").adjustments.values()} == {adjustment}
