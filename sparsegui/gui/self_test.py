"""The self-test's checks that need Qt. No window is shown, and no preference is touched."""

import re
from collections.abc import Iterator
from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QTextDocument

from sparsegui.bundled import manual_page
from sparsegui.files.provenance import provenance_of
from sparsegui.files.report import Report
from sparsegui.gui.manual import Page, pages
from sparsegui.gui.pdf import start_qt, write_pdf
from sparsegui.gui.tabs.bench import KEYS, Bench
from sparsegui.progress import Progress
from sparsegui.workflows.project.saving import Project
from sparsegui.workflows.self_test import CHECKS, Checked, run_checks


def _report(folder: Path) -> tuple[bool, str]:
    write_pdf(folder / "a.pdf", Report("Self-test", provenance_of("self-test", {}, [])))
    has_font = b"/FontFile" in (folder / "a.pdf").read_bytes()
    return has_font, "printed as PDF" if has_font else "no font was found to print with"


def _window(folder: Path) -> tuple[bool, str]:
    start_qt()
    bench = Bench(folder)
    try:
        drawn = [not bench.go_to(key).grab().isNull() for key in KEYS]
        Project().save(folder / "a.sgproj", states := bench.states(), {})
        project = Project.read(folder / "a.sgproj", folder)
        again = project.unpack({key: type(each) for key, each in states.items()})
    finally:
        bench.shut_down()
    same = again["fusion"] == vars(states["fusion"]) and not project.unread
    return all(drawn) and same, f"{len(drawn)} tabs drawn, and saved as a project"


def _manual(_: Path) -> tuple[bool, str]:
    start_qt()
    page = Page()
    page.setSource(QUrl.fromLocalFile(manual_page("fusion")))
    pictures = re.findall(r'<img src="(.+?)"', page.toHtml())
    drawn = [
        page.loadResource(QTextDocument.ResourceType.ImageResource.value, at) for at in pictures
    ]
    return bool(drawn) and all(drawn), f"{len(pages())} pages"


WINDOW_CHECKS = {"Reports": _report, "Manual": _manual, "Window": _window}


def run_all_checks(progress: Progress) -> Iterator[Checked]:
    return run_checks(CHECKS | WINDOW_CHECKS, progress)
