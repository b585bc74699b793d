"""The files that a project refers to, and finding them again."""

import hashlib
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from sparsegui.arrays import Array
from sparsegui.bundled import resource
from sparsegui.errors import InputError, require
from sparsegui.files import PASTED_PREFIX
from sparsegui.files.access import digest_of, reading
from sparsegui.files.folders import walk
from sparsegui.files.images.reader import checksums_of, frame_at, list_frames
from sparsegui.files.outputs import is_unchanged, replacing
from sparsegui.imaging.identity import PictureId
from sparsegui.progress import Progress, reporting
from sparsegui.saved import kinds
from sparsegui.saved.container import Container
from sparsegui.saved.places import Beside, completed
from sparsegui.saved.values import typed

FileEntry = Mapping[str, Any]
"""A `bundled` sample, a `pasted` image's array, or a path. A file has its `size` and `sha256`, and
the checksums of those `pages` that were looked at.
"""
FACTS = ("size", "sha256", "pages")


@dataclass(frozen=True)
class Links:
    """The files' `paths` by number, and what is `known` of each. The lists hold such numbers.

    One that is `displaced` was taken from its old place, since the file beside the project differs.
    """

    beside: Beside
    paths: dict[int, Path] = field(default_factory=dict)
    known: dict[Path, FileEntry] = field(default_factory=dict)
    entries: list[FileEntry] = field(default_factory=list)
    missing: list[int] = field(default_factory=list)
    changed: list[int] = field(default_factory=list)
    displaced: list[int] = field(default_factory=list)
    _numbers: dict[Path, int] = field(default_factory=dict)

    @classmethod
    def resolved(cls, saved: Container, project: Path, pasted: Path, progress: Progress) -> "Links":
        """Pasted images are put back into the folder `pasted`."""
        links = cls(Beside(project), entries=list(saved.provenance["files"]))
        for number, entry in enumerate(links.entries):
            progress(number / len(links.entries), "Finding the images")
            with suppress(*kinds.DAMAGE):  # what uses it is named later
                if "bundled" in entry:
                    links.paths[number] = resource(entry["bundled"]).resolve()
                elif "pasted" in entry:
                    links.paths[number] = _unpacked(saved.arrays[entry["pasted"]].tobytes(), pasted)
                else:
                    links._resolve(number, entry)
        return links

    def for_saving(self, project: Path, numbers: Collection[int]) -> "Links":
        """To number the files anew, but for those that must keep these `numbers`."""
        paths = {number: self.paths[number] for number in sorted(numbers) if number in self.paths}
        blanks: list[FileEntry] = [{}] * (max(numbers, default=-1) + 1)
        by_path = {path: number for number, path in paths.items()}
        return Links(Beside(project), paths, self.known, blanks, _numbers=by_path)

    def of(self, image: Path) -> dict[str, Any]:
        if image not in self._numbers:
            self._numbers[image], self.paths[len(self.entries)] = len(self.entries), image
            self.entries.append({})
        return {"file": self._numbers[image]}

    def described(self, arrays: dict[str, Array], progress: Progress) -> list[FileEntry]:
        """The entries to save. A pasted image's file goes with the window, so it joins `arrays`."""
        for number, path in self.paths.items():
            progress(number / len(self.entries), "Saving")
            if path.resolve().is_relative_to(bundled := resource().resolve()):
                self.entries[number] = {"bundled": path.resolve().relative_to(bundled).as_posix()}
            elif path.parent.name.startswith(PASTED_PREFIX) and path.is_file():
                with reading(path, "image") as stream:
                    arrays[f"pasted{number}"] = np.frombuffer(stream.read(), np.uint8)
                self.entries[number] = {"pasted": f"pasted{number}"}
            else:
                place = {"path": str(path.resolve()), **self.beside.of(path)}
                self.entries[number] = {**place, **self._facts(path)}
        return self.entries

    def find(self, place: Mapping[str, Any]) -> Path:
        require(typed(int, place["file"]) in self.paths, "a file is wrongly listed")
        return self.paths[place["file"]]

    def destination(self, place: Mapping[str, Any]) -> Path:
        options = self.beside.options(self.entries[place["file"]])
        return next((each for each in options if each.parent.is_dir()), options[-1])

    def completed(self, picture: PictureId) -> PictureId:
        same = (path for path, facts in self.known.items() if facts["sha256"] == picture.sha256)
        return picture if picture.pixels else completed(picture, next(same, Path()))

    def trouble(self) -> list[str]:
        fates = {
            "have changed since it was saved.": self.changed,
            "were taken from their old place: those beside the project differ.": self.displaced,
        }
        return [
            f"{len(numbers)} of this project's files, such as {self.paths[numbers[0]]}, {fate}"
            for fate, numbers in fates.items()
            if numbers
        ]

    def searched(self, folder: Path, progress: Progress) -> "Links":
        """With the missing files that lie under `folder`, known by content even if renamed."""
        by_size: dict[int, list[Path]] = {self.entries[at]["size"]: [] for at in self.missing}
        by_name: dict[str, list[Path]] = {self.paths[at].name: [] for at in self.missing}
        for path in (path for files, _ in walk(folder.resolve(), progress) for path in files):
            by_name.get(path.name, []).append(path)
            with suppress(OSError):
                by_size.get(path.stat().st_size, []).append(path)
        paths, known, missing = dict(self.paths), dict(self.known), []
        taken = set(paths.values())
        for number in reporting(self.missing, progress, "Comparing"):
            entry, old = self.entries[number], paths[number]
            likeliest = sorted(
                (at for at in by_size[entry["size"]] + by_name[old.name] if at not in taken),
                key=lambda path: (path.name != old.name, path.parent.name != old.parent.name),
            )
            if found := next((at for at in likeliest if _holds(at, known[old])), None):
                paths[number], known[found] = found, known[old]
                taken.add(found)
            else:
                missing.append(number)
        return replace(self, paths=paths, known=known, missing=missing)

    def _resolve(self, number: int, entry: FileEntry) -> None:
        path = self.beside.find(entry)
        if "size" in entry:
            facts = {name: entry.get(name, []) for name in FACTS}
            require(
                type(entry["size"]) is int and typed(str, entry["sha256"]), "a file has no hash"
            )
            same = next((at for at in self.beside.options(entry) if _holds(at, facts)), None)
            if same and same != path:
                self.displaced.append(number)
            elif not same:
                (self.changed if path.is_file() else self.missing).append(number)
            self.known[path := same or path] = facts
        self.paths[number] = path

    def _facts(self, path: Path) -> FileEntry:
        """A file that is out of reach keeps those that were known. An index is meant to change."""
        with suppress(InputError, OSError):
            if path.suffix.lower() != kinds.INDEX.suffix:
                digest, old = digest_of(path), self.known.get(path, {})
                pages = dict(old["pages"] if old.get("sha256") == digest else ())
                facts = path.stat().st_size, digest, [*(pages | checksums_of(digest)).items()]
                self.known[path] = dict(zip(FACTS, facts, strict=True))
        return self.known.get(path, {})


def _holds(path: Path, facts: FileEntry) -> bool:
    """Whether it is the same file, or one with the same pixels and other tags."""
    with suppress(InputError):
        pages = typed(list[tuple[int, str]], facts["pages"])
        return is_unchanged(path, facts["sha256"]) or (
            len(pages) == len(list_frames(path))
            and all(frame_at(path, page).identify().pixels == pixels for page, pixels in pages)
        )
    return False


def _unpacked(content: bytes, folder: Path) -> Path:
    path = folder.resolve() / f"pasted {hashlib.sha256(content).hexdigest()[:8]}.png"
    with replacing(path) as stream:
        stream.write(content)
    return path
