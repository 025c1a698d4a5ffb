"""A model's card: its scores on projects that it had not seen, and what a reader should know before relying on it."""

import math
from collections.abc import Iterator, Mapping
from datetime import date

import numpy as np
from torch import Tensor

from bidwright.duration.forecast.scores import score, weighted_quantiles
from bidwright.duration.intake.follow_up import Floats, Mask
from bidwright.duration.model.distribution import LOG_EDGES, NOTABLE_STALL, Outputs, log_quantile, survival
from bidwright.duration.training.graph import FittedGraph
from bidwright.duration.training.privacy import two_digits
from bidwright.duration.training.sample import History, Sample
from bidwright.duration.wording import say
from bidwright.presentation.figures import counted, day
from bidwright.schemas.column_map import ColumnMap
from bidwright.schemas.duration import BAND_LABELS
from bidwright.schemas.duration_card import (
    BandScores,
    CardFinding,
    ChartPoint,
    DurationEvaluation,
    DurationFactor,
    Scores,
)
from bidwright.schemas.wording import Worded

CHART_GROUP, CHART_POINTS = 10, 20

BASELINES = {"median": "the median", "time-cost-law": "the time-cost law", "plan": "the plan as it was written"}
FEW_PROJECTS = 50
# The typical estimate is off by more than this factor, either way.
GROSS_BIAS = 1.25
# A band is called biased only if it is off by this many standard errors too. That of a median is about 1.5 times the
# mean error over the root of the count.
BAND_ERRORS = 2.5
# The 80% interval holds fewer projects than this, and fewer than chance can explain.
POOR_COVERAGE_PCT = 70
# The typical interval's long end is more than this many times its short end.
ABSURD_WIDTH = 10


def evaluate(fitted: FittedGraph) -> DurationEvaluation:
    """Score a graph and its baselines."""
    data, trial, seen, held_out = fitted.data, fitted.trial, fitted.data.sample.follow_up, fitted.held_out
    actual, scored, horizon = data.evidence.lasted.double().numpy(), trial.scored, fitted.horizon_from_start
    low, median, high = (log_quantile(held_out, chance, horizon) for chance in (0.1, 0.5, 0.9))

    def weights(estimates: Floats) -> Floats:
        # The paper's trial scores its own tenth of the projects, each alike.
        return np.ones(len(actual)) if trial.served == "band-networks" else seen.weights(np.exp(estimates))

    def of_outputs(outputs: Outputs, rows: Mask = scored) -> Scores:
        low, median, high = (log_quantile(outputs, chance, horizon) for chance in (0.1, 0.5, 0.9))
        return score(actual[rows], median[rows], (low[rows], high[rows]), weights(median)[rows])

    def of_locations(located: Tensor, rows: Mask = scored) -> Scores:
        estimates = located[:, 0].double().numpy()
        return score(actual[rows], estimates[rows], None, weights(estimates)[rows])

    bands, fields = np.searchsorted(LOG_EDGES, median) + 1, data.sample.encoder.fields
    effects = fitted.network.widening.effects
    stall = float(survival(held_out, np.full(len(held_out), horizon)).mean())
    factors = [
        DurationFactor(input=field.id, label=field.label, share_pct=round(share, 1))
        for field, share in zip(fields, (100 * effects / effects.sum().clamp(min=1e-9)).tolist(), strict=True)
    ]
    evaluation = DurationEvaluation(
        served=trial.served,
        method=trial.method,
        overall=of_outputs(held_out),
        by_band=[
            BandScores(band=band, **of_outputs(held_out, scored & (bands == band)).model_dump())
            for band in np.unique(bands[scored]).tolist()
        ],
        median=of_locations(trial.located["median"]),
        with_true_band=None if trial.with_true_band is None else of_locations(trial.with_true_band),
        interval_ratio=two_digits(np.exp(np.median(high - low))),
        stalling_pct=round(100 * stall, 1) if stall >= NOTABLE_STALL else None,
        chart=_chart(actual[scored], median[scored], weights(median)[scored]),
        factors=sorted(factors, key=lambda factor: -factor.share_pct),
    )
    if data.size is not None:
        evaluation.time_cost_law = of_locations(trial.located["time-cost-law"])
        evaluation.time_cost_input = fields[int(data.layout.source[data.size])].id
    if data.plan and (planned := scored & data.plan.given).any():
        evaluation.plan, evaluation.plan_input = of_locations(trial.located["plan"], planned), data.plan.id
        evaluation.with_plan = of_outputs(held_out, planned)
        evaluation.without_plan = of_outputs(fitted.without_plan.held_out) if fitted.without_plan else None
    return evaluation


