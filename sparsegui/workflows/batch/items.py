"""The pieces of a batch, and what became of each."""

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from operator import attrgetter
from pathlib import Path
from typing import Any, Literal

from sparsegui.names import first_and_more, folded
from sparsegui.tables import Column, Table

Status = Literal["waiting", "done", "skipped", "failed"]
STATUS = Column("Status")
FOUND_BY = {
    "names": "by name",
    "file": "within one file",
    "folder": "by sub-folder",
    "time": "by capture time",
    "count": "by count",
    "position": "by position",
}


@dataclass(frozen=True)
class Item:
    """`name` is that of its result, less the suffix. With a `page`, it is that page of one file.

    `kind` is the kind of fusion that the files' names give away. One with a `problem` is not run;
    one with a `doubt` about which files belong to it is. `found_by` is a key of `FOUND_BY`.
    """

    name: str
    paths: tuple[Path, ...]
    page: int | None = None
    kind: str = "auto"
    problem: str = ""
    picks: tuple[tuple[str, tuple[int]], ...] = ()  # of files with several stacks
    found_by: str = ""
    doubt: str = ""

    @property
    def inputs(self) -> str:
        names = [path.name for path in self.paths]
        if len(set(names)) < len(names):
            names = [f"{path.absolute().parent.name}/{path.name}" for path in self.paths]
        return " + ".join(names)

    @property
    def brief_inputs(self) -> str:
        first, last, count = self.paths[0].name, self.paths[-1].name, len(self.paths)
        return self.inputs if count < 3 else f"{count} files: {first} … {last}"


@dataclass(frozen=True)
class Plan:
    """`notes` say what was passed over, and `settings` are those that chose the items."""

    items: Sequence[Item]
    notes: Sequence[str] = ()
    settings: Mapping[str, Any] = field(default_factory=dict)

    @property
    def description(self) -> str:
        counts = Counter(item.found_by for item in self.items)
        ways = [f"{counts[key]} {words}" for key, words in FOUND_BY.items() if counts[key]]
        found = [f"Found {', '.join(ways)}."] if ways else []
        if doubted := [item.name for item in self.items if item.doubt]:
            found.append(f"Check {first_and_more(doubted, 3)}, which may be split wrongly.")
        return " ".join([*found, *self.notes])


@dataclass(frozen=True)
class Outcome:
    """`cells` are the job's own columns of the summary, and the last two are its provenance."""

    item: Item
    status: Status
    output: str = ""
    cells: Mapping[Column, Any] = field(default_factory=dict)
    note: str = ""
    settings: Mapping[str, Any] = field(default_factory=dict)
    sources: Sequence[Mapping[str, Any]] = ()

    @property
    def short_note(self) -> str:
        """Without the folder, which would push the cause out of sight."""
        return self.note.removeprefix(f"{self.item.paths[0].absolute().parent}{os.sep}")

    @classmethod
    def before(cls, item: Item) -> "Outcome":
        return cls(item, "failed" if item.problem else "waiting", note=item.problem or item.doubt)


def left_over(path: Path, reason: str) -> Item:
    return Item(path.name, (path,), problem=f"{path}: {reason}")


def with_unique_names(items: Sequence[Item]) -> list[Item]:
    """The items, named apart even where case is ignored, so that no result replaces another."""
    counts, taken, unique = Counter(folded(item.name) for item in items), set(), []
    for item in items:
        base = name = item.name
        if counts[folded(name)] > 1:
            base = name = f"{name}_{item.paths[0].suffix[1:]}"
        number = 1
        while folded(name) in taken or (name != item.name and folded(name) in counts):
            name = f"{base}_{(number := number + 1)}"
        taken.add(folded(name))
        unique.append(replace(item, name=name))
    return unique


def summary_table(outcomes: Sequence[Outcome], brief: bool = False) -> Table:
    inputs = attrgetter("brief_inputs" if brief else "inputs")
    own = list(dict.fromkeys(column for each in outcomes for column in each.cells))
    rows = [
        [
            at.item.name,
            inputs(at.item),
            at.status,
            at.output,
            *map(at.cells.get, own),
            at.short_note,
        ]
        for at in outcomes
    ]
    return Table(["Name", "Input", STATUS, "Output", *own, "Note"], rows)


def tally(outcomes: Sequence[Outcome]) -> str:
    counts = Counter[str](each.status for each in outcomes)
    words = {"done": "done", "skipped": "done before", "failed": "failed", "waiting": "to do"}
    return ", ".join(f"{counts[each]} {word}" for each, word in words.items() if counts[each]) + "."
