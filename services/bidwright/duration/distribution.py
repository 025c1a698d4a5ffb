"""The one distribution behind every figure of an estimate: a skewed log-logistic.

    ln days = location + scale · bend(z),   bend(z) = z + skew · (√(1 + z²) - 1),   z standard logistic

Its median is exp(location) whatever the skew, and both its CDF and its quantiles have a closed form.
"""

from functools import lru_cache
from math import exp, inf, log, tanh
from typing import TypeVar

from bidwright.schemas.duration import BAND_EDGES_DAYS

LOG_EDGES = tuple(map(log, BAND_EDGES_DAYS))
# Beyond this the logistic tail is exponential, so a farther band has the same shape as one that lies here.
FAR_TAIL = 15.0
PARTS = 1_000_000

Number = TypeVar("Number")


def bend(z: float, skew: float) -> float:
    return float(z + skew * ((1 + z * z) ** 0.5 - 1))


def unbend(bent: Number, skew: Number) -> Number:
    """The inverse of `bend`, for floats or tensors."""
    moved, room = bent + skew, 1 - skew * skew  # type: ignore[operator]
    return (moved - skew * (moved * moved + room) ** 0.5) / room  # type: ignore[no-any-return]


def logit(chance: float) -> float:
    return log(chance / (1 - chance))


def _logistic(z: float) -> float:
    return 0.5 + 0.5 * tanh(z / 2)


@lru_cache(256)
def _standard_quantile(chance: float, skew: float) -> float:
    """A batch asks for the same few, project after project."""
    return bend(logit(chance), skew)


class Distribution:
    __slots__ = ("location", "scale", "skew")

    def __init__(self, location: float, scale: float, skew: float) -> None:
        self.location, self.scale, self.skew = location, scale, skew

    def days_at(self, chance: float) -> float:
        """The quantile."""
        return exp(self.location + self.scale * self._bent_at(chance))

    def chance_within(self, days: float) -> float:
        return self._parts_within(log(days)) / PARTS

    def band_chances(self) -> list[float]:
        a, b, c, d = map(self._parts_within, LOG_EDGES)
        return [a / PARTS, (b - a) / PARTS, (c - b) / PARTS, (d - c) / PARTS, (PARTS - d) / PARTS]

    def _parts_within(self, log_days: float) -> int:
        """Whole parts, so that the bands' chances are short decimals that add up to one."""
        return round(PARTS * self._chance_of(unbend((log_days - self.location) / self.scale, self.skew)))

    def _bent_at(self, chance: float) -> float:
        return _standard_quantile(chance, self.skew)

    _chance_of = staticmethod(_logistic)


class BandDistribution(Distribution):
    """The distribution, given that the project lies in one band."""

    __slots__ = ("_below", "_inside", "_shift")

    def __init__(self, whole: Distribution, band: int) -> None:
        super().__init__(whole.location, whole.scale, whole.skew)
        edges = (unbend((edge - self.location) / self.scale, self.skew) for edge in LOG_EDGES)
        low, high = (-inf, *edges, inf)[band - 1 : band + 1]
        self._shift = max(low - FAR_TAIL, 0) + min(high + FAR_TAIL, 0)
        self._below = _logistic(low - self._shift)
        self._inside = _logistic(high - self._shift) - self._below

    def _bent_at(self, chance: float) -> float:
        return bend(logit(self._below + chance * self._inside) + self._shift, self.skew)

    def _chance_of(self, z: float) -> float:
        return min(max((_logistic(z - self._shift) - self._below) / self._inside, 0), 1)
