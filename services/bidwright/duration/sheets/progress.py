"""Which rows of a table are projects under way, and what each last reported."""

from dataclasses import dataclass
from datetime import date
from typing import Any, get_args

from bidwright.duration.sheets.headers import ROLE_NAMES, Headers
from bidwright.schemas.column_map import Status
from bidwright.tables.cells import quoted, text
from bidwright.tables.column import Column, spellings
from bidwright.tables.parsed import Places

_STATUS_WORDS: dict[str, Status] = dict.fromkeys(("complete", "completed", "done"), "finished")
_STATUS_WORDS |= dict.fromkeys(("in progress", "ongoing", "under way", "active"), "running")
_STATUS_WORDS |= {"canceled": "cancelled", "planned": "not-started"}
_FROM_ITS_START = "so it is estimated as it would have been before its start."
_REMARKS = {
    "finished": f"It is finished, {_FROM_ITS_START}",
    "cancelled": f"It is cancelled, {_FROM_ITS_START}",
    "running": f"It is running, but has no start or no day of report (reported_on, or --as-of), {_FROM_ITS_START}",
}


@dataclass(frozen=True)
class Standing:
    """Where one project stands. `progress` is the request's field of that name."""

    status: Status | None = None
    reported_on: date | None = None
    progress: dict[str, Any] | None = None

    @property
    def is_open(self) -> bool:
        return self.status not in ("finished", "cancelled")

    @property
    def remark(self) -> str | None:
        return None if self.progress else _REMARKS.get(self.status or "")


def read_standings(
    headers: Headers,
    starts: list[date | None],
    period_ends: list[date | None] | None,
    places: Places,
    as_of: date | None,
    *,
    needs_status: bool,
) -> list[Standing]:
    """A row is running if it has a day of report, or has that status and `as_of` gives the day."""
    nothing: list[Any] = [None] * len(headers.table)
    report, percent = headers.first("reported_on"), headers.first("percent_complete")
    expected = headers.first("expected_finish")
    for field, column in (("reported_on", report), ("percent_complete", percent), ("expected_finish", expected)):
        if column:
            places.listed[f"projects[].progress.{field}"] = column.place
    status = headers.first("status")
    if not (status or report or percent or expected or needs_status):
        return [Standing()] * len(nothing)
    needs_status = needs_status or bool(as_of or report)
    end = headers.first("end")
    rows = zip(
        _statuses(status, headers, is_needed=needs_status) if status else nothing,
        starts,
        end.dates() if end and needs_status else period_ends or nothing,
        report.dates() if report else nothing,
        _percents(percent, headers) if percent else nothing,
        expected.dates() if expected else nothing,
        strict=True,
    )
    # An export dates every row. A column headed `reported_on` was filled in for the running ones.
    says_running = bool(report and report.is_called(*ROLE_NAMES["reported_on"]))
    standings = []
    for word, start, ends_on, reported_on, done, expected_finish in rows:
        day = reported_on or (as_of if word == "running" or done else None)
        has_ended = ends_on and ends_on <= (day or as_of or date.today())
        state: Status | None = word or ("finished" if has_ended else "running" if day or done else None)
        if state == "running" and day and start and start > day:
            state = "not-started"
        progress = None
        if state == "running" and day and (start or (reported_on and says_running)):
            finish = expected_finish or (None if has_ended else ends_on)
            progress = {"reported_on": day, "percent_complete": done, "expected_finish": finish}
        standings.append(Standing(state, reported_on, progress))
    return standings


def _statuses(column: Column, headers: Headers, *, is_needed: bool) -> list[Status | None]:
    """A new word is never guessed. It is a fault where it would decide whether a row is running."""
    entry, statuses = headers.entry(column), get_args(Status)
    read = column.choices(spellings(statuses, _STATUS_WORDS | ((entry and entry.statuses) or {})), is_open=True)
    if new := [word for word in dict.fromkeys(read) if word and word not in statuses]:
        why = f"The model knows no status {' or '.join(map(quoted, new[:10]))}."
        if is_needed:
            column.fault(read.index(new[0]), f"{why} Write one of: {', '.join(statuses)}.")
        else:
            column.log.note(f"{column.place()}: {why} Such rows are estimated as new projects.")
    return [word if word in statuses else None for word in read]


def _percents(column: Column, headers: Headers) -> list[float | None]:
    entry = headers.entry(column)
    if entry and entry.unit == "share":
        return [share and round(100 * share, 10) for share in column.numbers(as_share=True)]
    percents = column.numbers("%")
    given = [each for each in percents if each]
    if given and max(given) <= 1 and min(given) < 1 and not any("%" in text(cell) for cell in column.distinct):
        column.fault(None, f"{min(given):g} could be {min(given):g}% or {min(given):.0%}. Write it with a % sign.")
    return percents
