"""The figures of a model's card, from the projects that it had not seen."""

import numpy as np
from torch import Tensor

from bidwright.duration.forecast.scores import score, weighted_quantiles
from bidwright.duration.intake.follow_up import Floats, Mask
from bidwright.duration.model.distribution import LOG_EDGES, NOTABLE_STALL, Outputs, log_quantile, survival
from bidwright.duration.training.privacy import two_digits
from bidwright.duration.training.stage import Fitted
from bidwright.schemas.duration_card import BandScores, ChartPoint, DurationEvaluation, DurationFactor, Scores

CHART_GROUP, CHART_POINTS = 10, 20


def evaluate(fitted: Fitted, held_out: Outputs, without_plan: Fitted | None = None) -> DurationEvaluation:
    """`held_out` are the outputs as they are served: from the model `without_plan` where a project has no plan."""
    data, trial, seen = fitted.data, fitted.trial, fitted.data.sample.follow_up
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
        evaluation.without_plan = of_outputs(without_plan.held_out) if without_plan else None
    return evaluation


def _chart(actual: Floats, estimate: Floats, weights: Floats) -> list[ChartPoint]:
    count = min(len(actual) // CHART_GROUP, CHART_POINTS)
    points = []
    for rows in np.array_split(estimate.argsort(kind="stable"), count) if count else ():
        low, middle, high = map(two_digits, np.exp(weighted_quantiles(actual[rows], weights[rows], [0.1, 0.5, 0.9])))
        estimated = two_digits(np.exp(np.median(estimate[rows])))
        points.append(
            ChartPoint(
                projects=len(rows),
                estimated_days=estimated,
                actual_days=middle,
                actual_low_days=low,
                actual_high_days=high,
            )
        )
    return points
