"""What the views of a tender share, whichever method binds."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence, Sized

from bidwright.presentation.blocks import Cell, Facts, Note, Noted, Points, Section, Table
from bidwright.presentation.charts import Chart, Dot, Row, Span
from bidwright.presentation.figures import MISSING, amount, in_unit, listed, number, places_apart, sentence
from bidwright.schemas.contractors import AwardMethod, PlacedBid, RankedBid, Rules
from bidwright.schemas.contractors.award import Award, Heading, MemberResult, SheetCount
from bidwright.schemas.contractors.terms import LOWEST_WINS, METHOD_NAMES, TALLY_METHODS

FOR_THE_COMMITTEE = "Confidential: for the committee, not for bidders"
BIDS_DRAWN = 25

_NO_WINNER = {
    "tie": "A tie for the award",
    "evaluate-again": "A tie: evaluate again",
    "lots-required": "A tie: a draw is required",
    "no-eligible-bid": "No bid may win",
    "prices-sealed": "The quality result: nobody has won yet",
    "awaits-other-lot": "This lot waits for a tie on another",
    "unallocated": "No bidder can be given this lot",
}


def headline(award: Award) -> str:
    if award.outcome == "shortlist":
        return f"On the shortlist: {listed(award.shortlisted or [])}"
    return f"The winner is {award.winner}" if award.winner else _NO_WINNER[award.outcome]


def rules_section(rules: Rules, in_words: Sequence[str]) -> Section:
    return Section("How the shortlist is made" if rules.shortlist else "How the winner is found", [Points(in_words)])


def outcome(award: Award, sheets: SheetCount | None) -> list[str | None]:
    """The award in sentences: what it is, who was passed over for it, and why the winner won."""
    passed_over = (f"Passed over: {why}" for why in award.why_passed_over.values())
    return [f"{award.statement} {sheets.statement if sheets else ''}".rstrip(), *passed_over, award.why]


def result_table(award: Award, currency: str | None, *, binds: bool = True) -> Section:
    """The standings of an award, with what became of each bid."""
    title = "The quality result" if award.outcome == "prices-sealed" else "The binding result"
    notes = dict.fromkeys(award.shortlisted or (), "Shortlisted.")
    notes |= dict.fromkeys(award.why_passed_over, "Passed over.")
    title = title if binds else "The count, for comparison"
    return standings(title, award.method, award.standings, currency, award.chosen, notes)


def standings(
    title: str,
    method: AwardMethod,
    bids: Sequence[PlacedBid],
    currency: str | None,
    marked: Collection[str],
    notes: Mapping[str, str] | None = None,
) -> Section:
    name = "the Bayesian fuzzy prospect model (BFPM)" if method == "bfpm" else METHOD_NAMES[method]
    lead = f"By {name}, where the {'lowest' if method in LOWEST_WINS else 'highest value'} ranks first."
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
    rows: list[list[Cell]] = []
    for row, bid in enumerate(bids):
        note = " ".join(["Cannot win.", *bid.barred]) if bid.barred else (notes or {}).get(bid.bidder, "")
        rows.append([number(bid.rank), Noted(bid.bidder, note), *(cells[row] for cells in columns.values())])
    bold = [row for row, bid in enumerate(bids) if bid.bidder in marked]
    return Section(title, [Table(["Rank", "Bidder", *columns], rows, bold, names=2)], lead)


def members(
    results: Sequence[MemberResult], bids: Iterable[PlacedBid | RankedBid], sheets: SheetCount | None = None
) -> Iterator[Section]:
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
        filled = "On an item that a member did not score, its total has the mean of those who did."
        note = Note(filled) if sheets and sheets.specialists else None
        yield Section("Each member's result", [table, note], f"These are {figure}.")


def only_the_first(bids: Sized) -> Note | None:
    return Note(f"The first {BIDS_DRAWN} of {len(bids)} bids are shown.") if len(bids) > BIDS_DRAWN else None


def identity(result: Heading) -> Facts:
    facts = {"Release": result.release, "Method version": result.method_version}
    facts |= {"Digest of the rules": result.rules_digest, "Digest of the tender": getattr(result, "input_digest", "")}
    facts["Digest of the quality scores"] = getattr(result, "quality_digest", "")
    return Facts({name: value for name, value in facts.items() if value}, verbatim=True)
