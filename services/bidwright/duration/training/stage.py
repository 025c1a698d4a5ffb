"""One stage of a model: its trial, its spread, and the figures for its card."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from bidwright.duration.distribution import LOG_EDGES
from bidwright.duration.scores import Logs, interval, score
from bidwright.duration.training.likelihood import LEAST_SD, SCALE_PER_SD
from bidwright.duration.training.network import MAX_SCALE, Network
from bidwright.duration.training.privacy import two_digits
from bidwright.duration.training.spread import Spread, Widening
from bidwright.duration.training.trials import FOLDS, Prepared, Trial
from bidwright.schemas.duration_card import BandScores, ChartPoint, DurationEvaluation, DurationFactor, Scores

CHART_GROUP, CHART_POINTS = 10, 20


@dataclass(frozen=True)
class Stage:
    network: Network
    evaluation: DurationEvaluation
    width: float
    """The long end of a typical 80% interval over its short end."""
    held_out: Logs
    """Each project's location in the trial, from a model that had not seen it."""


def finish(data: Prepared, trial: Trial) -> Stage:
    raw, location, unseen = torch.tensor(data.sample.raw), trial.located[trial.served], trial.unseen
    variance = (location[:, 0] - data.evidence.lasted)[trial.judged].square().mean().clamp(min=LEAST_SD**2)
    widening = Widening(data.layout, trial.locate, raw, SCALE_PER_SD**2 * float(variance))
    added = widening(*data.layout(raw)[1:])

    def spread(rows: Tensor) -> Spread:
        varies = trial.served == "gaussian-process"
        return Spread(data.rows.features[rows], location[rows], added[rows], data.evidence.take(rows), varies=varies)

    # The intervals that are scored have not seen their own projects' errors either.
    bounds = np.empty((2, len(raw)))
    turn = torch.randperm(len(unseen)) % FOLDS
    for fold in range(FOLDS):
        held, fitted = unseen[turn == fold], spread(unseen[turn != fold])
        scale = (fitted(data.rows.features[held], location[held]) + added[held]).sqrt().clamp(max=MAX_SCALE)
        bounds[:, held.numpy()] = interval(_logs(location[held]), _logs(scale), float(fitted.skew))

    network = Network(data.layout, trial.locate, spread(unseen), widening, data.evidence)
    bounds = bounds[:, trial.judged.numpy()]
    width = float(np.exp(np.median(bounds[1] - bounds[0])))
    return Stage(network, _evaluate(data, trial, bounds, widening.effects), width, _logs(location[:, :1]))


def _evaluate(data: Prepared, trial: Trial, bounds: Logs, effects: Tensor) -> DurationEvaluation:
    actual, estimate = _logs(data.evidence.lasted[trial.judged]), _logs(trial.located[trial.served][trial.judged])

    def scored(locations: Tensor | None) -> Scores | None:
        return None if locations is None else score(actual, _logs(locations[trial.judged]))

    def among(rows: np.ndarray) -> Scores:
        return score(actual[rows], estimate[rows], (bounds[0, rows], bounds[1, rows]))

    bands = np.searchsorted(LOG_EDGES, estimate) + 1
    fields = data.sample.encoder.fields
    shares = (100 * effects / effects.sum().clamp(min=1e-9)).tolist()
    factors = [
        DurationFactor(input=field.id, label=field.label, share_pct=round(share, 1))
        for field, share in zip(fields, shares, strict=True)
    ]
    return DurationEvaluation(
        served=trial.served,
        method=trial.method,
        overall=among(bands > 0),
        by_band=[BandScores(band=band, **among(bands == band).model_dump()) for band in np.unique(bands).tolist()],
        median=score(actual, _logs(trial.located["median"][trial.judged])),
        time_cost_law=scored(trial.located.get("time-cost-law")),
        time_cost_input=None if data.size is None else fields[int(data.layout.source[data.size])].id,
        with_true_band=scored(trial.with_true_band),
        chart=_chart(actual, estimate),
        factors=sorted(factors, key=lambda factor: -factor.share_pct),
    )


def _chart(actual: Logs, estimate: Logs) -> list[ChartPoint]:
    count = min(len(actual) // CHART_GROUP, CHART_POINTS)
    points = []
    for rows in np.array_split(estimate.argsort(kind="stable"), count) if count else ():
        low, middle, high = map(two_digits, np.exp(np.quantile(actual[rows], [0.1, 0.5, 0.9])))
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


def _logs(column: Tensor) -> Logs:
    return column.flatten().double().numpy()
