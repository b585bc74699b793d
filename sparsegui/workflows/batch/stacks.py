"""Finding the pairs and stacks in a folder, in whichever way they are stored."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from sparsegui.errors import InputError
from sparsegui.files.folders import contents_of, images_among, images_in, walk
from sparsegui.names import counted
from sparsegui.progress import Progress, reporting, silent
from sparsegui.workflows.batch import cards
from sparsegui.workflows.batch.destination import HIDDEN
from sparsegui.workflows.batch.items import Item, Plan, left_over, with_unique_names
from sparsegui.workflows.batch.pairs import (
    HOW_TO_NAME,
    are_partners,
    has_role,
    sets_in,
    thermal_sets,
)
from sparsegui.workflows.batch.planning import each_stack_of, holds_stacks
from sparsegui.workflows.batch.scans import partners_across, with_series_joined
from sparsegui.workflows.batch.splitting import SplitSettings

Tree = Mapping[Path, list[Path]]
"""The images of each folder that has any."""

FEWEST_IN_TWO_STACKS = 4
ADVICE = {
    "auto": f"{HOW_TO_NAME}, put each stack in a sub-folder, or split every N frames",
    "names": HOW_TO_NAME,
    "folders": "no sub-folder has two images",
    "time": "no two images say that they were taken together; set the gap, or split every N frames",
    "count": "no folder has two images",
}


def plan_stacks(
    folders: Sequence[Path], split: SplitSettings | None = None, progress: Progress = silent
) -> Plan:
    """The pairs and stacks in and under one folder, or the pairs across two."""
    split, notes = split or SplitSettings(), list[str]()
    if len(folders) == 1:
        items, advice = _Search(folders[0], split, progress, notes).items(), ADVICE[split.split]
    elif folders[0].samefile(folders[1]):
        raise InputError(f"{folders[1]}: the second folder is the same as the first.")
    else:
        items, advice = partners_across(*map(images_in, folders)), f"no name is in {folders[1]} too"
    items = [at for item in reporting(items, progress, "Listing") for at in each_stack_of(item)]
    if all(item.problem for item in items):
        raise InputError(f"{folders[0]}: there are no pairs here, and no stacks; {advice}.")
    return Plan(with_unique_names(items), notes, split.in_force() if len(folders) == 1 else {})


@dataclass(frozen=True)
class _Search:
    """What it passes over is added to `notes`."""

    root: Path
    split: SplitSettings
    progress: Progress
    notes: list[str]

    def items(self) -> list[Item]:
        way = self.split.split
        if way == "names":
            return sets_in(images_in(self.root))
        if way == "auto":
            return self._as_stored()
        tree = self._tree()
        if way == "folders":
            return self._by_folder(tree)
        card, rest = _card_and_rest(tree)
        runs = [card, *rest.values()] if way == "count" else [_files_of(tree)]
        return [item for run in runs for item in self._of_run(run)]

    def _as_stored(self) -> list[Item]:
        """A folder that has pairs or stacks of its own is taken without its sub-folders."""
        files, folders = contents_of(self.root)
        own = self._of_loose(files)
        if any(not item.problem for item in own):
            if passed := [at for at in folders if not _holds_results(at)]:
                self.notes.append(
                    f"Not entered: {counted(len(passed), 'sub-folder')}. To take each as a stack, "
                    "split by sub-folder."
                )
            return own
        card, rest = _card_and_rest(
            {at: each for at, each in self._tree().items() if at != self.root}
        )
        if len(rest) == 2 and are_partners(*rest):
            return [*partners_across(*rest.values()), *self._of_run(card), *own]
        return [*self._by_folder(rest), *self._of_run(card), *own]

    def _tree(self) -> Tree:
        tree = {}
        for files, folders in walk(self.root, self.progress, self.notes):
            folders[:] = [each for each in folders if not _holds_results(each)]
            if images := images_among(files):
                tree[images[0].parent] = images
        if not tree:
            raise InputError(f"{self.root}: there are no images in this folder.")
        return tree

    def _whole_files(self, files: Sequence[Path]) -> tuple[list[Item], list[Path]]:
        """Those that are stacks in themselves, and the rest. Two sensors' volumes are a pair."""
        thermal, files = thermal_sets(files, self.progress)
        paired = {at for item in sets_in(files) if has_role(item) for at in item.paths}
        listed = reporting([at for at in files if at not in paired], self.progress, "Listing")
        whole = dict.fromkeys(filter(holds_stacks, listed))
        items = [Item(path.stem, (path,), found_by="file") for path in whole]
        return [*thermal, *items], [path for path in files if path not in whole]

    def _of_loose(self, files: Sequence[Path]) -> list[Item]:
        """By their names; and if those say little, as a camera's do, by their times."""
        whole, rest = self._whole_files(files)
        named = sets_in(rest)
        sets = [self._checked(item) for item in named if not item.problem]
        unnamed = [item for item in named if item.problem]
        places = {path: place for place, path in enumerate(files)}
        if 2 * len(unnamed) > len(rest):
            paths = sorted((item.paths[0] for item in unnamed), key=places.__getitem__)
            if len(captures := cards.captures_of(paths, self.progress)) > 1:
                return [*whole, *sets, *cards.split_by_time(paths, captures, None)]
        return sorted([*whole, *sets, *unnamed], key=lambda item: places[item.paths[0]])

    def _of_run(self, files: Sequence[Path]) -> list[Item]:
        whole, rest = self._whole_files(files)
        captures, split = cards.captures_of(rest, self.progress), self.split
        if split.split == "count":
            return [*whole, *cards.split_by_count(rest, captures, split.every)]
        return [*whole, *cards.split_by_time(rest, captures, split.in_force().get("gap"))]

    def _by_folder(self, tree: Tree) -> list[Item]:
        return with_series_joined([at for each in tree.items() for at in self._of_folder(*each)])

    def _of_folder(self, folder: Path, files: Sequence[Path]) -> list[Item]:
        """One stack, unless the names in it make several sets and leave nothing over."""
        name = "_".join(folder.relative_to(self.root).parts) or folder.resolve().name
        items, rest = self._whole_files(files)
        sets = sets_in(rest)
        named = not any(item.problem for item in sets)
        if named and len(sets) > 1 and self.split.split == "auto":
            items, rest = [*items, *sets], []
        items = [replace(item, name=f"{name}_{item.name}") for item in items]
        if len(rest) == 1:
            items.append(left_over(rest[0], "it is the only single image in its folder."))
        elif rest:
            paths = tuple(cards.in_shooting_order(rest))
            stack = sets[0] if named and len(sets) == 1 else Item(name, paths)
            items.append(self._checked(replace(stack, name=name, found_by="folder")))
        return items

    def _checked(self, item: Item) -> Item:
        """With a doubt, if by its times it is several stacks."""
        if len(item.paths) < FEWEST_IN_TWO_STACKS:
            return item
        starts = cards.starts_of_bursts(item.paths, cards.captures_of(item.paths, self.progress))
        if not starts:
            return item
        doubt = f"The camera paused before {starts[0].name}. If a new stack begins there, split"
        return replace(item, doubt=f"{doubt} by capture time.")


def _card_and_rest(tree: Tree) -> tuple[list[Path], Tree]:
    rest = {at: files for at, files in tree.items() if not cards.is_camera_folder(at)}
    return _files_of({at: files for at, files in tree.items() if at not in rest}), rest


def _files_of(tree: Tree) -> list[Path]:
    return [path for files in tree.values() for path in files]


def _holds_results(folder: Path) -> bool:
    return os.access(folder / HIDDEN, os.F_OK)
