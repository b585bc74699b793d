"""The menu bar, which also holds the window's shortcuts, and the tool bar."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Protocol

from PySide6.QtCore import QSize, Qt, QUrl
from PySide6.QtGui import QAction, QActionGroup, QDesktopServices, QKeySequence
from PySide6.QtWidgets import QMenu, QMenuBar, QToolBar, QToolButton, QWidget

from sparsegui.gui import dialogs
from sparsegui.gui.about import show_about
from sparsegui.gui.projects import Projects
from sparsegui.gui.tabs.table import TABS
from sparsegui.gui.theme import ON_BAR, THEMES, choose_theme, chosen_theme
from sparsegui.gui.widgets.icons import icon
from sparsegui.gui.widgets.image_view import ZOOM_STEP, ImageView
from sparsegui.log import log_path

Key = QKeySequence.StandardKey
SYMBOL_SIDE = 18


class Window(Protocol):
    projects: Projects

    def open_files(self, paths: list[Path]) -> None: ...
    def paste(self) -> None: ...
    def toggle_display(self) -> None: ...
    def show_provenance(self) -> None: ...
    def show_manual(self, page: str = "") -> None: ...
    def close(self) -> bool: ...


def add_menus(bar: QMenuBar, window: Window) -> QToolBar:
    """Returns the tool bar, which repeats the entries that have an icon."""
    tools = QToolBar("Tools", iconSize=QSize(SYMBOL_SIDE, SYMBOL_SIDE))
    _fill_file(bar.addMenu("&File"), bar.window(), window)
    _fill_view(bar.addMenu("&View"), bar.window(), window)
    _fill_help(bar.addMenu("&Help"), bar.window(), window)
    for menu in bar.findChildren(QMenu, options=Qt.FindChildOption.FindDirectChildrenOnly):
        tools.addActions([entry for entry in menu.actions() if not entry.icon().isNull()])
    for each in tools.findChildren(QToolButton):
        each.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
    return tools


def _fill_file(menu: QMenu, parent: QWidget, window: Window) -> None:
    projects, take = window.projects, window.open_files
    _add(menu, "&Open images…", lambda: take(dialogs.ask_images(parent)), Key.Open, "folder-open")
    _add(menu, "Open &dictionary…", lambda: take(dialogs.ask_dictionaries(parent)))
    _add(menu, "Open &model…", lambda: take(dialogs.ask_models(parent)))
    latest = menu.addMenu("Open &recent")
    latest.setObjectName("recent")
    latest.aboutToShow.connect(lambda: _fill_recent(latest, take))
    _add(menu, "&Paste image", window.paste, Key.Paste)
    _add(menu, "&Save result…", lambda: window.projects.bench.tab.save(), Key.Save, "download")
    _add(menu, "&How was a file made?…", window.show_provenance)
    menu.addSeparator()
    _add(menu, "&New project", projects.new, Key.New)
    _add(menu, "Open pro&ject…", lambda: take(dialogs.ask_projects(parent)), "Ctrl+Shift+O")
    _add(menu, "Save projec&t", projects.save, "Ctrl+Shift+S", "save")
    _add(menu, "Save project &as…", projects.save_as)
    menu.addSeparator()
    _add(menu, "&Quit", window.close, "Ctrl+Q")


def _fill_recent(menu: QMenu, take: Callable[[list[Path]], object]) -> None:
    menu.clear()
    for name in dialogs.recent_files():
        _add(menu, name.replace("&", "&&"), partial(take, [Path(name)]))
    if menu.isEmpty():
        menu.addAction("None yet").setEnabled(False)


def _fill_view(menu: QMenu, parent: QWidget, window: Window) -> None:
    def on_main_view(change: Callable[[ImageView], object]) -> None:
        if view := window.projects.bench.main_view():
            change(view)

    def go_to(key: str) -> None:
        window.projects.bench.go_to(key)

    zooms: list[tuple[str, Key | str, str, Callable[[ImageView], object]]] = [
        ("Zoom &in", Key.ZoomIn, "zoom-in", lambda view: view.link.zoom(ZOOM_STEP)),
        ("Zoom &out", Key.ZoomOut, "zoom-out", lambda view: view.link.zoom(1 / ZOOM_STEP)),
        ("&Fit", "Ctrl+0", "maximize", lambda view: view.link.fit()),
        ("&Actual size", "Ctrl+1", "", ImageView.show_actual_size),
    ]
    for title, keys, symbol, change in zooms:
        _add(menu, title, partial(on_main_view, change), keys, symbol)
    _add(menu, "&Brightness, channels and palette", window.toggle_display, "Ctrl+D", "contrast")
    _fill_themes(menu.addMenu("&Light or dark"), parent)
    menu.addSeparator()
    for number, (key, tab) in enumerate(TABS.items()):
        _add(menu, tab.title, partial(go_to, key), f"Alt+{number}")
    _add(menu, "&Next tab", lambda: window.projects.bench.step(1), Key.NextChild)
    _add(menu, "&Previous tab", lambda: window.projects.bench.step(-1), Key.PreviousChild)


def _fill_themes(menu: QMenu, parent: QWidget) -> None:
    _give_symbol(menu.menuAction(), "sun-moon")
    group = QActionGroup(menu)
    for name, title in THEMES.items():
        entry = group.addAction(_add(menu, title, partial(choose_theme, parent, name)))
        entry.setCheckable(True)
        entry.setChecked(name == chosen_theme())


def _fill_help(menu: QMenu, parent: QWidget, window: Window) -> None:
    log = QUrl.fromLocalFile(log_path().parent)
    _add(menu, "&Manual for this tab", window.show_manual, "F1", "circle-question-mark")
    _add(menu, "The window and its &keys", lambda: window.show_manual("window"))
    menu.addSeparator()
    _add(menu, "&Get the pretrained descriptor…", lambda: window.projects.bench.fetch_weights())
    _add(menu, "Show the &log's folder", lambda: QDesktopServices.openUrl(log))
    _add(menu, "&About sparsegui", lambda: show_about(parent))


def _add(
    menu: QMenu, title: str, action: Callable[[], object], keys: Key | str = "", symbol: str = ""
) -> QAction:
    entry = menu.addAction(title)
    entry.setShortcuts(keys if isinstance(keys, Key) else [QKeySequence(keys)])
    entry.triggered.connect(lambda: action())
    if symbol:
        shortcut = entry.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        entry.setToolTip(f"{entry.toolTip()} ({shortcut})")
        _give_symbol(entry, symbol)
    return entry


def _give_symbol(entry: QAction, symbol: str) -> None:
    entry.setIcon(icon(symbol, ON_BAR, SYMBOL_SIDE))
    entry.setIconVisibleInMenu(False)  # it is in the bar's colour
