# ruff: noqa: F811 (the keyboard's fixtures are imported)
import csv

import numpy as np
import openpyxl
import pytest
from PySide6.QtCore import QPointF, Qt

from sparsegui.bundled import resource
from sparsegui.files.provenance_reader import read_provenance
from tests.gui.reach import assert_buttons_reachable
from tests.gui.test_keyboard import active, assert_works_by_keys, every_page, press  # noqa: F401

TITLES = ["id", "<b>width</b>", "mass", "noise", "site", "class"]


@pytest.fixture
def seeds(tmp_path):
    """Two kinds of 20, far apart. Seed 7 is filed as the other kind, and seed 3 has no mass."""
    random = np.random.default_rng(0)
    values = (random.normal(size=(40, 3)) + np.arange(40)[:, None] // 20 * [9, 9, 0]).round(5)
    rows = [
        [f"s{at}", *row, "=north" if at < 20 else "south", "pea" if at < 20 and at != 7 else "bean"]
        for at, row in enumerate(values.tolist())
    ]
    rows[3][2] = ""
    with (tmp_path / "seeds.csv").open("w", newline="") as stream:
        csv.writer(stream).writerows([TITLES, *rows])
    return values


@pytest.fixture
def tab(window, seeds, drop, settle, tmp_path):
    drop([tmp_path / "seeds.csv"])
    settle()
    return window.tab


def column(tab, title):
    table = tab.rows.table.table
    return [row[table.header.index(title)] for row in table.rows]


def test_rows_sort_by_keys_and_a_row_or_a_point_shows_its_evidence(
    tab, seeds, settle, qtbot, press
):
    tab.classify.train_button.click()
    settle()
    table, plot, headline = tab.rows.table, tab.rows.scatter.plot, tab.classify.pages.headline
    assert table.table.rows[0][:2] == ["s7", "pea"] and headline.text() == "s7: pea"
    table.setFocus()
    table.setCurrentIndex(table.model().index(0, table.table.header.index("mass")))
    press(Qt.Key.Key_Down, held=Qt.KeyboardModifier.ControlModifier)
    assert column(tab, "mass") == [*sorted(np.delete(seeds[:, 1], 3), reverse=True), None]
    assert headline.text().startswith(f"s{seeds[:, 1].argmax()}:")
    for box, title in ((tab.rows.scatter.across, TITLES[1]), (tab.rows.scatter.up, "noise")):
        box.setCurrentText(title)
        box.activated.emit(0)
    assert "&lt;b&gt;" in plot.plotItem.getAxis("bottom").labelText
    qtbot.wait(20)
    point = seeds[widest := seeds[:, 0].argmax(), ::2]
    place = plot.mapFromScene(plot.plotItem.vb.mapViewToScene(QPointF(*point)))
    qtbot.mouseClick(plot.viewport(), Qt.MouseButton.LeftButton, pos=place)
    assert headline.text() == f"s{widest}: bean"
    assert column(tab, "Sample")[table.currentIndex().row()] == f"s{widest}"
    assert np.ravel(plot.ring.getData()).tolist() == point.tolist()


def test_groups_are_suggested_profiled_and_exported(tab, seeds, settle, answer_save, tmp_path):
    tab.go_to(tab.cluster)
    tab.cluster.group_button.click()
    settle()
    assert tab.cluster.headline.text().startswith("The data suggest 2 groups.")
    assert column(tab, "Group") == ["0"] * 20 + ["1"] * 20
    answer_save(tmp_path / "p.xlsx")
    tab.cluster.profile_button.click()
    settle()
    sheet = openpyxl.load_workbook(tmp_path / "p.xlsx").active
    cells = {(row[0].value, row[2].value): row for row in sheet.iter_rows()}
    assert cells[1, "mass"][3].value == pytest.approx(np.median(seeds[20:, 1]))
    assert cells[0, "mass"][7].value == 1 and cells[0, "class"][6].value == "pea 95%; bean 5%"
    assert (cells[0, "site"][6].value, cells[0, "site"][6].data_type) == ("=north 100%", "s")
    assert read_provenance(tmp_path / "p.xlsx")["settings"]["suggested"]
    answer_save(tmp_path / "rows.xlsx")
    tab.rows.table.ask_and_export()
    settle()
    assert openpyxl.load_workbook(tmp_path / "rows.xlsx").active["E2"].data_type == "n"


def test_ticked_columns_count_and_a_project_keeps_them(tab, window, settle, tmp_path):
    ticks = tab.source.columns
    ticks.none_button.click()
    assert "at least one" in tab.status.message.text()
    assert not (tab.classify.train_button.isEnabled() or tab.cluster.group_button.isEnabled())
    for number in (0, 2):
        ticks.list.item(number).setCheckState(Qt.CheckState.Checked)
    settle()
    assert tab.classify.train_button.isEnabled() and tab.cluster.group_button.isEnabled()
    tab.rows.scatter.up.setCurrentIndex(0)
    tab.rows.scatter.up.activated.emit(0)
    window.projects.save(tmp_path / "a.sgproj")
    window.projects.open(tmp_path / "a.sgproj")
    settle()
    tab = window.tab
    assert tab.source.shown.samples.columns == (TITLES[1], "noise")
    assert tab.rows.scatter.up.currentText() == TITLES[1]
    tab.source.columns.all_button.click()
    settle()
    assert tab.rows.table.table.header == ["Sample", "class", *TITLES[1:5]]


def test_what_fails_to_open_leaves_the_collection_and_its_groups(tab, settle, tmp_path):
    tab.go_to(tab.cluster)
    tab.cluster.group_button.click()
    settle()
    found, paths = tab.cluster.found, tab.source.paths
    (tmp_path / "empty").mkdir()
    for name in ("bad.xlsx", "bad.mat", "bad.png"):
        (tmp_path / name).write_bytes(b"none of these")
    (tmp_path / "doubt.csv").write_text("a;b\n1.051;x\n2.051;y\n3.051;x\n")
    (tmp_path / "seeds.csv").unlink()
    for name in ("bad.xlsx", "bad.mat", "bad.png", "empty", "seeds.csv", "doubt.csv"):
        tab.open_files([tmp_path / name])
        settle()
        assert tab.status.message.text().endswith("seeds.csv stays open as it was."), name
        assert tab.cluster.found is found and tab.source.paths is paths
    tab.source.page.mark.setCurrentIndex(1)
    tab.source.page.mark.activated.emit(1)
    settle()
    assert column(tab, "a") == [1.051, 2.051, 3.051] and tab.cluster.found is None


def test_search_keeps_its_collection_too_and_a_cancel_changes_nothing(tab, settle, tmp_path):
    paths, rods = tab.source.paths, resource("samples", "particles", "rods")
    tab.open_files([rods])
    tab.status.cancel()
    tab.go_to(tab.search)
    (tmp_path / "empty").mkdir()
    tab.open_files([tmp_path / "empty"])
    settle()
    assert tab.source.paths is paths and tab.source.shown


def test_at_960_by_540_a_table_works_by_keys(tab, window, settle, qtbot, press):
    window.resize(960, 510)
    tab.go_to(tab.cluster)
    tab.cluster.group_button.click()
    settle()
    for _ in every_page(tab, [tab.bar]):
        assert_buttons_reachable(window, qtbot)
        assert_works_by_keys(window, press)
