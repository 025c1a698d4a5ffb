"""Reads the ids, statuses, dates and percentages in a table's rows, for training, records and estimates alike."""

import hashlib
from collections.abc import Sequence
from datetime import date
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from bidwright.duration.intake import vocabulary
from bidwright.duration.intake.follow_up import Floats, Mask
from bidwright.duration.intake.layout import DAYS_IN, LONGEST_NAME, NAMES, OUTCOME_HEADERS, SHARE, STATUSES
from bidwright.duration.intake.profiles import MANY_VALUES, form_of, has_financial_years, ordinals, share, with_days
from bidwright.duration.wording import say
from bidwright.presentation.figures import row_list
from bidwright.schemas.base import DAYS_PER_MONTH
from bidwright.schemas.column_map import ColumnMap, MappedColumn, Role
from bidwright.tables.cells import Cell, is_gap, key, quoted
from bidwright.tables.column import Column
from bidwright.tables.table import Table

UNKNOWN = "unknown"  # the status of a row whose word nobody has explained
NEARLY_DONE = 90  # percent: finished work is often not booked as the full 100
_WORDS_NAMED = 50
_TO_MARCH, _TO_SEPTEMBER = -91, 92
_SOME_STARTS = 0.05  # of a year's, where a quarter has about 0.25
_OWN_WORDS: dict[str, str] = {key(status): status for status in STATUSES} | {"canceled": "cancelled"}


class Rows:
    """Each array has one entry for each row. A day is an ordinal, a gap is NaN, and a status not given is empty."""

    def __init__(self, table: Table, columns: Sequence[tuple[MappedColumn, Column]]) -> None:
        """Read these columns, each in the role of the entry beside it. Their codes for no value are already blank."""

        def having(*roles: Role) -> list[tuple[MappedColumn, Column]]:
            return [(mapped, cells) for mapped, cells in columns if mapped.role in roles]

        def days(role: Role) -> list[Floats]:
            return [ordinals(cells.dates()) for _, cells in having(role)]

        self.table = table
        periods = [cells.periods() for _, cells in having("period")]
        self.starts = self._first_given(days("start") + [ordinals(first) for first, _ in periods])
        self.ends = self._first_given(days("end") + [ordinals(last) for _, last in periods])
        self.durations = self._first_given([_duration(*each) for each in sorted(having("duration"), key=_unit_days)])
        self.percents = self._first_given([_percents(*each) for each in having("percent_complete")])
        self.ids = _ids([cells for _, cells in having("id")]) or [None] * len(table)
        self.statuses = _statuses(table, having("status") + having("end", "period"), self.ends)
        at_odds = (np.abs(self.ends - self.starts - self.durations) > DAYS_PER_MONTH + 1) & (self.statuses != "running")
        if numbers := [table.rows[row] for row in np.flatnonzero(at_odds).tolist()]:
            table.log.note(say("dates_against_duration", rows=row_list(numbers)))
        self.reported = self._first_given(days("reported_on"))
        self.expected = self._first_given(days("expected_finish"))
        # In a table with a row for each phase of a project, each phase has a duration of its own.
        self.phases = next((each.cells for each in table.columns if _names_phases(each)), [""] * len(table))
        self.end_header = next((mapped.name for mapped, _ in having("end")), "")

    @property
    def has_actual_ends(self) -> bool:
        """Whether the header of the ends says that they happened."""
        hints = vocabulary.hints(self.end_header)
        is_past_tense = vocabulary.has_only(self.end_header, "happened", "date", "usable") and "happened" in hints
        is_actual = hints & {"actual", "forecast"} == {"actual"}
        return self.end_header in ("", *OUTCOME_HEADERS) or is_past_tense or is_actual

    @property
    def is_short(self) -> Mask:
        """Whether each row reports too little of the work done to have finished, whatever its date."""
        return self.percents < (NEARLY_DONE if self.has_actual_ends else 100)

    @classmethod
    def read(cls, table: Table, column_map: ColumnMap, *, is_draft: bool = False) -> Self:
        """Read a table by a map that fits it.

        A status word that the map lacks is never guessed. It is a fault, unless the map is a draft that asks about it.
        """
        columns = [(each, cells_of(table, each)) for each in column_map.having(*NAMES)]
        rows = cls(table, columns)
        if any(has_financial_years(_column(table, each)) for each in column_map.having("reported_on")):
            rows.reported = np.minimum(rows.reported + _close_after_june(rows), date.today().toordinal())
        for mapped, cells in columns:
            if mapped.role == "status" and (unknown := dict.fromkeys(unknown_statuses(mapped, cells))):
                rows.statuses[[cell in unknown for cell in cells.cells]] = UNKNOWN
                for word in [] if is_draft else list(unknown)[:_WORDS_NAMED]:
                    why = say("unmapped_status", word=quoted(word), count=cells.cells.count(word))
                    cells.fault(cells.cells.index(word), why)
        return rows

    def _first_given(self, columns: list[Floats]) -> Floats:
        """In each row, the value of the first column that has one."""
        values = np.full(len(self.table), np.nan)
        for column in columns:
            values = np.where(np.isnan(values), column, values)
        return values


