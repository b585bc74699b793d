import re

import numpy as np
import pytest
import tifffile
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QApplication

from tests.phantoms import FINE, LESION, OBLIQUE, grid, nifti, series


@pytest.fixture(scope="module")
def scans(tmp_path_factory):
    folder = tmp_path_factory.mktemp("scans")
    return series(folder / "ct", "CT", FINE), series(folder / "pet", "PT", OBLIQUE, Units="BQML")


@pytest.fixture
def volumes(window, drop, settle, scans):
    drop(scans)
    settle()
    return window.tab


def hottest(view):
    warmth = view.item.picture.values @ [1, -1, 0]  # which grey has none of
    return np.argwhere(warmth > 0.5 * warmth.max()).mean(axis=0)[::-1]


def test_volumes_dropped_one_after_the_other_meet_in_their_tab(
    window, drop, settle, scans, pair_files
):
    drop(pair_files)
    assert window.bench.key == "fusion"
    drop(scans[1:])
    settle()
    assert window.bench.key == "volumes" and "needs a partner" in window.tab.status.message.text()
    window.bench.go_to("fusion")
    drop(sorted(scans[0].iterdir()))
    settle()
    assert window.tab.fused.top.title == "PET" and window.tab.save_button.isEnabled()
    drop(pair_files)
    settle()
    assert "no DICOM series" in window.tab.status.message.text() and window.tab.fused


def test_a_click_on_the_lesion_finds_it_in_every_plane_on_the_right_side(
    window, drop, settle, scans, tmp_path, click_pixel
):
    sagittal = grid((40, 40, 34), (2, 2.2, -3), (95, 4, 80), tilt=10)
    drop([nifti(tmp_path / "a.nii", "CT", sagittal), scans[1]])
    settle()
    planes = window.tab.views
    for view in [*planes.views, planes.views[0]]:
        click_pixel(view, *hottest(view))
    # The lesion lies to the left, the front and the head.
    for view, ways in zip(planes.views, [(1, -1), (1, -1), (-1, -1)], strict=True):
        spot, middle = hottest(view), np.array(view.item.picture.values.shape[1::-1]) / 2
        assert tuple(np.sign(spot - middle)) == ways
        text = view.describe(QPointF(*spot + 0.5))
        numbers = re.fullmatch(r"L (.+), A (.+), S (.+) mm:  CT (.+) HU, PET (.+) Bq/ml", text)
        expected, slack = [*np.abs(LESION), 130, 14.5], [2.5, 2.5, 2.5, 8, 1.5]
        assert (np.abs(np.array(numbers.groups(), float) - expected) < slack).all(), text


def test_what_is_scrolled_to_and_set_is_what_is_saved(
    volumes, qtbot, settle, answer_save, tmp_path
):
    view, none = volumes.views.views[0], Qt.KeyboardModifier.NoModifier
    for key in (Qt.Key.Key_PageUp, Qt.Key.Key_PageUp, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown):
        qtbot.keyClick(view, key)
    turn = QPoint(), QPoint(0, 120), Qt.MouseButton.NoButton, none, Qt.ScrollPhase.NoScrollPhase
    QApplication.sendEvent(view.viewport(), QWheelEvent(QPointF(99, 99), QPointF(), *turn, False))
    before, editors = view.item.picture.values, volumes.form.editors
    editors["ct_window"].setCurrentText("Bone")
    editors["overlay_palette"].setCurrentText("Viridis")
    editors["overlay_opacity"].setValue(0.3)
    editors["overlay_to"].setText("-1")
    assert "must rise" in volumes.status.message.text() and not volumes.save_button.isEnabled()
    editors["overlay_to"].setText("8")
    answer_save(tmp_path / "out.tif")
    volumes.save_button.click()
    settle()
    # The pages run toward the head, and the middle of the slider was page 10.
    assert np.array_equal(view.item.picture.values, tifffile.imread(tmp_path / "out.tif")[13])
    assert not np.array_equal(before, view.item.picture.values)


def test_a_project_comes_back_and_says_when_a_slice_has_gone(
    window, drop, settle, scans, tmp_path, answer
):
    drop([scans[0], mr := series(tmp_path / "mr", "MR", grid((26, 22, 5), (4, 4, 4)))])
    settle()
    window.tab.form.editors["base_to"].setText("300")
    window.tab.views.sliders[1].setValue(7)
    shown = [view.item.picture.values for view in window.tab.views.views]
    window.projects.save(tmp_path / "a.sgproj")
    window.projects.open(tmp_path / "a.sgproj")
    settle()
    for view, pixels in zip(window.tab.views.views, shown, strict=True):
        assert np.array_equal(view.item.picture.values, pixels)
    next(mr.iterdir()).unlink()
    answer("choose", "Open without them")
    window.projects.open(tmp_path / "a.sgproj")
    settle()
    assert window.tab.fused is None and "missing" in window.tab.status.message.text()


def test_another_patient_clears_the_picture(volumes, settle, tmp_path):
    other = series(tmp_path / "mr", "MR", grid((26, 22, 3), (4, 4, 4)), PatientID="Y1")
    volumes.volumes.add([other])
    settle()
    assert "different patients" in volumes.status.message.text()
    assert volumes.views.views[0].item.picture is None and not volumes.save_button.isEnabled()
    volumes.volumes.boxes[1].setCurrentIndex(1)
    settle()
    assert volumes.fused.top.title == "PET"


def test_volumes_opened_in_fusion_itself_are_not_flattened(tab, settle, scans):
    tab.open_files(list(scans))
    settle()
    tab.fuse()
    settle()
    assert "open them in the Volumes tab" in tab.status.message.text()
