import re

import pytest
from PySide6.QtCore import QPoint, Qt, QUrl
from PySide6.QtGui import QDesktopServices, QTextDocument

from sparsegui.bundled import manual_page
from sparsegui.gui.manual import pages
from sparsegui.gui.tabs.table import TABS
from sparsegui.gui.theme import COLOURS, choose_theme


@pytest.fixture
def manual(window):
    window.show_manual()
    return window.manual


def top_line(page):
    return page.cursorForPosition(QPoint(30, 8)).block().text()


def test_f1_opens_the_page_of_the_tab_on_show(window, qtbot):
    for key, title in ((key, tab.title) for key, tab in TABS.items()):
        window.bench.go_to(key)
        with qtbot.waitActive(window):
            window.activateWindow()
        qtbot.keyClick(window, Qt.Key.Key_F1)
        assert window.manual.isVisible() and window.manual.page.toPlainText().startswith(title)
        window.manual.close()


def test_every_link_leads_to_its_heading_and_every_picture_fits(manual):
    page, picture = manual.page, QTextDocument.ResourceType.ImageResource.value
    followed = set()
    for name in pages():
        links = set(re.findall(r"\]\((?!http)(.+?)\)", manual_page(name).read_text("utf-8")))
        for link in links - followed:
            followed |= set() if link.startswith("#") else {link}
            manual.open_at(name)
            if link.startswith("images/"):
                assert 0 < page.document().resource(picture, QUrl(link)).width() < page.width()
                continue
            page.anchorClicked.emit(QUrl(link))
            file, _, heading = link.partition("#")
            assert manual.note.text() == "" and page.source().path().endswith(file.lstrip(".")), (
                link
            )
            assert not heading or f'name="{heading}"' in page.toHtml(), link


def test_a_link_scrolls_to_its_heading_and_back_returns(manual):
    manual.page.follow(QUrl("digits.md#checking"))
    assert top_line(manual.page) == "Checking" and manual.contents.currentItem().text() == "Digits"
    manual.page.backward()
    assert manual.contents.currentItem().text() == "Fusion"


def test_links_out_of_the_manual_are_named_and_not_followed(manual, monkeypatch, tmp_path):
    monkeypatch.setattr(QDesktopServices, "openUrl", pytest.fail)
    (tmp_path / "other.md").write_text("# Other")
    for link in ("https://example.invalid/page", (tmp_path / "other.md").as_uri()):
        manual.page.anchorClicked.emit(QUrl(link))
        assert link in manual.note.text() and manual.page.toPlainText().startswith("Fusion")


def test_links_follow_a_dark_theme(window, manual, qtbot):
    choose_theme(window, "dark")
    qtbot.wait(10)
    assert COLOURS["link"][1] in manual.page.toHtml()
