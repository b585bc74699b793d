"""Tables are put together here from digits whose values are known."""

from functools import partial
from itertools import groupby, product

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from skimage import data

from benchmarks import tables
from sparsegui import read_image, read_table
from sparsegui.analysis.digits.page.line_reader import likely_texts
from sparsegui.analysis.digits.page.outputs import ALPHABET
from sparsegui.analysis.digits.table.formats import in_column
from sparsegui.analysis.digits.table.totals import sums_in
from sparsegui.progress import silent
from sparsegui.workflows.digits.choices import PageChoices
from sparsegui.workflows.digits.pages import read_pixels
from tests.handwriting import askew, on_paper, tabled

ROWS = [
    ["007", "12.50", "-3.85"],
    ["215", "", "4.60"],
    ["938", "70.46", "-8.21"],
    ["460", "35.98", ""],
]


PAGES = {
    "ruled": lambda: on_paper(tabled(ROWS)),
    "ruled down": lambda: on_paper(tabled(ROWS, across=False), 12, 0.5),
    "not ruled": lambda: on_paper(tabled(ROWS, across=False, down=False)),
    "bright ink": lambda: 255 - on_paper(tabled(ROWS)),
    "large": lambda: on_paper(cv2.resize(tabled(ROWS), None, fx=3, fy=3)),
    "in perspective": lambda: askew(on_paper(tabled(ROWS))),
    **{f"turned {at}": lambda at=at: np.rot90(on_paper(tabled(ROWS)), at) for at in (1, 2, 3)},
}


@pytest.mark.parametrize("name", PAGES)
def test_a_table_comes_back_in_its_shape(name):
    assert [each.texts for each in read_table(PAGES[name]())] == [ROWS]


def test_the_perspective_is_taken_out():
    seen = askew(on_paper(tabled(ROWS)))
    upright = read_pixels(seen, PageChoices(), "a", silent).to_upright
    sheet = cv2.warpPerspective(seen, upright, (2000, 2000)) > 120
    _, _, width, height = cv2.boundingRect(sheet.view(np.uint8))
    assert cv2.contourArea(cv2.convexHull(np.argwhere(sheet))) > 0.97 * width * height


def test_empty_ruled_rows_and_columns_keep_their_place():
    rows = [["12", "", "35"], ["", "", ""], ["", "", ""], ["46", "", "98"], ["20", "", "53"]]
    assert [each.texts for each in read_table(on_paper(tabled(rows), 2))] == [rows]


def test_printed_words_are_no_numbers_and_a_cell_knows_its_place():
    ink = np.pad(tabled(ROWS), ((0, 0), (200, 0)))
    labels = np.zeros(ink.shape, np.uint8)
    for row, word in enumerate(["Oslo", "Lille", "Bilbao", "Soest"]):
        cv2.putText(labels, word, (40, 95 + 80 * row), cv2.FONT_HERSHEY_SIMPLEX, 1.1, 255, 2)
    (grid,) = read_table(on_paper(ink + labels / 255))
    assert grid.texts == [["", *row] for row in ROWS]
    left, top, width, height = grid.rows[2][2].box
    assert 480 < left < left + width < 720 and 195 < top < top + height < 285


@pytest.mark.parametrize("name", ["chelsea", "rocket", "brick", "page"])
def test_no_sure_numbers_are_invented(name):
    cells = [
        cell for each in read_table(getattr(data, name)()) for row in each.rows for cell in row
    ]
    assert not [each for each in cells if any(map(str.isdigit, each.text)) and not each.flagged]


@pytest.mark.parametrize("shape", [(1, 1), (3, 500), (200, 300)])
def test_a_blank_has_no_table(shape):
    assert read_table(np.full(shape, 200, np.uint8)) == []


@given(st.lists(st.floats(0.05, 1), min_size=6, max_size=6))
def test_the_search_gives_each_text_the_sum_of_its_paths(odds):
    frames, wanted = np.zeros((3, len(ALPHABET))), {}
    frames[:, :2] = np.reshape(odds, (3, 2)) / np.reshape(odds, (3, 2)).sum(axis=1, keepdims=True)
    for path in product((0, 1), repeat=3):
        text = "".join("0" for symbol, _ in groupby(path) if symbol)
        wanted[text] = wanted.get(text, 0) + frames[range(3), path].prod()
    assert likely_texts(frames)[0] == pytest.approx(wanted)


