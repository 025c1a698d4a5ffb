"""A ranking, a tally and the award of lots, for the committee. The method that decides the award comes first."""

from bidwright.contractor_bfpm.views import firmness, working
from bidwright.contractor_bfpm.views.award import FOR_THE_COMMITTEE, headline, identity, outcome, result_table
from bidwright.presentation.blocks import Block, Cell, Decision, Section, Table, Tone, View, basis, findings
from bidwright.presentation.figures import MISSING, amount, counted, in_unit, share
from bidwright.schemas.contractors import LotsResponse
from bidwright.schemas.contractors.lots import Lot
from bidwright.schemas.contractors.ranking import AnyResult, RankedBid, TalliedBid, TallyResponse
from bidwright.schemas.contractors.terms import SETTINGS
from bidwright.tables.writer import OutputSheet, Value

# Findings that put the result itself in doubt, with what the headline then adds. They are said beside it.
_DOUBTS = {
    "rules_changed": ", but the published rules were changed",
    "file_not_matched": ", if the members' files are this tender's",
    "marks_look_like_scale": ", but check the marks",
    "consensus_overturns_members": ", against every member's own sheet",
    "winner_over_estimate": ", well over the estimate",
}
_GRAVE = {*_DOUBTS, "all_rivals_excluded", "bid_barred", "no_quorum", "rank_reversal", "single_bid"}


def in_brief(result: AnyResult) -> Decision:
    award, advice = result.award, result.robustness
    if isinstance(result, TallyResponse) and not result.binding:
        return Decision("The tally, for comparison only", "This count names no winner", outcome(award, result.sheets))
    verdict = advice.verdict if advice else None
    doubts = _doubts(result)
    close = ", but it is close" if verdict == "too-close-to-call" and award.winner else ""
    how_firm = advice.statement if advice else None if award.is_early else "How firm that is was not tested."
    is_settled = award.outcome in ("winner", "shortlist", "prices-sealed")
    question = "Who should win?" if award.shortlisted is None else "Who should go on?"
    return Decision(
        "How do the bids stand on quality?" if award.outcome == "prices-sealed" else question,
        headline(award) + next(iter(doubts), close),
        list(dict.fromkeys([*outcome(award, result.sheets), *doubts.values(), how_firm])),
        "doubt" if doubts or close or not is_settled else "good" if verdict == "clear" else "plain",
    )


def ranking(result: AnyResult) -> View:
    """The view of a ranking or, for a tender without ratings, of its tally."""
    if isinstance(result, TallyResponse):
        return tally(result)
    green = result.sustainability
    judged = f"the sheets of {counted(len(result.members), 'member')}" if result.members else "the chances stated"
    rests_on = basis(
        f"The bids, the published rules and {judged}, worked by the Bayesian fuzzy prospect model with the "
        f"“{result.parameters.preset}” preset. The chances of delivery are the committee's judgement; nothing is "
        "learned from data.",
        None if green.share is None else f"Sustainability factors carry {share(green.share, 1)} of the weight.",
        identity(result),
    )
    count = working.of_tally(result.tally) if result.tally else ()
    return _answer("Ranking of bids", result, *count, *firmness.sections(result), *working.of_ranking(result), rests_on)


def tally(result: TallyResponse) -> View:
    rules = result.rules
    counts = f"the point sheets of {counted(len(result.members), 'member')}" if result.members else "any scores stated"
    counts = "the scores that the committee agreed" if result.consensus else counts
    values = {"day": rules.value_per_day, "point": rules.value_per_point}
    money = result.currency or "in money"
    rests_on = basis(
        f"The bids, the published rules and {counts}, counted in exact arithmetic.",
        None if result.award.is_early else f"A tie is settled by {SETTINGS['tie_break'][rules.tie_break]}.",
        *(f"A {unit} is valued at {amount(value)} {money}." for unit, value in values.items() if value),
        identity(result),
    )
    return _answer("Tally of bids", result, *working.of_tally(result), *firmness.sections(result), rests_on)


def _answer(kind: str, result: AnyResult, *details: Block) -> View:
    """The result in brief, its standings and its findings, and then the details."""
    blocks = [in_brief(result), *_to_sign(result), *details]
    return View(kind, blocks, result.title, FOR_THE_COMMITTEE, [_ranking_sheet(result)])


def _doubts(result: AnyResult) -> dict[str, str]:
    """The findings that put the result in doubt, one of each kind, as {ending for the headline: message}."""
    found: dict[str, str] = {each.code: each.message for each in reversed(result.findings)}
    return {words: found[code] for code, words in _DOUBTS.items() if code in found}


