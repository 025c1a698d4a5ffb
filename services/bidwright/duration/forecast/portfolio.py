"""A programme as a whole: how many projects finish when, how many are late, and which dates to doubt."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from functools import partial
from itertools import filterfalse
from operator import attrgetter
from typing import Any

import numpy as np

from bidwright.duration.forecast import cautions
from bidwright.duration.forecast.forecasts import Forecast, complete
from bidwright.duration.forecast.totals import USUAL, Sum
from bidwright.duration.intake.follow_up import Floats
from bidwright.duration.model.distribution import NOTABLE_STALL
from bidwright.duration.model.encoding import for_each_project, read_ordinal
from bidwright.duration.model.stored import DurationModel
from bidwright.duration.wording import say
from bidwright.presentation.figures import ago, day, in_unit, listed
from bidwright.schemas.base import FormField
from bidwright.schemas.duration import START_DATE, Project
from bidwright.schemas.duration_card import Correlations
from bidwright.schemas.errors import InvalidInput, suggestion
from bidwright.schemas.portfolio import (
    Lateness,
    PortfolioFinding,
    PortfolioRequest,
    PortfolioResponse,
    ProjectForecast,
    Quarter,
    StalledProject,
    Total,
)

# Quarters are listed until this share of the projects is expected to have finished, within these numbers of them.
NEARLY_ALL, LEAST_QUARTERS, MOST_QUARTERS = 0.95, 5, 20
QUARTER_DAYS = 92
# A project that has had no report for this long, while others have, has probably finished or been dropped.
STALE = timedelta(days=366)
# More than any currency needs, and little enough that its square is a finite number.
MAX_VALUE = 1e30
# Reports that are older than this are not of today.
FRESH = timedelta(days=92)
UNSCHEDULED = "left_out.no_start"

_is_stalled = attrgetter("is_stalled")


def portfolio(model: DurationModel, request: PortfolioRequest, projects: Sequence[Project]) -> PortfolioResponse:
    """Forecast each project, and add the forecasts up by quarter. Those that have stalled are listed apart."""
    valued = _value_field(model, request.value_input)
    # The answer is in another order, so a project with no id is named by its place.
    projects = [
        each if each.id else each.model_copy(update={"id": f"Project {at}"}) for at, each in enumerate(projects, 1)
    ]
    forecasts = for_each_project(partial(Forecast, model, model.predictor()), projects)
    as_of = max((each.progress.reported_on for each in projects if each.progress), default=date.today())
    # A project with no start is taken to begin today only if nothing else places the programme in time.
    is_placed = [bool(each.progress or each.inputs.get(START_DATE)) for each in projects]
    left_out = [
        _why_left_out(each, as_of) if placed or not any(is_placed) else UNSCHEDULED
        for each, placed in zip(projects, is_placed, strict=True)
    ]
    forecasts = [each for each, why in zip(forecasts, left_out, strict=True) if not why]
    if not forecasts:
        raise InvalidInput.at("projects", say("nothing_to_forecast"))
    complete(model, model.predictor(), forecasts)
    moving, stalled = list(filterfalse(_is_stalled, forecasts)), list(filter(_is_stalled, forecasts))
    correlations, coverage = (model.card.progress and model.card.progress.correlations) or USUAL, request.coverage
    rows = [_project(each, coverage, valued) for each in moving]
    planned = [each for each in rows if each.planned_finish]
    own_dates = [each.own_date for each in rows if each.own_date]
    ends = _quarter_ends(as_of, model.predictor().horizon)
    quarters, later = _quarters(moving, own_dates, ends, correlations, coverage)
    for quarter in quarters if stalled else ():
        quarter.stalled_finished = round(float(_finished_by(stalled, quarter.ends_on).sum()), 2)
    return PortfolioResponse(
        model=model.ref,
        as_of=as_of,
        coverage=coverage,
        quarters=quarters,
        later=later,
        late=_late(planned, valued, correlations.by_a_date, coverage) if planned else None,
        correlations=correlations,
        findings=[*_old_reports(as_of), *_left_out(projects, left_out), *_findings(model, moving, planned, valued)],
        projects=sorted(rows, key=_worst_first),
        stalled=sorted((_stalled(each, valued) for each in stalled), key=lambda each: -(each.value or 0)),
        unscheduled=[str(each.id) for each, why in zip(projects, left_out, strict=True) if why == UNSCHEDULED],
    )


def _finished_by(forecasts: Sequence[Forecast], end: date) -> Floats:
    """Each project's chance of having finished by that day."""
    return np.array([each.spread.chance_of_finishing(end.toordinal() - each.start) for each in forecasts], np.float64)


