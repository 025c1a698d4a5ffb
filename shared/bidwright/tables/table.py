"""Finds the table in a sheet: its header under any title, and its rows without blanks, totals or footnotes."""

import re
from array import array
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import cached_property
from itertools import filterfalse, zip_longest
from typing import Self

from bidwright.schemas.base import FormField
from bidwright.schemas.errors import InvalidInput, TooLarge, suggestion
from bidwright.schemas.wording import say
from bidwright.tables.cells import Cell, Row, column_letters, is_gap, key, quoted, text
from bidwright.tables.clutter import UNITS, first_filled, is_value, may_be_clutter, not_data
from bidwright.tables.column import Column
from bidwright.tables.limits import FREE_CELLS, MAX_COLUMNS
from bidwright.tables.parsed import Log
from bidwright.tables.sheet import Sheet
from bidwright.tables.units import are_alike, currencies, split_unit

EXAMPLE_SHEET = "Example"
HELP_SHEET = "Help"

HEADER_ROWS, _HEADER_CELLS = 50, 2000  # how far a header is looked for
_ABOUT_AS_MANY = 0.8  # a header may leave a column or two unnamed
_NEARLY_ALIKE = 0.85  # difflib's ratio for one wrong letter in seven


@dataclass(eq=False)
class Table:
    """Named columns of equal length. It remembers which were asked for, so that the rest can be reported."""

    sheet: Sheet
    columns: list[Column]
    rows: Sequence[int]
    log: Log
    header_row: int = 1
    left_out: dict[int, str] = field(default_factory=dict)  # what each row that is no data was taken for
    other_sheets: list[str] = field(default_factory=list)  # those that hold something, and were not read
    used: set[Column] = field(default_factory=set)
    absent: dict[str, str] = field(default_factory=dict)

    @cached_property
    def _by_key(self) -> dict[str, list[Column]]:
        by_key: dict[str, list[Column]] = {}
        for column in self.columns:
            for name in {key(column.name), header_key(column.name)}:
                by_key.setdefault(name, []).append(column)
        return by_key

    def __len__(self) -> int:
        return len(self.rows)

    def place(self, index: int) -> str:
        return self.sheet.place(self.rows[index])

    def find(self, *names: str) -> Column | None:
        """The column under the first of these names that is there."""
        for name in names:
            found = [column for column in self._by_key.get(key(name), []) if column not in self.used]
            found = [column for column in found if key(column.name) == key(name)] or found
            found = [column for column in found if column.name == name and _are_unlike(found)] or found
            if found:
                self.used.update(found)
                for twin in found[1:]:
                    twin.fault(0 if len(twin.rows) == 1 else None, say("header_repeated", name=twin.name))
                return found[0]
        self.absent |= {name: names[0] for name in names if name in names[:2] or name.endswith(")")}
        return None

    def require(self, *names: str) -> Column:
        """As `find`, but raises InvalidInput if there is no such column."""
        if column := self.find(*names):
            return column
        hint = suggestion(names[0], [column.name for column in self.unused])
        raise InvalidInput.at(self.sheet.place(), say("missing_column", name=names[0], hint=hint))

    def one_number(self, name: str) -> int | None:
        """The whole number that a column repeats in every row that has one. None if there is no such column."""
        column = self.find(name)
        given = {int(each) for each in column.numbers() if each is not None} if column else set()
        if column and len(given) > 1:
            column.fault(None, say("not_one_number"))
        return min(given, default=None)

    def for_field(self, wanted: FormField) -> Column | None:
        """The column headed by a Field's id or label, with or without its unit."""
        return self.find(*field_names(wanted))

    @property
    def unused(self) -> list[Column]:
        return [column for column in self.columns if column not in self.used]

    def report_unused(self) -> None:
        """Log the columns that nobody asked for: as a fault if the header is nearly a wanted one, or else in a note."""
        wanted = {split_unit(spelling)[0]: name for spelling, name in self.absent.items()} if self.unused else {}
        passed_over = []
        for column in self.unused:
            if column.is_blank:
                continue
            subject, unit = split_unit(column.name)
            if near := get_close_matches(subject, wanted, n=1, cutoff=_NEARLY_ALIKE):
                column.fault(None, self._near_miss(wanted[near[0]], unit))
            else:
                passed_over.append(column.name)
        if passed_over:
            self.log.note(say("columns_not_used", place=self.sheet.place(), names=", ".join(passed_over[:30])))

    def _near_miss(self, name: str, unit: str) -> str:
        """The fault of a header that nearly says `name`. It minds the unit, lest renaming pass feet for metres."""
        spellings = [spelling for spelling, meant in self.absent.items() if meant == name]
        wanted = next(filter(None, (split_unit(spelling)[1] for spelling in reversed(spellings))), "")
        if unit and not are_alike(unit, wanted):
            return say("other_unit.header" if wanted else "other_unit.unstated", unit=unit, name=name, wanted=wanted)
        return say("unknown_header.unit" if wanted and not unit else "unknown_header.near", name=name, wanted=wanted)

    def refuse_unused(self) -> None:
        """Log a fault for each filled entry of a form that nobody asked for, since its value was meant to count."""
        for entry in self.unused:
            if not entry.is_blank:
                entry.fault(0, say("unknown_header.entry", hint=suggestion(entry.name, self.absent.values())))

    def take(self, indexes: Sequence[int]) -> Self:
        """These rows, in the columns that have not been asked for yet."""
        return replace(
            self,
            columns=[column.take(indexes) for column in self.unused],
            rows=[self.rows[index] for index in indexes],
            used=set(),
        )

    def with_twins(self, names: Collection[str]) -> Self:
        """Read a header's second use as `header (2)`, where that is one of `names`."""
        twins = {key(name): name for name in names if name.endswith(" (2)")}
        renamed = {
            same[1]: replace(same[1], name=twins[f"{name}2"])
            for name, same in self._by_key.items()
            if len(same) == 2 and f"{name}2" in twins
        }
        return replace(self, columns=[renamed.get(column, column) for column in self.columns])

    def as_form(self, names: Column, values: Column) -> Self:
        """A list of names and values, turned so that each row is a column of one cell."""
        entries = []
        for index, name in enumerate(names.texts()):
            if name:
                entries.append(replace(values.take([index]), name=name))
            elif not is_gap(values.cells[index]):
                names.fault(index, say("value_without_name", cell=quoted(values.cells[index]), kind=values.name))
        return replace(self, columns=entries, rows=self.rows[:1], used=set(), absent={})


