"""From requests to estimates."""

from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from functools import partial
from itertools import repeat
from typing import Any, NamedTuple

from bidwright.duration import cautions
from bidwright.duration.drivers import shapley_days, word_days
from bidwright.duration.encoding import Encoder, Value
from bidwright.duration.forecasts import Forecast, complete, for_each_project
from bidwright.duration.model import DurationModel, Predictor
from bidwright.duration.progress.standing import Standing
from bidwright.schemas.duration import (
    BAND_EDGES_DAYS,
    MAX_EXPLAINED,
    PLANNED_FINISH,
    START_DATE,
    DurationDriver,
    EstimateRequest,
    EstimateResponse,
)
from bidwright.schemas.errors import FieldError, InvalidInput

CURVE_CHANCES = (0.01, 0.02, 0.035, *(step / 40 for step in range(2, 39)), 0.965, 0.98, 0.99)


class Job(NamedTuple):
    request: EstimateRequest
    model: DurationModel
    predictor: Predictor
    forecasts: list[Forecast]


def prepare(model: DurationModel, request: EstimateRequest) -> Job:
    """Check a request against its model."""
    if request.explain and len(request.projects) > MAX_EXPLAINED:
        raise InvalidInput.at("projects", f"With explain, send at most {MAX_EXPLAINED} projects at a time.")
    predictor = model.predictor(request.stage)
    return Job(request, model, predictor, for_each_project(partial(Forecast, model, predictor), request.projects))


def encode(encoder: Encoder, projects: Iterable[Mapping[str, Value]]) -> None:
    """Refuse the inputs that an estimate would refuse."""

    def check(inputs: Mapping[str, Value]) -> None:
        try:
            encoder.row(inputs)
        except InvalidInput as refusal:
            named = [FieldError(field=f"inputs.{each.field}", message=each.message) for each in refusal.errors]
            raise InvalidInput.of(named) from None

    for_each_project(check, projects)


def answer(jobs: Sequence[Job]) -> list[EstimateResponse]:
    """The projects of all the jobs that share a graph go through it together."""
    shared: dict[int, tuple[DurationModel, Predictor, list[Forecast]]] = {}
    for _, model, predictor, forecasts in jobs:
        shared.setdefault(id(predictor), (model, predictor, []))[2].extend(forecasts)
    for each in shared.values():
        complete(*each)
    return list(map(_response, jobs))


def _response(job: Job) -> EstimateResponse:
    response: dict[str, Any] = {"model": job.model.ref, "stage": job.request.stage, "coverage": job.request.coverage}
    if len(job.forecasts) > 1:
        response["findings"] = cautions.take_start_caution(job.forecasts) or None
    response["estimates"] = list(map(_estimate, repeat(job), job.forecasts))
    # One pass of pydantic over plain dictionaries is much quicker than building each part.
    return EstimateResponse.model_validate(response)


def _estimate(job: Job, forecast: Forecast) -> dict[str, Any]:
    request, project, spread, day = job.request, forecast.project, forecast.spread, forecast.day
    tail = (1 - request.coverage) / 2
    days, low, high = spread.days_at(0.5), spread.days_at(tail), spread.days_at(1 - tail)
    deadlines = project.deadlines_days or []
    if project.deadline_dates:
        deadlines = deadlines + [each.toordinal() - forecast.start for each in project.deadline_dates]
    estimate: dict[str, Any] = {
        "id": project.id,
        "days": days,
        "low_days": low,
        "high_days": high,
        "band": project.band or bisect_left(BAND_EDGES_DAYS, days) + 1,
        "band_probabilities": spread.band_chances(),
        "start_date": date.fromordinal(forecast.start),
        "finish_date": day(days),
        "low_date": day(low),
        "high_date": day(high),
        "on_time": [{"days": due, "date": day(due), "probability": spread.chance_within(due)} for due in deadlines],
        "findings": forecast.findings,
    }
    if project.band:
        forecast.findings[:0] = cautions.of_stated_band(job.predictor, forecast, project.band)
    if len(forecast.output) > 2 and not forecast.used:
        forecast.findings += cautions.of_neighbouring_bands(days, forecast.output[2:])
    if forecast.standing:
        forecast.findings += cautions.of_progress(job.model, forecast)
        estimate |= _of_running(forecast, forecast.standing, days)
    elif project.inputs.get(PLANNED_FINISH) and not job.model.plan.field:
        forecast.findings.append(cautions.PLAN_NOT_USED)
    if request.confidence:
        times = [(spread.days_at(chance), chance) for chance in request.confidence]
        estimate["by_confidence"] = [{"days": due, "date": day(due), "probability": chance} for due, chance in times]
    if request.explain:
        estimate["typical_days"], estimate["drivers"] = _drivers(job.predictor, forecast, days)
        estimate["curve"] = [{"days": spread.days_at(each), "probability": each} for each in CURVE_CHANCES]
    return estimate


def _of_running(forecast: Forecast, standing: Standing, days: float) -> dict[str, Any]:
    fields: dict[str, Any] = {
        "reported_on": forecast.day(standing.lasted),
        "remaining_days": _tenths(days - standing.lasted),
    }
    if (rest := standing.rest_at_planned_pace(forecast.at_start)) is not None:
        fields["planned_pace"] = {
            "remaining_days": _tenths(rest),
            "finish_date": forecast.day(standing.lasted + rest),
            "planned_days": _tenths(standing.planned or forecast.at_start),
            "from_plan": standing.planned is not None,
        }
    return fields


def _drivers(predictor: Predictor, forecast: Forecast, days: float) -> tuple[float, list[DurationDriver]]:
    """The inputs explain the estimate at the start. For a running project, its progress explains the rest."""
    row, band = forecast.row, forecast.project.band
    typical, effects = shapley_days(predictor, row, band)
    given = {**forecast.inputs, START_DATE: forecast.day(0).isoformat()}
    drivers = [
        DurationDriver(
            input=field.id,
            label=field.label,
            value=value,
            days=_tenths(effects[place]),
            words=word_days(predictor, row, place, str(value), band) if field.kind == "text" else None,
        )
        for place, field in enumerate(predictor.encoder.fields)
        if place in effects and (value := given[field.id]) is not None
    ]
    if standing := forecast.used or forecast.standing:
        state = f"{standing.done:.0%} done" if forecast.used and standing.done is not None else "running"
        since = _tenths(days - typical - sum(effects.values()))
        value = f"{state} after {standing.lasted:,} days"
        drivers.append(DurationDriver(input="progress", label="Progress so far", value=value, days=since))
    return _tenths(typical), sorted(drivers, key=lambda driver: -abs(driver.days))


def _tenths(days: float) -> float:
    return round(days * 10) / 10
