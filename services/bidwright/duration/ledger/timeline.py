"""One project's reports in the order of their days, with corrections made and contradictions held back.

The order of arrival matters only between two reports of one day: the one that came later replaces the other.
"""

import re
from datetime import date
from operator import itemgetter
from typing import Any, NamedTuple

from bidwright.duration.intake.statements import FIGURES, LEFT, UNREADABLE
from bidwright.duration.wording import say
from bidwright.schemas.wording import Worded
from bidwright.store.book import Book
from bidwright.store.log import Correction, Fields, group

# A finish may be taken back, or a start moved, by this many days before that counts as a contradiction.
SETTLED_DAYS = 366
_DAY = re.compile(r"\d{4}-\d\d-\d\d")


class Report(NamedTuple):
    """All that was known of a project on a day. What its import did not say is carried over from the report before."""

    day: str
    number: int
    fields: Fields


class Timeline:
    """A project's reports. A correction is applied if its import is dated on or before the day `until`."""

    def __init__(self, book: Book[Any], project_id: str, until: str) -> None:
        self.reports: list[Report] = []  # those that count, one for each day
        self.as_exported: Fields = {}  # the last report, before any correction
        self.left_on: list[str] = []  # in a table of reports, the days by which it had missed several in a row
        self.held: dict[int, Worded] = {}  # by import, why its report does not count
        self.overruled: dict[str, int] = {}  # for each corrected field that an export has changed since, that import
        reports = self._stated(book, project_id)
        for number, correction in book.corrections(project_id):
            if book.days[number] <= until:
                reports = self._corrected(reports, number, correction)
        self._accept(book, reports)

    def _stated(self, book: Book[Any], project_id: str) -> list[Report]:
        """The reports as the imports gave them."""
        days = book.days
        dated = [(said.get("day") or days[number], number, said) for number, said in book.statements(project_id)]
        dated.sort(key=itemgetter(0))
        reports, previous = [], None
        for day, number, said in dated:
            if (status := said.get("status")) in (LEFT, UNREADABLE):
                self.left_on += [day] * (status == LEFT)
                continue
            if said is not previous:
                self.as_exported, previous = self.as_exported | said, said
            reports.append(Report(day, number, self.as_exported))
        return reports

    def _corrected(self, reports: list[Report], number: int, correction: Correction) -> list[Report]:
        """Write a correction over the reports that the person saw, and over later ones until the export changes."""
        name, value, day = correction
        if name == "running_on":
            return _moved_back(reports, number, day, value)
        seen = sum(each.day <= day for each in reports) or len(reports[:1])
        end = seen
        while end < len(reports) and reports[end].fields.get(name) == reports[seen - 1].fields.get(name):
            end += 1
        self.overruled.pop(name, None)
        if end < len(reports) and reports[end].fields.get(name) != value and name not in FIGURES:
            self.overruled[name] = reports[end].number
        # Earlier figures of progress were true on their own days.
        start = max(seen - 1, 0) if name in FIGURES else 0
        corrected = [each._replace(fields=each.fields | {name: value}) for each in reports[start:end]]
        return reports[:start] + corrected + reports[end:]

    def _accept(self, book: Book[Any], reports: list[Report]) -> None:
        """Keep the last report of each day, and hold back any that is impossible or contradicts the one before."""
        last = None
        for report in reports:
            if not (last and report.fields is last.fields):
                is_read_again = last and last.day == report.day and _is_same_table(book, last, report)
                if why := _impossible(report) or (last and not is_read_again and _contradiction(last, report)):
                    self.held[report.number] = why
                    continue
            if last and last.day == report.day:
                self.reports.pop()
            self.reports.append(last := report)


def is_finished(fields: Fields) -> bool:
    return not fields.get("status") and bool(fields.get("end_date") or fields.get("duration_days"))


def is_day(value: object) -> bool:
    return isinstance(value, str) and bool(_DAY.fullmatch(value))


def days_between(first: str, last: str) -> int:
    return (date.fromisoformat(last) - date.fromisoformat(first)).days


def _moved_back(reports: list[Report], correction: int, wrong_day: str, right_day: str) -> list[Report]:
    """Correct a report's day: move it back to `right_day`, with any earlier report that would then follow it.

    Exports that arrived after the correction keep their days, even if those lie before the mistyped one.
    """

    def was_seen(report: Report) -> bool:
        return report.day == wrong_day or (report.day < wrong_day and report.number < correction)

    moved = [each._replace(day=min(each.day, right_day)) if was_seen(each) else each for each in reports]
    return sorted(moved, key=itemgetter(0))


def _is_same_table(book: Book[Any], one: Report, other: Report) -> bool:
    digest = book.imports[one.number].digest
    return digest is not None and digest == book.imports[other.number].digest


def _impossible(report: Report) -> Worded | None:
    """Why a report cannot be true, if it ends or runs before its start. A correction of either day can cause that."""
    fields = report.fields
    start, end = fields.get("start_date"), fields.get("end_date")
    if fields.get("status") or fields.get("duration_days") or (start and (start < end if end else start <= report.day)):
        return None
    return say("held.before_start", start=start, day=end or report.day)


def _contradiction(last: Report, report: Report) -> Worded | None:
    """Why a report cannot be about the project that the last one described, if it cannot."""
    old, new = last.fields, report.fields
    if old.get("start_date") != new.get("start_date") and _is_another_project(last, report):
        return say("held.reused_id", was=old["start_date"], start=new["start_date"])
    end = old.get("end_date")
    if end and is_finished(old) and not is_finished(new) and days_between(end, report.day) > SETTLED_DAYS:
        return say("held.reopened", end=end, status=(new.get("status") or "running").replace("-", " "))
    return None


def _is_another_project(last: Report, report: Report) -> bool:
    """Whether two reports with different starts are about different projects. Real starts do move, even by years."""
    old, new = last.fields, report.fields
    was, start, end = old.get("start_date"), new.get("start_date"), old.get("end_date")
    if not (was and start) or old.get("status") == "not-started" or (end and end == new.get("end_date")):
        return False
    # Dates move with the start, so they tell nothing more.
    differ = [value != new.get(f"inputs.{name}") for name, value in group(old, "inputs").items() if not is_day(value)]
    unlike = sum(differ) / len(differ) if differ else 0.5
    ran_at_other_times = start > (end or last.day) or (new.get("end_date") or report.day) < was
    if end:
        return ran_at_other_times or unlike > 0.5
    is_far = abs(days_between(was, start)) > SETTLED_DAYS
    return (unlike > 0.25 and ran_at_other_times and is_far) or (unlike > 0.5 and (ran_at_other_times or is_far))