def header_key(name: Cell) -> str:
    """A header's key without any currency in brackets, so that `Price (TWD)` and `Price` head the same column."""
    priced = re.fullmatch(r"(.*)\((.{1,8})\)", text(name))
    return key(priced[1] if priced and currencies(priced[2]) else name)


def field_names(wanted: FormField) -> list[str]:
    """The headers that a Field's column may have."""
    names = [wanted.id, wanted.label]
    return names + [f"{name} ({wanted.unit})" for name in names if wanted.unit]


def find_header(sheet: Sheet, names: Collection[str]) -> tuple[int, int]:
    """How many of `names` the likeliest header row holds, and its index."""
    keys = {spelling for name in names for spelling in (key(name), header_key(name))}
    best = (0, 0, 0)
    for index, row in enumerate(sheet.rows[:HEADER_ROWS]):
        filled = [cell for cell in row[:_HEADER_CELLS] if isinstance(cell, str) and cell.strip()]
        known = {key(cell) for cell in filled if key(cell) in keys or header_key(cell) in keys}
        best = max(best, (len(known), len(filled), -index))
    return best[0], -best[2]


def any_table(sheets: Sequence[Sheet], names: Collection[str] = (), *, try_example: bool = False) -> Table:
    """The table on the fullest sheet, whatever its headers. Two or more of `names` in a row show the header."""
    own = [sheet for sheet in sheets if sheet.name not in (HELP_SHEET, EXAMPLE_SHEET)] or sheets
    fullest = max(own, key=lambda sheet: sum(len(row) - row.count("") for row in sheet.rows), default=None)
    if fullest is None or not any(map(first_filled, fullest.rows)):
        raise InvalidInput.at(sheets[0].file if sheets else "file", say("no_table"))
    known, index = find_header(fullest, names)
    header = fullest.rows[index if known > 1 else _header_by_shape(fullest.rows[:HEADER_ROWS])]
    return main_table(sheets, [text(cell) for cell in header if cell != ""], "any column", try_example=try_example)


def _header_by_shape(rows: Sequence[Row]) -> int:
    """Guess the header's index: the first row with about as many words as any. Column A, of titles, is ignored."""
    counts = [sum(not is_value(cell) for cell in {*row[1:_HEADER_CELLS]} - {""}) for row in rows]
    return next((at for at, count in enumerate(counts) if count >= _ABOUT_AS_MANY * max(counts) and any(rows[at])), 0)


