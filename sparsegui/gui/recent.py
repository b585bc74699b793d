"""The files that were last opened, kept between sessions."""

from collections.abc import Iterable
from pathlib import Path
from typing import cast

from PySide6.QtCore import QSettings

KEPT = 10


def names() -> list[str]:
    return cast(list[str], QSettings().value("recent", [], list))


def remember(paths: Iterable[Path]) -> None:
    newest_first = [*(str(path.absolute()) for path in paths), *names()]
    QSettings().setValue("recent", list(dict.fromkeys(newest_first))[:KEPT])
