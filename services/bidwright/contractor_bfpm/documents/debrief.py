"""One bidder's debrief. It is built field by field, so nothing of another loser or of a single member slips in."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from bidwright.contractor_bfpm.documents import explanations
from bidwright.contractor_bfpm.documents.minutes import binding, heading_for_bidders
from bidwright.contractor_bfpm.documents.rules_in_words import rules_in_words
from bidwright.contractor_bfpm.documents.withholding import Withholder
from bidwright.contractor_bfpm.methods.bfpm.curves import prospect
from bidwright.contractor_bfpm.tender.case import Case
from bidwright.contractor_bfpm.tender.faults import says_why
from bidwright.contractor_bfpm.tender.rules import FULL_MARKS
from bidwright.contractor_bfpm.wording import say
from bidwright.schemas.contractors import (
    CRITERIA,
    METHOD_NAMES,
    AnyResult,
    Criterion,
    Debrief,
    PlacedBid,
    RankResponse,
    TallyResponse,
)
from bidwright.schemas.contractors.documents import DebriefPart
from bidwright.schemas.contractors.terms import OVERALL, TIE_OPTIONS

# With fewer, a committee's figure is one member's, or one member can work out the other's.
LEAST_MEMBERS_BEHIND_A_FIGURE = 3


class Agreed(NamedTuple):
    """The consensus reasons that one bidder may read, by item, criterion or factor."""

    own: dict[str, str]
    winners: dict[str, str]


def debrief(case: Case, result: AnyResult, bidder: str) -> Debrief:
    """Tell one bidder its result, the winner's, and why."""
    award, rows = result.award, {row.bidder: row for row in result.award.standings}
    own, winner, counted = rows.get(bidder), rows.get(award.winner or ""), binding(result)
    bid = next(bid for bid in case.tender.bids if bid.bidder == bidder)
    public = {bidder, award.winner or bidder}
    parties = [*(bid.bidder for bid in case.tender.bids), *(member.id for member in case.tender.members)]
    withheld = Withholder((name for name in parties if name not in public), public)

    def reasons_on(name: str) -> dict[str, str]:
        return {key: withheld(text) for key, text in case.consensus.reasons.get(name, {}).items() if says_why(text)}

    # Reasons on the winner can hold its trade secrets, so they go out only under a law that the tender names. The UK
    # gives a loser all of them; Taiwan and the US, only why the winner won overall.
    law = case.tender.jurisdiction
    winners = reasons_on(winner.bidder) if law and own and winner and own is not winner else {}
    on_winner = winners.pop(OVERALL, None)
    agreed = Agreed(reasons_on(bidder), winners if law == "uk" else {})
    rival = None if law == "us" else award.winner  # FAR bars a point-by-point comparison
    parts = _parts(case, counted, bidder, rival, agreed) if own else []

    if own:
        statement, reasons = _outcome(case, counted, own, winner, parts)
    elif bid.excluded:
        statement, reasons = "Your bid was excluded", [withheld(bid.excluded)]
    else:
        statement, reasons = "Your bid was left out of the second evaluation", [say("not_in_the_tie")]
    if bidder != award.winner:
        statement += f", and {award.winner} won" if winner else ", and no winner has been named"
    working = explanations.working(case, counted, bidder) if own and isinstance(counted, TallyResponse) else ()
    return Debrief(
        **heading_for_bidders(case),
        bidder=bidder,
        address=bid.debrief_address,
        method=award.method,
        outcome=award.outcome,
        statement=f"{statement}.",
        in_words=[*rules_in_words(case.tender), *working],
        own=own,
        winner=winner,
        parts=parts,
        reasons=reasons,
        explanation=agreed.own.get(OVERALL),
        winner_explanation=on_winner,
    )


def _outcome(
    case: Case, result: AnyResult, own: PlacedBid, winner: PlacedBid | None, parts: list[DebriefPart]
) -> tuple[str, list[str]]:
    """What became of an evaluated bid, and why."""
    award, method = result.award, METHOD_NAMES[result.award.method]
    if own.barred:
        return "Your bid could not win under the published rules", own.barred
    if own.bidder in (award.drew_lots or ()):
        statement = f"Your bid tied for first place by {method}" + (", and won" if own is winner else "")
        return statement, [f"Lots were drawn, and your bid {'won' if own is winner else 'lost'} the draw."]
    if own is winner:
        return f"Your bid won by {method}", []
    if own.bidder in award.tied:
        return "Your bid shares first place", []
    statement = f"Your bid has rank {own.rank} by {method}"
    if winner is None:
        return statement, ["Other bids ranked higher."]
    if own.value == winner.value and (option := TIE_OPTIONS.get(case.tally_rules.tie_break)):
        return statement, [f"Your bid tied with the winner's. The published rules settle a tie by {option}."]
    return statement, explanations.why_it_lost(case, result, own, winner, parts)


def _parts(case: Case, result: AnyResult, bidder: str, rival: str | None, agreed: Agreed) -> list[DebriefPart]:
    """The breakdown by criterion and item. A part whose figures are hidden stays if it has an agreed reason."""
    parts: list[DebriefPart] = []
    if isinstance(result, RankResponse) and (result.award.method != "lowest_bid" or case.tender.pass_mark is not None):
        parts += _criteria(case, result, bidder, rival, agreed)
    tally = result if isinstance(result, TallyResponse) else result.tally if case.tally_rules.has_minimums else None
    if tally:
        parts += _items(tally, bidder, rival, agreed)
    return [part for part in parts if part.own is not None or part.explanation or part.winner_explanation]


def _items(result: TallyResponse, bidder: str, rival: str | None, agreed: Agreed) -> Iterator[DebriefPart]:
    """The points as the committee gave them, before any scaling."""
    sheets = 0 if result.consensus else len(result.members)
    earned = {bid.bidder: bid.items for bid in result.bids}
    for item in result.rules.items:
        hidden = not item.formula and 0 < sheets < LEAST_MEMBERS_BEHIND_A_FIGURE
        scale = 1 if item.formula else result.scale or 1
        own, best = (None if hidden else earned.get(name or "", {}).get(item.id) for name in (bidder, rival))
        yield DebriefPart(
            name=item.name,
            available=item.points * explanations.sheets_summed(result),
            own=own and own / scale,
            winner=best and best / scale,
            computed=item.formula is not None,
            explanation=agreed.own.get(item.id),
            winner_explanation=agreed.winners.get(item.id),
        )


def _criteria(case: Case, result: RankResponse, bidder: str, rival: str | None, agreed: Agreed) -> list[DebriefPart]:
    hidden = any(_rests_on_few(case, name) for name in (bidder, rival) if name)
    bids = {} if hidden else {bid.bidder: bid for bid in result.bids}

    def points(name: str | None, criterion: Criterion) -> float | None:
        if name not in bids:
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


def _rests_on_few(case: Case, bidder: str) -> bool:
    """Whether the ratings or the votes behind any criterion come from too few members to hide one."""
    for criterion in CRITERIA:
        factors = {factor.id for factor in case.tender.factors_in_use()[criterion]}
        raters = sum(not factors.isdisjoint(member.ratings.get(bidder, ())) for member in case.members)
        voters = sum(criterion in member.differences.get(bidder, ()) for member in case.members)
        if any(0 < count < LEAST_MEMBERS_BEHIND_A_FIGURE for count in (raters, voters)):
            return True
    return False
