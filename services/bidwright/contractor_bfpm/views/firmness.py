"""How firm a result is. This is advice for the committee, and never reaches a bidder."""

from collections.abc import Iterable, Iterator

from bidwright.contractor_bfpm.views.award import BIDS_DRAWN, only_the_first
from bidwright.contractor_bfpm.views.bfpm import aside
from bidwright.presentation.blocks import Note, Noted, Points, Section, Table
from bidwright.presentation.charts import PERCENT, Chart, Row, Span, Threshold
from bidwright.presentation.figures import amount, in_unit, number, share, share_down
from bidwright.schemas.contractors import CRITERIA, RankResponse, Robustness
from bidwright.schemas.contractors.award import Reranking

_CLEAR_FROM_PCT = 95


def sections(result: RankResponse) -> Iterator[Section]:
    if result.tally:
        recounts = without("member", result.tally.without_member or (), result.tally.winner)
        yield Section("Does the count depend on one member?", [Points(recounts)])
    if (advice := result.robustness) and advice.verdict != "no-eligible-bid":
        yield _first_place(result, advice)
        yield Section(f"What would change the result{aside(result)}", [_changes(result, advice)])
        yield _prices(result, advice)


def without(who: str, recounts: Iterable[Reranking], winner: str | None) -> list[str]:
    done = list(recounts)
    changes = [
        f"Without the {who} {each.without}, {each.winner or 'nobody'} would win. {each.note or ''}".rstrip()
        for each in done
        if each.winner != winner
    ]
    return [f"Leaving out any one {who} does not change the outcome."] if done and not changes else changes


def _first_place(result: RankResponse, advice: Robustness) -> Section:
    shares = sorted(advice.first_place.items(), key=lambda pair: -pair[1])
    rows = [
        Row(bidder, share_down(won), [Span(0, 100 * won, "muted" if place else "main"), Threshold(_CLEAR_FROM_PCT)])
        for place, (bidder, won) in enumerate(shares[:BIDS_DRAWN])
    ]
    lead = (
        f"In {number(advice.resamples)} resamples of the members and their ratings. "
        f"The result is clear from {_CLEAR_FROM_PCT}%."
    )
    chart = Chart("Bidder", "% first", rows, PERCENT)
    return Section(f"The chance of first place{aside(result)}", [chart, only_the_first(shares)], lead)


def _changes(result: RankResponse, advice: Robustness) -> Points:
    leaders = [bid.bidder for bid in result.bids if bid.rank == 1]
    leader = leaders[0] if len(leaders) == 1 else None
    points = [advice.statement] if aside(result) else []
    if change := advice.weight_change:
        # Weights and prices are given in full: rounded, they might not win.
        weights = ", ".join(f"{name} {amount(100 * weight, 3)}%" for name, weight in change.weights.items())
        sequel = f"make {change.winner} the winner" if change.winner else "leave no winner"
        points.append(f"Moving {share(change.moved, 1)} of the weight (to {weights}) would {sequel}.")
    elif leader:
        points.append(f"No change of the criteria's weights would unseat {leader}.")
    losers = (each for each in advice.without_bidder if each.without != leader)
    return Points([*points, *without("member", advice.without_member, leader), *without("loser", losers, leader)])


def _prices(result: RankResponse, advice: Robustness) -> Section:
    prices = {each.bidder: Noted(amount(each.price, 6), each.note or "") for each in advice.winning_prices}
    steps = {(step.bidder, step.criterion): step.money for step in advice.rating_steps}
    rows = [
        [bid.bidder, prices.get(bid.bidder, ""), *(number(steps.get((bid.bidder, name))) for name in CRITERIA)]
        for bid in result.bids
    ]
    price = in_unit(f"Would have {'led' if aside(result) else 'won'} at", result.currency)
    table = Table(["Bidder", price, *(f"A step on {name}" for name in CRITERIA)], rows)
    meaning = Note("A step is what it is worth in money when every member rates the bid one term differently.")
    return Section(f"Prices and rating steps{aside(result)}", [table, meaning])