def _to_sign(result: AnyResult) -> list[Section]:
    """The standings, and the findings on them."""
    table = result_table(result.award, result.currency, binds=not isinstance(result, TallyResponse) or result.binding)
    return [table, findings(result.findings, "What the committee should know before it signs", grave=_GRAVE)]


def _ranking_sheet(result: AnyResult) -> OutputSheet:
    award, beside = result.award, {bid.bidder: _beside(result, bid) for bid in result.bids}
    first = "first_for_comparison_only" if isinstance(result, TallyResponse) and not result.binding else "winner"
    rows: list[dict[str, Value]] = [
        {
            "rank": bid.rank,
            "bidder": bid.bidder,
            first if award.shortlisted is None else "shortlisted": bid.bidder in award.chosen,
            "method": award.method,
            "value": bid.value,
            "price": bid.price,
            "barred": " ".join(bid.barred) or None,
            "passed_over": award.why_passed_over.get(bid.bidder),
            **beside[bid.bidder],
        }
        for bid in award.standings
    ]
    rows += [{"bidder": bid.name, "excluded": bid.reason} for bid in result.excluded]
    columns = dict.fromkeys(name for row in rows for name in row)
    header = [name for name in columns if any(row.get(name) is not None for row in rows)]
    return OutputSheet("Ranking", header, [[row.get(name) for name in header] for row in rows])


def _beside(result: AnyResult, bid: RankedBid | TalliedBid) -> dict[str, Value]:
    """The cells that follow a bid's standing: its working, and its place under the methods shown to compare."""
    cells: dict[str, Value] = {}
    if isinstance(bid, TalliedBid):
        cells = {"score": bid.score, "first_places": bid.first_places}
    elif result.award.method != "bfpm":
        cells = {"bfpm_value": bid.value, "bfpm_rank": bid.rank}
    for method, place in bid.compared.items():
        if method != result.award.method:
            cells |= {f"{method}_value": place.value, f"{method}_rank": place.rank}
    if result.robustness and isinstance(bid, RankedBid):
        column = "bfpm_chance_of_first_place" if result.award.method == "bfpm" else "chance_of_first_place"
        cells[column] = result.robustness.first_place.get(bid.bidder)
    return cells


def lots(result: LotsResponse) -> View:
    rows, results = [_lot_cells(lot) for lot in result.lots], {lot.title: lot.result for lot in result.lots}
    total = f"{amount(result.total_price)} {result.currency or ''}".rstrip()
    is_whole = all(lot.winner for lot in result.lots)
    answer = "Every lot has a winner" if is_whole else "Not every lot has a winner"
    answer += f": {total} in all" if is_whole and result.total_price else ""
    doubts = [f"{lot.title}: {doubt}" for lot in result.lots for doubt in _doubts(lot.result).values()]
    tone: Tone = "plain" if is_whole and not doubts else "doubt"
    blocks: list[Block] = [
        Decision("Who gets each lot?", answer, [result.statement, *doubts], tone),
        Section("The lots", [Table(["Lot", "Winner", "Its rank", in_unit("Price", result.currency)], rows, names=2)]),
        *(Section(title, [*outcome(each.award, each.sheets), *_to_sign(each)]) for title, each in results.items()),
        basis(
            "Each lot's own bids, rules and sheets, and the cap on each bidder. A lot's digest covers the cap only if "
            "its lot_rules state it. Write up each lot together with the others.",
            *(Section(lot.title, [identity(lot.result)]) for lot in result.lots),
        ),
    ]
    header = ["lot", "winner", "rank", "price", "outcome", "passed_over"]
    sheet = OutputSheet("Lots", header, [_lot_row(lot) for lot in result.lots])
    return View("Award of lots", blocks, None, FOR_THE_COMMITTEE, [sheet])


def _lot_cells(lot: Lot) -> list[Cell]:
    if not (won := lot.result.award.winning_bid):
        return [lot.title, headline(lot.result.award), MISSING, MISSING]
    return [lot.title, won.bidder, amount(won.rank), amount(won.price)]


def _lot_row(lot: Lot) -> list[Value]:
    award = lot.result.award
    figures = [won.rank, won.price] if (won := award.winning_bid) else [None, None]
    return [lot.title, lot.winner, *figures, award.statement, ", ".join(award.why_passed_over) or None]
