"""The figures of the Bayesian fuzzy prospect model."""

from bidwright.contractor_bfpm.views.award import BIDS_DRAWN, members, only_the_first
from bidwright.presentation.blocks import Cell, Note, Noted, Section, Table
from bidwright.presentation.charts import Chart, Colour, Row, stack
from bidwright.presentation.figures import amount, number, percent, places_apart, sentence, share
from bidwright.schemas.contractors import METHOD_NAMES, RankResponse
from bidwright.schemas.contractors.terms import Criterion

_COLOURS: dict[Criterion, Colour] = {"duration": "main", "cost": "gold", "quality": "soft"}


def values(result: RankResponse) -> Section:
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


def working(result: RankResponse) -> list[Section]:
    return [_by_method(result), *members(result.members, result.bids), _steps(result)]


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
