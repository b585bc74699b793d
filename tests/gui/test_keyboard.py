import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QAccessible
from PySide6.QtWidgets import (
    QAbstractSpinBox,
    QApplication,
    QScrollArea,
    QSplitter,
    QTabBar,
    QToolButton,
    QWidget,
)

from sparsegui.gui import dialogs
from sparsegui.gui.tabs.bench import KEYS
from sparsegui.gui.tabs.fusion.points import PointsDialog
from sparsegui.gui.widgets.image_view import ImageView
from sparsegui.gui.widgets.key_pointer import STEP
from tests.gui.reach import assert_buttons_reachable

Key, Held = Qt.Key, Qt.KeyboardModifier
PAUSE = 12  # ms: pyqtgraph ignores a pointer that moves over 100 times a second


@pytest.fixture(autouse=True)
def active(window, qtbot):
    with qtbot.waitActive(window):
        window.activateWindow()


@pytest.fixture
def press(qtbot):
    def press(*keys, held=Held.NoModifier):
        for key in keys:
            qtbot.keyClick(QApplication.focusWidget(), key, held)

    return press


@pytest.fixture
def drag_by_keys(qtbot, press):
    def drag_by_keys(*keys):
        qtbot.wait(PAUSE)
        qtbot.keyPress(widget := QApplication.focusWidget(), Key.Key_Space)
        for key in keys:
            qtbot.wait(PAUSE)
            press(key)
        qtbot.keyRelease(widget, Key.Key_Space)

    return drag_by_keys


def spoken(widget):
    return QAccessible.queryAccessibleInterface(widget).text(QAccessible.Text.Name)


def name_of(widget):
    return widget.accessibleName() or spoken(widget)


def takes_focus(widget):
    inside_a_control = isinstance(widget.parent(), QAbstractSpinBox) or widget.focusProxy()
    arrow_of_a_bar = isinstance(widget.parent(), QTabBar)
    reached = widget.focusPolicy() & Qt.FocusPolicy.TabFocus and widget.isEnabled()
    return reached and widget.isVisible() and not (inside_a_control or arrow_of_a_bar)


def every_page(tab, above=()):
    """Turns to each step, and within it to each page."""
    bars = [bar for bar in tab.findChildren(QTabBar) if bar.isVisible() and bar not in above]
    if not bars:
        yield
        return
    bar = min(bars, key=lambda each: each.mapTo(tab, QPoint()).y())
    for index in range(bar.count()):
        if bar.isTabVisible(index) and bar.isTabEnabled(index):
            bar.setCurrentIndex(index)
            yield from every_page(tab, (*above, bar))


def walk(window, press):
    (first := window.bench.tabBar()).setFocus()
    stops = [first]
    while press(Key.Key_Tab) or QApplication.focusWidget() is not first:
        assert QApplication.focusWidget() not in stops, f"Tab is trapped at {name_of(stops[-1])}"
        stops.append(QApplication.focusWidget())
    return stops


def assert_works_by_keys(window, press):
    stops = walk(window, press)
    assert [type(each) for each in stops if not name_of(each).strip()] == []
    missed = [
        each for each in window.findChildren(QWidget) if takes_focus(each) and each not in stops
    ]
    # Of buttons that exclude each other, Tab stops at one and the arrows reach the rest.
    assert [name_of(each) for each in missed if not (hasattr(each, "group") and each.group())] == []
    if not (whole := window.tab.findChild(QSplitter)):  # the start page has no side
        return
    side, choices = whole.widget(0), whole.widget(0).findChild(QScrollArea)
    on_the_left = [side.isAncestorOf(each) for each in stops[1:]]
    assert on_the_left == sorted(on_the_left, reverse=True)
    heights = [at.mapTo(side, at.rect().center()).y() for at in stops if choices.isAncestorOf(at)]
    assert np.diff(heights).min(initial=0) > -5, [name_of(each) for each in stops]


def test_at_960_by_540_the_start_page_is_in_reach_in_order_and_named(
    window, press, qtbot, tmp_path
):
    dialogs.remember_files([tmp_path / "a.sgproj"], "projects")
    window.bench.go_to("start")
    assert_buttons_reachable(window, qtbot)
    assert_works_by_keys(window, press)


@pytest.mark.parametrize("key", KEYS[1:])
def test_at_960_by_540_every_control_is_in_reach_in_order_and_named(
    window, settle, press, qtbot, key
):
    window.resize(960, 510)
    tab = window.bench.go_to(key)
    assert_works_by_keys(window, press)
    tab.sample_button.click()
    settle()
    for fold in tab.findChildren(QToolButton):
        fold.setChecked(True)
    for _ in every_page(tab):
        settle()
        assert_buttons_reachable(window, qtbot)
        assert_works_by_keys(window, press)


