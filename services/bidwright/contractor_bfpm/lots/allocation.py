"""Shares out lots among bidders who may each win only so many. No tie is ever broken by chance or by order."""

import math
from collections import Counter
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bidwright.contractor_bfpm.arrays import Flags, Indices

_EQUAL_WITHIN = 1e-14  # of the sum of each lot's largest value: above rounding errors, and a cent in a trillion


class Offer(NamedTuple):
    """A bid that may win its lot."""

    bidder: str
    rank: int
    merit: float  # higher is better


class Share(NamedTuple):
    """Who can get a lot. A candidate of None means that the lot may go unawarded."""

    candidates: list[str | None]
    drawn: str | None = None  # the one among several who won the draw
    waits: bool = False  # on the draw for an earlier lot

    @property
    def winner(self) -> str | None:
        return self.drawn or (self.candidates[0] if len(self.candidates) == 1 and not self.waits else None)


def in_order(lots: Sequence[Sequence[Offer]], cap: int, draws: Sequence[Collection[str]]) -> list[Share]:
    """Give each lot in turn to its best bid that is under the cap. `draws` has who won a draw for each lot."""
    won, may_win, shares = Counter[str](), Counter[str | None](), []
    for offers, drawn in zip(lots, draws, strict=True):
        free = [offer for offer in offers if won[offer.bidder] < cap]
        # A bidder is not sure to be under the cap while a draw that it could win is still to be made.
        sure = [offer for offer in free if won[offer.bidder] + may_win[offer.bidder] < cap]
        last = min((offer.rank for offer in sure), default=math.inf)
        best = [offer for offer in free if offer.rank <= last]
        names: list[str | None] = [offer.bidder for offer in best]
        waits = any(offer not in sure for offer in best)
        share = Share(names, waits=True) if waits else _after_draw(names or [None], drawn)
        if share.winner:
            won[share.winner] += 1
        else:
            may_win.update(names)
        shares.append(share)
    return shares


def best_combination(lots: Sequence[Sequence[Offer]], cap: int, draws: Sequence[Collection[str]]) -> list[Share]:
    """Award as many lots as can be, with the best sum of merits. Lots that equal combinations give differently tie."""
    combinations, drawn_lots = _BestCombinations(lots, cap), {}
    for lot, offers in enumerate(lots):
        # Between bids of equal merit, the lot's own option for a tie has already said which is better.
        possible = combinations.candidates(lot)
        rivals = [offer for offer in offers if offer.bidder in possible]
        beaten = {one.bidder for one in rivals for two in rivals if one.merit == two.merit and one.rank > two.rank}
        share = _after_draw([name for name in possible if name not in beaten], draws[lot])
        combinations.restrict(lot, [share.drawn] if share.drawn else share.candidates)
        if share.drawn:
            drawn_lots[lot] = share
    return [drawn_lots.get(lot) or Share(combinations.candidates(lot)) for lot in range(len(lots))]


def _after_draw(candidates: list[str | None], drawn: Collection[str]) -> Share:
    """The share of a lot, with the winner of its draw if there are several candidates and just one won it."""
    winners = [name for name in candidates if name in drawn]
    return Share(candidates, winners[0] if len(winners) == 1 < len(candidates) else None)


class _BestCombinations:
    """Finds the best ways to share out the lots, by solving an assignment of lots to seats.

    A bidder has as many seats as the lots that it may win. If some lots must go unawarded, there are that many empty
    seats, marked None.
    """

    def __init__(self, lots: Sequence[Sequence[Offer]], cap: int) -> None:
        bids = Counter(offer.bidder for offers in lots for offer in offers)
        seats: list[str | None] = [bidder for bidder, count in bids.items() for _ in range(min(cap, count))]
        by_lot = [{offer.bidder: offer.merit for offer in offers} for offers in lots]
        merits = np.array([[own.get(seat or "", -math.inf) for seat in seats] for own in by_lot])
        possible = np.isfinite(merits)
        unawarded = len(lots) - int(possible[_assignment(possible)].sum())
        self.seats = np.array([*seats, *[None] * unawarded], object)
        self.merits = np.hstack([merits, np.zeros((len(lots), unawarded))])
        self.order = [[*own, None] for own in by_lot]
        slack = _EQUAL_WITHIN * sum(max(map(abs, own.values()), default=0) for own in by_lot)
        self.least = math.fsum(self.merits[_assignment(self.merits)]) - slack

    def candidates(self, lot: int) -> list[str | None]:
        """All who get the lot in some best combination: solve, forbid that winner, and repeat until the sum falls."""
        merits, found = self.merits.copy(), []
        while True:
            try:
                rows, seats = _assignment(merits)
            except ValueError:  # no combination is left
                break
            if math.fsum(merits[rows, seats]) < self.least:
                break
            found.append(self.seats[seats[lot]])
            merits[lot, self._seats_of(found)] = -math.inf
        return [name for name in self.order[lot] if name in found]

    def restrict(self, lot: int, names: Collection[str | None]) -> None:
        """Keep only the combinations that give the lot to one of these."""
        self.merits[lot, ~self._seats_of(names)] = -math.inf

    def _seats_of(self, names: Collection[str | None]) -> Flags:
        return np.array([seat in names for seat in self.seats], bool)


def _assignment(merits: NDArray[Any]) -> tuple[Indices, Indices]:
    """The rows and the columns of the cells with the highest sum, of which no two share a row or a column."""
    from scipy.optimize import linear_sum_assignment  # slow to import, and only this rule needs it

    rows, columns = linear_sum_assignment(merits, maximize=True)
    return rows, columns
