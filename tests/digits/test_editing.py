from hypothesis import given
from hypothesis import strategies as st

from sparsegui.analysis.digits.table import editing
from sparsegui.analysis.digits.table.checking import MISFIT, MISSHAPEN, settled
from sparsegui.analysis.digits.table.grid import Cell, Digit, Grid, shared_out
from sparsegui.analysis.digits.table.reading import Reading


def reading_of(*rows):
    """A cell is a text that was read for sure, or several with their probabilities."""

    def cell(texts):
        return Cell(guesses=tuple(texts.items()) if isinstance(texts, dict) else ((texts, 1.0),))

    cells = tuple(tuple(map(cell, row)) for row in rows)
    return Reading((settled(Grid(cells, ("auto",) * len(rows[0]))),))


def texts(reading):
    return reading.tables[0].texts


def test_rows_columns_and_cells_are_moved_added_and_removed():
    reading = reading_of("123", "456")
    assert texts(editing.reordered(reading, 0, [1, None, 0], [2, 0])) == [
        ["6", "4"],
        ["", ""],
        ["3", "1"],
    ]
    assert texts(editing.shifted(reading, [(0, 0, 0), (0, 0, 1)], 0, 1)) == [[*"312"], [*"456"]]
    assert editing.reordered(reading, 0, [], [0]).tables == ()


def test_a_set_format_puts_in_the_point_and_flags_what_cannot_have_it():
    reading = editing.formatted(reading_of(["125"], ["3.40"], ["7.5"]), 0, [0], "2")
    assert texts(reading) == [["1.25"], ["3.40"], ["7.5"]]
    assert [cell.doubt for _, cell in reading.cells()] == ["", "", MISSHAPEN]
    assert texts(editing.formatted(reading, 0, [0], "free"))[0] == ["125"]


def test_a_correction_that_makes_the_total_fit_clears_its_flag():
    reading = reading_of(
        ["11", "25", "30"], ["42", "17", "52"], ["20", "31", "14"], ["73", "73", "99"]
    )
    assert reading.open == [(0, 3, 2)] and reading[0, 3, 2].doubt == MISFIT
    assert not editing.typed(reading, {(0, 1, 2): "55"}).open


def test_a_field_fills_a_blank_or_makes_room_for_itself():
    reading, place = editing.with_field(Reading(), None, Cell("5"))
    reading, place = editing.with_field(reading, place, Cell("6"))
    reading = editing.reordered(reading, 0, [0, 1], [0, None])
    assert texts(editing.with_field(reading, (0, 0, 1), Cell("7"))[0]) == [["5", "7"], ["6", ""]]


@given(st.text("0123456789", min_size=1, max_size=8), st.text("0123456789.-a", max_size=8))
def test_every_typed_figure_belongs_to_one_digit_in_order(read, typed):
    shares = shared_out(typed, tuple(Digit(each, each, (0, 0, 1, 1)) for each in read))
    assert len(shares) == len(read) and "".join(shares) == "".join(filter(str.isdigit, typed))


def test_typing_that_spoils_a_total_flags_it_until_that_is_accepted():
    reading = editing.typed(reading_of(["4100"], ["6100"], ["10200"]), {(0, 2, 0): "10200"})
    assert (reading := editing.typed(reading, {(0, 0, 0): "4200"})).open == [(0, 2, 0)]
    assert not editing.typed(reading, {(0, 2, 0): "10200"}).open


def test_a_point_that_was_not_seen_is_always_flagged():
    reading = reading_of(*([f"{at}.5"] for at in range(1, 10) for _ in range(9)), ["30"])
    assert reading.open == [(0, 81, 0)]
