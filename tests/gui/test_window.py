from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from PySide6.QtCore import QPointF, QTimer
from PySide6.QtGui import QColor, QImage
from PySide6.QtWidgets import (
    QApplication,
    QLabel,
    QLineEdit,
    QMenu,
    QToolButton,
)

from sparsegui.gui import dialogs
from sparsegui.gui.picture import picture_of
from sparsegui.gui.theme import COLOURS
from sparsegui.gui.widgets.charts import BarChart, Series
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


def test_the_tool_bar_turns_text_and_charts_dark_for_good(window, tab, qtbot):
    def lightnesses(window):
        tab = window.bench.go_to("fusion")
        qtbot.wait(1)
        chart, picture = tab.evidence.residuals, window.grab().toImage()
        inks = [
            at.palette().windowText().color() for at in tab.findChildren(QLabel) if at.isVisible()
        ]
        grounds = [chart.backgroundBrush().color(), *(picture.pixelColor(x, 400) for x in (3, 400))]
        return [each.lightness() for each in inks], [each.lightness() for each in grounds]

    inks, grounds = lightnesses(window)
    assert max(inks) < 128 < min(grounds)
    (themes,) = (each.menu() for each in window.tools.actions() if each.menu())
    next(each for each in themes.actions() if each.text() == "Dark").trigger()
    inks, grounds = lightnesses(window)
    assert max(grounds) < 128 < min(inks)
    qtbot.addWidget(again := MainWindow())
    again.resize(window.size())
    again.show()
    assert lightnesses(again)[1] == grounds


@pytest.mark.parametrize("shade", [0, 1])
def test_all_text_has_the_contrast_that_wcag_asks_for(shade):
    def luminance(name):
        colour = np.array(QColor(COLOURS[name][shade] if name in COLOURS else name).getRgbF()[:3])
        linear = np.where(colour < 0.04045, colour / 12.92, ((colour + 0.055) / 1.055) ** 2.4)
        return linear @ (0.2126, 0.7152, 0.0722) + 0.05

    pairs = [*product(["text", "muted", "link"], ["window", "panel", "base", "tint"])]
    pairs += [("text", at) for at in ("chosen", "warning", "button")]
    for pair in [*pairs, ("white", "accent"), ("on_bar", "bar")]:
        darker, lighter = sorted(map(luminance, pair))
        assert lighter / darker >= 4.5, pair


def test_the_tool_bar_outlives_a_project_and_zooms_its_picture(window, pair_files, settle, qtbot):
    window.projects.new()
    qtbot.wait(1)
    (tab := window.bench.go_to("fusion")).open_files(pair_files)
    settle()
    whole = tab.link.shown.width()
    for _ in range(3):
        next(each for each in window.tools.actions() if each.text() == "Zoom &in").trigger()
    assert window.tools.isVisible() and tab.link.shown.width() < whole / 2


def test_a_chart_has_axes_only_while_it_has_numbers(qtbot):
    qtbot.addWidget(chart := BarChart("Sizes", "µm"))
    shown = []
    for values in ([], [1.0, 2.0], []):
        chart.show_series([Series("Number", np.array(values), (0, 0, 0))])
        shown.append(chart.getAxis("bottom").isVisible())
    assert shown == [False, True, False]


def test_the_image_list_is_no_taller_than_its_rows_until_it_must_scroll(loaded, qtbot):
    images, heights = loaded.images, []
    for frames in (images.frames, images.frames * 30, []):
        images.set_frames(frames)
        qtbot.wait(1)
        rows = images.list.height() / images.list.sizeHintForRow(0)
        heights.append(round(rows) if images.list.isVisible() else 0)
    assert heights[::2] == [2, 0] and 4 < heights[1] < 20 and loaded.window().height() == 720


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


def test_the_display_panel_floats_where_the_window_has_no_room_for_it(window, qtbot):
    window.bench.go_to("metal")
    window.resize(960, 510)
    window.toggle_display()
    qtbot.wait(20)
    assert window.display.isVisible() and window.width() == 960
