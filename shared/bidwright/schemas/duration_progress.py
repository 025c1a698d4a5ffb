"""What a duration model learned from progress reports, and how its forecasts did from past dates."""

from datetime import date
from typing import Literal

from pydantic import Field

from bidwright.schemas.base import Schema, optional

ProgressMethod = Literal["progress-model", "time-alone", "own-date", "planned-pace"]


class ProgressScores(Schema):
    """Forecasts of the days that remained, against those that really did."""

    method: ProgressMethod = Field(description="What made the forecasts.")
    forecasts: int = Field(description="How many were scored: those whose project has since finished.")
    error: float = Field(description="The mean of |ln((estimated + 30) / (actual + 30))|.")
    mean_miss_days: float = Field(description="The mean of |estimated - actual|.")
    bias_days: float = Field(description="The median of estimated - actual. Negative is too early.")
    coverage_pct: float | None = optional("The share that fell inside the 80% interval.")


class Correlations(Schema):
    """How far projects slip together, from 0 to 1: the correlation between any two projects' events."""

    in_a_quarter: float = Field(description="For finishing in one quarter.")
    by_a_date: float = Field(description="For having finished by a date, such as the planned one.")


class ProgressCard(Schema):
    """The part of a model that forecasts running projects."""

    served: bool = Field(description="Whether it answers. It does only if it beat conditioning on time alone.")
    verdict: str = Field(description="Why, in plain words.")
    reports: int = Field(description="How many progress reports there were.")
    projects: int = Field(description="How many projects they were about.")
    first_report: date = Field(description="The day of the earliest.")
    last_report: date = Field(description="The day of the latest.")
    backtest_dates: list[date] = Field(description="The days on which it stood, knowing only the earlier reports.")
    backtest: list[ProgressScores] = Field(description="Its results from those days, beside simpler methods.")
    correlations: Correlations | None = optional("Those at which a portfolio's ranges fitted the backtest.")
    ranges_checked: int | None = optional("How many of a portfolio's 80% ranges they were fitted to.")
    independent_coverage_pct: float | None = optional("The share of them that held the true count with no correlation.")
