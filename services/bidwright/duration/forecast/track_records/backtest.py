"""Tests track records on the agency's own past: did a firm's record on a day predict the jobs that it began next?"""

from collections.abc import Iterator
from itertools import pairwise
from math import inf
from typing import NamedTuple

import numpy as np

from bidwright.duration.forecast.track_records.paces import Fit, Jobs
from bidwright.duration.forecast.track_records.traits import Floats, Places

# It stands on the days by which these shares of the jobs had begun, so that it suits a history of any length.
STANDS = (0.25, 0.4, 0.55, 0.7, 0.85)
# The years in which half of a firm's pace may fade. With the first, old jobs weigh as much as new ones.
HALF_LIVES = (inf, 8.0, 3.0)
LEAST_FINISHED, LEAST_EARLIER, LEAST_TESTED = 20, 3, 30
# In standard errors: the correlation that shows that records persist, and the gain for which old jobs weigh less.
CONVINCING, BETTER = 2.5, 0.5


class Trial(NamedTuple):
    correlation: float
    projects: int
    half_life: float

    @property
    def standard_errors(self) -> float:
        return float(self.correlation * np.sqrt(self.projects))


def can_fit(jobs: Jobs) -> bool:
    return int((~jobs.running).sum()) >= LEAST_FINISHED


def backtest(jobs: Jobs, families: Places, firms: int) -> tuple[Trial | None, Fit | None]:
    """The trial of the weighting that predicts best, unless too few jobs can be tested, and the last fit it made.

    Firm 0 stands for the jobs that name none, and is not tested.
    """
    fit, records, outcomes = None, [], []
    for past, later in _periods(jobs):
        fit = Fit.of(past, families, firms, fit)
        lateness = _lateness(later, fit)
        tested = (np.bincount(past.firm, minlength=firms)[later.firm] >= LEAST_EARLIER) & (later.firm > 0)
        if tested.any():
            paces = np.array([each.means[later.firm[tested]] for each in fit.today(past, HALF_LIVES)])
            records.append(paces - paces.mean(axis=1, keepdims=True))
            outcomes.append(lateness[tested] - lateness[tested].mean())
    if sum(map(len, outcomes)) < LEAST_TESTED:
        return None, fit
    outcome = np.concatenate(outcomes)
    equal, *fading = (
        Trial(_correlation(paces, outcome), len(outcome), half_life)
        for paces, half_life in zip(np.hstack(records), HALF_LIVES, strict=True)
    )
    best = max(fading)
    return best if best.standard_errors > equal.standard_errors + BETTER else equal, fit


def _periods(jobs: Jobs) -> Iterator[tuple[Jobs, Jobs]]:
    """For each day to stand on, the jobs as they stood then, and those that began between it and the next."""
    starts = jobs.start[~np.isnan(jobs.start) & (jobs.least_days == 0)]
    days = np.unique(np.quantile(starts, STANDS, method="lower")).tolist() if len(starts) else []
    for day, until in pairwise([*days, inf]):
        if can_fit(past := jobs.on(day)):
            yield past, jobs.where((jobs.start >= day) & (jobs.start < until))


def _lateness(jobs: Jobs, fit: Fit) -> Floats:
    """How late each job is beside like ones, from -1 to 1. A running job gets the mean of what it may yet come to."""
    return jobs.evidence(fit.expected(jobs.traits), fit.scale)[0] * fit.scale


def _correlation(one: Floats, other: Floats) -> float:
    """Of two centred series, and 0 if either is constant."""
    size = np.linalg.norm(one) * np.linalg.norm(other)
    return float(one @ other / size) if size > 1e-9 else 0.0
