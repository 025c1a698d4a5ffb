"""The figures behind an award: those of the Bayesian fuzzy prospect model, and those of a count of points."""

from collections.abc import Iterator

from bidwright.contractor_bfpm.views.award import BIDS_DRAWN, members, only_the_first
from bidwright.presentation.blocks import Cell, Note, Noted, Section, Table
from bidwright.presentation.charts import Chart, Colour, Row, Span, stack
from bidwright.presentation.figures import amount, number, percent, places_apart, sentence, share
from bidwright.schemas.contractors import METHOD_NAMES, RankResponse, TallyResponse
from bidwright.schemas.contractors.terms import Criterion

_COLOURS: dict[Criterion, Colour] = {"duration": "main", "cost": "gold", "quality": "soft"}


def of_ranking(result: RankResponse) -> list[Section]:
    return [_values(result), _by_method(result), *members(result.members, result.bids), _steps(result)]


def _values(result: RankResponse) -> Section:
    places = places_apart(bid.value for bid in result.bids)
    rows = []
    for bid in result.bids[:BIDS_DRAWN]:
        bar = stack([result.weights[name] * bid.criteria[name].prospect for name in _COLOURS], _COLOURS.values())
        rows.append(Row(bid.bidder, number(bid.value, places), bar, "cannot win" if bid.barred else ""))
    chart = Chart("Bidder", "value", rows, legend={colour: sentence(name) for name, colour in _COLOURS.items()})
    weights = ", ".join(f"{name} {share(weight, 1)}" for name, weight in result.weights.items())
    lead = f"What each promise is worth, times the weighted chance that it is kept, times its weight: {weights}."
    aside = "" if result.award.method == "bfpm" else " under BFPM, for comparison"
    return Section(f"Each bid's value{aside}", [chart, only_the_first(result.bids)], lead)


def _by_method(result: RankResponse) -> Section:
    rows: list[list[Cell]] = [
        [
            bid.bidder,
            Noted(number(bid.rank), number(bid.value, 2)),
            *(Noted(number(bid.compared[name].rank), amount(bid.compared[name].value)) for name in bid.compared),
        ]
        for bid in result.bids
    ]
    table = Table(["Bidder", "BFPM", *(sentence(METHOD_NAMES[name]) for name in result.bids[0].compared)], rows)
    meaning = Note(
        "MCDM takes every promise as kept. MCPM weighs the chance of delivery as people do before they are informed, "
        "and BFPM as they do afterwards."
    )
    lead = f"Only {METHOD_NAMES[result.award.method]} binds. Each rank has the value that gave it."
    return Section("Rank by method", [table, meaning], lead)


def _steps(result: RankResponse) -> Section:
    rows = [
        [
            bid.bidder,
            sentence(name) + ("" if step.source == "bid" else f" ({step.source})"),
            percent(step.commitment_pct, 2),
            number(step.utility, 1),
            *(number(chance, 3) for chance in (step.success, step.prior, step.posterior)),
            number(step.prospect, 1),
        ]
        for bid in result.bids
        for name, step in bid.criteria.items()
    ]
    header = ["Bidder", "Criterion", "Commitment", "Utility", "Chance of delivery", "Prior", "Posterior", "Prospect"]
    lead = (
        "The commitment is how far a bid beats the plan, the budget or the specification. Its utility times the "
        "posterior gives the prospect; a negative utility is multiplied by 2 minus the posterior."
    )
    return Section("The working", [Table(header, rows, names=2)], lead)


def of_tally(result: TallyResponse) -> Iterator[Section | None]:
    yield _scores(result) if result.bids[0].score is not None else None
    yield _by_tally(result)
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


def _by_tally(result: TallyResponse) -> Section | None:
    methods = [result.award.method, *result.bids[0].compared]
    rows = [
        [bid.bidder, number(bid.rank), *(number(place.rank) for place in bid.compared.values())] for bid in result.bids
    ]
    table = Table(["Bidder", *(sentence(METHOD_NAMES[method]) for method in methods)], rows)
    lead = f"Only {METHOD_NAMES[result.award.method]} binds." if result.binding else "None of these binds."
    is_wanted = len(methods) > 1 and result.award.outcome != "prices-sealed"
    return Section("Rank by tally", [table], lead) if is_wanted else None