def _quarters(
    forecasts: Sequence[Forecast], own_dates: list[date], ends: list[date], correlations: Correlations, coverage: float
) -> tuple[list[Quarter], Total]:
    """The finishes that are expected in the quarter up to each of the `ends`, and those after the last."""
    promised = Counter(max(_quarter_end(each), ends[0]) for each in own_dates)
    quarters: list[Quarter] = []
    before, ever = np.zeros(len(forecasts)), sum(1 - each.spread.stall for each in forecasts)
    for end in ends:
        by_end = _finished_by(forecasts, end)
        quarter = Quarter(
            quarter=f"{end.year}-Q{end.month // 3}",
            ends_on=end,
            finishing=Sum.of(by_end - before).total(
                correlations.in_a_quarter if quarters else correlations.by_a_date, coverage
            ),
            finished=Sum.of(by_end).total(correlations.by_a_date, coverage),
            by_own_dates=promised[end],
        )
        quarters.append(quarter)
        before = by_end
        if len(quarters) >= LEAST_QUARTERS and by_end.sum() >= NEARLY_ALL * ever:
            break
    return quarters, Sum.of(1 - before).total(correlations.by_a_date, coverage)


def _late(planned: list[ProjectForecast], valued: FormField | None, correlation: float, coverage: float) -> Lateness:
    """How many projects will miss their planned finish, and what they are worth."""
    missing = 1 - np.array([each.planned_finish_probability for each in planned], np.float64)
    already = sum((each.planned_finish or date.max) <= (each.reported_on or date.min) for each in planned)
    late = Lateness(projects=len(planned), already=already, count=Sum.of(missing).total(correlation, coverage))
    values: Floats = np.array([each.value or 0.0 for each in planned])
    if valued and values.any():
        late.value = Sum.of(missing, values).total(correlation, coverage, places=2)
        late.total_value, late.value_label = float(values.sum()), in_unit(valued.label, valued.unit)
    return late


def _why_left_out(project: Project, as_of: date) -> str:
    """The key of the finding that says why, or nothing for a project that is counted."""
    if project.progress:
        return "left_out.stale" * (project.progress.reported_on < as_of - STALE)
    start = project.inputs.get(START_DATE)
    return "left_out.no_report" * (read_ordinal(start) < as_of.toordinal())


def _old_reports(as_of: date) -> Iterator[PortfolioFinding]:
    if as_of < date.today() - FRESH:
        yield PortfolioFinding.of(say("old_reports", day=day(as_of), ago=ago(as_of)))


def _left_out(projects: Sequence[Project], reasons: Sequence[str]) -> Iterator[PortfolioFinding]:
    for why in filter(None, dict.fromkeys(reasons)):
        names = [str(each.id) for each, own in zip(projects, reasons, strict=True) if own == why]
        yield PortfolioFinding.of(say(why, projects=listed(names)))


def _value_field(model: DurationModel, name: str | None) -> FormField | None:
    """The input whose values are added up: the one that was named, or else the model's cost or size."""
    numbers = {field.id: field for field in model.card.inputs if field.kind == "number"}
    if name is not None and name not in numbers:
        raise InvalidInput.at("value_input", say("unknown_value_input", hint=suggestion(name, numbers)))
    return numbers.get(name or model.size_input)


