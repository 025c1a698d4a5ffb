"""Reads xlsx and ods workbooks, through calamine."""

import io
import zipfile
import zlib
from datetime import date, datetime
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
from bidwright.tables.cells import Cell, Percent, Row, key, text
from bidwright.tables.options import ReadOptions
from bidwright.tables.outline import Outline, outline_workbook
from bidwright.tables.sheet import MAX_SHEETS, MAX_UNPACKED_BYTES, Sheet

_DAMAGE = (CalamineError, zipfile.BadZipFile, zlib.error, ExpatError, LookupError, ValueError, EOFError, RuntimeError)


def read_workbook(name: str, data: bytes, options: ReadOptions) -> list[Sheet]:
    # calamine opens .xls, but with no outline of it a cell typed as 12% would be taken for 0.12.
    if not data.startswith(b"PK"):
        raise Unsupported.at(name, "This is an old .xls workbook, or has a password. Save it as .xlsx without one.")
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise TooLarge.at(name, f"The workbook unpacks to more than {MAX_UNPACKED_BYTES >> 20} MB.")
            outlines = outline_workbook(name, archive)
        with CalamineWorkbook.from_filelike(io.BytesIO(data)) as book:
            return [
                Sheet(name, text(title), _rows(book, title, outlines[title]), options)
                for title in _wanted(name, book, options.sheet)
            ]
    except PasswordError:
        raise Unsupported.at(name, "The workbook has a password. Save it without one.") from None
    except _DAMAGE:
        raise InvalidInput.at(name, "The file is damaged, or is not an .xlsx or .ods workbook.") from None


def _wanted(name: str, book: CalamineWorkbook, chosen: str | None) -> list[str]:
    pages = [page for page in book.sheets_metadata if page.typ == SheetTypeEnum.WorkSheet]
    if len(pages) > MAX_SHEETS:
        raise TooLarge.at(name, f"The workbook has more than the limit of {MAX_SHEETS} sheets.")
    visible = [page.name for page in pages if page.visible == SheetVisibleEnum.Visible]
    if chosen is None:
        return visible
    if named := [page.name for page in pages if key(page.name) == key(chosen)]:
        return [chosen] if chosen in named else named[:1]
    raise InvalidInput.at("--sheet", f"{name} has no sheet '{chosen}'. It has: {', '.join(map(text, visible))}.")


def _rows(book: CalamineWorkbook, title: str, outline: Outline) -> list[Row]:
    stored = book.get_sheet_by_name(title, load_merged_cells=False).to_python(False, preserve_errors=True)
    rows = [[cell if type(cell) in (str, float) else _cell(cell) for cell in row] for row in stored]
    for row, column in outline.percents:
        if row < len(rows) and column < len(rows[row]) and isinstance(share := rows[row][column], float):
            rows[row][column] = Percent(float(f"{share * 100:.15g}"))
    for (row, column), shown in outline.unsaved.items():
        rows.extend([] for _ in range(row + 1 - len(rows)))
        rows[row].extend([""] * (column + 1 - len(rows[row])))
        if rows[row][column] == "":
            rows[row][column] = shown
    # A cell merged downwards speaks for each of its rows.
    for top, bottom, column in outline.merges:
        for cells in rows[top + 1 : bottom + 1]:
            if column < min(len(cells), len(rows[top])) and any(cell != "" for cell in cells):
                cells[column] = rows[top][column]
    return list(map(tuple, rows))  # type: ignore[arg-type]


def _cell(stored: object) -> Cell:
    if isinstance(stored, CellError):
        return stored.value
    if isinstance(stored, datetime):
        return stored.date()
    if isinstance(stored, date):
        return stored
    return float(stored) if type(stored) is int else str(stored)