def _close_after_june(rows: Rows) -> int:
    """The days from 30 June to the close of the financial year: in March, June or September, as its starts show."""
    after = rows.starts - rows.reported
    after = after[(after > -365) & (after <= _TO_SEPTEMBER)]
    if share(after > 0) > _SOME_STARTS:
        return _TO_SEPTEMBER
    return 0 if share(after > _TO_MARCH) > _SOME_STARTS else _TO_MARCH


def unknown_statuses(mapped: MappedColumn, cells: Column) -> list[Cell]:
    """The words in a column of statuses to which its entry gives no meaning."""
    meanings = _meanings(mapped, cells)
    return [cell for cell in cells.distinct if not meanings[cell] and not is_gap(cell)]


def cells_of(table: Table, mapped: MappedColumn) -> Column:
    """The table's column for this entry of the map, ready to read."""
    return as_mapped(_column(table, mapped), mapped)


def as_mapped(column: Column, mapped: MappedColumn) -> Column:
    """The column without its codes, and with a day for each month. A status word among dates is no date either."""
    words = () if mapped.role == "status" else mapped.statuses or ()
    column = column.blanked([*(mapped.blanks or ()), *filter(None, words)])
    return with_days(column, is_report=mapped.role == "reported_on") if form_of(mapped) == "date" else column


def _column(table: Table, mapped: MappedColumn) -> Column:
    return next(column for column in table.columns if column.name == mapped.name)


def _names_phases(column: Column) -> bool:
    """Whether a column says which phase each row is about, such as the design or the construction."""
    is_named = vocabulary.hints(column.name) & {"phase", "status", "date", "money", "current"} == {"phase"}
    return is_named and len(column.distinct) <= MANY_VALUES


def _unit_days(duration: tuple[MappedColumn, Column]) -> float:
    return DAYS_IN.get(duration[0].unit or "days", np.nan)


def _duration(mapped: MappedColumn, cells: Column) -> Floats:
    """A column of durations, in days."""
    if np.isnan(scale := _unit_days((mapped, cells))):
        cells.fault(None, say("unknown_time_unit", units=", ".join(DAYS_IN)))
    return np.array(cells.numbers(mapped.unit or "days"), dtype=np.float64) * scale


def _percents(mapped: MappedColumn, cells: Column) -> Floats:
    if mapped.unit != SHARE:
        return np.array(cells.numbers("%"), dtype=np.float64)
    # Rounded, since 100 times 0.07 is 7.000000000000001.
    return np.array([each and float(f"{100 * each:.15g}") for each in cells.numbers(as_share=True)], dtype=np.float64)


def _statuses(table: Table, columns: Sequence[tuple[MappedColumn, Column]], ends: Floats) -> NDArray[Any]:
    """Each row's status, from the first column that gives one. Some exports write `ongoing` in place of the end."""
    statuses = np.full(len(table), "", dtype=object)
    for mapped, cells in columns:
        if mapped.role == "status" or mapped.statuses:
            words = cells if mapped.role == "status" else _column(table, mapped)
            meanings = _meanings(mapped, words)
            statuses = np.where(statuses == "", np.array([meanings[cell] for cell in words.cells], object), statuses)
        if mapped.role != "status" and mapped.statuses:
            statuses[(statuses == "") & np.isnan(ends)] = mapped.statuses.get("", "")
    return statuses


def _meanings(mapped: MappedColumn, cells: Column) -> dict[Cell, str]:
    """The status that each different cell stands for, which is empty if it stands for none."""
    known = _OWN_WORDS | {key(word): status for word, status in (mapped.statuses or {}).items()}
    return {cell: known.get(key(cell), known.get("", "") if is_gap(cell) else "") for cell in set(cells.cells)}


def _ids(columns: list[Column]) -> list[str | None]:
    """Each row's id, joined from all the columns that make it up."""
    parts = [[None if name is None or is_gap(name) else name for name in column.texts()] for column in columns]
    joined = (" / ".join(filter(None, each)) or None for each in zip(*parts, strict=True))
    names = parts[0] if len(parts) == 1 else joined
    return [_shortened(name) if name and len(name) > LONGEST_NAME else name for name in names]


def _shortened(name: str) -> str:
    """Cut a long id, and add a digest that keeps it apart from others."""
    return f"{name[: LONGEST_NAME // 2]}~{hashlib.sha256(name.encode()).hexdigest()[:12]}"
