import numpy as np
import pytest
import tifffile
from PySide6.QtCore import QPointF, QRectF

from sparsegui import fuse
from sparsegui.workflows import pansharpening
from tests.landscapes import scene, write_map

PAN, BANDS, _ = scene(128)
EXPECTED = fuse([PAN, BANDS], "pansharpen").image


@pytest.fixture
def sharpen(tab, settle, tmp_path):
    def sharpen():
        tab.open_files(
            [write_map(tmp_path / "ms.tif", BANDS, 4), write_map(tmp_path / "pan.tif", PAN, 1)]
        )
        settle()
        tab.fuse_button.click()
        settle()

    return sharpen


def pointed_at(view, x, y):
    told = []
    view.hovered.connect(told.append)
    view.scene().sigMouseMoved.emit(view.box.mapViewToScene(QPointF(x, y)))
    return [float(each) for each in told[-1].partition(":")[2].split(",")], told[-1]


def test_a_pair_is_sharpened_explained_and_kept_in_a_project(
    window, tab, sharpen, settle, qtbot, answer_save, tmp_path
):
    sharpen()
    assert "Sharpened as satellite bands" in tab.status.message.text()
    assert pointed_at(tab.pictures.result_view, 61.5, 42.5)[0] == EXPECTED[42, 61].tolist()
    off = tab.compare_button, tab.inspect_button, tab.points_button, tab.pictures.overlay_choice
    assert not any(each.isEnabled() for each in off)
    assert not (tab.pages.isTabVisible(tab.pages.indexOf(tab.retouch)) or tab.evidence.isVisible())
    tab.pictures.result_view.clicked.emit(61.5, 42.5)
    settle()
    shown = [row[3:5] for row in tab.spots.table.table.rows]
    assert shown == np.column_stack([EXPECTED[42, 61], BANDS[10, 15]]).tolist()
    answer_save(project := tmp_path / "work.sgproj")
    assert window.projects.save()
    settle()
    old = window.bench
    window.projects.open(project)
    qtbot.waitUntil(lambda: window.bench is not old and window.tab.fused is not None)
    settle()
    np.testing.assert_array_equal(window.tab.fused.result.image, EXPECTED)


def test_a_preview_shows_every_pixel_when_zoomed_and_saves_them_all(
    tab, sharpen, settle, qtbot, answer_save, tmp_path, monkeypatch
):
    monkeypatch.setattr(pansharpening, "PREVIEW_VALUES", 8000)
    sharpen()
    np.testing.assert_array_equal(tab.fused.result.image, EXPECTED[1::3, 1::3])
    tab.link.show(QRectF(15, 10, 8, 8))
    qtbot.waitUntil(lambda: tab.spots.close_ups[0].item.picture is not None)
    values, text = pointed_at(tab.pictures.result_view, 60.5 / 3, 41.5 / 3)
    assert text.startswith("x 60, y 41:") and values == EXPECTED[41, 60].tolist()
    answer_save(tmp_path / "out.tif")
    tab.save_button.click()
    assert tab.status.cancel_button.isVisible()
    settle()
    np.testing.assert_array_equal(tifffile.imread(tmp_path / "out.tif"), EXPECTED)
    assert not tab.status.cancel_button.isVisible()


def test_other_methods_are_not_offered_or_compared(tab, settle, tmp_path):
    tab.open_files(
        [write_map(tmp_path / "ms.tif", BANDS, 4), write_map(tmp_path / "pan.tif", PAN, 1)]
    )
    settle()
    tab.compare_button.click()
    settle()
    assert "nothing to compare" in tab.status.message.text()
    tab.form.editors["mode"].setCurrentText("Pan + multispectral")
    hidden = tab.form.editors["method"], tab.form.editors["denoise"], tab.dictionary
    assert not any(each.isVisible() for each in hidden) and not tab.compare_button.isEnabled()
