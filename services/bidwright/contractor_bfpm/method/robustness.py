"""How firm the BFPM result is: advice for the committee."""

import math
from collections.abc import Iterator

import numpy as np

from bidwright.contractor_bfpm.arrays import Floats
from bidwright.contractor_bfpm.method.panel import Panel
from bidwright.contractor_bfpm.method.resampling import resampled_values, values_without_each_member
from bidwright.contractor_bfpm.method.sensitivity import Contest, rating_steps, smallest_weight_change, winning_prices
from bidwright.contractor_bfpm.method.valuation import Opinion, Valuation
from bidwright.contractor_bfpm.tender.award import Bars, ranks, reranking
from bidwright.contractor_bfpm.wording import percent_down
from bidwright.schemas.contractors import METHOD_NAMES, AwardMethod, Robustness
from bidwright.schemas.contractors.award import Reranking
from bidwright.schemas.contractors.ranking import Verdict

CLEAR = 0.95


def assess_robustness(panel: Panel, opinion: Opinion, valued: Valuation, bars: list[Bars]) -> Robustness:
    tender, bidders = panel.case.tender, panel.case.bidders
    on_value = tender.award_method in ("bfpm", "lowest_bid")
    contest = Contest(
        bars,
        admitted=np.array([reasons.keys() <= {"value"} for reasons in bars]),
        pass_mark=tender.pass_mark if on_value and tender.pass_mark is not None else -math.inf,
    )
    leaders = np.flatnonzero(contest.first(valued.value)).tolist()
    winner = leaders[0] if len(leaders) == 1 else None

    first = contest.first(resampled_values(panel, opinion))
    shares = (first / np.maximum(first.sum(axis=1, keepdims=True), 1)).mean(axis=0).tolist()
    chances = dict(sorted(zip(bidders, shares, strict=True), key=lambda pair: -pair[1]))
    verdict, statement = _verdict(tender.award_method, [bidders[row] for row in leaders], chances, len(first))
    return Robustness(
        verdict=verdict,
        statement=statement,
        resamples=len(first),
        first_place=chances,
        without_member=list(_without_each_member(panel, contest)),
        without_bidder=list(_without_each_bidder(panel, contest, valued.value)),
        weight_change=None if winner is None else smallest_weight_change(panel, valued, contest, winner),
        winning_prices=list(winning_prices(panel, opinion, valued, contest, winner)),
        rating_steps=list(rating_steps(panel, valued)),
    )


def _verdict(method: AwardMethod, leaders: list[str], chances: dict[str, float], resamples: int) -> tuple[Verdict, str]:
    if not leaders:
        return "no-eligible-bid", "No bid may win."
    winner, tied = leaders[0], len(leaders) > 1
    share = f"comes first in {percent_down(chances[winner])} of {resamples:,} resamples"
    if method != "bfpm":
        caveat = f"This says nothing of the award, which is by {METHOD_NAMES[method]}."
        lead = "first place is tied" if tied else f"{winner} {share}"
        return "comparison-only", f"{caveat} Under BFPM, for comparison only, {lead}."
    if tied:
        return "too-close-to-call", "Too close to call: first place is tied."
    if chances[winner] >= CLEAR:
        return "clear", f"Clear: {winner} {share}."
    rival = next((bidder for bidder, chance in chances.items() if bidder != winner and chance), None)
    rest = f"{rival} in {chances[rival]:.1%}" if rival else "misses the pass mark in the rest"
    return "too-close-to-call", f"Too close to call: {winner} leads, but {share}, and {rest}."


def _without_each_member(panel: Panel, contest: Contest) -> Iterator[Reranking]:
    for member, values in zip(panel.members, values_without_each_member(panel), strict=True):
        if np.isnan(values).any():
            note = "No ranking is possible: some cells were filled by this member alone."
            yield Reranking(without=member.id, winner=None, ranking=[], note=note)
        else:
            barred = ~contest.eligible(values)
            yield reranking(member.id, panel.case.bidders, ranks(values, barred), barred)


def _without_each_bidder(panel: Panel, contest: Contest, values: Floats) -> Iterator[Reranking]:
    """No value changes: a bid depends on no other but the reference, which stays as the anchor."""
    bidders = panel.case.bidders
    for row, bidder in enumerate(bidders):
        barred = ~contest.eligible(values)
        barred[row] = True
        result = reranking(bidder, bidders, ranks(values, barred), barred)
        if bidder == panel.case.tender.reference_bidder and panel.voted.any():
            result.note = f"{result.note or ''} Its offer stays as the anchor of the votes.".lstrip()
        yield result
