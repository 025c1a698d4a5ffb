"""BFPM, MCDM, MCPM and the lowest bid that passes on its ratings, behind the interface of an award method."""

import math
from collections.abc import Iterable, Iterator
from functools import cached_property

import numpy as np

from bidwright.contractor_bfpm.arrays import Codes, Flags, Floats
from bidwright.contractor_bfpm.methods.bfpm.curves import prospect, reliance
from bidwright.contractor_bfpm.methods.bfpm.findings import rating_findings
from bidwright.contractor_bfpm.methods.bfpm.panel import COST, Panel, Sheets, Valuation, moved
from bidwright.contractor_bfpm.methods.bfpm.preferences import TERM_SUCCESS
from bidwright.contractor_bfpm.methods.interface import Bars, Method, PriceSearch, mark_bar, reranking
from bidwright.contractor_bfpm.methods.resampling import MOST_RESAMPLES, Resamples, batches, committees, seeded, uniform
from bidwright.contractor_bfpm.tender.case import Case
from bidwright.contractor_bfpm.tender.rules import UNIT_MISTAKE
from bidwright.contractor_bfpm.wording import say
from bidwright.schemas.contractors import Award, AwardMethod, TenderFinding
from bidwright.schemas.contractors.award import MemberResult, RatingStep, Reranking, WeightChange
from bidwright.schemas.contractors.terms import CRITERIA, LOWEST_WINS, METHOD_NAMES, TERM_NAMES, VOTE_NAMES

TOLERANCE = 1e-6  # values that differ by less are equal
_MARGIN = 2 * TOLERANCE  # a lead that is no tie
_RUNGS = 64  # prices tried before the bisection, where a lower price is not always better
_WEIGHT_UNITS = 100_000  # weights are given to five places
_TOP_CODES = len(TERM_NAMES), len(TERM_NAMES), len(VOTE_NAMES)  # of importance, ratings and votes
STATED_CHANCE_SPREAD = 0.02  # how far a resample moves a stated chance, either way
# In cells, not seconds, so that the same tender gets the same resamples on every machine.
WORK_BUDGET = 500_000_000


