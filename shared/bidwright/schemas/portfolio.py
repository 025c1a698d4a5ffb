"""A programme of projects, forecast as a whole."""

from datetime import date
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from bidwright.schemas.base import Finding, ModelName, ModelRef, Schema, Version, optional, with_example
from bidwright.schemas.duration import MAX_INPUTS, Chance, Day, Inputs, Project
from bidwright.schemas.duration_card import Correlations
from bidwright.schemas.wording import say

MAX_PORTFOLIO = 20_000
YEAR_DAYS = 365

PortfolioFinding = Finding[
    Literal[
        "old_reports",
        "progress_not_used",
        "reported_complete",
        "placeholder_date",
        "range_not_checked",
        "left_out",
        "no_plan",
        "no_value",
        "outside_range",
        "band_assumed",
        "report_day_in_doubt",
        "past_day",
        "outcomes_seen",
        "since_first_import",
        "no_hindcast",
    ]
]

_EXAMPLE_PROJECT: dict[str, Any] = {
    "id": "clinic",
    "inputs": {"cost_usd": 12_000_000, "start_date": "2024-03-01", "planned_finish": "2026-03-01"},
    "progress": {"reported_on": "2025-12-01", "percent_complete": 60, "expected_finish": "2026-05-01"},
}


class PortfolioRequest(Schema):
    """The projects of a programme. One with no `progress` has yet to start."""

    model_config = with_example({"model": "us-military-construction", "projects": [_EXAMPLE_PROJECT]})

    model: ModelName = Field(description="The model's name.")
    version: Version | None = optional("A version of the model, to repeat an old answer. By default the live one.")
    coverage: Chance = Field(0.8, description="The chance that each range holds the outcome.")
    value_input: str | None = optional(
        "The input that holds a project's value. By default the model's cost, if it has one.", max_length=200
    )
    projects: list[Project] | None = optional(
        "By default, the running projects that are recorded under the model.", min_length=1, max_length=MAX_PORTFOLIO
    )
    labels: list[Annotated[Inputs, Field(max_length=MAX_INPUTS)]] | None = optional(
        "For each of `projects`, in order: values that no forecast rests on, such as `title` or a region for `by`.",
        max_length=MAX_PORTFOLIO,
    )
    by: str | None = optional("An input or a label, such as the region, to give totals by.", max_length=200)
    as_of: Day | None = optional("For the records: a past day, whose forecast is made again by the version live then.")
    since: Day | None = optional("For the records: the day from which `changes` count. By default a quarter earlier.")

    @model_validator(mode="after")
    def _has_labels_for_each_project(self) -> Self:
        if self.labels is not None and len(self.labels) != len(self.projects or ()):
            raise ValueError(say("labels_uneven"))
        return self


class Total(Schema):
    """A count or a sum over the projects, with a range that allows for their slipping together."""

    expected: float = Field(description="The mean.")
    low: float = Field(description="The low end of the central range.")
    high: float = Field(description="The high end of the central range.")


class Quarter(Schema):
    """A quarter of the calendar year."""

    quarter: str = Field(description="Such as 2027-Q1.")
    ends_on: date = Field(description="Its last day.")
    finishing: Total = Field(description="How many projects finish in it.")
    finished: Total = Field(description="How many have finished by its end.")
    stalled_finished: float | None = optional("How many of the `stalled` are expected to have finished by its end too.")
    by_own_dates: int = Field(description="How many would finish in it if the agency's own dates held.")


class Lateness(Schema):
    """The projects that will miss their planned finish."""

    projects: int = Field(description="How many projects have a planned finish.")
    already: int = Field(description="How many of them were reported as still running after it.")
    count: Total = Field(description="How many will miss it, those included.")
    value: Total | None = optional("The value of those that will miss it.")
    total_value: float | None = optional("The value of all that have a planned finish.")
    value_label: str | None = optional("What the value is, with its unit.")


class ProjectForecast(Schema):
    """One project of the programme."""

    id: str = Field(description="The project's id or, with none, its place in the request: Project 1, and so on.")
    title: str | None = optional("Its title.")
    group: str | None = optional("Its label under `by`.")
    reported_on: date | None = optional("The day of its report, if it is running.")
    percent_complete: float | None = optional("As it was reported.")
    finish_date: date = Field(description="The median finish.")
    low_date: date = Field(description="The low end of the central interval.")
    high_date: date = Field(description="The high end of the central interval.")
    own_date: date | None = optional("The agency's own date: the expected finish or, with none, the planned one.")
    stall_probability: float | None = optional(
        "The chance that it stalls, if 1% or more. The dates assume it does not."
    )
    own_date_probability: float | None = optional("The chance of finishing by the agency's own date.")
    planned_finish: date | None = optional("The finish that was promised at the start.")
    planned_finish_probability: float | None = optional("The chance of finishing by the planned finish.")
    value: float | None = optional("Its value, as it was last reported.")


