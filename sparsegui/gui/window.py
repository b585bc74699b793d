"""The main window: tabs, menus, and the ways that files come in."""

import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, cast

from PySide6.QtCore import QByteArray, QSettings, QSize
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeySequence
from PySide6.QtWidgets import QApplication, QMainWindow, QMenu, QMessageBox, QTabWidget

from sparsegui.bundled import resource
from sparsegui.digits.model import KIND as DIGIT_MODEL
from sparsegui.errors import InputError
from sparsegui.files import DICTIONARY_SUFFIXES, MODEL_SUFFIX, PASTED_PREFIX
from sparsegui.files.container import kind_of
from sparsegui.files.idx import is_idx
from sparsegui.gui import dialogs
from sparsegui.gui.drops import local_paths
from sparsegui.gui.jobs import JobRunner
from sparsegui.gui.shelf import Entry, Shelf
from sparsegui.gui.tabs.base import Tab
from sparsegui.gui.tabs.denoise.tab import DenoiseTab
from sparsegui.gui.tabs.dictionary.tab import DictionaryTab
from sparsegui.gui.tabs.digits.tab import DigitsTab
from sparsegui.gui.tabs.fusion.tab import FusionTab
from sparsegui.gui.tabs.metal.tab import MetalTab
from sparsegui.gui.widgets.image_view import ZOOM_STEP, ImageView
from sparsegui.gui.widgets.layout import label
from sparsegui.progress import Progress
from sparsegui.version import __version__

Key = QKeySequence.StandardKey
RECENT_FILES = 10
USUAL_SIZE = QSize(1360, 860)
FRAME = QSize(10, 40)  # room for the title bar and borders


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.setWindowTitle("sparsegui")
        self.setAcceptDrops(True)
        self.tabs = QTabWidget()
        self.tabs.setDocumentMode(True)
        self.setCentralWidget(self.tabs)
        self._shelf = shelf = Shelf(self)
        self.fusion, self.metal, self.digits = FusionTab(shelf), MetalTab(), DigitsTab()
        self.dictionary, self.denoise = DictionaryTab(shelf), DenoiseTab(shelf)
        self._all_tabs: list[Tab] = [
            self.fusion,
            self.metal,
            self.digits,
            self.dictionary,
            self.denoise,
        ]
        for tab in self._all_tabs:
            self.tabs.addTab(tab, tab.title)
            tab.opened.connect(self._remember)
            tab.inspection_asked.connect(self._inspect)
        self.pixel_label = label()
        self.statusBar().addPermanentWidget(self.pixel_label)
        for view in self.findChildren(ImageView):
            view.hovered.connect(self.pixel_label.setText)
            view.setAcceptDrops(False)
        self._warmer = JobRunner(self)
        self._pasted = tempfile.TemporaryDirectory(prefix=PASTED_PREFIX)
        self._add_menus()
        self.resize((self.screen().availableSize() - FRAME).boundedTo(USUAL_SIZE))
        self.restoreGeometry(cast(QByteArray, QSettings().value("geometry", QByteArray())))

    @property
    def tab(self) -> Tab:
        return self._all_tabs[self.tabs.currentIndex()]

    def open_files(self, paths: list[Path]) -> None:
        if any(path.suffix.lower() in DICTIONARY_SUFFIXES for path in paths):
            self.tabs.setCurrentWidget(self.dictionary)
        elif models := [path for path in paths if path.suffix.lower() == MODEL_SUFFIX]:
            try:
                self.tabs.setCurrentWidget(
                    self.digits if kind_of(models[0]) == DIGIT_MODEL else self.metal
                )
            except InputError as error:
                self.tab.status.show_error(str(error))
                return
        elif any(map(is_idx, paths)):
            self.tabs.setCurrentWidget(self.digits)
        self.tab.open_files(paths)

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

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if local_paths(event.mimeData()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.open_files(local_paths(event.mimeData()))

    def closeEvent(self, event: QCloseEvent) -> None:
        self.dictionary.learning.runner.cancel()
        unsaved = sorted(f"“{entry.name}”" for entry in self._shelf.unsaved)
        names = ", ".join(unsaved + [each for tab in self._all_tabs for each in tab.unsaved()])
        if names and not dialogs.confirm(self, f"Not saved yet: {names}. Close anyway?"):
            event.ignore()
            return
        self._shelf.unsaved.clear()
        QSettings().setValue("geometry", self.saveGeometry())
        self.hide()  # a kernel that is compiling cannot stop at once
        self._warmer.cancel()
        for tab in self._all_tabs:
            tab.shut_down()
        self._warmer.shut_down()
        self._pasted.cleanup()

    def _inspect(self, entry: Entry, frame: Any) -> None:
        self.tabs.setCurrentWidget(self.dictionary)
        self.dictionary.inspect(entry, frame)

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
        _add(self.menuBar().addMenu("&Help"), "&About sparsegui", "", self._about)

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

    def _about(self) -> None:
        credits = resource("CREDITS.txt").read_text("utf-8")
        QMessageBox.about(self, "About sparsegui", f"sparsegui {__version__}\n\n{credits}")


def _add(menu: QMenu, title: str, keys: Any, action: Callable[[], object]) -> None:
    entry = menu.addAction(title)
    entry.setShortcut(QKeySequence(keys))
    entry.triggered.connect(lambda: action())
