"""Which rows of a table to estimate are projects under way, and what each reported.

Unlike a table to learn from, this one keeps every row, and a row that shows no progress is a new project.
"""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from typing import Any

import numpy as np

from bidwright.duration.intake import vocabulary
from bidwright.duration.intake.headers import Headers
from bidwright.duration.intake.layout import NAMES, SHARE, STATUSES
from bidwright.duration.intake.outcomes import day_of_export
from bidwright.duration.intake.profiles import dates_of
from bidwright.duration.intake.rows import Rows, unknown_statuses
from bidwright.duration.model.standing import pace_day
from bidwright.duration.wording import say
from bidwright.schemas.column_map import MappedColumn, Role
from bidwright.tables.cells import quoted, text
from bidwright.tables.column import Column

REPORT_ROLES: tuple[Role, ...] = ("reported_on", "percent_complete", "expected_finish")
ROW_ROLES: tuple[Role, ...] = ("period", "start", *REPORT_ROLES, "status", "end", "id")


@dataclass(frozen=True)
class RowProgress:
    """Where each row's project stands. Each list has one entry for each row."""

    rows: Rows
    statuses: list[str]
    """Empty for a new project."""
    progress: list[dict[str, Any] | None]
    """As a request gives it, for a project that is under way."""
    as_of: date | None = None

    def pace_reports(self) -> list[list[dict[str, Any]] | None]:
        """For each row, the earlier report on the same id and start that shows its pace, as a request's `reports`."""
        projects = zip(self.rows.ids, dates_of(self.rows.starts), strict=True)
        rows = list(zip(projects, dates_of(self.rows.reported), self.progress, strict=True))
        reports: dict[object, dict[date, Any]] = defaultdict(dict)
        for project, day, progress in rows:
            if project[0] and day and progress and progress["percent_complete"] is not None:
                reports[project][day] = progress
        return [
            [reports[project][earlier]] if day and progress and (earlier := pace_day(day, reports[project])) else None
            for project, day, progress in rows
        ]

    def open_rows(self) -> list[int]:
        """The latest report on each project that has not ended. Reports of one id and day are several contracts."""
        reports = list(zip(self.rows.ids, dates_of(self.rows.reported), strict=True))
        latest = dict(sorted((name, day) for name, day in reports if name and day))
        return [
            row
            for row, (name, day) in enumerate(reports)
            if self.statuses[row] not in ("finished", "cancelled") and not (name and day and day < latest[name])
        ]


def read_progress(
    headers: Headers, columns: Mapping[Role, list[Column]], as_of: date | None, *, needs_status: bool
) -> RowProgress:
    """Read the `columns` of the `ROW_ROLES`. With `needs_status`, an unknown status word is a fault and not a note."""
    table, report = headers.table, next(iter(columns["reported_on"]), None)
    meanings = [each.statuses for each in headers.column_map.having("status", "end", "period") if each.statuses]
    needs_status = needs_status or bool(as_of or report)
    # Where nothing hangs on the ends, a slip among them must not stop the estimates.
    roles = [role for role in ROW_ROLES if role != "end" or needs_status or meanings]
    mapped = [(_entry(headers, column, role), column) for role in roles for column in columns[role]]
    rows = Rows(table, mapped)
    if not (needs_status or meanings or any(columns[role] for role in ("status", *REPORT_ROLES))):
        return RowProgress(rows, [""] * len(table), [None] * len(table))
    for entry, column in mapped:
        if entry.role == "status":
            _report_unknown_statuses(entry, column, is_fault=needs_status)
        elif entry.role == "percent_complete" and entry.unit != SHARE:
            _refuse_bare_shares(column, rows)
    # The map may say that a project with a start and no end is running.
    if meanings:
        rows.statuses[(rows.statuses == "") & ~np.isnan(rows.starts) & np.isnan(rows.ends)] = meanings[0].get("", "")
    if meanings and not (as_of or report) and (as_of := day_of_export(rows)):
        table.log.note(say("as_of_inferred.export", day=as_of))
    # An export dates every row. A column headed `reported_on` was filled in for the running ones.
    return _on_day(rows, as_of, only_running_are_dated=bool(report and report.is_called(*NAMES["reported_on"])))


def _on_day(rows: Rows, as_of: date | None, *, only_running_are_dated: bool) -> RowProgress:
    """Each row's status and progress on the day of its report, or else on `as_of`, or else today."""
    statuses, ends, is_dated = rows.statuses.copy(), rows.ends.copy(), ~np.isnan(rows.reported)
    seen = np.where(is_dated, rows.reported, (as_of or date.today()).toordinal())
    if as_of:
        # It was still running on that day, and an end that has since come was not known then.
        ended_later = ~is_dated & (ends > seen) & np.isin(statuses, ("", "finished"))
        statuses[ended_later] = "running"
        ends[ended_later & (ends <= date.today().toordinal())] = np.nan
    statuses[(statuses == "") & (ends <= seen) & ~rows.is_short] = "finished"
    statuses[(statuses == "") & (is_dated | (np.nan_to_num(rows.percents) != 0))] = "running"
    statuses[(statuses == "running") & (rows.starts > seen)] = "not-started"
    is_under_way = (statuses == "running") & (~np.isnan(rows.starts) | (is_dated & only_running_are_dated))
    expected = np.where(np.isnan(rows.expected) & (ends >= rows.starts), ends, rows.expected)
    percents = [None if np.isnan(percent) else percent for percent in rows.percents.tolist()]
    reports = zip(dates_of(seen), percents, dates_of(expected), strict=True)
    progress = [
        dict(zip(REPORT_ROLES, report, strict=True)) if is_under_way[row] else None
        for row, report in enumerate(reports)
    ]
    return RowProgress(rows, statuses.tolist(), progress, as_of)


def _entry(headers: Headers, column: Column, role: Role) -> MappedColumn:
    """How to read a column in this role. A model that was not trained on its status words knows the usual ones."""
    known = headers.entry(column) or MappedColumn(name=column.name, role=role)
    statuses = {word: status for word, status in (known.statuses or {}).items() if word}
    if role == "status" and not known.statuses:
        statuses = {word: status for word in map(text, column.distinct[:100]) if (status := vocabulary.meaning(word))}
    return MappedColumn(name=column.name, role=role, unit=known.unit, statuses=statuses)


def _report_unknown_statuses(entry: MappedColumn, column: Column, *, is_fault: bool) -> None:
    if unknown := unknown_statuses(entry, column):
        words, at = " or ".join(map(quoted, unknown[:10])), column.cells.index(unknown[0])
        if is_fault:
            column.fault(at, say("unknown_status", words=words, statuses=", ".join(STATUSES)))
        else:
            column.log.note(say("unknown_status.note", place=column.place(), words=words))


def _refuse_bare_shares(column: Column, rows: Rows) -> None:
    """Refuse percentages that are all 1 or less and have no % sign, since they may be shares."""
    given = rows.percents[np.nan_to_num(rows.percents) != 0].tolist()
    if given and max(given) <= 1 and min(given) < 1 and not any("%" in text(cell) for cell in column.distinct):
        column.fault(None, say("percent_or_share", value=min(given)))
