"""Which rows of a table are projects under way, and what each last reported."""

import math
from dataclasses import dataclass
from datetime import date
from typing import Any

from bidwright.duration.intake import vocabulary
from bidwright.duration.intake.layout import SHARE, STATUSES
from bidwright.duration.intake.outcomes import latest_day
from bidwright.duration.intake.profiles import ordinals
from bidwright.duration.intake.table import MIN_FINISHED
from bidwright.duration.sheets.headers import ROLE_NAMES, Headers
from bidwright.schemas.column_map import Status
from bidwright.tables.cells import key, quoted, text
from bidwright.tables.column import Column, spellings
from bidwright.tables.parsed import Places

_FROM_ITS_START = "so it is estimated as it would have been before its start."
_REMARKS = {
    "finished": f"It is finished, {_FROM_ITS_START}",
    "cancelled": f"It is cancelled, {_FROM_ITS_START}",
    "running": f"It is running, but has no start, {_FROM_ITS_START}",
}
_UNDATED = "It is running, and is taken to be so today. If the table is older, give its day: reported_on, or --as-of."


@dataclass(frozen=True)
class Standing:
    """Where one project stands. `progress` is the request's field of that name."""

    status: Status | None = None
    reported_on: date | None = None
    progress: dict[str, Any] | None = None
    is_dated: bool = True

    @property
    def is_open(self) -> bool:
        return self.status not in ("finished", "cancelled")

    @property
    def remark(self) -> str | None:
        if self.progress:
            return None if self.is_dated else _UNDATED
        return _REMARKS.get(self.status or "")


def read_standings(
    headers: Headers,
    starts: list[date | None],
    period_ends: list[date | None] | None,
    places: Places,
    as_of: date | None,
    *,
    needs_status: bool,
) -> list[Standing]:
    """A row is running if it has a day of report, or has that status: on the day `as_of`, or else today."""
    nothing: list[Any] = [None] * len(headers.table)
    report, percent = headers.first("reported_on"), headers.first("percent_complete")
    expected = headers.first("expected_finish")
    for field, column in (("reported_on", report), ("percent_complete", percent), ("expected_finish", expected)):
        if column:
            places.listed[f"projects[].progress.{field}"] = column.place
    status, end = headers.first("status"), headers.first("end")
    is_export = any(each.statuses for each in headers.mapped("status", "end", "period"))
    if not (status or report or percent or expected or needs_status or as_of or is_export):
        return [Standing()] * len(nothing)
    needs_status = needs_status or bool(as_of or report)
    ends = end.dates() if end and (needs_status or is_export) else period_ends or nothing
    words = _statuses(status, headers, is_needed=needs_status) if status else _statuses_among_ends(headers)
    # The map may say that a project with no status, or no end, is running.
    unsaid = next((each.statuses.get("") for each in headers.mapped("status", "end", "period") if each.statuses), None)
    words = [
        word or (unsaid if start and not ends_on else None)
        for word, start, ends_on in zip(words, starts, ends, strict=True)
    ]
    if is_export and not (as_of or report) and (as_of := _day_shown(words, starts, ends)):
        headers.table.log.note(f"Running projects are taken as they stood on {as_of}. For another day, give --as-of.")
    rows = zip(
        words,
        starts,
        ends,
        report.dates() if report else nothing,
        _percents(percent, headers) if percent else nothing,
        expected.dates() if expected else nothing,
        strict=True,
    )
    # An export dates every row. A column headed `reported_on` was filled in for the running ones.
    says_running = bool(report and report.is_called(*ROLE_NAMES["reported_on"]))
    standings = []
    for said, start, ends_on, reported_on, done, expected_finish in rows:
        if as_of and ends_on and as_of < ends_on and not reported_on and said in (None, "finished"):
            # It was still running on that day, and an end that has since come was not known then.
            said, ends_on = "running", (ends_on if ends_on > date.today() else None)
        day = reported_on or ((as_of or date.today()) if said == "running" or done else None)
        has_ended = ends_on and ends_on <= (day or as_of or date.today())
        state: Status | None = said or ("finished" if has_ended else "running" if day or done else None)
        if state == "running" and day and start and start > day:
            state = "not-started"
        progress = None
        if state == "running" and day and (start or (reported_on and says_running)):
            finish = expected_finish or (ends_on if start and ends_on and ends_on >= start else None)
            progress = {"reported_on": day, "percent_complete": done, "expected_finish": finish}
        standings.append(Standing(state, reported_on, progress, bool(reported_on or as_of)))
    return standings


def _day_shown(words: list[Status | None], starts: list[date | None], ends: list[date | None]) -> date | None:
    """The last start or finish of a whole export, as `record` takes it. A few rows do not show the day."""
    finishes = [day for word, day in zip(words, ends, strict=True) if day and word in (None, "finished")]
    begun = [day for word, day in zip(words, starts, strict=True) if day and word == "running"]
    if not begun or len(finishes) < MIN_FINISHED:
        return None
    day = latest_day(ordinals(finishes + begun))
    return None if math.isnan(day) else date.fromordinal(int(day))


def _statuses(column: Column, headers: Headers, *, is_needed: bool) -> list[Status | None]:
    """A new word is never guessed. It is a fault where it would decide whether a row is running."""
    entry = headers.entry(column)
    if not entry or not (words := entry.statuses):  # a model that was not trained on this sheet knows the usual words
        words = {word: meant for word in map(text, column.distinct[:100]) if (meant := vocabulary.meaning(word))}
    read = column.choices(spellings(STATUSES, words), is_open=True)
    if new := [word for word in dict.fromkeys(read) if word and word not in STATUSES]:
        why = f"The model knows no status {' or '.join(map(quoted, new[:10]))}."
        if is_needed:
            column.fault(read.index(new[0]), f"{why} Write one of: {', '.join(STATUSES)}.")
        else:
            column.log.note(f"{column.place()}: {why} Such rows are estimated as new projects.")
    return [word if word in STATUSES else None for word in read]


def _statuses_among_ends(headers: Headers) -> list[Status | None]:
    """Some exports write `ongoing` or `cancelled` in place of the end."""
    for column in headers.table.columns:
        if (entry := headers.entry(column)) and entry.role in ("end", "period") and entry.statuses:
            known = {key(word): status for word, status in entry.statuses.items() if word}
            return [known.get(key(cell)) for cell in column.cells]
    return [None] * len(headers.table)


def _percents(column: Column, headers: Headers) -> list[float | None]:
    entry = headers.entry(column)
    if entry and entry.unit == SHARE:
        return [share and round(100 * share, 10) for share in column.numbers(as_share=True)]
    percents = column.numbers("%")
    given = [each for each in percents if each]
    if given and max(given) <= 1 and min(given) < 1 and not any("%" in text(cell) for cell in column.distinct):
        column.fault(None, f"{min(given):g} could be {min(given):g}% or {min(given):.0%}. Write it with a % sign.")
    return percents
