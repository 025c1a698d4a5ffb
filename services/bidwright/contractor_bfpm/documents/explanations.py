"""Why a bid lost, in sentences that are true to a reader who does not know the method."""

from collections.abc import Iterator

from bidwright.contractor_bfpm.tender.case import Case
from bidwright.contractor_bfpm.tender.rules import Traits
from bidwright.presentation.figures import amount, in_full, number, places_to_tell_apart, told_apart
from bidwright.schemas.base import DAYS_PER_MONTH
from bidwright.schemas.contractors import AnyResult, Bid, PlacedBid, RankResponse, TallyResponse
from bidwright.schemas.contractors.documents import DebriefPart
from bidwright.schemas.contractors.ranking import CriterionResult, TalliedBid
from bidwright.schemas.contractors.terms import CRITERIA, METHOD_NAMES, Criterion

_LEAST_GAP = 0.005  # a smaller one would be written 0.00


def why_it_lost(
    case: Case, result: AnyResult, own: PlacedBid, winner: PlacedBid, parts: list[DebriefPart]
) -> list[str]:
    method, values = result.award.method, _against(winner.value, own.value)
    if method == "lowest_bid":
        return [f"The winning price was lower: {values}."]
    if isinstance(result, RankResponse):
        return [f"The winning bid had the higher value: {values}.", *_by_criterion(case, result, own, winner, parts)]
    bids = {bid.bidder: bid for bid in result.bids}
    ours, theirs = bids[own.bidder], bids[winner.bidder]
    if method == "rank_sum" and not result.consensus:
        return list(_by_ranks(ours, theirs))
    if not case.traits.uses_price:
        totals = _against(theirs.score, ours.score)
        return [f"The winning bid had more points in all: {totals}.", *_by_item(result, ours, theirs, parts)]
    return [f"The winning bid had the lower {METHOD_NAMES[method]}: {values}.", *_by_term(result, ours, theirs, parts)]


def working(case: Case, result: TallyResponse, bidder: str) -> Iterator[str]:
    """Where the points came from, and the sums by which a bidder can check its own result and the winner's."""
    rules, method, early = result.rules, result.award.method, case.tender.is_early
    if result.consensus:
        order = " They put the bids in one order, in place of each member's." if method == "rank_sum" else ""
        yield f"The committee's points are those that it agreed as a whole.{order}"
    elif case.has_specialists:
        yield "On each item, the committee's points are the mean of the members who scored that item."
    elif len(result.members) > 1:
        yield f"The committee's points are the {rules.committee_score} of {len(result.members)} members' points."
    available = sum(item.points for item in rules.judged) * sheets_summed(result)
    both = [bid for name in dict.fromkeys([bidder, result.winner]) for bid in result.bids if bid.bidder == name]
    places = places_to_tell_apart(bid.value or 0 for bid in both)
    for bid in both:
        whose = "your bid" if bid.bidder == bidder else "the winning bid"
        if case.has_points:
            given = bid.given or 0
            out_of = f" of {amount(available)}" if available else ""
            scaled = f", which scale to {amount(given * result.scale)}" if result.scale and not early else ""
            yield f"The committee gave {whose} {amount(given)}{out_of} points{scaled}."
        if not early and bid.value is not None and len(terms := list(_terms(case, bid))) > 1:
            value = number(bid.value, places) if bid.value % 1 else amount(bid.value)
            yield f"The {METHOD_NAMES[method]} of {whose} is {value}: {', '.join(terms)}."


def sheets_summed(result: TallyResponse) -> int:
    """How many sheets are added up in a score: one, unless the members' points are summed."""
    return len(result.members) or 1 if result.rules.committee_score == "sum" and not result.consensus else 1


def _terms(case: Case, bid: TalliedBid) -> Iterator[str]:
    rules, traits, score = case.tally_rules, case.traits, bid.score or 0
    yield f"its price of {in_full(bid.price)}"
    if per_day := traits.per_day:
        days = bid.days or (bid.months or 0) * DAYS_PER_MONTH
        yield f"plus {amount(days * per_day)} for {in_full(days)} days"
    if rules.value_per_point:
        yield f"less {amount(score * rules.value_per_point)} for {amount(score, 4)} points"
    if traits.divides_by_score:
        yield f"{'all ' if per_day else ''}divided by {amount(score, 4)} points"


def _against(theirs: float | None, yours: float | None) -> str:
    return ", against your ".join(told_apart(theirs or 0, yours or 0))


def _gaps(parts: list[DebriefPart]) -> list[tuple[float, DebriefPart]]:
    """The winner's lead on each part, the largest first."""
    gaps = [(part.winner - part.own, part) for part in parts if part.own is not None and part.winner is not None]
    return sorted((each for each in gaps if abs(each[0]) >= _LEAST_GAP), key=lambda each: -each[0])


