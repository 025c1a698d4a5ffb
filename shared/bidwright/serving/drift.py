"""Tests a model for drift, on the outcomes recorded since it was trained."""

import numpy as np
from numpy.typing import NDArray

from bidwright.operations.wording import say
from bidwright.schemas.records import TrackRecord

COVERAGE = 0.8
MIN_OUTCOMES = 10
FALSE_ALARMS = 0.01
# With thousands of outcomes any flaw is significant, so a share must also be off by this much.
MATERIAL = 0.1

Values = NDArray[np.float64]


def track_record(
    actual: Values, estimate: Values, low: Values, high: Values, *, resolution: float = 0.0, checks: int = 1
) -> TrackRecord:
    """Compare outcomes with their predicted medians and 80% intervals, and test for drift by exact binomial tests.

    An outcome within `resolution` of a value counts as equal to it. `checks` is how many such records are read
    together: they share one allowance of false alarms.
    """
    errors = actual - estimate
    above, below = int((errors > resolution).sum()), int((errors < -resolution).sum())
    outside = int(((actual < low - resolution) | (actual > high + resolution)).sum())
    count = len(actual)
    level = FALSE_ALARMS / (3 * checks)
    # A tie may have fallen on either side, so it counts against the alarm.
    signs = [
        (above, 0.5, "outcomes_drifted.above"),
        (below, 0.5, "outcomes_drifted.below"),
        (outside, 1 - COVERAGE, "outcomes_drifted.outside"),
    ]
    alarms = [
        say(key, seen=seen, count=count)
        for seen, share, key in signs
        if count >= MIN_OUTCOMES and seen / count > share + MATERIAL and binomial_tail(seen, count, share) < level
    ]
    return TrackRecord(
        projects=count,
        mean_error=float(np.abs(errors).mean()),
        bias=float(np.median(estimate - actual)),
        coverage=1 - outside / count,
        drift=" ".join(alarms) or None,
    )


def binomial_tail(seen: int, trials: int, share: float) -> float:
    """The chance of `seen` successes or more."""
    hits = np.arange(1, trials + 1)
    # Each chance is the one before it times this ratio. Logarithms keep thousands of trials from underflowing.
    ratios = (trials - hits + 1) / hits * share / (1 - share)
    log_chances = np.cumsum([trials * np.log1p(-share), *np.log(ratios)])
    return float(np.exp(log_chances[seen:]).sum())
