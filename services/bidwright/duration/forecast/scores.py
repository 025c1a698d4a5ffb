"""Forecasts against what happened."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date
from math import inf

import numpy as np

from bidwright.duration.intake.follow_up import Floats, FollowUp
from bidwright.schemas.duration import DurationOutcome
from bidwright.schemas.duration_card import Scores

WEEK = 7
# The least chance that any week is taken to have had, so that one wrong date cannot decide a comparison.
LEAST_CHANCE = 1e-5

Survival = Callable[[Floats], Floats]
"""From a number of days for each project, to the chance that a forecast gives it of being unfinished by then."""


def score(
    actual: Floats, estimate: Floats, bounds: tuple[Floats, Floats] | None = None, weights: Floats | None = None
) -> Scores:
    """Score the estimates of finished projects. All durations are logarithms of days."""
    misses, weights = estimate - actual, np.ones(len(actual)) if weights is None else weights

    def percent(shares: np.ndarray) -> float:
        return round(100 * float(np.average(shares, weights=weights)), 1)

    return Scores(
        projects=len(actual),
        error=round(float(np.average(np.abs(misses), weights=weights)), 4),
        mape_pct=percent(np.abs(np.expm1(misses))),
        bias_pct=round(100 * float(np.expm1(weighted_quantiles(misses, weights, [0.5])[0])), 1),
        coverage_pct=percent((bounds[0] <= actual) & (actual <= bounds[1])) if bounds else None,
    )


def weighted_quantiles(values: Floats, weights: Floats, shares: Sequence[float]) -> Floats:
    order = values.argsort()
    middles = (weights[order].cumsum() - weights[order] / 2) / weights.sum()
    return np.interp(shares, middles, values[order])


def log_scores(survival: Survival, seen: FollowUp) -> Floats:
    """For each project, minus the log of the chance that a forecast gave to what happened. Lower is better.

    What happened is a finish in a certain week, or that the project is still running. The chance is taken given that
    the project lasted beyond its `entry`, and finished by its `limit`. The score is proper: no forecast does better on
    average than the true distribution. It is NaN for a project of which nothing was seen.
    """
    weeks_before = np.maximum(np.ceil((seen.lasted - seen.entry) / WEEK) - 1, 0)
    week_began, limit = seen.entry + WEEK * weeks_before, np.where(seen.running, inf, seen.limit)
    in_its_week = survival(week_began) - survival(np.minimum(week_began + WEEK, limit))
    happened = np.where(seen.running, survival(seen.lasted), in_its_week)
    possible = survival(seen.entry) - np.where(limit < inf, survival(limit), 0)
    chances = np.divide(happened, possible, out=np.zeros(len(seen)), where=possible > 0)
    return np.where(seen.running & (seen.lasted <= seen.entry), np.nan, -np.log(chances.clip(LEAST_CHANCE, 1)))


def news_since(projects: Sequence[DurationOutcome], known_on: date | None, finished_since: date | None) -> FollowUp:
    """How each project was followed after the day `known_on`, so that a score counts only what is new since then.

    A project that was running on that day enters then. One that had already finished is scored as one that was certain
    to finish by that day, since that is why it could be recorded late.
    """
    seen = FollowUp.of(projects)
    seen = seen.since(finished_since) if finished_since else seen
    if known_on is None or not (seen.last_seen > known_on.toordinal()).any():
        return seen if seen.lacks_running else replace(seen, limit=np.full(len(seen), inf))
    is_later = seen.running | (seen.last_seen > known_on.toordinal())
    later = FollowUp.of([each for each, kept in zip(projects, is_later, strict=True) if kept])
    later = later.since(max(filter(None, [date.fromordinal(known_on.toordinal() + 1), finished_since])))
    entry, limit = seen.entry.copy(), np.nan_to_num(known_on.toordinal() - seen.start, nan=inf)
    entry[is_later], limit[is_later] = later.entry, later.limit if later.lacks_running else inf
    return replace(seen, entry=entry, limit=limit)
