"""The window's colours, light and dark. `resources/theme.qss` says where each goes."""

from string import Template

from PySide6.QtCore import QDir, QSettings, Qt
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication, QWidget

from sparsegui.bundled import resource

Role, Scheme = QPalette.ColorRole, Qt.ColorScheme
THEMES = {"system": "As the system", "light": "Light", "dark": "Dark"}
SCHEMES = {"light": Scheme.Light, "dark": Scheme.Dark}
ON_BAR = "#c9d8e6"
# Each in light, and in dark.
COLOURS = {
    "window": ("#f1f4f7", "#1b2127"),
    "panel": ("#ffffff", "#232b33"),
    "base": ("#ffffff", "#151a1f"),
    "button": ("#ffffff", "#2c363f"),
    "line": ("#dde3e9", "#313b45"),
    "edge": ("#b9c4cf", "#4b5966"),
    "text": ("#1a252f", "#e6ebf0"),
    "muted": ("#566573", "#a2b0bd"),
    "faint": ("#97a3af", "#687684"),
    "accent": ("#0a6bb0", "#1773b8"),
    "accent_hover": ("#085a95", "#1264a3"),
    "link": ("#0a6bb0", "#6fbdee"),
    "tint": ("#e8f2fa", "#2b3d4d"),
    "chosen": ("#cfe5f6", "#23496a"),
    "progress": ("#8cc3ea", "#1773b8"),
    "warning": ("#fbe6d4", "#4a2f1b"),
    "bar": ("#14344d", "#0e1f2d"),
    "bar_hover": ("#2a506e", "#24425a"),
    "on_bar": (ON_BAR, ON_BAR),
}
ROLES = {
    Role.Window: "window",
    Role.Base: "base",
    Role.AlternateBase: "window",
    Role.Button: "button",
    Role.Mid: "edge",
    Role.Shadow: "bar",
    Role.Highlight: "chosen",
    Role.Accent: "link",
    Role.Link: "link",
    Role.LinkVisited: "link",
    Role.PlaceholderText: "muted",
    Role.HighlightedText: "text",
}
INKS = Role.WindowText, Role.Text, Role.ButtonText


def chosen_theme() -> str:
    name = QSettings().value("theme")
    return name if name in list(THEMES) else "system"


def choose_theme(window: QWidget, name: str) -> None:
    QSettings().setValue("theme", name)
    apply_theme(window)


def apply_theme(window: QWidget) -> None:
    """Also to be called when the system changes between light and dark."""
    name, hints = chosen_theme(), QApplication.styleHints()
    hints.setColorScheme(SCHEMES.get(name, Scheme.Unknown))  # for the title bar
    dark = SCHEMES.get(name, hints.colorScheme()) == Scheme.Dark
    colours = {key: pair[dark] for key, pair in COLOURS.items()}
    QDir.setSearchPaths("icons", [str(resource("icons"))])
    QApplication.setPalette(_palette(colours))
    # On the application it would be matched again at each step of building a tab.
    window.setStyleSheet(Template(resource("theme.qss").read_text("utf-8")).substitute(colours))


def _palette(colours: dict[str, str]) -> QPalette:
    palette = QPalette(QColor(colours["button"]), QColor(colours["window"]))
    for role, key in (ROLES | dict.fromkeys(INKS, "text")).items():
        palette.setColor(role, QColor(colours[key]))
    for role in INKS:
        palette.setColor(QPalette.ColorGroup.Disabled, role, QColor(colours["faint"]))
    return palette
