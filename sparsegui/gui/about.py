"""Windows of plain text: the About box, and how an export was made."""

from collections.abc import Mapping

from PySide6.QtWidgets import QDialog, QPlainTextEdit, QWidget

from sparsegui.bundled import resource
from sparsegui.gui.widgets.controls import button, label
from sparsegui.gui.widgets.layout import Pages, column, row
from sparsegui.log import system

PAGES = {"Credits": "CREDITS.txt", "Third-party licences": "NOTICES.txt"}


def show_about(parent: QWidget) -> QDialog:
    """Only the installers ship other people's libraries, and so their licences."""
    files = {title: resource(name) for title, name in PAGES.items()}
    pages = {title: path.read_text("utf-8") for title, path in files.items() if path.exists()}
    return show_texts(parent, "About sparsegui", system(), pages)


def show_texts(parent: QWidget, title: str, heading: str, pages: Mapping[str, str]) -> QDialog:
    dialog, tabs = QDialog(parent), Pages()
    tabs.setTabBarAutoHide(True)
    dialog.setWindowTitle(title)
    for name, text in pages.items():
        page = QPlainTextEdit(plainText=text, readOnly=True, tabChangesFocus=True)
        page.setAccessibleName(name)
        tabs.addTab(page, name)
    close = row(None, button("Close", "Close this window.", dialog.accept))
    column(label(heading, wrap=True), (tabs, 1), close, on=dialog, margin=10)
    dialog.resize(700, 460)
    dialog.finished.connect(dialog.deleteLater)
    dialog.open()
    return dialog
