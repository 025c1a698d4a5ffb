"""What a table says of each project on each day, in the form that the ledger keeps.

Only the columns that the map uses are in it. Days are ISO text.
"""

import hashlib
from dataclasses import dataclass
from datetime import date
from functools import cache
from math import isnan
from typing import Any, Self

import numpy as np

from bidwright.duration.intake.outcomes import Outcomes
from bidwright.duration.intake.rows import cells_of
from bidwright.duration.intake.table import ProjectTable, input_values, without_impossible
from bidwright.schemas.duration import FIRST_DATE, LAST_DATE

Statement = dict[str, Any]
"""Values by their paths. `day` is the day of the report, where that is not the table's own."""

FIGURES = ("percent_complete", "expected_finish")
OPEN: Statement = dict.fromkeys(("status", "end_date", "duration_days", *FIGURES))
"""The statement of a running project with no progress figures. Other statements are built on it."""
# Two statuses that only say whether a project is listed: its row cannot be used, or its reports have stopped.
UNREADABLE, LEFT = "unreadable", "left"

# Up to a FEW of the reports are taken to be misdated, if they come FAR_AHEAD days after all the rest.
FAR_AHEAD, FEW = 180, 0.02
MISSED_REPORTS = 3  # in a row, after which a project has left


@dataclass(frozen=True)
class Listed:
    """One project of a table."""

    id: str | None
    statements: list[Statement]
    """Oldest first."""
    is_kept: bool
    """Whether a model can learn from it."""
    misdated: date | None = None
    """The day of a report that was left out, because it lies far beyond all the others."""

    @property
    def is_readable(self) -> bool:
        return bool(self.statements[-1]["status"] != UNREADABLE)


class Export:
    """A table in the ledger's form: its day, and what it says of each project."""

    def __init__(self, table: ProjectTable, as_of: date | None) -> None:
        """`as_of` is the day that a person gave, if any."""
        outcomes, rows = table.outcomes, table.outcomes.rows
        last_report = _last_believable(rows.reported[~np.isnan(rows.reported)], len(outcomes.reports))
        is_misdated = (rows.reported > last_report) & (as_of is None)
        self.day = table.as_of or date.today()
        if is_misdated.any():
            self.day = date.fromordinal(int(np.fmax.reduce(outcomes.ends, initial=last_report)))
        self.is_day_assumed = as_of is None and table.as_of is not None and bool(np.isnan(rows.reported).all())
        reader = _Reader(table, self.day, is_misdated.tolist())
        self.projects = [listed for at in range(len(outcomes.reports)) if (listed := reader.listed(at))]
        self.inputs = {field.id for field in table.fields}
        cells = repr([(column.name, column.cells) for column in rows.table.columns])
        self.file, self.digest = rows.table.sheet.file, hashlib.sha256(cells.encode(errors="replace")).hexdigest()[:16]

    @classmethod
    def as_read(cls, table: ProjectTable) -> Self:
        """The export of a table to train on. Its day counts as assumed only if running projects depend on it."""
        return cls(table, None if table.outcomes.is_day_inferred else table.as_of)


def rounded(value: Any) -> Any:
    """A number to the 15 digits that a spreadsheet keeps, so that an export reads back unchanged."""
    return float(f"{value:.15g}") if isinstance(value, float) and abs(value) < 1e308 else value


