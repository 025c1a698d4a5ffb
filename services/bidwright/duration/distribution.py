"""The one distribution behind every figure of an estimate: a skewed log-logistic.

    ln(days - origin) = location + scale · bend(z),   bend(z) = z + skew · (√(1 + z²) - 1),   z standard logistic

Its median is origin + exp(location) whatever the skew, and both its CDF and its quantiles have a closed form. The
origin is zero but for a forecast from a progress report.
"""

from functools import lru_cache
from math import exp, floor, inf, log, tanh
from typing import Any

from bidwright.schemas.duration import BAND_EDGES_DAYS

LOG_EDGES = tuple(map(log, BAND_EDGES_DAYS))
# Beyond this z the logistic tail is exponential, so a cut that lies farther out has the shape of one that lies here.
FAR_TAIL = 15.0
# Chances are whole millionths, so that those of the bands are short decimals that add up to one.
PARTS = 1_000_000


def bend(z: Any, skew: Any) -> Any:
    """For floats, arrays or tensors, as is `unbend`."""
    return z + skew * ((1.0 + z * z) ** 0.5 - 1.0)


def unbend(bent: Any, skew: Any) -> Any:
    moved, room = bent + skew, 1.0 - skew * skew
    return (moved - skew * (moved * moved + room) ** 0.5) / room


def logistic(z: float) -> float:
    """Through tanh, which cannot overflow."""
    return 0.5 + 0.5 * tanh(0.5 * z)


def logit(chance: float) -> float:
    return log(chance / (1 - chance))


@lru_cache(256)
def standard_quantile(chance: float, skew: float, shift: float = 0.0) -> float:
    """Nearly every request asks for the same three."""
    return float(bend(logit(chance) + shift, skew))


def log_quantile(location: Any, scale: Any, skew: float, chance: float) -> Any:
    return location + scale * standard_quantile(chance, skew)


class Distribution:
    """Of one project's duration, given that it lies between `least` and `most` days."""

    __slots__ = ("_below", "_inside", "_shift", "least", "location", "most", "origin", "scale", "skew")

    def __init__(
        self, location: float, scale: float, skew: float, least: float = 0.0, most: float = inf, origin: float = 0.0
    ) -> None:
        self.location, self.scale, self.skew = location, scale, skew
        self.least, self.most, self.origin = least, most, origin
        self._shift, self._below, self._inside = 0.0, 0.0, 1.0
        if least > origin or most < inf:
            low = unbend((log(least - origin) - location) / scale, skew) if least > origin else -inf
            high = unbend((log(most - origin) - location) / scale, skew) if most < inf else inf
            self._shift = max(low - FAR_TAIL, 0) + min(high + FAR_TAIL, 0)
            self._below = logistic(low - self._shift)
            self._inside = logistic(high - self._shift) - self._below

    def days_at(self, chance: float) -> float:
        """The quantile, to a tenth of a day."""
        whole = self._below + chance * self._inside
        days = self.origin + exp(self.location + self.scale * standard_quantile(whole, self.skew, self._shift))
        return floor(10.0 * days + 0.5) / 10

    def chance_within(self, days: float) -> float:
        return self._parts_within(days) / PARTS

    def band_chances(self) -> list[float]:
        within, edges = self._parts_within, BAND_EDGES_DAYS
        one, two, three, four = within(edges[0]), within(edges[1]), within(edges[2]), within(edges[3])
        return [one / PARTS, (two - one) / PARTS, (three - two) / PARTS, (four - three) / PARTS, (PARTS - four) / PARTS]

    def _parts_within(self, days: float) -> int:
        if self.least < days < self.most:
            z = unbend((log(days - self.origin) - self.location) / self.scale, self.skew)
            return floor((logistic(z - self._shift) - self._below) / self._inside * PARTS + 0.5)
        return 0 if days <= self.least else PARTS
