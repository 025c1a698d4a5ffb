"""The statutory tallies. Sums are decimals and quotients are fractions, so a tie is a tie and nothing else is."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction

import numpy as np

from bidwright.contractor_bfpm.arrays import Flags
from bidwright.contractor_bfpm.tallies.findings import tally_findings
from bidwright.contractor_bfpm.tallies.points import PointSheet, exact, read_point_sheets, total
from bidwright.contractor_bfpm.tender.award import (
    Bars,
    decide,
    limit_bars,
    ranks,
    reranking,
    standings,
    under_pass_mark,
)
from bidwright.contractor_bfpm.tender.case import Case
from bidwright.contractor_bfpm.tender.findings import tender_findings
from bidwright.contractor_bfpm.wording import refuse
from bidwright.schemas.base import DAYS_PER_MONTH
from bidwright.schemas.contractors import METHOD_NAMES, TALLY_METHODS, Award, Bid, TallyResponse, TallyRules
from bidwright.schemas.contractors.award import MemberResult, Reranking
from bidwright.schemas.contractors.tally import TalliedBid, TallyPlace
from bidwright.schemas.contractors.terms import LOWEST_WINS, TallyMethod

_NO_POINTS = Fraction(1, 10**6)
_PLACES_SHOWN = range(2, 13)
_TIE_OPTIONS = {"heaviest_item": "the item with most points", "first_places": "the number of first places"}

Values = Sequence[Fraction | None]


@dataclass(frozen=True)
class Count:
    """Each list runs over the bids."""

    scores: list[Fraction]
    values: dict[TallyMethod, Values]
    bars: list[Bars]
    barred: Flags
    places: list[int]
    tie_broken: bool


def tally_case(case: Case, *, robustness: bool) -> TallyResponse:
    rules = case.tender.tally or TallyRules()
    method: TallyMethod = next((name for name in TALLY_METHODS if name == case.tender.award_method), "total_score")
    sheets = read_point_sheets(case, rules)
    if method == "adjusted_score" and rules.value_per_day:
        untimed = (bid for bid in case.bids if not bid.time)
        refuse((f"{case.bid_path(bid)}.days", "adjusted_score needs each bid's time.") for bid in untimed)

    count = _count(case, rules, method, sheets)
    award = _award(case, rules, method, count)
    return TallyResponse(
        **case.heading(),
        winner=award.winner,
        award=award,
        binding=method == case.tender.award_method,
        rules=rules,
        bids=list(_tallied_bids(case, rules, method, award, count, sheets)),
        members=[
            MemberResult(id=sheet.member.id, values=_by_bid(case, sheet.totals), ranks=_by_bid(case, sheet.ranks))
            for sheet in sheets
        ],
        findings=[*tender_findings(case, award), *tally_findings(case, rules, method, sheets)],
        without_member=list(_recounts(case, rules, method, sheets)) if robustness else None,
    )


def _count(case: Case, rules: TallyRules, method: TallyMethod, sheets: list[PointSheet]) -> Count:
    sums = _sums(sheet.totals for sheet in sheets) or [_fraction(bid.score or 0) for bid in case.bids]
    members = len(sheets) or 1
    divisor = members if rules.committee_score == "mean" else 1
    scores = [_half_up(points / divisor, rules.decimals) for points in sums]
    values = _values(case.bids, rules, scores, sheets)

    bars = [limit_bars(case.tender, bid) for bid in case.bids]
    mark = case.tender.pass_mark if method == case.tender.award_method else None
    for own, score, value in zip(bars, scores, values[method], strict=True):
        if mark is not None and (mean := score * divisor / members) < _fraction(mark):
            own["score"] = under_pass_mark("mean score" if sheets else "score", float(mean), mark)
        elif value is None:
            own["score"] = "It has no points to divide by."
    barred = np.array([bool(reasons) for reasons in bars])

    places = _places(method, values[method], barred)
    tied = [row for row, place in enumerate(places) if place == 1 and not barred[row]]
    if len(tied) < 2 or rules.tie_break not in _TIE_OPTIONS or case.tender.evaluation_round == 3:
        return Count(scores, values, bars, barred, places, tie_broken=False)
    by_item = rules.tie_break == "heaviest_item"
    merit = _sums(sheet.heaviest if by_item else list(map(Decimal, sheet.firsts)) for sheet in sheets)
    for row in tied:
        places[row] += sum(merit[rival] > merit[row] for rival in tied)
    return Count(scores, values, bars, barred, places, tie_broken=places.count(1) == 1)


def _values(
    bids: list[Bid], rules: TallyRules, scores: list[Fraction], sheets: list[PointSheet]
) -> dict[TallyMethod, Values]:
    """Every tally that the sheets allow."""

    def per_point(costs: Iterable[Fraction]) -> Values:
        return [cost / score if score >= _NO_POINTS else None for cost, score in zip(costs, scores, strict=True)]

    values: dict[TallyMethod, Values] = {"total_score": scores}
    if all(item.kind != "price" for item in rules.items):
        values["price_per_point"] = per_point(_fraction(bid.price) for bid in bids)
    if sheets:
        values["rank_sum"] = _sums(sheet.ranks for sheet in sheets)
    if rules.value_per_day is not None and (not rules.value_per_day or all(bid.time for bid in bids)):
        rate = _fraction(rules.value_per_day)
        values["adjusted_score"] = per_point(_fraction(bid.price) + rate * _days(bid) for bid in bids)
    return values


def _places(method: TallyMethod, values: Values, barred: Flags) -> list[int]:
    """Ranked by their exact order, which floats could blur."""
    ordered = sorted({value for value in values if value is not None}, reverse=method in LOWEST_WINS)
    merit: dict[Fraction | None, int] = {value: index for index, value in enumerate(ordered)}
    return ranks(np.array([merit.get(value, -1) for value in values], dtype=float), barred)


def _award(case: Case, rules: TallyRules, method: TallyMethod, count: Count) -> Award:
    tender = case.tender
    again = rules.tie_break == "evaluate_again" and not tender.tie_evaluated_again and tender.evaluation_round < 3
    rows = standings(case.bids, [_float(value) for value in count.values[method]], count.places, count.bars)
    award = decide(method, rows, "evaluate-again" if again else "lots-required")
    if count.tie_broken:
        award.statement += f" The tie for first place was settled by {_TIE_OPTIONS[rules.tie_break]}."
    if method != tender.award_method:
        award.statement = f"For comparison only, since {METHOD_NAMES[tender.award_method]} binds: {award.statement}"
    return award


def _tallied_bids(
    case: Case, rules: TallyRules, method: TallyMethod, award: Award, count: Count, sheets: list[PointSheet]
) -> Iterator[TalliedBid]:
    others = {name: _places(name, values, count.barred) for name, values in count.values.items() if name != method}
    decimals, rows = _decimals(count.values[method]), {bidder: row for row, bidder in enumerate(case.bidders)}
    divisor = len(sheets) if rules.committee_score == "mean" else 1
    for standing in award.standings:
        row = rows[standing.bidder]
        by_item = _sums(sheet.points[row] for sheet in sheets)
        yield TalliedBid(
            **vars(standing),
            decimal=decimals[row],
            score=float(count.scores[row]),
            items={item.id: float(points / divisor) for item, points in zip(rules.items, by_item, strict=False)},
            first_places=sum(sheet.firsts[row] for sheet in sheets) if sheets else None,
            compared={
                name: TallyPlace(value=_float(count.values[name][row]), rank=places[row])
                for name, places in others.items()
            },
        )


def _recounts(case: Case, rules: TallyRules, method: TallyMethod, sheets: list[PointSheet]) -> Iterator[Reranking]:
    for absent in sheets if len(sheets) > 1 else ():
        count = _count(case, rules, method, [sheet for sheet in sheets if sheet is not absent])
        yield reranking(absent.member.id, case.bidders, count.places, count.barred)


def _decimals(values: Values) -> list[str | None]:
    """To two places, or to as many more as it takes for different values to look different."""
    distinct = {value for value in values if value is not None}
    enough = (places for places in _PLACES_SHOWN if len({_half_up(each, places) for each in distinct}) == len(distinct))
    places = next(enough, _PLACES_SHOWN[-1])
    digits = [
        None if value is None else divmod(int(_half_up(value, places) * 10**places), 10**places) for value in values
    ]
    return [None if parts is None else f"{parts[0]}.{parts[1]:0{places}}" for parts in digits]


def _half_up(value: Fraction, places: int | None) -> Fraction:
    return value if places is None else Fraction(math.floor(value * 10**places + Fraction(1, 2)), 10**places)


def _sums(rows: Iterable[Sequence[Decimal]]) -> list[Fraction]:
    return [Fraction(total(column)) for column in zip(*rows, strict=True)]


def _days(bid: Bid) -> Fraction:
    return _fraction(bid.time or 0) * _fraction(DAYS_PER_MONTH if bid.months else 1)


def _fraction(number: float) -> Fraction:
    return Fraction(exact(number))


def _float(value: Fraction | None) -> float | None:
    return None if value is None else float(value)


def _by_bid(case: Case, figures: list[Decimal]) -> dict[str, float]:
    return dict(zip(case.bidders, map(float, figures), strict=True))
