"""The duration service's estimates and recorded outcomes."""

import datetime as dt
from datetime import date
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from bidwright.schemas.base import (
    DAYS_PER_MONTH,
    Finding,
    ModelName,
    ModelRef,
    Name,
    Schema,
    Version,
    one_complaint,
    optional,
    with_example,
)
from bidwright.schemas.records import edit_of_field
from bidwright.schemas.wording import say

MAX_PROJECTS = 10_000
MAX_RECORDED = 100_000
MAX_EXPLAINED = 200
MAX_INPUTS = 300
MAX_TEXT = 10_000
MAX_DAYS = 36_525
FIRST_DATE, LAST_DATE = date(1800, 1, 1), date(2299, 12, 31)
BAND_EDGES_DAYS = tuple(months * DAYS_PER_MONTH for months in (6.5, 13.5, 20.5, 30.5))
BAND_LABELS = ("up to 6 months", "7-13 months", "14-20 months", "21-30 months", "over 30 months")
MAX_REPORTS = 2000
# Every model takes these two inputs, whether or not it learned from them.
START_DATE, PLANNED_FINISH = "start_date", "planned_finish"

Stage = Literal["planning", "initial-design"]
Band = Annotated[int, Field(ge=1, le=5)]
Days = Annotated[float, Field(gt=0, le=MAX_DAYS)]
Day = Annotated[date, Field(ge=FIRST_DATE, le=LAST_DATE)]
Percent = Annotated[float, Field(ge=0, le=100)]
Chance = Annotated[float, Field(ge=0.01, le=0.999)]
# Text first: pydantic is slow to find that a label is no number.
Value = Annotated[
    Annotated[str, Field(max_length=MAX_TEXT)] | float,
    one_complaint(f"Give a finite number, a label or text of at most {MAX_TEXT:,} characters, or a date as YYYY-MM-DD"),
]
Inputs = dict[str, Value | None]

EstimateCode = Literal[
    "missing_inputs",
    "unseen_label",
    "outside_range",
    "unused_input",
    "band_assumed",
    "unlikely_band",
    "neighbouring_bands_differ",
    "progress_not_used",
    "stalled",
    "reported_complete",
    "placeholder_date",
    "old_report",
    "biased_band",
    "rests_on_plan",
]
EstimateFinding = Finding[EstimateCode]

_EXAMPLE_INPUTS: dict[str, Any] = {
    "work_type": "new_construction",
    "structure": "concrete",
    "floors_above": 12,
    "basements": 3,
    "cost_twd": 180_000_000,
}
_EXAMPLE_PROJECT = {"id": "library", "inputs": _EXAMPLE_INPUTS, "deadlines_days": [1100]}
_EXAMPLE_OUTCOME = {"id": "B-17", "inputs": _EXAMPLE_INPUTS, "start_date": "2022-03-01", "end_date": "2025-06-30"}


class Progress(Schema):
    """A report on a project that is under way."""

    reported_on: Day = Field(description="The day on which the project was seen to be still running.")
    percent_complete: Percent | None = optional("How much of the work was done by then, from 0 to 100.")
    expected_finish: Day | None = optional("The finish that the agency itself expected on that day.")


class Project(Schema):
    """A project whose duration is wanted."""

    id: Name | None = optional("Your own name for the project. It comes back with the estimate.")
    inputs: Inputs = Field(
        max_length=MAX_INPUTS,
        description="Values under the field ids on the model's card. One that is left out, or null, widens the "
        "interval. Every model takes `start_date`, without which a new project starts today, and `planned_finish`.",
    )
    progress: Progress | None = optional("The latest report, if the project is under way. It needs `start_date`.")
    reports: list[Progress] | None = optional(
        "With `progress`: earlier reports, whose `percent_complete` shows the pace.", max_length=MAX_REPORTS
    )
    deadlines_days: list[Days] | None = optional(
        "Lengths of time from the start, each to get its chance of being met.", max_length=500
    )
    deadline_dates: list[Day] | None = optional("Dates, each to get its chance of being met.", max_length=500)
    band: Band | None = optional("The duration band, if it is known. The distribution is cut to it.")


