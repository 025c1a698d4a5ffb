"""Findings on the committee, the offers and the award, whatever the kind of sheet."""

from collections.abc import Iterable, Iterator, Sequence
from statistics import median

from bidwright.contractor_bfpm.tender.case import Case
from bidwright.contractor_bfpm.tender.reasons import Scored, unexplained
from bidwright.presentation.figures import counted, in_full, listed, share_down
from bidwright.schemas.contractors import Award, Bid, Member, Tender, TenderFinding
from bidwright.schemas.contractors.award import FindingCode, Removal
from bidwright.schemas.contractors.terms import OVERALL

# Taiwan's Government Procurement Act, Art. 94.
LEAST_MEMBERS = 5
# Few places put a number on an abnormally low price. These are from Taiwan's Enforcement Rules, Art. 79.
LOW_AGAINST_ESTIMATE = 0.8
LOW_AGAINST_BUDGET = 0.7
# No rule sets these. They mirror the budget's.
LOW_AGAINST_OTHERS = SHORT_AGAINST_PLAN = 0.7

_ASK = "The bid still counts; consider asking for an explanation."


def finding(code: FindingCode, message: str, subject: str | None = None) -> TenderFinding:
    return TenderFinding(code=code, message=message, subject=subject)


def tender_findings(case: Case, award: Award) -> Iterator[TenderFinding]:
    if award.tied:
        yield finding("tie", award.statement)
    for row in award.standings:
        if row.barred:
            yield finding("bid_barred", f"{row.bidder} cannot win. {' '.join(row.barred)}", row.bidder)
    removals: list[tuple[FindingCode, str, list[Removal]]] = [
        ("bid_excluded", "was excluded", case.excluded),
        ("member_withdrawn", "was withdrawn", case.withdrawn),
        ("member_absent", "was absent, so no sheet of theirs counts. The reason", case.absent),
    ]
    for code, what, removed in removals:
        yield from (finding(code, f"{each.name} {what}: {each.reason}", each.name) for each in removed)
    if case.tender.members:
        yield from _committee(case)
    for offer in case.bids:
        yield from _price(case.tender, offer, case.bids)
        yield from _time(case.tender, offer)


def disputed(findings: Sequence[TenderFinding]) -> dict[str, str]:
    """The marked difference on each bidder that has one."""
    return {found.subject: found.message for found in findings if found.code == "members_disagree" and found.subject}


def record_findings(case: Case, differences: Iterable[str]) -> Iterator[TenderFinding]:
    """What the record lacks to withstand a protest."""
    for bidder in differences:
        if bidder not in case.consensus.resolutions and not (case.tally_binds and case.has_agreed_scores):
            message = f"The record does not say how the marked difference on {bidder} was handled."
            yield finding("difference_unresolved", f"{message} Enter that on the consensus sheet.", bidder)
    agreed = _scored(case, None)
    if not any(agreed.values()):
        return
    if not any(case.consensus.reasons.values()) and not any(any(each.reasons.values()) for each in case.members):
        message = "No score has a reason. Have each member give theirs, and put those agreed on the consensus sheet."
        yield finding("reason_missing", message)
        return
    for member in case.members:
        if gaps := list(unexplained(_scored(case, member), member.reasons)):
            yield finding("reason_missing", f"{member.id} gave no reason for {_gaps(case, gaps)}.", member.id)
    if gaps := list(unexplained(agreed, case.consensus.reasons)):
        message = f"The consensus gives no reason for {_gaps(case, gaps)}. Debriefs quote only the consensus."
        yield finding("reason_missing", message, "consensus")


