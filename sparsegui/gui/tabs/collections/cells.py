"""A collection's pictures as the browser's thumbnails, in groups."""

from __future__ import annotations

import re
from collections.abc import Iterable

from sparsegui import engine
from sparsegui.arrays import Colour
from sparsegui.gui.tabs.collections.tasks import Answered
from sparsegui.gui.widgets.browser import Cell, Group
from sparsegui.gui.widgets.confusion_view import WRONG

UNLIKE = "Unlike the examples"


def cell_of(
    shown: engine.Collection,
    row: int,
    caption: str = "",
    remark: str = "",
    frame: Colour | None = None,
) -> Cell:
    name = shown.names[row]
    caption = caption or short_name(name)
    return Cell(row, lambda: shown.samples.data[row], caption, f"{name} {remark}", frame)


def short_name(name: str) -> str:
    return re.sub(r"\.[A-Za-z]{3,4}(?=$|, page)", "", name.rpartition("/")[2])


def grouped(titles: Iterable[str], cells: Iterable[Cell]) -> list[Group]:
    groups: dict[str, list[Cell]] = {}
    for title, cell in zip(titles, cells, strict=True):
        groups.setdefault(title or "No class", []).append(cell)
    return list(groups.items())


def by_class(shown: engine.Collection | None) -> list[Group]:
    labels = shown.labels if shown else []
    return grouped(labels, (cell_of(shown, row) for row in range(len(labels)) if shown))


def by_answer(answered: Answered) -> list[Group]:
    """Under their own classes if they have any. Wrong and doubtful ones come first, framed."""
    shown, labels = answered.shown, answered.shown.labels

    def cell(row: int) -> Cell:
        if not (answer := answered.answers.get(row)):
            return cell_of(shown, row)
        wrong = answered.confusion is not None and labels[row] not in ("", answer.label)
        caption = f"→ {answer.label}" if wrong else answer.verdict.removeprefix("sure")
        return cell_of(shown, row, caption, f"→ {answer}", WRONG if caption else None)

    answers = (answered.answers.get(row) for row in range(len(labels)))
    given = [at and (UNLIKE if at.verdict == "unlike" else at.label) for at in answers]
    titles = labels if answered.confusion else [each or "" for each in given]
    groups = grouped(titles, map(cell, range(len(labels))))
    return [
        (title, sorted(cells, key=lambda each: (not each.caption.startswith("→"), not each.frame)))
        for title, cells in groups
    ]
