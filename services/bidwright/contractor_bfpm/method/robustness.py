"""How firm an award by BFPM, MCDM, MCPM or the lowest bid that passes on its ratings is."""

import math
from collections.abc import Iterator

import numpy as np

from bidwright.contractor_bfpm.arrays import Floats
from bidwright.contractor_bfpm.method.panel import Panel
from bidwright.contractor_bfpm.method.resampling import resampled_values, values_without_each_member
from bidwright.contractor_bfpm.method.sensitivity import Contest, rating_steps, smallest_weight_change, winning_prices
from bidwright.contractor_bfpm.method.valuation import Opinion, value_bids
from bidwright.contractor_bfpm.tender.award import Bars, ranks, reranking
from bidwright.contractor_bfpm.tender.firmness import first_place_shares, verdict
from bidwright.schemas.contractors import Robustness
from bidwright.schemas.contractors.firmness import Reranking


def assess_robustness(panel: Panel, opinion: Opinion, bars: list[Bars]) -> Robustness:
    case, bidders = panel.case, panel.case.bidders
    method, mark = case.tender.award_method, case.tender.pass_mark
    # Release 0.1.0 examined BFPM, whatever method bound.
    only_compared = case.as_first_released and method != "bfpm"
    if only_compared and method != "lowest_bid":
        bars, mark = [own | ({"score": own["value"]} if "value" in own else {}) for own in bars], None
    method = "bfpm" if only_compared else method

    panel = panel.valued_by(method)
    valued = value_bids(panel, opinion)
    contest = Contest(
        bars,
        admitted=np.array([reasons.keys() <= {"value"} for reasons in bars]),
        pass_mark=-math.inf if mark is None else mark,
        prices=np.array([bid.price for bid in case.bids]) if method == "lowest_bid" else None,
    )
    leaders = np.flatnonzero(contest.first(valued.value)).tolist()
    winner = leaders[0] if len(leaders) == 1 else None
    first = contest.first(resampled_values(panel, opinion))
    shares = first_place_shares(bidders, first)
    found, statement = verdict(case, [bidders[row] for row in leaders], shares, len(first))
    by_value = contest.prices is None
    prices = winning_prices(panel, opinion, valued, contest, winner)
    change = smallest_weight_change(panel, valued, contest, winner) if by_value and winner is not None else None
    return Robustness(
        verdict="comparison-only" if only_compared and leaders else found,
        statement=f"Under BFPM, for comparison only. {statement}" if only_compared else statement,
        resamples=len(first),
        first_place=shares,
        without_member=list(_without_each_member(panel, contest)),
        without_bidder=list(_without_each_bidder(panel, contest, valued.value)),
        weight_change=change,
        winning_prices=[each for each in prices if each.bidder != case.tender.lots_won_by],
        rating_steps=list(rating_steps(panel, valued)) if by_value and method != "mcdm" else [],
    )


def _without_each_member(panel: Panel, contest: Contest) -> Iterator[Reranking]:
    for member, values in zip(panel.members, values_without_each_member(panel), strict=True):
        if np.isnan(values).any():
            note = "No ranking is possible: some cells were filled by this member alone."
            yield Reranking(without=member.id, winner=None, ranking=[], note=note)
        else:
            barred = ~contest.eligible(values)
            yield reranking(member.id, panel.case.bidders, ranks(contest.merit(values), barred), barred)


def _without_each_bidder(panel: Panel, contest: Contest, values: Floats) -> Iterator[Reranking]:
    """No value changes: a bid depends on no other but the reference, which stays as the anchor."""
    bidders = panel.case.bidders
    for row, bidder in enumerate(bidders):
        barred = ~contest.eligible(values)
        barred[row] = True
        result = reranking(bidder, bidders, ranks(contest.merit(values), barred), barred)
        if bidder == panel.case.tender.reference_bidder and panel.voted.any():
            result.note = f"{result.note or ''} Its offer stays as the anchor of the votes.".lstrip()
        yield result