def _by_item(result: TallyResponse, ours: TalliedBid, theirs: TalliedBid, parts: list[DebriefPart]) -> Iterator[str]:
    """The gap on each item. Items whose points are not shown are taken together, so that the gaps add up."""
    gaps = [(gap, part.name, part.computed) for gap, part in _gaps(parts)]
    shown = [gap for gap, _, computed in gaps if not computed]
    rest = (theirs.given or 0) - (ours.given or 0) - sum(shown)
    if gaps and abs(rest) >= _LEAST_GAP * len(result.rules.items):
        gaps.append((rest, f"the {'other ' * bool(shown)}items that it scored", False))
    for gap, name, computed in sorted(gaps, key=lambda each: -each[0]):
        giver = "the published formula" if computed else "the committee"
        ahead, behind = ("the winner", "your bid") if gap > 0 else ("your bid", "the winner")
        scaled = f", or {number(abs(gap) * result.scale, 2)} once scaled" if result.scale and not computed else ""
        yield f"On {name}, {giver} gave {ahead} {number(abs(gap), 2)} more points than {behind}{scaled}."


def _by_ranks(ours: TalliedBid, theirs: TalliedBid) -> Iterator[str]:
    yield f"The places that members gave the winning bid add up to less: {_against(theirs.value, ours.value)}."
    if (ours.score or 0) >= (theirs.score or 0):
        more = "as many points as" if ours.score == theirs.score else "more points than"
        yield f"Your bid had {more} the winner's, but under this rule points only set each member's order."


def _by_term(result: TallyResponse, ours: TalliedBid, theirs: TalliedBid, parts: list[DebriefPart]) -> Iterator[str]:
    """Say on which of price, time and score the winner was better, among those that count."""
    traits = Traits(result.award.method, result.rules)
    if (theirs.price or 0) < (ours.price or 0):
        yield f"Its price was lower: {_against(theirs.price, ours.price)}."
    their_time, your_time = (bid.days or bid.months or 0 for bid in (theirs, ours))
    if traits.counts_time and their_time < your_time:
        yield f"Its time, in {'days' if ours.days else 'months'}, was shorter: {_against(their_time, your_time)}."
    if (theirs.score or 0) > (ours.score or 0) and traits.counts_points:
        yield f"Its score was higher: {_against(theirs.score, ours.score)}."
        yield from _by_item(result, ours, theirs, parts)


def _by_criterion(
    case: Case, result: RankResponse, own: PlacedBid, winner: PlacedBid, parts: list[DebriefPart]
) -> Iterator[str]:
    """Explain the gap on each criterion by its two causes: the offers, and the confidence that they are kept."""
    cells = {bid.bidder: bid.criteria for bid in result.bids}
    offers = {bid.bidder: bid for bid in case.bids}
    for gap, part in _gaps(parts[: len(CRITERIA)]):
        criterion = CRITERIA[parts.index(part)]
        ours, theirs = cells[own.bidder][criterion], cells[winner.bidder][criterion]
        causes = [_offers(criterion, ours, theirs, offers[own.bidder], offers[winner.bidder])]
        if result.award.method != "mcdm":
            causes.append(_confidence(ours.success, theirs.success))
        opposed = (theirs.utility - ours.utility) * (theirs.success - ours.success) < 0
        cause = (", but " if opposed else ", and ").join(causes)
        ahead = "the winner" if gap > 0 else "your bid"
        yield f"On {criterion}, {cause}. In all, that put {ahead} {number(abs(gap), 2)} points ahead there."


def _offers(criterion: Criterion, ours: CriterionResult, theirs: CriterionResult, yours: Bid, winners: Bid) -> str:
    lead = round(theirs.utility - ours.utility, 9)
    if {ours.source, theirs.source} != {"bid"}:
        whose = "the winner's" if lead > 0 else "your"
        return f"{whose} offer was assessed as the better" if lead else "the two offers were assessed as worth the same"
    if criterion == "quality":
        return "both bids were taken to meet the specification"
    unit = "" if criterion == "cost" else " days" if yours.days else " months"
    your, their = (in_full(bid.price if criterion == "cost" else bid.time) + unit for bid in (yours, winners))
    if your == their:
        return f"both bids offered {your}"
    aside = "" if lead else ", which count the same under the rules"
    return f"the winner offered {their} against your {your}{aside}"


def _confidence(ours: float, theirs: float) -> str:
    lead = round(theirs - ours, 9)
    if not lead:
        return "the committee had the same confidence that each would deliver"
    return f"the committee had more confidence that {'the winner' if lead > 0 else 'you'} would deliver"
