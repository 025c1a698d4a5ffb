"""Checks that the members' sheets and the bids hold what the tender's methods need, and nothing that it lacks."""

import math
from collections.abc import Iterable, Iterator, Mapping
from decimal import Decimal

from bidwright.contractor_bfpm.tender.case import Case
from bidwright.contractor_bfpm.tender.faults import Fault, unknown
from bidwright.contractor_bfpm.wording import say
from bidwright.presentation.figures import in_full, listed
from bidwright.schemas.contractors import CRITERIA, METHOD_NAMES, Bid, Consensus, Criterion, Item, Member
from bidwright.schemas.contractors.terms import OVERALL
from bidwright.schemas.errors import field_path
from bidwright.schemas.wording import Worded


def sheet_faults(case: Case) -> Iterator[Fault]:
    """The faults of the sheets of each kind that will be worked."""
    yield from _unknown_names(case)
    if not case.bids:
        return
    yield from _missing_sheets(case)
    if case.is_tallied:
        yield from _point_faults(case) if case.has_item_points else _stated_score_faults(case)
        if not _can_fail_on_points(case):  # otherwise only the count can tell which bids need an offer
            yield from missing_offers(case, case.bids)
    elif case.only_tally:
        yield "award_method", say("nothing_to_tally")
    if case.is_rated and not case.only_tally:
        yield from _term_faults(case)
        yield from _success_faults(case)
        yield from _commitment_faults(case)


def _unknown_names(case: Case) -> Iterator[Fault]:
    """Entries for a bidder, factor or item that the tender does not have, or for an item that nobody may score."""
    tender, bidders = case.tender, {bid.bidder for bid in case.tender.bids}
    factors = {factor for group in tender.factor_ids().values() for factor in group}
    judged, items = {item.id for item in case.tally_rules.judged}, {item.id for item in case.published_items}
    formulas = {item.id for item in case.published_items if item.formula}
    subjects = {OVERALL, *items, *([*CRITERIA, *factors] if tender.has_weights else ())}

    def faults(path: str, sheet: Mapping[str, Mapping[str, object]], columns: set[str], kind: str) -> Iterator[Fault]:
        yield from unknown(path, sheet, bidders, "bidder")
        for bidder, row in sheet.items():
            if not columns.issuperset(row):
                place, closed = field_path([path, bidder]), items - judged if columns is judged else set()
                for name in sorted(closed.intersection(row)):
                    key = "points_are_computed" if name in formulas else "price_not_sealed.judged"
                    yield f"{place}.{name}", say(key)
                yield from unknown(place, (name for name in row if name not in closed), columns, kind)

    members = {f"members[{index}]": member for index, member in enumerate(tender.members)}
    for path, member in members.items():
        yield from unknown(f"{path}.differences", member.differences, bidders, "bidder")
        yield from faults(f"{path}.ratings", member.ratings, factors, "factor")
        for name in member.items or ():
            if name not in items - formulas:
                yield f"{path}.items", say("specialist_item", name=name, items=listed(sorted(items - formulas), None))
    for path, author in (members | {"consensus": case.consensus}).items():
        yield from faults(f"{path}.scores", author.scores, judged, "item")
        yield from faults(f"{path}.reasons", author.reasons, subjects, "item or criterion")
    yield from unknown("consensus.resolutions", case.consensus.resolutions, bidders, "bidder")


def _missing_sheets(case: Case) -> Iterator[Fault]:
    """Members who lack a kind of sheet that others gave. A forgotten sheet could change the award."""
    given = {
        "sheet": case.scorers + case.raters + case.weighers,
        "points": case.scorers if case.tally_binds or case.tally_rules.has_minimums else [],
        "ratings": [] if case.tally_binds else case.raters + case.weighers,
    }
    names = {what: {member.id for member in members} for what, members in given.items() if members}
    if case.consensus_binds:
        names.setdefault("points", set())  # the record must hold the sheets from which the consensus came
    for member in case.members:
        if what := next((what for what in names if member.id not in names[what]), None):
            yield case.member_path(member), say("member_sheet_missing", member=member.id, what=what)


