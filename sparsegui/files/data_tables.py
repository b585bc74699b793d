"""A table of samples as names, classes and a matrix of features."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from sparsegui.arrays import Array
from sparsegui.errors import InputError
from sparsegui.files.access import reading
from sparsegui.files.numbers import is_missing, number_in, plain_numbers
from sparsegui.files.sheets import Sheet, class_name, read_sheet
from sparsegui.files.table_choices import CATEGORY, CLASS, IGNORED, NAME, NUMBER, TableChoices
from sparsegui.files.variables import Variable
from sparsegui.names import counted
from sparsegui.progress import Progress, reporting, silent, span

MOST_CHOSEN_CATEGORIES = 200


@dataclass(frozen=True)
class DataTable:
    """`values` has NaN where one is missing. A text column is a 0/1 column "title=word" a word.

    `labels` is None without a class column, and has "" for a row without a class.
    `variables` are the columns of numbers and of categories as the file has them.
    """

    names: list[str]
    labels: list[str] | None
    columns: list[str]
    values: Array
    notes: list[str]
    label_title: str
    variables: list[Variable]


def read_data_table(
    path: Path,
    label: str | None = None,
    features: Sequence[str] | None = None,
    progress: Progress = silent,
    choices: TableChoices = TableChoices(),
) -> DataTable:
    """Read a table's rows as samples.

    As `read_sheet` understands it. With a model's `features`, exactly those are made.
    """
    sheet = read_sheet(path, label, choices, features, span(progress, 0, 0.3))
    return table_of(path, sheet, features, span(progress, 0.3, 1))


def table_of(
    path: Path, sheet: Sheet, features: Sequence[str] | None, progress: Progress
) -> DataTable:
    with reading(path, "table"):
        variables = _variables(sheet, progress)
        columns = {name: values for each in variables for name, values in _features(each).items()}
        notes = _notes(sheet) if features is None else _unknown(columns, features)
        if features is not None:
            columns = {name: _wanted(name, columns, sheet) for name in features}
        if not columns:
            raise InputError("it has no column of numbers or categories to work with.")
    values = np.array(list(columns.values()), float).T
    used = {name.partition("=")[0] for name in columns} | set(columns)
    if gaps := sum(int(np.isnan(at.values).sum()) for at in variables if at.title in used):
        notes.append(f"The other rows fill in for {counted(gaps, 'missing value')}.")
    labels, label_title = None, next(iter(sheet.with_role(CLASS)), "")
    if label_title:
        labels = [class_name(cell) for cell in sheet.cells[label_title]]
        notes.insert(0, f"The classes are in “{label_title}”.")
    naming = [sheet.cells[title] for title in reversed(sheet.with_role(NAME))]
    names = max(naming, key=lambda at: len(set(at)), default=[])
    names = names or [f"row {at + 1}" for at in range(len(values))]
    return DataTable(names, labels, list(columns), values, notes, label_title, variables)


def _variables(sheet: Sheet, progress: Progress) -> list[Variable]:
    if sheet.doubt:
        raise InputError(
            f"{sheet.doubt} can be read in two ways; choose the decimal mark (--decimal)."
        )
    variables = []
    for title in reporting(list(sheet.cells), progress, "Reading the table"):
        cells = sheet.cells[title]
        if sheet.roles[title] == NUMBER:
            variables.append(Variable(title, _numbers(title, sheet)))
        elif sheet.roles[title] == CATEGORY:
            if len(kinds := set(_kinds(cells))) > MOST_CHOSEN_CATEGORIES:
                raise InputError(f"“{title}” has {len(kinds)} values, too many for categories.")
            variables.append(Variable.of_words(title, [at if at in kinds else "" for at in cells]))
    return variables


def _features(variable: Variable) -> dict[str, Array]:
    if variable.words is None:
        return {variable.title: variable.values}
    numbered = sorted((word, number) for number, word in enumerate(variable.words))
    gaps = variable.values * 0  # NaN where the category is missing
    return {f"{variable.title}={word}": (variable.values == at) + gaps for word, at in numbered}


def _numbers(title: str, sheet: Sheet) -> Array:
    if (plain := plain_numbers(sheet.cells[title], sheet.mark)) is not None:
        return plain
    numbers = []
    for line, cell in zip(sheet.lines, sheet.cells[title], strict=True):
        if (number := number_in(cell, sheet.mark)) is None:
            raise InputError(
                f"line {line} has “{cell}” among the numbers of “{title}”; correct or empty it."
            )
        numbers.append(number)
    return np.array(numbers)


def _kinds(cells: list[str]) -> list[str]:
    return sorted(cell for cell in set(cells) if not is_missing(cell))


def _notes(sheet: Sheet) -> list[str]:
    return [
        *sheet.notes,
        *(
            f"“{at}” names the rows, and is no feature."
            for at in sheet.with_role(NAME)
            if at != "#"
        ),
        *(f"The column “{at}” was left out." for at in sheet.with_role(IGNORED)),
        *(
            f"The column “{at}” counts as {len(_kinds(sheet.cells[at]))} categories."
            for at in sheet.with_role(CATEGORY)
        ),
    ]


def _unknown(columns: Mapping[str, object], features: Sequence[str]) -> list[str]:
    unknown = ", ".join(f"“{name}”" for name in [at for at in columns if at not in features][:5])
    return [f"The model has not seen {unknown}."] if unknown else []


def _wanted(name: str, columns: dict[str, Array], sheet: Sheet) -> Array:
    if name in columns:
        return columns[name]
    if not any(name == title or name.startswith(f"{title}=") for title in sheet.titles):
        raise InputError(f"it lacks the column “{name}”, which the model was trained with.")
    return np.full(len(sheet.lines), math.nan if name in sheet.titles else 0.0)
