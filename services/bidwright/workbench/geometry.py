"""Where a chart's marks go. Positions are percentages, so a chart fits any width while its text keeps its size."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Self

from bidwright.schemas.base import DAYS_PER_MONTH
from bidwright.schemas.duration import CurvePoint

Point = tuple[float, float]


@dataclass(frozen=True)
class Scale:
    low: float
    high: float
    step: float = 1

    @classmethod
    def over(cls, values: Iterable[float], steps: int = 4) -> Self:
        """The scale with round ticks that takes in all the values."""
        known = list(values) or [0]
        low, high = min(known), max(known)
        if high - low < 1e-6:
            high = low + 1
        power = 10 ** math.floor(math.log10((high - low) / steps))
        step = next(power * each for each in (1, 2, 5, 10) if power * each * (steps + 1) >= high - low)
        return cls(math.floor(low / step) * step, math.ceil(high / step) * step, step)

    @property
    def ticks(self) -> list[float]:
        return [self.low + index * self.step for index in range(round((self.high - self.low) / self.step) + 1)]

    def at(self, value: float) -> float:
        return min(max(self.beyond(value), 0), 100)

    def beyond(self, value: float) -> float:
        """The position even of a value that is off the scale."""
        return round(100 * (value - self.low) / (self.high - self.low), 2)


def stack(parts: Sequence[float]) -> list[Point]:
    """The span of each part of a stacked bar: gains run right from zero, and losses left."""
    gains = pairwise(accumulate((max(part, 0) for part in parts), initial=0.0))
    losses = pairwise(accumulate((min(part, 0) for part in parts), initial=0.0))
    return [loss if part < 0 else gain for part, gain, loss in zip(parts, gains, losses, strict=True)]


def rows_by_rank(ranks: Sequence[float]) -> list[int]:
    """A row of its own for each bid, so that tied bids do not hide each other."""
    order = sorted(range(len(ranks)), key=ranks.__getitem__)
    return [order.index(index) for index in range(len(ranks))]


def density(curve: Sequence[CurvePoint], scale: Scale) -> list[Point]:
    """The outline of a distribution in months, from the slope of its cumulative curve. The peak is at y = 0."""
    slopes = []
    for index, point in enumerate(curve):
        before, after = curve[max(index - 1, 0)], curve[min(index + 1, len(curve) - 1)]
        slopes.append((point.days, (after.probability - before.probability) / max(after.days - before.days, 1e-9)))
    peak = max(slope for _, slope in slopes)
    return [(scale.beyond(days / DAYS_PER_MONTH), 100 - 100 * slope / peak) for days, slope in slopes]


def area(outline: Sequence[Point], left: float = 0, right: float = 100) -> str:
    """The polygon under an outline, between two positions."""
    left, right = max(left, outline[0][0]), min(right, outline[-1][0])
    inside = [point for point in outline if left < point[0] < right]
    corners = [(left, 100), (left, _height(outline, left)), *inside, (right, _height(outline, right)), (right, 100)]
    return " ".join(f"{x:g},{y:.2f}" for x, y in corners)


def _height(outline: Sequence[Point], x: float) -> float:
    spans = ((a, b) for a, b in pairwise(outline) if a[0] <= x <= b[0] and a[0] < b[0])
    return next((a[1] + (b[1] - a[1]) * (x - a[0]) / (b[0] - a[0]) for a, b in spans), 100)