def test_a_column_restores_a_lost_point_but_leaves_a_plain_exception():
    cells = [{f"{at}.25": 1.0} for at in range(9)] + [{"189": 1.0}, {"7.5": 1.0}]
    *_, lost, other = in_column(cells)
    assert [next(iter(lost)), next(iter(other))] == ["1.89", "7.5"]
    assert lost["1.89"] < 0.95


@pytest.mark.parametrize(("usual", "other"), [".,", ",."])
def test_a_column_has_one_decimal_sign_unless_the_other_may_part_thousands(usual, other):
    cells = [{f"{at}{usual}25": 1.0} for at in range(9)]
    cells += [{f"1{other}73": 1.0}, {f"1{other}250": 1.0}]
    assert [next(iter(at)) for at in in_column(cells)[-2:]] == [f"1{usual}73", f"1{other}250"]
    assert next(iter(in_column(cells, "free")[-2])) == f"1{other}73"


def test_totals_are_noticed_only_where_they_fit_and_then_choose_between_readings():
    def line(*texts):
        return [each if isinstance(each, dict) else {each: 1.0} for each in texts]

    right = line("1901", "12.5", "30.2", "42.7")
    lines = [
        right,
        right,
        line("1903", "1.1", {"7.0": 0.8, "2.0": 0.2}, "3.1"),
        line("1", "2", "3", "9"),
    ]
    found = sums_in(lines)
    assert [each.agrees for each in found.values()] == [True, True, False, False]
    assert (found[2].mending, found[3].mending) == ((2, "2.0"), None)
    assert not sums_in([line("1", "2", "3"), line("4", "4", "5")])


def test_the_real_rainfall_sheet(digit_sets):
    counts = tables.counts_of(digit_sets / "tables" / "rainfall.jpg")
    assert counts["right"] >= 0.88 * counts["cells"]
    assert counts["silently_wrong"] <= 0.02 * counts["sure"]


def test_a_page_on_its_side_is_read_and_what_shows_through_is_not(digit_sets):
    sideways = read_image(digit_sets / "forms" / "plain" / "a4_0.png").pixels
    assert [at for each in read_table(sideways) for at in each.texts] == [["1247673"], ["8952481"]]
    blank = digit_sets.parent / "failing" / "show-through" / "input" / "page.png"
    assert read_table(read_image(blank).pixels) == []


def test_a_column_of_noughts_sixes_and_nines_is_turned_the_right_way_up(digit_sets):
    for path in sorted(tables.TABLES.glob("tally/*.jpg"))[:2]:
        for turns in (1, 2):
            assert tables.counts_of(path, partial(np.rot90, k=turns))["right"] >= 3


def test_long_tails_make_no_rows_and_numbers_that_meet_at_a_rule_are_parted(digit_sets):
    sheet = read_image(tables.TABLES / "rainfall.jpg").pixels
    assert len(read_table(sheet)[0].rows) <= 14
    (totals,) = read_table(sheet[1250:1370, 285:2035])[0].texts
    assert "27.48" in totals and "32.03" in totals


def test_a_number_that_the_edge_cuts_is_flagged_and_a_one_bit_array_is_read():
    page = on_paper(tabled(ROWS))
    rows = read_table(page[:, 95:])[0].rows
    assert all(row[0].flagged for row in rows) and not all(row[1].flagged for row in rows)
    assert read_table(page > 128)[0].texts == ROWS


def test_close_columns_stay_apart_where_their_rules_have_faded(digit_sets):
    def in_black_and_white(pixels):
        return np.atleast_3d(pixels).mean(axis=2) > 0.8 * np.median(pixels)

    for name in ("daily_1931", "weather_1862"):
        counts = tables.counts_of(tables.TABLES / f"{name}.jpg", in_black_and_white)
        assert counts["right"] > 0.8 * counts["cells"] and counts["silently_wrong"] < 4
