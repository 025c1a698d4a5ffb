"""The columns that say how long each project took, which training and recording read alike."""

import re
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any, Literal, get_args

from bidwright.schemas.base import DAYS_PER_MONTH
from bidwright.schemas.duration import MAX_DAYS, START_DATE
from bidwright.schemas.errors import InvalidInput
from bidwright.tables import dates
from bidwright.tables.cells import is_gap
from bidwright.tables.column import Column, spellings
from bidwright.tables.table import Table

Status = Literal["finished", "running", "cancelled"]

STATUSES: tuple[Status, ...] = get_args(Status)
ID_NAMES = ("id", "project_id", "project_no", "project_number", "project_code")
START_NAMES = (START_DATE, "start", "started_on", "actual_start", "actual_start_date")
END_NAMES = ("end_date", "finish_date", "completion_date", "actual_end_date", "actual_finish_date", "end")
OUTCOME_NAMES = ("duration_days", "duration_months", *END_NAMES)
SPAN_NAMES = (*ID_NAMES, *START_NAMES, *OUTCOME_NAMES, "status", "running_on")
AN_OUTCOME = "an outcome: duration_days, duration_months, or start_date with end_date"

_UNITS = {
    "days": (r"days?\b|天|日|día|jour|\btage", 1.0),
    "weeks": (r"weeks?\b|週|周|semana|semaine|wochen", 7.0),
    "months": (r"months?\b|月|\bmes(es)?\b|\bmois|monate", DAYS_PER_MONTH),
    "quarters": (r"quarters?\b", 3 * DAYS_PER_MONTH),
    "years": (r"years?\b|年|años|\bans\b|jahre", 12 * DAYS_PER_MONTH),
}


@dataclass(frozen=True)
class Spans:
    """One entry of each list per row. For a running project, `days` is how long it had lasted when last seen."""

    statuses: list[Status]
    starts: list[date | None]
    days: list[float | None]
    start_column: Column | None
    outcome_columns: list[Column]
    description: str


def span_names(target: str | None) -> list[str]:
    return [*SPAN_NAMES, target] if target else [*SPAN_NAMES]


def read_spans(table: Table, as_of: date | None, target: str | None = None) -> Spans:
    """Each row's length comes from the first outcome column that it fills, or from `target` alone."""
    statuses, last_seen = _statuses(table, as_of)
    start_column = table.find(*START_NAMES)
    starts: list[date | None] = start_column.dates() if start_column else [None] * len(table)
    columns = [table.require(target)] if target else _outcome_columns(table, has_starts=start_column is not None)
    if not columns and "finished" in statuses:
        raise InvalidInput.at(table.sheet.place(), f"No column gives {AN_OUTCOME}. Rename one, or give --target.")
    finished = [row for row, status in enumerate(statuses) if status == "finished"]
    days: list[float | None] = [None] * len(table)
    sources = []
    for column in columns:
        source, lengths = _lengths(column.take(finished), [starts[row] for row in finished], start_column)
        sources += [] if column.is_blank else [source]
        at_odds = []
        for row, length in zip(finished, lengths, strict=True):
            if (known := days[row]) is None:
                days[row] = length
            elif length is not None and abs(length - known) > DAYS_PER_MONTH + 1:
                at_odds.append(table.rows[row])
        if at_odds:
            table.log.note(f"{source} is over a month away from the outcome that was used, in {row_list(at_odds)}.")
    for row, (status, start, seen) in enumerate(zip(statuses, starts, last_seen, strict=True)):
        if status == "running" and start and seen:
            days[row] = float((seen - start).days)
    return Spans(statuses, starts, days, start_column, columns, ", or else ".join(sources))


def outcome_fields(start: date | None, days: float, running: bool) -> dict[str, Any]:
    """A length as a record states it."""
    if start and days == int(days) and abs(days) <= MAX_DAYS and 1000 < start.year < 9000:
        return {"running_on" if running else "end_date": start + timedelta(days)}
    return {"duration_days": days}


def row_list(rows: list[int], most: int = 20) -> str:
    more = f" and {len(rows) - most:,} more" if len(rows) > most else ""
    return f"row{'s' if len(rows) > 1 else ''} {', '.join(map(str, rows[:most]))}{more}"


def _statuses(table: Table, as_of: date | None) -> tuple[list[Status], list[date | None]]:
    status_column, seen_column = table.find("status"), table.find("running_on")
    blank: list[Any] = [None] * len(table)
    stated: list[Any] = (
        status_column.choices(spellings(STATUSES, {"canceled": "cancelled"})) if status_column else blank
    )
    seen = seen_column.dates() if seen_column else blank
    statuses: list[Status] = [
        each or ("running" if day else "finished") for each, day in zip(stated, seen, strict=True)
    ]
    undated = [table.rows[row] for row, status in enumerate(statuses) if status == "running" and not seen[row]]
    if undated and as_of is None:
        why = f"Projects are still running ({row_list(undated, 5)}). Give the day on which the table was true."
        table.log.fault("--as-of", why)
    return statuses, [day or as_of for day in seen]


def _outcome_columns(table: Table, *, has_starts: bool) -> list[Column]:
    found = [table.find("duration_days"), table.find("duration_months"), table.find(*END_NAMES) if has_starts else None]
    return [column for column in found if column]


def _lengths(column: Column, starts: list[date | None], start_column: Column | None) -> tuple[str, list[float | None]]:
    filled = [cell for cell in column.distinct[:100] if not is_gap(cell)]
    if column.is_called(*END_NAMES) or 2 * sum(map(dates.looks_like_one, filled)) > len(filled):
        if start_column is None:
            raise InvalidInput.at(column.place(), "An end date needs a column 'start_date' beside it.")
        pairs = zip(starts, column.dates(), strict=True)
        lengths = [float((end - start).days) if start and end else None for start, end in pairs]
        return f"{column.name} minus {start_column.name}", lengths
    name = column.name.casefold().replace("_", " ")
    units = [unit for unit, (words, _) in _UNITS.items() if re.search(words, name)]
    if len(units) > 1:
        raise InvalidInput.at(column.place(), f"The name speaks of {' and '.join(units)}. Leave only its unit in it.")
    unit = next(iter(units), None)
    if unit is None:
        column.log.note(f"'{column.name}' was taken to be in days. If it is not, add its unit to its name: (months).")
    scale = _UNITS[unit or "days"][1]
    return f"{column.name} (in {unit or 'days'})", [value and value * scale for value in column.numbers(unit or "days")]
