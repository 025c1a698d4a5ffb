"""Tests track records on the agency's own past: did a firm's record on a day predict the jobs that it began next?"""

from itertools import pairwise
from math import inf

import numpy as np

from bidwright.duration.forecast.track_records.paces import Fit, Jobs
from bidwright.schemas.track_records import ENOUGH_JOBS, Backtest

# It stands on the days by which these shares of the jobs had begun, so that it suits a history of any length.
STANDS = (0.25, 0.4, 0.55, 0.7, 0.85)
# The years in which half of a firm's pace may fade. With the first, old jobs weigh as much as new ones.
HALF_LIVES = (inf, 8.0, 3.0)
LEAST_TESTED = 30
# In standard errors: the correlation that shows that records persist, and the gain for which old jobs weigh less.
CONVINCING, BETTER = 2.5, 0.5


def backtest(jobs: Jobs, fit: Fit) -> tuple[Backtest | None, Fit]:
    """The result for the half-life that predicts best, or None if too few jobs can be tested.

    It starts from `fit`, and returns the last fit that it made, from which the next is quick to find.
    """
    starts = jobs.start[~np.isnan(jobs.start) & (jobs.least_days == 0)]
    days = np.unique(np.quantile(starts, STANDS, method="lower")).tolist() if len(starts) else []
    periods = []
    for day, until in pairwise([*days, inf]):
        past = jobs.on(day)
        has_record = np.bincount(past.firm, minlength=len(fit.paces))[jobs.firm] >= ENOUGH_JOBS
        later = jobs.where((jobs.start >= day) & (jobs.start < until) & has_record & (jobs.firm > 0))
        if past.can_be_fitted and len(later.firm):
            fit = fit.refitted(past)
            # From -1 to 1, beside like jobs. A running job gets the mean of what it may yet come to.
            lateness = later.derivatives(later.traits @ fit.effects, fit.scale)[0] * fit.scale
            rows = np.array([lateness, *(each.means[later.firm] for each in fit.latest_paces(past, HALF_LIVES))])
            periods.append(rows - rows.mean(axis=1, keepdims=True))
    if (tested := sum(each.shape[1] for each in periods)) < LEAST_TESTED:
        return None, fit
    rows = np.hstack(periods)
    sizes = np.linalg.norm(rows, axis=1)
    correlations = rows[1:] @ rows[0] / (sizes[1:] * sizes[0]).clip(1e-9)
    standard_errors = correlations * np.sqrt(tested)
    best = int(standard_errors.argmax()) if standard_errors.max() > standard_errors[0] + BETTER else 0
    return Backtest(
        correlation=round(float(correlations[best]), 3),
        projects=tested,
        persists=bool(standard_errors[best] >= CONVINCING),
        half_life_years=HALF_LIVES[best] if best else None,
    ), fit