class StalledProject(Schema):
    """A project with under an even chance of finishing as far ahead as the model can see. It gets no date."""

    id: str = Field(description="The project's id or, with none, its place in the request.")
    title: str | None = optional("Its title.")
    group: str | None = optional("Its label under `by`.")
    start_date: date = Field(description="Its start.")
    reported_on: date | None = optional("The day of its report, if it is running.")
    percent_complete: float | None = optional("As it was reported.")
    stall_probability: float = Field(description="The chance that it has stalled or is never closed.")
    own_date: date | None = optional("The agency's own date: the expected finish or, with none, the planned one.")
    value: float | None = optional("Its value, as it was last reported.")


class Group(Schema):
    """The projects that share a label."""

    label: str | None = Field(description="The label; null for the projects that have none.")
    projects: int = Field(description="How many there are, apart from the stalled.")
    stalled: int = Field(description="How many more have stalled. They are in none of the other figures.")
    value: float | None = optional("What they are worth.")
    finished: Total = Field(description="How many finish by the end of the quarter that is a year ahead, or the last.")
    late: Lateness | None = optional("Left out if none has a planned finish.")


class Slip(Schema):
    """A project whose forecast is later than it was."""

    id: str = Field(description="The project's id.")
    days: int = Field(description="How many days later its median finish is.")
    finish_date: date = Field(description="Its median finish now.")


class PortfolioChanges(Schema):
    """What has changed: `before` + `entered` - `finished` - `cancelled` - `gone` are the projects of today."""

    since: date = Field(description="The day with which the portfolio is compared.")
    version: int = Field(description="The version that made that day's forecasts: the one that was live, if any was.")
    before: int = Field(description="How many projects the portfolio had then, the stalled included.")
    entered: list[str] = Field(description="The ids of those that have joined it.")
    finished: list[str] = Field(description="Those that have finished. One may have entered too.")
    cancelled: list[str] = Field(description="Those that were cancelled.")
    gone: list[str] = Field(description="Those that are no longer reported as running, with no word of how they ended.")
    stalled: list[str] = Field(description="Those that had a date then, and now count as stalled.")
    slipped: list[Slip] = Field(description="Those whose forecast is now later, the greatest slip first.")
    titles: dict[str, str] = Field(description="The titles of all these, by id.")


class PastForecast(Schema):
    """How one earlier day's forecasts have turned out. Projects that are still running are judged too."""

    as_of: date = Field(description="The day of the forecasts.")
    version: int = Field(description="The version that made them. It learned from nothing after that day.")
    was_live: bool = Field(description="Whether that version was live on that day.")
    projects: int = Field(description="How many of that day's projects have since finished, or are still running.")
    left_out: int = Field(description="The others: cancelled, gone, or found to have finished before their report.")
    finished: int = Field(description="How many had finished by `until`.")
    expected: Total = Field(description="How many were forecast to.")
    by_own_dates: int | None = optional("How many would have, by the agency's own dates of that day.")
    miss_days: float = Field(
        description="The mean miss of the median finish, so far: any date after `until`, forecast or real, counts as "
        "`until`. If some projects had an own date, it is of those alone."
    )
    own_miss_days: float | None = optional("The same for the agency's own dates.")
    intervals_due: int = Field(description="How many projects' intervals had ended by `until`.")
    intervals_held: int = Field(description="How many of those finished inside their interval.")


class Hindcast(Schema):
    """How earlier forecasts have turned out, beside the agency's own dates."""

    until: date = Field(description="The last day of which anything is known.")
    forecasts: list[PastForecast] = Field(description="Of about two years, a year and a quarter before that.")


class PortfolioResponse(Schema):
    """When the programme's projects will finish, and which of its dates to doubt."""

    model: ModelRef = Field(description="The model that answered.")
    as_of: date = Field(description="The day of the latest report that is not in doubt or, with none, today.")
    coverage: float = Field(description="The chance that each range holds the outcome.")
    quarters: list[Quarter] = Field(description="From the day after `as_of`. The first holds any earlier finish too.")
    later: Total = Field(description="How many projects finish after the last of those quarters, or never.")
    late: Lateness | None = optional("Left out if no project has a planned finish.")
    correlations: Correlations = Field(description="What the ranges allow for.")
    findings: list[PortfolioFinding] = Field(description="What a reader should know before relying on it.")
    projects: list[ProjectForecast] = Field(description="Each that is counted, the least believable own date first.")
    stalled: list[StalledProject] = Field(description="Those that are counted apart, the most valuable first.")
    unscheduled: list[str] = Field(description="The ids of those that have not started and have no start date.")
    value_label: str | None = optional("What a project's `value` is, with its unit.")
    by: str | None = optional("The header of the label that the `groups` share.")
    groups: list[Group] | None = optional("With `by`: the totals for each label, the most valuable first.")
    changes: PortfolioChanges | None = optional("For the records, once there is an earlier import to compare with.")
    hindcast: Hindcast | None = optional("For the records, once there is an earlier forecast to judge.")

    @property
    def year_ahead(self) -> list[Quarter]:
        """The quarters up to the first that ends a year or more after the reports."""
        return self.quarters[: sum((each.ends_on - self.as_of).days < YEAR_DAYS for each in self.quarters) + 1]
