"""How firm a tally is: the same count, over many variants of the tender at once."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from bidwright.contractor_bfpm.arrays import Flags, Floats
from bidwright.contractor_bfpm.tallies.arithmetic import FAST
from bidwright.contractor_bfpm.tallies.count import Count, Entries
from bidwright.contractor_bfpm.tallies.methods import METHODS
from bidwright.contractor_bfpm.tallies.points import PointSheets
from bidwright.contractor_bfpm.tender import firmness
from bidwright.contractor_bfpm.tender.award import limit_bars, reranking
from bidwright.contractor_bfpm.tender.case import Case
from bidwright.contractor_bfpm.tender.checks import UNIT_MISTAKE
from bidwright.presentation.figures import in_full
from bidwright.schemas.contractors import Award, Robustness
from bidwright.schemas.contractors.firmness import Reranking, Verdict, WinningPrice

_OWN_SHEETS = "This is by the members' own sheets, and the consensus binds."
_MOST_HALVINGS = 64  # enough for the highest price


@dataclass
class Variants:
    case: Case
    sheets: PointSheets

    @cached_property
    def entries(self) -> Entries:
        return Entries.of(self.case, self.sheets.binding, FAST)

    @cached_property
    def own_entries(self) -> Entries:
        return replace(self.entries, grid=self.sheets.own.in_floats())

    @cached_property
    def without_member(self) -> list[Reranking]:
        members = [member.id for member in self.case.scorers]
        if len(members) < 2:
            return []
        recounts = self._rerankings(members, Count(self.own_entries, 1 - np.eye(len(members), dtype=np.intp)))
        for recount in recounts if self.case.has_agreed_scores else ():
            recount.note = f"{recount.note or ''} {_OWN_SHEETS}".lstrip()
        return recounts

    @cached_property
    def without_bidder(self) -> list[Reranking]:
        removed = np.eye(len(self.case.bids), dtype=bool)
        return self._rerankings(self.case.bidders, Count(self.entries, removed=removed))

    def robustness(self, award: Award) -> Robustness:
        leaders = award.drew_lots or award.tied or ([award.winner] if award.winner else [])
        resamples = firmness.MOST_RESAMPLES if len(self.sheets.own) > 1 else 0
        shares = firmness.first_place_shares(self.case.bidders, self._resampled(resamples)) if resamples else {}
        verdict, statement = self._verdict(leaders, shares, resamples)
        return Robustness(
            verdict=verdict,
            statement=statement,
            resamples=resamples,
            first_place=shares,
            without_member=self.without_member,
            without_bidder=self.without_bidder,
            weight_change=None,
            winning_prices=[each for each in self._winning_prices() if each.bidder != award.winner],
            rating_steps=[],
        )

    def _verdict(self, leaders: list[str], shares: dict[str, float], resamples: int) -> tuple[Verdict, str]:
        if resamples or len(leaders) != 1:
            verdict, statement = firmness.verdict(self.case, leaders, shares, resamples)
            return verdict, f"{statement} {_OWN_SHEETS}" if resamples and self.case.has_agreed_scores else statement
        if not self.case.has_points:
            return "clear", "Clear: the result rests on the offers alone, and on nobody's judgement."
        lack = self.case.sheets.statement if self.case.sheets else "The tender has no member's own points."
        return "too-few-sheets", f"Too few sheets to tell how firm that is. {lack}"

    def _resampled(self, resamples: int) -> Flags:
        """[resample, bid]: who comes first when the members are drawn with replacement."""
        members, bids, items = self.sheets.own.units.shape
        random, first = firmness.seeded(self.case), []
        for batch in firmness.batches(resamples, bids * (members + items)):
            drawn = firmness.committees(random, len(batch), members)
            seats = (drawn[..., None] == np.arange(members)).sum(axis=1)
            first.append(np.broadcast_to(Count(self.own_entries, seats).first, (len(batch), bids)))
        return np.concatenate(first)

    def _rerankings(self, names: list[str], count: Count) -> list[Reranking]:
        shape = len(names), len(self.case.bids)
        rows = zip(
            names, *(np.broadcast_to(each, shape).tolist() for each in (count.places, count.barred)), strict=True
        )
        return [reranking(name, self.case.bidders, places, barred) for name, places, barred in rows]

    def _winning_prices(self) -> Iterator[WinningPrice]:
        """By bisection over whole steps of price, for all bids at once: in variant i, only bid i asks another price."""
        entries, tender, bids = self.entries, self.case.tender, self.case.bids
        own = np.eye(len(bids), dtype=bool)
        too_slow = np.array(["time" in limit_bars(tender, bid) for bid in bids])
        steps = 10.0 ** np.array([firmness.price_places(price) for price in entries.prices])

        def asking(units: Floats) -> Count:
            prices = np.where(own, units / steps, entries.prices)
            return Count(replace(entries, prices=prices, over_limit=np.where(own, too_slow, entries.over_limit)))

        def wins(count: Count) -> Flags:
            alone: Flags = count.first.diagonal() & (count.first.sum(axis=1) == 1)
            return alone

        high = np.floor(np.round(np.minimum(entries.prices, tender.max_price or np.inf) * steps, 6))
        floor = np.minimum(np.ceil((tender.budget or entries.prices.min()) * steps / UNIT_MISTAKE), high)
        cheapest = asking(floor)
        possible, barred = wins(cheapest), cheapest.barred.diagonal()
        low = np.where(wins(asking(high)) | ~possible, high, floor)
        for _ in range(_MOST_HALVINGS):
            if (high - low).max() <= 1:
                break
            middle = (low + high) // 2
            won = wins(asking(middle))
            low, high = np.where(won, middle, low), np.where(won, high, middle)

        for row, bid in enumerate(bids):
            if possible[row]:
                yield WinningPrice(bidder=bid.bidder, price=float(low[row] / steps[row]))
                continue
            note = f"No price down to {in_full(float(floor[row] / steps[row]))} would close the gap."
            if not METHODS[self.case.tally_method].counts_price(self.case.tally_rules):
                note = "The rules compute nothing from its price."
            yield WinningPrice(
                bidder=bid.bidder, price=None, note="It is barred whatever its price." if barred[row] else note
            )
