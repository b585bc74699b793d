"""The menu bar, which also holds the window's shortcuts."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices, QKeySequence
from PySide6.QtWidgets import QMenu

from sparsegui.files import PROJECT_SUFFIX
from sparsegui.gui import dialogs, recent
from sparsegui.gui.about import show_about
from sparsegui.gui.tabs.bench import TITLES
from sparsegui.gui.widgets.image_view import ZOOM_STEP, ImageView
from sparsegui.log import log_path

if TYPE_CHECKING:
    from sparsegui.gui.window import MainWindow

Key = QKeySequence.StandardKey


def add_menus(window: "MainWindow") -> None:
    _fill_file(window.menuBar().addMenu("&File"), window)
    _fill_view(window.menuBar().addMenu("&View"), window)
    _fill_help(window.menuBar().addMenu("&Help"), window)


def _fill_file(menu: QMenu, window: "MainWindow") -> None:
    projects, take = window.projects, window.open_files

    def ask_project() -> None:
        if path := dialogs.ask_one(window, "Projects", [PROJECT_SUFFIX]):
            projects.open(path)

    _add(menu, "&Open images…", lambda: take(dialogs.ask_images(window)), Key.Open)
    _add(menu, "Open &dictionary…", lambda: take(dialogs.ask_dictionaries(window)))
    _add(menu, "Open &model…", lambda: take(dialogs.ask_models(window)))
    latest = menu.addMenu("Open &recent")
    latest.setObjectName("recent")
    latest.aboutToShow.connect(lambda: _fill_recent(latest, take))
    _add(menu, "&Paste image", window.paste, Key.Paste)
    _add(menu, "&Save result…", lambda: window.tab.save(), Key.Save)
    _add(menu, "&How was a file made?…", window.show_provenance)
    menu.addSeparator()
    _add(menu, "&New project", projects.new, Key.New)
    _add(menu, "Open pro&ject…", ask_project, "Ctrl+Shift+O")
    _add(menu, "Save projec&t", projects.save, "Ctrl+Shift+S")
    _add(menu, "Save project &as…", projects.save_as)
    menu.addSeparator()
    _add(menu, "&Quit", window.close, "Ctrl+Q")


def _fill_recent(menu: QMenu, take: Callable[[list[Path]], object]) -> None:
    menu.clear()
    for name in recent.names():
        _add(menu, name.replace("&", "&&"), partial(take, [Path(name)]))
    if menu.isEmpty():
        menu.addAction("None yet").setEnabled(False)


def _fill_view(menu: QMenu, window: "MainWindow") -> None:
    def on_main_view(change: Callable[[ImageView], object]) -> None:
        if views := [view for view in window.tab.findChildren(ImageView) if view.isVisible()]:
            change(max(views, key=lambda view: (view.hasFocus(), view.width())))

    zooms: list[tuple[str, Key | str, Callable[[ImageView], object]]] = [
        ("Zoom &in", Key.ZoomIn, lambda view: view.link.zoom(ZOOM_STEP)),
        ("Zoom &out", Key.ZoomOut, lambda view: view.link.zoom(1 / ZOOM_STEP)),
        ("&Fit", "Ctrl+0", lambda view: view.link.fit()),
        ("&Actual size", "Ctrl+1", ImageView.show_actual_size),
    ]
    for title, keys, change in zooms:
        _add(menu, title, partial(on_main_view, change), keys)
    menu.addSeparator()
    for number, (key, title) in enumerate(TITLES.items(), 1):
        _add(menu, title, partial(lambda key: window.bench.go_to(key), key), f"Alt+{number}")
    _add(menu, "&Next tab", lambda: window.bench.step(1), Key.NextChild)
    _add(menu, "&Previous tab", lambda: window.bench.step(-1), Key.PreviousChild)


def _fill_help(menu: QMenu, window: "MainWindow") -> None:
    log = QUrl.fromLocalFile(log_path().parent)
    _add(menu, "&Manual for this tab", window.show_manual, "F1")
    _add(menu, "The window and its &keys", lambda: window.show_manual("window"))
    menu.addSeparator()
    _add(menu, "Show the &log's folder", lambda: QDesktopServices.openUrl(log))
    _add(menu, "&About sparsegui", lambda: show_about(window))


def _add(menu: QMenu, title: str, action: Callable[[], object], keys: Key | str = "") -> None:
    entry = menu.addAction(title)
    entry.setShortcuts(keys if isinstance(keys, Key) else [QKeySequence(keys)])
    entry.triggered.connect(lambda: action())