class Ranking(Method):
    """The bids' values and places under each method that goes by ratings. `bars` are those on offers and points."""

    sheets = "ratings"

    def __init__(self, case: Case, bars: list[Bars]) -> None:
        self.case, self.binds, self.bars = case, not case.tally_binds, [dict(each) for each in bars]
        self._admitted: Flags = np.array([not each for each in bars])  # barred at most by a value, which could rise
        self.name = case.tender.award_method if self.binds and not case.tender.prices_sealed else "bfpm"
        self.panel = panel = Panel(case)
        self.valued = valued = panel.value(panel.opinion)
        self.prior = panel.weighting.prior(valued.success)
        self.values_by: dict[AwardMethod, Floats] = {"bfpm": valued.value}
        if all(bid.price for bid in case.bids):
            self.values_by["lowest_bid"] = np.array([bid.price for bid in case.bids])
        self.values_by["mcdm"] = panel.overall(valued.utility)
        self.values_by["mcpm"] = panel.overall(prospect(valued.utility, self.prior))

        # The lowest bid ranks by price, and has its pass mark on BFPM's value. The others have one scale for both.
        self.prices = self.values_by["lowest_bid"] if self.name == "lowest_bid" else None
        self.scale: AwardMethod = "bfpm" if self.name == "lowest_bid" else self.name
        self.pass_mark = case.pass_mark if self.binds and case.pass_mark is not None else -math.inf
        for row, value in enumerate(self.values_by[self.scale].tolist()):
            if value < self.pass_mark - TOLERANCE:
                self.bars[row]["value"] = mark_bar(f"{METHOD_NAMES[self.scale]} value", value, self.pass_mark)

        barred = np.array([bool(each) for each in self.bars])
        self.places_by = {
            name: _ranks(-values if name in LOWEST_WINS else values, barred) for name, values in self.values_by.items()
        }
        self.values, self.places = self.values_by[self.name].tolist(), self.places_by[self.name]

    def members(self) -> list[MemberResult]:
        panel = self.panel
        alone = panel.pool(panel.sheets.drawn(np.arange(len(panel.members))[:, None]))
        sheets = zip(panel.members, panel.value(alone.filled_from(panel.opinion)).value.tolist(), strict=True)
        return [MemberResult(id=member.id, values=self.case.by_bidder(own)) for member, own in sheets]

    def findings(self, award: Award) -> Iterable[TenderFinding]:
        return rating_findings(self.panel, self.valued, self.places_by, self.bars, award)

    def resamples(self) -> Resamples:
        """Members are drawn with replacement, then every term and stated chance is disturbed.

        A cell that none of the drawn members filled keeps the committee's mean.
        """
        panel, random, values = self.panel, seeded(self.case), []
        for batch in batches(resample_count(panel), _work(panel)):
            drawn = panel.sheets.drawn(committees(random, len(batch), len(panel.members)))
            sheets = Sheets(*(_shaken(random, codes, top) for codes, top in zip(drawn, _TOP_CODES, strict=True)))
            shifts = STATED_CHANCE_SPREAD * (2 * uniform(random, len(batch), *panel.success.shape) - 1)
            opinion, stated = panel.pool(sheets).filled_from(panel.opinion), np.clip(panel.success + shifts, 0, 1)
            values.append(panel.value(opinion, self.scale, stated).value)
        return Resamples(self._first(np.concatenate(values)))

    def without_each_member(self) -> Iterator[Reranking]:
        panel, others = self.panel, np.arange(len(self.panel.members) - 1)
        for batch in batches(len(panel.members), _work(panel)):
            opinions = panel.pool(panel.sheets.drawn(others + (others >= np.array(batch)[:, None])))
            for index, values in zip(batch, panel.value(opinions, self.scale).value, strict=True):
                name, barred = panel.members[index].id, ~self._eligible(values)
                if np.isnan(values).any():
                    yield reranking(self.case, name, note=say("only_rater"))
                else:
                    yield reranking(self.case, name, _ranks(self._merit(values), barred), barred.tolist())

    def without_each_bidder(self) -> Iterator[Reranking]:
        """No value changes: a bid depends on no other but the reference, which stays as the anchor."""
        values = self._contested.value
        for row, bid in enumerate(self.case.bids):
            barred = ~self._eligible(values)
            barred[row] = True
            note = say("stays_as_anchor") if bid is self.case.reference and self.panel.voted.any() else None
            yield reranking(self.case, bid.bidder, _ranks(self._merit(values), barred), barred.tolist(), note)

    def price_search(self) -> PriceSearch:
        """How to try other prices. Where cost is voted, the reference bidder's price also moves its rivals."""
        panel, valued, case, priced = self.panel, self._contested, self.case, self._priced()
        own, budget = np.eye(len(case.bids), dtype=bool), case.tender.budget or 1
        anchors = priced & np.array([bid is case.reference for bid in case.bids])
        other_criteria = valued.value - panel.weights[COST] * valued.prospect[:, COST]
        barred = np.array([bool(reasons.keys() - {"price", "value"}) for reasons in self.bars])

        def trial(prices: Floats) -> tuple[Flags, Flags]:
            """Row i is the tender in which bid i alone asks its new price."""
            offered, cost = 1 - prices / budget, np.tile(valued.commitment[:, COST], (len(own), 1))
            for row in np.flatnonzero(anchors):
                reference = panel.reference.copy()
                reference[COST] = offered[row]
                cost[row] = panel.commitments(panel.opinion.centroids, reference)[:, COST]
            utility = panel.utility[COST](np.where(own & priced, offered, cost))
            values = other_criteria + panel.weights[COST] * prospect(utility, valued.posterior[:, COST])
            if self.prices is None:
                merit, rivals = values, self._admitted
            else:
                merit, rivals = -np.where(own, prices, self.prices), self._eligible(values)
            best_rival = np.where(rivals & ~own, merit, -np.inf).max(axis=1)
            return (merit.diagonal() - best_rival >= _MARGIN) & (values.diagonal() >= self.pass_mark), barred

        asked = np.array([bid.price or budget for bid in case.bids])
        floor = budget * max(1 - float(panel.utility.high[COST]), 1 / UNIT_MISTAKE)
        if self.prices is not None:
            floor = min(floor, float(self.prices.min()) / 2)
        lowest = np.where(priced | (self.prices is not None), np.minimum(asked, floor), asked)
        precise_as = np.minimum(lowest, case.tender.max_price or np.inf)
        # Its rivals gain from the reference's cuts too, so it may win at a middling price and not at the lowest.
        return PriceSearch(trial, asked, lowest, precise_as, priced, _RUNGS if anchors.any() else 2)

    def weight_change(self, winner: int) -> WeightChange | None:
        """The nearest weights with which the winner's lead is gone, so that ranking with them gives another result."""
        if self.prices is not None:
            return None
        panel, prospects = self.panel, self._contested.prospect
        rivals = list(prospects[self._admitted])
        if math.isfinite(self.pass_mark):
            rivals.append(np.full(len(CRITERIA), self.pass_mark))
        advantages = [rival - prospects[winner] for rival in rivals]
        options = [_overtaking_weights(panel.weights, each) for each in advantages if each.max() > _MARGIN]
        if not options:
            return None
        moves = np.abs(options - panel.weights).sum(axis=1) / 2
        weights = options[moves.argmin()]
        first = np.flatnonzero(self._first(prospects @ weights))
        return WeightChange(
            moved=float(moves.min()),
            weights=dict(zip(CRITERIA, weights.tolist(), strict=True)),
            winner=self.case.bidders[first[0]] if len(first) == 1 else None,
        )

    def rating_steps(self) -> Iterator[RatingStep]:
        """By bid and criterion, the value of one step in every rating, and the price rise that costs as much."""
        if self.name not in ("bfpm", "mcpm"):
            return
        panel, valued = self.panel, self._contested
        down, up = (np.abs(self._prospects_after(step) - valued.prospect) * panel.weights for step in (-1, 1))
        worth = np.where(down > TOLERANCE, down, up)
        with np.errstate(all="ignore"):  # where cost has no weight there is no answer
            target = valued.prospect[:, [COST]] - worth / panel.weights[COST]
            commitment = panel.utility[COST].inverse(target / reliance(target, valued.posterior[:, [COST]]))
            money = np.where(worth > TOLERANCE, valued.commitment[:, [COST]] - commitment, 0)
            money *= self.case.tender.budget or 0
        known = self._priced()[:, None] & np.isfinite(money)
        for (row, column), value in np.ndenumerate(worth):
            bidder, price_rise = self.case.bidders[row], float(money[row, column]) if known[row, column] else None
            yield RatingStep(bidder=bidder, criterion=CRITERIA[column], value=float(value), money=price_rise)

    def _prospects_after(self, step: int) -> Floats:
        """The prospects once every rating has moved one step. A stated chance moves as far along the nine terms'."""
        panel = self.panel
        sheets = panel.sheets._replace(ratings=moved(panel.sheets.ratings, step, len(TERM_NAMES)))
        scale = np.arange(len(TERM_SUCCESS))
        place = np.interp(panel.success, TERM_SUCCESS, scale)
        shift = np.interp(place + step, scale, TERM_SUCCESS) - np.interp(place, scale, TERM_SUCCESS)
        return panel.value(panel.pool(sheets), self.scale, panel.success + shift).prospect

    def _priced(self) -> Flags:
        """The bids whose price enters their value."""
        panel = self.panel
        return np.array([panel.weights[COST] > 0 and panel.source(row, COST) == "bid" for row in range(len(self.bars))])

    @cached_property
    def _contested(self) -> Valuation:
        """The bids as the committee values them, by the award method. Under lowest bid, that is by BFPM."""
        return self.panel.value(self.panel.opinion, self.scale)

    def _merit(self, values: Floats) -> Floats:
        """What the bids are ranked by, with the highest best."""
        return values if self.prices is None else np.broadcast_to(-self.prices, values.shape)

    def _eligible(self, values: Floats) -> Flags:
        return self._admitted & (values >= self.pass_mark - TOLERANCE)

    def _first(self, values: Floats) -> Flags:
        eligible, merit = self._eligible(values), self._merit(values)
        best: Floats = np.where(eligible, merit, -np.inf).max(axis=-1, keepdims=True)
        return eligible & (merit >= best - TOLERANCE)


