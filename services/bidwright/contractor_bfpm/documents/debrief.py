"""One bidder's debrief. It is built field by field, so nothing of another loser or of a single member slips in."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from bidwright.contractor_bfpm.documents import explanations
from bidwright.contractor_bfpm.documents.minutes import binding, heading_for_bidders
from bidwright.contractor_bfpm.documents.rules_in_words import rules_in_words
from bidwright.contractor_bfpm.methods.bfpm.curves import prospect
from bidwright.contractor_bfpm.tender.case import Case
from bidwright.contractor_bfpm.tender.faults import says_why
from bidwright.contractor_bfpm.tender.rules import FULL_MARKS
from bidwright.contractor_bfpm.wording import say
from bidwright.schemas.contractors import AnyResult, Award, PlacedBid, RankResponse, TallyResponse
from bidwright.schemas.contractors.documents import Debrief, DebriefPart, OverallPlace
from bidwright.schemas.contractors.terms import METHOD_NAMES, OVERALL, TIE_OPTIONS, Criterion

# With fewer, a committee's figure is one member's, or one member can work out the other's.
LEAST_MEMBERS_BEHIND_A_FIGURE = 3

# What each law asks a debrief to point to, where a tender does not hold it.
_ELSEWHERE: dict[str | None, list[str]] = {
    "uk": ["The award criteria and the way of assessing them are set out in full in the tender documents."],
    "us": [
        "Ask the contracting officer for any unit prices, the past performance information on you, the make and "
        "model of any commercial product, and answers to questions on the procedure."
    ],
}


class Agreed(NamedTuple):
    """The consensus reasons that one bidder may read, by item, criterion or factor."""

    own: dict[str, str]
    winners: dict[str, str]


def debrief(case: Case, result: AnyResult, bidder: str) -> Debrief:
    """Tell one bidder its result, the winner's, and why. At a stage before the award, tell it only its own."""
    award, rows = result.award, {row.bidder: row for row in result.award.standings}
    own, winner, counted = rows.get(bidder), award.winning_bid, binding(result)
    bid = next(bid for bid in case.tender.bids if bid.bidder == bidder)

    # Reasons on the winner can hold its trade secrets, so they go out only under a law that the tender names. The UK
    # gives a loser all of them; Taiwan and the US, only why the winner won overall.
    law = case.tender.jurisdiction
    winners = agreed_reasons(case, winner.bidder) if law and own and winner and own is not winner else {}
    on_winner = winners.pop(OVERALL, None)
    agreed = Agreed(agreed_reasons(case, bidder), winners if law == "uk" else {})
    rival = None if law == "us" else award.winner  # FAR bars a point-by-point comparison
    parts = _parts(case, counted, bidder, rival, agreed) if own else []

    if own is None:
        statement = "Your bid was excluded" if bid.excluded else "Your bid was left out of the second evaluation"
        reasons = [bid.excluded or say("not_in_the_tie")]
    elif own.barred:
        statement = f"Your bid {'cannot go on' if case.tender.is_early else 'could not win'} under the published rules"
        reasons = own.barred
    elif case.tender.is_early:
        statement, reasons = _early_outcome(award, bidder)
    else:
        statement, reasons = _outcome(case, counted, own, winner, parts)
    if case.tender.is_early:
        statement += ". No contract has been awarded"
    elif bidder != award.winner:
        statement += f", and {award.winner} won" if winner else ", and no winner has been named"
    working = explanations.working(case, counted, bidder) if own and isinstance(counted, TallyResponse) else ()
    return Debrief(
        **heading_for_bidders(case),
        bidder=bidder,
        address=bid.debrief_address,
        method=award.method,
        outcome=award.outcome,
        statement=f"{statement}.",
        in_words=[*rules_in_words(case.tender, case.lot_rules), *working, *_ELSEWHERE.get(law, ())],
        own=None if case.tender.is_early else own,  # a rank tells of the rivals
        winner=winner,
        overall_ranking=_ranking(award, bidder) if law == "us" and winner else None,
        parts=[part for part in parts if not part.is_empty],  # hidden figures may still have an agreed reason
        reasons=[*reasons, *_on_the_cap(award, bidder, winner)],
        explanation=agreed.own.get(OVERALL),
        winner_explanation=on_winner,
    )


def agreed_reasons(case: Case, bidder: str) -> dict[str, str]:
    """The consensus reasons on one bid, as they were typed."""
    return {subject: text for subject, text in case.consensus.reasons.get(bidder, {}).items() if says_why(text)}


def _early_outcome(award: Award, bidder: str) -> tuple[str, list[str]]:
    """What became of a bid at a shortlist, or while prices are sealed. It gives no rival's name, score or number."""
    if award.shortlisted is None:
        return "Your bid's quality has been assessed, and it goes on to the opening of prices", []
    goes_on = bidder in award.shortlisted
    statement = f"Your bid {'is' if goes_on else 'is not'} on the shortlist"
    if bidder in (award.drew_lots or ()):
        return statement, [f"It tied at the cut, and {'won' if goes_on else 'lost'} the draw that settled the tie."]
    if bidder in award.tied and not goes_on:
        return "Your bid is tied at the cut of the shortlist", ["The tie will be settled as the published rules say."]
    return statement, [] if goes_on else ["The places went to bids that ranked higher under the published rules."]


