"""The three documents of an award. Those that bidders see are built field by field, so nothing slips into them."""

import numpy as np

from bidwright.contractor_bfpm.method.utility import FULL_MARKS, prospect
from bidwright.contractor_bfpm.tender.case import Case
from bidwright.contractor_bfpm.tender.digests import digest, member_line
from bidwright.contractor_bfpm.wording import half_up
from bidwright.schemas.contractors import (
    CRITERIA,
    METHOD_NAMES,
    Debrief,
    FullRecord,
    RankedBid,
    RankResponse,
    Standing,
    Summary,
    TallyResponse,
)
from bidwright.schemas.contractors.documents import DebriefPart
from bidwright.schemas.rounding import places_to_tell_apart

AnyResult = RankResponse | TallyResponse

# With fewer, a committee's figure is one member's, or one member can work out the other's.
LEAST_MEMBERS_BEHIND_A_FIGURE = 3


def full_record(case: Case, result: AnyResult) -> FullRecord:
    return FullRecord(
        **vars(case.identity),
        award=result.award,
        tender=case.ordered,
        ranking=result if isinstance(result, RankResponse) else None,
        tally=result if isinstance(result, TallyResponse) else None,
        member_codes=_member_codes(case),
    )


def summary(case: Case, result: AnyResult) -> Summary:
    binding, codes = _binding(result), _member_codes(case)
    coded = [member.model_copy(update={"id": codes[member.id]}) for member in binding.members]
    # A ranking repeats the findings on point sheets that are only a comparison, and the summary does not show those.
    aside = binding.tally.findings if isinstance(binding, RankResponse) and binding.tally else []
    disputed = {found.subject for found in binding.findings if found.code == "members_disagree" and found not in aside}
    return Summary(
        **vars(case.identity),
        award=result.award,
        members=sorted(coded, key=lambda member: member.id),
        marked_differences=[bidder for bidder in case.bidders if bidder in disputed],
        excluded=[bid.name for bid in case.excluded],
        withdrawn_members=len(case.withdrawn),
    )


def debrief(case: Case, result: AnyResult, bidder: str) -> Debrief:
    award, rows = result.award, {row.bidder: row for row in result.award.standings}
    own, winner = rows.get(bidder), rows.get(award.winner or "")
    parts = _parts(case, _binding(result), bidder) if own else []
    if own is None:
        statement = "Your bid was excluded without being evaluated"
        reasons = [_withheld(bid.reason, case, bidder, award.winner) for bid in case.excluded if bid.name == bidder]
    elif own.barred:
        statement, reasons = "Your bid could not win under the published rules", own.barred
    elif own is winner:
        statement, reasons = f"Your bid won by {METHOD_NAMES[award.method]}", []
    elif bidder in award.tied:
        statement, reasons = "Your bid shares first place", []
    else:
        statement = f"Your bid has rank {own.rank} by {METHOD_NAMES[award.method]}"
        reasons = _reasons(case, _binding(result), own, winner, parts) if winner else ["Other bids ranked higher."]
    if bidder != award.winner:
        statement += f", and {award.winner} won" if winner else ", and no winner has been named"
    return Debrief(
        **vars(case.identity),
        bidder=bidder,
        method=award.method,
        outcome=award.outcome,
        statement=f"{statement}.",
        own=own,
        winner=winner,
        parts=parts,
        reasons=reasons,
    )


def _withheld(reason: str, case: Case, *public: str | None) -> str:
    """A reason was typed for the record, and may name members or other losers."""
    shown = {name.casefold() for name in public if name}
    return case.names().sub(lambda match: match[0] if match[0].casefold() in shown else "[withheld]", reason)


def _member_codes(case: Case) -> dict[str, str]:
    """Members' names are public, so the order of the codes comes from their secret sheets."""
    secret = digest(map(member_line, case.members))
    shuffled = sorted((member.id for member in case.members), key=lambda name: digest([secret, name]))
    return dict(sorted((name, f"Member {number:02}") for number, name in enumerate(shuffled, 1)))


def _binding(result: AnyResult) -> AnyResult:
    return result.tally if isinstance(result, RankResponse) and result.tally and result.tally.binding else result


def _parts(case: Case, result: AnyResult, bidder: str) -> list[DebriefPart]:
    if isinstance(result, TallyResponse):
        if len(result.members) < LEAST_MEMBERS_BEHIND_A_FIGURE:
            return []
        times = len(result.members) if result.rules.committee_score == "sum" else 1
        available = {item.id: item.points * times for item in result.rules.items}
        labels = {item.id: item.label or item.id for item in result.rules.items}
        earned = {bid.bidder: bid.items for bid in result.bids}
    else:
        points_count = result.award.method != "lowest_bid" or case.tender.pass_mark is not None
        if not points_count or any(_rests_on_few(case, name) for name in (bidder, result.winner) if name):
            return []
        available = {name: FULL_MARKS * weight for name, weight in result.weights.items()}
        labels = {name: name for name in available}
        earned = {bid.bidder: _points(result, bid) for bid in result.bids if bid.bidder in (bidder, result.winner)}
    best = earned.get(result.winner or "", {})
    return [
        DebriefPart(name=labels[name], available=most, own=earned[bidder][name], winner=best.get(name))
        for name, most in available.items()
    ]


def _points(result: RankResponse, bid: RankedBid) -> dict[str, float]:
    """What each criterion adds to the value that counts."""
    points: dict[str, float] = {}
    for name, cell in bid.criteria.items():
        weight = {"mcdm": 1, "mcpm": cell.prior}.get(result.award.method, cell.posterior)
        points[name] = result.weights[name] * float(prospect(np.array(cell.utility), np.array(weight)))
    return points


def _rests_on_few(case: Case, bidder: str) -> bool:
    """Whether the ratings or the votes behind any criterion come from too few members to hide one."""
    for criterion in CRITERIA:
        factors = {factor.id for factor in case.tender.factors_in_use()[criterion]}
        raters = sum(not factors.isdisjoint(member.ratings.get(bidder, ())) for member in case.members)
        voters = sum(criterion in member.differences.get(bidder, ()) for member in case.members)
        if any(0 < count < LEAST_MEMBERS_BEHIND_A_FIGURE for count in (raters, voters)):
            return True
    return False


def _reasons(case: Case, result: AnyResult, own: Standing, winner: Standing, parts: list[DebriefPart]) -> list[str]:
    method = result.award.method
    if method == "lowest_bid":
        return ["The winning price was lower."]
    if own.value == winner.value:
        return ["The bids tied, and the published tie option settled it."]
    reasons = [f"The winning bid did better by {METHOD_NAMES[method]}."]
    if isinstance(result, TallyResponse) and method in ("price_per_point", "adjusted_score"):
        scores = {bid.bidder: bid.score for bid in result.bids}
        times = {bid.bidder: bid.time or 0 for bid in case.bids}
        if scores[winner.bidder] > scores[own.bidder]:
            pair = scores[winner.bidder], scores[own.bidder]
            theirs, yours = (half_up(score, places_to_tell_apart(pair)) for score in pair)
            reasons.append(f"Its score was {theirs}, against your {yours}.")
        if winner.price < own.price:
            reasons.append("Its price was lower.")
        if method == "adjusted_score" and result.rules.value_per_day and times[winner.bidder] < times[own.bidder]:
            reasons.append("Its time was shorter.")
    gaps = sorted(((part.winner or 0) - part.own, part.name) for part in parts)
    return reasons + [f"It earned {gap:.2f} more points on {name}." for gap, name in reversed(gaps) if gap >= 0.005]
