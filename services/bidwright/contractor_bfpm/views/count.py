"""The figures of a count of point sheets."""

from collections.abc import Iterator

from bidwright.contractor_bfpm.views.award import BIDS_DRAWN, members, only_the_first
from bidwright.presentation.blocks import Cell, Noted, Section, Table
from bidwright.presentation.charts import Chart, Row, Span
from bidwright.presentation.figures import amount, number, places_apart, sentence
from bidwright.schemas.contractors import METHOD_NAMES, TallyResponse


def sections(result: TallyResponse) -> Iterator[Section | None]:
    yield _scores(result) if result.bids[0].score is not None else None
    yield _by_method(result)
    yield from members(result.members, result.bids, result.sheets)


def _scores(result: TallyResponse) -> Section:
    places = places_apart(bid.score for bid in result.bids)
    bars = []
    for bid in result.bids[:BIDS_DRAWN]:
        bar = Span(0, bid.score or 0, "main" if bid.bidder in result.award.chosen else "muted")
        bars.append(Row(bid.bidder, number(bid.score, places), [bar], "cannot win" if bid.barred else ""))
    items: list[list[Cell]] = []
    for item in result.rules.items:
        if any(item.id in bid.items for bid in result.bids):
            how = "computed" if item.formula else f"marked out of {amount(item.scale)}" if item.scale else ""
            earned = (number(bid.items.get(item.id), 2) for bid in result.bids)
            items.append([Noted(item.name, how), number(item.points, 2), *earned])
    by_item = Table(["Item", "Most from a member", *(bid.bidder for bid in result.bids)], items)
    return Section(
        "The score" + ("" if result.binding else ", for comparison"),
        [Chart("Bidder", "points", bars), only_the_first(result.bids), Section("Points by item", [by_item])],
        _source(result),
    )


def _source(result: TallyResponse) -> str:
    pooled = f"The {result.rules.committee_score} of the members' points" if result.members else "The points as stated"
    if result.sheets and result.sheets.specialists:
        pooled = "On each item, the mean of the members who scored it"
    steps = ["The points that the committee agreed" if result.consensus else pooled]
    steps += [f"multiplied by {amount(result.scale, 4)} so that the best bid has them all"] if result.scale else []
    steps += ["with those from the formulas"] if any(item.formula for item in result.rules.items) else []
    return f"{', '.join(steps)}."


def _by_method(result: TallyResponse) -> Section | None:
    methods = [result.award.method, *result.bids[0].compared]
    rows = [
        [bid.bidder, number(bid.rank), *(number(place.rank) for place in bid.compared.values())] for bid in result.bids
    ]
    table = Table(["Bidder", *(sentence(METHOD_NAMES[method]) for method in methods)], rows)
    lead = f"Only {METHOD_NAMES[result.award.method]} binds." if result.binding else "None of these binds."
    is_wanted = len(methods) > 1 and result.award.outcome != "prices-sealed"
    return Section("Rank by tally", [table], lead) if is_wanted else None
