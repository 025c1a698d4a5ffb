"""Each project as it stood on a day: a pure function of the imports and the corrections."""

from bisect import bisect_right
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from operator import itemgetter
from typing import Literal, Self

from bidwright.duration.intake.statements import FIGURES
from bidwright.duration.ledger.outcomes import from_content
from bidwright.duration.ledger.timeline import Timeline, days_between, is_finished
from bidwright.schemas.duration import MAX_REPORTS, START_DATE, DurationOutcome
from bidwright.store.book import Book
from bidwright.store.log import Content, Fields, group

State = Literal["running", "finished", "cancelled", "not-started", "gone"]
OPEN_STATES = ("running", "not-started")
_EVER = date.max.isoformat()


class RecordedProject:
    """A project with the values of its first report, for learning, and those of its latest, for today's totals."""

    def __init__(self, book: "Book[RecordedProject]", project_id: str, timeline: Timeline, day: str) -> None:
        self.id, self.timeline, self._book, self._day = project_id, timeline, book, day
        self.reports = timeline.reports[: bisect_right(timeline.reports, day, key=itemgetter(0))]
        self._last = self.reports[-1].fields if self.reports else {}
        self.state = self._state()

    @classmethod
    def of(cls, book: "Book[RecordedProject]", project_id: str) -> Self:
        """The project as it is last known. A duration model's `Book` makes each of its projects with this."""
        return cls(book, project_id, Timeline(book, project_id, _EVER), _EVER)

    def on(self, day: str) -> "RecordedProject":
        """The project as it was known on that day, so without the corrections of later reports."""
        book, timeline = self._book, self.timeline
        if any(book.days[number] > day for number, _ in book.corrections(self.id)):
            timeline = Timeline(book, self.id, day)
        return RecordedProject(book, self.id, timeline, day)

    @property
    def last_day(self) -> str:
        """The day of its latest report."""
        return self.reports[-1].day

    @property
    def start_date(self) -> date | None:
        return _as_date(self.dates.get(START_DATE))

    @property
    def end_date(self) -> date | None:
        return _as_date(self._last.get("end_date")) if self.state == "finished" else None

    @cached_property
    def latest(self) -> Fields:
        """The latest value of each input."""
        return group(self._last, "inputs")

    @cached_property
    def inputs(self) -> Fields:
        """The first value of each input, which is what a model learns from."""
        return group(self._first, "inputs")

    @property
    def changed_inputs(self) -> Fields:
        """The latest value of each input, and of the start, that is no longer the first."""
        if self.content is None or self._first is self._last:
            return {}
        first, latest = self.inputs | self.dates, self.latest | {START_DATE: self._last.get(START_DATE)}
        return {name: value for name, value in latest.items() if value != first.get(name)}

    @cached_property
    def dates(self) -> Fields:
        """Its start, and then its end, its duration, or its latest progress."""
        last = self._last
        start, end, days = self._first.get(START_DATE), last.get("end_date"), last.get("duration_days")
        if start and end and end <= start:
            start = last[START_DATE]
        if self.state in ("running", "gone"):
            dates = {"running_on": self.last_day} | {name: last.get(name) for name in FIGURES}
        elif start and end and days in (None, days_between(start, end)):
            dates = {"end_date": end}
        else:
            dates = {"duration_days": days}
        return {name: value for name, value in ({START_DATE: start} | dates).items() if value is not None}

    @cached_property
    def _first(self) -> Fields:
        """The value that each field first had once the project had started. A later report only fills a gap."""
        first: Fields = {}
        for report in self.reports:
            if not report.fields.get("status"):
                first = report.fields | first if first else report.fields
                if len(first) == len(self._last):
                    return first
        return self._last | first

    @cached_property
    def content(self) -> Content | None:
        """The project as a `DurationOutcome` in JSON. None if it is cancelled or has not started."""
        if self.state not in ("running", "finished", "gone"):
            return None
        content = {"id": self.id, "inputs": self.inputs, **self.dates}
        start, until = content.get(START_DATE, _EVER), content.get("end_date") or self.last_day
        earlier = (as_progress(each.day, each.fields) for each in self.reports if start <= each.day < until)
        if reports := list(filter(None, earlier)):
            content["reports"] = reports[-MAX_REPORTS:]
        return content

    @cached_property
    def outcome(self) -> DurationOutcome | None:
        return from_content(self.content) if self.content else None

    def _state(self) -> State | None:
        """Its state by its last report; None if it has none."""
        if not self.reports:
            return None
        state: State = self._last.get("status") or ("finished" if is_finished(self._last) else "running")
        return "gone" if state in OPEN_STATES and self._has_left() else state

    def _has_left(self) -> bool:
        """Whether the latest export of the whole programme lacks it, and nothing has been heard of it since."""
        book, last, day = self._book, self.last_day, self._day
        if any(last < each <= day for each in self.timeline.left_on):
            return True
        passed = bisect_right(book.whole_imports, day, key=itemgetter(0))
        if not passed or (since := book.whole_imports[passed - 1][0]) <= last:
            return False
        return not any(since <= book.days[number] <= day for number, _ in book.statements(self.id))


@dataclass(frozen=True)
class Programme:
    """A model's projects over time."""

    book: Book[RecordedProject]

    @property
    def days(self) -> list[date]:
        """The days on which projects were reported, in order."""
        standing = (self.book.imports[number] for number in self.book.days)
        return sorted({each.as_of for each in standing if each.kind not in ("edit", "withdrawal", "reinstatement")})

    def on(self, day: date | None = None) -> list[RecordedProject]:
        """The projects that were known on that day, or else those that are known now. None is withdrawn."""
        projects = [self.book[each] for each in self.book.logs if not self.book.is_withdrawn(each)]
        if day:
            text = day.isoformat()
            projects = [each.on(text) for each in projects]
        return [each for each in projects if each.state]


def as_progress(day: str, fields: Fields) -> Content | None:
    """A report as a `Progress` in JSON, if it says how far the work had got."""
    figures = {name: value for name in FIGURES if (value := fields.get(name)) is not None}
    return {"reported_on": day, **figures} if figures else None


def _as_date(day: str | None) -> date | None:
    return date.fromisoformat(day) if day else None