class EstimateRequest(Schema):
    """Projects to estimate with one model."""

    model_config = with_example({"model": "taipei-buildings", "projects": [_EXAMPLE_PROJECT]})

    model: ModelName = Field(description="The model's name. There is no default: each learned from one place.")
    version: Version | None = optional("A version of the model, to repeat an old answer. By default the live one.")
    stage: Stage | None = optional("For a model trained in stages. By default `initial-design`, with every factor.")
    coverage: Chance = Field(0.8, description="The chance that the interval holds the duration.")
    confidence: list[Chance] | None = optional(
        "Chances, such as 0.8, each to get the time that is met with that chance.", max_length=20
    )
    explain: bool = Field(False, description=f"Add `drivers` and `curve`, for at most {MAX_EXPLAINED} projects.")
    projects: list[Project] = Field(min_length=1, max_length=MAX_PROJECTS, description="The projects to estimate.")


class CurvePoint(Schema):
    """A point of the distribution."""

    days: float = Field(description="A length of time from the start, in calendar days.")
    probability: float = Field(description="The chance of finishing within it.")


class OnTime(CurvePoint):
    """A point of the distribution, with its date."""

    date: dt.date = Field(description="The start plus that time.")


class PlannedPace(Schema):
    """The usual rule for a running project: the work that is left goes at the planned pace."""

    remaining_days: float = Field(description="The share of the work that is left, times the planned duration.")
    finish_date: date = Field(description="The day of the report plus those days.")
    planned_days: float = Field(description="The planned duration. With no plan, the median for a new project.")
    from_plan: bool = Field(description="Whether a plan was given.")


class WordEffect(Schema):
    """What one word of a text did to an estimate."""

    word: str = Field(description="The word, as the project's text has it.")
    days: float = Field(description="The estimate, less the estimate with this word struck out.")


class DurationDriver(Schema):
    """What one input did to an estimate."""

    input: str = Field(description="The field's id.")
    label: str = Field(description="The field's name for a person.")
    value: float | str = Field(description="The project's value.")
    days: float = Field(
        description="The days that it adds to `typical_days`, or takes away if negative: its Shapley value. This "
        "describes the model, and is no proof of a cause."
    )
    words: list[WordEffect] | None = optional("For a text: the words that mattered, largest effect first.")


class Estimate(Schema):
    """How long one project will take if it is seen through. Every figure comes from one distribution."""

    id: str | None = Field(description="The project's id, as it was sent.")
    days: float = Field(description="The median of the whole duration, in calendar days from the start.")
    low_days: float = Field(description="The low end of the central interval.")
    high_days: float = Field(description="The high end of the central interval.")
    band: int = Field(description="The band that holds the median. Bands 1-5 divide at 6.5, 13.5, 20.5, 30.5 months.")
    band_probabilities: list[float] = Field(description="The chance of each band, from 1 to 5.")
    start_date: date = Field(description="The start that was given, or else today.")
    finish_date: date = Field(description="The start plus the median.")
    low_date: date = Field(description="The start plus the low end of the interval.")
    high_date: date = Field(description="The start plus the high end of the interval.")
    reported_on: date | None = optional("For a running project: the day of its report.")
    remaining_days: float | None = optional("For a running project: the median, in days from its report.")
    planned_pace: PlannedPace | None = optional("For a running project with `percent_complete`: the usual rule.")
    stall_probability: float | None = optional(
        "The chance that it stalls or is never closed, if that is 1% or more. The days and dates assume that it is not."
    )
    plan_input: str | None = optional("The input that gave the agency's plan, if the estimate rests on one.")
    on_time: list[OnTime] = Field(
        description="The chance of meeting each of `deadlines_days`, then `deadline_dates`. For a running project it "
        "allows for stalling."
    )
    by_confidence: list[OnTime] | None = optional("The time that is met with each chance in `confidence`.")
    typical_days: float | None = optional("With `explain`: the median when nothing is known of the project.")
    drivers: list[DurationDriver] | None = optional("With `explain`: each input given, largest effect first.")
    curve: list[CurvePoint] | None = optional("With `explain`: the cumulative distribution from 1% to 99%, to draw.")
    findings: list[EstimateFinding] = Field(description="Why this estimate deserves extra care.")

    @property
    def is_stalled(self) -> bool:
        """Whether it is more likely to stall than to finish. Its days and dates then hold only if it does finish."""
        return any(each.code == "stalled" for each in self.findings)


