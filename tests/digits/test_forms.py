from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sparsegui.analysis.digits.form.rules import ruled
from sparsegui.analysis.digits.form.template import FormField, Template
from sparsegui.errors import InputError
from sparsegui.progress import silent
from sparsegui.saved import kinds
from sparsegui.workflows.digits.choices import PageChoices
from sparsegui.workflows.digits.exports import fields_of
from sparsegui.workflows.digits.pages import read_pixels
from tests.damage import ODD_ARRAYS, ODD_VALUES, Saved, outcome
from tests.handwriting import FIELDS, TABLE, askew, filled_form, on_paper, tabled

ROWS = [["12", "", "-3.85"], ["460", "7.5", "98"]]
MARKED = *(FormField(*each) for each in FIELDS.items()), FormField("Counts", TABLE, 2, 3)
TEMPLATE = Template(on_paper(filled_form("9999", "1.1", [["5", "5", "5"]] * 2)), MARKED)
INK = filled_form("0042", "12.50", ROWS)
PAGES = {
    "scanned": lambda: on_paper(INK),
    "large and upside down": lambda: np.rot90(on_paper(cv2.resize(INK, None, fx=3, fy=3)), 2),
    "photographed": lambda: askew(on_paper(INK, 20, 0.5)),
}


def read(pixels, template=TEMPLATE):
    return read_pixels(pixels, PageChoices(template=template), "a.png", silent)


@pytest.mark.parametrize("name", PAGES)
def test_a_form_is_laid_on_its_template_and_read(name):
    fields = {name: cell.text for name, cell in fields_of(read(PAGES[name]())).items()}
    table = {f"Counts r{y + 1} c{x + 1}": ROWS[y][x] for y, x in np.ndindex(2, 3)}
    assert fields == {"Batch": "0042", "Mass": "12.50", **table}


def test_bare_rules_with_a_narrow_column_are_read_either_way_up():
    blank = Template(on_paper(tabled([[""] * 3] * 2)))
    template = replace(blank, fields=(ruled(blank, FormField("a", (35, 35, 730, 170))),))
    rows = [["16", "804", "93"], ["27", "65", "319"]]
    assert read(np.rot90(on_paper(tabled(rows)), 2), template).tables[0].texts == rows
    narrow = Template(blank.picture[:, np.r_[:130, 280:800]])
    assert ruled(narrow, FormField("a", (35, 35, 580, 170))).columns == 3


def test_a_blank_form_has_blank_fields():
    reading = read(on_paper(filled_form(), 3))
    assert (reading.text(), reading.open) == ([], [])


@pytest.mark.parametrize("page", [on_paper(tabled(ROWS * 3)), on_paper(0 * INK, noise=40)])
def test_another_page_is_refused(page):
    with pytest.raises(InputError, match=r"a\.png: this does not look like the template"):
        read(page)


def test_a_field_that_the_picture_does_not_show_is_flagged():
    template = replace(TEMPLATE, fields=(*MARKED, FormField("Foot", (40, 510, 200, 48))))
    assert "does not show" in fields_of(read(on_paper(INK)[:515], template))["Foot"].doubt


def test_a_box_round_a_table_gets_its_rows_and_columns_but_a_comb_is_one_field():
    loose = ruled(TEMPLATE, FormField("a", (30, 320, 740, 180)))
    comb = np.full((100, 500), 230, np.uint8)
    comb[:, ::60] = 40
    assert (loose.rows, loose.columns) == (2, 3)
    assert not ruled(Template(comb), FormField("a", (0, 20, 480, 60))).is_table


def test_a_saved_template_keeps_its_fields_and_not_their_writing(tmp_path):
    kinds.TEMPLATE.save(path := tmp_path / "a.sgmodel", TEMPLATE)
    loaded = kinds.TEMPLATE.load(path)
    assert loaded.fields == MARKED and loaded.picture[120:180, 340:650].min() > 200
    assert read(on_paper(INK), loaded).text()[0] == "0042 12.50"


@given(st.data())
def test_a_damaged_template_is_refused_or_whole(tmp_path, data):
    def use(path):
        kinds.TEMPLATE.save(path, kinds.TEMPLATE.load(path))

    kinds.TEMPLATE.save(
        path := tmp_path / "a.sgmodel", Template(TEMPLATE.picture[:200], MARKED[:1])
    )
    saved = Saved(path)
    if data.draw(st.booleans()):
        saved.with_value(
            path, *(data.draw(st.sampled_from(at)) for at in (saved.places, ODD_VALUES))
        )
    else:
        saved.with_array(
            path, *(data.draw(st.sampled_from(at)) for at in (saved.arrays, [*ODD_ARRAYS]))
        )
    outcome(use, path)
