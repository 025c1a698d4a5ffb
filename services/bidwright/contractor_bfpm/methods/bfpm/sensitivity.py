"""What would have to change for another bid to win on its ratings: the weights, a price or a rating."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bidwright.contractor_bfpm.arrays import Flags, Floats
from bidwright.contractor_bfpm.methods.bfpm.curves import prospect, reliance
from bidwright.contractor_bfpm.methods.bfpm.panel import COST, Panel, Valuation, moved
from bidwright.contractor_bfpm.methods.bfpm.preferences import TERM_SUCCESS
from bidwright.contractor_bfpm.methods.interface import Bars, PriceSearch
from bidwright.contractor_bfpm.tender.bid_checks import UNIT_MISTAKE
from bidwright.schemas.contractors import CRITERIA, TERM_NAMES, AwardMethod
from bidwright.schemas.contractors.award import RatingStep, WeightChange

TOLERANCE = 1e-6  # values that differ by less are equal
_MARGIN = 2 * TOLERANCE  # a lead that is no tie
_RUNGS = 64  # prices tried before the bisection, where a lower price is not always better
_WEIGHT_UNITS = 100_000  # weights are given to five places


@dataclass
class Contest:
    """Decides who may win, and who comes first, when the bids' values move."""

    panel: Panel
    scale: AwardMethod  # the method that gives the values
    bars: list[Bars]
    pass_mark: float  # on the value
    prices: Floats | None  # where the lowest of them wins, and not the highest value

    @cached_property
    def valued(self) -> Valuation:
        """The committee's own valuation."""
        return self.panel.value(self.panel.opinion, self.scale)

    @cached_property
    def admitted(self) -> Flags:
        """The bids that are barred by nothing, or only by a value that could rise."""
        return np.array([reasons.keys() <= {"value"} for reasons in self.bars])

    def merit(self, values: Floats) -> Floats:
        """What the bids are ranked by, with the highest best."""
        return values if self.prices is None else np.broadcast_to(-self.prices, values.shape)

    def eligible(self, values: Floats) -> Flags:
        return self.admitted & (values >= self.pass_mark - TOLERANCE)

    def first(self, values: Floats) -> Flags:
        eligible, merit = self.eligible(values), self.merit(values)
        best: Floats = np.where(eligible, merit, -np.inf).max(axis=-1, keepdims=True)
        return eligible & (merit >= best - TOLERANCE)


def smallest_weight_change(contest: Contest, winner: int) -> WeightChange | None:
    """The nearest weights with which the winner's lead is gone, so that ranking with them gives another result."""
    panel, prospects = contest.panel, contest.valued.prospect
    rivals = list(prospects[contest.admitted])
    if math.isfinite(contest.pass_mark):
        rivals.append(np.full(len(CRITERIA), contest.pass_mark))
    advantages = [rival - prospects[winner] for rival in rivals]
    options = [_overtaking_weights(panel.weights, each) for each in advantages if each.max() > _MARGIN]
    if not options:
        return None
    moves = np.abs(options - panel.weights).sum(axis=1) / 2
    weights = options[moves.argmin()]
    first = np.flatnonzero(contest.first(prospects @ weights))
    return WeightChange(
        moved=float(moves.min()),
        weights=dict(zip(CRITERIA, weights.tolist(), strict=True)),
        winner=panel.case.bidders[first[0]] if len(first) == 1 else None,
    )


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


def price_search(contest: Contest) -> PriceSearch:
    """How to try other prices. Where cost is voted, the reference bidder's price also moves its rivals."""
    panel, valued, case, priced = contest.panel, contest.valued, contest.panel.case, _priced(contest.panel)
    own, budget = np.eye(len(case.bids), dtype=bool), case.tender.budget or 1
    anchors = priced & np.array([bid is case.reference for bid in case.bids])
    other_criteria = valued.value - panel.weights[COST] * valued.prospect[:, COST]
    barred = np.array([bool(reasons.keys() - {"price", "value"}) for reasons in contest.bars])

    def trial(prices: Floats) -> tuple[Flags, Flags]:
        """Row i is the tender in which bid i alone asks its new price."""
        offered, cost = 1 - prices / budget, np.tile(valued.commitment[:, COST], (len(own), 1))
        for row in np.flatnonzero(anchors):
            reference = panel.reference.copy()
            reference[COST] = offered[row]
            cost[row] = panel.commitments(panel.opinion.centroids, reference)[:, COST]
        cost = np.where(own & priced, offered, cost)
        values = other_criteria + panel.weights[COST] * prospect(panel.utility[COST](cost), valued.posterior[:, COST])
        if contest.prices is None:
            merit, rivals = values, contest.admitted
        else:
            merit, rivals = -np.where(own, prices, contest.prices), contest.eligible(values)
        best_rival = np.where(rivals & ~own, merit, -np.inf).max(axis=1)
        return (merit.diagonal() - best_rival >= _MARGIN) & (values.diagonal() >= contest.pass_mark), barred

    asked = np.array([bid.price or budget for bid in case.bids])
    floor = budget * max(1 - float(panel.utility.high[COST]), 1 / UNIT_MISTAKE)
    if contest.prices is not None:
        floor = min(floor, float(contest.prices.min()) / 2)
    lowest = np.where(priced | (contest.prices is not None), np.minimum(asked, floor), asked)
    precise_as = np.minimum(lowest, case.tender.max_price or np.inf)
    # Its rivals gain from the reference's cuts too, so it may win at a middling price and not at the lowest.
    return PriceSearch(trial, asked, lowest, precise_as, priced, _RUNGS if anchors.any() else 2)


def rating_steps(contest: Contest) -> Iterator[RatingStep]:
    """For each bid and criterion, the value of one step in every rating, and the price rise that costs as much."""
    panel, valued = contest.panel, contest.valued
    down, up = (np.abs(_prospects_after(contest, step) - valued.prospect) * panel.weights for step in (-1, 1))
    worth = np.where(down > TOLERANCE, down, up)
    with np.errstate(all="ignore"):  # where cost has no weight there is no answer
        target = valued.prospect[:, [COST]] - worth / panel.weights[COST]
        commitment = panel.utility[COST].inverse(target / reliance(target, valued.posterior[:, [COST]]))
        money = np.where(worth > TOLERANCE, valued.commitment[:, [COST]] - commitment, 0)
        money *= panel.case.tender.budget or 0
    known = _priced(panel)[:, None] & np.isfinite(money)
    for row, bid in enumerate(panel.case.bids):
        for column, criterion in enumerate(CRITERIA):
            price_rise = float(money[row, column]) if known[row, column] else None
            yield RatingStep(bidder=bid.bidder, criterion=criterion, value=float(worth[row, column]), money=price_rise)


def _prospects_after(contest: Contest, step: int) -> Floats:
    """The prospects once every rating has moved one step. A stated chance moves as far along the nine terms'."""
    panel = contest.panel
    sheets = panel.sheets._replace(ratings=moved(panel.sheets.ratings, step, len(TERM_NAMES)))
    scale = np.arange(len(TERM_SUCCESS))
    place = np.interp(panel.success, TERM_SUCCESS, scale)
    shift = np.interp(place + step, scale, TERM_SUCCESS) - np.interp(place, scale, TERM_SUCCESS)
    return panel.value(panel.pool(sheets), contest.scale, panel.success + shift).prospect


def _priced(panel: Panel) -> Flags:
    """The bids whose price enters their value."""
    return np.array([panel.weights[COST] > 0 and panel.source(row, COST) == "bid" for row in range(len(panel.voted))])
