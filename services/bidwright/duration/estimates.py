"""From requests to estimates, with one call of each graph for all their projects."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from itertools import islice, repeat
from math import exp
from typing import Any, NamedTuple

from bidwright.duration.drivers import shapley_days
from bidwright.duration.encoding import Encoder, Value
from bidwright.duration.model import DurationModel, Predictor
from bidwright.schemas.duration import (
    BAND_EDGES_DAYS,
    MAX_EXPLAINED,
    START_DATE,
    DurationDriver,
    EstimateFinding,
    EstimateRequest,
    EstimateResponse,
    Project,
)
from bidwright.schemas.errors import FieldError, InvalidInput

UNLIKELY_BAND = 0.05
# The paper runs both networks for a project of 6-7 or 13-14 months, and expects them to agree within 5%.
NEAR_EDGE_DAYS, NEAR_EDGE_SHARE = 15.2, 0.05
AGREEMENT = 0.05
CURVE_CHANCES = (0.01, 0.02, 0.035, *(step / 40 for step in range(2, 39)), 0.965, 0.98, 0.99)
ENOUGH_ERRORS = 50
LAST_ORDINAL = date.max.toordinal()

Encoded = tuple[list[float], list[EstimateFinding], int]


class Job(NamedTuple):
    request: EstimateRequest
    model: DurationModel
    predictor: Predictor
    encoded: list[Encoded]


def prepare(model: DurationModel, request: EstimateRequest) -> Job:
    """Check a request against its model."""
    if request.explain and len(request.projects) > MAX_EXPLAINED:
        raise InvalidInput.at("projects", f"With explain, send at most {MAX_EXPLAINED} projects at a time.")
    predictor = model.predictor(request.stage)
    return Job(request, model, predictor, encode(predictor.encoder, [each.inputs for each in request.projects]))


def encode(encoder: Encoder, projects: Sequence[Mapping[str, Value]]) -> list[Encoded]:
    encoded, errors = [], []
    for index, inputs in enumerate(projects):
        try:
            encoded.append(encoder.row(inputs))
        except InvalidInput as refusal:
            at = f"projects[{index}].inputs."
            errors += [FieldError(field=at + each.field, message=each.message) for each in refusal.errors]
            if len(errors) >= ENOUGH_ERRORS:
                break
    if errors:
        raise InvalidInput.of(errors)
    return encoded


def answer(jobs: Sequence[Job]) -> list[EstimateResponse]:
    outputs: dict[int, Iterator[list[float]]] = {}
    for job in jobs:
        if id(job.predictor) not in outputs:
            rows = [row for each in jobs if each.predictor is job.predictor for row, _, _ in each.encoded]
            outputs[id(job.predictor)] = iter(job.predictor.run(rows).tolist())
    return [_response(job, list(islice(outputs[id(job.predictor)], len(job.encoded)))) for job in jobs]


def band_of(days: float) -> int:
    return bisect_left(BAND_EDGES_DAYS, days) + 1


def _response(job: Job, outputs: list[list[float]]) -> EstimateResponse:
    coverage = job.request.coverage
    estimates = list(map(_estimate, repeat(job), job.request.projects, job.encoded, outputs))
    # One pass of pydantic over plain dictionaries is much quicker than building each part.
    return EstimateResponse.model_validate(
        {"model": job.model.ref, "stage": job.request.stage, "coverage": coverage, "estimates": estimates}
    )


def _estimate(job: Job, project: Project, encoded: Encoded, output: list[float]) -> dict[str, Any]:
    row, findings, start = encoded
    spread, tail = job.predictor.distribution(output, project.band), (1 - job.request.coverage) / 2
    days, low, high = spread.days_at(0.5), spread.days_at(tail), spread.days_at(1 - tail)
    if project.band:
        findings += _doubt_band(job.predictor.distribution(output).band_chances()[project.band - 1], project.band)
    if len(output) > 2:
        findings += _compare_neighbours(days, output[2:])
    estimate: dict[str, Any] = {
        "id": project.id,
        "days": days,
        "low_days": low,
        "high_days": high,
        "band": project.band or band_of(days),
        "band_probabilities": spread.band_chances(),
        "start_date": _day(start, 0),
        "finish_date": _day(start, days),
        "low_date": _day(start, low),
        "high_date": _day(start, high),
        "on_time": [
            {"days": due, "date": _day(start, due), "probability": spread.chance_within(due)}
            for due in project.deadlines_days or ()
        ],
        "findings": findings,
    }
    if job.request.explain:
        estimate["typical_days"], estimate["drivers"] = _drivers(job.predictor, project, row, start)
        estimate["curve"] = [{"days": spread.days_at(each), "probability": each} for each in CURVE_CHANCES]
    return estimate


def _drivers(
    predictor: Predictor, project: Project, row: list[float], start: int
) -> tuple[float, list[DurationDriver]]:
    typical, effects = shapley_days(predictor, row, project.band)
    given = {**project.inputs, START_DATE: _day(start, 0).isoformat()}
    drivers = [
        DurationDriver(input=field.id, label=field.label, value=value, days=_tenths(effects[place]))
        for place, field in enumerate(predictor.encoder.fields)
        if place in effects and (value := given[field.id]) is not None
    ]
    return _tenths(typical), sorted(drivers, key=lambda driver: -abs(driver.days))


def _doubt_band(chance: float, band: int) -> Iterator[EstimateFinding]:
    if chance < UNLIKELY_BAND:
        message = f"The estimate takes band {band} as certain, but the inputs give that band a chance of {chance:.1%}."
        yield EstimateFinding(code="unlikely_band", message=message, subject="band")


def _compare_neighbours(days: float, locations: list[float]) -> Iterator[EstimateFinding]:
    for band, edge in enumerate(BAND_EDGES_DAYS, start=1):
        lower, upper = exp(locations[band - 1]), exp(locations[band])
        near = abs(days - edge) <= max(NEAR_EDGE_DAYS, NEAR_EDGE_SHARE * edge)
        if near and abs(upper - lower) > AGREEMENT * min(lower, upper):
            message = (
                f"The project lies near the edge of bands {band} and {band + 1}, whose networks differ by over "
                f"{AGREEMENT:.0%}: {lower:.0f} and {upper:.0f} days."
            )
            yield EstimateFinding(code="neighbouring_bands_differ", message=message, subject="band")


def _day(start: int, days: float) -> date:
    return date.fromordinal(min(start + round(days), LAST_ORDINAL))


def _tenths(days: float) -> float:
    return round(days * 10) / 10
