"""Sheets out, as a workbook or as CSV. Text is always written as text, never as a formula or a link."""

import io
import re
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from functools import cache
from itertools import chain, groupby, islice
from types import NoneType
from typing import Any, NamedTuple

import orjson

from bidwright.schemas.errors import TooLarge, Unsupported
from bidwright.schemas.wording import say
from bidwright.tables.packed import in_blocks

Value = str | float | int | date | None

# A spreadsheet runs CSV text that starts with one of these. An apostrophe before it stops that.
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_NEGATIVE = re.compile(r"-[\d.,]*%?")  # or a lone dash
_FIGURES = {float, int, date, NoneType}
LISTS_SHEET = "Lists"
SPARE_ROWS = 2000
MAX_WORKBOOK_ROWS = 1_048_576
MAX_CELL_CHARACTERS = 32_767


@dataclass(frozen=True)
class Entry:
    """A cell that a person fills in, with a drop-down list when it has choices."""

    value: Value = None
    choices: Sequence[str | int] = ()


@dataclass(frozen=True)
class Formatted:
    """A number that a workbook shows in a format such as 0.0%."""

    value: float
    number_format: str


@dataclass(frozen=True)
class Heading:
    """A column's header. Its help shows when it is selected, and its choices drop down in the cells beneath."""

    name: str
    help: str = ""
    choices: Sequence[str | int] = ()
    is_text: bool = False  # stops a spreadsheet from turning the id 007 into 7
    widest: int = 80  # characters, beyond which text wraps


class CsvStyle(NamedTuple):
    separator: str = ","
    decimal_mark: str = "."


@dataclass(frozen=True)
class ColumnBlocks:
    """Rows that come a block at a time, each as a list of columns, from which CSV is quicker to write."""

    blocks: Iterable[Sequence[Sequence[Any]]]

    def __iter__(self) -> Iterator[Sequence[Any]]:
        return chain.from_iterable(zip(*columns, strict=True) for columns in self.blocks)


@dataclass(frozen=True)
class OutputSheet:
    """A table to write. `rows` is read once, so it may be a generator."""

    name: str
    header: Sequence[str | Heading]
    rows: Iterable[Sequence[Value | Entry | Formatted]]
    is_essential: bool = False  # a CSV file has it beneath the first sheet, where others are left out
    above: Sequence[Sequence[Value | Formatted]] = ()  # rows before the header, such as a title
    style: CsvStyle = CsvStyle()  # noqa: RUF009 (it cannot change)

    @property
    def headings(self) -> list[Heading]:
        return [Heading(each) if isinstance(each, str) else each for each in self.header]


def write_sheets(sheets: Sequence[OutputSheet], suffix: str) -> bytes:
    """The bytes of an .xlsx file with every sheet, or of a .csv file with the first, which is the main result."""
    return b"".join(in_parts(sheets, suffix))


def in_parts(sheets: Sequence[OutputSheet], suffix: str) -> Iterable[bytes]:
    """The same bytes in parts, so that a long CSV file is never whole in memory."""
    if suffix.lower() == ".xlsx":
        return [_Workbook().write(sheets)]
    if suffix.lower() == ".csv":
        return _csv([sheets[0], *(sheet for sheet in sheets[1:] if sheet.is_essential)])
    raise Unsupported(say("unknown_sheet_format", suffix=suffix))


def _csv(sheets: Sequence[OutputSheet]) -> Iterator[bytes]:
    for sheet in sheets:
        # Without the byte-order mark, Excel takes UTF-8 for the computer's own code page.
        yield BOM_UTF8 if sheet is sheets[0] else b"\r\n"
        for rows in ([*sheet.above, [each.name for each in sheet.headings]], sheet.rows):
            for columns in rows.blocks if isinstance(rows, ColumnBlocks) else _as_columns(rows):
                fields = zip(*_fields(columns, sheet.style), strict=True)
                yield "\r\n".join([*map(sheet.style.separator.join, fields), ""]).encode()


def _as_columns(rows: Iterable[Sequence[Any]]) -> Iterator[Sequence[Sequence[Any]]]:
    for _, equally_long in groupby((row or [None] for row in rows), len):
        yield from (list(zip(*block, strict=True)) for block in in_blocks(equally_long))


def _fields(columns: Iterable[Sequence[Any]], style: CsvStyle) -> Iterator[Sequence[str]]:
    """The columns as CSV fields. Figures and plain text are done all at once, which is five times as quick."""
    for are_figures, neighbours in groupby(columns, lambda cells: _FIGURES.issuperset(map(type, cells))):
        run = list(neighbours)
        with suppress(orjson.JSONEncodeError):  # a whole number of over 64 bits
            if are_figures:
                yield _joined_figures(run, style)
                continue
        yield from (_texts(cells, style) for cells in run)


