"""Finding, by their names, the images that belong together."""

import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path
from string import ascii_lowercase

from sparsegui.workflows.batch.items import Item

# The kinds of fusion that endings give away: words for the first image, and for the second.
ROLES = [
    ("infrared", {"vis", "visible", "vi", "rgb"}, {"ir", "infrared", "thermal", "nir", "lwir"}),
    ("medical", {"ct", "pet", "spect"}, {"mri", "mr"}),
    ("auto", {"near"}, {"far"}),
]
WORDS = sorted(word for _, first, second in ROLES for word in first | second)
ENDING = re.compile(rf"(.+?)[ _.-]([a-z]|[0-9]{{1,3}}|{'|'.join(WORDS)})", re.IGNORECASE)
HOW_TO_NAME = "name pairs like x_A and x_B, x_1 and x_2, or x_vis and x_ir"


def sets_in(files: Sequence[Path]) -> list[Item]:
    """Files that differ only in their ending. A, B, C… or 1, 2, 3… are one stack."""
    groups: dict[str, list[tuple[str, Path]]] = {}
    for path in files:
        name, ending = _split(path.stem)
        groups.setdefault(_plain(name) if ending else f"/{path.name}", []).append((ending, path))
    return [item for group in groups.values() for item in _from_group(group)]


def pairs_across(first: Sequence[Path], second: Sequence[Path]) -> list[Item]:
    """Files of one name in two folders; then those whose names differ only in their endings."""
    items, left = [], (list(first), list(second))
    for name_of in (lambda path: path.stem, lambda path: _split(path.stem)[0]):
        groups: dict[str, tuple[list[Path], list[Path]]] = {}
        for side, paths in enumerate(left):
            for path in paths:
                groups.setdefault(_plain(name_of(path)), ([], []))[side].append(path)
        left = [], []
        for ones, others in groups.values():
            if len(ones) == len(others) == 1 and (item := _across(ones[0], others[0])):
                items.append(item)
            else:
                left[0].extend(ones)
                left[1].extend(others)
    reason = "the other folder has no partner of this name, or several."
    return items + [_unmatched(path, reason) for paths in left for path in paths]


def _across(one: Path, other: Path) -> Item | None:
    """Endings must go together: scene_1 and scene_2 in two folders are two scenes."""
    if _plain(one.stem) == _plain(other.stem):
        folders = [(path.absolute().parent.name.lower(), path) for path in (one, other)]
        return _by_role(one.stem, folders) or Item(one.stem, (one, other))
    (name, ending), (_, other_ending) = _split(one.stem), _split(other.stem)
    if {ending, other_ending} == {"a", "b"}:
        return Item(name, (one, other))
    # Two numbers are a pair's places only where the name has a number of its own.
    if {ending, other_ending} == {"1", "2"} and re.search(r"\d", name):
        return Item(name, (one, other))
    return _by_role(name, [(ending, one), (other_ending, other)])


def _from_group(group: list[tuple[str, Path]]) -> list[Item]:
    name = _split(group[0][1].stem)[0]
    if item := _by_role(name, group):
        return [item]
    ordered = sorted(group, key=lambda each: (len(each[0]), each[0]))
    endings, count = [ending for ending, _ in ordered], len(group)
    runs = [ascii_lowercase[:count], *(map(str, range(start, start + count)) for start in (0, 1))]
    if count > 1 and endings in map(list, runs):
        return [Item(name, tuple(path for _, path in ordered))]
    if len(set(endings)) < count:
        reason = "several files have this name and ending; keep one of each."
    else:
        reason = f"it has no partner; {HOW_TO_NAME}."
    return [_unmatched(path, reason) for _, path in group]


def _by_role(name: str, group: Sequence[tuple[str, Path]]) -> Item | None:
    for kind, first, second in ROLES if len(group) == 2 else ():
        for (one, path), (other, other_path) in (group, group[::-1]):
            if one in first and other in second:
                return Item(name, (path, other_path), kind=kind)
    return None


def _split(stem: str) -> tuple[str, str]:
    if found := ENDING.fullmatch(stem):
        return found[1], str(int(found[2])) if found[2].isdecimal() else found[2].casefold()
    return stem, ""


def _plain(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def _unmatched(path: Path, reason: str) -> Item:
    return Item(path.name, (path,), problem=f"{path}: {reason}")
