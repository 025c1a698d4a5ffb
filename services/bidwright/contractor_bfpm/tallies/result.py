"""A tender's count as an answer."""

import math
from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction

import numpy as np

from bidwright.contractor_bfpm.tallies.arithmetic import EXACT, Numbers
from bidwright.contractor_bfpm.tallies.count import Count, Entries
from bidwright.contractor_bfpm.tallies.findings import tally_findings
from bidwright.contractor_bfpm.tallies.methods import METHODS
from bidwright.contractor_bfpm.tallies.points import PointSheets, read_point_sheets
from bidwright.contractor_bfpm.tallies.robustness import Variants
from bidwright.contractor_bfpm.tender.award import after_lots, decide, limit_bars, standings, under
from bidwright.contractor_bfpm.tender.case import Case
from bidwright.contractor_bfpm.tender.faults import Fault, refuse
from bidwright.contractor_bfpm.tender.findings import disputed, record_findings, tender_findings
from bidwright.schemas.contractors import METHOD_NAMES, Award, TallyResponse
from bidwright.schemas.contractors.award import MemberResult
from bidwright.schemas.contractors.tally import TalliedBid, TallyPlace
from bidwright.schemas.contractors.terms import LAST_ROUND, TIE_OPTIONS, TallyMethod

_PLACES_SHOWN = range(2, 13)


def tally_case(case: Case, *, robustness: bool) -> TallyResponse:
    sheets = read_point_sheets(case)
    count = Count(Entries.of(case, sheets.binding, EXACT))
    refuse(_missing_offers(case, count))

    award, variants = _award(case, count), Variants(case, sheets)
    findings = [*tender_findings(case, award), *tally_findings(case, sheets, count, variants)]
    if case.tally_binds:
        findings += record_findings(case, disputed(findings))
    advised = robustness and case.tally_binds and not case.as_first_released
    return TallyResponse(
        **case.heading(),
        winner=award.winner,
        award=award,
        binding=case.tally_binds,
        rules=case.tally_rules,
        consensus=case.has_agreed_scores,
        scale=None if count.scale is None else float(count.scale[0]),
        bids=list(_tallied_bids(case, award, count, sheets)),
        members=_members(case, count, sheets),
        findings=findings,
        without_member=variants.without_member if robustness else None,
        robustness=variants.robustness(award) if advised else None,
    )


def _missing_offers(case: Case, count: Count) -> Iterator[Fault]:
    """A bid that fails on its points needs none: its price envelope may have gone back unopened."""
    method, rules = case.tally_method, case.tally_rules
    priced, timed = METHODS[method].counts_price(rules) or case.tender.max_price, METHODS[method].counts_time(rules)
    unit = case.tender.time_unit or ("months" if any(bid.months for bid in case.bids) else "days")
    judgements = [each.under for each in count.shortfalls if not (each.item and each.item.formula)]
    for row, bid in enumerate(case.bids):
        if not any(failed[row] for failed in judgements):
            if priced and not bid.price:
                yield f"{case.bid_path(bid)}.price", f"Needed, since the price counts by {METHOD_NAMES[method]}."
            if timed and not bid.time:
                yield f"{case.bid_path(bid)}.{unit}", f"Needed, since the time counts by {METHOD_NAMES[method]}."


def _award(case: Case, count: Count) -> Award:
    tender, rules, method = case.tender, case.tally_rules, case.tally_method
    bars = [limit_bars(tender, bid) for bid in case.bids]
    score = "agreed score" if case.has_agreed_scores else "mean score" if case.scorers else "score"
    for item, limit, points, failed in count.shortfalls:
        computed = bool(item and item.formula)
        for row in np.flatnonzero(failed & ~(count.entries.lacking & computed)):
            reason = under("score" if computed else score, float(points[row]), limit, item.name if item else None)
            bars[row][f"item {item.id}" if item else "score"] = reason
    for row in np.flatnonzero(count.pointless & METHODS[method].divides_by_score):
        bars[row].setdefault("score", "It has no points to divide by.")

    rows = standings(case.bids, _floats(count.value), count.places.astype(int).tolist(), bars)
    if METHODS[method].counts_time(rules):
        bids = dict(zip(case.bidders, case.bids, strict=True))
        for standing in rows:
            standing.months, standing.days = bids[standing.bidder].months, bids[standing.bidder].days
    again = rules.tie_break == "evaluate_again" and not tender.tie_evaluated_again
    award = decide(
        method, rows, "evaluate-again" if again and tender.evaluation_round < LAST_ROUND else "lots-required"
    )
    if award.winner and (count.level_places == 1).sum() > 1:
        award.statement += f" The tie for first place was settled by {TIE_OPTIONS[rules.tie_break]}."
    if case.tally_binds:
        return after_lots(award, tender.lots_won_by)
    award.statement = f"For comparison only, since {METHOD_NAMES[tender.award_method]} binds: {award.statement}"
    return award