def resample_count(panel: Panel) -> int:
    """How many resamples the budget of work allows for this tender."""
    return min(MOST_RESAMPLES, WORK_BUDGET // _work(panel))


def _work(panel: Panel) -> int:
    """The cells that one variant reads. Pooling a rating costs about four, and a vote's polygon about forty."""
    bids, voted = len(panel.success), int(panel.voted.sum())
    return sum(sheet.size for sheet in panel.sheets) + 4 * bids * len(panel.factors) + 40 * voted


def _shaken(random: np.random.PCG64, codes: Codes, top: int) -> Codes:
    """Move each term a step down, not at all or a step up, with chances 1/4, 1/2 and 1/4: one coin less another."""
    words = random.random_raw(codes.size // 32 + 1).astype("<u8")
    coins = np.unpackbits(words.view(np.uint8), count=2 * codes.size).view(np.int8).reshape(2, *codes.shape)
    return moved(codes, coins[0] - coins[1], top)


def _ranks(merit: Floats, barred: Flags) -> list[int]:
    """Each bid's place, with 1 for the highest merit. Barred bids come after all others."""
    ahead = np.where(barred == barred[:, None], merit > merit[:, None] + TOLERANCE, barred[:, None])
    places: list[int] = (1 + ahead.sum(axis=1)).tolist()
    return places


def _overtaking_weights(weights: Floats, advantage: Floats) -> Floats:
    """The nearest weights with which a rival leads. Value is linear in them, so weight moves to its best criterion."""
    *givers, best = np.argsort(advantage, kind="stable")
    weights = weights.copy()
    for giver in givers:
        if (gap := _MARGIN - weights @ advantage) > 0 and (gain := advantage[best] - advantage[giver]) > 0:
            share = min(weights[giver], gap / gain)
            weights[giver] -= share
            weights[best] += share
    # Rounded in the rival's favour.
    units = np.floor(np.round(weights * _WEIGHT_UNITS, 9))
    units[best] += _WEIGHT_UNITS - units.sum()
    return units / _WEIGHT_UNITS
