"""The manual, read from its Markdown pages. Nothing outside it is opened."""

import html
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from PySide6.QtCore import QEvent, QSize, Qt, QUrl, Signal
from PySide6.QtGui import (
    QImage,
    QKeySequence,
    QShortcut,
    QTextBlock,
    QTextCharFormat,
    QTextCursor,
    QTextDocument,
    QTextFormat,
    QTextTable,
)
from PySide6.QtWidgets import QDialog, QLineEdit, QTextBrowser, QWidget

from sparsegui.bundled import manual_page, resource
from sparsegui.gui.tabs.table import TABS
from sparsegui.gui.widgets.controls import NameList, button, label, named
from sparsegui.gui.widgets.layout import column, row

USUAL_SIZE = QSize(1000, 760)
MARGIN = 14
FIRST = ["window", *(tab.title.lower() for tab in TABS.values())]


def pages() -> dict[str, str]:
    """Each page's title by its name: the window's, the tabs', and then the rest."""
    names = sorted(path.stem for path in manual_page(FIRST[0]).parent.glob("*.md"))
    return {
        name: manual_page(name).read_text("utf-8").partition("\n")[0].lstrip("# ")
        for name in dict.fromkeys(FIRST + names)
    }


class Page(QTextBrowser):
    refused = Signal(str)  # a link that leads out of the manual

    def __init__(self) -> None:
        super().__init__(openLinks=False)
        self.setAccessibleName("Page")
        self.document().setDocumentMargin(MARGIN)
        self.anchorClicked.connect(self.follow)
        self.sourceChanged.connect(self._lay_out)

    def follow(self, link: QUrl) -> None:
        if _is_bundled(address := self.source().resolved(link)):
            self.setSource(address)
            self.scrollToAnchor(address.fragment())  # which `_lay_out` has only now made
        else:
            self.refused.emit(link.toString())

    def loadResource(self, kind: int, name: QUrl | str) -> Any:
        if not _is_bundled(address := self.source().resolved(QUrl(name))):
            return None
        path = Path(address.toLocalFile())
        if kind == QTextDocument.ResourceType.ImageResource.value:
            # Qt would shrink it without smoothing, which makes a screenshot unreadable.
            image, ratio = QImage(str(path)), self.devicePixelRatioF()
            width = min(image.width(), self.viewport().width() - 3 * MARGIN) * ratio
            image = image.scaledToWidth(round(width), Qt.TransformationMode.SmoothTransformation)
            image.setDevicePixelRatio(ratio)
            return image
        text = path.read_text("utf-8")
        return text if path.suffix == ".md" else f"<pre>{html.escape(text)}</pre>"

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and not self.source().isEmpty():
            self.reload()  # the links' colour is fixed when a page is read

    def _lay_out(self) -> None:
        """Qt's Markdown has no anchors at headings, and no room around them or in tables."""
        for block in _blocks(self.document()):
            cursor, spacing = QTextCursor(block), block.blockFormat()
            if spacing.headingLevel():
                spacing.setTopMargin(MARGIN)
                spacing.setBottomMargin(MARGIN / 3)
                cursor.setBlockFormat(spacing)
                anchor = QTextCharFormat()
                anchor.setAnchor(True)
                anchor.setAnchorNames([anchor_of(block.text())])
                cursor.movePosition(cursor.MoveOperation.Right, cursor.MoveMode.KeepAnchor)
                cursor.mergeCharFormat(anchor)
            elif spacing.hasProperty(QTextFormat.Property.BlockCodeLanguage):
                spacing.setBackground(self.palette().alternateBase())
                spacing.setNonBreakableLines(False)
                cursor.setBlockFormat(spacing)
        for table in self.document().rootFrame().childFrames():
            if isinstance(table, QTextTable):
                style = table.format()
                style.setCellPadding(4)
                style.setBorderCollapse(True)
                style.setBorderStyle(style.BorderStyle.BorderStyle_Solid)
                style.setBorder(1)
                style.setBorderBrush(self.palette().mid())
                table.setFormat(style)


class Manual(QDialog):
    """It blocks nothing, so it can stay open beside the work."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("sparsegui manual")
        self._titles, self.contents, self.page = pages(), NameList("Contents"), Page()
        self.contents.addItems(list(self._titles.values()))
        self.contents.setFixedWidth(self.fontMetrics().averageCharWidth() * 32)
        self.note, self.wanted = label(wrap=True), QLineEdit(placeholderText="Find on this page")
        self.note.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        named(self.wanted, "Find on this page", "Enter finds the next (Ctrl+F).")
        back = button("Back", "Go to the page that you came from (Alt+Left).", self.page.backward)
        back.setEnabled(False)
        close = button("Close", "Close the manual (Esc).", self.accept)
        for each in (back, close):
            each.setAutoDefault(False)
        foot = row(back, self.wanted, (self.note, 1), close)
        column((row(self.contents, (self.page, 1)), 1), foot, on=self, margin=8)
        self.resize(USUAL_SIZE.boundedTo(self.screen().availableSize() * 0.9))
        QShortcut(QKeySequence.StandardKey.Find, self, self.wanted.setFocus)
        self.wanted.returnPressed.connect(self._find)
        self.contents.currentRowChanged.connect(lambda at: self._turn_to(list(self._titles)[at]))
        self.page.backwardAvailable.connect(back.setEnabled)
        self.page.sourceChanged.connect(self._follow_page)
        self.page.refused.connect(lambda link: self.note.setText(f"Not in the manual: {link}"))

    def open_at(self, name: str) -> None:
        self.show()
        self.raise_()
        self.activateWindow()
        self.page.setFocus()
        self._turn_to(name)

    def _turn_to(self, name: str) -> None:
        if Path(self.page.source().path()).stem != name:
            self.page.setSource(QUrl.fromLocalFile(manual_page(name)))

    def _follow_page(self, address: QUrl) -> None:
        self.note.clear()
        if (name := Path(address.path()).stem) in self._titles:
            self.contents.setCurrentRow(list(self._titles).index(name))

    def _find(self) -> None:
        if not (found := self.page.find(self.wanted.text())):
            self.page.moveCursor(QTextCursor.MoveOperation.Start)
            found = self.page.find(self.wanted.text())
        self.note.setText("" if found else "Not on this page.")


def anchor_of(heading: str) -> str:
    """As GitHub names it, so that one link serves both."""
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")


def _blocks(document: QTextDocument) -> Iterator[QTextBlock]:
    return map(document.findBlockByNumber, range(document.blockCount()))


def _is_bundled(address: QUrl) -> bool:
    path, root = Path(address.toLocalFile()), os.path.normpath(resource().parent)
    return address.isLocalFile() and path.is_relative_to(root) and path.is_file()
