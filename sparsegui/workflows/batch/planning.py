"""From folders to the items of a batch: pages, or images whose names belong together."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from string import ascii_lowercase

from sparsegui.analysis.fusion.modes import AUTO, MODES
from sparsegui.errors import InputError
from sparsegui.files.folders import images_in
from sparsegui.files.images.grouping import picks_of, stacks_in
from sparsegui.files.images.reader import list_frames
from sparsegui.names import folded
from sparsegui.progress import Progress, reporting, silent
from sparsegui.workflows.batch.items import Item, with_unique_names

# The kinds of fusion that words in a name give away: words for the first image, and for the second.
ROLES = [(key, mode.words[0].split(), mode.words[1].split()) for key, mode in MODES.items()]
ROLES.append((AUTO, ["near"], ["far"]))
WORDS = "|".join(sorted(word for _, first, second in ROLES for word in first + second))
ROLE = re.compile(rf"(.*(?<![^ _.-]))({WORDS})(?![a-z])(.*)", re.IGNORECASE | re.DOTALL)
ENDING = re.compile(r"(.+)[ _.-]([a-z]|[0-9]{1,3})", re.IGNORECASE)
HOW_TO_NAME = "name pairs like x_A and x_B, x_1 and x_2, or x_vis and x_ir"
NO_PARTNER = f"it has no partner; {HOW_TO_NAME}."

Marked = list[tuple[str, Path]]
"""Files of one name, each with the word or ending that sets it apart."""


def sets_in(files: Sequence[Path]) -> list[Item]:
    """Pairs by their sensors' words, then by endings. A, B, C… or 1, 2, 3… are one stack."""
    items = [each for at in _grouped(files, _role) if (each := _by_role(_role(at[0][1])[0], at))]
    paired = {path for item in items for path in item.paths}
    rest = [path for path in files if path not in paired]
    # Among sensors' pairs, ir_1 and ir_2 are no pair: each has lost its partner.
    widowed = {path for path in rest if items and _role(path)[1]}
    items += [_unmatched(path, NO_PARTNER) for path in widowed]
    for group in _grouped([path for path in rest if path not in widowed], _ending):
        items += _by_ending(group)
    places = {path: place for place, path in enumerate(files)}
    return sorted(items, key=lambda item: places[item.paths[0]])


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
                items.append(_by_role(name, group) or _by_role(name, folders) or Item(name, paths))
                del left[paths[0]], left[paths[1]]
    reason = "the other folder has no partner of this name, or several."
    return items + [_unmatched(path, reason) for path in left]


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
        return [Item(_ending(group[0][1])[0], tuple(path for _, path in ordered))]
    twice = endings[0] and len(set(endings)) < count
    reason = "several files have this name and ending; keep one of each." if twice else NO_PARTNER
    return [_unmatched(path, reason) for _, path in group]


def _by_role(name: str, group: Marked) -> Item | None:
    for kind, first, second in ROLES if len(group) == 2 else ():
        for (one, path), (other, other_path) in (group, group[::-1]):
            if one in first and other in second:
                return Item(name, (path, other_path), kind=kind)
    return None


def _whole(path: Path) -> tuple[str, str]:
    return path.stem, ""


def _role(path: Path) -> tuple[str, str]:
    if not (found := ROLE.fullmatch(path.stem)):
        return _whole(path)
    name = found[1] + found[3].lstrip(" _.-")
    return name.strip(" _.-") or "fused", found[2].casefold()


def _ending(path: Path) -> tuple[str, str]:
    if not (found := ENDING.fullmatch(path.stem)):
        return _whole(path)
    return found[1], str(int(found[2])) if found[2].isdecimal() else found[2].casefold()


def _unmatched(path: Path, reason: str) -> Item:
    return Item(path.name, (path,), problem=f"{path}: {reason}")


def plan_pages(folders: Sequence[Path], progress: Progress = silent) -> list[Item]:
    """Each page of each image."""
    files = reporting(images_in(folders[0]), progress, "Listing")
    return with_unique_names([item for path in files for item in _pages_of(path)])


def plan_pairs(folders: Sequence[Path], progress: Progress = silent) -> list[Item]:
    """The pairs and stacks in one folder, or the pairs across two."""
    files = [images_in(folder) for folder in folders]
    if len(folders) == 1:
        items, advice = sets_in(files[0]), HOW_TO_NAME
    elif folders[0].samefile(folders[1]):
        raise InputError(f"{folders[1]}: the second folder is the same as the first.")
    else:
        items, advice = pairs_across(*files), f"no name is in {folders[1]} too"
    items = [each for item in reporting(items, progress, "Listing") for each in _stacks_of(item)]
    if all(item.problem for item in items):
        raise InputError(f"{folders[0]}: there are no pairs here; {advice}.")
    return with_unique_names(items)


def _pages_of(path: Path) -> list[Item]:
    try:
        frames = list_frames(path)
    except InputError as error:
        return [Item(path.stem, (path,), problem=str(error))]
    return [
        Item(
            _numbered(path.stem, frame.numbers or {"page": number} if len(frames) > 1 else {}),
            (path,),
            frame.page,
        )
        for number, frame in enumerate(frames, 1)
    ]


def _stacks_of(item: Item) -> list[Item]:
    """Each series and time of its files is fused apart. A stack in one file needs no partner."""
    try:
        stacks = list(stacks_in(list_frames(item.paths[0])).values())
    except InputError:  # which running it will report
        return [item]
    if item.problem and min(map(len, stacks)) > 1 and item.problem.endswith(NO_PARTNER):
        item = Item(item.paths[0].stem, item.paths)
    if item.problem or len(stacks) == 1:
        return [item]
    return [
        replace(
            item,
            name=_numbered(item.name, {at: n for at, (n,) in picks.items()}),
            picks=tuple(picks.items()),
        )
        for picks in map(picks_of, stacks)
    ]


def _numbered(name: str, numbers: Mapping[str, int]) -> str:
    return "_".join([name, *(f"{axis}{number}" for axis, number in numbers.items())])
