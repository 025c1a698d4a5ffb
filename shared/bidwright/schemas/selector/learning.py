"""Recorded outcomes, and the card of a model that has learned from them."""

from datetime import date
from typing import Literal

from pydantic import ConfigDict, Field

from bidwright.schemas.base import Name, Schema, optional
from bidwright.schemas.records import Promotion, TrackRecord
from bidwright.schemas.selector.terms import (
    EXAMPLE_ANSWERS,
    Answers,
    Architecture,
    Basis,
    Criterion,
    SelectorFinding,
)

MAX_PROJECTS = 100_000


class Outcomes(Schema):
    """How a project turned out. Give what is known."""

    overall_satisfaction: float | None = optional("1 (not satisfied) to 6 (better than expected).", ge=1, le=6)
    administrative_burden: float | None = optional("1 (low) to 6 (high), against other projects.", ge=1, le=6)
    conformance: float | None = optional("1 (did not conform) to 6 (better than expected).", ge=1, le=6)
    schedule_growth_pct: float | None = optional(
        "Percent over the time agreed at award, extensions included; negative if early.", ge=-100, le=100_000
    )
    budget_growth_pct: float | None = optional(
        "Percent over the price agreed at award, change orders included; negative if under.", ge=-100, le=100_000
    )


class FinishedProject(Schema):
    """A finished design-build project."""

    id: Name = Field(description="The agency's own id. Sending it again with other content is a correction.")
    completed_on: date = Field(ge=date(1950, 1, 1), description="The day on which it was completed.")
    answers: Answers = Field(description="The questionnaire as it stood at procurement. Give what is known.")
    outcomes: Outcomes = Field(description="How it turned out.")


class SelectorOutcomes(Schema):
    """A batch of finished projects, stored whole or not at all."""

    model_config = ConfigDict(
        json_schema_extra={
            "examples": [
                {
                    "projects": [
                        {
                            "id": "example-1",
                            "completed_on": "2025-06-30",
                            "answers": EXAMPLE_ANSWERS,  # type: ignore[dict-item]
                            "outcomes": {"overall_satisfaction": 5, "schedule_growth_pct": 4.5},
                        }
                    ]
                }
            ]
        }
    )

    projects: list[FinishedProject] = Field(min_length=1, max_length=MAX_PROJECTS, description="The projects.")


class Effect(Schema):
    """One row of the model: what an answer does to a criterion, in rating points or points of growth."""

    criterion: Criterion = Field(description="The criterion that it moves.")
    question: str | None = Field(description="The question's id; null for the baseline.")
    change: str = Field(description="The change of answer that the effect is for.")
    effect: float = Field(description="The effect in this version.")
    uncertainty: float = Field(description="Its standard deviation.")
    prior_effect: float = Field(description="The effect before any project was recorded.")
    prior_uncertainty: float = Field(description="Its standard deviation then.")
    source: str = Field(description="Where the prior effect comes from, or `design choice`.")


class Driver(Schema):
    """An effect that the agency's own records establish, with no help from the prior."""

    criterion: Criterion = Field(description="The criterion that it moves.")
    question: str = Field(description="The question's id.")
    change: str = Field(description="The change of answer.")
    effect: float = Field(description="Its effect, in rating points or points of growth.")


class MethodErrors(Schema):
    """One method's errors on projects that it did not see, in points of the 1-100 score."""

    method: Literal["prior", "static-regression", "networks", "adapted-networks", "default"] = Field(
        description="The prior alone, one of the paper's three models, or the default model."
    )
    mse: float = Field(description="The mean squared error of the overall score.")
    mean: float = Field(description="The mean of estimate minus outcome.")
    std: float = Field(description="The standard deviation of that.")
    criteria: dict[Criterion, float] = Field(description="Mean absolute error, in rating points or points of growth.")


class Evaluation(Schema):
    """The paper's Table 1 on the agency's records, split by completion date in the paper's proportions."""

    trained_on: int = Field(description="The earliest projects, on which every model is fitted.")
    adapted_with: int = Field(description="The next ones, which only the adapted networks and the default see.")
    tested_on: int = Field(description="The latest ones, which no model sees.")
    methods: list[MethodErrors] = Field(description="The errors on those.")


class SelectorCard(Schema):
    """What a version learned from, and what it believes."""

    basis: Basis = Field(description="What it rests on.")
    architecture: Architecture = Field("default", description="`paper` serves the paper's adapted networks.")
    projects: int = Field(description="How many recorded projects it learned from.")
    summary: str = Field(description="The same in plain words.")
    effects: list[Effect] = Field(description="Every baseline and effect, with its uncertainty and source.")
    levelling: list[Effect] = Field(
        [], description="For growth: at 1 it approaches zero as the answers improve, and at 0 it is a straight line."
    )
    drivers: list[Driver] = Field(description="What the records alone establish; often nothing.")
    recency: dict[Criterion, str] = Field(description="Where the records showed drift, how recent ones count more.")
    evaluation: Evaluation | None = optional("Left out when there were too few projects to hold some back.")


class SelectorModel(SelectorCard):
    """A version's card, and how it has done since."""

    name: str = Field(description="The model's name in the registry.")
    version: int = Field(description="The version described.")
    since_training: dict[Criterion, TrackRecord] = Field(description="On outcomes recorded since it was trained.")
    findings: list[SelectorFinding] = Field(description="Drift, or that it has learned from no project.")


class SelectorTraining(Schema):
    """What `bidwright selector train` did."""

    promotion: Promotion = Field(description="What became of the new version.")
    card: SelectorCard = Field(description="The new version's card, or the live one's when nothing was new.")
