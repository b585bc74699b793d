"""How a saved file refers to images, so that it may move with them or without them."""

import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from sparsegui.errors import InputError, require
from sparsegui.files.images.reader import frame_at
from sparsegui.files.outputs import is_unchanged
from sparsegui.imaging.identity import PictureId


class Places(Protocol):
    def of(self, image: Path) -> dict[str, Any]:
        """What to save for an image."""

    def find(self, place: Mapping[str, Any]) -> Path:
        """Where that image is now."""


@dataclass(frozen=True)
class Beside:
    """By the path from the `saved` file, which names no folder above those that the two share."""

    saved: Path

    def of(self, image: Path) -> dict[str, Any]:
        try:
            relative = os.path.relpath(image.resolve(), self.saved.resolve().parent)
        except ValueError:  # on another drive
            relative = image.name
        return {"relative": Path(relative).as_posix()}

    def find(self, place: Mapping[str, Any]) -> Path:
        options = self.options(place)
        return next(filter(os.path.exists, options), options[-1])

    def options(self, place: Mapping[str, Any]) -> list[Path]:
        """Projects, and models of version 1, also have an absolute `path`."""
        paths = [place[key] for key in ("relative", "path") if key in place]
        require(paths and not any("\0" in each for each in paths), "a path is impossible")
        return [(self.saved.resolve().parent / each).resolve() for each in paths]


def completed(picture: PictureId, path: Path) -> PictureId:
    """A picture's id with its pixels' checksum, which version 1 lacks, if the file is unchanged."""
    with suppress(InputError):
        if not picture.pixels and is_unchanged(path, picture.sha256):
            return frame_at(path, picture.page).identify()
    return picture
