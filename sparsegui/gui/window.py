"""The main window: tabs, menus, and the ways that files come in."""

import json
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, cast

from PySide6.QtCore import QByteArray, QSettings, QSize, QTimer, QUrl, Signal
from PySide6.QtGui import (
    QCloseEvent,
    QDesktopServices,
    QDragEnterEvent,
    QDropEvent,
    QKeySequence,
    QPaintEvent,
)
from PySide6.QtWidgets import QApplication, QMainWindow, QMenu

from sparsegui.bundled import resource
from sparsegui.errors import InputError
from sparsegui.files import PASTED_PREFIX, PROJECT_SUFFIX
from sparsegui.gui import dialogs
from sparsegui.gui.about import show_about, show_texts
from sparsegui.gui.drops import local_paths
from sparsegui.gui.faults import FaultDialog
from sparsegui.gui.jobs import JobRunner
from sparsegui.gui.projects import Projects
from sparsegui.gui.tabs.base import Tab
from sparsegui.gui.tabs.bench import Bench
from sparsegui.gui.widgets.image_view import ZOOM_STEP, ImageView
from sparsegui.gui.widgets.layout import label
from sparsegui.log import log_path
from sparsegui.progress import Progress

Key = QKeySequence.StandardKey
RECENT_FILES = 10
USUAL_SIZE = QSize(1360, 860)
FRAME = QSize(10, 40)  # room for the title bar and borders


class MainWindow(QMainWindow):
    painted = Signal()  # for the first time: work that starts sooner would hold that up

    def __init__(self) -> None:
        super().__init__()
        self._painted = False
        self.setAcceptDrops(True)
        self.pixel_label = label()
        self.statusBar().addPermanentWidget(self.pixel_label)
        self._warmer, self.faults = JobRunner(self), FaultDialog(self)
        self._pasted = tempfile.TemporaryDirectory(prefix=PASTED_PREFIX, ignore_cleanup_errors=True)
        self.projects = Projects(self, Path(self._pasted.name))
        self.projects.replaced.connect(self._follow_bench)
        self.projects.used.connect(self._remember)
        self._follow_bench()
        self._add_menus()
        self.resize((self.screen().availableSize() - FRAME).boundedTo(USUAL_SIZE))
        self.restoreGeometry(cast(QByteArray, QSettings().value("geometry", QByteArray())))

    @property
    def bench(self) -> Bench:
        return self.projects.bench

    @property
    def tab(self) -> Tab:
        return self.bench.tab

    def open_files(self, paths: list[Path]) -> None:
        projects = [path for path in paths if path.suffix.lower() == PROJECT_SUFFIX]
        if projects:
            # Later, so that the file manager is not kept waiting for the answer to a question.
            QTimer.singleShot(0, self, lambda: self.projects.open(projects[0]))
        else:
            self.bench.open_files(paths)

    def warm_up(self) -> None:
        """Import and compile the engine while the user is still choosing files."""

        def job(progress: Progress) -> None:
            from sparsegui.workflows.warm_up import warm_up

            warm_up(progress)

        self.statusBar().showMessage("Preparing the engine. The first time, this takes a while.")
        self._warmer.failed.connect(self.statusBar().showMessage)
        self._warmer.run(job, lambda _: self.statusBar().clearMessage())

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
        self.faults.close()
        self._warmer.cancel()
        self.projects.shut_down()
        self._warmer.shut_down()
        self._pasted.cleanup()

    def _follow_bench(self) -> None:
        self.bench.opened.connect(self._remember)
        self.bench.hovered.connect(self.pixel_label.setText)

    def _add_menus(self) -> None:
        files = self.menuBar().addMenu("&File")
        _add(files, "&Open images…", Key.Open, lambda: self.open_files(dialogs.ask_images(self)))
        _add(
            files, "Open &dictionary…", "", lambda: self.open_files(dialogs.ask_dictionaries(self))
        )
        _add(files, "Open &model…", "", lambda: self.open_files(dialogs.ask_models(self)))
        self.recent_menu = files.addMenu("Open &recent")
        self.recent_menu.aboutToShow.connect(self._fill_recent)
        _add(files, "&Paste image", Key.Paste, self.paste)
        _add(files, "&Save result…", Key.Save, lambda: self.tab.save())
        _add(files, "&How was a file made?…", "", self._show_provenance)
        files.addSeparator()
        _add(files, "&New project", Key.New, self.projects.new)
        _add(files, "Open pro&ject…", "Ctrl+Shift+O", self._ask_project)
        _add(files, "Save projec&t", "Ctrl+Shift+S", self.projects.save)
        _add(files, "Save project &as…", "", self.projects.save_as)
        files.addSeparator()
        _add(files, "&Quit", "Ctrl+Q", self.close)
        view = self.menuBar().addMenu("&View")
        zooms: list[tuple[str, Any, Callable[[ImageView], object]]] = [
            ("Zoom &in", Key.ZoomIn, lambda shown: shown.link.zoom(ZOOM_STEP)),
            ("Zoom &out", Key.ZoomOut, lambda shown: shown.link.zoom(1 / ZOOM_STEP)),
            ("&Fit", "Ctrl+0", lambda shown: shown.link.fit()),
            ("&Actual size", "Ctrl+1", ImageView.show_actual_size),
        ]
        for title, keys, change in zooms:
            _add(view, title, keys, partial(self._on_main_view, change))
        help = self.menuBar().addMenu("&Help")
        log = QUrl.fromLocalFile(log_path().parent)
        _add(help, "Show the &log's folder", "", lambda: QDesktopServices.openUrl(log))
        _add(help, "&About sparsegui", "", lambda: show_about(self))

    def _on_main_view(self, change: Callable[[ImageView], object]) -> None:
        if views := [view for view in self.tab.findChildren(ImageView) if view.isVisible()]:
            change(max(views, key=lambda view: (view.hasFocus(), view.width())))

    def _recent(self) -> list[str]:
        return cast(list[str], QSettings().value("recent", [], list))

    def _remember(self, paths: list[Path]) -> None:
        ours = Path(self._pasted.name), resource()
        if paths := [path for path in paths if not any(map(path.is_relative_to, ours))]:
            dialogs.remember_folder(paths[0].parent)
            names = [*(str(path.absolute()) for path in paths), *self._recent()]
            QSettings().setValue("recent", list(dict.fromkeys(names))[:RECENT_FILES])

    def _fill_recent(self) -> None:
        self.recent_menu.clear()
        for name in self._recent():
            _add(
                self.recent_menu,
                name.replace("&", "&&"),
                "",
                partial(self.open_files, [Path(name)]),
            )
        if self.recent_menu.isEmpty():
            self.recent_menu.addAction("None yet").setEnabled(False)

    def _ask_project(self) -> None:
        if path := dialogs.ask_one(self, "Projects", [PROJECT_SUFFIX]):
            self.projects.open(path)

    def _show_provenance(self) -> None:
        from sparsegui.files.provenance_reader import read_provenance

        if path := dialogs.ask_one(self, "Exported files", [""]):
            try:
                text = json.dumps(read_provenance(path), indent=2, ensure_ascii=False)
            except InputError as error:
                self.tab.status.show_error(str(error))
            else:
                show_texts(self, "How it was made", str(path), {"Provenance": text})


def _add(menu: QMenu, title: str, keys: Any, action: Callable[[], object]) -> None:
    entry = menu.addAction(title)
    entry.setShortcut(QKeySequence(keys))
    entry.triggered.connect(lambda: action())
