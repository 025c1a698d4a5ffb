"""Forecasts made from past dates, against what then happened."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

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


@dataclass(frozen=True)
class Backtest:
    """Forecasts that were made on past days, each from a running project's latest report."""

    history: ReportHistory
    days: Whole
    rows: Whole
    """The place of each forecast's report in the history."""
    forecasts: Sequence[Distribution]

    @property
    def lasted(self) -> Whole:
        """The days that each project had lasted at its report."""
        return np.array([self.history.standings[row].lasted for row in self.rows])

    def remaining_at(self, chance: float) -> Floats:
        return np.array([each.days_at(chance) - days for each, days in zip(self.forecasts, self.lasted, strict=True)])

    def chances_of_finishing(self, days: Floats | Whole) -> Floats:
        """The chance that each forecast gives of a finish within so many days of the start."""
        return np.array([each.chance_of_finishing(at) for each, at in zip(self.forecasts, days.tolist(), strict=True)])

    def log_scores(self) -> Floats:
        """The log score of each forecast, whether or not its project has finished."""
        history, rows, entry = self.history, self.rows, self.lasted.astype(np.float64)
        start, lasted, no_limit = history.day[rows] - entry, entry + history.remaining[rows], np.full(len(rows), np.inf)
        seen = FollowUp(start, lasted, ~history.finished[rows], entry, no_limit, lacks_running=False)
        return log_scores(lambda days: 1 - self.chances_of_finishing(days), seen)

    def compare(self, other: Self) -> tuple[float, float, bool]:
        """The two mean log scores, and whether this one is the smaller by more than a standard error.

        The forecasts of one project go together, so they count as one.
        """
        ours, theirs = self.log_scores(), other.log_scores()
        gains = np.bincount(np.unique(self.history.project[self.rows], return_inverse=True)[1], theirs - ours)
        return float(ours.mean()), float(theirs.mean()), bool(gains.mean() > gains.std(ddof=1) / np.sqrt(len(gains)))


def score(
    method: ProgressMethod, actual: Floats, estimated: Floats, bounds: tuple[Floats, Floats] | None = None
) -> ProgressScores:
    return ProgressScores(
        method=method,
        forecasts=len(actual),
        error=round(float(np.abs(np.log((estimated + MONTH) / (actual + MONTH))).mean()), 4),
        mean_miss_days=round(np.abs(estimated - actual).mean()),
        bias_days=round(np.median(estimated - actual)),
        coverage_pct=bounds and round(100 * float(((bounds[0] <= actual) & (actual <= bounds[1])).mean()), 1),
    )


def scores(informed: Backtest, alone: Backtest) -> Iterator[ProgressScores]:
    """Score each forecaster, and the two usual rules, on the projects that have since finished.

    A rule is scored only where the report gave what it needs.
    """
    history, rows = informed.history, informed.rows
    forecasters: dict[ProgressMethod, Backtest] = {"progress-model": informed, "time-alone": alone}
    actual, finished = history.remaining[rows].astype(np.float64), history.finished[rows]
    for method, made in forecasters.items():
        median, low, high = (made.remaining_at(chance)[finished] for chance in (0.5, 0.1, 0.9))
        yield score(method, actual[finished], median, (low, high))
    standings = history.standings
    rules: dict[ProgressMethod, list[float | None]] = {
        "own-date": [None if standings[row].own is None else days_until_due(standings[row]) for row in rows],
        "planned-pace": [standings[row].rest_at_planned_pace(history.at_start[row]) for row in rows],
    }
    for method, given in rules.items():
        estimated = np.array(given, np.float64)
        if (scored := finished & ~np.isnan(estimated)).any():
            yield score(method, actual[scored], estimated[scored])


def correlations_needed(backtest: Backtest) -> tuple[list[float], list[float]]:
    """How correlated the projects must be taken to be for each of a portfolio's past ranges to hold the true count.

    First come the counts of those that finish in a quarter, and then of those that have finished by its end.
    """
    history, rows, in_quarter, by_its_end = backtest.history, backtest.rows, [], []
    starts, finished, last_seen = history.day[rows] - backtest.lasted, history.finished[rows], history.last_seen[rows]
    before = np.zeros(len(rows))
    for quarter in range(1, QUARTERS_CHECKED + 1):
        end = backtest.days + quarter * QUARTER_DAYS
        by_end, done = backtest.chances_of_finishing(end - starts), finished & (last_seen <= end)
        just_done = done & (last_seen > end - QUARTER_DAYS)
        for day in np.unique(backtest.days[end <= history.last_seen.max()]):
            known = (backtest.days == day) & (finished | (last_seen >= end))
            in_quarter.append(Sum.of((by_end - before)[known]).correlation_to_hold(just_done[known].sum(), COVERAGE))
            by_its_end.append(Sum.of(by_end[known]).correlation_to_hold(done[known].sum(), COVERAGE))
        before = by_end
    return in_quarter, by_its_end
