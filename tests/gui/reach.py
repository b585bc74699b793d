from PySide6.QtWidgets import QAbstractButton, QScrollArea


def assert_buttons_reachable(window, qtbot):
    window.resize(960, 510)
    qtbot.wait(20)
    assert (window.width(), window.height()) == (960, 510)
    areas = window.findChildren(QScrollArea)
    for button in window.findChildren(QAbstractButton):
        if button.isVisible() and (button.text() or button.accessibleName()):
            for area in areas:
                if area.isAncestorOf(button):
                    area.ensureWidgetVisible(button)
            assert button.visibleRegion().boundingRect() == button.rect(), (
                button.text() or button.accessibleName()
            )
