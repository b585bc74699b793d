from PySide6.QtCore import QRect
from PySide6.QtWidgets import QAbstractButton, QScrollArea


def assert_buttons_reachable(window, qtbot):
    window.resize(960, 510)
    qtbot.wait(20)
    assert (window.width(), window.height()) == (960, 510)
    for button in window.findChildren(QAbstractButton):
        if button.isVisible() and button.text():
            for area in window.findChildren(QScrollArea):
                area.ensureWidgetVisible(button)
            assert button.visibleRegion().boundingRect() == QRect(button.rect()), button.text()
