"""What would have to change for another bid to win."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from bidwright.contractor_bfpm.arrays import Flags, Floats
from bidwright.contractor_bfpm.method.panel import COST, Panel
from bidwright.contractor_bfpm.method.preferences import TERM_SUCCESS
from bidwright.contractor_bfpm.method.resampling import moved
from bidwright.contractor_bfpm.method.utility import prospect, reliance
from bidwright.contractor_bfpm.method.valuation import Opinion, Valuation, commitments, pool, value_bids
from bidwright.contractor_bfpm.tender.award import TOLERANCE, Bars
from bidwright.contractor_bfpm.tender.checks import UNIT_MISTAKE
from bidwright.contractor_bfpm.tender.firmness import price_places
from bidwright.schemas.contractors import CRITERIA, TERM_NAMES
from bidwright.schemas.contractors.firmness import RatingStep, WeightChange, WinningPrice

_HALVINGS = 40  # which narrow a price to twelve digits
_RUNGS = 64  # prices tried before the bisection, where a lower price is not always better
_MARGIN = 2 * TOLERANCE  # a lead that is no tie
_WEIGHT_UNITS = 100_000  # weights are given to five places


@dataclass(frozen=True)
class Contest:
    """Who may win when values move."""

    bars: list[Bars]
    admitted: Flags  # barred by nothing, or only by a value that could rise
    pass_mark: float  # on the value
    prices: Floats | None  # where the lowest of them wins, and not the highest value

    def merit(self, values: Floats) -> Floats:
        return values if self.prices is None else np.broadcast_to(-self.prices, values.shape)

    def eligible(self, values: Floats) -> Flags:
        return self.admitted & (values >= self.pass_mark - TOLERANCE)

    def first(self, values: Floats) -> Flags:
        eligible, merit = self.eligible(values), self.merit(values)
        best: Floats = np.where(eligible, merit, -np.inf).max(axis=-1, keepdims=True)
        return eligible & (merit >= best - TOLERANCE)


def smallest_weight_change(panel: Panel, valued: Valuation, contest: Contest, winner: int) -> WeightChange | None:
    """The weights are just past the point where the lead is gone, so that ranking with them gives that result."""
    rivals = list(valued.prospect[contest.admitted])
    if math.isfinite(contest.pass_mark):
        rivals.append(np.full(len(CRITERIA), contest.pass_mark))
    advantages = [rival - valued.prospect[winner] for rival in rivals]
    options = [_overtaking_weights(panel.weights, each) for each in advantages if each.max() > _MARGIN]
    if not options:
        return None
    moves = np.abs(options - panel.weights).sum(axis=1) / 2
    weights = options[moves.argmin()]
    first = np.flatnonzero(contest.first(valued.prospect @ weights))
    return WeightChange(
        moved=float(moves.min()),
        weights=dict(zip(CRITERIA, weights.tolist(), strict=True)),
        winner=panel.case.bidders[first[0]] if len(first) == 1 else None,
    )


def _overtaking_weights(weights: Floats, advantage: Floats) -> Floats:
    """Value is linear in the weights, so the least move is from the rival's worst criteria to its best."""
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


def winning_prices(
    panel: Panel, opinion: Opinion, valued: Valuation, contest: Contest, winner: int | None
) -> Iterator[WinningPrice]:
    """By bisection, for all bids at once: where cost is voted, the reference's price also moves its rivals."""
    tender, bids, priced = panel.case.tender, panel.case.bids, _priced(panel)
    own, budget = np.eye(len(bids), dtype=bool), tender.budget or 1
    anchors = priced & np.array([bid.bidder == tender.reference_bidder for bid in bids])
    other_criteria = valued.value - panel.weights[COST] * valued.prospect[:, COST]

    def wins_at(prices: Floats) -> Flags:
        """Row i is the tender in which bid i alone asks its new price."""
        offered, cost = 1 - prices / budget, np.tile(valued.commitment[:, COST], (len(bids), 1))
        for row in np.flatnonzero(anchors):
            reference = panel.reference.copy()
            reference[COST] = offered[row]
            cost[row] = commitments(panel, opinion.centroids, panel.commitment, reference)[:, COST]
        cost = np.where(own & priced, offered, cost)
        values = other_criteria + panel.weights[COST] * prospect(panel.utility[COST](cost), valued.posterior[:, COST])
        if contest.prices is None:
            merit, rivals = values, contest.admitted
        else:
            merit, rivals = -np.where(own, prices, contest.prices), contest.eligible(values)
        best_rival = np.where(rivals & ~own, merit, -np.inf).max(axis=1)
        wins: Flags = (merit.diagonal() >= best_rival + _MARGIN) & (values.diagonal() >= contest.pass_mark)
        return wins

    high = np.minimum([bid.price or budget for bid in bids], tender.max_price or np.inf)
    floor = budget * max(1 - float(panel.utility.high[COST]), 1 / UNIT_MISTAKE)
    if contest.prices is not None:
        floor = min(floor, float(contest.prices.min()) / 2)
    # Its rivals gain from the reference's cuts too, so it may win at a middling price and not at the lowest.
    ladder = np.linspace(
        high,
        np.where(priced | (contest.prices is not None), np.minimum(high, floor), high),
        _RUNGS if anchors.any() else 2,
    )
    winning = np.array([wins_at(prices) for prices in ladder])
    rung, columns = winning.argmax(axis=0), np.arange(len(bids))
    low, high = ladder[rung, columns], ladder[np.maximum(rung - 1, 0), columns]
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        wins = wins_at(middle)
        low, high = np.where(wins, middle, low), np.where(wins, high, middle)

    for row, bid in enumerate(bids):
        if row == winner:
            continue
        if contest.bars[row].keys() - {"price", "value"}:
            yield WinningPrice(bidder=bid.bidder, price=None, note="It is barred whatever its price.")
        elif winning[:, row].any():
            yield WinningPrice(bidder=bid.bidder, price=_rounded_down(float(low[row])))
        else:
            note = "No lower price would close the gap." if priced[row] else "Its price does not enter its value."
            yield WinningPrice(bidder=bid.bidder, price=None, note=note)


def rating_steps(panel: Panel, valued: Valuation) -> Iterator[RatingStep]:
    down, up = (np.abs(_prospects_after(panel, step) - valued.prospect) * panel.weights for step in (-1, 1))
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


def _prospects_after(panel: Panel, step: int) -> Floats:
    """Every rating moves one step. A stated chance moves as far along the chances of the nine terms."""
    sheets = panel.sheets._replace(ratings=moved(panel.sheets.ratings, step, len(TERM_NAMES)))
    scale = np.arange(len(TERM_SUCCESS))
    place = np.interp(panel.success, TERM_SUCCESS, scale)
    shift = np.interp(place + step, scale, TERM_SUCCESS) - np.interp(place, scale, TERM_SUCCESS)
    return value_bids(panel, pool(panel, sheets), panel.success + shift).prospect


def _priced(panel: Panel) -> Flags:
    """The bids whose price enters their value."""
    stated = np.array(["cost" in bid.commitment_pct for bid in panel.case.bids])
    priced: Flags = ~stated & ~panel.voted[:, COST] & (panel.weights[COST] > 0)
    return priced


def _rounded_down(price: float) -> float:
    """So that the price shown does win."""
    places = price_places(price)
    return float(math.floor(round(price * 10**places, 6)) / 10**places)
