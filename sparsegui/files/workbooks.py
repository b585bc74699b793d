"""Excel's xlsx."""

import io
import math
import re
from collections.abc import Iterator
from datetime import date, datetime, time
from itertools import chain, islice
from numbers import Real
from typing import Any, BinaryIO

import numpy as np
import openpyxl
from openpyxl.cell import WriteOnlyCell
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.comments import Comment
from openpyxl.styles import PatternFill
from openpyxl.utils import get_column_letter

from sparsegui.errors import InputError
from sparsegui.files.archives import open_archive
from sparsegui.tables import Sheets, Table, Written, shown

MOST_ROWS, MOST_COLUMNS = 1_048_576, 16_384  # Excel's own limits
MOST_BLANKS = 2_000_000
NARROWEST, WIDEST = 9, 60  # characters
EXACT_DIGITS, LONGEST_NAME = 15, 26  # Excel keeps 15 digits, and 31 characters of a sheet's name
TOO_LARGE = "This table is larger than an xlsx sheet can be; save it as CSV."
DOUBTFUL = PatternFill("solid", fgColor="FFE699")


def read_sheet(
    stream: BinaryIO, name: str
) -> tuple[Iterator[tuple[int, list[str]]], str, list[str]]:
    """The rows of this sheet, or of the first that has a table; its name; and all the names."""
    with open_archive(stream) as archive:
        if not any(
            each.startswith("xl/") and each.endswith("workbook.xml") for each in archive.namelist()
        ):
            raise InputError("this is neither text nor an xlsx workbook; save it as one of those.")
    book = openpyxl.load_workbook(stream, read_only=True, data_only=True, keep_links=False)
    sheets = {each.title: each for each in book.worksheets if each.sheet_state == "visible"}
    if name and name not in sheets:
        raise InputError(f"it has no sheet “{name}”; it has {', '.join(sheets)}.")
    tables = (title for title, sheet in sheets.items() if _has_table(sheet))
    name = name or next(chain(tables, sheets))
    return _rows(sheets[name]), name, list(sheets)


def _rows(sheet: Any) -> Iterator[tuple[int, list[str]]]:
    sheet.reset_dimensions()  # those that a file states are often wrong
    blanks = filled = 0
    for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
        cells = ["" if value is None else _text(value) for value in values]
        while cells and not cells[-1]:  # formatting makes cells too
            cells.pop()
        blanks, filled = blanks + cells.count(""), filled + len(cells) - cells.count("")
        if number > MOST_ROWS:
            raise InputError(f"it is over the limit of {MOST_ROWS:,} rows a sheet.")
        if blanks > MOST_BLANKS + 100 * filled:
            raise InputError(
                "it has stray cells far to the right, past the limit of a table's size."
            )
        yield number, cells


def _has_table(sheet: Any) -> bool:
    """A cover sheet has a line here and there, with one cell in each."""
    filled = (sum(map(bool, cells)) > 1 for _, cells in islice(_rows(sheet), 100))
    return sum(filled) > 1


def _text(value: object) -> str:
    if isinstance(value, datetime) and value.time() == time():
        value = value.date()
    if isinstance(value, bool):
        return str(value).upper()
    return value.isoformat() if isinstance(value, date | time) else str(value)


def workbook_of(table: Table) -> bytes:
    """Text stays text, even where it looks like a number or a formula."""
    if len(table.rows) >= MOST_ROWS or len(table.columns) > MOST_COLUMNS:
        raise InputError(TOO_LARGE)
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet("Table")
    sheet.freeze_panes = "A2"
    for number in range(len(table.columns)):
        longest = max(len(shown(row[number])) for row in (table.header, *table.rows[:200]))
        sheet.column_dimensions[get_column_letter(number + 1)].width = min(longest + 3, WIDEST)

    def cell(value: object) -> object:
        value = value.item() if isinstance(value, np.generic) else value
        if value is None or isinstance(value, Real):
            return value if value is not None and math.isfinite(value) else None
        return _text_cell(sheet, str(value))

    for row in (table.header, *table.rows):
        sheet.append([*map(cell, row)])
    book.save(content := io.BytesIO())
    return content.getvalue()


def workbook_of_sheets(sheets: Sheets) -> bytes:
    """A number is one, and shows the zeros that it was written with. Doubts are marked."""
    book, shortened = openpyxl.Workbook(write_only=True), []
    for name, rows in sheets.items():
        if len(rows[0]) > MOST_COLUMNS:
            raise InputError(TOO_LARGE)
        title, half = re.sub(r"[^\w .,()-]", "_", name), LONGEST_NAME // 2
        long = len(title) > LONGEST_NAME
        sheet = book.create_sheet(f"{title[:half]}…{title[1 - half :]}" if long else title)
        shortened += [(sheet.title, name)] if long else []
        for number, column in enumerate(zip(*rows, strict=True), 1):
            width = min(max(NARROWEST, *(len(each.text) + 3 for each in column)), WIDEST)
            sheet.column_dimensions[get_column_letter(number)].width = width
        for row in rows:
            sheet.append([_written_cell(sheet, each) for each in row])
    if shortened and len(sheets) > 1:
        sheet = book.create_sheet("Full names")
        for names in shortened:
            sheet.append([_text_cell(sheet, each) for each in names])
    book.save(content := io.BytesIO())
    return content.getvalue()


def _written_cell(sheet: Any, written: Written) -> Any:
    """A comma before just three digits may part thousands or decimals, so that stays text."""
    number = re.fullmatch(r"([-+]?)([0-9]*)(?:(?:\.|,(?![0-9]{3}$))([0-9]+))?", written.text)
    whole, decimals = (number[2], number[3] or "") if number else ("", "")
    if number and not written.label and 0 < len(whole + decimals) <= EXACT_DIGITS:
        cell = WriteOnlyCell(sheet, float(written.text.replace(",", ".")))
        shown_as = ("0" * len(whole) or "#") + (f".{'0' * len(decimals)}" if decimals else "")
        cell.number_format = f"+{shown_as}" if number[1] == "+" else shown_as
    else:
        cell = _text_cell(sheet, written.text) if written.text else WriteOnlyCell(sheet)
    if written.doubt:
        cell.fill, cell.comment = DOUBTFUL, Comment(written.doubt, "sparsegui")
    return cell


def _text_cell(sheet: Any, text: str) -> Any:
    cell = WriteOnlyCell(
        sheet, ILLEGAL_CHARACTERS_RE.sub("", text).encode(errors="replace").decode()
    )
    cell.data_type = "s"
    return cell