def _as_reported(forecast: Forecast, valued: FormField | None) -> dict[str, Any]:
    """What the agency itself says of a project."""
    report, own = forecast.project.progress, forecast.own_days
    value = forecast.inputs.get(valued.id) if valued else None
    return {
        "id": forecast.project.id,
        "reported_on": report and report.reported_on,
        "percent_complete": report and report.percent_complete,
        "own_date": None if own is None else forecast.day(own),
        "value": value if isinstance(value, float) and 0 <= value <= MAX_VALUE else None,
    }


def _project(forecast: Forecast, coverage: float, valued: FormField | None) -> ProjectForecast:
    spread, planned, own = forecast.spread, forecast.planned, forecast.own_days
    return ProjectForecast(
        **_as_reported(forecast, valued),
        finish_date=forecast.day(spread.days_at(0.5)),
        low_date=forecast.day(spread.days_at((1 - coverage) / 2)),
        high_date=forecast.day(spread.days_at((1 + coverage) / 2)),
        stall_probability=round(spread.stall, 3) if spread.stall >= NOTABLE_STALL else None,
        own_date_probability=None if own is None else spread.chance_of_finishing(own),
        planned_finish=forecast.day(planned) if planned else None,
        planned_finish_probability=spread.chance_of_finishing(planned) if planned else None,
    )


def _stalled(forecast: Forecast, valued: FormField | None) -> StalledProject:
    chance = round(forecast.spread.stall, 3)
    return StalledProject(**_as_reported(forecast, valued), start_date=forecast.day(0), stall_probability=chance)


def _worst_first(project: ProjectForecast) -> tuple[float, int]:
    """Sort by the chance of the agency's own date and, among equal chances, by how far that is from the forecast."""
    if project.own_date is None:
        return 2, 0
    return project.own_date_probability or 0, (project.own_date - project.finish_date).days


def _quarter_end(within: date) -> date:
    years, quarter = divmod((within.month + 2) // 3, 4)
    return date(within.year + years, 3 * quarter + 1, 1) - timedelta(days=1)


def _quarter_ends(as_of: date, horizon: float) -> list[date]:
    """The last day of each quarter after `as_of`, for as many days ahead as the model can speak for."""
    ends = [_quarter_end(as_of + timedelta(days=1))]
    while len(ends) < MOST_QUARTERS and (ends[-1] - as_of).days + QUARTER_DAYS <= horizon:
        ends.append(_quarter_end(ends[-1] + timedelta(days=1)))
    return ends


def _findings(
    model: DurationModel, forecasts: Sequence[Forecast], planned: Sequence[ProjectForecast], valued: FormField | None
) -> Iterator[PortfolioFinding]:
    def among(count: int) -> str:
        return "For every project" if count == len(forecasts) else f"For {count:,} of the {len(forecasts):,} projects"

    told = Counter(
        (finding.code, finding.message)
        for each in forecasts
        if (report := each.project.progress)
        for finding in (*cautions.of_progress(model, each), *cautions.of_report(report))
    )
    for (code, message), projects in told.items():
        yield PortfolioFinding.model_validate({"code": code, "message": f"{among(projects)}: {message}"})
    if assumed := sum(bool(each.project.band) for each in forecasts):
        yield PortfolioFinding.of(say("band_assumed.portfolio", among=among(assumed)))
    for finding in cautions.take_start_caution(forecasts):
        yield PortfolioFinding(code="outside_range", message=finding.message, subject=finding.subject)
    if odd := sum(
        any(found.code in ("outside_range", "unseen_label") for found in each.findings) for each in forecasts
    ):
        yield PortfolioFinding.of(say("outside_range.portfolio", among=among(odd)))
    if not (model.card.progress and model.card.progress.correlations):
        yield PortfolioFinding.of(say("range_not_checked"))
    if unplanned := len(forecasts) - len(planned):
        yield PortfolioFinding.of(say("no_plan", among=among(unplanned)))
    if unvalued := sum(each.value is None for each in planned):
        yield PortfolioFinding.of(
            say("no_value", among=among(unvalued), input=valued.label) if valued else say("no_value.no_cost")
        )
