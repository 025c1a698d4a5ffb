"""A sheet that was read, made ready to be written again with the same values."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

from bidwright.tables.cells import Cell, Money, Percent, text
from bidwright.tables.sheet import Sheet
from bidwright.tables.writer import CsvStyle, Formatted, Value

_PLAIN_NUMBER = re.compile(r"0|-?[1-9]\d{0,10}(\.\d?[1-9])?")  # reads the same under either mark, and loses no zero
_HAS_SIGN = re.compile(r"[^\d\s.,'+-]")


def copier(
    sheet: Sheet, suffix: str, read: Mapping[int, Mapping[Cell, Value]], leaving_out: Collection[int] = ()
) -> Callable[[range], list[Sequence[Any]]]:
    """A function from some rows' numbers to their columns, as cells to write to a file with this suffix.

    `read` gives, by column, the value that each cell was read as. A workbook stores that in place of typed text.
    """
    is_workbook = suffix.lower() == ".xlsx"
    is_verbatim = sheet.separator and not is_workbook
    width = 0
    for index, length in enumerate(sheet.lengths):
        while width < length and sheet.rows[index][width:].count("") < length - width:
            width += 1

    def copy(cell: Cell, at: int) -> Value | Formatted:
        if isinstance(cell, Percent | Money):
            if not is_workbook:
                return text(cell)
            if isinstance(cell, Percent):
                return Formatted(cell.number / 100, "0%" if cell.number % 1 == 0 else "0.0#%")
            return Formatted(cell.number, f'"{cell.sign}"#,##0' + ".00" * (cell.number % 1 != 0))
        if isinstance(cell, float):
            value = read.get(at, {}).get(cell)  # a bare serial may count from 1904, and the copy will not
            return value if value and not isinstance(value, float) else int(cell) if cell % 1 == 0 else cell
        if is_workbook and sheet.separator and isinstance(cell, str):
            value = read.get(at, {}).get(cell)
            if value is not None and not (isinstance(value, float) and _HAS_SIGN.search(cell)):
                return value
            if _PLAIN_NUMBER.fullmatch(cell):
                return float(cell)
        return cell or None

    return lambda numbers: [
        list(cells) if is_verbatim else [copy(cell, at) for cell in cells]
        for at, cells in enumerate(sheet.columns(numbers, width))
        if at not in leaving_out
    ]


def csv_style(sheet: Sheet) -> CsvStyle:
    """The separator and decimal mark for a CSV copy of the sheet. A decimal comma needs semicolons between fields."""
    if sheet.separator == ",":
        return CsvStyle()
    mark = sheet.options.decimal or sheet.decimal_mark
    if mark == "comma" or sheet.separator == ";":
        return CsvStyle(";", "." if mark == "point" else ",")
    return CsvStyle()
