"""What the firmness of every award method shares: drawing committees, and the verdict on what they would decide."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from bidwright.contractor_bfpm.arrays import Flags, Floats, Indices
from bidwright.contractor_bfpm.tender.case import Case
from bidwright.presentation.figures import share_down
from bidwright.schemas.contractors.firmness import Verdict
from bidwright.schemas.contractors.terms import CLEAR_SHARE

MOST_RESAMPLES = 2000
# It orders the draws, so it is part of the method.
_CELLS_AT_ONCE = 1_000_000
_PRICE_DIGITS = 6


def seeded(case: Case) -> np.random.PCG64:
    """NumPy keeps a bit generator's raw stream the same in every release, which it does not promise of its samplers."""
    return np.random.PCG64(int(case.identity.input_digest, 16))


def uniform(random: np.random.PCG64, *shape: int) -> Floats:
    """From the top 53 bits of each word, which is all that a float holds."""
    words: NDArray[np.uint64] = random.random_raw(shape)
    return (words >> 11).astype(np.float64) / 2**53


def committees(random: np.random.PCG64, count: int, members: int) -> Indices:
    """[committee, seat]: members drawn with replacement."""
    return (uniform(random, count, members) * members).astype(np.intp)


def batches(count: int, cells_each: int) -> Iterator[range]:
    size = max(1, _CELLS_AT_ONCE // cells_each)
    return (range(start, min(start + size, count)) for start in range(0, count, size))


def first_place_shares(bidders: list[str], first: Flags) -> dict[str, float]:
    """From [resample, bid], with ties split. The largest comes first."""
    shares = (first / np.maximum(first.sum(axis=1, keepdims=True), 1)).mean(axis=0).tolist()
    return dict(sorted(zip(bidders, shares, strict=True), key=lambda pair: -pair[1]))


def verdict(case: Case, leaders: list[str], shares: dict[str, float], resamples: int) -> tuple[Verdict, str]:
    if not leaders:
        return "no-eligible-bid", "No bid may win."
    if len(leaders) > 1:
        return "too-close-to-call", "Too close to call: first place is tied."
    if case.sheets and 2 * case.sheets.counted < case.sheets.listed and not case.as_first_released:
        return "too-few-sheets", f"Too few sheets to tell how firm that is. {case.sheets.statement}"
    winner = leaders[0]
    share = f"comes first in {share_down(shares[winner])} of {resamples:,} resamples"
    if shares[winner] >= CLEAR_SHARE:
        return "clear", f"Clear: {winner} {share}."
    rival = next((bidder for bidder, won in shares.items() if bidder != winner and won), None)
    rest = f"{rival} in {share_down(shares[rival])}" if rival else "misses a pass mark in the rest"
    return "too-close-to-call", f"Too close to call: {winner} leads, but {share}, and {rest}."


def price_places(price: float) -> int:
    """A price that would have won is given in whole units, or to six digits where that is finer."""
    return max(0, _PRICE_DIGITS - 1 - math.floor(math.log10(price)))
