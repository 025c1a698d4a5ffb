"""The committees that might have sat instead: all of them or, where they are many, always the same sample."""

import math
from collections.abc import Iterator, Sequence
from itertools import combinations_with_replacement, product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bidwright.contractor_bfpm.arrays import Flags, Floats, Indices
from bidwright.contractor_bfpm.tender.case import Case

MOST_RESAMPLES = 2000
_CELLS_AT_ONCE = 1_000_000  # it orders the draws, so it is part of the method


class Resamples(NamedTuple):
    """Who comes first under each committee. There are no rows if there are too few sheets."""

    firsts: Flags  # [committee, bid]
    ways: list[int] | None = None  # in how many ways each can be drawn, if all are here. None for a sample


def other_committees(case: Case, panels: Sequence[int]) -> tuple[Indices, list[int] | None]:
    """Every committee that panels of these sizes can form from their own members, or a sample if too many.

    Gives a matrix of how many seats each member (a column) has on each committee (a row), and the number of draws that
    lead to each committee, which is None for a sample.
    """
    if math.prod(math.comb(2 * size - 1, size) for size in panels) > MOST_RESAMPLES:
        random = seeded(case)
        return np.hstack([_seats(committees(random, MOST_RESAMPLES, size)) for size in panels]), None
    choices = [_seats(np.array(list(combinations_with_replacement(range(size), size)))).tolist() for size in panels]
    seats = [[count for panel in committee for count in panel] for committee in product(*choices)]
    orders = math.prod(map(math.factorial, panels))
    return np.array(seats), [orders // math.prod(map(math.factorial, each)) for each in seats]


def _seats(drawn: Indices) -> Indices:
    """Count how many seats each member has, from the member who was drawn for each seat."""
    seats: Indices = (drawn[..., None] == np.arange(drawn.shape[-1])).sum(axis=1)
    return seats


def seeded(case: Case) -> np.random.PCG64:
    """A source of random bits, seeded with the tender's digest.

    NumPy keeps a bit generator's raw stream the same in every release, which it does not promise of its samplers.
    """
    return np.random.PCG64(int(case.identity.input_digest, 16))


def uniform(random: np.random.PCG64, *shape: int) -> Floats:
    """Random numbers from 0 to 1, from the top 53 bits of each word, which is all that a float holds."""
    words: NDArray[np.uint64] = random.random_raw(shape)
    return (words >> 11).astype(np.float64) / 2**53


def committees(random: np.random.PCG64, count: int, members: int) -> Indices:
    """[committee, seat]: members drawn with replacement."""
    return (uniform(random, count, members) * members).astype(np.intp)


def batches(count: int, cells_each: int) -> Iterator[range]:
    """Split `count` variants of a tender into runs that are small enough to work at once."""
    size = max(1, _CELLS_AT_ONCE // cells_each)
    return (range(start, min(start + size, count)) for start in range(0, count, size))
