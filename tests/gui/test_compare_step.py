import numpy as np
import pytest
import tifffile
from PySide6.QtCore import QPointF, Qt
from skimage import data

from sparsegui.files.provenance_reader import read_provenance
from sparsegui.workflows.change.check import PLANTED
from tests.change.test_comparing import PHOTO, painted
from tests.gui.test_window import assert_buttons_reachable
from tests.micrographs import saved


@pytest.fixture
def tab(window):
    return window.bench.go_to("change")


@pytest.fixture
def pair(drop, settle, tab, tmp_path):
    """Dropped one after the other."""
    paths = saved(tmp_path / "a.png", PHOTO), saved(tmp_path / "b.png", painted())
    drop(paths[:1])
    settle()
    assert "other picture" in tab.compare.answer.text() and tab.compare.view.main.left.picture
    drop(paths[1:])
    settle()
    return list(paths)


def test_it_opens_on_compare_and_rows_and_regions_lead_to_each_other(tab, settle, window, qtbot):
    tab.sample_button.click()
    settle()
    step = tab.compare
    assert tab.step is step and step.answer.text().startswith("4 regions changed")
    assert_buttons_reachable(window, qtbot)
    step.view.main.clicked.emit(*PLANTED[3])
    assert step.table.currentIndex().row() == 2 and step.view.link.shown.width() == 600
    qtbot.keyClick(step.table, Qt.Key.Key_Down)
    shown = step.view.link.shown
    assert shown.contains(QPointF(*PLANTED[1])) and shown.width() < 200


def test_blinking_shows_each_in_turn_and_stops_out_of_sight(tab, pair, window):
    view, seen = tab.compare.view, set()
    view.ways.setCurrentIndex(1)
    for _ in range(2):
        spot = view.main.mapFromScene(view.main.box.mapViewToScene(QPointF(165, 180)))
        seen.add(
            (view.captions[0].text(), view.main.grab().toImage().pixelColor(spot).blue() > 150)
        )
        view.timer.timeout.emit()
    assert seen == {("A: a.png", False), ("B: b.png", True)} and view.timer.isActive()
    window.bench.go_to("fusion")
    assert not view.timer.isActive()


def test_it_is_exported_and_kept_in_the_project(window, tab, pair, settle, answer, tmp_path):
    tab.compare.form.editors["sensitivity"].setValue(4)
    tab.compare.swap_button.click()
    settle()
    answer("ask_folder", tmp_path / "out")
    tab.save()
    settle()
    made = read_provenance(tmp_path / "out" / "regions.csv")
    assert made["settings"]["sensitivity"] == 4 and made["sources"][0]["file"] == "b.png"
    table = tab.compare.table.table
    window.projects.save(tmp_path / "a.sgproj")
    window.projects.open(tmp_path / "a.sgproj")
    settle()
    assert window.tab.compare.table.table == table and window.tab.simulate.paths == pair


def test_another_scene_leaves_a_message_and_no_stale_regions(tab, pair, drop, settle, tmp_path):
    drop([saved(tmp_path / "c.png", data.camera()[::2, ::2])])
    settle()
    assert "a.png and c.png could not be aligned" in tab.status.message.text()
    assert not (tab.compare.table.table.rows or tab.compare.export_button.isEnabled())


def test_a_file_of_many_frames_goes_to_simulate(tab, drop, settle, tmp_path):
    tifffile.imwrite(tmp_path / "t.tif", np.stack([PHOTO[at : at + 32, :32, 0] for at in range(6)]))
    drop([tmp_path / "t.tif"])
    settle()
    assert tab.step is tab.simulate and tab.simulate.shown and not tab.compare.paths
