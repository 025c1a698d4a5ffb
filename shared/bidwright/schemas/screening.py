"""A survey of which factors drive duration, and the factors that it keeps."""

from typing import Annotated, Literal

from pydantic import Field

from bidwright.schemas.base import Finding, Name, Schema, optional, with_example

MAX_RESPONDENTS = 100_000
MAX_SURVEYED = 500
RATING_WORDS = {1: "very low", 2: "low", 3: "moderate", 4: "high", 5: "severe"}

Ratings = Annotated[list[Annotated[int, Field(ge=1, le=5)] | None], Field(max_length=MAX_RESPONDENTS)]
ScreeningFinding = Finding[Literal["sample_too_small", "population_unknown", "few_answers", "close_call"]]


class ScreeningRequest(Schema):
    """Respondents' ratings of each factor's effect on duration."""

    model_config = with_example(
        {"answers": {"project_cost": [4, 5, 3], "number_of_doors": [2, None, 3]}, "population": 12}
    )

    answers: dict[Name, Ratings] = Field(
        min_length=1,
        max_length=MAX_SURVEYED,
        description="By factor: each respondent's rating, from 1 (very low) to 5 (severe), or null for none.",
    )
    population: int | None = optional("How many people could have answered.", ge=1, le=10**9)


class ScreenedFactor(Schema):
    """One factor's ratings."""

    factor: str = Field(description="Its name in the survey.")
    answers: int = Field(description="How many respondents rated it.")
    mean: float = Field(description="Their mean rating.")
    deviation: float | None = Field(description="The sample standard deviation; null for a single answer.")
    p_value: float | None = Field(description="Of a one-sided t-test. A small one says that the true mean is under 3.")
    kept: bool = Field(description="Whether the mean is at least 3.")


class ScreeningResult(Schema):
    """The factors worth collecting."""

    respondents: int = Field(description="How many people rated at least one factor.")
    population: int | None = optional("How many could have.")
    respondents_needed: int = Field(description="For a margin of 4% at 95% confidence.")
    factors: list[ScreenedFactor] = Field(description="Every factor, highest mean first.")
    kept: list[str] = Field(description="The factors to train on.")
    findings: list[ScreeningFinding] = Field(description="What to know before relying on it.")