def test_keys_switch_tabs_from_anywhere(window, loaded, press):
    loaded.pictures.result_view.setFocus()
    press(Key.Key_Tab, held=Held.ControlModifier)
    assert window.bench.key == "metal"
    press(Key.Key_5, held=Held.AltModifier)
    assert window.bench.key == "denoise"


def test_keys_zoom_pan_fit_and_read_out_a_pixel(window, loaded, press, qtbot):
    (view := loaded.pictures.source_views[0]).setFocus()
    whole = view.link.shown
    press(Key.Key_Plus, Key.Key_Plus, Key.Key_Plus, Key.Key_Minus)
    zoomed = view.link.shown
    assert zoomed.width() == pytest.approx(whole.width() / 1.5**2)
    press(*[Key.Key_Down] * (view.height() // STEP))  # past the edge
    assert view.link.shown.center().y() > zoomed.center().y()
    press(Key.Key_Home)
    assert view.link.shown == whole
    qtbot.wait(PAUSE)
    press(Key.Key_Up)
    x, y = map(int, under_pointer(view))
    assert window.pixel_label.text().startswith(f"x {x}, y {y}:")


def under_pointer(view):
    return view.box.mapSceneToView(view.pointer.place).toTuple()


def test_a_stroke_is_painted_where_the_pointer_goes(fused, press, drag_by_keys, settle, qtbot):
    fused.pages.setCurrentWidget(fused.retouch)
    (view := fused.retouch.view).setFocus()
    start = under_pointer(view)
    with qtbot.waitSignal(view.drawn) as drawn:
        drag_by_keys(Key.Key_Right, Key.Key_Right, Key.Key_Down)
    assert view.pointer.isVisible()
    assert np.allclose([drawn.args[0][0], drawn.args[0][-1]], [start, under_pointer(view)])
    settle()
    assert len(fused.fused.touches) == 1
    press(Key.Key_Z, held=Held.ControlModifier)
    settle()
    assert not fused.fused.touches


def test_points_are_picked_with_space(loaded, qtbot):
    dialog = PointsDialog(loaded, [each.picture for each in loaded.pictures.choosers[:2]], [])
    dialog.show()
    qtbot.wait(1)
    for view, key in zip(dialog.views, (Key.Key_Left, Key.Key_Up), strict=True):
        qtbot.keyClick(view, key)
        qtbot.keyClick(view, Key.Key_Space)
    assert np.allclose(np.add(dialog.pairs(), 0.5), [[*map(under_pointer, dialog.views)]], atol=1)


@pytest.mark.parametrize("key", ["denoise", "digits"])
def test_a_region_is_resized_and_moved(window, pair_files, settle, press, drag_by_keys, key):
    tab = window.bench.go_to(key)
    tab.open_files(pair_files[:1])
    settle()
    choice = tab.region if key == "denoise" else tab.pages.region_choice
    choice.click()
    view = next(each for each in tab.findChildren(ImageView) if each.isVisible())
    view.setFocus()
    step = 3 * STEP * view.box.viewPixelSize()[0]
    before = np.array(choice.region())
    press(Key.Key_J)
    drag_by_keys(*[Key.Key_Left] * 3)
    assert np.allclose(choice.region() - before, (-step, 0, step, 0), atol=1.5)
    press(*[Key.Key_J] * 4)
    drag_by_keys(*[Key.Key_Down] * 3)
    assert np.allclose(choice.region() - before, (-step, step, step, 0), atol=1.5)


def test_the_split_line_is_moved(fused, press, drag_by_keys, qtbot):
    fused.pages.setCurrentIndex(1)
    (view := fused.pictures.split_view).setFocus()
    qtbot.wait(1)
    press(Key.Key_J)
    drag_by_keys(*[Key.Key_Left] * 5)
    assert view.pointer.place.x() < view.width() / 2 - 4 * STEP
    assert view.line.value() == pytest.approx(under_pointer(view)[0], abs=1)


def test_a_profile_line_is_drawn_and_its_end_moved(fused, press, drag_by_keys, settle):
    fused.pages.setCurrentWidget(page := fused.height_page)
    settle()
    page.view.setFocus()
    press(*[Key.Key_Up] * 3)
    start = under_pointer(page.view)
    drag_by_keys(*[Key.Key_Right] * 4)
    press(Key.Key_J, Key.Key_J)
    drag_by_keys(Key.Key_Down, Key.Key_Down)
    assert np.allclose(np.add(page.line, 0.5), [start, under_pointer(page.view)], atol=0.1)


def test_a_digit_is_written_and_read(window, drag_by_keys, settle, qtbot):
    tab = window.bench.go_to("digits")
    tab.go_to(tab.draw)
    tab.draw.pad.setFocus()
    drag_by_keys(*[Key.Key_Right] * 7, *[Key.Key_Down, Key.Key_Down, Key.Key_Left] * 5)
    settle()
    assert tab.draw.answer.text().startswith("7")
    assert_buttons_reachable(window, qtbot)
