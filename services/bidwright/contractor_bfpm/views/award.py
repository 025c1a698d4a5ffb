"""What the views of a tender share, whichever method binds."""

from collections.abc import Iterable, Sequence, Sized

from bidwright.presentation.blocks import Cell, Facts, Note, Noted, Section, Table
from bidwright.presentation.charts import Chart, Dot, Row, Span
from bidwright.presentation.figures import MISSING, amount, in_unit, number, places_apart, sentence
from bidwright.schemas.contractors import METHOD_NAMES, TALLY_METHODS, AwardMethod, Standing
from bidwright.schemas.contractors.award import Award, Heading, MemberResult
from bidwright.schemas.contractors.terms import LOWEST_WINS

FOR_THE_COMMITTEE = "Confidential: for the committee, not for bidders"
BIDS_DRAWN = 25

_NO_WINNER = {
    "tie": "A tie for first place",
    "evaluate-again": "A tie: evaluate again",
    "lots-required": "A tie: lots are required",
    "no-eligible-bid": "No bid may win",
}


def headline(award: Award) -> str:
    return f"The winner is {award.winner}" if award.winner else _NO_WINNER[award.outcome]


def standings(
    title: str, method: AwardMethod, bids: Sequence[Standing], currency: str | None, marked: str | None
) -> Section:
    name = "the Bayesian fuzzy prospect model (BFPM)" if method == "bfpm" else METHOD_NAMES[method]
    lead = f"By {name}, where the {'lowest' if method in LOWEST_WINS else 'highest value'} wins."
    value = sentence(METHOD_NAMES[method]) + ("" if method in TALLY_METHODS else " value")
    places = places_apart(bid.value for bid in bids)
    prices = [bid.price for bid in bids if bid.price]
    cents = places_apart(prices) if any(price % 1 for price in prices) else 0
    columns = {
        in_unit("Price", currency): [number(bid.price, cents) for bid in bids],
        "Months": [amount(bid.months) for bid in bids],
        "Days": [amount(bid.days) for bid in bids],
        value: [number(None if method == "lowest_bid" else bid.value, places) for bid in bids],
    }
    columns = {name: cells for name, cells in columns.items() if set(cells) != {MISSING}}
    rows: list[list[Cell]] = [
        [
            number(bid.rank),
            Noted(bid.bidder, " ".join(["Cannot win.", *bid.barred]) if bid.barred else ""),
            *(cells[row] for cells in columns.values()),
        ]
        for row, bid in enumerate(bids)
    ]
    return Section(title, [Table(["Rank", "Bidder", *columns], rows, places_of(marked, bids), names=2)], lead)


def places_of(bidder: str | None, bids: Iterable[Standing]) -> list[int]:
    return [place for place, bid in enumerate(bids) if bid.bidder == bidder]


def members_apart(members: Sequence[MemberResult], bidders: Sequence[str], figure: str) -> Section | None:
    """`figure` says what a member's value is."""
    if len(members) < 2:
        return None
    rows = []
    for bidder in bidders[:BIDS_DRAWN]:
        if values := [member.values[bidder] for member in members if bidder in member.values]:
            low, high = min(values), max(values)
            band = Span(low, high, "faint", "band")
            rows.append(Row(bidder, f"{number(low)} to {number(high)}", [band, *map(Dot, values)]))
    chart = Chart("Bidder", "points", rows)
    return Section("How far the members agree", [chart, only_the_first(bidders)], f"The range of {figure}.")


def members_results(members: Sequence[MemberResult], bidders: Sequence[str], figure: str) -> Section | None:
    def cell(member: MemberResult, bidder: str) -> Noted:
        rank = (member.ranks or {}).get(bidder)
        return Noted(number(member.values.get(bidder), 2), "" if rank is None else f"rank {amount(rank)}")

    rows: list[list[Cell]] = [[bidder, *(cell(member, bidder) for member in members)] for bidder in bidders]
    table = Table(["Bidder", *(member.id for member in members)], rows)
    return Section("Each member's result", [table], f"These are {figure}.") if members else None


def members_figure(*, ranked: bool) -> str:
    """Only point sheets give each member's ranks."""
    return "the members' total points" if ranked else "the BFPM values from each member's sheet alone"


def only_the_first(bids: Sized) -> Note | None:
    return Note(f"The first {BIDS_DRAWN} of {len(bids)} bids are shown.") if len(bids) > BIDS_DRAWN else None


def identity(result: Heading) -> Facts:
    facts = {"Release": result.release, "Method version": result.method_version}
    facts |= {"Digest of the rules": result.rules_digest, "Digest of the tender": getattr(result, "input_digest", "")}
    return Facts({name: value for name, value in facts.items() if value}, verbatim=True)
