"""The main window: its tabs, and the ways that files come in."""

import json
import tempfile
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, cast

from PySide6.QtCore import QByteArray, QPoint, QSettings, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QPaintEvent
from PySide6.QtWidgets import QApplication, QDialog, QMainWindow

from sparsegui import engine
from sparsegui.bundled import resource
from sparsegui.files import PASTED_PREFIX
from sparsegui.files.provenance_reader import read_provenance
from sparsegui.gui import dialogs
from sparsegui.gui.about import show_texts
from sparsegui.gui.dialogs import local_paths
from sparsegui.gui.faults import FaultDialog
from sparsegui.gui.jobs import JobRunner
from sparsegui.gui.manual import Manual
from sparsegui.gui.menus import add_menus
from sparsegui.gui.projects import Projects
from sparsegui.gui.tabs.base import Tab
from sparsegui.gui.tabs.bench import Bench
from sparsegui.gui.tabs.table import TABS
from sparsegui.gui.theme import apply_theme
from sparsegui.gui.widgets.controls import label
from sparsegui.gui.widgets.image_view import ImageView
from sparsegui.gui.widgets.layout import MARGIN
from sparsegui.lazy import deferred
from sparsegui.saved import kinds

if TYPE_CHECKING:
    from sparsegui.gui.display_panel import DisplayPanel

USUAL_SIZE = QSize(1360, 860)
FRAME = QSize(10, 40)  # room for the title bar and borders


class MainWindow(QMainWindow):
    painted = Signal()  # for the first time: work that starts sooner would hold that up

    def __init__(self) -> None:
        super().__init__()
        self._painted = False
        apply_theme(self)
        QApplication.styleHints().colorSchemeChanged.connect(self._follow_system)
        self.setAcceptDrops(True)
        self.pixel_label = label()
        self.statusBar().setSizeGripEnabled(False)
        self.statusBar().addPermanentWidget(self.pixel_label)
        self._warmer, self.faults = JobRunner(self), FaultDialog(self)
        self._pasted = tempfile.TemporaryDirectory(prefix=PASTED_PREFIX, ignore_cleanup_errors=True)
        self.projects = Projects(self, Path(self._pasted.name))
        self.projects.replaced.connect(self._follow_bench)
        self.projects.used.connect(self._remember)
        self.projects.used.connect(partial(dialogs.remember_files, key="projects"))
        self.tools = add_menus(self.menuBar(), self)
        self._follow_bench()
        self.resize((self.screen().availableSize() - FRAME).boundedTo(USUAL_SIZE))
        self.restoreGeometry(cast(QByteArray, QSettings().value("geometry", QByteArray())))

    @property
    def bench(self) -> Bench:
        return self.projects.bench

    @property
    def tab(self) -> Tab:
        return self.bench.tab

    @cached_property
    def manual(self) -> Manual:
        return Manual(self)

    @cached_property
    def display(self) -> "DisplayPanel":
        panel: DisplayPanel = deferred("sparsegui.gui.display_panel:DisplayPanel")(self)
        self.addDockWidget(Qt.DockWidgetArea.RightDockWidgetArea, panel)
        panel.hide()
        return panel

    def toggle_display(self) -> None:
        if self.display.isVisible():
            self.display.hide()
        else:
            self._show_display(self.bench.main_view())
            self.display.black.setFocus()

    def open_files(self, paths: list[Path]) -> None:
        projects = [path for path in paths if path.suffix.lower() == kinds.PROJECT.suffix]
        if projects:
            # Later, so that the file manager is not kept waiting for the answer to a question.
            QTimer.singleShot(0, self, lambda: self.projects.open(projects[0]))
        else:
            self.bench.open_files(paths)

    def warm_up(self) -> None:
        """Import and compile the engine while the user is still choosing files."""

        self.statusBar().showMessage("Getting ready. You can start meanwhile.")
        self._warmer.failed.connect(self.statusBar().showMessage)
        self._warmer.run(
            lambda progress: engine.warm_up(progress), lambda _: self.statusBar().clearMessage()
        )

    def paste(self) -> None:
        clipboard = QApplication.clipboard()
        if paths := local_paths(clipboard.mimeData()):
            self.open_files(paths)
        elif not (image := clipboard.image()).isNull():
            folder = Path(self._pasted.name)
            path = folder / f"pasted {len(list(folder.iterdir())) + 1}.png"
            image.save(str(path), quality=100)  # uncompressed, which is quick
            self.open_files([path])
        else:
            self.tab.status.show_note("The clipboard holds no image or file.")

    def show_manual(self, page: str = "") -> None:
        self.manual.open_at(page or TABS[self.bench.key].title.lower())

    def show_provenance(self) -> None:
        if path := dialogs.ask_one(self, "Exported files", [""]):
            with self.tab.status.reporting():
                text = json.dumps(read_provenance(path), indent=2, ensure_ascii=False)
                show_texts(self, "How it was made", str(path), {"Provenance": text})

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self._painted:
            self._painted = True
            self.painted.emit()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if local_paths(event.mimeData()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.open_files(local_paths(event.mimeData()))

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self.projects.may_leave():
            event.ignore()
            return
        QSettings().setValue("geometry", self.saveGeometry())
        self.hide()  # a kernel that is compiling cannot stop at once
        self.faults.stop()
        for dialog in self.findChildren(QDialog):
            dialog.close()
        self._warmer.cancel()
        self.projects.shut_down()
        self._warmer.shut_down()
        self._pasted.cleanup()

    def _follow_system(self) -> None:
        QTimer.singleShot(0, self, partial(apply_theme, self))  # once Qt has made its own palette

    def _follow_bench(self) -> None:
        self.bench.setCornerWidget(self.tools)
        self.tools.show()
        self.bench.files_asked.connect(self.open_files)
        self.bench.opened.connect(self._remember)
        self.bench.hovered.connect(self.pixel_label.setText)
        self.bench.display_asked.connect(self._show_display)
        self.bench.view_wanted.connect(self._follow_view)
        self._follow_view(None)

    def _show_display(self, view: ImageView | None) -> None:
        self.display.follow(view)
        needed = self.bench.minimumSizeHint().width() + self.display.minimumWidth() + MARGIN
        if self.display.isHidden() and needed > self.width():  # or the window would grow
            self.display.setFloating(True)
            self.display.resize(self.display.minimumWidth(), self.height() * 3 // 4)
            self.display.move(self.tab.mapToGlobal(QPoint()))
        self.display.show()

    def _follow_view(self, view: ImageView | None) -> None:
        """The panel stays with its view for as long as that is in sight, or another is clicked."""
        if panel := vars(self).get("display"):
            kept = panel.view if panel.view in self.bench.findChildren(ImageView) else None
            panel.follow(
                view
                or (kept if kept and kept.isVisible() and kept.subject else self.bench.main_view())
            )

    def _remember(self, paths: list[Path]) -> None:
        ours = Path(self._pasted.name), resource()
        if paths := [path for path in paths if not any(map(path.is_relative_to, ours))]:
            dialogs.remember_folder(paths[0].parent)
            dialogs.remember_files(paths)
