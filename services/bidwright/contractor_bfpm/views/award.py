"""What the views of a tender share, whichever method binds."""

from collections.abc import Iterable, Iterator, Sequence, Sized

from bidwright.presentation.blocks import Cell, Facts, Note, Noted, Section, Table
from bidwright.presentation.charts import Chart, Dot, Row, Span
from bidwright.presentation.figures import MISSING, amount, in_unit, number, places_apart, sentence
from bidwright.schemas.contractors import METHOD_NAMES, TALLY_METHODS, AwardMethod, PlacedBid, RankedBid
from bidwright.schemas.contractors.award import Award, Heading, MemberResult
from bidwright.schemas.contractors.terms import LOWEST_WINS

FOR_THE_COMMITTEE = "Confidential: for the committee, not for bidders"
BIDS_DRAWN = 25

_NO_WINNER = {
    "prices-sealed": "The quality result",
    "shortlist": "The shortlist",
    "tie": "A tie for first place",
    "evaluate-again": "A tie: evaluate again",
    "lots-required": "A tie: lots are required",
    "no-eligible-bid": "No bid may win",
}


def headline(award: Award) -> str:
    return f"The winner is {award.winner}" if award.winner else _NO_WINNER[award.outcome]


def standings(
    title: str, method: AwardMethod, bids: Sequence[PlacedBid], currency: str | None, marked: str | None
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
    bold = [row for row, bid in enumerate(bids) if bid.bidder == marked]
    return Section(title, [Table(["Rank", "Bidder", *columns], rows, bold, names=2)], lead)


def members(results: Sequence[MemberResult], bids: Iterable[PlacedBid | RankedBid]) -> Iterator[Section]:
    """How far the members agree, and each one's result. Only point sheets give each member's ranks."""
    bidders, ranked = [bid.bidder for bid in bids], any(member.ranks for member in results)
    figure = "the members' total points" if ranked else "the BFPM values from each member's sheet alone"

    def spread(bidder: str) -> Row:
        values = [member.values[bidder] for member in results]
        low, high = min(values), max(values)
        return Row(bidder, f"{number(low)} to {number(high)}", [Span(low, high, "faint", "band"), *map(Dot, values)])

    def cell(member: MemberResult, bidder: str) -> Noted:
        return Noted(number(member.values[bidder], 2), f"rank {amount(member.ranks[bidder])}" if member.ranks else "")

    if len(results) > 1:
        chart = Chart("Bidder", "points", [spread(bidder) for bidder in bidders[:BIDS_DRAWN]])
        yield Section("How far the members agree", [chart, only_the_first(bidders)], f"The range of {figure}.")
    if results:
        rows: list[list[Cell]] = [[bidder, *(cell(member, bidder) for member in results)] for bidder in bidders]
        table = Table(["Bidder", *(member.id for member in results)], rows)
        yield Section("Each member's result", [table], f"These are {figure}.")


def only_the_first(bids: Sized) -> Note | None:
    return Note(f"The first {BIDS_DRAWN} of {len(bids)} bids are shown.") if len(bids) > BIDS_DRAWN else None


def identity(result: Heading) -> Facts:
    facts = {"Release": result.release, "Method version": result.method_version}
    facts |= {"Digest of the rules": result.rules_digest, "Digest of the tender": getattr(result, "input_digest", "")}
    return Facts({name: value for name, value in facts.items() if value}, verbatim=True)
