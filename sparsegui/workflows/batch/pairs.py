"""Images whose names say that they belong together."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from string import ascii_lowercase

from sparsegui.analysis.fusion.modes import AUTO, MODES, PANSHARPEN
from sparsegui.names import folded
from sparsegui.progress import Progress, reporting
from sparsegui.workflows.batch.items import Item, left_over
from sparsegui.workflows.batch.thermal_sets import drone_pairs, holds_pair

# The kinds of fusion that words in a name give away: words for the first image, and for the second.
ROLES = [(key, mode.words[0].split(), mode.words[1].split()) for key, mode in MODES.items()]
ROLES += [("medical", ["pet", "spect"], ["ct"]), (AUTO, ["near"], ["far"])]
# A satellite's words count last: `ms` may be an exposure's milliseconds.
WORDS = [
    "|".join(
        word
        for key, first, second in ROLES
        for word in first + second
        if (key == PANSHARPEN.key) == last
    )
    for last in (False, True)
]
ROLE = [
    re.compile(rf"(.*(?<![^ _.-]))({at})(?![a-z])(.*)", re.IGNORECASE | re.DOTALL) for at in WORDS
]
ENDING = re.compile(r"(.+)(?:[ _.-]| \()([a-z]|[0-9]{1,3})\)?", re.IGNORECASE)
PLANE = re.compile(r"(.+)[ _.-]z([0-9]{1,4})(?![0-9])(.*)", re.IGNORECASE)  # as microscopes name
HOW_TO_NAME = "name pairs like x_A and x_B, x_1 and x_2, or x_vis and x_ir"
NO_PARTNER = f"it has no partner; {HOW_TO_NAME}."

Marked = list[tuple[str, Path]]
"""Files of one name, each with the word or ending that sets it apart."""


def sets_in(files: Sequence[Path]) -> list[Item]:
    """Pairs by their sensors' words, then by endings. A, B, C… or 1, 2, 3… are one stack."""
    items = [each for at in _grouped(files, _role) if (each := _by_role(_role(at[0][1])[0], at))]
    items += drone_pairs(_without(files, items))
    rest = _without(files, items)
    # Among sensors' pairs, ir_1 and ir_2 are no pair: each has lost its partner.
    widowed = {path for path in rest if items and _role(path)[1]}
    items += [left_over(path, NO_PARTNER) for path in widowed]
    for group in _grouped([path for path in rest if path not in widowed], _ending):
        items += _by_ending(group)
    places = {path: place for place, path in enumerate(files)}
    return sorted(items, key=lambda item: places[item.paths[0]])


def thermal_sets(files: Sequence[Path], progress: Progress) -> tuple[list[Item], list[Path]]:
    """A drone's pairs and the files with a photo inside, however the rest are split; and the rest.

    Such a file goes with another photograph only if their names make them a pair.
    """
    items = drone_pairs(files)
    rest = _without(files, items)
    whole = dict.fromkeys(filter(holds_pair, reporting(rest, progress, "Listing")))
    named = [
        item
        for item in (sets_in(rest) if whole else ())
        if len(item.paths) == 2 and not all(path in whole for path in item.paths)
    ]
    items += [Item(path.stem, (path,), found_by="file") for path in _without(list(whole), named)]
    return items, _without(files, items)


def pairs_across(first: Sequence[Path], second: Sequence[Path]) -> list[Item]:
    """Files of one name, or of one name but for the mark that each folder's files all have."""
    sides = [(path, side) for side, paths in enumerate((first, second)) for path in paths]
    marks = [{_ending(path)[1] for path in paths} for paths in (first, second)]
    marked = marks[0] != marks[1] and all(len(at) == 1 for at in marks)
    ways = [_whole, _role, _ending] if marked else [_whole, _role]
    items, left = [], dict(sides)
    for way in ways:
        for group in _grouped(list(left), way):
            if [left[path] for _, path in group] == [0, 1]:
                paths, name = tuple(path for _, path in group), way(group[0][1])[0]
                folders = [(path.absolute().parent.name.lower(), path) for path in paths]
                plain = Item(name, paths, found_by="names")
                items.append(_by_role(name, group) or _by_role(name, folders) or plain)
                del left[paths[0]], left[paths[1]]
    reason = "the other folder has no partner of this name, or several."
    return items + [left_over(path, reason) for path in left]


def has_role(item: Item) -> bool:
    """Whether it is a pair whose names say which sensor made each."""
    return item.kind != AUTO


def are_partners(first: Path, second: Path) -> bool:
    """Whether two folders are named for the two images of a pair, as `vis` and `ir` are."""
    return _by_role("", [(each.name.lower(), each) for each in (first, second)]) is not None


def _without(files: Sequence[Path], items: Sequence[Item]) -> list[Path]:
    taken = {path for item in items for path in item.paths}
    return [path for path in files if path not in taken]


def _grouped(files: Sequence[Path], split: Callable[[Path], tuple[str, str]]) -> list[Marked]:
    groups: dict[tuple[str, bool], Marked] = {}
    for path in files:
        name, mark = split(path)
        key = folded(name), bool(mark)
        groups.setdefault(key, []).append((mark, path))
    return list(groups.values())


def _by_ending(group: Marked) -> list[Item]:
    ordered = sorted(group, key=lambda each: (len(each[0]), each[0]))
    endings, count = [ending for ending, _ in ordered], len(group)
    runs = [ascii_lowercase[:count], *(map(str, range(start, start + count)) for start in (0, 1))]
    if count > 1 and endings in map(list, runs):
        return [Item(_ending(group[0][1])[0], tuple(path for _, path in ordered), found_by="names")]
    twice = endings[0] and len(set(endings)) < count
    reason = "several files have this name and ending; keep one of each." if twice else NO_PARTNER
    return [left_over(path, reason) for _, path in group]


def _by_role(name: str, group: Marked) -> Item | None:
    for kind, first, second in ROLES if len(group) == 2 else ():
        for (one, path), (other, other_path) in (group, group[::-1]):
            if one in first and other in second:
                return Item(name, (path, other_path), kind=kind, found_by="names")
    return None


def _whole(path: Path) -> tuple[str, str]:
    return path.stem, ""


def _role(path: Path) -> tuple[str, str]:
    if not (found := ROLE[0].fullmatch(path.stem) or ROLE[1].fullmatch(path.stem)):
        return _whole(path)
    name = found[1] + found[3].lstrip(" _.-")
    return name.strip(" _.-") or "fused", found[2].casefold()


def _ending(path: Path) -> tuple[str, str]:
    if found := PLANE.fullmatch(path.stem):
        return found[1] + found[3], str(int(found[2]))
    if not (found := ENDING.fullmatch(path.stem)):
        return _whole(path)
    return found[1], str(int(found[2])) if found[2].isdecimal() else found[2].casefold()
