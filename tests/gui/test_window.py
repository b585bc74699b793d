from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPointF, QTimer
from PySide6.QtGui import QColor, QImage, QPalette
from PySide6.QtWidgets import (
    QApplication,
    QLabel,
    QLineEdit,
    QMenu,
    QToolButton,
)

from sparsegui.gui import dialogs
from sparsegui.gui.picture import picture_of
from sparsegui.gui.window import MainWindow
from sparsegui.imaging.image import Image, Tags
from sparsegui.workflows.settings import FileFusionSettings
from tests.gui.reach import assert_buttons_reachable


def test_the_form_holds_every_setting_within_its_bounds(tab):
    assert tab.form.value() == FileFusionSettings()
    chosen = FileFusionSettings("medical", "sparse", False, True, False, 9, 2.25, 3, 20, 0.5)
    tab.form.set_value(chosen)
    tab.form.editors["max_atoms"].setValue(300)
    assert tab.form.value() == replace(chosen, max_atoms=64)


def test_a_pasted_image_is_added(window, settle):
    image = QImage(20, 10, QImage.Format.Format_RGB32)
    image.fill(QColor(1, 2, 3))
    QApplication.clipboard().setImage(image)
    window.paste()
    settle()
    QApplication.clipboard().clear()
    assert window.tab.images.frames[0].read().pixels.tolist() == [[[1, 2, 3]] * 20] * 10


def test_recent_files_and_the_size_are_remembered(window, loaded, pair_files, qtbot):
    window.resize(700, 500)
    window.close()
    qtbot.addWidget(again := MainWindow())
    (menu := again.findChild(QMenu, "recent")).aboutToShow.emit()
    assert [action.text() for action in menu.actions()] == list(map(str, pair_files))
    assert again.size() == window.size()


@pytest.mark.parametrize("page", [0, 1, 2])
def test_every_button_is_reachable_at_960_by_540(window, loaded, settle, qtbot, page):
    loaded.compare()
    settle()
    loaded.inspect(50, 50)
    settle()
    loaded.pages.setCurrentIndex(page)
    loaded.form.findChild(QToolButton).click()
    assert_buttons_reachable(window, qtbot)


def test_charts_and_text_follow_a_dark_palette(tab, qapp, qtbot):
    light = qapp.palette()
    qapp.setPalette(QPalette(QColor(40, 40, 40)))
    qtbot.wait(10)
    chart = tab.evidence.residuals
    ground, ink = chart.backgroundBrush().color(), chart.getAxis("left").textPen().color()
    texts = [
        each.palette().windowText().color() for each in tab.findChildren(QLabel) if each.isEnabled()
    ]
    qapp.setPalette(light)
    assert min(each.lightness() for each in texts) > 100
    assert ground.lightness() < 100 < ink.lightness()


def test_deep_images_are_shown_bright_enough_and_read_out_in_their_own_units(tab):
    hounsfield = np.linspace(-1000, 3000, 401).astype(np.int16)[None].repeat(9, axis=0)
    picture = picture_of(Image(hounsfield, tags=Tags(pixel_size=(500, 500))))
    assert picture.levels[0][0, ::200].tolist() == [0, 128, 255]
    tab.pictures.result_view.item.show_picture(picture)
    assert (
        tab.pictures.result_view.describe(QPointF(10.5, 4.5)) == "x 10, y 4 (5.00, 2.00 mm):  -900"
    )


@pytest.mark.parametrize(
    ("typed", "saved"), [("a", "a.png"), ("a 1.5x", "a 1.5x.png"), ("a.TIF", "a.TIF")]
)
def test_a_typed_name_gets_the_formats_suffix(window, tmp_path, typed, saved):
    def answer():
        dialog = QApplication.activeModalWidget()
        dialog.findChild(QLineEdit).setText(str(tmp_path / typed))
        dialog.accept()

    QTimer.singleShot(0, answer)
    assert (
        dialogs.ask_result_path(window, "result", Image(np.zeros((1, 1), np.uint8)))
        == tmp_path / saved
    )
