"""Findings on the committee, the offers and the award, whatever the kind of sheet."""

from collections.abc import Iterator

from bidwright.contractor_bfpm.tender.case import Case
from bidwright.contractor_bfpm.wording import amount, counted, percent_down
from bidwright.schemas.contractors import Award, Bid, Tender, TenderFinding
from bidwright.schemas.contractors.award import FindingCode

# Taiwan's Government Procurement Act, Art. 94, and its Enforcement Rules, Art. 79.
LEAST_MEMBERS = 5
LOW_AGAINST_ESTIMATE = 0.8
LOW_AGAINST_BUDGET = 0.7
# No rule sets this one. It mirrors the price's.
SHORT_AGAINST_PLAN = 0.7


def finding(code: FindingCode, message: str, subject: str | None = None) -> TenderFinding:
    return TenderFinding(code=code, message=message, subject=subject)


def tender_findings(case: Case, award: Award) -> Iterator[TenderFinding]:
    if award.tied:
        yield finding("tie", award.statement)
    for row in award.standings:
        if row.barred:
            yield finding("bid_barred", f"{row.bidder} cannot win. {' '.join(row.barred)}", row.bidder)
    for bid in case.excluded:
        yield finding("bid_excluded", f"{bid.name} was excluded: {bid.reason}", bid.name)
    for member in case.withdrawn:
        yield finding("member_withdrawn", f"{member.name} was withdrawn: {member.reason}", member.name)
    if case.tender.members:
        yield from _committee(case)
    for offer in case.bids:
        yield from _offer(case.tender, offer)


def _committee(case: Case) -> Iterator[TenderFinding]:
    size, experts = len(case.members), sum(bool(member.expert) for member in case.members)
    if size < LEAST_MEMBERS:
        message = f"The committee has {counted(size, 'member')}. Taiwan's rules ask for at least {LEAST_MEMBERS}."
        yield finding("small_committee", message)
    if all(member.expert is None for member in case.members):
        yield finding("experts_not_stated", "No member is marked as an expert or not, so their share was not checked.")
    elif experts < 2 or 3 * experts < size:
        message = f"The committee of {size} has {counted(experts, 'outside expert')}."
        yield finding("too_few_experts", f"{message} Taiwan's rules ask for at least two, and at least a third.")


def _offer(tender: Tender, bid: Bid) -> Iterator[TenderFinding]:
    name, advice = bid.bidder, "The bid still counts; consider asking for an explanation."
    if tender.budget and bid.price > tender.budget:
        message = f"{name}'s price of {amount(bid.price)} is over the budget of {amount(tender.budget)}."
        yield finding("over_budget", message, name)
    basis, base, share = ("budget", tender.budget, LOW_AGAINST_BUDGET)
    if tender.estimate:
        basis, base, share = ("estimate", tender.estimate, LOW_AGAINST_ESTIMATE)
    if base and (part := round(bid.price / base, 12)) < share:
        message = f"{name}'s price is {percent_down(part)} of the {basis}, and under {share:.0%} is abnormally low."
        yield finding("abnormally_low_price", f"{message} {advice}", name)

    time, plan = bid.time, tender.planned_months or tender.planned_days
    if not (time and plan):
        return
    if time > plan:
        unit = "months" if bid.months else "days"
        message = f"{name}'s time of {amount(time)} {unit} is over the planned {amount(plan)}."
        yield finding("over_planned_time", message, name)
    if (part := round(time / plan, 12)) < SHORT_AGAINST_PLAN:
        message = f"{name}'s time is {percent_down(part)} of the plan, and under {SHORT_AGAINST_PLAN:.0%} is"
        yield finding("abnormally_short_time", f"{message} abnormally short. {advice}", name)