def _outcome(
    case: Case, result: AnyResult, own: PlacedBid, winner: PlacedBid | None, parts: list[DebriefPart]
) -> tuple[str, list[str]]:
    """What became of a bid that could win, and why."""
    award, method = result.award, METHOD_NAMES[result.award.method]
    prize, statement = "this lot" if case.lot_rules else "first place", f"Your bid has rank {own.rank} by {method}"
    if why := award.why_passed_over.get(own.bidder):
        return f"{statement}, but was passed over", [why]
    if own.bidder in (award.drew_lots or ()):
        statement = f"Your bid tied for {prize} by {method}" + (", and won" if own is winner else "")
        return statement, [f"A draw settled the tie, and your bid {'won' if own is winner else 'lost'} it."]
    if own is winner:
        return f"{statement}, and won this lot" if own.rank > 1 else f"Your bid won by {method}", []
    if own.bidder in award.tied:
        return "Your bid is tied for this lot" if case.lot_rules else "Your bid shares first place", []
    if award.outcome == "awaits-other-lot":
        return statement, ["Who gets this lot depends on a tie for another lot, which is not yet settled."]
    if winner is None:
        return statement, ["Other bids ranked higher."]
    if own.value == winner.value and (option := TIE_OPTIONS.get(case.tally_rules.tie_break)):
        return statement, [f"Your bid tied with the winner's. The published rules settle a tie by {option}."]
    return statement, explanations.why_it_lost(case, result, own, winner, parts)


def _on_the_cap(award: Award, bidder: str, winner: PlacedBid | None) -> Iterator[str]:
    """Tell the other bidders why the winner of a lot does not have rank 1."""
    if winner and winner.rank > 1 and bidder not in award.why_passed_over:
        yield "Each bid that ranked above the winner's was passed over, under the published cap on lots for one bidder."


def _ranking(award: Award, bidder: str) -> list[OverallPlace]:
    """The overall ranking that FAR 15.506(d)(3) asks for. Other losers have a place in it, but no name."""
    named = {bidder, award.winner}
    places = [
        OverallPlace(rank=row.rank, bidder=row.bidder if row.bidder in named else None, barred=bool(row.barred))
        for row in award.standings
    ]
    return sorted(places, key=lambda place: (place.rank, place.bidder is None))  # else the order would hint at names


def _parts(case: Case, result: AnyResult, bidder: str, rival: str | None, agreed: Agreed) -> list[DebriefPart]:
    """The breakdown: all the criteria, if they count, and then the items. Some may have nothing to show."""
    parts: list[DebriefPart] = []
    if isinstance(result, RankResponse) and (result.award.method != "lowest_bid" or case.tender.pass_mark is not None):
        parts += _criteria(case, result, bidder, rival, agreed)
    tally = result if isinstance(result, TallyResponse) else result.tally if case.tally_rules.has_minimums else None
    if tally:
        parts += _items(case, tally, bidder, rival, agreed)
    return parts


def _items(case: Case, result: TallyResponse, bidder: str, rival: str | None, agreed: Agreed) -> Iterator[DebriefPart]:
    """The points as the committee gave them, before any scaling."""
    earned = {bid.bidder: bid.items for bid in result.bids}
    for item in result.rules.items:
        if item.formula:  # points measured against the lowest offer would give that offer away
            hidden = case.tender.is_early and item.formula.rule != "between"
        else:
            hidden = not result.consensus and _too_few(case, len(case.scorers_of(item.id)))
        scale = 1 if item.formula else result.scale or 1
        own, best = (None if hidden else earned.get(name or "", {}).get(item.id) for name in (bidder, rival))
        yield DebriefPart(
            name=item.name,
            available=item.points * explanations.sheets_summed(result),
            own=own and own / scale,
            winner=best and best / scale,
            scale=item.scale,
            computed=item.formula is not None,
            explanation=agreed.own.get(item.id),
            winner_explanation=agreed.winners.get(item.id),
        )


def _criteria(case: Case, result: RankResponse, bidder: str, rival: str | None, agreed: Agreed) -> list[DebriefPart]:
    hidden = any(_rests_on_few(case, name) for name in (bidder, rival) if name)
    bids = {} if hidden else {bid.bidder: bid for bid in result.bids}

    def points(name: str | None, criterion: Criterion) -> float | None:
        if name not in bids or (criterion == "cost" and case.tender.prices_sealed):
            return None
        cell = bids[name].criteria[criterion]
        trust = {"mcdm": 1, "mcpm": cell.prior}.get(result.award.method, cell.posterior)
        return result.weights[criterion] * float(prospect(np.array(cell.utility), np.array(trust)))

    def explanation(given: dict[str, str], criterion: Criterion) -> str | None:
        factors = case.tender.factors_in_use()[criterion]
        texts = [given.get(criterion), *(f"{each.label}: {given[each.id]}" for each in factors if each.id in given)]
        return "\n".join(filter(None, texts)) or None

    return [
        DebriefPart(
            name=criterion,
            available=FULL_MARKS * weight,
            own=points(bidder, criterion),
            winner=points(rival, criterion),
            explanation=explanation(agreed.own, criterion),
            winner_explanation=explanation(agreed.winners, criterion),
        )
        for criterion, weight in result.weights.items()
    ]


def _too_few(case: Case, members: int) -> bool:
    """Whether to withhold a score because so few members gave it that it would expose them. Never under UK law."""
    return 0 < members < LEAST_MEMBERS_BEHIND_A_FIGURE and case.tender.jurisdiction != "uk"


def _rests_on_few(case: Case, bidder: str) -> bool:
    """Whether the ratings or the votes behind any criterion come from too few members to hide one."""
    for criterion, factors in case.tender.factor_ids().items():
        raters = sum(not set(factors).isdisjoint(member.ratings.get(bidder, ())) for member in case.members)
        voters = sum(criterion in member.differences.get(bidder, ()) for member in case.members)
        if _too_few(case, raters) or _too_few(case, voters):
            return True
    return False
