"""A ranking or a tally as sheets. They are for the committee, and hold each member's own view."""

from typing import Any

from bidwright.schemas.contractors import METHOD_NAMES, RankResponse, TallyResponse
from bidwright.schemas.contractors.award import Result
from bidwright.schemas.contractors.ranking import Robustness
from bidwright.tables.results import facts_sheet, findings_sheet, records_sheet
from bidwright.tables.writer import OutputSheet, Value


def ranking_sheets(result: RankResponse) -> list[OutputSheet]:
    """The binding result comes first, whichever method gave it."""
    beside: dict[str, dict[str, Value]] = {}
    for bid in result.bids:
        beside[bid.bidder] = {"bfpm_value": bid.value, "bfpm_rank": bid.rank} if result.award.method != "bfpm" else {}
        beside[bid.bidder] |= _compared(bid.compared, result)
        if result.robustness:
            beside[bid.bidder]["bfpm_chance_of_first_place"] = result.robustness.first_place.get(bid.bidder)
    working: list[dict[str, Any]] = [
        {"bidder": bid.bidder, "criterion": criterion, "weight": result.weights[criterion]}
        | steps.model_dump(exclude={"factor_success"})
        for bid in result.bids
        for criterion, steps in bid.criteria.items()
    ]
    factors: list[dict[str, Value]] = [
        {"bidder": bid.bidder, "factor": factor, "weight": result.factor_weights[criterion][factor], "success": chance}
        for bid in result.bids
        for criterion, steps in bid.criteria.items()
        for factor, chance in (steps.factor_success or {}).items()
    ]
    details = [records_sheet("Criteria", working), records_sheet("Factors", factors)]
    details += _firmness(result.robustness, binds=result.award.method == "bfpm") if result.robustness else []
    details += [_points(result.tally)] if result.tally else []
    return _sheets(result, beside, details, result.robustness.statement if result.robustness else None)


def tally_result_sheets(result: TallyResponse) -> list[OutputSheet]:
    beside: dict[str, dict[str, Value]] = {
        bid.bidder: {"score": bid.score, "first_places": bid.first_places, **_compared(bid.compared, result)}
        for bid in result.bids
    }
    recounts = [{"without": each.without, "winner": each.winner} for each in result.without_member or ()]
    return _sheets(result, beside, [_points(result), records_sheet("Without one member", recounts)], None)


def _sheets(
    result: Result, beside: dict[str, dict[str, Value]], details: list[OutputSheet], firmness: str | None
) -> list[OutputSheet]:
    first = "first_for_comparison_only" if isinstance(result, TallyResponse) and not result.binding else "winner"
    standings: list[dict[str, Any]] = [
        {
            "rank": each.rank,
            "bidder": each.bidder,
            first: each.bidder == result.winner,
            "method": result.award.method,
        }
        | {"value": each.value, "price": each.price, "barred": " ".join(each.barred) or None}
        | beside.get(each.bidder, {})
        for each in result.award.standings
    ]
    standings += [{"bidder": each.name, "excluded": each.reason} for each in result.excluded]
    summary: dict[str, Value] = {"title": result.title, "result": result.award.statement, "firmness": firmness}
    summary |= {"method": METHOD_NAMES[result.award.method]}
    summary |= result.model_dump(include={"currency", "method_version", "input_digest", "rules_digest"})
    summary |= {f"withdrawn: {each.name}": each.reason for each in result.withdrawn}
    members: list[dict[str, Value]] = [
        {"member": member.id, "bidder": bidder, "value": value, "rank": (member.ranks or {}).get(bidder)}
        for member in result.members
        for bidder, value in member.values.items()
    ]
    sheets = [records_sheet("Ranking", standings), facts_sheet("Summary", summary), findings_sheet(result.findings)]
    return [sheet for sheet in [*sheets, *details, records_sheet("Members (confidential)", members)] if sheet.header]


def _compared(places: dict[Any, Any], result: Result) -> dict[str, Value]:
    others = {method: place for method, place in places.items() if method != result.award.method}
    return {f"{method}_{what}": getattr(place, what) for method, place in others.items() for what in ("value", "rank")}


def _points(tally: TallyResponse) -> OutputSheet:
    given = [(bid.bidder, *each) for bid in tally.bids for each in bid.items.items()]
    return records_sheet("Points", [{"bidder": name, "item": item, "points": points} for name, item, points in given])


def _firmness(robustness: Robustness, *, binds: bool) -> list[OutputSheet]:
    aside = "" if binds else " (BFPM only)"
    without = [
        {
            "without": what,
            "name": each.without,
            "winner": each.winner,
            "ranking": " > ".join(each.ranking),
            "note": each.note,
        }
        for what, rerankings in (("member", robustness.without_member), ("bidder", robustness.without_bidder))
        for each in rerankings
    ]
    return [
        records_sheet("Without one" + aside, without),
        records_sheet("Winning prices" + aside, [each.model_dump() for each in robustness.winning_prices]),
        records_sheet("Rating steps" + aside, [each.model_dump() for each in robustness.rating_steps]),
    ]
