"""The pieces of a batch, and what became of each."""

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from sparsegui.names import folded
from sparsegui.tables import Column, Table

Status = Literal["waiting", "done", "skipped", "failed"]
STATUS = Column("Status")


@dataclass(frozen=True)
class Item:
    """`name` is that of its result, less the suffix. With a `page`, it is that page of one file.

    `kind` is the kind of fusion that the files' names give away. One with a `problem` is not run.
    """

    name: str
    paths: tuple[Path, ...]
    page: int | None = None
    kind: str = "auto"
    problem: str = ""
    picks: tuple[tuple[str, tuple[int]], ...] = ()  # of files with several stacks

    @property
    def inputs(self) -> str:
        names = [path.name for path in self.paths]
        if len(set(names)) < len(names):
            names = [f"{path.absolute().parent.name}/{path.name}" for path in self.paths]
        return " + ".join(names)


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
        return cls(item, "failed" if item.problem else "waiting", note=item.problem)


def with_unique_names(items: Sequence[Item]) -> list[Item]:
    """Even where case is ignored, so that no result replaces another."""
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


def summary_table(outcomes: Sequence[Outcome]) -> Table:
    own = list(dict.fromkeys(column for each in outcomes for column in each.cells))
    rows = [
        [at.item.name, at.item.inputs, at.status, at.output, *map(at.cells.get, own), at.short_note]
        for at in outcomes
    ]
    return Table(["Name", "Input", STATUS, "Output", *own, "Note"], rows)


def tally(outcomes: Sequence[Outcome]) -> str:
    counts = Counter[str](each.status for each in outcomes)
    words = {"done": "done", "skipped": "done before", "failed": "failed", "waiting": "to do"}
    return ", ".join(f"{counts[each]} {word}" for each, word in words.items() if counts[each]) + "."
