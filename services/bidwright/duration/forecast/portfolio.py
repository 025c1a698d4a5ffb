"""A programme as a whole: how many projects finish when, how many are late, and which dates to doubt."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from functools import partial
from typing import Any

import numpy as np

from bidwright.duration.forecast import cautions
from bidwright.duration.forecast.forecasts import Forecast
from bidwright.duration.forecast.labels import Labelling
from bidwright.duration.forecast.programme import UNSCHEDULED, ProgrammeForecast
from bidwright.duration.forecast.totals import USUAL, Sum
from bidwright.duration.intake.follow_up import Floats
from bidwright.duration.model.distribution import NOTABLE_STALL
from bidwright.duration.model.encoding import for_each_project
from bidwright.duration.model.stored import DurationModel
from bidwright.duration.wording import say
from bidwright.schemas.duration import Project
from bidwright.schemas.errors import InvalidInput
from bidwright.schemas.portfolio import (
    Group,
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


def portfolio(model: DurationModel, request: PortfolioRequest, projects: Sequence[Project]) -> PortfolioResponse:
    """Forecast projects that were sent, and add them up."""
    for name in ("as_of", "since"):
        if getattr(request, name):
            raise InvalidInput.at(name, say("only_on_record"))
    forecasts = for_each_project(partial(Forecast, model, model.predictor()), _named(projects))
    for forecast, labels in zip(forecasts, request.labels or (), strict=False):
        forecast.current = forecast.current | labels
    programme = ProgrammeForecast(model, forecasts)
    if not programme.counted:
        raise InvalidInput.at("projects", say("nothing_to_forecast"))
    return add_up(programme, request, Labelling(model, request, [each.current for each in forecasts]))


def add_up(programme: ProgrammeForecast, request: PortfolioRequest, labelling: Labelling) -> PortfolioResponse:
    """Add the forecasts up by quarter and by group. Those that have stalled are listed apart."""
    coverage = request.coverage
    rows = [_project(each, coverage, labelling) for each in programme.moving]
    stalled = sorted(programme.stalled, key=lambda each: -(labelling.value_of(each.current) or 0))
    quarters, later = _quarters(programme, [each.own_date for each in rows if each.own_date], coverage)
    result = PortfolioResponse(
        model=programme.model.ref,
        as_of=programme.as_of,
        coverage=coverage,
        quarters=quarters,
        later=later,
        correlations=programme.correlations,
        findings=[*programme.findings(request.as_of or date.today()), *_findings(programme, rows, labelling)],
        projects=sorted(rows, key=_worst_first),
        stalled=[_stalled(each, labelling) for each in stalled],
        unscheduled=programme.left_out.get(UNSCHEDULED, []),
        by=labelling.group_header,
        value_label=labelling.value_label,
    )
    result.late = _late(result, rows)
    if labelling.group:
        result.groups = _groups(result, rows, finished_by(programme.moving, result.year_ahead[-1].ends_on))
    return result


def finished_by(forecasts: Sequence[Forecast], end: date) -> Floats:
    """Each project's chance of having finished by that day."""
    return np.array([each.spread.chance_of_finishing(end.toordinal() - each.start) for each in forecasts], np.float64)


def _quarters(programme: ProgrammeForecast, own_dates: list[date], coverage: float) -> tuple[list[Quarter], Total]:
    """The finishes that are expected in each quarter, and those after the last."""
    moving, stalled, correlations = programme.moving, programme.stalled, programme.correlations
    ends = _quarter_ends(programme.as_of, programme.model.predictor().horizon)
    promised = Counter(max(_quarter_end(each), ends[0]) for each in own_dates)
    quarters: list[Quarter] = []
    before, ever = np.zeros(len(moving)), sum(1 - each.spread.stall for each in moving)
    for end in ends:
        by_end = finished_by(moving, end)
        correlation = correlations.in_a_quarter if quarters else correlations.by_a_date
        quarter = Quarter(
            quarter=f"{end.year}-Q{end.month // 3}",
            ends_on=end,
            finishing=Sum.of(by_end - before).total(correlation, coverage),
            finished=Sum.of(by_end).total(correlations.by_a_date, coverage),
            stalled_finished=round(float(finished_by(stalled, end).sum()), 2) if stalled else None,
            by_own_dates=promised[end],
        )
        quarters.append(quarter)
        before = by_end
        if len(quarters) >= LEAST_QUARTERS and by_end.sum() >= NEARLY_ALL * ever:
            break
    return quarters, Sum.of(1 - before).total(correlations.by_a_date, coverage)


