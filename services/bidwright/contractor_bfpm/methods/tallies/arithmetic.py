"""The numbers in which a tally is counted: exact fractions or floats, and the point sheets as arrays of either."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from itertools import pairwise
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from bidwright.contractor_bfpm.arrays import Flags, Floats
from bidwright.contractor_bfpm.tender.case import Case, ItemPanel

Numbers = NDArray[Any]


def exact(number: float) -> Fraction:
    """The number as it was typed: up to 15 digits survive a float."""
    return Fraction(Decimal(repr(number)))


@dataclass(frozen=True)
class Arithmetic:
    """Compares, rounds and ranks one kind of number. Arrays of either kind take the same operators."""

    number: Callable[[float], Any]
    slack: float  # numbers that differ by less than this share are equal

    def array(self, numbers: Iterable[float]) -> Numbers:
        return np.array([self.number(each) for each in numbers])

    def as_whole(self, *arrays: Numbers) -> tuple[list[Numbers], int]:
        """Fractions over their common denominator: whole numbers sort far faster. Floats stay as they are."""
        if self.slack:
            return list(arrays), 1
        common = math.lcm(*(each.denominator for array in arrays for each in array))
        whole = [[each.numerator * (common // each.denominator) for each in array] for array in arrays]
        return [np.array(numbers, object) for numbers in whole], common

    def below(self, numbers: Numbers, limit: Any) -> Flags:
        result: Flags = numbers < (limit * (1 - self.slack * np.sign(limit)) - self.slack if self.slack else limit)
        return result

    def half_up(self, numbers: Numbers, places: int | None) -> Numbers:
        if places is None:
            return numbers
        steps = numbers * 10**places
        nudged = steps + self.slack * (abs(steps) + 1) if self.slack else steps
        result: Numbers = (2 * nudged + 1) // 2 * (self.number(1) / 10**places)
        return result

    def ranks(self, merit: Numbers, style: str = "1224") -> Floats:
        """Rank along the last axis, with 1 for the highest. `style` says what equals get, as `equal_ranks` does."""
        if style == "average":
            last: Floats = merit.shape[-1] + 1 - self.ranks(-merit)
            return (self.ranks(merit) + last) / 2
        order = np.argsort(merit, axis=-1)[..., ::-1]
        ordered = np.take_along_axis(merit, order, axis=-1)
        drops = np.ones(merit.shape, dtype=bool)
        drops[..., 1:] = self.below(ordered[..., 1:], ordered[..., :-1])
        places = np.arange(1, merit.shape[-1] + 1)
        in_order = drops.cumsum(axis=-1) if style == "1223" else np.maximum.accumulate(drops * places, axis=-1)
        ranks = np.empty(merit.shape)
        np.put_along_axis(ranks, order, in_order, axis=-1)
        return ranks


EXACT = Arithmetic(exact, 0)  # for the award: a tie is a tie, and nothing else is


def fast_for(prices: Sequence[float]) -> Arithmetic:
    """Quick arithmetic in floats, for advice only. It ignores rounding errors, but tells these prices apart."""
    least_gap = min([1, *(dearer - price for price, dearer in pairwise(sorted(set(prices))))])
    return Arithmetic(float, min(max(least_gap / max(prices) / 50, 5e-16), 1e-12))


@dataclass(frozen=True)
class Grid:
    """Points as whole numbers of the finest decimal that was typed, since those add up quickly and exactly."""

    units: Numbers  # [sheet, bid, item that members score], or totals without the last axis
    per_point: int

    @classmethod
    def of(cls, points: list[float], sheets: int, bids: int, items: int) -> Self:
        typed = {number: Decimal(repr(number)) for number in set(points)}
        places = max([0, *(-int(number.as_tuple().exponent) for number in typed.values())])
        whole = {number: int(decimal.scaleb(places)) for number, decimal in typed.items()}
        return cls(np.array([whole[number] for number in points], object).reshape(sheets, bids, items), 10**places)

    @classmethod
    def of_sheets(cls, case: Case, sheets: Sequence[Mapping[str, Mapping[str, float]]]) -> Self:
        """From checked sheets, each with its points or marks by bidder and item. A blank stands as 0."""
        items, names = case.tally_rules.judged, [item.id for item in case.tally_rules.judged]
        marks = [sheet[bidder].get(name, 0.0) for sheet in sheets for bidder in case.bidders for name in names]
        grid = cls.of(marks, len(sheets), len(case.bids), len(items))
        if not any(item.scale for item in items):
            return grid
        worth, common = EXACT.as_whole(np.array([exact(item.points) / exact(item.top_mark) for item in items]))
        return cls(grid.units * worth[0], grid.per_point * common)

    def filled(self, panels: Sequence[ItemPanel]) -> "Grid":
        """A copy in which a member who does not score an item gets its scorers' mean, so the mean stays the same."""
        common = math.lcm(*(len(panel.members) for panel in panels))
        units = self.units * common
        for items, members in panels:
            others = [row for row in range(len(self)) if row not in members]
            for item in items:
                units[others, :, item] = units[members, :, item].sum(axis=0) // len(members)
        return Grid(units, self.per_point * common)

    def __len__(self) -> int:
        return len(self.units)

    def in_floats(self) -> "Grid":
        return Grid((self.units / self.per_point).astype(np.float64), 1)
