"""Groups a table's rows into projects, and finds how long each took or has lasted. Days are held as ordinals."""

from collections import Counter, defaultdict
from collections.abc import Hashable
from copy import copy
from dataclasses import dataclass, field
from datetime import date
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bidwright.duration.intake import vocabulary
from bidwright.duration.intake.follow_up import Floats, Mask
from bidwright.duration.intake.profiles import MATTERS, MOST, share
from bidwright.duration.intake.rows import UNKNOWN, Rows
from bidwright.duration.wording import say
from bidwright.presentation.figures import row_list
from bidwright.schemas.column_map import Counts, LeftOut
from bidwright.schemas.duration import FIRST_DATE, MAX_DAYS
from bidwright.schemas.errors import InvalidInput
from bidwright.schemas.wording import Worded

Indexes = NDArray[np.intp]

MIN_FINISHED = 30  # projects, to learn from
_ROWS_LISTED = 50
# An end that is still to come is taken for a slip if it implies this many times the longest finished project.
_BELIEVABLE = 3
_FEWEST_EXPECTED = 3  # ends, to be no slips
_FEWEST_ALIKE = 5  # rows, to be a habit of the table and no chance


@dataclass
class Outcomes:
    """The start and the duration of each project in a table. Each array has one entry for each project."""

    rows: Rows
    reports: list[list[int]]
    """The project's rows, oldest first."""
    first: Indexes
    last: Indexes
    starts: Floats
    days: Floats
    """How long it took or, if it is running, had lasted when it was last seen."""
    running: Mask
    kept: Mask
    is_current: Mask
    """Whether it is running and its last row's figures were known by `as_of`, which may be before the table's day."""
    ends_are_expected: bool
    """Whether an end that lies ahead was a forecast at the time, and was not filled in on old reports afterwards."""
    as_of: date | None = None
    is_day_inferred: bool = False
    """Whether some project counts as running until an `as_of` that nobody gave."""
    day_question: str | None = None
    """Set if nobody gave the day, and it decides whether many projects have finished."""
    left_out: list[LeftOut] = field(default_factory=list)

    @property
    def finished(self) -> Mask:
        return self.kept & ~self.running

    @property
    def ends(self) -> Floats:
        """NaN for a project that has not finished."""
        return np.where(self.finished, self.starts + np.ceil(self.days), np.nan)

    @property
    def undated(self) -> Mask:
        """The running projects that have no day of report."""
        return self.kept & self.running & np.isnan(self.rows.reported[self.last])

    @property
    def counts(self) -> Counts:
        finished, kept = int(self.finished.sum()), int(self.kept.sum())
        cancelled = sum(each.count for each in self.left_out if each.reason == "cancelled")
        others = len(self.kept) - kept - cancelled
        return Counts(finished=finished, running=kept - finished, cancelled=cancelled, left_out=others)

    def numbers(self, projects: Mask) -> list[int]:
        """The last row of each of these projects, as a spreadsheet numbers it."""
        return [self.rows.table.rows[row] for row in self.last[projects].tolist()]

    def leave_out(self, projects: Mask, why: Worded) -> None:
        """Stop keeping these projects, and record why. The code of `why` is the reason."""
        if numbers := self.numbers(projects & self.kept):
            reason: Any = why.code
            self.left_out.append(LeftOut(reason=reason, message=why, count=len(numbers), rows=numbers[:_ROWS_LISTED]))
            self.kept = self.kept & ~projects


def read_outcomes(rows: Rows, as_of: date | None) -> Outcomes:
    """Each project as it stood on `as_of`, leaving out those that are cancelled, unknown or impossible."""
    if as_of and as_of > date.today():
        raise InvalidInput.at("as_of", say("as_of_in_future", day=as_of))
    is_open, day = _ending_on_day_of_export(rows)
    if day and (as_of or day) <= day:
        rows = copy(rows)
        rows.statuses, rows.ends = np.where(is_open, "running", rows.statuses), np.where(is_open, np.nan, rows.ends)
    outcomes = _as_written(rows, as_of)
    if joined := [each for each in outcomes.reports if len(each) > 1 and not _are_reports(rows, each)]:
        rows.table.log.note(say("rows_joined", rows=sum(map(len, joined)), projects=len(joined)))
    _see_as_of(outcomes, as_of or day)
    if day and not as_of:
        outcomes.day_question = say("as_of_needed.same_end", count=is_open.sum(), day=day)
    return outcomes


def _ending_on_day_of_export(rows: Rows) -> tuple[Mask, date | None]:
    """Find ends that are really the day of the export: some systems write today's date for a running project.

    If far more rows have the latest end than any other, returns those rows and that day. Otherwise the day is None.
    """
    is_unsaid = (rows.statuses == "") & ~(rows.percents >= 100) & ("actual" not in vocabulary.hints(rows.end_header))
    ends = np.where(is_unsaid, np.fmin(rows.ends, rows.starts + rows.durations), np.nan)
    days, counts = np.unique(ends[ends <= date.today().toordinal()], return_counts=True)
    if len(days) < MIN_FINISHED / 2 or counts[-1] <= max(MATTERS * len(ends), _FEWEST_ALIKE, 2 * counts[:-1].max()):
        return is_unsaid, None
    return ends == days[-1], date.fromordinal(int(days[-1]))