def _comparable(case: Case) -> Iterator[TallyMethod]:
    """Every tally that the sheets allow."""
    rules = case.tally_rules
    if not case.has_points:
        return
    priced = all(bid.price for bid in case.bids) and not rules.computed("price")
    yield "total_score"
    if priced and all(item.kind != "price" for item in rules.items):
        yield "price_per_point"
    if case.scorers and not case.has_agreed_scores:
        yield "rank_sum"
    if priced and rules.value_per_day is not None and (not rules.value_per_day or all(bid.time for bid in case.bids)):
        yield "adjusted_score"


def _tallied_bids(case: Case, award: Award, count: Count, sheets: PointSheets) -> Iterator[TalliedBid]:
    rules, rows = case.tally_rules, {bidder: row for row, bidder in enumerate(case.bidders)}
    values = {name: count.value_by(name) for name in _comparable(case) if name != award.method}
    others = {name: (_floats(value), count.places_by(name, value).tolist()) for name, value in values.items()}
    factor = count.to_mean * count.summed * (1 if count.scale is None else count.scale[0])
    points = {item.id: count.units[:, column] for column, item in enumerate(rules.judged) if sheets.by_item}
    items = {name: _floats(units * factor.numerator / factor.denominator) for name, units in points.items()}
    items |= {name: _floats(computed * count.summed) for name, computed in count.computed.items()}
    is_completed = bool(count.computed) or rules.scale_to_best
    firsts = count.member_firsts.sum(axis=0).tolist() if sheets.binding is sheets.own else None
    decimals = _decimals(count.value)
    for standing in award.standings:
        row = rows[standing.bidder]
        shown = [item for item in rules.items if item.id in items and not (item.formula and count.entries.lacking[row])]
        yield TalliedBid(
            **vars(standing),
            decimal=decimals[row],
            score=float(count.scores[row]) if case.has_points or count.computed else None,
            judged=float(count.judged[row] * count.summed) if case.has_points and is_completed else None,
            items={item.id: items[item.id][row] or 0 for item in shown},
            first_places=firsts[row] if firsts else None,
            compared={
                name: TallyPlace(value=value[row], rank=int(places[row])) for name, (value, places) in others.items()
            },
        )


def _members(case: Case, count: Count, sheets: PointSheets) -> list[MemberResult]:
    if sheets.binding is sheets.own:
        totals, ranks = count.member_totals, count.member_ranks
    else:
        totals = count.totals(sheets.own)
        ranks = EXACT.ranks(totals.units, case.tally_rules.equal_ranks)
    points = totals.in_floats().units.tolist()
    return [
        MemberResult(
            id=member.id,
            values=dict(zip(case.bidders, own, strict=True)),
            ranks=dict(zip(case.bidders, places, strict=True)),
        )
        for member, own, places in zip(case.scorers, points, ranks.tolist(), strict=True)
    ]


def _decimals(values: Numbers) -> list[str | None]:
    """To two places, or to as many more as it takes for different values to look different."""
    ratios = [None if value == -math.inf else Fraction(value).as_integer_ratio() for value in values.tolist()]
    distinct = {ratio for ratio in ratios if ratio}
    for places in _PLACES_SHOWN:
        digits = {(top, bottom): (2 * top * 10**places + bottom) // (2 * bottom) for top, bottom in distinct}
        if len(set(digits.values())) == len(distinct):
            break
    return [f"{Decimal(f'{digits[ratio]}e-{places}'):f}" if ratio else None for ratio in ratios]


def _floats(values: Numbers) -> list[float | None]:
    return [None if value == -math.inf else value for value in values.astype(np.float64).tolist()]
