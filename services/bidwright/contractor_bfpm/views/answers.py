"""A ranking and a tally, for the committee. Whatever binds comes first."""

from bidwright.contractor_bfpm.views import bfpm, count, firmness
from bidwright.contractor_bfpm.views.award import FOR_THE_COMMITTEE, headline, identity, standings
from bidwright.presentation.blocks import Block, Decision, View, basis, findings
from bidwright.presentation.figures import amount, counted, share, words
from bidwright.schemas.contractors import AnyResult, TallyResponse
from bidwright.schemas.contractors.award import Result
from bidwright.tables.writer import OutputSheet, Value

_QUESTION = "Who should win?"
_GRAVE = {"bid_barred", "consensus_overturns_members", "no_quorum", "rank_reversal"}


def in_brief(result: AnyResult) -> Decision:
    award, advice = result.award, result.robustness
    sheets = result.sheets.statement if result.sheets else None
    if isinstance(result, TallyResponse) and not result.binding:
        return Decision("The tally, for comparison only", "This count names no winner", [award.statement, sheets])
    verdict = advice.verdict if advice else None
    doubt = ", but it is close" if verdict == "too-close-to-call" and award.winner else ""
    if any(each.code == "consensus_overturns_members" for each in result.findings):
        doubt = ", against every member's own sheet"
    return Decision(
        _QUESTION,
        headline(award) + doubt,
        [
            f"{award.statement} {sheets or ''}".rstrip(),
            advice.statement if advice else "How firm that is was not tested.",
        ],
        "doubt" if verdict == "too-close-to-call" or not award.winner else "good" if verdict == "clear" else "plain",
    )


def ranking(result: AnyResult) -> View:
    """The view of a ranking or, for a tender without ratings, of its tally."""
    if isinstance(result, TallyResponse):
        return tally(result)
    award, green = result.award, result.sustainability
    judged = f"the sheets of {counted(len(result.members), 'member')}" if result.members else "the chances stated"
    blocks = [
        *_opening(result),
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
    beside: dict[str, dict[str, Value]] = {}
    for bid in result.bids:
        beside[bid.bidder] = {"bfpm_value": bid.value, "bfpm_rank": bid.rank} if award.method != "bfpm" else {}
        for method, place in bid.compared.items():
            if method != award.method:
                beside[bid.bidder] |= {f"{method}_value": place.value, f"{method}_rank": place.rank}
        if result.robustness:
            column = "bfpm_chance_of_first_place" if award.method == "bfpm" else "chance_of_first_place"
            beside[bid.bidder][column] = result.robustness.first_place.get(bid.bidder)
    return View("Ranking of bids", blocks, result.title, FOR_THE_COMMITTEE, [_ranking_sheet(result, beside)])


def tally(result: TallyResponse) -> View:
    rules = result.rules
    counts = f"the point sheets of {counted(len(result.members), 'member')}" if result.members else "any scores stated"
    counts = "the scores that the committee agreed" if result.consensus else counts
    values = {"day": rules.value_per_day, "point": rules.value_per_point}
    money = result.currency or "in money"
    blocks = [
        *_opening(result),
        *count.sections(result),
        *firmness.sections(result),
        basis(
            f"The bids, the published rules and {counts}, counted in exact arithmetic. "
            f"The option for a tie is “{words(rules.tie_break)}”.",
            *(f"A {unit} is valued at {amount(value)} {money}." for unit, value in values.items() if value),
            identity(result),
        ),
    ]
    beside: dict[str, dict[str, Value]] = {}
    for bid in result.bids:
        beside[bid.bidder] = {"score": bid.score, "first_places": bid.first_places}
        for method, place in bid.compared.items():
            beside[bid.bidder] |= {f"{method}_value": place.value, f"{method}_rank": place.rank}
    sheet = _ranking_sheet(result, beside, "winner" if result.binding else "first_for_comparison_only")
    return View("Tally of bids", blocks, result.title, FOR_THE_COMMITTEE, [sheet])


def _opening(result: AnyResult) -> list[Block]:
    award, binds = result.award, not isinstance(result, TallyResponse) or result.binding
    title = "The binding result" if binds else "The count, for comparison"
    return [
        in_brief(result),
        standings(title, award.method, award.standings, result.currency, award.winner),
        findings(result.findings, "What the committee should know before it signs", grave=_GRAVE),
    ]


def _ranking_sheet(result: Result, beside: dict[str, dict[str, Value]], first: str = "winner") -> OutputSheet:
    rows: list[dict[str, Value]] = [
        {
            "rank": bid.rank,
            "bidder": bid.bidder,
            first: bid.bidder == result.winner,
            "method": result.award.method,
            "value": bid.value,
            "price": bid.price,
            "barred": " ".join(bid.barred) or None,
            **beside.get(bid.bidder, {}),
        }
        for bid in result.award.standings
    ]
    rows += [{"bidder": bid.name, "excluded": bid.reason} for bid in result.excluded]
    columns = dict.fromkeys(name for row in rows for name in row)
    header = [name for name in columns if any(row.get(name) is not None for row in rows)]
    return OutputSheet("Ranking", header, [[row.get(name) for name in header] for row in rows])