class EstimateResponse(Schema):
    """One estimate for each project, in the order sent."""

    model: ModelRef = Field(description="The model that answered.")
    stage: Stage | None = optional("The stage, where the request named one.")
    contractor_input: str | None = optional("The input that names the firm, if the model has track records.")
    coverage: float = Field(description="The chance that each interval holds the duration.")
    findings: list[EstimateFinding] | None = optional("Cautions that are given once for a batch of projects.")
    estimates: list[Estimate] = Field(description="The estimates.")


class DurationOutcome(Schema):
    """A finished or running project. Give one of `end_date`, `running_on` and `duration_days`."""

    id: Name = Field(description="The agency's own id. New content under a known id is a correction.")
    inputs: Inputs = Field(max_length=MAX_INPUTS, description="What was known at the start. Any may be left out.")
    start_date: Day | None = optional("The day on which it started. Needed with `end_date` or `running_on`.")
    end_date: Day | None = optional("The day on which it finished.")
    running_on: Day | None = optional("The last day on which it was seen to be still running.")
    percent_complete: Percent | None = optional("With `running_on`: how much of the work was done, from 0 to 100.")
    expected_finish: Day | None = optional("With `running_on`: the finish that the agency expected on that day.")
    duration_days: Days | None = optional("How long a finished project took, where its end date is not known.")
    reports: list[Progress] | None = optional(
        "Earlier progress reports. Those already on record are kept, and need not be sent.", max_length=MAX_REPORTS
    )

    @model_validator(mode="after")
    def _has_one_outcome(self) -> Self:
        if [self.end_date, self.running_on, self.duration_days].count(None) != 2:
            raise ValueError(say("not_one_outcome"))
        if self.duration_days is None and self.start_date is None:
            raise ValueError(say("outcome_without_start"))
        if self.end_date and self.days <= 0:
            raise ValueError(say("end_not_after_start"))
        if self.days < 0:
            raise ValueError(say("running_before_start"))
        if self.days > MAX_DAYS:
            raise ValueError(say("outcome_too_long"))
        if self.running_on is None and (self.percent_complete is not None or self.expected_finish):
            raise ValueError(say("progress_of_finished"))
        if self.reports and self.start_date is None:
            raise ValueError(say("outcome_without_start"))
        if self.running_on and any(each.reported_on > self.running_on for each in self.reports or ()):
            raise ValueError(say("report_after_latest"))
        return self

    @property
    def days(self) -> float:
        """How long it took or, if it is running, has taken so far."""
        last = self.end_date or self.running_on
        return (last - self.start_date).days if last and self.start_date else self.duration_days or 0.0

    @property
    def progress(self) -> Progress | None:
        """The latest report on a running project."""
        if self.running_on is None:
            return None
        return Progress(
            reported_on=self.running_on, percent_complete=self.percent_complete, expected_finish=self.expected_finish
        )

    @property
    def all_reports(self) -> list[Progress]:
        """Those that say how far it had got, one for each day, oldest first."""
        given = filter(None, [*(self.reports or ()), self.progress])
        told = {each.reported_on: each for each in given if each.percent_complete is not None or each.expected_finish}
        return [told[day] for day in sorted(told)]


class DurationOutcomes(Schema):
    """Projects to record under a model. All are stored, or none."""

    model_config = with_example({"model": "taipei-buildings", "projects": [_EXAMPLE_OUTCOME]})

    model: ModelName = Field(description="The model whose records these join.")
    projects: list[DurationOutcome] = Field(min_length=1, max_length=MAX_RECORDED, description="The projects.")
    edit_of: int | None = edit_of_field()
