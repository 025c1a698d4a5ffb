"""Counts and sums over projects that slip together.

Any two projects' events, such as finishing in one quarter, are taken to have the same correlation. A sum's variance
then lies between that of independent projects and that of projects which all go one way.
"""

from statistics import NormalDist
from typing import NamedTuple, Self

import numpy as np

from bidwright.duration.intake.follow_up import Floats
from bidwright.schemas.duration_card import Correlations
from bidwright.schemas.portfolio import Total

# For a model with no backtest of its own: about what backtests on the US military reports needed.
USUAL = Correlations(in_a_quarter=0.01, by_a_date=0.03)
LEAST_CORRELATION = 0.002


class Sum(NamedTuple):
    """A count or a sum over projects, with its variance if they are independent and if they all go one way."""

    mean: float
    variance_apart: float
    variance_together: float
    least: float
    most: float

    @classmethod
    def of(cls, chances: Floats, values: Floats | float = 1.0) -> Self:
        """The sum of the values of the projects to which an event happens."""
        deviations = values * np.sqrt(chances * (1 - chances))
        parts = [values * chances, deviations**2, deviations, values * (chances >= 1), values * (chances > 0)]
        mean, apart, spread, least, most = (float(np.sum(each)) for each in parts)
        return cls(mean, apart, spread**2, least, most)

    def total(self, correlation: float, coverage: float, places: int = 0) -> Total:
        """The expected sum and its range, which is that of a normal distribution, cut to what is possible."""
        variance = (1 - correlation) * self.variance_apart + correlation * self.variance_together
        reach = _deviations(coverage) * variance**0.5
        low, high = max(self.mean - reach, self.least), min(self.mean + reach, self.most)
        return Total(expected=round(self.mean, 2), low=round(low, places), high=round(high, places))

    def correlation_to_hold(self, outcome: float, coverage: float) -> float:
        """The least correlation at which the range would have taken in this outcome."""
        needed = (max(abs(outcome - self.mean) - 0.5, 0) / _deviations(coverage)) ** 2
        if needed <= self.variance_apart:
            return 0
        return min((needed - self.variance_apart) / max(self.variance_together - self.variance_apart, 1e-9), 1)


def _deviations(coverage: float) -> float:
    return NormalDist().inv_cdf((1 + coverage) / 2)
