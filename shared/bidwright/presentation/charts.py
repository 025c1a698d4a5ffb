"""Charts, in the units of their data. Only the HTML renderer turns those into positions."""

import math
from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise
from typing import Literal, NamedTuple, Self

Colour = Literal["main", "soft", "faint", "muted", "gold", "warm"]
Point = tuple[float, float]


class Scale(NamedTuple):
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
        """Where a value lies on the scale, in percent, so that a chart fits any width and its text keeps its size."""
        return min(max(round(100 * (value - self.low) / (self.high - self.low), 2), 0), 100)


PERCENT = Scale(0, 100, 25)


class Span(NamedTuple):
    """A bar, a thinner `band` for an interval, or the `upper` or `lower` bar of a pair."""

    start: float
    end: float
    colour: Colour = "main"
    shape: Literal["bar", "band", "upper", "lower"] = "bar"


class Dot(NamedTuple):
    value: float
    colour: Colour = "main"


class Threshold(NamedTuple):
    """A dashed line across a row."""

    value: float


class Row(NamedTuple):
    label: str
    figure: str
    marks: Sequence[Span | Dot | Threshold]
    note: str = ""
    figure_note: str = ""
    scale: Scale | None = None  # its own, where the rows of a chart are in different units

    @property
    def extent(self) -> list[float]:
        ends = ((mark.start, mark.end) if isinstance(mark, Span) else (mark.value,) for mark in self.marks)
        return [value for each in ends for value in each]


class Chart(NamedTuple):
    """A table with one drawn cell in each row. Names then wrap, and a screen reader gets every figure."""

    caption: str
    unit: str
    rows: Sequence[Row]
    scale: Scale | None = None  # by default, one that takes in every mark
    legend: dict[Colour, str] | None = None


class Area(NamedTuple):
    corners: Sequence[Point]


class Line(NamedTuple):
    points: Sequence[Point]
    colour: Colour = "main"
    dashed: bool = False


class Marker(NamedTuple):
    """A dot, which may hold a character or two."""

    point: Point
    colour: Colour = "main"
    label: str = ""


class Axis(NamedTuple):
    label: str
    scale: Scale


class Plot(NamedTuple):
    """A picture on two axes. Only a page draws it, so the figures that matter stand in a block beside it."""

    caption: str
    x: Axis
    y: Axis
    shapes: Sequence[Area | Line | Marker]
    legend: dict[Colour, str] | None = None
    height: int = 220  # pixels


def stack(parts: Sequence[float], colours: Iterable[Colour]) -> list[Span]:
    """A stacked bar: gains run right from zero, and losses left."""
    gains = pairwise(accumulate((max(part, 0) for part in parts), initial=0.0))
    losses = pairwise(accumulate((min(part, 0) for part in parts), initial=0.0))
    pieces = zip(parts, gains, losses, colours, strict=True)
    return [Span(*(loss if part < 0 else gain), colour) for part, gain, loss, colour in pieces]
