"""What an estimate must say about its band, its plan and its progress report."""

from collections.abc import Iterator, Sequence
from datetime import date
from functools import cache
from math import exp

from bidwright.duration.forecast.forecasts import Forecast
from bidwright.duration.model.standing import is_placeholder
from bidwright.duration.model.stored import DurationModel, Predictor
from bidwright.duration.wording import say
from bidwright.presentation.figures import ago, counted, day
from bidwright.schemas.duration import BAND_EDGES_DAYS, BAND_LABELS, START_DATE, EstimateFinding, Progress

UNLIKELY_BAND = 0.05
# The paper runs both networks for a project of 6-7 or 13-14 months, and expects them to agree within 5%.
NEAR_EDGE_DAYS, NEAR_EDGE_SHARE = 15.2, 0.05
AGREEMENT = 0.05


@cache
def fixed(key: str, subject: str | None = "progress") -> EstimateFinding:
    """A finding that has no values. It is built once, since every project of a batch may get it."""
    return EstimateFinding.of(say(key), subject)


def of_stated_band(predictor: Predictor, forecast: Forecast, band: int) -> Iterator[EstimateFinding]:
    """Say that a band was assumed, and whether the inputs make it unlikely."""
    free = predictor.distribution(forecast.output, None, forecast.standing.lasted if forecast.standing else None)
    likelihood = free.band_chances()[band - 1]
    assumed = say("band_assumed", band=band, label=BAND_LABELS[band - 1], days=free.days_at(0.5))
    yield EstimateFinding.of(assumed, "band")
    if likelihood < UNLIKELY_BAND:
        yield EstimateFinding.of(say("unlikely_band", band=band, chance=likelihood), "band")


def of_neighbouring_bands(days: float, locations: list[float]) -> Iterator[EstimateFinding]:
    """Warn if an estimate lies near the edge of two bands whose networks disagree."""
    for band, edge in enumerate(BAND_EDGES_DAYS, start=1):
        lower, upper = exp(locations[band - 1]), exp(locations[band])
        near = abs(days - edge) <= max(NEAR_EDGE_DAYS, NEAR_EDGE_SHARE * edge)
        if near and abs(upper - lower) > AGREEMENT * min(lower, upper):
            values = {"band": band, "next": band + 1, "agreement": AGREEMENT, "lower": lower, "upper": upper}
            yield EstimateFinding.of(say("neighbouring_bands_differ", **values), "band")


def of_report(report: Progress) -> Iterator[EstimateFinding]:
    """What is odd about a report itself."""
    if report.percent_complete == 100:
        yield fixed("reported_complete")
    if report.expected_finish and is_placeholder(report.expected_finish, report.reported_on):
        yield fixed("placeholder_date")


def of_old_reports(forecasts: Sequence[Forecast]) -> list[EstimateFinding]:
    """Warn once if any forecast finish has already passed, as happens with an old report."""
    reports = ((each.project.progress, each) for each in forecasts)
    passed = [report.reported_on for report, each in reports if report and each.finish_date < date.today()]
    if not passed:
        return []
    latest, key = max(passed), "old_report" if len(forecasts) == 1 else "old_report.batch"
    said = say(key, projects=counted(len(passed), "project"), day=day(latest), ago=ago(latest))
    return [EstimateFinding.of(said, "progress")]


def of_progress(model: DurationModel, forecast: Forecast) -> list[EstimateFinding]:
    """Which parts of the report were passed over, and why."""
    given, used = forecast.standing, forecast.used
    if given is None or given == used or (given.done is None and given.expected is None):
        return []
    if model.progress is None:
        key = "progress_not_used.no_reports" if model.card.progress is None else "progress_not_used.no_gain"
    elif forecast.project.band:
        key = "progress_not_used.band"
    else:
        key = "progress_not_used.expected_finish" if model.progress.knows_percent else "progress_not_used.percent"
    return [fixed(key)]


def take_start_caution(forecasts: Sequence[Forecast]) -> list[EstimateFinding]:
    """Take the caution about a distant start from each forecast, and return it once for the batch.

    A batch mostly starts at about one time, so this lets each project's own cautions stand out.
    """
    found = []
    for each in forecasts:
        about_start = [said for said in each.findings if said.subject == START_DATE and said.code == "outside_range"]
        if about_start:
            found += about_start
            each.findings.remove(about_start[0])
    return found[:1]
