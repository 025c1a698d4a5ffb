"""A ranking and a tally, for the committee. Whatever binds comes first."""

from bidwright.contractor_bfpm.views import bfpm, count, firmness
from bidwright.contractor_bfpm.views.award import FOR_THE_COMMITTEE, doubts_of, headline, identity, outcome, to_sign
from bidwright.presentation.blocks import Block, Decision, View, basis
from bidwright.presentation.figures import amount, counted, share
from bidwright.schemas.contractors.ranking import AnyResult, RankedBid, TalliedBid, TallyResponse
from bidwright.schemas.contractors.terms import SETTINGS
from bidwright.tables.writer import OutputSheet, Value


def in_brief(result: AnyResult) -> Decision:
    award, advice = result.award, result.robustness
    if isinstance(result, TallyResponse) and not result.binding:
        return Decision("The tally, for comparison only", "This count names no winner", outcome(award, result.sheets))
    verdict = advice.verdict if advice else None
    doubts = doubts_of(result)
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
    blocks: list[Block] = [
        in_brief(result),
        *to_sign(result),
        *(count.sections(result.tally) if result.tally else ()),
        *firmness.sections(result),
        bfpm.values(result),
        *bfpm.working(result),
        basis(
            f"The bids, the published rules and {judged}, worked by the Bayesian fuzzy prospect model with the "
            f"“{result.parameters.preset}” preset. The chances of delivery are the committee's judgement; nothing is "
            "learned from data.",
            None if green.share is None else f"Sustainability factors carry {share(green.share, 1)} of the weight.",
            identity(result),
        ),
    ]
    return View("Ranking of bids", blocks, result.title, FOR_THE_COMMITTEE, [_ranking_sheet(result)])


def tally(result: TallyResponse) -> View:
    rules = result.rules
    counts = f"the point sheets of {counted(len(result.members), 'member')}" if result.members else "any scores stated"
    counts = "the scores that the committee agreed" if result.consensus else counts
    values = {"day": rules.value_per_day, "point": rules.value_per_point}
    money = result.currency or "in money"
    blocks: list[Block] = [
        in_brief(result),
        *to_sign(result),
        *count.sections(result),
        *firmness.sections(result),
        basis(
            f"The bids, the published rules and {counts}, counted in exact arithmetic.",
            None if result.award.is_early else f"A tie is settled by {SETTINGS['tie_break'][rules.tie_break]}.",
            *(f"A {unit} is valued at {amount(value)} {money}." for unit, value in values.items() if value),
            identity(result),
        ),
    ]
    return View("Tally of bids", blocks, result.title, FOR_THE_COMMITTEE, [_ranking_sheet(result)])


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
    """The cells that follow a bid's standing: its working, and its place under the methods that do not bind."""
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
