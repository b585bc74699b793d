"""Splitting a camera's run of photographs into stacks, by capture time or by count."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from pathlib import Path
from statistics import median
from string import digits
from typing import TYPE_CHECKING

from sparsegui.files.images.formats import format_named
from sparsegui.lazy import deferred
from sparsegui.names import folded
from sparsegui.progress import Progress, reporting
from sparsegui.workflows.batch.bursts import Gap, gaps_between, runs_of
from sparsegui.workflows.batch.items import Item, left_over

if TYPE_CHECKING:
    from sparsegui.files.images.capture import Capture

    Captures = Mapping[Path, Capture]

CAMERA_FOLDER = re.compile(r"[1-9]\d\d(?=.*[A-Z])[A-Z0-9_]{5}")  # as 100CANON
FILE_NUMBER = re.compile(r"\D.{3}(\d{4})")  # as IMG_9999, which IMG_0001 follows
LAST_NUMBER, MOST_DELETED = 9999, 100
SLOW_PACE = 20  # seconds a frame
NO_TIME = "it has no capture time, so it is in no stack; split every N frames, or by sub-folder."
SET_THE_GAP = "If the split is wrong, split by capture time and give the gap."
_capture_of = deferred("sparsegui.files.images.capture:capture_of")  # slow to import


def is_camera_folder(folder: Path) -> bool:
    """A camera starts a new one when the last is full, even in the middle of a stack."""
    folder = folder.absolute()
    return folder.parent.name.upper() == "DCIM" or bool(CAMERA_FOLDER.fullmatch(folder.name))


def captures_of(files: Sequence[Path], progress: Progress) -> Captures:
    """When each file was taken, for those that say."""
    read = ((path, _capture_of(path)) for path in reporting(files, progress, "Reading times"))
    return {path: capture for path, capture in read if capture}


def in_shooting_order(files: Sequence[Path]) -> list[Path]:
    """Files in counting order, but in each folder, numbers that have started again come last."""
    folders = groupby(files, lambda path: path.parent)
    return [path for _, own in folders for path in _rolled_over(list(own))]


def split_by_time(files: Sequence[Path], captures: Captures, gap: float | None) -> list[Item]:
    """An item for each burst of shots.

    `gap` is the longest within a stack, in seconds, if the user has given it.
    """
    files = _without_twins(in_shooting_order(files), captures)
    timed = sorted((at for at in files if at in captures), key=lambda at: captures[at].time)
    gaps, items = gaps_between([captures[path] for path in timed], gap), []
    for run in runs_of(gaps) if timed else ():
        paths = timed[run.start : run.stop]
        if len(paths) == 1:
            items.append(_alone(paths[0], gaps[max(0, run.start - 1) : run.stop]))
        else:
            doubts = _doubts(timed, gaps, run) if gap is None else ""
            items.append(Item(_name(paths), tuple(paths), found_by="time", doubt=doubts))
    return _with_untimed(items, files, captures)


def split_by_count(files: Sequence[Path], captures: Captures, every: int) -> list[Item]:
    files, items = in_shooting_order(files), []
    after_pauses = set(starts_of_bursts(files, captures))
    for start in range(0, len(files), every):
        if len(paths := files[start : start + every]) == 1:
            items.append(left_over(paths[0], f"it is left over after the stacks of {every}."))
            continue
        doubts = [f"It has only {len(paths)} of {every} frames."] if len(paths) < every else []
        doubts += [
            f"The camera paused before {path.name}: a frame may be missing or extra."
            for path in paths[1:]
            if path in after_pauses
        ][:1]
        items.append(Item(_name(paths), tuple(paths), found_by="count", doubt=" ".join(doubts)))
    return items


def starts_of_bursts(files: Sequence[Path], captures: Captures) -> list[Path]:
    """The files that were beyond doubt taken after a pause."""
    timed = sorted((at for at in files if at in captures), key=lambda at: captures[at].time)
    gaps = gaps_between([captures[path] for path in timed])
    return [at for at, gap in zip(timed[1:], gaps, strict=True) if gap.pause and not gap.doubtful]


def _rolled_over(files: list[Path]) -> list[Path]:
    numbers = [int(found[1]) for path in files if (found := FILE_NUMBER.fullmatch(path.stem))]
    steps = [later - earlier for earlier, later in pairwise(numbers)]
    if len(numbers) < max(2, len(files)):
        return files
    if numbers[0] + LAST_NUMBER - numbers[-1] >= min(MOST_DELETED, max(steps)):
        return files
    first = steps.index(max(steps)) + 1
    return files[first:] + files[:first]


def _without_twins(files: list[Path], captures: Captures) -> list[Path]:
    """Listing a folder leaves out a JPEG's raw twin. Here go those that are in another folder."""
    twins = {path for path in captures if (kind := format_named(path)) and kind.twin}
    shots = {
        at: (folded(at.stem), each.time.replace(microsecond=0)) for at, each in captures.items()
    }
    taken = {shot for path, shot in shots.items() if path not in twins}
    return [path for path in files if not (path in twins and shots[path] in taken)]


def _with_untimed(items: list[Item], files: list[Path], captures: Captures) -> list[Item]:
    """A frame without a time joins a stack if its name lies between two of that stack's."""
    homes = {path: at for at, item in enumerate(items) for path in item.paths}
    runs = [list(run) for _, run in groupby(files, lambda path: path in captures)]
    for at, run in enumerate(runs):
        if run[0] in captures:
            continue
        if not (0 < at < len(runs) - 1 and homes[runs[at - 1][-1]] == homes[runs[at + 1][0]]):
            items += [left_over(path, NO_TIME) for path in run]
            continue
        item = items[home := homes[before := runs[at - 1][-1]]]
        place = item.paths.index(before) + 1
        notes = (f"{path.name} has no capture time, and was placed by its name." for path in run)
        paths = (*item.paths[:place], *run, *item.paths[place:])
        items[home] = replace(item, paths=paths, doubt=" ".join([item.doubt, *notes]).strip())
    return items


def _doubts(timed: Sequence[Path], gaps: Sequence[Gap], run: range) -> str:
    doubts, within = [], gaps[run.start : run.stop - 1]
    if run.start and (before := gaps[run.start - 1]).doubtful:
        doubts.append(f"It began only {_span(before.seconds)} after {timed[run.start - 1].name}.")
    if unsure := [at for at in run[:-1] if gaps[at].doubtful]:
        at = max(unsure, key=lambda at: gaps[at].seconds)
        doubts.append(f"It has a pause of {_span(gaps[at].seconds)} before {timed[at + 1].name}.")
    if (pace := median(gap.seconds for gap in within)) > SLOW_PACE:
        doubts.append(f"Its frames are {_span(pace)} apart, and may be separate pictures.")
    return " ".join([*doubts, SET_THE_GAP]) if doubts else ""


def _alone(path: Path, beside: Sequence[Gap]) -> Item:
    nearest = f", {_span(min(gap.seconds for gap in beside))} from the nearest" if beside else ""
    return left_over(path, f"it was taken alone{nearest}, so it is in no stack.")


def _span(seconds: float) -> str:
    for unit, length in (("days", 86400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:.0f} {unit}"
    return f"{round(seconds, 1 if seconds < 10 else 0):g} s"


def _name(paths: Sequence[Path]) -> str:
    """As IMG_0007-0012."""
    first, last = paths[0].stem, paths[-1].stem
    return f"{first}-{last.removeprefix(first.rstrip(digits)) or last}"