def _scored(case: Case, member: Member | None) -> Scored:
    """What one member scored or, for the consensus, all that was."""
    items = [item.id for item in case.tally_rules.judged] if case.has_points else []
    by_item = bool(case.scorers) or case.has_agreed_scores
    groups = case.tender.factors_in_use() if case.is_rated and (member or not case.tally_binds) else {}
    factors: dict[str, list[str]] = {criterion: [factor.id for factor in group] for criterion, group in groups.items()}
    if member is None:
        scored = items if by_item else [OVERALL] if case.has_points else []
        subjects: dict[str, Sequence[str]] = {**dict.fromkeys(scored, ()), **factors}
        return dict.fromkeys(case.bidders, subjects)
    return {
        bidder: dict.fromkeys(member.scores.get(bidder, ()), ())
        | {
            criterion: rated
            for criterion, group in factors.items()
            if (rated := [factor for factor in group if factor in member.ratings.get(bidder, ())])
            or criterion in member.differences.get(bidder, ())
        }
        for bidder in case.bidders
    }


def _gaps(case: Case, gaps: list[tuple[str, str]]) -> str:
    names = {item.id: item.name for item in case.tally_rules.items} | {OVERALL: "the whole bid"}
    return f"{counted(len(gaps), 'score')}: " + listed([f"{bidder} on {names.get(key, key)}" for bidder, key in gaps])


def _committee(case: Case) -> Iterator[TenderFinding]:
    members = case.members if case.as_first_released else case.judges or case.members
    size, experts = len(members), sum(bool(member.expert) for member in members)
    if 2 * size < (seats := len(case.tender.members)):
        rule = "Taiwan's rules ask for at least half." if case.in_taiwan else "Check the quorum in your own rules."
        yield finding("no_quorum", f"Only {size} of the {seats} members took part. {rule}")
    if not case.in_taiwan:
        return
    if size < LEAST_MEMBERS:
        rule = f"Taiwan's rules ask for a committee of at least {LEAST_MEMBERS}."
        yield finding("small_committee", f"{counted(size, 'member')} took part. {rule}")
    if all(member.expert is None for member in members):
        yield finding("experts_not_stated", "No member is marked as an expert or not, so their share was not checked.")
    elif experts < 2 or 3 * experts < size:
        message = f"The {counted(size, 'member')} who took part include {counted(experts, 'outside expert')}."
        yield finding("too_few_experts", f"{message} Taiwan's rules ask for at least two, and at least a third.")


def _price(tender: Tender, bid: Bid, bids: list[Bid]) -> Iterator[TenderFinding]:
    name, price = bid.bidder, bid.price
    if price is None:
        return
    if tender.budget and price > tender.budget:
        message = f"{name}'s price of {in_full(price)} is over the budget of {in_full(tender.budget)}."
        yield finding("over_budget", message, name)
    code: FindingCode = "abnormally_low_price"
    if tender.estimate:
        basis, base, share = "the estimate", tender.estimate, LOW_AGAINST_ESTIMATE
    elif tender.budget:
        basis, base, share = "the budget", tender.budget, LOW_AGAINST_BUDGET
    else:
        others = [other.price for other in bids if other.price and other is not bid]
        code, basis = "price_far_below_others", "the median of the other bids"
        base, share = median(others or [price]), LOW_AGAINST_OTHERS
    if (part := round(price / base, 12)) < share:
        message = f"{name}'s price is {share_down(part)} of {basis}, and under {share:.0%} may be abnormally low."
        yield finding(code, f"{message} {_ASK}", name)


def _time(tender: Tender, bid: Bid) -> Iterator[TenderFinding]:
    name, time, plan = bid.bidder, bid.time, tender.planned_time
    if not (time and plan):
        return
    if time > plan:
        message = f"{name}'s time of {in_full(time)} {tender.time_unit} is over the planned {in_full(plan)}."
        yield finding("over_planned_time", message, name)
    if (part := round(time / plan, 12)) < SHORT_AGAINST_PLAN:
        message = f"{name}'s time is {share_down(part)} of the plan, and under {SHORT_AGAINST_PLAN:.0%} may be"
        yield finding("abnormally_short_time", f"{message} abnormally short. {_ASK}", name)
