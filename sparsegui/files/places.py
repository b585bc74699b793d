"""How a saved file refers to images, so that it may move with them or without them."""

import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sparsegui.files.saved_values import require

Namer = Callable[[Path], dict[str, Any]]
"""Gives what to save for an image."""
Finder = Callable[[Mapping[str, Any]], Path]
"""Gives where that image is now."""


@dataclass(frozen=True)
class Beside:
    """By absolute path, and by the path from the `saved` file, which is tried first."""

    saved: Path

    def of(self, image: Path) -> dict[str, Any]:
        place = {"path": str(image.resolve())}
        with suppress(ValueError):  # on another drive
            relative = os.path.relpath(image.resolve(), self.saved.resolve().parent)
            place["relative"] = Path(relative).as_posix()
        return place

    def find(self, place: Mapping[str, Any]) -> Path:
        options = self.options(place)
        return next(filter(os.path.exists, options), options[-1])

    def options(self, place: Mapping[str, Any]) -> list[Path]:
        require("\0" not in place["path"], "a path is impossible")
        folder = self.saved.resolve().parent
        moved = [(folder / place["relative"]).resolve()] if "relative" in place else []
        return [*moved, Path(place["path"])]
