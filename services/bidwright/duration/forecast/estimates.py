"""From requests to estimates."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from datetime import date
from functools import partial
from typing import Any, NamedTuple

from bidwright.duration.forecast import cautions
from bidwright.duration.forecast.drivers import shapley_days, word_days
from bidwright.duration.forecast.forecasts import Forecast, complete
from bidwright.duration.model.distribution import NOTABLE_STALL
from bidwright.duration.model.encoding import for_each_project
from bidwright.duration.model.standing import Standing
from bidwright.duration.model.stored import DurationModel, Predictor
from bidwright.duration.wording import say
from bidwright.schemas.duration import (
    BAND_EDGES_DAYS,
    MAX_EXPLAINED,
    PLANNED_FINISH,
    START_DATE,
    DurationDriver,
    EstimateRequest,
    EstimateResponse,
)
from bidwright.schemas.errors import InvalidInput

CURVE_CHANCES = (0.01, 0.02, 0.035, *(step / 40 for step in range(2, 39)), 0.965, 0.98, 0.99)


class Job(NamedTuple):
    """A request that has been checked against its model."""

    request: EstimateRequest
    model: DurationModel
    predictor: Predictor
    forecasts: list[Forecast]


def prepare(model: DurationModel, request: EstimateRequest) -> Job:
    """Check a request against its model."""
    if request.explain and len(request.projects) > MAX_EXPLAINED:
        raise InvalidInput.at("projects", say("too_many_explained", most=MAX_EXPLAINED))
    predictor = model.predictor(request.stage)
    return Job(request, model, predictor, for_each_project(partial(Forecast, model, predictor), request.projects))


def answer(jobs: Sequence[Job]) -> list[EstimateResponse]:
    return list(map(EstimateResponse.model_validate, plain_answers(jobs)))


def plain_answers(jobs: Sequence[Job]) -> list[dict[str, Any]]:
    """Each response as a dictionary in the order of its schema, which takes a sixth less time than the schema.

    The projects of all the jobs that share a graph go through it together.
    """
    shared: dict[int, tuple[DurationModel, Predictor, list[Forecast]]] = {}
    for _, model, predictor, forecasts in jobs:
        shared.setdefault(id(predictor), (model, predictor, []))[2].extend(forecasts)
    for each in shared.values():
        complete(*each)
    return list(map(_response, jobs))


def _response(job: Job) -> dict[str, Any]:
    response: dict[str, Any] = {"model": vars(job.model.ref)}
    if job.request.stage:
        response["stage"] = job.request.stage
    if job.model.contractor_input:
        response["contractor_input"] = job.model.contractor_input
    response["coverage"] = job.request.coverage
    about_start = cautions.take_start_caution(job.forecasts) if len(job.forecasts) > 1 else []
    if findings := cautions.of_old_reports(job.forecasts) + about_start:
        response["findings"] = findings
    response["estimates"] = list(_estimates(job))
    return response


def _estimates(job: Job) -> Iterator[dict[str, Any]]:
    request, model, predictor, forecasts = job
    tail, confidence, explain = (1 - request.coverage) / 2, request.confidence, request.explain
    plan_place = predictor.encoder.places.get(model.plan_input)
    for forecast in forecasts:
        project, spread, day, findings = forecast.project, forecast.spread, forecast.day, forecast.findings
        days, low, high = spread.days_at(0.5), spread.days_at(tail), spread.days_at(1 - tail)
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
        }
        if project.band:
            findings[:0] = cautions.of_stated_band(predictor, forecast, project.band)
        if len(forecast.output) > 4 and not forecast.used:
            findings += cautions.of_neighbouring_bands(days, forecast.output[4:])
        if forecast.standing and project.progress:
            findings += [*cautions.of_report(project.progress), *cautions.of_progress(model, forecast)]
            estimate |= _of_running(forecast, forecast.standing, days)
        else:
            findings += model.biased_bands.get(estimate["band"], ())
            if forecast.planned and not model.plan.field:
                findings.append(cautions.fixed("unused_input.plan", PLANNED_FINISH))
        if spread.stall >= NOTABLE_STALL:
            estimate["stall_probability"] = round(spread.stall, 3)
            if forecast.is_stalled:
                findings.insert(0, cautions.fixed("stalled", None))
        if plan_place is not None and not forecast.standing and forecast.row[plan_place] > 0:
            estimate["plan_input"] = model.plan_input
            findings += [cautions.fixed("rests_on_plan", "confidence")] * bool(confidence)
        chance_by = spread.chance_of_finishing if forecast.standing else spread.chance_within
        estimate["on_time"] = on_time = []
        for due in forecast.deadlines():
            on_time.append({"days": due, "probability": chance_by(due), "date": day(due)})
        if confidence:
            estimate["by_confidence"] = [_time_needed(forecast, chance) for chance in confidence]
        if explain:
            estimate["typical_days"], estimate["drivers"] = _drivers(predictor, forecast, days)
            estimate["curve"] = [{"days": spread.days_at(each), "probability": each} for each in CURVE_CHANCES]
        estimate["findings"] = findings
        yield estimate


def _time_needed(forecast: Forecast, chance: float) -> dict[str, Any]:
    days = forecast.spread.days_at(chance)
    return {"days": days, "probability": chance, "date": forecast.day(days)}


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
    """The estimate for a project of which nothing is known, and the days that each input adds to it.

    For a running project, its progress explains the change since its start.
    """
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