def _chart(actual: Floats, estimate: Floats, weights: Floats) -> list[ChartPoint]:
    """Group the projects by their estimate, and give each group's actual durations."""
    count = min(len(actual) // CHART_GROUP, CHART_POINTS)
    groups = np.array_split(estimate.argsort(kind="stable"), count) if count else []
    return [_point(actual[rows], estimate[rows], weights[rows]) for rows in groups]


def _point(actual: Floats, estimate: Floats, weights: Floats) -> ChartPoint:
    low, middle, high = map(two_digits, np.exp(weighted_quantiles(actual, weights, [0.1, 0.5, 0.9])))
    estimated = two_digits(np.exp(np.median(estimate)))
    return ChartPoint(
        projects=len(actual), estimated_days=estimated, actual_days=middle, actual_low_days=low, actual_high_days=high
    )


def findings(
    history: History, sample: Sample, stages: Mapping[str | None, DurationEvaluation], column_map: ColumnMap | None
) -> list[CardFinding]:
    """All the findings of a card, gravest first.

    `stages` are by name, with the fullest last. The only stage of a plain model has no name.
    """
    fullest = [*stages.values()][-1]
    return [
        *(found for name, each in stages.items() for found in warnings(each, name)),
        *_biased_bands(fullest),
        *(found for name, each in stages.items() for found in _against_baselines(each, name)),
        *map(CardFinding.of, _about_the_data(history, sample, fullest, column_map)),
    ]


def warnings(evaluation: DurationEvaluation, stage: str | None = None) -> Iterator[CardFinding]:
    """The findings that make a model unfit to rely on."""
    scores, where = evaluation.overall, f" at the {stage} stage" if stage else ""
    if _is_biased(scores):
        yield CardFinding.of(say("biased", stage=where, bias=_bias(scores)), stage)
    # Two standard errors of a share of 80%.
    chance = 200 * math.sqrt(0.8 * 0.2 / scores.projects)
    if scores.coverage_pct is not None and scores.coverage_pct < min(POOR_COVERAGE_PCT, 80 - chance):
        yield CardFinding.of(say("poor_coverage", stage=where, coverage=scores.coverage_pct), stage)
    if (width := evaluation.interval_ratio or 0) > ABSURD_WIDTH:
        yield CardFinding.of(say("wide_interval", stage=where, ratio=width), stage)


def _is_biased(scores: Scores) -> bool:
    return not 1 / GROSS_BIAS <= 1 + scores.bias_pct / 100 <= GROSS_BIAS


def _bias(scores: Scores) -> str:
    ratio = 1 + scores.bias_pct / 100
    if ratio >= 2:
        return f"{ratio:.1f} times as long as"
    return f"{abs(ratio - 1):.0%} {'longer' if ratio > 1 else 'shorter'} than"


def _biased_bands(evaluation: DurationEvaluation) -> Iterator[CardFinding]:
    for band in evaluation.by_band:
        chance = BAND_ERRORS * 1.5 * evaluation.overall.error / math.sqrt(band.projects)
        if _is_biased(band) and abs(math.log1p(max(band.bias_pct, -99.9) / 100)) > chance:
            label, projects = BAND_LABELS[band.band - 1], counted(band.projects, "finished project")
            yield CardFinding.of(say("biased_band", band=label, bias=_bias(band), projects=projects), str(band.band))


def _against_baselines(evaluation: DurationEvaluation, stage: str | None) -> Iterator[CardFinding]:
    where = f" at the {stage} stage" if stage else ""
    if served := BASELINES.get(evaluation.served):
        key = "baseline_served.plan" if evaluation.without_plan and evaluation.served == "plan" else "baseline_served"
        yield CardFinding.of(say(key, baseline=served, stage=where), stage)
        return
    rivals = {"median": evaluation.median, "time-cost-law": evaluation.time_cost_law, "plan": evaluation.plan}
    error, better = min((scores.error, name) for name, scores in rivals.items() if scores)
    if evaluation.served == "band-networks" and error < evaluation.overall.error:
        baseline, own = BASELINES[better].capitalize(), evaluation.overall.error
        yield CardFinding.of(
            say("baseline_better", baseline=baseline, stage=where, error=error, served_error=own), stage
        )


def _about_the_data(
    history: History, sample: Sample, evaluation: DurationEvaluation, column_map: ColumnMap | None
) -> Iterator[Worded]:
    """What the table leaves out, and where it is too small or too recent to learn from."""
    if history.finished_since:
        key = "finished_since.strays" if history.strays else "finished_since"
        yield say(key, day=day(history.finished_since), strays=counted(history.strays, "project"))
    if history.thins_out:
        yield say("thinning_history")
    if evaluation.stalling_pct:
        yield say("stalls", percent=evaluation.stalling_pct)
    if evaluation.overall.projects < FEW_PROJECTS:
        yield say("few_projects", projects=evaluation.overall.projects)
    trusted = sample.trusted_starts
    if sample.follow_up.lacks_running and trusted and trusted.trend < sample.encoder.ranges[-1][1]:
        key = "finished_only.baseline" if evaluation.served in BASELINES else "finished_only"
        yield say(key, year=date.fromordinal(round(trusted.trend)).year)
    if column_map and (columns := column_map.worth_confirming):
        yield say("unconfirmed_columns", columns=", ".join(f"'{each.name}' ({each.gain_pct:.0f}%)" for each in columns))
