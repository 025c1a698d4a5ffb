"""A programme as a whole: how many projects finish when, how many are late, and which dates to doubt."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from functools import partial
from itertools import islice
from typing import Any

import numpy as np

from bidwright.duration import cautions
from bidwright.duration.encoding import read_ordinal
from bidwright.duration.forecasts import Forecast, complete, for_each_project
from bidwright.duration.model import DurationModel
from bidwright.duration.progress.totals import USUAL, Numbers, Sum
from bidwright.presentation.figures import in_unit, listed
from bidwright.schemas.base import FormField
from bidwright.schemas.duration import START_DATE, Project
from bidwright.schemas.duration_progress import Correlations
from bidwright.schemas.errors import InvalidInput, suggestion
from bidwright.schemas.portfolio import Lateness, PortfolioFinding, PortfolioRequest, PortfolioResponse, Quarter, Total

# Quarters are listed until this share of the projects is expected to have finished, within these numbers of them.
NEARLY_ALL, LEAST_QUARTERS, MOST_QUARTERS = 0.95, 5, 20
# A project that has had no report for this long, while others have, has probably finished or been dropped.
STALE = timedelta(days=366)
# More than any currency needs, and little enough that its square is a finite number.
MAX_VALUE = 1e30


def portfolio(model: DurationModel, request: PortfolioRequest, projects: Sequence[Project]) -> PortfolioResponse:
    valued = _value_field(model, request.value_input)
    # The answer is in another order, so a project with no id is named by its place.
    projects = [
        each if each.id else each.model_copy(update={"id": f"Project {at}"}) for at, each in enumerate(projects, 1)
    ]
    forecasts = for_each_project(partial(Forecast, model, model.predictor()), projects)
    as_of = max((each.progress.reported_on for each in projects if each.progress), default=date.today())
    left_out = [_why_left_out(each, as_of) for each in projects]
    forecasts = [each for each, why in zip(forecasts, left_out, strict=True) if not why]
    if not forecasts:
        raise InvalidInput.at("projects", "Each has started, so give it its progress: at least the day of its report.")
    complete(model, model.predictor(), forecasts)
    fitted = model.card.progress.correlations if model.card.progress else None
    correlations, coverage = fitted or USUAL, request.coverage
    rows = [_project(each, coverage, valued) for each in forecasts]
    planned = [each for each in rows if each["planned_finish"]]
    own_dates = [each["own_date"] for each in rows if each["own_date"]]
    quarters, later = _quarters(forecasts, own_dates, as_of + timedelta(days=1), correlations, coverage)
    return PortfolioResponse.model_validate(
        {
            "model": model.ref,
            "as_of": as_of,
            "coverage": coverage,
            "quarters": quarters,
            "later": later,
            "late": _late(planned, valued, correlations.by_a_date, coverage) if planned else None,
            "correlations": correlations,
            "findings": [
                *_left_out(projects, left_out),
                *_findings(model, forecasts, planned, valued, is_checked=bool(fitted)),
            ],
            "projects": sorted(rows, key=_worst_first),
        }
    )


def _quarters(
    forecasts: Sequence[Forecast], own_dates: list[date], first_day: date, correlations: Correlations, coverage: float
) -> tuple[list[Quarter], Total]:
    """Each quarter, and how many finish after the last."""
    promised = Counter(_quarter_end(max(each, first_day)) for each in own_dates)
    quarters: list[Quarter] = []
    before = np.zeros(len(forecasts))
    for end in islice(_quarter_ends(first_day), MOST_QUARTERS):
        by_end = np.array([each.spread.chance_within(end.toordinal() - each.start) for each in forecasts])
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
        if len(quarters) >= LEAST_QUARTERS and by_end.mean() >= NEARLY_ALL:
            break
    return quarters, Sum.of(1 - before).total(correlations.by_a_date, coverage)


def _late(planned: list[dict[str, Any]], valued: FormField | None, correlation: float, coverage: float) -> Lateness:
    missing = 1 - np.array([each["planned_finish_probability"] for each in planned])
    already = sum(each["planned_finish"] <= (each["reported_on"] or date.min) for each in planned)
    late = Lateness(projects=len(planned), already=already, count=Sum.of(missing).total(correlation, coverage))
    values: Numbers = np.array([each["value"] or 0.0 for each in planned])
    if valued and values.any():
        late.value = Sum.of(missing, values).total(correlation, coverage, places=2)
        late.total_value, late.value_label = float(values.sum()), in_unit(valued.label, valued.unit)
    return late


def _why_left_out(project: Project, as_of: date) -> str:
    if project.progress:
        return "their last report is over a year older than the latest" * (project.progress.reported_on < as_of - STALE)
    # A project with no start begins today, which says nothing beside reports that are not of about today.
    start = project.inputs.get(START_DATE)
    if start is None:
        return "they have no start date, and the reports are not recent" * (as_of < date.today() - STALE)
    return "they have started, but have no progress report" * (read_ordinal(start) < as_of.toordinal())


def _left_out(projects: Sequence[Project], reasons: Sequence[str]) -> Iterator[PortfolioFinding]:
    for why in filter(None, dict.fromkeys(reasons)):
        names = [str(each.id) for each, own in zip(projects, reasons, strict=True) if own == why]
        yield PortfolioFinding(code="left_out", message=f"Left out, since {why}: {listed(names)}.")


def _value_field(model: DurationModel, name: str | None) -> FormField | None:
    numbers = {field.id: field for field in model.card.inputs if field.kind == "number"}
    if name is not None and name not in numbers:
        raise InvalidInput.at(
            "value_input", "The model has no such number among its inputs." + suggestion(name, numbers)
        )
    return numbers.get(name or model.size_input)


def _project(forecast: Forecast, coverage: float, valued: FormField | None) -> dict[str, Any]:
    report, spread, day = forecast.project.progress, forecast.spread, forecast.day
    planned, own = forecast.planned, forecast.standing.own if forecast.standing else forecast.planned
    value = forecast.inputs.get(valued.id) if valued else None
    return {
        "id": forecast.project.id,
        "reported_on": report and report.reported_on,
        "percent_complete": report and report.percent_complete,
        "finish_date": day(spread.days_at(0.5)),
        "low_date": day(spread.days_at((1 - coverage) / 2)),
        "high_date": day(spread.days_at((1 + coverage) / 2)),
        "own_date": None if own is None else day(own),
        "own_date_probability": None if own is None else spread.chance_within(own),
        "planned_finish": planned and day(planned),
        "planned_finish_probability": planned and spread.chance_within(planned),
        "value": value if isinstance(value, float) and 0 <= value <= MAX_VALUE else None,
    }


def _worst_first(project: dict[str, Any]) -> tuple[float, int]:
    """Among dates that have no chance at all, the one that is farthest from the forecast."""
    if project["own_date"] is None:
        return 2, 0
    return project["own_date_probability"], (project["own_date"] - project["finish_date"]).days


def _quarter_end(day: date) -> date:
    years, quarter = divmod((day.month + 2) // 3, 4)
    return date(day.year + years, 3 * quarter + 1, 1) - timedelta(days=1)


def _quarter_ends(day: date) -> Iterator[date]:
    while True:
        yield (day := _quarter_end(day))
        day += timedelta(days=1)


def _findings(
    model: DurationModel,
    forecasts: Sequence[Forecast],
    planned: Sequence[dict[str, Any]],
    valued: FormField | None,
    *,
    is_checked: bool,
) -> Iterator[PortfolioFinding]:
    def among(count: int) -> str:
        return "For every project" if count == len(forecasts) else f"For {count:,} of the {len(forecasts):,} projects"

    told = Counter(finding.message for each in forecasts for finding in cautions.of_progress(model, each))
    for message, projects in told.items():
        yield PortfolioFinding(code="progress_not_used", message=f"{among(projects)}: {message}")
    if assumed := sum(bool(each.project.band) for each in forecasts):
        message = f"{among(assumed)}, a band was stated, so every figure assumes those bands."
        yield PortfolioFinding(code="band_assumed", message=message)
    for finding in cautions.take_start_caution(forecasts):
        yield PortfolioFinding(code="outside_range", message=finding.message, subject=finding.subject)
    if odd := sum(
        any(found.code in ("outside_range", "unseen_label") for found in each.findings) for each in forecasts
    ):
        message = f"{among(odd)}, an input lies outside what the model has seen. Their estimates say which."
        yield PortfolioFinding(code="outside_range", message=message)
    if not is_checked:
        message = (
            "The ranges allow for projects slipping together as they did in US military construction. This model has "
            "no backtest to check that on: record progress reports and retrain, and it gets one."
        )
        yield PortfolioFinding(code="range_not_checked", message=message)
    if unplanned := len(forecasts) - len(planned):
        message = f"{among(unplanned)} the planned finish is missing, and without one a project is not counted as late."
        yield PortfolioFinding(code="no_plan", message=message)
    if unvalued := sum(each["value"] is None for each in planned):
        message = (
            f"{among(unvalued)}, no {valued.label} was given, so the value that is late leaves them out."
            if valued
            else "No input is known to be a cost, so no value is added up. Choose the input to add up."
        )
        yield PortfolioFinding(code="no_value", message=message)