def _late(result: PortfolioResponse, rows: list[ProjectForecast]) -> Lateness | None:
    """How many of these projects will miss their planned finish, and what they are worth."""
    planned = [each for each in rows if each.planned_finish]
    if not planned:
        return None
    correlation, coverage = result.correlations.by_a_date, result.coverage
    missing = 1 - np.array([each.planned_finish_probability for each in planned], np.float64)
    already = sum((each.planned_finish or date.max) <= (each.reported_on or date.min) for each in planned)
    late = Lateness(projects=len(planned), already=already, count=Sum.of(missing).total(correlation, coverage))
    values: Floats = np.array([each.value or 0.0 for each in planned])
    if values.any():
        late.value = Sum.of(missing, values).total(correlation, coverage, places=2)
        late.total_value, late.value_label = float(values.sum()), result.value_label
    return late


def _groups(result: PortfolioResponse, rows: list[ProjectForecast], chances: Floats) -> list[Group]:
    """The totals for each label, the most valuable first. `chances` are those of `rows`."""
    places: dict[str | None, list[int]] = {each.group: [] for each in result.stalled}
    for at, row in enumerate(rows):
        places.setdefault(row.group, []).append(at)
    stalled, groups = Counter(each.group for each in result.stalled), []
    for label, members in places.items():
        own = [rows[at] for at in members]
        values = [each.value for each in own if each.value is not None]
        group = Group(
            label=label,
            projects=len(own),
            stalled=stalled[label],
            value=sum(values) if values else None,
            finished=Sum.of(chances[members]).total(result.correlations.by_a_date, result.coverage),
            late=_late(result, own),
        )
        groups.append(group)
    return sorted(groups, key=lambda each: (each.label is None, -(each.value or 0), -each.projects, each.label))


def _named(projects: Sequence[Project]) -> list[Project]:
    """Name each project that has no id by its place, since the answer is in another order."""
    return [each if each.id else each.model_copy(update={"id": f"Project {at}"}) for at, each in enumerate(projects, 1)]


def _as_reported(forecast: Forecast, labelling: Labelling) -> dict[str, Any]:
    """What the agency itself says of a project."""
    report, own = forecast.project.progress, forecast.own_days
    return {
        "id": forecast.project.id,
        "reported_on": report and report.reported_on,
        "percent_complete": report and report.percent_complete,
        "own_date": None if own is None else forecast.day(own),
        **labelling.describe(forecast.current),
    }


def _project(forecast: Forecast, coverage: float, labelling: Labelling) -> ProjectForecast:
    spread, planned, own = forecast.spread, forecast.planned, forecast.own_days
    return ProjectForecast(
        **_as_reported(forecast, labelling),
        finish_date=forecast.finish_date,
        low_date=forecast.day(spread.days_at((1 - coverage) / 2)),
        high_date=forecast.day(spread.days_at((1 + coverage) / 2)),
        stall_probability=round(spread.stall, 3) if spread.stall >= NOTABLE_STALL else None,
        own_date_probability=None if own is None else spread.chance_of_finishing(own),
        planned_finish=forecast.day(planned) if planned else None,
        planned_finish_probability=spread.chance_of_finishing(planned) if planned else None,
    )


def _stalled(forecast: Forecast, labelling: Labelling) -> StalledProject:
    chance = round(forecast.spread.stall, 3)
    return StalledProject(**_as_reported(forecast, labelling), start_date=forecast.day(0), stall_probability=chance)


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
    programme: ProgrammeForecast, rows: list[ProjectForecast], labelling: Labelling
) -> Iterator[PortfolioFinding]:
    model, forecasts, valued = programme.model, programme.moving, labelling.valued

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
    unusual = ("outside_range", "unseen_label")
    if odd := sum(any(found.code in unusual for found in each.findings) for each in forecasts):
        yield PortfolioFinding.of(say("outside_range.portfolio", among=among(odd)))
    if programme.correlations is USUAL:
        yield PortfolioFinding.of(say("range_not_checked"))
    if unplanned := sum(not each.planned_finish for each in rows):
        yield PortfolioFinding.of(say("no_plan", among=among(unplanned)))
    if unvalued := sum(each.value is None for each in rows if each.planned_finish):
        said = say("no_value", among=among(unvalued), input=valued.label) if valued else say("no_value.no_cost")
        yield PortfolioFinding.of(said)
