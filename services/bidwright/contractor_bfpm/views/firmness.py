"""How firm an award is. This is advice for the committee, and never reaches a bidder."""

from collections.abc import Iterator, Sequence

from bidwright.contractor_bfpm.views.award import BIDS_DRAWN, only_the_first
from bidwright.presentation.blocks import Cell, Note, Noted, Points, Section, Table
from bidwright.presentation.charts import PERCENT, Chart, Row, Span, Threshold
from bidwright.presentation.figures import amount, in_full, in_unit, number, share, share_down
from bidwright.schemas.contractors import CRITERIA, Robustness
from bidwright.schemas.contractors.award import Reranking, Result
from bidwright.schemas.contractors.terms import CLEAR_SHARE


def sections(result: Result) -> Iterator[Section]:
    advice = result.robustness
    if advice and advice.verdict not in ("no-eligible-bid", "comparison-only"):
        yield _first_place(advice)
        yield Section("What would change the result", [_changes(result, advice)])
        yield _prices(result, advice)


def _first_place(advice: Robustness) -> Section:
    shares = sorted(advice.first_place.items(), key=lambda pair: -pair[1])
    line = Threshold(100 * CLEAR_SHARE)
    rows = [
        Row(bidder, share_down(won), [Span(0, 100 * won, "muted" if place else "main"), line])
        for place, (bidder, won) in enumerate(shares[:BIDS_DRAWN])
    ]
    count, clear = number(advice.resamples), share(CLEAR_SHARE)
    tried = f"All {count} such committees were counted" if advice.exact else f"That was done {count} times (resamples)"
    lead = (
        "Suppose that each seat were filled by drawing one of the members' names from a hat, so that some count twice "
        f"and some not at all. {tried}. A win is clear from a chance of {clear}."
    )
    chart = Chart("Bidder", "% first", rows, PERCENT)
    return Section("The chance of first place", [chart, only_the_first(shares)], lead)


def _changes(result: Result, advice: Robustness) -> Points:
    leader = None if result.award.drew_lots else result.winner
    points = []
    if change := advice.weight_change:
        # Weights and prices are given in full: rounded, they might not win.
        weights = ", ".join(f"{name} {amount(100 * weight, 3)}%" for name, weight in change.weights.items())
        sequel = f"make {change.winner} the winner" if change.winner else "leave no winner"
        points.append(f"Moving {share(change.moved, 1)} of the weight (to {weights}) would {sequel}.")
    elif leader and result.award.method in ("bfpm", "mcdm", "mcpm"):
        points.append(f"No change of the criteria's weights would unseat {leader}.")
    points += _without("member", advice.without_member, leader)
    others = [each for each in advice.without_bidder if each.without != leader]
    return Points(points + _without("loser" if leader else "bidder", others, leader))


def _without(who: str, recounts: Sequence[Reranking], winner: str | None) -> list[str]:
    changes = [
        f"Without the {who} {each.without}, {each.winner or 'nobody'} would win. {each.note or ''}".rstrip()
        for each in recounts
        if each.winner != winner
    ]
    return [f"Leaving out any one {who} does not change the outcome."] if recounts and not changes else changes


def _prices(result: Result, advice: Robustness) -> Section:
    prices = {each.bidder: Noted(in_full(each.price), each.note or "") for each in advice.winning_prices}
    steps = {(step.bidder, step.criterion): step.money for step in advice.rating_steps}
    criteria = CRITERIA if steps else ()
    rows: list[list[Cell]] = [
        [bid.bidder, prices.get(bid.bidder, ""), *(number(steps.get((bid.bidder, name))) for name in criteria)]
        for bid in result.award.standings
        if bid.price and (steps or bid.bidder in prices)
    ]
    header = ["Bidder", in_unit("Would have won at", result.currency), *(f"A step on {name}" for name in criteria)]
    meaning = Note("A step is what it is worth in money when every member rates the bid one term differently.")
    if rows and steps:
        return Section("Prices and rating steps", [Table(header, rows), meaning])
    which = "loser" if result.winner else "bid"
    return Section(f"The price at which each {which} would have won", [Table(header, rows)])
