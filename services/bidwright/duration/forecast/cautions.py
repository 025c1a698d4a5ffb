"""What an estimate must say about its band, its plan and its progress report."""

from collections.abc import Iterator, Sequence
from datetime import date
from functools import cache
from math import exp

from bidwright.duration.forecast.forecasts import Forecast
from bidwright.duration.model.standing import is_placeholder
from bidwright.duration.model.stored import DurationModel, Predictor
from bidwright.presentation.figures import ago, counted, day
from bidwright.schemas.duration import (
    BAND_EDGES_DAYS,
    BAND_LABELS,
    PLANNED_FINISH,
    START_DATE,
    EstimateFinding,
    Progress,
)

UNLIKELY_BAND = 0.05
# The paper runs both networks for a project of 6-7 or 13-14 months, and expects them to agree within 5%.
NEAR_EDGE_DAYS, NEAR_EDGE_SHARE = 15.2, 0.05
AGREEMENT = 0.05

PLAN_NOT_USED = EstimateFinding(
    code="unused_input", message="This model did not learn from plans, so it did not use one.", subject=PLANNED_FINISH
)
RESTS_ON_PLAN = EstimateFinding(
    code="rests_on_plan",
    message="These times say how the plan that was given is likely to turn out, so they depend on that plan. For a "
    "time to write into a contract, leave the plan out.",
    subject="confidence",
)
REPORTED_COMPLETE = EstimateFinding(
    code="reported_complete",
    message="It is reported as 100% complete but still open, so the forecast is of the day on which it is closed. If "
    "it has finished, record its end.",
    subject="progress",
)
STALLED = EstimateFinding(
    code="stalled",
    message="It has probably stalled, will stall, or was never closed: it has under an even chance of finishing as far "
    "ahead as the model's projects can show.",
)
PLACEHOLDER = EstimateFinding(
    code="placeholder_date",
    message="Its expected finish lies decades ahead, so it was taken for a placeholder and not used.",
    subject="progress",
)


def of_stated_band(predictor: Predictor, forecast: Forecast, band: int) -> Iterator[EstimateFinding]:
    free = predictor.distribution(forecast.output, None, forecast.standing.lasted if forecast.standing else None)
    likelihood = free.band_chances()[band - 1]
    message = (
        f"Band {band} ({BAND_LABELS[band - 1]}) was stated, so every figure and chance assumes it. "
        f"Without that assumption the median is {free.days_at(0.5):,.0f} days."
    )
    yield EstimateFinding(code="band_assumed", message=message, subject="band")
    if likelihood < UNLIKELY_BAND:
        message = (
            f"The estimate takes band {band} as certain, but the inputs give that band a chance of {likelihood:.1%}."
        )
        yield EstimateFinding(code="unlikely_band", message=message, subject="band")


def of_neighbouring_bands(days: float, locations: list[float]) -> Iterator[EstimateFinding]:
    for band, edge in enumerate(BAND_EDGES_DAYS, start=1):
        lower, upper = exp(locations[band - 1]), exp(locations[band])
        near = abs(days - edge) <= max(NEAR_EDGE_DAYS, NEAR_EDGE_SHARE * edge)
        if near and abs(upper - lower) > AGREEMENT * min(lower, upper):
            message = (
                f"The project lies near the edge of bands {band} and {band + 1}, whose networks differ by over "
                f"{AGREEMENT:.0%}: {lower:.0f} and {upper:.0f} days."
            )
            yield EstimateFinding(code="neighbouring_bands_differ", message=message, subject="band")


def of_report(report: Progress) -> Iterator[EstimateFinding]:
    """What is odd about a report itself."""
    if report.percent_complete == 100:
        yield REPORTED_COMPLETE
    if report.expected_finish and is_placeholder(report.expected_finish, report.reported_on):
        yield PLACEHOLDER


def of_old_reports(forecasts: Sequence[Forecast]) -> list[EstimateFinding]:
    """A forecast from an old report may be of a finish that should already have happened."""
    today = date.today()
    passed = [
        each.project.progress.reported_on
        for each in forecasts
        if each.project.progress and each.day(each.spread.days_at(0.5)) < today
    ]
    if not passed:
        return []
    whose = (
        "The forecast finish" if len(forecasts) == 1 else f"For {counted(len(passed), 'project')}, the forecast finish"
    )
    message = (
        f"{whose} lies in the past, since nothing is known after the report of {day(max(passed))}, "
        f"{ago(max(passed))}. Give a later report."
    )
    return [EstimateFinding(code="old_report", message=message, subject="progress")]


def of_progress(model: DurationModel, forecast: Forecast) -> list[EstimateFinding]:
    """Which parts of the report were passed over, and why."""
    given, used = forecast.standing, forecast.used
    if given is None or given == used or (given.done is None and given.expected is None):
        return []
    if model.progress is None:
        why = "has learned from no progress reports" if model.card.progress is None else _NOT_SHOWN_TO_HELP
    elif forecast.project.band:
        why = "was told the band"
    else:
        unknown = "expected finish" if model.progress.knows_percent else "percent complete"
        return [_not_used(f"The model's progress reports gave no {unknown}, so it did not use this project's.")]
    return [
        _not_used(
            f"The model {why}, so it did not use the percent complete or the expected finish: only that the project "
            "has lasted this long."
        )
    ]


def take_start_caution(forecasts: Sequence[Forecast]) -> list[EstimateFinding]:
    """A batch mostly starts at about one time, so it gets the caution once, and its projects' own ones stand out."""
    found = []
    for each in forecasts:
        if about_start := [finding for finding in each.findings if _is_about_start(finding)]:
            found += about_start
            each.findings.remove(about_start[0])
    return found[:1]


_NOT_SHOWN_TO_HELP = "has not been shown to gain from its progress reports (see its card)"


def _is_about_start(finding: EstimateFinding) -> bool:
    return finding.subject == START_DATE and finding.code == "outside_range"


@cache
def _not_used(message: str) -> EstimateFinding:
    return EstimateFinding(code="progress_not_used", message=message, subject="progress")
