"""The cells of the outcome and of the progress reports, read as a column map says."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from bidwright.duration.intake.layout import DAYS_IN, SHARE, STATUSES, project_ids
from bidwright.duration.intake.months import with_days
from bidwright.duration.intake.profiles import Floats, form_of, ordinals
from bidwright.presentation.figures import row_list
from bidwright.schemas.base import DAYS_PER_MONTH
from bidwright.schemas.column_map import ColumnMap, MappedColumn, Role
from bidwright.tables.cells import is_gap, key, quoted
from bidwright.tables.column import Column
from bidwright.tables.table import Table

_OWN_WORDS = {key(status): status for status in STATUSES} | {"canceled": "cancelled"}


@dataclass
class Rows:
    """One entry of each array for each row. A day is an ordinal, a gap NaN, and a status that is not given empty."""

    table: Table
    ids: list[str | None]
    statuses: NDArray[Any]
    starts: Floats
    ends: Floats
    durations: Floats
    reported: Floats
    percents: Floats
    expected: Floats

    @classmethod
    def read(cls, table: Table, column_map: ColumnMap) -> Self:
        def mapped(*roles: Role) -> list[tuple[MappedColumn, Column]]:
            return [(each, cells_of(table, each)) for each in column_map.having(*roles)]

        def days(role: Role) -> Floats:
            return _first_given(table, [ordinals(cells.dates()) for _, cells in mapped(role)])

        periods = [cells.periods() for _, cells in mapped("period")]
        starts = _first_given(table, [days("start"), *(ordinals(first) for first, _ in periods)])
        ends = _first_given(table, [days("end"), *(ordinals(last) for _, last in periods)])
        durations = _first_given(table, [_duration(*each) for each in sorted(mapped("duration"), key=_unit_days)])
        percents = [
            np.array(cells.numbers("%"), dtype=np.float64) * (100 if each.unit == SHARE else 1)
            for each, cells in mapped("percent_complete")
        ]
        rows = cls(
            table,
            project_ids(table, [cells for _, cells in mapped("id")]),
            _statuses(table, column_map),
            starts,
            ends,
            durations,
            days("reported_on"),
            _first_given(table, percents),
            days("expected_finish"),
        )
        if at_odds := np.flatnonzero(
            (np.abs(ends - starts - durations) > DAYS_PER_MONTH + 1) & (rows.statuses != "running")
        ).tolist():
            where = row_list([table.rows[row] for row in at_odds])
            table.log.note(f"The dates are over a month away from the duration, which was used, in {where}.")
        return rows


def cells_of(table: Table, mapped: MappedColumn) -> Column:
    return as_mapped(_column(table, mapped), mapped)


def as_mapped(column: Column, mapped: MappedColumn) -> Column:
    """The column without its codes, and with a day for each month. A status word among dates is no date either."""
    words = () if mapped.role == "status" else mapped.statuses or ()
    column = column.blanked([*(mapped.blanks or ()), *filter(None, words)])
    return with_days(column, is_report=mapped.role == "reported_on") if form_of(mapped) == "date" else column


def _column(table: Table, mapped: MappedColumn) -> Column:
    return next(column for column in table.columns if column.name == mapped.name)


def _first_given(table: Table, columns: list[Floats]) -> Floats:
    values = np.full(len(table), np.nan)
    for column in columns:
        values = np.where(np.isnan(values), column, values)
    return values


def _unit_days(duration: tuple[MappedColumn, Column]) -> float:
    return DAYS_IN.get(duration[0].unit or "days", np.nan)


def _duration(mapped: MappedColumn, cells: Column) -> Floats:
    if np.isnan(scale := _unit_days((mapped, cells))):
        cells.fault(None, f"The unit of a duration is one of: {', '.join(DAYS_IN)}.")
    return np.array(cells.numbers(mapped.unit or "days"), dtype=np.float64) * scale


def _statuses(table: Table, column_map: ColumnMap) -> NDArray[Any]:
    """A word that the map does not have is named, once, and never guessed."""
    statuses = np.full(len(table), "", dtype=object)
    for mapped in column_map.having("status") + [each for each in column_map.having("end", "period") if each.statuses]:
        is_status = mapped.role == "status"
        cells = cells_of(table, mapped) if is_status else _column(table, mapped)
        known = _OWN_WORDS | {key(word): status for word, status in (mapped.statuses or {}).items()}
        meanings = {cell: known.get(key(cell)) or known.get("" if is_gap(cell) else "?") for cell in set(cells.cells)}
        if not is_status and "" in known:
            dated = cells_of(table, mapped)
            ends = dated.periods()[1] if mapped.role == "period" else dated.dates()
            meanings |= {
                cell: meanings[cell] or known[""] for cell, end in zip(cells.cells, ends, strict=True) if not end
            }
        for cell in [cell for cell in cells.distinct if is_status and not meanings[cell] and not is_gap(cell)][:50]:
            count = cells.cells.count(cell)
            cells.fault(
                cells.cells.index(cell),
                f"{quoted(cell)}, in {count:,} of the rows, is not one of the status words in the column map. "
                "Say what it means: write the map with `duration columns FILE --model NAME --out MAP`, edit it, "
                "and give it to `record` or `train` as --columns.",
            )
        found = np.array([meanings[cell] or "" for cell in cells.cells], dtype=object)
        statuses = np.where(statuses == "", found, statuses)
    return statuses
