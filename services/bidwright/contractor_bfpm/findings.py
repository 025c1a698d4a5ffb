"""What the committee should know before it signs, under any method: of the award, the offers and the record."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from statistics import median

from bidwright.contractor_bfpm.methods.interface import Method
from bidwright.contractor_bfpm.tender.case import Case
from bidwright.contractor_bfpm.tender.faults import says_why
from bidwright.contractor_bfpm.wording import say
from bidwright.presentation.figures import counted, in_full, listed, share, share_down
from bidwright.schemas.contractors import Award, Bid, Member, TenderFinding
from bidwright.schemas.contractors.terms import OVERALL

# Taiwan's Government Procurement Act, Art. 94.
LEAST_MEMBERS = 5
# Few places put a number on an abnormally low price. These are from Taiwan's Enforcement Rules, Art. 79.
LOW_AGAINST_ESTIMATE = 0.8
LOW_AGAINST_BUDGET = 0.7
# No rule sets these. They mirror the budget's.
LOW_AGAINST_OTHERS = SHORT_AGAINST_PLAN = 0.7
WELL_OVER_ESTIMATE = 1.1  # nor this

# What was scored: by bidder, each item or criterion, with the factors whose reasons together would do in its place.
Scored = Mapping[str, Mapping[str, Sequence[str]]]
Reasons = Mapping[str, Mapping[str, str]]

finding = TenderFinding.of


def findings_of(method: Method, award: Award) -> list[TenderFinding]:
    """All findings on one method's result. Those on the award's firmness and its record need the method to bind."""
    case = method.case
    findings = [*_award(case, award), *_competition(case, award), *_identical_prices(case), *_committee(case)]
    for bid in case.bids:
        findings += [*_price(case, bid), *_time(case, bid)]
    findings += method.findings(award)
    if method.binds:
        findings += _overturning(method, award)
        findings += [*_reversals(method, award), *_unresolved(case, disputed(findings)), *_missing_reasons(case)]
    return findings


def disputed(findings: Sequence[TenderFinding]) -> dict[str, str]:
    """The marked difference between members, for each bidder that has one."""
    return {found.subject: found.message for found in findings if found.code == "members_disagree" and found.subject}


def _award(case: Case, award: Award) -> Iterator[TenderFinding]:
    """A tie, and each bid or member that is out."""
    if award.tied:
        yield finding(say("tie", statement=award.statement))
    for row in award.standings:
        if row.barred:
            yield finding(say("bid_barred", bidder=row.bidder, bars=" ".join(row.barred)), row.bidder)
    removals = {"bid_excluded": case.excluded, "member_withdrawn": case.withdrawn, "member_absent": case.absent}
    for code, removed in removals.items():
        yield from (finding(say(code, name=each.name, reason=each.reason), each.name) for each in removed)
    if case.tender.unmatched_files:
        yield finding(say("file_not_matched", members=listed(case.tender.unmatched_files)))
    if case.tender.published_digest not in (None, case.identity.rules_digest):
        yield finding(say("rules_changed"))


def _competition(case: Case, award: Award) -> Iterator[TenderFinding]:
    """A bid that had no rival, or none that could win, and a winner that is well over the estimate."""
    contenders, estimate = [row.bidder for row in award.standings if not row.barred], case.tender.estimate
    if len(case.tender.bids) == 1:
        yield finding(say("single_bid", bidder=case.bidders[0]), case.bidders[0])
    elif len(contenders) == 1 and not case.tender.tie_evaluated_again:
        yield finding(say("all_rivals_excluded", bidder=contenders[0]), contenders[0])
    price = award.winning_bid.price if award.winning_bid else None
    if price and estimate and round(price / estimate, 12) > WELL_OVER_ESTIMATE:
        figures = {"price": in_full(price), "share": share(price / estimate - 1, 1), "estimate": in_full(estimate)}
        yield finding(say("winner_over_estimate", bidder=award.winner, **figures), award.winner)


def _identical_prices(case: Case) -> Iterator[TenderFinding]:
    """Bidders who ask the same price, unless all do in a contest at a fixed price."""
    asking: dict[float, list[str]] = {}
    for bid in case.ordered.bids:
        if bid.price:
            asking.setdefault(bid.price, []).append(bid.bidder)
    for price, bidders in asking.items():
        if len(bidders) > 1 and (len(asking) > 1 or _price_counts(case)):
            yield finding(say("identical_prices", bidders=listed(bidders), price=in_full(price)))


def _price_counts(case: Case) -> bool:
    if case.tally_binds:
        return case.traits.uses_price or any(item.kind == "price" for item in case.tally_rules.items)
    return case.tender.award_method == "lowest_bid" or (case.tender.weights or {}).get("cost") != 0


def _committee(case: Case) -> Iterator[TenderFinding]:
    """A committee without a quorum or, in Taiwan, one that is too small or has too few experts."""
    members, seats = case.judges or case.members, len(case.tender.members)
    in_taiwan = case.tender.jurisdiction == "taiwan"
    size, experts = len(members), sum(bool(member.expert) for member in members)
    if 2 * size < seats:
        yield finding(say("no_quorum.taiwan" if in_taiwan else "no_quorum", size=size, seats=seats))
    if not (seats and in_taiwan):
        return
    took_part = counted(size, "member")
    if size < LEAST_MEMBERS:
        yield finding(say("small_committee", members=took_part, least=LEAST_MEMBERS))
    if all(member.expert is None for member in members):
        yield finding(say("experts_not_stated"))
    elif experts < 2 or 3 * experts < size:
        yield finding(say("too_few_experts", members=took_part, experts=counted(experts, "outside expert")))


def _price(case: Case, bid: Bid) -> Iterator[TenderFinding]:
    """A price that is over the budget, or abnormally low."""
    tender, name, price = case.tender, bid.bidder, bid.price
    if price is None:
        return
    if tender.budget and price > tender.budget:
        yield finding(say("over_budget", bidder=name, price=in_full(price), budget=in_full(tender.budget)), name)
    if tender.estimate:
        key, base, least = "abnormally_low_price.estimate", tender.estimate, LOW_AGAINST_ESTIMATE
    elif tender.budget:
        key, base, least = "abnormally_low_price.budget", tender.budget, LOW_AGAINST_BUDGET
    else:
        others = [other.price for other in case.bids if other.price and other is not bid]
        key, base, least = "price_far_below_others", median(others or [price]), LOW_AGAINST_OTHERS
    if (part := round(price / base, 12)) < least:
        yield finding(say(key, bidder=name, share=share_down(part), least=least), name)


def _time(case: Case, bid: Bid) -> Iterator[TenderFinding]:
    """A time that is over the plan, or abnormally short."""
    name, time, plan, unit = bid.bidder, bid.time, case.tender.planned_time, case.tender.time_unit
    if not (time and plan):
        return
    if time > plan:
        yield finding(say("over_planned_time", bidder=name, time=in_full(time), unit=unit, plan=in_full(plan)), name)
    if (part := round(time / plan, 12)) < SHORT_AGAINST_PLAN:
        yield finding(say("abnormally_short_time", bidder=name, share=share_down(part), least=SHORT_AGAINST_PLAN), name)


def _overturning(method: Method, award: Award) -> Iterator[TenderFinding]:
    """Agreed scores that give a winner whom no member's own sheet gives."""
    choices = method.members_choices() if award.winner and not award.passed_over else []
    if choices and award.winner not in choices:
        yield finding(say("consensus_overturns_members", winner=award.winner, choices=listed(choices)))