def _joined_figures(columns: list[Sequence[Any]], style: CsvStyle) -> list[str]:
    """For each row, its numbers and dates with separators between them."""
    listed = orjson.dumps(list(zip(*columns, strict=True)))[2:-2].replace(b"],[", b"\n")
    marks = bytes.maketrans(b",.", f"{style.separator}{style.decimal_mark}".encode())
    return listed.translate(marks, delete=b'"null').decode().split("\n")


def _texts(cells: Sequence[Any], style: CsvStyle) -> Sequence[str]:
    """A column's cells as text, in quotes where that is needed."""
    needs_quotes = ('"', "\r", "\n", style.separator)
    with suppress(TypeError):  # not all of them are text
        joined = "\0" + "\0".join(cells)
        risks = [*needs_quotes, *(f"\0{start}" for start in FORMULA_STARTS if start in joined)]
        if not any(risk in joined for risk in risks):
            return cells
    texts = ["" if cell is None else _inert(cell, style.decimal_mark) for cell in cells]
    quoted = {each: each.replace('"', '""').join('""') for each in set(texts) if any(map(each.count, needs_quotes))}
    return list(map(quoted.get, texts, texts))


def _inert(cell: Value | Entry | Formatted, decimal_mark: str) -> str:
    """A cell as CSV holds it, with an apostrophe before any text that a spreadsheet would run as a formula."""
    value = cell.value if isinstance(cell, Entry | Formatted) else cell
    if isinstance(value, str):
        return f"'{value}" if value.startswith(FORMULA_STARTS) and not _NEGATIVE.fullmatch(value) else value
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "" if value is None else str(value).replace(".", decimal_mark)


