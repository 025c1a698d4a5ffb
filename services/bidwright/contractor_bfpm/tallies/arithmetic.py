"""The two kinds of number in which a tally is counted. Arrays of either take the same operators."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bidwright.contractor_bfpm.arrays import Flags, Floats

Numbers = NDArray[Any]


def exact(number: float) -> Fraction:
    """The number as it was typed: up to 15 digits survive a float."""
    return Fraction(Decimal(repr(number)))


@dataclass(frozen=True)
class Arithmetic:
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
        """Along the last axis, with 1 for the highest. `style` says what equals get, as `equal_ranks` does."""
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
FAST = Arithmetic(float, 1e-12)  # for advice. The slack is far above rounding errors, and below any typed difference
