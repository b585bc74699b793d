from itertools import chain

import cv2
import numpy as np
import pytest
from skimage import data

from benchmarks import pages
from sparsegui.analysis.digits.page.region import Region
from sparsegui.analysis.digits.settings import PageSettings
from sparsegui.analysis.digits.table.editing import typed
from sparsegui.progress import silent
from sparsegui.saved.kinds import bundled_digit_model
from sparsegui.workflows.digits.choices import PageChoices
from sparsegui.workflows.digits.pages import read_pixels
from tests.handwriting import on_paper, written

LINES = ["0123456789", "9081 7263", "55 001"]
INK, BOXES = written(LINES, seed=30)


def read(pixels, region=None, model=None, **settings):
    return read_pixels(pixels, PageChoices(model, PageSettings(**settings), region), "a", silent)


def digits_of(reading):
    return [digit for _, cell in reading.cells() for digit in cell.digits]


def ruled(rows=slice(0), columns=slice(0), darkness=1.0, ink=INK):
    lines = np.zeros_like(ink)
    lines[rows] = lines[:, columns] = darkness
    return np.maximum(ink, lines)


def boxed(inset):
    ink = written(LINES, pitch=50, seed=30)[0]
    for row, line in enumerate(LINES):
        lefts = 40 + np.cumsum([0] + [80 if sign == " " else 50 for sign in line])
        for left in [left for left, sign in zip(lefts, line, strict=False) if sign != " "]:
            cv2.rectangle(ink, (left + inset, 80 * row + 32), (left + 50 - inset, 80 * row + 86), 1)
    return ink


def specked():
    specks = np.random.default_rng(0).random(INK.shape) < 4e-4
    return np.maximum(INK, cv2.dilate(specks.astype(float), np.ones((3, 3))))