def day_of_export(rows: Rows) -> date | None:
    """The day on which a whole export with running projects was true. A few rows do not show that day."""
    outcomes = _as_written(rows, None)
    counts = outcomes.counts
    return date.fromordinal(int(_day_shown(outcomes))) if counts.running and counts.finished >= MIN_FINISHED else None


def _as_written(rows: Rows, as_of: date | None) -> Outcomes:
    """Group the rows into projects, tell the running from the finished, and leave out those that cannot be used."""
    today = date.today().toordinal()
    reports = _by_project(rows, as_of.toordinal() if as_of else today)
    last = np.array([each[-1] for each in reports], dtype=np.intp)
    first = np.array([each[0] if _are_reports(rows, each) else each[-1] for each in reports], np.intp)
    starts = np.array([next((day for row in each if (day := rows.starts[row]) == day), np.nan) for each in reports])
    days = np.where(np.isnan(rows.durations[last]), rows.ends[last] - starts, rows.durations[last])
    statuses, seen, ends = rows.statuses[last], rows.reported[last], starts + days
    # With no status to go by, an end that was still to come is only expected.
    longest = np.max(days[ends <= today], initial=0) or MAX_DAYS
    is_to_come = (ends > today) & (days <= _BELIEVABLE * longest) & ~np.isnan(rows.ends[last])
    # If no end ever differs between two reports on a project, each was filled in afterwards.
    ends_move = bool((first == last).all() or np.diff(np.nan_to_num(rows.ends)[[first, last]], axis=0).any())
    is_open = is_to_come | (~np.isnan(seen) & (np.isnan(days) | ((ends > seen) & ends_move)))
    # A project short of 100% is running even if it has an end, unless most such projects here have none.
    is_short = rows.is_short[last] & (np.isnan(seen) | ends_move)
    is_open |= is_short & (np.isnan(days) | (share(np.isnan(days[is_short])) < 0.5))
    running = (statuses == "running") | ((statuses == "") & is_open)
    outcomes = Outcomes(rows, reports, first, last, starts, days, running, np.ones_like(running), running, ends_move)

    outcomes.leave_out(statuses == "cancelled", say("cancelled"))
    outcomes.leave_out((statuses == "not-started") | (starts > today), say("not-started"))
    outcomes.leave_out(statuses == UNKNOWN, say("no-outcome.unknown"))
    outcomes.leave_out(running & np.isnan(starts), say("no-outcome.running"))
    outcomes.leave_out(~running & np.isnan(days), say("no-outcome"))
    outcomes.leave_out(~running & (days <= 0), say("impossible.not_positive"))
    outcomes.leave_out(starts < FIRST_DATE.toordinal(), say("impossible.early_start", year=FIRST_DATE.year))
    outcomes.leave_out(np.where(running, today - starts, days) > MAX_DAYS, say("impossible.too_long"))
    outcomes.leave_out(~running & (ends > today), say("impossible.future_end"))
    outcomes.leave_out(running & (seen > today), say("impossible.future_report"))
    return outcomes