class _Workbook:
    def __init__(self) -> None:
        import xlsxwriter

        self.data = io.BytesIO()
        # In memory, because nothing confidential may be left in temporary files.
        options = {"in_memory": True, "default_format_properties": {"valign": "top"}}
        self.book = xlsxwriter.Workbook(self.data, options)
        style = self.book.add_format
        entry = {"bg_color": "#FFFBE6", "border": 1, "border_color": "#D9D9D9"}
        self.header = style({"bold": True, "font_color": "white", "bg_color": "#1F3A5F", "num_format": "@"})
        self.prose = style({"text_wrap": True})
        self.text = style({"num_format": "@"})
        self.date = style({"num_format": "yyyy-mm-dd"})
        self.numbers = cache(lambda number_format: style({"num_format": number_format}))
        self.entry = style(entry)
        self.entries = {date: style(entry | {"num_format": "yyyy-mm-dd"}), str: style(entry | {"num_format": "@"})}
        self.large_entry = style(entry | {"num_format": "#,##0"})
        self.lists: dict[tuple[str | int, ...], int] = {}
        self.names = {LISTS_SHEET.casefold(), "history"}  # Excel keeps "History" for itself

    def write(self, sheets: Sequence[OutputSheet]) -> bytes:
        for sheet in sheets:
            self._add(sheet)
        if self.lists:
            page = self.book.add_worksheet(LISTS_SHEET)
            page.hide()
            for choices, column in self.lists.items():
                for row, choice in enumerate(choices):
                    self._put(page, row, column, choice)
        self.book.close()
        return self.data.getvalue()

    def _add(self, sheet: OutputSheet) -> None:
        page = self.book.add_worksheet(self._free_name(sheet.name))
        top = len(sheet.above)
        page.freeze_panes(top + 1, 1)
        page.set_landscape()
        page.fit_to_pages(1, 0)
        page.repeat_rows(top)
        rows = iter(sheet.rows)
        sample = list(islice(rows, 100))
        widths = [_width(heading, sample, column) for column, heading in enumerate(sheet.headings)]
        for column, heading in enumerate(sheet.headings):
            page.set_column(column, column, widths[column], self.text if heading.is_text else None)
            self._put(page, top, column, heading.name, self.header)
            if heading.help:
                hint = {"validate": "any", "input_message": heading.help[:255]}
                page.data_validation(top, column, top, column, hint)
            if heading.choices:
                bottom = top + len(sample) + SPARE_ROWS
                page.data_validation(top + 1, column, bottom, column, self._drop_down(heading.choices))
        entries: dict[tuple[str | int, ...], list[tuple[int, int]]] = {}
        for row, cells in enumerate(chain(sheet.above, [()], sample, rows)):
            if row == MAX_WORKBOOK_ROWS:
                raise TooLarge(say("workbook_full", most=MAX_WORKBOOK_ROWS))
            lines = {at: _lines(cell, widths[at]) for at, cell in enumerate(cells) if isinstance(cell, str)}
            if (tallest := max(lines.values(), default=1)) > 1 and row > top:
                page.set_row(row, min(15 * tallest, 400))  # LibreOffice does not fit a row to wrapped text
            for column, cell in enumerate(cells):
                if isinstance(cell, Formatted):
                    self._put(page, row, column, cell.value, self.numbers(cell.number_format))
                elif isinstance(cell, Entry):
                    self._put(page, row, column, _exact(cell.value), self._entry_style(cell.value))
                    if cell.choices:
                        entries.setdefault(tuple(cell.choices), []).append((row, column))
                else:
                    self._put(page, row, column, cell, self.prose if lines.get(column, 1) > 1 and row > top else None)
        for choices, places in entries.items():
            for area in _runs(places):
                page.data_validation(*area, self._drop_down(choices))

    def _entry_style(self, value: Value) -> Any:
        if isinstance(value, float | int) and value >= 100_000 and value % 1 == 0:
            return self.large_entry
        return self.entries.get(type(value), self.entry)

    def _put(self, page: Any, row: int, column: int, value: Value, style: Any = None) -> None:
        if isinstance(value, str):
            # Excel counts in UTF-16, where an emoji or a rare Chinese character is two.
            if len(value.encode("utf-16-le", "replace")) > 2 * MAX_CELL_CHARACTERS:
                from xlsxwriter.utility import xl_rowcol_to_cell

                cell = xl_rowcol_to_cell(row, column)
                raise TooLarge(say("cell_full", sheet=page.name, cell=cell, start=value[:40], most=MAX_CELL_CHARACTERS))
            page.write_string(row, column, value, style)
        elif isinstance(value, bool):
            page.write_string(row, column, "yes" if value else "no", style)
        elif isinstance(value, date):
            page.write_datetime(row, column, value, style or self.date)
        elif value is not None:
            page.write_number(row, column, value, style)
        elif style:
            page.write_blank(row, column, None, style)

    def _drop_down(self, choices: Sequence[str | int]) -> dict[str, str]:
        """The options of a drop-down. Its list is on a hidden sheet: inline, it holds no comma and 255 characters."""
        from xlsxwriter.utility import xl_range_abs

        column = self.lists.setdefault(tuple(choices), len(self.lists))
        source = f"={LISTS_SHEET}!{xl_range_abs(0, column, len(choices) - 1, column)}"
        return {"validate": "list", "source": source, "error_type": "warning"}

    def _free_name(self, wanted: str) -> str:
        """The nearest name that Excel allows for a sheet: unique, of 31 characters, and without those that it bars."""
        # Excel counts a character beyond U+FFFF as two, so those are replaced too.
        stem = re.sub(r"[\[\]:*?/\\'\x00-\x1f\U00010000-\U0010ffff]", "_", wanted)[:31] or "Sheet"
        name, copy = stem, 1
        while name.casefold() in self.names:
            copy += 1
            name = f"{stem[:25]} ({copy})"
        self.names.add(name.casefold())
        return name


def _lines(text: str, width: int) -> int:
    return sum(1 + len(line) // width for line in text.split("\n"))


def _exact(value: Value) -> Value:
    """A number as text, if it needs 17 digits to be read back exactly. XlsxWriter keeps only 16."""
    return repr(value) if isinstance(value, float) and float(f"{value:.16g}") != value else value


def _runs(places: list[tuple[int, int]]) -> Iterator[tuple[int, int, int, int]]:
    """Cells gathered into unbroken runs down a column, as (top, left, bottom, right)."""
    cells = set(places)
    for top, column in places:
        if (top - 1, column) not in cells:
            bottom = top
            while (bottom + 1, column) in cells:
                bottom += 1
            yield top, column, bottom, column


def _width(heading: Heading, sample: Sequence[Sequence[Value | Entry | Formatted]], column: int) -> int:
    cells = [row[column] for row in sample if column < len(row)]
    values = [cell.value if isinstance(cell, Entry | Formatted) else cell for cell in cells]
    lengths = [
        min(len(str(value)), heading.widest if isinstance(value, str) else 14) for value in values if value is not None
    ]
    choices = [*heading.choices, *(each for cell in cells if isinstance(cell, Entry) for each in cell.choices)]
    return max(10, min(len(heading.name), 40), *lengths, *(min(len(str(each)), 24) for each in choices)) + 2