def _point_faults(case: Case) -> Iterator[Fault]:
    """Every item needs a scorer, and every cell that is a member's to fill must be filled and within its top mark."""
    for bid in case.bids:
        if bid.score is not None:
            yield f"{case.bid_path(bid)}.score", say("score_and_point_sheets")
    if case.has_specialists:
        yield from _specialist_faults(case)
    authors: dict[str, Member | Consensus] = {case.member_path(member): member for member in case.scorers}
    authors |= {"consensus": case.consensus} if case.has_agreed_scores else {}
    marks = [(item, item.id, item.top_mark) for item in case.tally_rules.judged]
    for path, author in authors.items():
        for bidder in case.bidders:
            row = author.scores.get(bidder, {})
            for item, name, most in marks:
                if isinstance(author, Member) and not author.is_to_score(name):
                    if name in row:
                        yield f"{path}.scores.{bidder}.{name}", say("not_own_item", item=item.name)
                elif name not in row:
                    yield f"{path}.scores.{bidder}.{name}", _points_missing(author, bidder, item)
                elif row[name] > most:
                    key = "too_many_points.mark" if item.scale else "too_many_points.item"
                    yield f"{path}.scores.{bidder}.{name}", say(key, most=in_full(most))


def _points_missing(author: Member | Consensus, bidder: str, item: Item) -> Worded:
    """The message for an empty cell. A wholly blank bid suggests a conflict of interest; a blank item, a specialist."""
    if isinstance(author, Member) and not author.scores.get(bidder):
        return say("points_missing.bidder", member=author.id, bidder=bidder)
    if isinstance(author, Member) and not any(item.id in row for row in author.scores.values()):
        return say("points_missing.item", member=author.id, item=item.name)
    return say("points_missing", bidder=bidder, item=item.name)


def _specialist_faults(case: Case) -> Iterator[Fault]:
    """Items that nobody scores, and rules that need each member's own total."""
    for index, item in enumerate(case.published_items):
        if item in case.tally_rules.judged and not case.scorers_of(item.id):
            yield f"tally.items[{index}].id", say("item_without_scorer", item=item.name)
    if case.tender.award_method == "rank_sum":
        yield "award_method", say("specialists_have_no_total.ranks")
    elif case.tally_rules.committee_score == "sum":
        yield "tally.committee_score", say("specialists_have_no_total.sum")


def _stated_score_faults(case: Case) -> Iterator[Fault]:
    """Without point sheets, each bid must state its score if that counts, and no rule may need points by item."""
    rules, judged = case.tally_rules, case.tally_rules.judged
    has_minimum = any(item.minimum for item in judged)
    has_bar = has_minimum or (case.tally_binds and case.pass_mark)
    is_needed = case.has_points or has_bar or (case.traits.counts_points and (judged or not rules.items))
    if is_needed and judged and case.members and not case.has_points:
        for member in case.members:
            yield case.member_path(member), say("point_sheets_needed.member", member=member.id)
        return
    if case.tally_method == "rank_sum":
        yield "members", say("point_sheets_needed.rank_sum")
        return
    if rules.tie_break == "heaviest_item":
        yield "tally.tie_break", say("point_sheets_needed.tie")
    if has_minimum and len(judged) > 1:
        yield "members", say("point_sheets_needed.minimum")
    elif is_needed:
        most = float(sum(Decimal(repr(item.points)) for item in judged))
        for bid in case.bids:
            if bid.score is None:
                yield f"{case.bid_path(bid)}.score", say("score_needed")
            elif judged and bid.score > most:
                yield f"{case.bid_path(bid)}.score", say("too_many_points.score", most=in_full(most))


def _can_fail_on_points(case: Case) -> bool:
    return bool(case.tally_binds and case.pass_mark) or any(item.minimum for item in case.tally_rules.judged)


def missing_offers(case: Case, passed: Iterable[Bid]) -> Iterator[Fault]:
    """The prices and times that a tally lacks. A bid that failed on its points needs none: it may stay unopened."""
    method = METHOD_NAMES[case.tally_method]
    priced, timed = case.traits.counts_price or case.tender.max_price, case.traits.counts_time
    unit = case.tender.time_unit or ("months" if any(bid.months for bid in case.bids) else "days")
    before_opening = not any(bid.price for bid in case.bids) and case.has_points and not case.tender.shortlist
    for bid in () if case.tender.prices_sealed else passed:
        if priced and not bid.price:
            key = "offer_needed.sealed" if before_opening else "offer_needed.tally"
            yield f"{case.bid_path(bid)}.price", say(key, offer="price", method=method)
        if timed and not bid.time:
            yield f"{case.bid_path(bid)}.{unit}", say("offer_needed.tally", offer="time", method=method)


