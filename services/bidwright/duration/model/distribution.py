"""The one distribution behind every figure of an estimate: a skewed log-logistic.

    ln(days - origin) = location + scale · bend(z),   bend(z) = z + skew · (√(1 + z²) - 1),   z standard logistic

Its median is origin + exp(location) whatever the skew, and both its CDF and its quantiles have a closed form. The
origin is zero but for a forecast from a progress report. It describes a project that is seen through. The chance that
a project stalls instead stands beside it.
"""

from functools import lru_cache
from math import exp, floor, inf, log, tanh
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from bidwright.schemas.duration import BAND_EDGES_DAYS

LOG_EDGES = tuple(map(log, BAND_EDGES_DAYS))
# Beyond this z the logistic tail is exponential, so a cut that lies farther out has the shape of one that lies here.
FAR_TAIL = 15.0
# Chances are whole millionths, so that those of the bands are short decimals that add up to one.
PARTS = 1_000_000
# A smaller chance of stalling is not worth a reader's attention. Over the second, a project counts as stalled.
NOTABLE_STALL, STALLED = 0.01, 0.5

Outputs = NDArray[np.float64]
"""A row for each project: the location, the scale, the skew and the chance of stalling."""


def bend(z: Any, skew: Any) -> Any:
    """Skew a standard logistic value. It takes floats, arrays or tensors."""
    return z + skew * ((1.0 + z * z) ** 0.5 - 1.0)


def unbend(bent: Any, skew: Any) -> Any:
    """The inverse of `bend`."""
    moved, room = bent + skew, 1.0 - skew * skew
    return (moved - skew * (moved * moved + room) ** 0.5) / room


def logistic(z: float) -> float:
    """The logistic function, worked out through tanh so that it cannot overflow."""
    return 0.5 + 0.5 * tanh(0.5 * z)


def logit(chance: float) -> float:
    return log(chance / (1 - chance))


@lru_cache(256)
def standard_quantile(chance: float, skew: float, shift: float = 0.0) -> float:
    """A quantile of the skewed standard logistic. It is cached, since nearly every request asks for the same three."""
    return float(bend(logit(chance) + shift, skew))


def log_quantile(outputs: Outputs, chance: float, horizon: float = inf) -> NDArray[np.float64]:
    """The log of the days within which each project finishes with this chance, if it finishes within the horizon."""
    location, scale, skew = outputs.T[:3]
    log_odds: Any = logit(chance)
    if horizon < inf:
        log_chance = log(chance) - np.logaddexp(0, -_standard(outputs, horizon))
        log_odds = log_chance - np.log1p(-np.exp(log_chance))
    quantiles: NDArray[np.float64] = location + scale * bend(log_odds, skew)
    return quantiles


def survival(outputs: Outputs, days: NDArray[np.float64]) -> NDArray[np.float64]:
    """The chance that each project is still unfinished after so many days, stalled or not."""
    stall = outputs[:, 3]
    chances: NDArray[np.float64] = stall + (1 - stall) * np.exp(-np.logaddexp(0, _standard(outputs, days)))
    return chances


def parts_within(outputs: Outputs, days: NDArray[np.float64], horizon: float) -> NDArray[np.float64]:
    """The chance in `PARTS` that each project finishes within so many days, if it finishes within the horizon."""
    within, in_sight = (1 / (1 + np.exp(-_standard(outputs, each).clip(-700))) for each in (days, horizon))
    parts: NDArray[np.float64] = np.floor(np.minimum(within / in_sight, 1) * PARTS + 0.5)
    return parts


def _standard(outputs: Outputs, days: Any) -> Any:
    """The standard logistic value at which each project takes so many days."""
    location, scale, skew = outputs.T[:3]
    return unbend((np.log(np.clip(days, 1e-30, 1e30)) - location) / scale, skew)


class Distribution:
    """The distribution of one project's duration, given that it lies between `least` and `most` days."""

    __slots__ = ("_below", "_inside", "_shift", "least", "location", "most", "origin", "scale", "skew", "stall")

    def __init__(
        self,
        location: float,
        scale: float,
        skew: float,
        least: float = 0.0,
        most: float = inf,
        origin: float = 0.0,
        stall: float = 0.0,
    ) -> None:
        self.location, self.scale, self.skew = location, scale, skew
        self.least, self.most, self.origin = least, most, origin
        self._shift, self._below, self._inside, self.stall = 0.0, 0.0, 1.0, stall
        if least > origin or most < inf:
            low = unbend((log(least - origin) - location) / scale, skew) if least > origin else -inf
            high = unbend((log(most - origin) - location) / scale, skew) if most < inf else inf
            self._shift = max(low - FAR_TAIL, 0) + min(high + FAR_TAIL, 0)
            self._below = logistic(low - self._shift)
            self._inside = logistic(high - self._shift) - self._below

    @classmethod
    def after(cls, lasted: float, output: list[float], horizon: float) -> Self:
        """The distribution for a project that has `lasted` so many days.

        A finish more than `horizon` days later counts as a stall.
        """
        location, scale, skew, stall = output[:4]
        spread = cls(location, scale, skew, lasted, lasted + horizon)
        going_on = (1 - stall) * spread._outlasting(lasted)
        spread.stall = 1 - going_on / (stall + going_on) * spread.share_in_sight()
        return spread

    def share_in_sight(self) -> float:
        """Of the projects that outlast `least` days, the share that finish within `most` days."""
        return 1 - self._outlasting(self.most) / self._outlasting(self.least) if self.most < inf else 1.0

    def chance_of_finishing(self, days: float) -> float:
        """The chance of finishing within so many days, allowing for the chance of a stall."""
        return round((1 - self.stall) * self._parts_within(days)) / PARTS

    def _outlasting(self, days: float) -> float:
        if days <= self.origin:
            return 1.0
        z: float = unbend((log(days - self.origin) - self.location) / self.scale, self.skew)
        return 1 / (1 + exp(min(z, 700)))

    def days_at(self, chance: float) -> float:
        """The days within which it finishes with this chance, to a tenth of a day."""
        whole = self._below + chance * self._inside
        days = self.origin + exp(self.location + self.scale * standard_quantile(whole, self.skew, self._shift))
        return floor(10.0 * days + 0.5) / 10

    def chance_within(self, days: float) -> float:
        """The chance of finishing within so many days, for a project that does not stall."""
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
