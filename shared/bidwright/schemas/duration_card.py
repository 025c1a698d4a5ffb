"""What a duration model learned from, and how well it does."""

from datetime import date
from typing import Literal

from pydantic import Field

from bidwright.schemas.base import Finding, FormField, Schema, optional
from bidwright.schemas.column_map import ColumnMap
from bidwright.schemas.duration import Stage

Architecture = Literal["default", "paper"]
Method = Literal["gaussian-process", "band-networks", "time-cost-law", "median", "plan"]
CardFinding = Finding[
    Literal[
        "biased",
        "biased_band",
        "poor_coverage",
        "wide_interval",
        "starter",
        "baseline_served",
        "baseline_better",
        "finished_only",
        "finished_since",
        "thinning_history",
        "stalls",
        "few_projects",
        "unconfirmed_columns",
        "drift",
    ]
]


class Scores(Schema):
    """Estimates against the actual durations of finished projects that the model had not seen."""

    projects: int = Field(description="How many were scored.")
    error: float = Field(description="The mean of |ln(estimate / actual)|: 0.2 is a typical miss of about 20%.")
    mape_pct: float = Field(description="The mean absolute percentage error.")
    bias_pct: float = Field(description="The median of estimate / actual - 1, in percent. Negative is too short.")
    coverage_pct: float | None = optional("The share that fell inside the 80% interval.")


class BandScores(Scores):
    """The scores of the projects whose estimate fell in one band."""

    band: int = Field(description="The estimated band, 1-5.")


class ChartPoint(Schema):
    """A group of ten or more projects with similar estimates. No single project can be read from it."""

    projects: int = Field(description="The size of the group.")
    estimated_days: float = Field(description="Its median estimate.")
    actual_days: float = Field(description="Its median actual duration.")
    actual_low_days: float = Field(description="The 10th percentile of its actual durations.")
    actual_high_days: float = Field(description="The 90th percentile of its actual durations.")


class DurationFactor(Schema):
    """How much one input matters to the model."""

    input: str = Field(description="The field's id.")
    label: str = Field(description="The field's name for a person.")
    share_pct: float = Field(description="Its share of the movement in estimates, over all inputs.")


class DurationEvaluation(Schema):
    """Out-of-sample results, measured when the model was trained."""

    served: Method = Field(description="What answers requests. A baseline does when the model cannot beat it.")
    method: str = Field(description="How the figures were measured.")
    overall: Scores = Field(description="The scores of what is served.")
    by_band: list[BandScores] = Field(description="The same, by the band of the estimate.")
    median: Scores = Field(description="Baseline: every project gets the median duration.")
    time_cost_law: Scores | None = optional("Baseline: Bromilow's law, days = K x size^B. It needs a size column.")
    time_cost_input: str | None = optional("The input that the law takes as the size.")
    plan: Scores | None = optional("Baseline: the agency's own plan as it was written, on the projects that have one.")
    plan_input: str | None = optional("The input that holds the plan.")
    with_plan: Scores | None = optional("What is served, on the same projects as `plan`.")
    without_plan: Scores | None = optional("What is served when the plan is left blank, on all projects.")
    interval_ratio: float | None = optional("The long end of a typical 80% interval over its short end.")
    stalling_pct: float | None = optional("The share of projects that stall or are never closed, if it is 1% or more.")
    with_true_band: Scores | None = optional(
        "Band networks only: each project given its actual band, as in the paper. This is not a forecast; "
        "`overall` is, with the band predicted."
    )
    chart: list[ChartPoint] = Field(description="Estimated against actual durations, in groups.")
    factors: list[DurationFactor] = Field(description="The inputs, most important first.")


class StageCard(Schema):
    """One stage of a model that was trained in stages."""

    stage: Stage = Field(description="Send it as `stage`.")
    inputs: list[str] = Field(description="The ids of the inputs that this stage uses.")
    evaluation: DurationEvaluation = Field(description="This stage's results.")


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


class ModelSummary(Schema):
    """A model, in brief."""

    name: str = Field(description="Send it as `model`.")
    version: int = Field(description="The version that this describes.")
    starter: bool = Field(description="Whether it came with Bidwright. A starter knows only the place it learned from.")
    description: str = Field(description="What it learned from, in a sentence.")
    projects: int = Field(description="How many projects it learned from, running ones included.")
    error: float = Field(description="Its out-of-sample mean of |ln(estimate / actual)|.")


class ModelCard(ModelSummary):
    """A model in full."""

    credit: str | None = optional("The source of the data, and its terms.")
    architecture: Architecture = Field(description="The design that was asked for in training.")
    seed: int = Field(description="The same data and seed give the same model.")
    running: int = Field(description="How many of its projects were still running, and count as 'at least this long'.")
    first_start: date | None = optional("The earliest start among its projects.")
    last_start: date | None = optional("The latest start among its projects.")
    as_of: date | None = optional("The day on which its data was true.")
    finished_since: date | None = optional("Its data kept a finished project only if it ended on or after this day.")
    inputs: list[FormField] = Field(description="What a request may give. `min` and `max` are the range it has seen.")
    column_map: ColumnMap | None = optional("How it reads the agency's own table: the headers, words and codes.")
    evaluation: DurationEvaluation = Field(description="Its results; for a model in stages, those with every input.")
    stages: list[StageCard] = Field(description="Its stages; empty unless it was trained on the paper's factors.")
    progress: ProgressCard | None = optional("What it learned from progress reports, if it was given any.")
    since_training: Scores | None = optional("Its results on finished projects recorded since it was trained.")
    findings: list[CardFinding] = Field(description="What a reader should know before relying on it.")


class ModelList(Schema):
    """The live version of each model."""

    models: list[ModelSummary] = Field(description="The models, by name.")
