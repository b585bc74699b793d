"""A table of samples as it is understood: its titles, its rows, and each column's role."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from sparsegui.errors import InputError
from sparsegui.files.access import reading
from sparsegui.files.cells import read_cells
from sparsegui.files.numbers import decimal_mark, is_missing, is_number, number_in
from sparsegui.files.table_choices import (
    CATEGORY,
    CLASS,
    DECIMAL_MARKS,
    IGNORED,
    NAME,
    NUMBER,
    TableChoices,
)
from sparsegui.files.table_layout import LABEL_TITLES, NAME_TITLE, titles_and_body
from sparsegui.progress import Progress, reporting, silent, span

MOST_CATEGORIES = 20
MOSTLY = 0.5  # of its cells are numbers: then the rest are slips, not categories
TRIED_CELLS = 2000
# Titles and cells that say when, or how many. Such a column is a class only if the user says so.
WHEN_OR_HOW_MANY = re.compile(
    r"(?i)(.*[\W_])?(year|yr|jahr|année|annee|año|ano|anno|年|год|month|monat|mois|mes|week|weekday"
    r"|day|jour|date|datum|fecha|time|hour|quarter|age|alter|count|anzahl|number(?=.of)|qty|quantity)"
    r"s?([\W_](?!group|class|type|band).*)?"
)
DATE = re.compile(
    r"(?i)(.*\D)?(19|20)\d\d([-/–.]\d.*| ?Q[1-4])|(\d\d?[-/.]){1,2}(19|20)?\d\d|\d\d?:\d\d.*"
    r"|(Q[1-4]|FY|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\W*(19|20)\d\d"
)


@dataclass(frozen=True)
class Sheet:
    """`cells` and `roles` are by title, for the columns that are not empty.

    `doubt` names a cell that could have either decimal `mark`. It is the sheet `name` of `names`.
    """

    titles: list[str]
    lines: list[int]
    cells: dict[str, list[str]]
    roles: dict[str, str]
    mark: str
    doubt: str
    notes: list[str]
    name: str
    names: Sequence[str]

    def with_role(self, role: str) -> list[str]:
        return [title for title, each in self.roles.items() if each == role]


def read_sheet(
    path: Path,
    label: str | None = None,
    choices: TableChoices = TableChoices(),
    features: Sequence[str] | None = None,
    progress: Progress = silent,
) -> Sheet:
    """Read a table, and find its titles and its columns' roles.

    `label` is the class column's title or number; None finds it, and NO_LABELS takes none. A
    model's `features` give their columns the roles that they had in training.
    """
    with reading(path, "table") as stream:
        found = read_cells(stream, choices.sheet, span(progress, 0, 0.4))
        titles, body, notes = titles_and_body(found.rows, span(progress, 0.4, 0.5))
        progress(0.5, "Reading the table")
        given = DECIMAL_MARKS.get(choices.decimal)
        mark, doubt = (given, "") if given else decimal_mark(body, found.delimiter)
        columns = reporting([*enumerate(titles)], span(progress, 0.6, 0.7), "Reading the table")
        cells = {title: [row[at] for _, row in body] for at, title in columns}
        cells = {title: each for title, each in cells.items() if any(map(class_name, each))}
        roles = {_titled(column, titles, cells): role for column, role in choices.roles}
        for title in cells if features else ():
            roles |= _role_in(title, features or ())
        free = {title: each for title, each in cells.items() if title not in roles}
        progress(0.7, "Reading the table")
        names = _identifiers(free)
        progress(0.8, "Reading the table")
        if label is None and CLASS not in roles.values():
            label = _label_column(free, names, titles)
        if label:
            roles = {title: role for title, role in roles.items() if role != CLASS}
            roles[_titled(label, titles, cells)] = CLASS
        roles = dict.fromkeys(names, NAME) | roles
        for number, (title, each) in enumerate(cells.items()):
            progress(0.8 + 0.2 * number / len(cells), "Reading the table")
            roles[title] = roles.get(title) or (IGNORED if features else _role_of(each, mark))
    if len(found.sheets) > 1:
        notes.insert(0, f"This is the sheet “{found.sheet}”, one of {len(found.sheets)}.")
    lines, roles = [line for line, _ in body], {title: roles[title] for title in cells}
    return Sheet(titles, lines, cells, roles, mark, doubt, notes, found.sheet, found.sheets)


def _titled(column: str, titles: list[str], cells: Mapping[str, object]) -> str:
    numbered = {str(number): title for number, title in enumerate(titles, 1)}
    if (title := column if column in titles else numbered.get(column, column)) not in cells:
        raise InputError(f"it has no column “{column}”; its last is “{titles[-1]}”.")
    return title


def _role_in(title: str, features: Sequence[str]) -> dict[str, str]:
    if title in features:
        return {title: NUMBER}
    return {title: CATEGORY} if any(each.startswith(f"{title}=") for each in features) else {}


def _role_of(cells: list[str], mark: str) -> str:
    known = [cell for cell in cells[:: len(cells) // TRIED_CELLS + 1] if not is_missing(cell)]
    if sum(number_in(cell, mark) is None for cell in known) < (1 - MOSTLY) * max(len(known), 1):
        return NUMBER
    kinds = {cell for cell in cells if not is_missing(cell)}
    # Remarks on a few rows are no categories.
    few = len(kinds) <= min(MOST_CATEGORIES, max(2, sum(cell in kinds for cell in cells) / 2))
    return CATEGORY if few else IGNORED


def _identifiers(cells: dict[str, list[str]]) -> list[str]:
    """As features they would give the class away, where rows are sorted by it."""
    found: list[str] = []
    for title, each in cells.items():
        kinds = set(each)  # each is tested once, which is most of the time that a long table takes
        distinct, worded = len(kinds) / len(each), not any(map(is_number, kinds))
        measured = any(not cell.isdecimal() and is_number(cell) for cell in kinds)
        counts = len(each) > 9 and all(cell == str(at) for at, cell in enumerate(each, 1))
        titled = NAME_TITLE.fullmatch(title) and not measured and (distinct > 0.5 or not worded)
        if titled or counts or (worded and distinct > 0.9 and not found):
            found.append(title)
    return found


def _label_column(cells: dict[str, list[str]], identifiers: list[str], titles: list[str]) -> str:
    few = [
        at
        for at, each in cells.items()
        if at not in identifiers and len(set(each)) <= max(2, 0.7 * len(each))
    ]
    words = [word for word in LABEL_TITLES if word != "y" or "x" not in map(str.lower, titles)]
    named = [at for word in words for at in cells if at.lower() == word]
    named, doubtful = [at for at in named if at in few], [at for at in named if at.lower() != "y"]
    few = [at for at in few if not _is_time_or_count(at, cells[at])]
    filled = [at for at in few if _share(class_name, cells[at]) > 0.5]
    worded = [at for at in filled if _share(is_number, cells[at]) < 0.5][::-1]
    ends = [at for at in few if at in (titles[-1], titles[0]) and _are_codes(cells[at])][::-1]
    last = [at for at in worded + ends if at == titles[-1]]
    return next(iter(named + last + worded + doubtful + ends), "")


def _share(test: Callable[[str], object], cells: list[str]) -> float:
    return sum(count for cell, count in Counter(cells).items() if test(cell)) / len(cells)


def _is_time_or_count(title: str, cells: list[str]) -> bool:
    return bool(WHEN_OR_HOW_MANY.fullmatch(title)) or _share(DATE.fullmatch, cells) > 0.5


def _are_codes(cells: list[str]) -> bool:
    """Classes are numbered from about 1 with few gaps. Years, ages and amounts are not."""
    names = {class_name(cell) for cell in set(cells)} - {""}
    if len(names) < 2 or not all(re.fullmatch(r"-?\d{1,9}", name) for name in names):
        return False
    codes = [*map(int, names)]
    return min(codes) >= -1 and max(codes) <= max(2 * len(codes), 9)


def class_name(cell: str) -> str:
    """Na, None and − can be classes, and 1.0 is the class 1."""
    return (
        ""
        if cell in ("NA", "N/A", "#N/A", "NaN", "nan", "?")
        else re.sub(r"^(-?\d+)[.,]0+$", r"\1", cell)
    )
