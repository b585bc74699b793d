"""A table of samples: which column names them, which has their classes, and which are features."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from sparsegui.arrays import Array
from sparsegui.errors import InputError
from sparsegui.files.access import reading
from sparsegui.files.cells import decimal_mark, is_missing, is_number, number_in, read_rows
from sparsegui.files.table_layout import LABEL_TITLES, NAME_TITLE, titles_and_body
from sparsegui.progress import Progress, silent, span

MOST_CATEGORIES = 20
MOSTLY = 0.5  # of its cells are numbers: then the rest are slips, not categories
NO_LABELS = ""


@dataclass(frozen=True)
class DataTable:
    """`values` has NaN where one is missing. A text column is a 0/1 column "title=word" a word.

    `labels` is None without a class column, and has "" for a row without a class.
    """

    names: list[str]
    labels: list[str] | None
    columns: list[str]
    values: Array
    notes: list[str]
    titles: Sequence[str] = ()
    label_title: str = ""


def read_data_table(
    path: Path,
    label: str | None = None,
    features: Sequence[str] | None = None,
    progress: Progress = silent,
) -> DataTable:
    """`label` is the class column's title or number; None finds it, and NO_LABELS takes none.

    With a model's `features`, exactly those are made.
    """
    with reading(path, "table") as stream:
        rows, delimiter = read_rows(stream, span(progress, 0, 0.1))
        titles, body, notes = titles_and_body(rows)
        progress(0.15, "Reading the table")
        mark, lines = decimal_mark(body, delimiter), [line for line, _ in body]
        progress(0.2, "Reading the table")
        cells = {title: [row[at] for _, row in body] for at, title in enumerate(titles)}
        cells = {title: each for title, each in cells.items() if any(map(_class_name, each))}
        free = {title: each for title, each in cells.items() if not _among(title, features or ())}
        progress(0.25, "Reading the table")
        identifiers = _identifiers(free)
        progress(0.3, "Reading the table")
        label_title = _label_column(free, identifiers, titles, label)
        identifiers = [title for title in identifiers if title != label_title]
        notes += [
            f"“{title}” names the rows, and is no feature." for title in identifiers if title != "#"
        ]
        columns: dict[str, Sequence[float]] = {}
        measured = [title for title in cells if title not in (*identifiers, label_title)]
        for number, title in enumerate(measured):
            progress(0.3 + 0.7 * number / len(measured), "Reading the table")
            columns |= _features(title, cells[title], lines, mark, notes, features)
        if features is not None:
            notes = _unknown(columns, features)
            columns = {name: _wanted(name, columns, titles, len(body)) for name in features}
        if not columns:
            raise InputError("it has no column of numbers or categories to work with.")
    values = np.array(list(columns.values()), float).T
    if gaps := int(np.isnan(values).sum()):
        notes.append(f"{gaps} missing values are taken as their column's mean.")
    labels = None
    if label_title:
        labels = [_class_name(cell) for cell in cells[label_title]]
        notes.insert(0, f"The classes are in “{label_title}”.")
    names = max(map(cells.__getitem__, identifiers[::-1]), key=lambda at: len(set(at)), default=[])
    names = names or [f"row {at + 1}" for at in range(len(body))]
    return DataTable(names, labels, list(columns), values, notes, list(cells), label_title)


def _identifiers(cells: dict[str, list[str]]) -> list[str]:
    """As features they would give the class away, where rows are sorted by it."""
    found: list[str] = []
    for title, each in cells.items():
        distinct, worded = len(set(each)) / len(each), not any(map(is_number, each))
        measured = any(is_number(cell) and not cell.isdecimal() for cell in each)
        counts = each == [str(at) for at in range(1, len(each) + 1)] and len(each) > 9
        titled = NAME_TITLE.fullmatch(title) and not measured and (distinct > 0.5 or not worded)
        if titled or counts or (worded and distinct > 0.9 and not found):
            found.append(title)
    return found


def _label_column(
    cells: dict[str, list[str]], identifiers: list[str], titles: list[str], label: str | None
) -> str:
    if label is not None:
        numbered = {str(number): title for number, title in enumerate(titles, 1)}
        title = label if label in titles else numbered.get(label, label)
        if label != NO_LABELS and title not in cells:
            raise InputError(f"it has no column “{label}”; its last is “{titles[-1]}”.")
        return title
    few = [
        at
        for at, each in cells.items()
        if at not in identifiers and len(set(each)) <= max(2, 0.7 * len(each))
    ]
    words = [word for word in LABEL_TITLES if word != "y" or "x" not in map(str.lower, titles)]
    named = [at for word in words for at in cells if at.lower() == word]
    named, doubtful = [at for at in named if at in few], [at for at in named if at.lower() != "y"]
    worded = [at for at in few if np.mean([is_number(cell) for cell in cells[at]]) < 0.5][::-1]
    ends = [at for at in few if at in (titles[-1], titles[0]) and _are_codes(cells[at])][::-1]
    last = [at for at in worded + ends if at == titles[-1]]
    return next(iter(named + last + worded + doubtful + ends), "")


def _are_codes(cells: list[str]) -> bool:
    return len(set(cells)) > 1 and all(re.fullmatch(r"-?\d*", _class_name(cell)) for cell in cells)


def _class_name(cell: str) -> str:
    """Na, None and − can be classes, and 1.0 is the class 1."""
    return (
        ""
        if cell in ("NA", "N/A", "#N/A", "NaN", "nan", "?")
        else re.sub(r"^(-?\d+)[.,]0+$", r"\1", cell)
    )


def _unknown(columns: Mapping[str, object], features: Sequence[str]) -> list[str]:
    unknown = ", ".join(f"“{name}”" for name in [at for at in columns if at not in features][:5])
    return [f"The model has not seen {unknown}."] if unknown else []


def _features(
    title: str,
    cells: list[str],
    lines: list[int],
    mark: str,
    notes: list[str],
    wanted: Sequence[str] | None,
) -> dict[str, Sequence[float]]:
    numbers = [number_in(cell, mark) for cell in cells]
    words = [
        (line, cell) for line, cell, at in zip(lines, cells, numbers, strict=True) if at is None
    ]
    if wanted is not None and not _among(title, wanted):
        return {}
    if not words and (wanted is None or title in wanted):
        return {title: [math.nan if each is None else each for each in numbers]}
    if title in (wanted or ()) or (wanted is None and len(words) < (1 - MOSTLY) * len(cells)):
        line, cell = words[0]
        raise InputError(
            f"line {line} has “{cell}” among the numbers of “{title}”; correct or empty it."
        )
    kinds = sorted({cell for cell in cells if not is_missing(cell)})
    if wanted is None and len(kinds) > min(MOST_CATEGORIES, max(2, len(cells) / 2)):
        notes.append(f"The text column “{title}” was left out.")
        return {}
    notes.append(f"The text column “{title}” counts as {len(kinds)} categories.")
    return {f"{title}={kind}": [float(cell == kind) for cell in cells] for kind in kinds}


def _among(title: str, features: Sequence[str]) -> bool:
    return title in features or any(each.startswith(f"{title}=") for each in features)


def _wanted(
    name: str, columns: dict[str, Sequence[float]], titles: list[str], count: int
) -> Sequence[float]:
    if name in columns:
        return columns[name]
    if not any(_among(title, [name]) for title in titles):
        raise InputError(f"it lacks the column “{name}”, which the model was trained with.")
    return [math.nan if name in titles else 0.0] * count