def main_table(
    sheets: Sequence[Sheet],
    names: Collection[str],
    wanted: str,
    *,
    try_example: bool,
    is_filled: Callable[[Table], object] = len,
) -> Table:
    """The one table that has these columns. With `try_example`, a template that is still empty gives its example."""
    headers = {sheet: find_header(sheet, names) for sheet in sheets if sheet.name != HELP_SHEET}
    most = max((count for count, _ in headers.values()), default=0)
    if not most:
        top = next((row for sheet in sheets for row in sheet.rows if sum(cell != "" for cell in row) > 1), ())
        cells = ", ".join(quoted(cell) for cell in top[:12] if cell != "")
        fault = say("no_header.other" if top else "no_header.blank", wanted=wanted, cells=cells)
        raise InvalidInput.at(sheets[0].file if sheets else "file", fault)
    candidates = [
        table_at(sheet, index, Log(), lists_firms=False)
        for sheet, (count, index) in headers.items()
        if 2 * count > most
    ]
    own = [table for table in candidates if table.sheet.name != EXAMPLE_SHEET or len(sheets) == 1]
    filled = list(filter(is_filled, own))
    if not filled and try_example and (filled := list(filter(is_filled, candidates))):
        filled[0].log.note(say("example_read", file=filled[0].sheet.file, sheet=EXAMPLE_SHEET))
    if not filled:
        raise InvalidInput.at((own or candidates)[0].sheet.place(), say("no_rows"))
    if len(filled) > 1:
        titles = ", ".join(f"'{table.sheet.name}'" for table in filled)
        raise InvalidInput.at(sheets[0].file, say("several_tables", sheets=titles))
    considered = [table.sheet for table in candidates]
    for sheet in sheets:
        if sheet not in considered and sheet.name not in (HELP_SHEET, EXAMPLE_SHEET) and len(sheet.rows) > 1:
            filled[0].other_sheets.append(sheet.name)
            filled[0].log.note(say("sheet_not_read", place=sheet.place()))
    return filled[0]


def table_at(sheet: Sheet, header_index: int, log: Log, end: int | None = None, *, lists_firms: bool = True) -> Table:
    """The table whose header is `sheet.rows[header_index]`, down to `end`."""
    for note in sheet.notes:
        log.note(note)
    header = sheet.rows[header_index]
    span = range(1, len(sheet.rows) + 1)[header_index + 1 : end]
    firsts = zip(span, *sheet.columns(span, 1), strict=True)
    suspects = [number for number, first in firsts if may_be_clutter(first) or header[:1] == (first,)]
    skipped = {number for number in suspects if (row := sheet.rows[number - 1]) == header or first_filled(row) == ""}
    rows = _without(span, skipped)
    left_out = not_data(sheet.rows, rows, _without(suspects, skipped), lists_firms=lists_firms)
    units = next((sheet.rows[number - 1] for number, what in left_out.items() if what == UNITS), ())
    for number, what in sorted(left_out.items()):
        log.note(say("row_is_no_data", place=sheet.place(number), what=what))
    rows = _without(rows, left_out)
    # One long line among many short ones would be filled out to a vast table.
    lengths = [len(header), *(sheet.lengths[number - 1] for number in rows)]
    if (width := max(lengths)) > MAX_COLUMNS or width * len(lengths) > 2 * sum(lengths) + FREE_CELLS:
        raise TooLarge.at(sheet.place(), say("row_too_long", cells=width))
    columns = []
    for position, (heading, cells) in enumerate(zip_longest(header, sheet.columns(rows, width), fillvalue="")):
        name = text(heading) or _name_above(sheet, header_index, position)
        unit = text(units[position]) if position < len(units) and not is_gap(units[position]) else ""
        column = Column(name, cells, rows, position, sheet, log, unit)
        if column.name:
            columns.append(column)
        elif not column.is_blank:
            _report_nameless(column, is_overflow=bool(sheet.separator) and position > 0)
    return Table(sheet, columns, rows, log, header_index + 1, left_out)


def _without(numbers: Sequence[int], unwanted: Collection[int]) -> Sequence[int]:
    return array("i", filterfalse(unwanted.__contains__, numbers)) if unwanted else numbers


def _name_above(sheet: Sheet, header_index: int, position: int) -> str:
    """The cell above an empty header. In a header of two rows, a column without a group has its name there."""
    above = sheet.rows[header_index - 1] if header_index else ()
    return text(above[position]) if position < len(above) and sum(cell != "" for cell in above) > 1 else ""


def _report_nameless(column: Column, *, is_overflow: bool) -> None:
    """Log a column with no header. In a text file it is a fault: a separator in a value may have shifted the row."""
    if not is_overflow:
        column.log.note(
            say("column_without_header", place=column.sheet.place(), column=column_letters(column.position))
        )
        return
    for index, cell in enumerate(column.cells):
        if not is_gap(cell):
            column.fault(index, say("cell_without_header", cell=quoted(cell), separator=column.sheet.separator))


def _are_unlike(columns: list[Column]) -> bool:
    return len({column.name for column in columns}) == len(columns)
