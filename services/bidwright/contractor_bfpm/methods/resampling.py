"""Draws committees that might have sat instead. The same tender always gets the same draws."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from bidwright.contractor_bfpm.arrays import Floats, Indices
from bidwright.contractor_bfpm.tender.case import Case

MOST_RESAMPLES = 2000
_CELLS_AT_ONCE = 1_000_000  # it orders the draws, so it is part of the method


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
