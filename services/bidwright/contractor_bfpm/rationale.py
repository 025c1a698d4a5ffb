"""Why the winner won: what it had for it and against it, beside the next bid and beside the cheapest."""

from collections.abc import Iterator
from typing import NamedTuple

from bidwright.contractor_bfpm.tender.case import Case
from bidwright.contractor_bfpm.wording import say
from bidwright.presentation.figures import listed, told_apart
from bidwright.schemas.contractors import AnyResult, Bid, RankResponse, TallyResponse


class Difference(NamedTuple):
    """One way in which the winner differs from a rival. `lead` is positive where it is better, and 0 where level."""

    lead: float
    words: str


def why_it_won(case: Case, result: AnyResult) -> str | None:
    """Compare the winner with the next bid and the cheapest. None if nobody won, or if the win settled a tie."""
    award = result.award
    winner, out = award.winning_bid, award.why_passed_over
    if not winner or award.drew_lots:
        return None
    rivals = [row for row in award.standings if not (row is winner or row.barred or row.bidder in out)]
    if not rivals:
        return say("why.alone", winner=winner.bidder)
    if rivals[0].rank == winner.rank or rivals[0].value == winner.value:
        return None
    cheapest = min(rivals, key=lambda row: row.price or float("inf"))
    sentences = [_against(case, result, winner.bidder, rivals[0].bidder, "why.next")]
    if cheapest is not rivals[0] and (cheapest.price or 0) < (winner.price or 0):
        sentences.append(_against(case, result, winner.bidder, cheapest.bidder, "why.cheapest"))
    return " ".join(filter(None, sentences)) or None


def _against(case: Case, result: AnyResult, winner: str, rival: str, key: str) -> str | None:
    """One sentence on where the winner was worse than a rival, and where better. None if it was nowhere better."""
    bids = [case.bids[case.bidders.index(name)] for name in (winner, rival)]
    if result.award.method == "lowest_bid":
        differences = [_price(*bids)]
    elif isinstance(result, RankResponse):
        differences = list(_on_ratings(result, *bids))
    else:
        differences = list(_on_points(case, result, *bids))
    better, worse = ([each.words for each in differences if sign * each.lead > 0] for sign in (1, -1))
    balance = say("why.but", worse=listed(worse), better=listed(better)) if worse else listed(better)
    return say(key, winner=winner, rival=rival, balance=balance) if better else None


def _lower(what: str, ours: float | None, theirs: float | None, *, counts: bool = True, **values: str) -> Difference:
    """Compare two figures of which the lower is better. If it does not count in the award, mention only a worse one."""
    if ours is None or theirs is None or ours == theirs or (ours < theirs and not counts):
        return Difference(0, "")
    one, other = told_apart(ours, theirs)
    side = "less" if ours < theirs else "more"
    return Difference(theirs - ours, say(f"why.{what}_{side}", one=one, other=other, **values))


def _price(winner: Bid, rival: Bid, *, counts: bool = True) -> Difference:
    return _lower("price", winner.price, rival.price, counts=counts)


def _time(winner: Bid, rival: Bid, *, counts: bool) -> Difference:
    return _lower("time", winner.time, rival.time, counts=counts, unit="days" if winner.days else "months")


def _on_ratings(result: RankResponse, winner: Bid, rival: Bid) -> Iterator[Difference]:
    """The offers, and the committee's confidence that they will be kept."""
    cells = {bid.bidder: bid.criteria for bid in result.bids}
    pairs = {name: (cells[winner.bidder][name], cells[rival.bidder][name]) for name, w in result.weights.items() if w}
    offered = {name: round(ours.utility - theirs.utility, 9) for name, (ours, theirs) in pairs.items()}
    assessed = {name for name, pair in pairs.items() if any(each.source != "bid" for each in pair)}
    yield _price(winner, rival, counts="cost" not in assessed and offered.get("cost", 0) > 0)
    yield _time(winner, rival, counts="duration" not in assessed and offered.get("duration", 0) > 0)
    trusted = {name: round(ours.success - theirs.success, 9) for name, (ours, theirs) in pairs.items()}
    for sign, side in [(1, "more"), (-1, "less")]:
        if names := [name for name in pairs if name in assessed and sign * offered[name] > 0]:
            yield Difference(sign, say(f"why.offer_{side}", criteria=listed(names)))
        if result.award.method != "mcdm" and (names := [name for name in pairs if sign * trusted[name] > 0]):
            where = "" if len(names) == len(pairs) else f" on {listed(names)}"
            yield Difference(sign, say(f"why.confidence_{side}", where=where))


def _on_points(case: Case, result: TallyResponse, winner: Bid, rival: Bid) -> Iterator[Difference]:
    """The offers, the committee's points and, under a rank sum, the members' places."""
    rules, traits = result.rules, case.traits
    ours, theirs = (next(each for each in result.bids if each.bidder == bid.bidder) for bid in (winner, rival))
    leads = {item.id: ours.items.get(item.id, 0) - theirs.items.get(item.id, 0) for item in rules.items}
    earned = {item.kind for item in rules.items if item.formula and leads[item.id] > 0}
    yield _price(winner, rival, counts=traits.uses_price or "price" in earned)
    if traits.counts_time:
        yield _time(winner, rival, counts=bool(traits.per_day) or "time" in earned)
    if traits.counts_points and case.has_points:
        chief = max(rules.judged, key=lambda item: leads[item.id]) if len(rules.judged) > 1 else None
        where = say("why.chiefly", item=chief.name) if chief and leads[chief.id] > 0 else ""
        fewer = _lower("points", ours.given, theirs.given, where=where)
        yield Difference(-fewer.lead, fewer.words)
    if result.award.method == "rank_sum" and not result.consensus:
        yield _lower("places", ours.value, theirs.value)
