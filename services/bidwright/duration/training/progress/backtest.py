"""Forecasts made from past dates, against what then happened."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from bidwright.duration.forecast.scores import log_scores
from bidwright.duration.forecast.totals import Sum
from bidwright.duration.intake.follow_up import Floats, FollowUp
from bidwright.duration.model.distribution import Distribution
from bidwright.duration.model.progress import MONTH, days_until_due
from bidwright.duration.training.progress.history import ReportHistory, Whole
from bidwright.schemas.duration_card import ProgressMethod, ProgressScores

COVERAGE = 0.8
# The backtest stands on the days by which these shares of the reports had been made.
STANDS = (0.3, 0.45, 0.6, 0.75)
# There, so many of the projects with reports must have finished for a model to be fitted.
LEAST_FINISHED = 15
# A project is forecast if its latest report is no older than this many usual gaps, or days.
FRESH_GAPS, FRESH_DAYS = 1.5, 45
QUARTER_DAYS, QUARTERS_CHECKED = 91, 4


class BacktestDay(NamedTuple):
    """One past day of a backtest: the row of each running project's latest report, and the forecast made from it."""

    day: int
    rows: Whole
    forecasts: Sequence[Distribution]


def stands(history: ReportHistory, after: int = 0) -> Iterator[tuple[int, Whole]]:
    """The past days from which the backtest forecasts, each with the reports to forecast from.

    Those are the latest reports on the projects that were running on that day, and that were followed beyond it.
    """
    fresh = max(FRESH_GAPS * history.usual_gap, FRESH_DAYS)
    for day in np.unique(np.quantile(history.day[history.day > after], STANDS, method="nearest")).tolist():
        rows = history.latest(day)
        rows = rows[(history.day[rows] >= day - fresh) & (history.last_seen[rows] > day)]
        if len(rows) and history.projects(history.known_on(day).finished) >= LEAST_FINISHED:
            yield day, rows


def remaining_at(chance: float, history: ReportHistory, backtests: Sequence[BacktestDay]) -> Floats:
    pairs = (pair for stand in backtests for pair in zip(stand.rows, stand.forecasts, strict=True))
    return np.array([forecast.days_at(chance) - history.standings[row].lasted for row, forecast in pairs])


def stand_scores(history: ReportHistory, backtests: Sequence[BacktestDay]) -> Floats:
    """The log score of each forecast, whether or not its project has finished."""
    rows = np.concatenate([stand.rows for stand in backtests])
    forecasts = [each for stand in backtests for each in stand.forecasts]
    entry = np.array([history.standings[row].lasted for row in rows], np.float64)

    def survival(days: Floats) -> Floats:
        return np.array([1 - each.chance_of_finishing(at) for each, at in zip(forecasts, days.tolist(), strict=True)])

    lasted, no_limit = entry + history.remaining[rows], np.full(len(rows), np.inf)
    seen = FollowUp(history.day[rows] - entry, lasted, ~history.finished[rows], entry, no_limit, lacks_running=False)
    return log_scores(survival, seen)


def score(
    method: ProgressMethod, actual: Floats, estimated: Floats, bounds: tuple[Floats, Floats] | None = None
) -> ProgressScores:
    return ProgressScores(
        method=method,
        forecasts=len(actual),
        error=round(float(_errors(estimated, actual).mean()), 4),
        mean_miss_days=round(np.abs(estimated - actual).mean()),
        bias_days=round(np.median(estimated - actual)),
        coverage_pct=bounds and round(100 * float(((bounds[0] <= actual) & (actual <= bounds[1])).mean()), 1),
    )


def scores(history: ReportHistory, backtests: dict[ProgressMethod, Sequence[BacktestDay]]) -> Iterator[ProgressScores]:
    """Score each forecaster, and the two usual rules, on the projects that have since finished.

    A rule is scored only where the report gave what it needs.
    """
    rows = np.concatenate([stand.rows for stand in backtests["time-alone"]])
    actual, finished = history.remaining[rows].astype(np.float64), history.finished[rows]
    for method, made in backtests.items():
        median, low, high = (remaining_at(chance, history, made)[finished] for chance in (0.5, 0.1, 0.9))
        yield score(method, actual[finished], median, (low, high))
    at_start, standings = history.at_start, history.standings
    rules: dict[ProgressMethod, list[float | None]] = {
        "own-date": [None if standings[row].own is None else days_until_due(standings[row]) for row in rows],
        "planned-pace": [standings[row].rest_at_planned_pace(at_start[row]) for row in rows],
    }
    for method, given in rules.items():
        estimated = np.array(given, np.float64)
        if (scored := finished & ~np.isnan(estimated)).any():
            yield score(method, actual[scored], estimated[scored])


def correlations_needed(history: ReportHistory, backtests: Sequence[BacktestDay]) -> tuple[list[float], list[float]]:
    """How correlated the projects must be taken to be for each of a portfolio's past ranges to hold the true count.

    First come the counts of those that finish in a quarter, and then of those that have finished by its end.
    """
    in_quarter, by_its_end = [], []
    for day, rows, forecasts in backtests:
        starts = (history.day[rows] - [history.standings[row].lasted for row in rows]).tolist()
        finished, last_seen = history.finished[rows], history.last_seen[rows]
        before, last_end = np.zeros(len(rows)), min(day + QUARTERS_CHECKED * QUARTER_DAYS, history.last_seen.max())
        for end in range(day + QUARTER_DAYS, last_end + 1, QUARTER_DAYS):
            pairs = zip(forecasts, starts, strict=True)
            by_end = np.array([each.chance_of_finishing(end - start) for each, start in pairs])
            known, done = finished | (last_seen >= end), finished & (last_seen <= end)
            just_done = done & (last_seen > end - QUARTER_DAYS)
            in_quarter.append(Sum.of((by_end - before)[known]).correlation_to_hold(just_done.sum(), COVERAGE))
            by_its_end.append(Sum.of(by_end[known]).correlation_to_hold(done.sum(), COVERAGE))
            before = by_end
    return in_quarter, by_its_end


def _errors(estimated: ArrayLike, actual: ArrayLike) -> Floats:
    errors: Floats = np.abs(np.log(np.add(estimated, MONTH) / np.add(actual, MONTH)))
    return errors