def _term_faults(case: Case) -> Iterator[Fault]:
    """A member compares each factor with the next, and each bidder but the reference with the reference."""
    groups, reference = case.tender.factors_in_use(), case.tender.reference_bidder
    for member in case.members:
        for criterion, terms in member.importance.items():
            if terms and len(terms) != (needed := len(groups[criterion]) - 1):
                message = say("importance_incomplete", needed=needed, given=len(terms))
                yield f"{case.member_path(member)}.importance.{criterion}", message
        if reference and member.differences.get(reference):
            yield f"{case.member_path(member)}.differences.{reference}", say("reference_compared")


def _success_faults(case: Case) -> Iterator[Fault]:
    """Each chance of delivery, and each set of factor weights, is either stated or on the members' sheets."""
    rated = {name: set[str]().union(*(each.ratings.get(name, ()) for each in case.members)) for name in case.bidders}
    for criterion, factors in case.tender.factor_ids().items():
        path = f"factor_weights.{criterion}"
        compared = any(member.importance.get(criterion) for member in case.members)
        is_weighed = compared or criterion in case.tender.factor_weights or len(factors) == 1
        if compared and criterion in case.tender.factor_weights:
            yield path, say("stated_and_on_sheets")
        for bid in case.bids:
            blank = [factor for factor in factors if factor not in rated[bid.bidder]]
            is_rated, is_stated = blank != factors, criterion in bid.success
            if is_rated and is_stated:
                yield f"{case.bid_path(bid)}.success.{criterion}", say("stated_and_on_sheets")
            elif is_rated and not is_weighed:
                yield path, say("factor_weights_needed")
            if blank and not is_stated:
                message = say("ratings_missing", bidder=bid.bidder, factors=listed(blank))
                yield f"{case.bid_path(bid)}.success.{criterion}", message


def _commitment_faults(case: Case) -> Iterator[Fault]:
    """Each commitment is voted, or else stated or measured from the bid's offer."""
    voted: dict[str, set[Criterion]] = {bidder: set() for bidder in case.bidders}
    for member in case.members:
        for bidder in (voted.keys() & member.differences) - {case.tender.reference_bidder}:
            voted[bidder].update(member.differences[bidder])
    if any(voted.values()) and case.reference is None:
        yield "reference_bidder", say("reference_needed")
    compares_prices = case.tender.max_price or case.tender.award_method == "lowest_bid"
    for bid in case.bids:
        if compares_prices and not (bid.price or case.tender.prices_sealed):
            yield f"{case.bid_path(bid)}.price", say("offer_needed.compared")
        for criterion, commitment in zip(CRITERIA, case.commitments(bid), strict=True):
            if criterion in voted[bid.bidder] and criterion in bid.commitment_pct:
                yield f"{case.bid_path(bid)}.commitment_pct.{criterion}", say("stated_and_on_sheets")
            elif criterion not in voted[bid.bidder] and math.isnan(commitment):
                yield _unmeasured(case, bid, criterion)
    if case.reference and case.reference.excluded:  # its offer still anchors the votes
        for criterion, commitment in zip(CRITERIA, case.commitments(case.reference), strict=True):
            if math.isnan(commitment) and any(criterion in criteria for criteria in voted.values()):
                yield _unmeasured(case, case.reference, criterion)


def _unmeasured(case: Case, bid: Bid, criterion: Criterion) -> Fault:
    """What is missing for a commitment to come from the bid."""
    if criterion == "cost" and bid.price is None:
        return f"{case.bid_path(bid)}.price", say("offer_needed.cost")
    if criterion == "cost":
        return "budget", say("budget_needed")
    unit = "days" if case.tender.planned_days or bid.days else "months"
    if case.tender.planned_time:
        return f"{case.bid_path(bid)}.{unit}", say("offer_needed.duration")
    return f"planned_{unit}", say("planned_time_needed")
