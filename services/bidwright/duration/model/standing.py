"""Where a running project stands on the day of a report."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from typing import NamedTuple, Self

from bidwright.duration.model.encoding import FARTHEST_PROMISE, Value, read_number, read_ordinal
from bidwright.duration.wording import say
from bidwright.schemas.base import FormField
from bidwright.schemas.duration import MAX_DAYS, PLANNED_FINISH, START_DATE, Progress, Project
from bidwright.schemas.duration_card import ModelCard
from bidwright.schemas.errors import InvalidInput

PLANNED_DAYS = "planned_days"
# A pace is measured from the report that is nearest to this old, and over a month at least.
PACE_DAYS, LEAST_PACE_DAYS = 540, 30


class Standing(NamedTuple):
    """The figures of one progress report. All times are in days from the project's start."""

    lasted: int
    done: float | None
    """The share of the work, from 0 to 1."""
    expected: int | None
    planned: float | None
    size: float | None
    pace: float | None = None
    """The share of the work that has lately been done in a year."""

    @classmethod
    def of(cls, report: Progress, earlier: Sequence[Progress], start: int, planned: float | None, size: Value) -> Self:
        """Read a report. The project's `earlier` reports give its pace."""
        percent, expected = report.percent_complete, report.expected_finish
        return cls(
            report.reported_on.toordinal() - start,
            None if percent is None else percent / 100,
            None if expected is None or is_placeholder(expected, report.reported_on) else expected.toordinal() - start,
            planned,
            size if isinstance(size, float) else None,
            _pace(report, earlier) if earlier else None,
        )

    @property
    def own(self) -> float | None:
        """The agency's own date: the finish that it now expects or, with none, the one that it planned."""
        return self.planned if self.expected is None else self.expected

    def rest_at_planned_pace(self, at_start: float) -> float | None:
        """The days that remain, if the rest of the work goes at the planned pace.

        `at_start` is the model's median for a new project, which stands in for a missing plan.
        """
        return None if self.done is None else (1 - self.done) * (self.planned or at_start)


@dataclass(frozen=True)
class Plan:
    """Reads a project's plan. A model takes it as a date, as `planned_days`, or not at all.

    Any model can be given `planned_finish`, which is then turned into its own input.
    """

    field: FormField | None

    @classmethod
    def of(cls, card: ModelCard) -> Self:
        fields = {(field.id, field.kind): field for field in card.inputs}
        mapped = (card.column_map and card.column_map.planned_finish) or PLANNED_FINISH
        return cls(fields.get((mapped, "date")) or fields.get((PLANNED_DAYS, "number")))

    def days(self, inputs: Mapping[str, Value], start: int) -> float | None:
        """The planned duration. A finish on the day of the start, or decades later, stands for no plan."""
        own = inputs.get(self.field.id) if self.field else None
        if self.field and own is not None:
            days = read_number(own) if self.field.kind == "number" else read_ordinal(own) - start
        else:
            days = read_ordinal(inputs.get(PLANNED_FINISH)) - start
        if days < 0:
            raise ValueError(say("plan_before_start"))
        return days if 0 < days <= FARTHEST_PROMISE else None

    def as_input(self, inputs: Mapping[str, Value], days: float | None) -> dict[str, Value]:
        """The model's own input for the plan, where a project gave only `planned_finish`."""
        if self.field is None or days is None or inputs.get(self.field.id) is not None:
            return {}
        return {self.field.id: days if self.field.kind == "number" else inputs[PLANNED_FINISH]}


def is_placeholder(expected_finish: date, reported_on: date) -> bool:
    return (expected_finish - reported_on).days > FARTHEST_PROMISE


def pace_day(today: date, reported: Iterable[date]) -> date | None:
    """Of the days of a project's reports, the earlier one from which its pace is measured."""
    return min(
        (day for day in reported if day < today), key=lambda day: abs((today - day).days - PACE_DAYS), default=None
    )


def _pace(report: Progress, earlier: Sequence[Progress]) -> float | None:
    percents = {each.reported_on: each.percent_complete for each in earlier if each.percent_complete is not None}
    if report.percent_complete is None or (day := pace_day(report.reported_on, percents)) is None:
        return None
    days = max((report.reported_on - day).days, LEAST_PACE_DAYS)
    return (report.percent_complete - percents[day]) / 100 * 365 / days


def check_report(project: Project, report: Progress, start: int) -> None:
    """Refuse a progress report whose dates do not fit the project."""
    if project.inputs.get(START_DATE) is None:
        raise InvalidInput.at(f"inputs.{START_DATE}", say("running_without_start"))
    # The caller may be a day ahead of the server.
    if report.reported_on > date.today() + timedelta(days=1):
        raise InvalidInput.at("progress.reported_on", say("report_in_future", day=report.reported_on))
    if not 0 <= report.reported_on.toordinal() - start <= MAX_DAYS:
        raise InvalidInput.at(
            "progress.reported_on",
            say("report_outside_project", start=date.fromordinal(start)),
        )
    if report.expected_finish and report.expected_finish.toordinal() < start:
        raise InvalidInput.at("progress.expected_finish", say("expected_before_start"))