PAGES = {
    "plain": lambda: on_paper(INK),
    "bright ink": lambda: 255 - on_paper(INK),
    "turned under uneven light": lambda: on_paper(INK, -14, 0.6),
    "dim": lambda: on_paper(INK, 0, 0.7, 2, 90, 0.5),
    "half in shadow": lambda: on_paper(INK) // (1 + (np.arange(560) > 300)).astype(np.uint8),
    "on a dark desk": lambda: np.pad(on_paper(INK), 60, constant_values=50),
    "a slip on a dark desk": lambda: np.pad(on_paper(INK), 1100, constant_values=50),
    "with a pale line": lambda: on_paper(
        INK * np.where(np.arange(280) // 90 == 1, 0.2, 1)[:, None]
    ),
    "under a narrow shadow": lambda: (
        on_paper(INK) // (1 + (abs(np.arange(560) - 150) < 25)).astype(np.uint8)
    ),
    "large": lambda: on_paper(cv2.resize(INK, None, fx=4, fy=4)),
    "16 pixels high": lambda: on_paper(written(LINES, 6, 16, seed=30)[0]),
    "16-bit": lambda: on_paper(INK) * np.uint16(16),
    "on nothing": lambda: np.dstack([0 * INK, 255 * INK]).astype(np.uint8),
    "ruled": lambda: on_paper(ruled(np.s_[77::80]), 3),
    "struck through": lambda: on_paper(ruled(np.s_[60::80]), 3),
    "squared": lambda: on_paper(ruled(np.s_[::20], np.s_[::20], 0.35), 2),
    "in a comb": lambda: on_paper(boxed(0), -2),
    "in boxes": lambda: on_paper(boxed(2), -2),
}


@pytest.mark.parametrize("name", PAGES)
def test_a_page_is_read(name):
    assert [line.replace(" ", "") for line in read(PAGES[name]()).text()] == [
        line.replace(" ", "") for line in LINES
    ]


@pytest.mark.parametrize("ink", [specked(), INK * ((np.arange(280) % 80 - 58) // 3 != 0)[:, None]])
def test_specks_like_points_and_wiped_strokes_lose_no_number_and_leave_none_wrong_unflagged(ink):
    cells, numbers = [*chain(*read(on_paper(ink)).lines())], " ".join(LINES).split()
    assert all(at.text == it or at.flagged for at, it in zip(cells, numbers, strict=True))
    assert sum(at.text.replace(".", "") in numbers for at in cells) >= 4


def test_spaces_and_boxes_are_where_they_were_written():
    reading = read(on_paper(INK))
    assert reading.text() == LINES
    assert np.abs([each.box for each in digits_of(reading)] - np.array(BOXES)).max() <= 7


def test_close_lines_and_far_columns_stay_apart():
    rows = [written([line])[0][36:84] for line in ("2038", "5689", "3402")]
    assert read(on_paper(np.pad(np.vstack(rows), 30))).text() == ["2038", "5689", "3402"]
    assert read(on_paper(written(["735"], gap=130)[0])).text() == ["7 3 5"]


@pytest.mark.parametrize("teeth", [20, 36])
def test_the_teeth_of_a_comb_are_no_ones(teeth):
    ink = written(["4072"], pitch=56)[0]
    ink[84:86, 40:266] = ink[84 - teeth : 84, 40:266:56] = ink[84 - teeth : 84, 41:266:56] = 1
    assert read(on_paper(ink)).text() == ["4072"]


def test_points_commas_signs_and_slashes_are_kept_unless_they_are_unwanted():
    lines = ["12.50", "-3.75", "+1,6", ".75", "2026-03", "28/05/39", "1.250,75"]
    page = on_paper(written(lines, seed=2)[0])
    assert read(page).text() == lines
    bare = ["1250", "375", "16", "75", "202603", "28/05/39", "125075"]
    assert read(page, separators=False).text() == bare


def test_touching_digits_are_split():
    ink = written(["2000", "3865"], gap=-4)[0]
    assert cv2.connectedComponents((ink > 0.3).astype(np.uint8))[0] - 1 < 6
    assert read(on_paper(ink)).text() == ["2000", "3865"]


@pytest.mark.parametrize("value", "147")
def test_a_lone_small_digit_in_a_corner(value):
    assert read(on_paper(np.pad(written([value], height=20)[0], ((0, 600), (0, 500))))).text() == [
        value
    ]


def test_a_picture_that_one_digit_fills():
    model = bundled_digit_model()
    glyphs = [model.glyphs[model.labels == value][0] for value in range(10)]
    assert [read(each).text() for each in glyphs] == [[each] for each in "0123456789"]


def test_a_region_holds_at_another_resolution_and_boxes_stay_the_page_s():
    page, region = (
        on_paper(cv2.resize(INK, None, fx=2, fy=2)),
        Region((20, 105, 520, 70), INK.shape),
    )
    reading = read(page, region)
    assert reading.text() == LINES[1:2]
    assert np.abs(digits_of(reading)[0].box - 2 * np.array(BOXES[10])).max() <= 12


EMPTY = {
    "blank": lambda: np.full((200, 300), 255, np.uint8),
    "grainy and shaded": lambda: on_paper(0 * INK, shade=0.6, noise=15),
    "ruled": lambda: on_paper(ruled(np.s_[::40], np.s_[60::900], ink=0 * INK), 4),
    "one pixel high": lambda: on_paper(INK)[60:61],
    **{name: getattr(data, name) for name in ("chelsea", "coffee", "rocket", "brick", "page")},
}


@pytest.mark.parametrize("name", EMPTY)
def test_no_digits_are_invented(name):
    assert read(EMPTY[name]()).text() == []


def test_typing_a_cell_teaches_its_digits_and_the_lesson_is_used():
    page = on_paper(written(["407", "356"])[0])
    reading = typed(read(page), {(0, 0, 0): "907", (0, 1, 0): "36"})
    glyphs, labels = map(np.array, zip(*reading.lessons(), strict=True))
    assert labels.tolist() == [9, 0, 7, 3, 6]
    again = read(page, model=bundled_digit_model().with_examples(glyphs, labels))
    assert again.text() == ["907", "356"] and again.open == [(0, 0, 0)]


@pytest.mark.whole_set
def test_the_real_photos_and_cheques(digit_sets):
    for path, reading in pages.read_all(expected := pages.photos()).items():
        assert reading.text() == expected[path]
    truths = pages.amounts()
    readings = pages.read_all(list(truths)[1::2])
    assert np.mean([pages.digits_of(at) == truths[path] for path, at in readings.items()]) >= 0.75
