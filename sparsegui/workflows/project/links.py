"""The files that a project refers to, and finding them again."""

import hashlib
import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from sparsegui.arrays import Array
from sparsegui.bundled import resource
from sparsegui.errors import InputError
from sparsegui.files import PASTED_PREFIX
from sparsegui.files.access import digest_of, reading, replacing
from sparsegui.files.places import Beside
from sparsegui.files.saved_values import require, typed
from sparsegui.progress import Progress

Entry = Mapping[str, Any]
"""A `bundled` sample, a `pasted` image's array, or a path, with a file's `size` and `sha256`."""


class Linker:
    """Numbers the files as a project is packed. One that is out of reach keeps its `known` hash."""

    def __init__(self, project: Path, known: Mapping[Path, Entry]) -> None:
        self._beside, self.known = Beside(project), dict(known)
        self._changing: set[Path] = set()
        self._numbers: dict[Path, int] = {}

    def of(self, image: Path, hashed: bool = True) -> dict[str, Any]:
        """A file that is meant to change is not `hashed`."""
        if not hashed:
            self._changing.add(image)
        return {"file": self._numbers.setdefault(image, len(self._numbers))}

    def entries(self, arrays: dict[str, Array], progress: Progress) -> list[Entry]:
        """A pasted image's file goes when the window closes, so it joins the `arrays`."""
        entries: list[Entry] = []
        for path, number in self._numbers.items():
            progress(number / len(self._numbers), "Saving")
            if path.resolve().is_relative_to(resource().resolve()):
                inside = path.resolve().relative_to(resource().resolve())
                entries.append({"bundled": inside.as_posix()})
            elif path.parent.name.startswith(PASTED_PREFIX) and path.is_file():
                with reading(path, "image") as stream:
                    arrays[f"pasted{number}"] = np.frombuffer(stream.read(), np.uint8)
                entries.append({"pasted": f"pasted{number}"})
            else:
                entries.append(self._entry(path))
        return entries

    def _entry(self, path: Path) -> Entry:
        if path in self._changing:
            return self._beside.of(path)
        with suppress(InputError, OSError):
            self.known[path] = {"sha256": digest_of(path), "size": path.stat().st_size}
        return {**self._beside.of(path), **self.known.get(path, {})}


@dataclass(frozen=True)
class Links:
    """Where each entry's file is now. The other lists hold numbers of entries.

    One that is `displaced` was taken from its old place, since the file beside the project differs.
    """

    beside: Beside
    entries: list[Entry]
    paths: list[Path]
    missing: list[int]
    changed: list[int]
    displaced: list[int]

    @classmethod
    def resolved(
        cls,
        entries: list[Entry],
        arrays: Mapping[str, Array],
        project: Path,
        pasted: Path,
        progress: Progress,
    ) -> "Links":
        links = cls(beside := Beside(project), entries, [], [], [], [])
        for number, entry in enumerate(entries):
            progress(number / len(entries), "Finding the images")
            if "size" in entry:
                require(
                    type(entry["size"]) is int and typed(str, entry["sha256"]), "a file has no hash"
                )
            if "bundled" in entry:
                require("\0" not in entry["bundled"], "a path is impossible")
                path = resource(entry["bundled"])
            elif "pasted" in entry:
                path = _unpacked(arrays[entry["pasted"]].tobytes(), pasted)
            elif same := [at for at in beside.options(entry) if _is(at, entry)][:1]:
                path = same[0]
                links.displaced.extend([number] * (path != beside.find(entry)))
            else:
                path = beside.find(entry)
                if "size" in entry:
                    (links.changed if path.is_file() else links.missing).append(number)
            links.paths.append(path)
        return links

    @property
    def known(self) -> dict[Path, Entry]:
        return {
            path: {"sha256": entry["sha256"], "size": entry["size"]}
            for path, entry in zip(self.paths, self.entries, strict=True)
            if "size" in entry
        }

    def trouble(self) -> str:
        fates = {
            "have changed since it was saved; check any work on them.": self.changed,
            "were taken from their old place: those beside the project differ.": self.displaced,
        }
        return " ".join(
            f"{len(numbers)} of this project's files, such as {self.paths[numbers[0]]}, {fate}"
            for fate, numbers in fates.items()
            if numbers
        )

    def has_changed(self, path: Path) -> bool:
        return any(self.paths[number] == path for number in self.changed)

    def destination(self, place: Entry) -> Path:
        """A folder to write to moves with the project, even if it is not there yet."""
        options = self.beside.options(self.entries[place["file"]])
        return next((each for each in options if each.parent.is_dir()), options[-1])

    def find(self, place: Entry) -> Path:
        require(typed(int, place["file"]) >= 0, "a file is wrongly numbered")
        return self.paths[place["file"]]

    def searched(self, folder: Path, progress: Progress) -> "Links":
        """With the missing files that lie under `folder`, known by content even if renamed."""
        by_size: dict[int, list[Path]] = {self.entries[at]["size"]: [] for at in self.missing}
        for path, size in _files_under(folder.resolve(), progress):
            by_size.get(size, []).append(path)
        paths, missing, taken = list(self.paths), [], set(self.paths)
        for done, number in enumerate(self.missing):
            progress(done / len(self.missing), "Comparing")
            entry, old = self.entries[number], paths[number]
            likeliest = sorted(
                (path for path in by_size[entry["size"]] if path not in taken),
                key=lambda path: (path.name != old.name, path.parent.name != old.parent.name),
            )
            if found := next((path for path in likeliest if _is(path, entry)), None):
                paths[number] = found
                taken.add(found)
            else:
                missing.append(number)
        return replace(self, paths=paths, missing=missing)


def _is(path: Path, entry: Entry) -> bool:
    try:
        same_size = path.stat().st_size == entry.get("size")
        return same_size and digest_of(path) == entry["sha256"]
    except (InputError, OSError):
        return False


def _unpacked(content: bytes, folder: Path) -> Path:
    path = folder.resolve() / f"pasted {hashlib.sha256(content).hexdigest()[:8]}.png"
    with replacing(path) as stream:
        stream.write(content)
    return path


def _files_under(folder: Path, progress: Progress) -> Iterator[tuple[Path, int]]:
    for parent, _, names in os.walk(folder):
        progress(0, "Searching")
        for name in names:
            with suppress(OSError):
                yield Path(parent, name), Path(parent, name).stat().st_size
