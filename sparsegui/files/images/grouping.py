"""Frames that belong together: a scanner's slices put in order, and one stack among several."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from sparsegui.errors import InputError
from sparsegui.files.images.planes import Slice, places_at
from sparsegui.files.images.reader import ImageRef, axes_of

Key = TypeVar("Key")
Picks = Mapping[str, Collection[int]]
"""The series, times or planes that a user has chosen, by axis, counted from 1."""

FEWEST_SLICES = 3  # two files are a pair, and keep their order
NO_PICTURE = "this DICOM file holds no picture."
PLURALS = {"series": "series", "time": "times", "plane": "planes"}


def as_volumes(frames: Sequence[ImageRef]) -> list[ImageRef]:
    """The files of a DICOM series go by their position, whatever their names."""
    arranged: list[ImageRef] = []
    for folder, own in _grouped((each.path.parent, each) for each in frames).items():
        series = _grouped((each.slice.series, each) for each in own if each.slice)
        if max(map(len, series.values()), default=0) < FEWEST_SLICES:
            continue
        largest_first = sorted(series.values(), key=len, reverse=True)
        placed = [at for number, each in enumerate(largest_first) for at in _placed(each, number)]
        axes = axes_of([each.place for each in placed])
        arranged += [replace(each, axes=axes, volume=folder) for each in placed]
    moved = set(arranged)
    return [*arranged, *(each for each in frames if each not in moved)]


def _placed(frames: list[ImageRef], series: int) -> list[ImageRef]:
    slices: list[tuple[Slice, ImageRef]] = [(each.slice, each) for each in frames if each.slice]
    slices.sort(key=lambda each: each[0].number)
    located = all(each.level is not None for each, _ in slices)
    levels = [round(at.level or 0) if located else n for n, (at, _) in enumerate(slices)]
    places = zip(places_at([series] * len(levels), levels), slices, strict=True)
    placed = [
        replace(frame, place=replace(place, series_name=facts.series_name))
        for place, (facts, frame) in places
    ]
    return sorted(placed, key=lambda each: (each.place.time, each.place.plane))


def by_source(frames: Iterable[ImageRef]) -> dict[Path, list[ImageRef]]:
    return _grouped((each.volume or each.path, each) for each in frames)


def picked(frames: Sequence[ImageRef], picks: Picks) -> list[ImageRef]:
    """A choice applies to the files that have such a thing, and at least one must."""
    for axis, numbers in picks.items():
        sources = by_source(each for each in frames if axis in each.axes)
        if not sources and set(numbers) != {1} and frames:
            raise InputError(f"{frames[0].path}: there are no {PLURALS[axis]} here to choose from.")
        for source, own in sources.items():
            if max(numbers) > (count := max(getattr(at.place, axis) for at in own) + 1):
                raise InputError(f"{source}: it has {count} {PLURALS[axis]}, not {max(numbers)}.")
        frames = [
            at for at in frames if axis not in at.axes or getattr(at.place, axis) + 1 in numbers
        ]
    return list(frames)


def stacks_in(frames: Sequence[ImageRef], along: str = "plane") -> dict[str, list[ImageRef]]:
    """One source's frames as stacks `along` planes or times, if it has those, by their titles."""
    stacks, several = {}, "series" in axes_of([each.place for each in frames])
    for series, own in _grouped((each.place.series, each) for each in frames).items():
        name = f" ({own[0].place.series_name})" if own[0].place.series_name else ""
        axes = axes_of([each.place for each in own])
        across = next((axis for axis in axes if axis != along and along in axes), "")
        for number, stack in _grouped((getattr(at.place, across, 0), at) for at in own).items():
            words = [
                f"series {series + 1}{name}" if several else "",
                across and f"{across} {number + 1}",
            ]
            stacks[", ".join(filter(None, words))] = stack
    return stacks


def picks_of(stack: Sequence[ImageRef]) -> dict[str, tuple[int]]:
    """What chooses this stack again."""
    fixed = set(stack[0].axes) - set(axes_of([each.place for each in stack]))
    return {axis: (getattr(stack[0].place, axis) + 1,) for axis in stack[0].axes if axis in fixed}


def one_stack(frames: Sequence[ImageRef], picks: Picks, along: str = "plane") -> list[ImageRef]:
    """The frames of the one stack that a command is to use. Of several, `picks` must say which."""
    for source, own in by_source(frames := picked(frames, picks)).items():
        axes = axes_of([each.place for each in own])
        for axis in axes:
            if axis not in picks and (axis == "series" or (axis != along and along in axes)):
                count = len({getattr(each.place, axis) for each in own})
                raise InputError(
                    f"{source}: it has {count} {PLURALS[axis]}; choose with --{axis}, as in "
                    f"`--{axis} 1`. `sparsegui info` lists them."
                )
    return list(frames)


def with_one_balance(frames: Sequence[ImageRef]) -> list[ImageRef]:
    """A camera may choose a white balance for each frame. Its raw ones all take the first's."""
    first = next((each.path for each in frames if each.developed), None)
    return [replace(each, balanced_like=first) if each.developed else each for each in frames]


def _grouped(pairs: Iterable[tuple[Key, ImageRef]]) -> dict[Key, list[ImageRef]]:
    groups: dict[Key, list[ImageRef]] = {}
    for key, frame in pairs:
        groups.setdefault(key, []).append(frame)
    return groups
