import csv

import numpy as np
import pytest
import tifffile
from PySide6.QtCore import QPointF

from sparsegui import read_image
from sparsegui.workflows.thermal.sample import sample_pair, write_radiometric

PHOTO, CELSIUS = sample_pair()


def on_result(x, y):
    """The middle of a thermal pixel."""
    return 32 + 2 * x + 1, 16 + 2 * y + 1


@pytest.fixture
def page(tab, drop, settle, tmp_path):
    assert tab.form.editors["emissivity"].isHidden()
    drop([write_radiometric(tmp_path / "a.jpg", CELSIUS, PHOTO)])
    settle()
    tab.fuse_button.click()
    settle()
    tab.pages.setCurrentWidget(tab.temperatures)
    return tab.temperatures


def test_spots_and_boxes_are_drawn_edited_undone_exported_and_kept(
    window, tab, page, drag, settle, answer, answer_save, tmp_path
):
    drag(page.view, on_result(60, 30))
    drag(page.view, on_result(39, 59), on_result(10, 20))
    drag(page.view, on_result(24.5, 39.5), on_result(29.5, 39.5))  # its middle
    drag(page.view, (2, 2))  # where nothing was measured
    spot, (left, top, width, height) = (mark.box for mark in page.shown_marks())
    assert spot == (60, 30, 1, 1) and (width, height) == (30, 40) and abs(left - 15) <= 1
    drag(page.view, on_result(left + 29.4, top + 39.4), on_result(200, 200))  # a corner
    assert page.shown_marks()[1].box == (left, top, 96 - left, 96 - top)
    page.history.undo.click()
    page.table.selectRow(0)
    answer("ask_text", "=接头")
    page.rename_button.click()
    page.delete_button.click()
    assert [mark.name for mark in page.shown_marks()] == ["Box 1"]
    page.history.undo.click()
    assert tab.unsaved()["the spots and boxes"]
    answer_save(tmp_path / "readings.csv")
    page.table_button.click()
    settle()
    first, second, _ = csv.DictReader(
        (tmp_path / "readings.csv").read_text("utf-8-sig").splitlines()
    )
    assert first["Name"] == "'=接头" and float(first["Max, °C"]) == pytest.approx(70, abs=0.02)
    wanted = CELSIUS[top : top + 40, left : left + 30].mean()
    assert float(second["Mean, °C"]) == pytest.approx(wanted, abs=0.02)
    assert not tab.unsaved()["the spots and boxes"]
    assert not page.view.grab().isNull()
    table = page.table.table
    assert window.projects.save(tmp_path / "work.sgproj")
    window.projects.open(tmp_path / "work.sgproj")
    settle()
    assert window.tab is not tab and window.tab.temperatures.table.table == table


def test_settings_apply_at_once_to_the_pointer_the_bar_and_the_exports(
    tab, page, qtbot, settle, answer_save, tmp_path
):
    def under_pointer():
        view = page.view
        with qtbot.waitSignal(view.hovered) as told:
            view.scene().sigMouseMoved.emit(view.box.mapViewToScene(QPointF(*on_result(60, 30))))
        return told.args[0]

    assert under_pointer() == "thermal x 60, y 30:  70.0 °C"
    tab.form.editors["emissivity"].setText("7")
    tab.fuse_button.click()
    assert not tab.runner.busy
    for name, text in (("emissivity", "0,5"), ("coldest", "0"), ("hottest", "120")):
        tab.form.editors[name].setText(text)
    tab.form.editors["colour_bar"].setChecked(True)
    settle()
    hot = float(under_pointer().split()[-2])
    band = tab.pictures.result_view.colour_bar.lone
    assert hot > 90 and (band.black, band.white) == (0, 120)
    for name, button in (("t.tif", page.save_button), ("out.png", tab.save_button)):
        answer_save(tmp_path / name)
        button.click()
        settle()
    assert np.nanmax(tifffile.imread(tmp_path / "t.tif")) == pytest.approx(hot, abs=0.06)
    assert read_image(tmp_path / "out.png").pixels.shape[1] > PHOTO.shape[1]


def test_marks_wait_while_another_file_is_shown(tab, page, settle, tmp_path):
    page.place(None, (60, 30, 1, 1))
    for path, count in (
        (write_radiometric(tmp_path / "b.jpg", CELSIUS + 1, PHOTO), 0),
        (tmp_path / "a.jpg", 1),
    ):
        tab.images.add([path], replace=True, then=tab.fuse)
        settle()
        assert len(page.table.table.rows) - 1 == count
