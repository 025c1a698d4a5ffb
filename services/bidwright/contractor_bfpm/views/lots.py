"""The award of all the lots of a procurement, for the committee."""

from bidwright.contractor_bfpm.views.award import FOR_THE_COMMITTEE, doubts_of, headline, identity, outcome, to_sign
from bidwright.presentation.blocks import Block, Cell, Decision, Section, Table, Tone, View, basis
from bidwright.presentation.figures import MISSING, amount, in_unit
from bidwright.schemas.contractors import LotsResponse
from bidwright.schemas.contractors.lots import Lot
from bidwright.tables.writer import OutputSheet, Value


def lots(result: LotsResponse) -> View:
    rows, results = [_cells(lot) for lot in result.lots], {lot.title: lot.result for lot in result.lots}
    total = f"{amount(result.total_price)} {result.currency or ''}".rstrip()
    is_whole = all(lot.winner for lot in result.lots)
    answer = "Every lot has a winner" if is_whole else "Not every lot has a winner"
    answer += f": {total} in all" if is_whole and result.total_price else ""
    doubts = [f"{lot.title}: {doubt}" for lot in result.lots for doubt in doubts_of(lot.result).values()]
    tone: Tone = "plain" if is_whole and not doubts else "doubt"
    blocks: list[Block] = [
        Decision("Who gets each lot?", answer, [result.statement, *doubts], tone),
        Section("The lots", [Table(["Lot", "Winner", "Its rank", in_unit("Price", result.currency)], rows, names=2)]),
        *(Section(title, [*outcome(each.award, each.sheets), *to_sign(each)]) for title, each in results.items()),
        basis(
            "Each lot's own bids, rules and sheets, and the cap on each bidder. A lot's digest covers the cap only if "
            "its lot_rules state it. Write up each lot together with the others.",
            *(Section(lot.title, [identity(lot.result)]) for lot in result.lots),
        ),
    ]
    header = ["lot", "winner", "rank", "price", "outcome", "passed_over"]
    sheet = OutputSheet("Lots", header, [_row(lot) for lot in result.lots])
    return View("Award of lots", blocks, None, FOR_THE_COMMITTEE, [sheet])


def _cells(lot: Lot) -> list[Cell]:
    if not (won := lot.result.award.winning_bid):
        return [lot.title, headline(lot.result.award), MISSING, MISSING]
    return [lot.title, won.bidder, amount(won.rank), amount(won.price)]


def _row(lot: Lot) -> list[Value]:
    award = lot.result.award
    figures = [won.rank, won.price] if (won := award.winning_bid) else [None, None]
    return [lot.title, lot.winner, *figures, award.statement, ", ".join(award.why_passed_over) or None]