def _reversals(method: Method, award: Award) -> Iterator[TenderFinding]:
    """Each losing bid without which the winner would not have won."""
    won_outright = award.winner and not (award.drew_lots or award.passed_over)
    if not (won_outright and method.depends_on_rivals) or len(method.case.bids) < 3:
        return
    cause = say("reversal_cause.ranks" if method.name == "rank_sum" else "reversal_cause.points")
    for recount in method.without_each_bidder():
        if award.winner not in (recount.without, recount.winner):
            key = "rank_reversal" if recount.winner else "rank_reversal.tie"
            message = say(key, loser=recount.without, rival=recount.winner, winner=award.winner, cause=cause)
            yield finding(message, recount.without)


def _unresolved(case: Case, bidders: Iterable[str]) -> Iterator[TenderFinding]:
    """The marked differences of which the record does not say how they were handled."""
    for bidder in bidders:
        if bidder not in case.consensus.resolutions and not case.consensus_binds:
            yield finding(say("difference_unresolved", bidder=bidder), bidder)


def _missing_reasons(case: Case) -> Iterator[TenderFinding]:
    """The scores that have no reason. Awards are set aside for the lack of them."""
    agreed = scored_by_committee(case)
    if not any(agreed.values()):
        return
    if not any(case.consensus.reasons.values()) and not any(any(each.reasons.values()) for each in case.members):
        yield finding(say("reason_missing"))
        return
    for member in case.members:
        if gaps := _gaps(case, _scored_by(member, case), member.reasons):
            yield finding(say("reason_missing.member", member=member.id, scores=gaps), member.id)
    if gaps := _gaps(case, agreed, case.consensus.reasons):
        yield finding(say("reason_missing.consensus", scores=gaps), "consensus")


def scored_by_committee(case: Case) -> Scored:
    """What the committee as a whole must give a reason for."""
    items = [item.id for item in case.tally_rules.judged] if case.has_item_points else [OVERALL] * case.has_points
    subjects: dict[str, Sequence[str]] = dict.fromkeys(items, ())
    if case.is_rated and not case.tally_binds:
        subjects.update(case.tender.factor_ids().items())
    return dict.fromkeys(case.bidders, subjects)


def _scored_by(member: Member, case: Case) -> Scored:
    """What one member must give a reason for: each item that it scored, and each criterion that it judged."""
    scored: dict[str, dict[str, Sequence[str]]] = {}
    factors = case.tender.factor_ids() if case.is_rated else {}
    for bidder in case.bidders:
        scored[bidder] = dict.fromkeys(member.scores.get(bidder, ()), ())
        for criterion, group in factors.items():
            rated = [factor for factor in group if factor in member.ratings.get(bidder, ())]
            if rated or criterion in member.differences.get(bidder, ()):
                scored[bidder][criterion] = rated
    return scored


def unexplained(case: Case, scored: Scored, reasons: Reasons) -> Iterator[tuple[str, str, str]]:
    """Each score that has no reason: its bidder, and the key and the name of what was scored."""
    names = {item.id: item.name for item in case.tally_rules.items} | {OVERALL: "the whole bid"}
    for bidder, subjects in scored.items():
        given = {subject for subject, text in reasons.get(bidder, {}).items() if says_why(text)}
        for subject, factors in subjects.items():
            if subject not in given and not (factors and given.issuperset(factors)):
                yield bidder, subject, names.get(subject, subject)


def _gaps(case: Case, scored: Scored, reasons: Reasons) -> str | None:
    """The scores that have no reason, counted and listed. None if all have one."""
    gaps = [f"{bidder} on {name}" for bidder, _, name in unexplained(case, scored, reasons)]
    return f"{counted(len(gaps), 'score')}: {listed(gaps)}" if gaps else None
