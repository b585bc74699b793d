"""Turning what several tabs' states hold into JSON and arrays, and back."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from sparsegui.arrays import Array
from sparsegui.errors import InputError
from sparsegui.files.container import Container, container_of
from sparsegui.files.images.reader import ImageRef, list_frames
from sparsegui.files.saved_values import require, typed
from sparsegui.workflows.project.links import Linker, Links

Json = Mapping[str, Any]


class Packer:
    def __init__(self, places: Linker) -> None:
        self.places = places
        self.arrays: dict[str, Array] = {}

    def array(self, array: Array) -> str:
        self.arrays[name := f"array{len(self.arrays)}"] = array
        return name

    def container(self, inner: Container) -> Json:
        """A model or dictionary, laid out as in a file of its own."""
        arrays = {name: self.array(array) for name, array in inner.arrays.items()}
        return vars(inner) | {"arrays": arrays}

    def path(self, path: Path | None) -> Json | None:
        return self.places.of(path) if path else None

    def paths(self, paths: Iterable[Path | None]) -> list[Json | None]:
        return [self.path(each) for each in paths]

    def frame(self, frame: ImageRef) -> Json:
        facts = {"name": frame.name, "pages": frame.pages, "frames": frame.frames_in_file}
        return self.places.of(frame.path.resolve()) | facts

    def frames(self, frames: Iterable[ImageRef]) -> list[Json]:
        return [self.frame(frame) for frame in frames]


class Unpacker:
    def __init__(self, places: Links, arrays: Mapping[str, Array]) -> None:
        self.places, self.arrays = places, arrays
        self._listed = cache(list_frames)

    def container(self, saved: Json) -> Container:
        arrays = {name: self.arrays[stored] for name, stored in saved["arrays"].items()}
        return container_of(saved, arrays)

    def path(self, saved: Json | None) -> Path | None:
        return self.places.find(saved) if saved is not None else None

    def paths(self, saved: Iterable[Json]) -> list[Path]:
        return [self.places.find(each) for each in saved]

    def frame(self, saved: Json) -> ImageRef:
        """One that cannot be opened stays on its list, so that what was done with it is kept."""
        path, name = self.places.find(saved), typed(str, saved["name"])
        require(pages := typed(tuple[int, ...], saved["pages"]), "an image has no page")
        try:
            frame = next(each for each in self._listed(path) if each.pages == pages)
        except (InputError, StopIteration):
            return ImageRef(path, name, pages, (0, 0), typed(int, saved["frames"]))
        return replace(frame, name=name) if path.name in name else frame

    def frames(self, saved: Iterable[Json]) -> list[ImageRef]:
        return [self.frame(each) for each in saved]
