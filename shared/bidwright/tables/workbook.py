"""Reads xlsx and ods workbooks, through calamine."""

import io
import zipfile
import zlib
from copy import copy
from datetime import date, datetime
from typing import Any
from xml.parsers.expat import ExpatError

from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    CellError,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from bidwright.schemas.errors import InvalidInput, TooLarge, Unsupported
from bidwright.schemas.wording import say
from bidwright.tables.cells import Cell, Money, Percent, Row, key, text
from bidwright.tables.limits import Budget
from bidwright.tables.options import ReadOptions
from bidwright.tables.outline import Outline, scan_workbook
from bidwright.tables.sheet import Sheet

_MOST_PARTS = 10_000
_DAMAGE = (CalamineError, zipfile.BadZipFile, zlib.error, ExpatError, LookupError, ValueError, EOFError, RuntimeError)


def read_workbook(name: str, data: bytes, options: ReadOptions, budget: Budget) -> list[Sheet]:
    # calamine opens .xls, but with no outline of it a cell typed as 12% would be taken for 0.12.
    if not data.startswith(b"PK"):
        raise Unsupported.at(name, say("old_workbook"))
    if data.count(b"PK\x01\x02") > _MOST_PARTS:  # each entry of a zip's directory starts so
        raise TooLarge.at(name, say("file_too_large.parts", most=_MOST_PARTS))
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            # All parts must fit, since calamine opens some that the scan does not.
            copy(budget).spend(name, unpacked=sum(part.file_size for part in archive.infolist()))
            scan = scan_workbook(name, archive, budget)
        with CalamineWorkbook.from_filelike(io.BytesIO(data)) as book:
            return [
                Sheet(name, text(title), rows, options, serial_zero=scan.serial_zero)
                for title in _wanted(name, book, options.sheet)
                for rows in [_rows(book, title, scan.outlines[title], is_calculated=scan.is_calculated)]
            ]
    except PasswordError:
        raise Unsupported.at(name, say("locked_workbook")) from None
    except _DAMAGE:
        raise InvalidInput.at(name, say("damaged_workbook")) from None


def _wanted(name: str, book: CalamineWorkbook, chosen: str | None) -> list[str]:
    """The titles of the sheets to read: the chosen one, or else all that are visible."""
    pages = [page for page in book.sheets_metadata if page.typ == SheetTypeEnum.WorkSheet]
    visible = [page.name for page in pages if page.visible == SheetVisibleEnum.Visible]
    if chosen is None:
        return visible
    if named := [page.name for page in pages if key(page.name) == key(chosen)]:
        return [chosen] if chosen in named else named[:1]
    raise InvalidInput.at("sheet", say("unknown_sheet", file=name, sheet=chosen, sheets=", ".join(map(text, visible))))


def _rows(book: CalamineWorkbook, title: str, outline: Outline, *, is_calculated: bool) -> list[Row]:
    """A sheet's cells, with the signs, uncalculated formulas and merges that its outline knows of put back."""
    rows: list[Any] = book.get_sheet_by_name(title, load_merged_cells=False).to_python(False, preserve_errors=True)
    rows.extend([] for _ in range(outline.height - len(rows)))
    for cells in rows:
        cells[:] = [cell if type(cell) in (str, float) else _cell(cell) for cell in cells]
        cells.extend([""] * (outline.width - len(cells)))
    for column, marks in outline.unsaved.items():
        for row, shown in marks.items():
            if rows[row][column] == "" or (rows[row][column] == 0 and not is_calculated):
                rows[row][column] = shown
    for column, signs in outline.signs.items():
        for row, sign in signs.items():
            if isinstance(number := rows[row][column], float):
                rows[row][column] = Percent(float(f"{number * 100:.15g}")) if sign == "%" else Money(number, sign)
    # A cell merged downwards speaks for each of its rows that has anything in it.
    is_filled = [cells.count("") < len(cells) for cells in rows] if outline.merges else []
    for top, bottom, column in outline.merges:
        for row in range(top + 1, min(bottom + 1, len(rows))):
            if column < outline.width and is_filled[row]:
                rows[row][column] = rows[top][column]
    return list(map(tuple, rows))


def _cell(stored: object) -> Cell:
    if isinstance(stored, CellError):
        return stored.value
    if isinstance(stored, datetime):
        return stored.date()
    if isinstance(stored, date):
        return stored
    return float(stored) if type(stored) is int else str(stored)
