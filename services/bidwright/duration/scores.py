"""Estimates against actual durations. Every array holds logarithms of days."""

import numpy as np
from numpy.typing import NDArray

from bidwright.duration.distribution import log_quantile
from bidwright.schemas.duration_card import Scores

Logs = NDArray[np.float64]


def interval(location: Logs, scale: Logs, skew: float) -> tuple[Logs, Logs]:
    """The 80% interval."""
    return log_quantile(location, scale, skew, 0.1), log_quantile(location, scale, skew, 0.9)


def score(actual: Logs, estimate: Logs, bounds: tuple[Logs, Logs] | None = None) -> Scores:
    misses = estimate - actual
    return Scores(
        projects=len(actual),
        error=round(float(np.abs(misses).mean()), 4),
        mape_pct=_percent(np.abs(np.expm1(misses)).mean()),
        bias_pct=_percent(np.expm1(np.median(misses))),
        coverage_pct=_percent(((bounds[0] <= actual) & (actual <= bounds[1])).mean()) if bounds else None,
    )


def _percent(share: np.float64) -> float:
    return round(100 * float(share), 1)