class _Reader:
    """Reads a table project by project. Its arrays are turned into lists first, since single items are slow to get."""

    def __init__(self, table: ProjectTable, day: date, is_misdated: list[bool]) -> None:
        outcomes, rows = table.outcomes, table.outcomes.rows
        self.reports, self.ids, self.is_misdated, self.day = outcomes.reports, rows.ids, is_misdated, day.toordinal()
        self.statuses, self.inputs = rows.statuses.tolist(), _inputs(table)
        self.reported, self.ends, self.percents = rows.reported.tolist(), rows.ends.tolist(), rows.percents.tolist()
        expected = np.where(np.isnan(rows.expected) & outcomes.ends_are_expected, rows.ends, rows.expected)
        self.expected, self.row_starts = expected.tolist(), rows.starts.tolist()
        self.starts, self.days = outcomes.starts.tolist(), outcomes.days.tolist()
        self.kept, self.running = outcomes.kept.tolist(), outcomes.running.tolist()
        self.is_current, self.patience = outcomes.is_current.tolist(), MISSED_REPORTS * _usual_gap(outcomes)
        self.kept_ids = {rows.ids[row] for row in outcomes.last[outcomes.kept].tolist()}

    def listed(self, at: int) -> Listed | None:
        """What the table says of one project. None if its row is a repeat, or cannot be used and has no id."""
        rows, name = self.reports[at], self.ids[self.reports[at][-1]]
        is_unusable = not self.kept[at] and not self._status(rows[-1])
        if is_unusable and (name is None or name in self.kept_ids):
            return None
        *earlier, last = rows
        statements = [self._report(row, at) for row in earlier if self.reported[row] < self.reported[last]]
        if is_unusable or self.is_misdated[last]:
            misdated = date.fromordinal(int(self.reported[last])) if self.is_misdated[last] else None
            return Listed(name, [*statements * self.kept[at], {"status": UNREADABLE}], self.kept[at], misdated)
        return Listed(name, [*statements, *self._outcome(last, at)], self.kept[at])

    def _status(self, row: int) -> str | None:
        if self.statuses[row] in ("cancelled", "not-started"):
            return str(self.statuses[row])
        return "not-started" if self.row_starts[row] > min(self.day, self.reported[row]) else None

    def _report(self, row: int, at: int) -> Statement:
        """The statement of a row that has later reports after it."""
        statement, seen = self._facts(row, at, self.reported[row]), self.reported[row]
        if status := self._status(row):
            return statement | {"status": status}
        if self.statuses[row] != "running" and self.row_starts[row] < self.ends[row] <= seen:
            return statement | {"end_date": _iso(self.ends[row])}
        return statement | self._figures(row)

    def _outcome(self, row: int, at: int) -> list[Statement]:
        """The statements of a project's last row: its outcome, and any report or departure that the row implies."""
        seen, days = self.reported[row], self.days[at]
        if not self.kept[at]:
            return [self._facts(row, at, min(self.day, seen)) | {"status": self._status(row)}]
        if isnan(self.starts[at]):
            return [self.inputs[row] | dict.fromkeys(("status", *FIGURES)) | {"duration_days": rounded(days)}]
        if self.running[at]:
            until = self.starts[at] + days
            figures = self._figures(row) if seen == until or (isnan(seen) and self.is_current[at]) else {}
            left = [{"status": LEFT, "day": _iso(until + self.patience)}] if until + self.patience < self.day else []
            return [self._facts(row, at, until) | figures, *left]
        end = self.starts[at] + days
        outcome = {"end_date": _iso(end)} if end == int(end) else {"duration_days": rounded(days)}
        # Where the end was filled in afterwards, the row is also a report from before it.
        before = [self._facts(row, at, seen) | self._figures(row)] if seen < end else []
        return [*before, self._facts(row, at, max(seen, np.ceil(end))) | outcome]

    def _facts(self, row: int, at: int, day: float) -> Statement:
        statement, own_start = OPEN | self.inputs[row], self.row_starts[row]
        if start := _iso(self.starts[at] if isnan(own_start) else own_start):
            statement["start_date"] = start
        if day != self.day and (own := _iso(day)):
            statement["day"] = own
        return statement

    def _figures(self, row: int) -> Statement:
        percent = min(rounded(self.percents[row]), 100.0) if self.percents[row] >= 0 else None
        return {"percent_complete": percent, "expected_finish": _iso(self.expected[row])}


def _inputs(table: ProjectTable) -> list[Statement]:
    """Each row's inputs. A cell that cannot be read is a gap, since only the cells that are learned from must be."""
    outcomes, sheet = table.outcomes, table.outcomes.rows.table
    first, kept = outcomes.first[outcomes.kept].tolist(), np.flatnonzero(outcomes.kept).tolist()
    others = sorted({*range(len(sheet))}.difference(first))
    mapped = {each.input_id: each for each in table.column_map.columns}
    inputs: list[Statement] = [{} for _ in range(len(sheet))]
    for field, values in table.inputs:
        later = input_values(cells_of(sheet, mapped[field.id]).take(others), field, field) if others else []
        later = without_impossible(field, later)
        path, is_number = f"inputs.{field.id}", field.kind == "number"
        for row, value in zip([*first, *others], [*(values[at] for at in kept), *later], strict=True):
            if value is not None:
                inputs[row][path] = rounded(value) if is_number else value
    return inputs


def _usual_gap(outcomes: Outcomes) -> float:
    """The usual number of days between two reports on a project; NaN if no project has two."""
    reported = outcomes.rows.reported
    gaps = [reported[rows[-1]] - reported[rows[-2]] for rows in outcomes.reports if len(rows) > 1]
    return float(np.ceil(np.median(gaps))) if len(gaps) > FEW * len(outcomes.reports) else np.nan


def _last_believable(reported: Any, projects: int) -> float:
    """The last day of report, passing over a few that lie far beyond the rest."""
    tail = np.sort(reported)[-max(1, int(FEW * projects)) - 1 :]
    is_far = (np.diff(tail) > FAR_AHEAD) & (len(reported) >= 5)
    return float(tail[np.argmax(is_far)]) if is_far.any() else np.inf


def _iso(ordinal: float) -> str | None:
    return _day_as_text(ordinal) if FIRST_DATE.toordinal() <= ordinal <= LAST_DATE.toordinal() else None


@cache
def _day_as_text(ordinal: float) -> str:
    return date.fromordinal(int(ordinal)).isoformat()
