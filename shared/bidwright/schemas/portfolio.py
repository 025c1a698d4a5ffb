"""A programme of projects, forecast as a whole."""

from datetime import date
from typing import Any, Literal

from pydantic import ConfigDict, Field

from bidwright.schemas.base import Finding, ModelName, ModelRef, Schema, Version, optional
from bidwright.schemas.duration import Chance, Project
from bidwright.schemas.duration_card import Correlations

MAX_PORTFOLIO = 20_000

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
    ]
]

_EXAMPLE_PROJECT: dict[str, Any] = {
    "id": "clinic",
    "inputs": {"cost_usd": 12_000_000, "start_date": "2024-03-01", "planned_finish": "2026-03-01"},
    "progress": {"reported_on": "2025-12-01", "percent_complete": 60, "expected_finish": "2026-05-01"},
}


class PortfolioRequest(Schema):
    """The projects of a programme. One with no `progress` has yet to start."""

    model_config = ConfigDict(
        json_schema_extra={"examples": [{"model": "us-military-construction", "projects": [_EXAMPLE_PROJECT]}]}
    )

    model: ModelName = Field(description="The model's name.")
    version: Version | None = optional("A version of the model, to repeat an old answer. By default the live one.")
    coverage: Chance = Field(0.8, description="The chance that each range holds the outcome.")
    value_input: str | None = optional(
        "The input that holds a project's value. By default the model's cost, if it has one.", max_length=200
    )
    projects: list[Project] | None = optional(
        "By default, the running projects that are recorded under the model.", min_length=1, max_length=MAX_PORTFOLIO
    )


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
    value: float | None = optional("Its value.")


class StalledProject(Schema):
    """A project with under an even chance of finishing as far ahead as the model can see. It gets no date."""

    id: str = Field(description="The project's id or, with none, its place in the request.")
    start_date: date = Field(description="Its start.")
    reported_on: date | None = optional("The day of its report, if it is running.")
    percent_complete: float | None = optional("As it was reported.")
    stall_probability: float = Field(description="The chance that it has stalled or is never closed.")
    own_date: date | None = optional("The agency's own date: the expected finish or, with none, the planned one.")
    value: float | None = optional("Its value.")


class PortfolioResponse(Schema):
    """When the programme's projects will finish, and which of its dates to doubt."""

    model: ModelRef = Field(description="The model that answered.")
    as_of: date = Field(description="The day of the latest report or, with none, today.")
    coverage: float = Field(description="The chance that each range holds the outcome.")
    quarters: list[Quarter] = Field(description="From the day after `as_of`. The first holds any earlier finish too.")
    later: Total = Field(description="How many projects finish after the last of those quarters, or never.")
    late: Lateness | None = optional("Left out if no project has a planned finish.")
    correlations: Correlations = Field(description="What the ranges allow for.")
    findings: list[PortfolioFinding] = Field(description="What a reader should know before relying on it.")
    projects: list[ProjectForecast] = Field(description="Each that is counted, the least believable own date first.")
    stalled: list[StalledProject] = Field(description="Those that are counted apart, the most valuable first.")
    unscheduled: list[str] = Field(description="The ids of those that have not started and have no start date.")
