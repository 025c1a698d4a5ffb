"""Members' point sheets, checked and totalled in exact decimals."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from decimal import MAX_PREC, Context, Decimal
from functools import reduce

from bidwright.contractor_bfpm.tender.case import Case
from bidwright.contractor_bfpm.wording import Fault, amount, listed, refuse
from bidwright.schemas.contractors import TALLY_METHODS, Member, TallyRules

_NEVER_ROUND = Context(prec=MAX_PREC)


@dataclass(frozen=True)
class PointSheet:
    """One member's sheet. Each list runs over the bids."""

    member: Member
    points: list[list[Decimal]]  # [bid, item]
    totals: list[Decimal]
    ranks: list[Decimal]
    heaviest: list[Decimal]  # on the item with most points; on all of them, if several share the most
    firsts: list[bool]


def exact(number: float) -> Decimal:
    """The number as it was typed: up to 15 digits survive a float."""
    return Decimal(repr(number))


def total(numbers: Iterable[Decimal]) -> Decimal:
    return reduce(_NEVER_ROUND.add, numbers, Decimal(0))


def has_points(case: Case) -> bool:
    return any(bid.score is not None for bid in case.bids) or any(_scored(case, member) for member in case.members)


def read_point_sheets(case: Case, rules: TallyRules) -> list[PointSheet]:
    """Empty when the bids state their scores."""
    scorers = [member for member in case.members if _scored(case, member)]
    refuse(_sheet_faults(case, rules, scorers) if scorers else _stated_faults(case, rules))
    return [_sheet(case, rules, member) for member in scorers]


def _scored(case: Case, member: Member) -> bool:
    return any(member.scores.get(bid.bidder) for bid in case.bids)


def _sheet(case: Case, rules: TallyRules, member: Member) -> PointSheet:
    points = [[exact(member.scores[bid.bidder][item.id]) for item in rules.items] for bid in case.bids]
    totals = [total(row) for row in points]
    most, best = max(item.points for item in rules.items), max(totals)
    heavy = [index for index, item in enumerate(rules.items) if item.points == most]
    heaviest = [total(row[index] for index in heavy) for row in points]
    return PointSheet(member, points, totals, _ranks(totals, rules), heaviest, [own == best for own in totals])


def _ranks(totals: list[Decimal], rules: TallyRules) -> list[Decimal]:
    """1 for the highest total."""
    ordered = sorted(set(totals) if rules.equal_ranks == "1223" else totals)
    spans = [
        (len(ordered) - bisect_right(ordered, own) + 1, len(ordered) - bisect_left(ordered, own)) for own in totals
    ]
    return [exact((first + last) / 2 if rules.equal_ranks == "average" else first) for first, last in spans]


def _sheet_faults(case: Case, rules: TallyRules, scorers: list[Member]) -> Iterator[Fault]:
    for bid in case.bids:
        if bid.score is not None:
            yield f"{case.bid_path(bid)}.score", "The tender has members' point sheets. Give those or stated scores."
    for member in scorers:
        path = f"{case.member_path(member)}.scores"
        for bid in case.bids:
            row = member.scores.get(bid.bidder, {})
            if blank := [item.id for item in rules.items if item.id not in row]:
                yield f"{path}.{bid.bidder}", f"No points for {listed(blank)}. A tally needs a member's whole sheet."
            for item in rules.items:
                if row.get(item.id, 0) > item.points:
                    yield f"{path}.{bid.bidder}.{item.id}", f"The item has only {amount(item.points)} points."


def _stated_faults(case: Case, rules: TallyRules) -> Iterator[Fault]:
    if case.tender.award_method == "rank_sum":
        yield "members", "rank_sum needs each member's scores."
        return
    if case.tender.award_method not in TALLY_METHODS and not has_points(case):
        yield "award_method", "It names no tally, and the tender has no points to count. For ratings, use rank."
        return
    if rules.tie_break == "heaviest_item":
        yield "tally.tie_break", "heaviest_item needs members' scores by item."
    most = total(exact(item.points) for item in rules.items)
    for bid in case.bids:
        if bid.score is None:
            yield f"{case.bid_path(bid)}.score", "State the committee's score, or give members' scores."
        elif rules.items and exact(bid.score) > most:
            yield f"{case.bid_path(bid)}.score", f"The items have only {amount(float(most))} points."