def latest_day(days: Floats) -> float:
    """The last of the days up to today, passing over a few that lie far beyond the rest, as slips of the pen do."""
    days = np.sort(days[days <= date.today().toordinal()])
    if len(days) < 100:
        return float(days[-1]) if len(days) else np.nan
    tail = days[-max(2, len(days) // 200) - 1 :]
    usual = (tail[0] - days[-len(days) // 5]) / (len(days) // 5)
    is_far = np.diff(tail) > max(90, 100 * usual)
    return float(tail[np.argmax(is_far)] if is_far.any() else tail[-1])


def _may_be_forecasts(outcomes: Outcomes) -> Mask:
    """The projects that seem to have finished by their end alone, in a table whose ends may be forecasts.

    They may be if some are surely forecasts. They may also be if none is blank and the header does not say that they
    happened, unless it is a bare "End" and they stop soon after the starts, as a list of finished work does.
    """
    rows, last = outcomes.rows, outcomes.last
    is_unsaid = (rows.statuses[last] == "") & ~(rows.percents[last] >= 100)
    is_mixed = (outcomes.undated & is_unsaid & ~np.isnan(outcomes.days)).sum() >= _FEWEST_EXPECTED
    days = outcomes.days[outcomes.finished]
    runs_on = len(days) >= MIN_FINISHED and latest_day(outcomes.ends) - latest_day(outcomes.starts) > np.median(days)
    is_plain = vocabulary.has_only(rows.end_header, "end", "date", "usable") and not runs_on
    has_blanks = share(np.isnan(rows.ends[last][~np.isnan(outcomes.starts)])) > MATTERS
    is_unsure: Mask = outcomes.finished & is_unsaid & (is_mixed or not (rows.has_actual_ends or is_plain or has_blanks))
    return is_unsure


def _day_shown(outcomes: Outcomes) -> float:
    """The earliest day on which the table can have been true: that of its last report, start or sure finish."""
    rows, last, undated = outcomes.rows, outcomes.last, outcomes.undated
    finishes = np.where(_may_be_forecasts(outcomes), outcomes.starts, outcomes.ends)
    events = np.concatenate([outcomes.starts[undated], finishes])
    shown = latest_day(events) if undated.any() else np.fmax.reduce(events, initial=np.nan)
    return float(min(np.fmax.reduce(rows.reported[last][outcomes.kept], initial=shown), date.today().toordinal()))


def _see_as_of(outcomes: Outcomes, given: date | None) -> None:
    """Put each project as it stood on the `given` day, or else on the day that the table shows."""
    starts, ends, undated, shown = outcomes.starts, outcomes.ends, outcomes.undated, _day_shown(outcomes)
    day = given.toordinal() if given else shown
    if np.isnan(day):
        return
    is_stated = (outcomes.rows.statuses[outcomes.last] == "running").any()
    if not given and is_stated and undated.any() and day <= starts[undated].min():
        raise InvalidInput.at("as_of", say("as_of_needed", rows=row_list(outcomes.numbers(undated))))
    unsure = outcomes.finished & (ends > day) & (not given)
    outcomes.as_of, outcomes.is_day_inferred = date.fromordinal(int(day)), not given and bool((undated | unsure).any())
    if unsure.sum() > MATTERS * outcomes.kept.sum() and np.isnan(outcomes.rows.reported).all():
        last = date.fromordinal(int(np.nanmax(ends)))
        outcomes.day_question = say("as_of_needed.forecasts", count=unsure.sum(), day=outcomes.as_of, last=last)
    outcomes.is_current = outcomes.running & (day >= shown)
    until = np.fmin(np.where(outcomes.running, outcomes.rows.reported[outcomes.last], np.nan), day)
    outcomes.leave_out(starts > until, say("after-as-of", day=outcomes.as_of))
    if (later := outcomes.kept & (ends > day)).any():
        # Leaving them out would keep only the quick projects.
        outcomes.running = outcomes.running | later
        where = row_list(outcomes.numbers(later))
        note = say("finished_later" if given else "as_of_inferred", day=outcomes.as_of, rows=where)
        if not outcomes.day_question:
            outcomes.rows.table.log.note(note)
    outcomes.days = np.where(outcomes.running, until - starts, outcomes.days)


def _by_project(rows: Rows, until: int) -> list[list[int]]:
    """The rows of each project, oldest first, without the reports made after `until`.

    Rows under one id are reports on one project if their days of report differ. Otherwise they are one project if
    they share a start and an end (and a phase, if the table has phases), and several contracts if not. But separate
    contracts seldom start on one day, so where nearly all such rows do, they are amendments, and the latest end counts.
    """
    reported, starts = np.nan_to_num(rows.reported, nan=np.inf).tolist(), np.nan_to_num(rows.starts).tolist()
    lengths = np.nan_to_num(np.where(np.isnan(rows.durations), rows.ends, rows.durations), nan=np.inf).tolist()
    named: dict[Hashable, list[int]] = defaultdict(list)
    for row, name in enumerate(rows.ids):
        named[name or row].append(row)
    repeats = len(starts) - len(named)
    restarts = sum(len({(starts[row], rows.phases[row]) for row in own}) - 1 for own in named.values())
    are_amended = repeats >= _FEWEST_ALIKE and restarts < (1 - MOST) * repeats
    projects: dict[Hashable, list[int]] = defaultdict(list)
    for project, own in named.items():
        days = Counter(reported[row] for row in own)
        has_contracts = len({(reported[row], starts[row]) for row in own}) > len(days)
        for row in sorted(own, key=reported.__getitem__):
            dates = (starts[row], are_amended or lengths[row], rows.phases[row]) if starts[row] else row
            projects[(project, dates if len(days) == 1 else starts[row] * has_contracts)].append(row)
    known = [[row for row in each if not until < reported[row] < np.inf] or each[:1] for each in projects.values()]
    # Of rows that are no reports, the first with the latest end speaks for the project, so it is put last.
    for own in known:
        if not _are_reports(rows, own):
            own.sort(key=lambda row: (lengths[row], -row))
    return sorted(known, key=min)


def _are_reports(rows: Rows, own: list[int]) -> bool:
    """Whether a project's rows are reports from different days."""
    return len(own) > 1 and bool(rows.reported[own[0]] > 0 and rows.reported[own[0]] != rows.reported[own[-1]])
