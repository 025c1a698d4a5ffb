"""The one distribution behind every figure of an estimate: a skewed log-logistic.

    ln days = location + scale · bend(z),   bend(z) = z + skew · (√(1 + z²) - 1),   z standard logistic

Its median is exp(location) whatever the skew, and both its CDF and its quantiles have a closed form.
"""

from collections.abc import Callable
from itertools import pairwise
from math import exp, inf, log, tanh
from typing import Any, TypeVar

import numpy as np

from bidwright.schemas.duration import BAND_EDGES_DAYS

LOG_EDGES = tuple(map(log, BAND_EDGES_DAYS))
# Beyond this the logistic tail is exponential, so a farther band has the same shape as one that lies here.
FAR_TAIL = 15.0
PARTS = 1_000_000

Number = TypeVar("Number")
Function = Callable[[Any], Any]


def bend(z: float, skew: float) -> float:
    return float(z + skew * ((1 + z * z) ** 0.5 - 1))


def unbend(bent: Number, skew: Number) -> Number:
    """The inverse of `bend`, for floats or tensors."""
    moved, room = bent + skew, 1 - skew * skew  # type: ignore[operator]
    return (moved - skew * (moved * moved + room) ** 0.5) / room  # type: ignore[no-any-return]


def logit(chance: float) -> float:
    return log(chance / (1 - chance))


class Distribution:
    """Of one project. Its formulas also run on arrays, in `Distributions`."""

    __slots__ = ("location", "scale", "skew")
    _exp: Function = staticmethod(exp)
    _tanh: Function = staticmethod(tanh)
    _round: Function = staticmethod(round)

    def __init__(self, location: Any, scale: Any, skew: float) -> None:
        self.location, self.scale, self.skew = location, scale, skew

    def days_at(self, chance: float) -> Any:
        """The quantile."""
        return self._exp(self.location + self.scale * bend(self._z_at(chance), self.skew))

    def central(self, coverage: float) -> list[Any]:
        """The median and the ends of the interval, to a tenth of a day."""
        tail = (1 - coverage) / 2
        return [self._round(10 * self.days_at(chance)) / 10 for chance in (0.5, tail, 1 - tail)]

    def chance_within(self, days: float) -> Any:
        return self._parts_within(log(days)) / PARTS

    def band_chances(self) -> list[Any]:
        parts = (0, *map(self._parts_within, LOG_EDGES), PARTS)
        return [(upper - lower) / PARTS for lower, upper in pairwise(parts)]

    def _parts_within(self, log_days: float) -> Any:
        """Whole parts, so that the bands' chances are short decimals that add up to one."""
        return self._round(PARTS * self._chance_of(self._z(log_days)))

    def _z(self, log_days: float) -> Any:
        return unbend((log_days - self.location) / self.scale, self.skew)

    def _logistic(self, z: Any) -> Any:
        return 0.5 + 0.5 * self._tanh(z / 2)

    _z_at = staticmethod(logit)
    _chance_of = _logistic


class Distributions(Distribution):
    """Of many projects at once. For a few, NumPy's fixed costs outweigh its speed."""

    _exp, _tanh, _round = np.exp, np.tanh, np.rint


class BandDistribution(Distribution):
    """The distribution, given that the project lies in one band."""

    __slots__ = ("_below", "_inside", "_shift")

    def __init__(self, whole: Distribution, band: int) -> None:
        super().__init__(whole.location, whole.scale, whole.skew)
        low, high = (-inf, *map(self._z, LOG_EDGES), inf)[band - 1 : band + 1]
        self._shift = max(low - FAR_TAIL, 0) + min(high + FAR_TAIL, 0)
        self._below = self._logistic(low - self._shift)
        self._inside = self._logistic(high - self._shift) - self._below

    def _z_at(self, chance: float) -> float:
        return logit(self._below + chance * self._inside) + self._shift

    def _chance_of(self, z: Any) -> Any:
        return min(max((self._logistic(z - self._shift) - self._below) / self._inside, 0), 1)
