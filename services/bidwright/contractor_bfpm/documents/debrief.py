"""One bidder's debrief. It is built field by field, so nothing of another loser or of a single member slips in."""

from collections.abc import Iterator

import numpy as np

from bidwright.contractor_bfpm.documents import explanations
from bidwright.contractor_bfpm.documents.minutes import binding, heading_for_bidders
from bidwright.contractor_bfpm.documents.rules_in_words import rules_in_words
from bidwright.contractor_bfpm.documents.withholding import Withholder
from bidwright.contractor_bfpm.method.utility import FULL_MARKS, prospect
from bidwright.contractor_bfpm.tender.case import NOT_IN_THE_TIE, Case
from bidwright.contractor_bfpm.tender.reasons import says_why
from bidwright.schemas.contractors import (
    CRITERIA,
    METHOD_NAMES,
    AnyResult,
    Criterion,
    Debrief,
    RankResponse,
    TallyResponse,
)
from bidwright.schemas.contractors.documents import DebriefPart
from bidwright.schemas.contractors.terms import OVERALL, TIE_OPTIONS

# With fewer, a committee's figure is one member's, or one member can work out the other's.
LEAST_MEMBERS_BEHIND_A_FIGURE = 3


def debrief(case: Case, result: AnyResult, bidder: str) -> Debrief:
    award, rows = result.award, {row.bidder: row for row in result.award.standings}
    own, winner, counted = rows.get(bidder), rows.get(award.winner or ""), binding(result)
    public = {bidder, award.winner or bidder}
    parties = [*(bid.bidder for bid in case.tender.bids), *(member.id for member in case.tender.members)]
    withheld = Withholder((name for name in parties if name not in public), public)
    agreed = {key: withheld(text) for key, text in case.consensus.reasons.get(bidder, {}).items() if says_why(text)}
    parts = list(_parts(case, counted, bidder, agreed)) if own else []

    method, reasons = METHOD_NAMES[award.method], list[str]()
    if own is None:
        reason = next(bid.reason for bid in case.excluded if bid.name == bidder)
        statement = (
            "Your bid was left out of the second evaluation" if reason == NOT_IN_THE_TIE else "Your bid was excluded"
        )
        reasons = [reason if reason == NOT_IN_THE_TIE else withheld(reason)]
    elif own.barred:
        statement, reasons = "Your bid could not win under the published rules", own.barred
    elif bidder in (award.drew_lots or ()):
        statement = f"Your bid tied for first place by {method}" + (", and won" if own is winner else "")
        reasons = [f"Lots were drawn, and your bid {'won' if own is winner else 'lost'} the draw."]
    elif own is winner:
        statement = f"Your bid won by {method}"
    elif bidder in award.tied:
        statement = "Your bid shares first place"
    else:
        statement = f"Your bid has rank {own.rank} by {method}"
        if winner is None:
            reasons = ["Other bids ranked higher."]
        elif own.value == winner.value and (option := TIE_OPTIONS.get(case.tally_rules.tie_break)):
            reasons = [f"Your bid tied with the winner's. The published rules settle a tie by {option}."]
        else:
            reasons = explanations.why_it_lost(case, counted, own, winner, parts)
    if bidder != award.winner:
        statement += f", and {award.winner} won" if winner else ", and no winner has been named"
    working = explanations.working(case, counted, bidder) if own and isinstance(counted, TallyResponse) else ()
    return Debrief(
        **heading_for_bidders(case),
        bidder=bidder,
        method=award.method,
        outcome=award.outcome,
        statement=f"{statement}.",
        in_words=[*rules_in_words(case.tender), *working],
        own=own,
        winner=winner,
        parts=parts,
        reasons=reasons,
        explanation=agreed.get(OVERALL),
    )


def _parts(case: Case, result: AnyResult, bidder: str, agreed: dict[str, str]) -> Iterator[DebriefPart]:
    """A part whose figures are hidden is still given if the committee agreed a reason for it."""
    parts = []
    if isinstance(result, RankResponse) and (result.award.method != "lowest_bid" or case.tender.pass_mark is not None):
        parts += _criteria(case, result, bidder, agreed)
    tally = result if isinstance(result, TallyResponse) else result.tally if case.tally_rules.has_minimums else None
    if tally:
        parts += _items(tally, bidder, result.winner, agreed)
    return (part for part in parts if part.own is not None or part.explanation)


def _items(result: TallyResponse, bidder: str, winner: str | None, agreed: dict[str, str]) -> list[DebriefPart]:
    """The points as the committee gave them, before any scaling."""
    sheets = 0 if result.consensus else len(result.members)
    times = sheets if sheets and result.rules.committee_score == "sum" else 1
    earned = {bid.bidder: bid.items for bid in result.bids}
    parts = []
    for item in result.rules.items:
        hidden = not item.formula and 0 < sheets < LEAST_MEMBERS_BEHIND_A_FIGURE
        scale = 1 if item.formula else result.scale or 1
        own, best = (None if hidden else earned.get(name or "", {}).get(item.id) for name in (bidder, winner))
        parts.append(
            DebriefPart(
                name=item.name,
                available=item.points * times,
                own=own and own / scale,
                winner=best and best / scale,
                computed=item.formula is not None,
                explanation=agreed.get(item.id),
            )
        )
    return parts


def _criteria(case: Case, result: RankResponse, bidder: str, agreed: dict[str, str]) -> list[DebriefPart]:
    hidden = any(_rests_on_few(case, name) for name in (bidder, result.winner) if name)
    bids = {} if hidden else {bid.bidder: bid for bid in result.bids}

    def points(name: str | None, criterion: Criterion) -> float | None:
        if name not in bids:
            return None
        cell = bids[name].criteria[criterion]
        trust = {"mcdm": 1, "mcpm": cell.prior}.get(result.award.method, cell.posterior)
        return result.weights[criterion] * float(prospect(np.array(cell.utility), np.array(trust)))

    def explanation(criterion: Criterion) -> str | None:
        factors = case.tender.factors_in_use()[criterion]
        texts = [agreed.get(criterion), *(f"{each.label}: {agreed[each.id]}" for each in factors if each.id in agreed)]
        return "\n".join(filter(None, texts)) or None

    return [
        DebriefPart(
            name=criterion,
            available=FULL_MARKS * weight,
            own=points(bidder, criterion),
            winner=points(result.winner, criterion),
            explanation=explanation(criterion),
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
