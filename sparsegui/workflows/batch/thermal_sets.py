"""A thermal camera's files in a batch: a drone's pairs, and files that are a pair by themselves."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from sparsegui.errors import InputError
from sparsegui.files.images.reader import list_frames
from sparsegui.names import folded
from sparsegui.workflows.batch.items import Item

THERMAL, PHOTOS, SCREEN = "t", "zwv", "s"  # zoom, wide and visible; a screenshot is of no use
LETTERED = re.compile(r"(.+)[ _.-]([a-z])", re.IGNORECASE)
STAMP = re.compile(r"(?<!\d)\d{14}(?=_\d)")  # as in DJI_20240131120000_0001_T
APART = 3  # seconds by which the stamps of one shot's files may differ


def drone_pairs(files: Sequence[Path]) -> list[Item]:
    """Pair each _T file with its _Z, _W or _V. With several of those, each makes a pair."""
    shots: dict[tuple[Path, str], list[tuple[str, Path]]] = {}
    for path in files:
        if found := LETTERED.fullmatch(path.stem):
            key = path.parent, folded(STAMP.sub("", found[1]))
            shots.setdefault(key, []).append((found[2].lower(), path))
    items = []
    for shot in shots.values():
        if any(letter not in THERMAL + PHOTOS + SCREEN for letter, _ in shot):
            continue  # a stack that is lettered from A
        for thermal in (path for letter, path in shot if letter == THERMAL):
            photos = [at for letter, at in shot if letter in PHOTOS and _together(at, thermal)]
            for photo in photos:
                name = thermal.stem[:-2] if len(photos) == 1 else photo.stem
                items.append(Item(name, (photo, thermal), kind="infrared", found_by="names"))
    return items


def holds_pair(path: Path) -> bool:
    """Whether it has temperatures and a photo inside."""
    with suppress(InputError):  # which running it will report
        return path.suffix.lower() in (".jpg", ".jpeg") and len(list_frames(path)[0].layers) > 1
    return False


def _together(first: Path, second: Path) -> bool:
    stamps = [found[0] for path in (first, second) if (found := STAMP.search(path.stem))]
    with suppress(ValueError):
        one, other = (datetime.strptime(each, "%Y%m%d%H%M%S") for each in stamps)
        return abs((one - other).total_seconds()) <= APART
    return len(set(stamps)) < 2
