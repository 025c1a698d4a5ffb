"""The point sheets of a tender, checked: the members' own, and those that bind."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Self

import numpy as np

from bidwright.contractor_bfpm.tallies.arithmetic import Numbers, exact
from bidwright.contractor_bfpm.tallies.methods import METHODS
from bidwright.contractor_bfpm.tender.case import Case
from bidwright.contractor_bfpm.tender.faults import Fault, refuse
from bidwright.presentation.figures import in_full

Scores = Mapping[str, Mapping[str, float]]


@dataclass(frozen=True)
class Grid:
    """Points as whole numbers of the finest decimal that was typed, since those add up quickly and exactly."""

    units: Numbers  # [sheet, bid, item that members score], or totals without the last axis
    per_point: int

    @classmethod
    def of(cls, points: list[float], sheets: int, bids: int, items: int) -> Self:
        typed = {number: Decimal(repr(number)) for number in set(points)}
        places = max([0, *(-int(number.as_tuple().exponent) for number in typed.values())])
        whole = {number: int(decimal.scaleb(places)) for number, decimal in typed.items()}
        return cls(np.array([whole[number] for number in points], object).reshape(sheets, bids, items), 10**places)

    def __len__(self) -> int:
        return len(self.units)

    def in_floats(self) -> "Grid":
        return Grid((self.units / self.per_point).astype(np.float64), 1)


@dataclass(frozen=True)
class PointSheets:
    own: Grid  # a sheet for each of the case's scorers
    binding: Grid  # the same, or else one sheet: the consensus, or the scores that the bids state
    by_item: bool  # False where only totals are known


def read_point_sheets(case: Case) -> PointSheets:
    rules, judged = case.tally_rules, [item.id for item in case.tally_rules.judged]
    agreed = [case.consensus.scores] if case.has_agreed_scores else []
    by_item = bool(case.scorers or agreed)
    refuse(_sheet_faults(case) if by_item else _stated_faults(case))

    def grid(sheets: Sequence[Scores]) -> Grid:
        points = [sheet[bidder][item] for sheet in sheets for bidder in case.bidders for item in judged]
        return Grid.of(points, len(sheets), len(case.bids), len(judged))

    own = grid([member.scores for member in case.scorers])
    if by_item:
        return PointSheets(own, grid(agreed) if agreed else own, by_item)
    stated = Grid.of([bid.score or 0 for bid in case.bids], 1, len(case.bids), 1)
    return PointSheets(own, stated, by_item=len(judged) == 1 and (rules.has_minimums or len(rules.items) > 1))


def _sheet_faults(case: Case) -> Iterator[Fault]:
    for bid in case.bids:
        if bid.score is not None:
            yield f"{case.bid_path(bid)}.score", "The tender has point sheets. Give those or stated scores."
    sheets = {case.member_path(member): member.scores for member in case.scorers}
    sheets |= {"consensus": case.consensus.scores} if case.has_agreed_scores else {}
    most = [(item.id, item.points, item.name) for item in case.tally_rules.judged]
    for path, sheet in sheets.items():
        for bidder in case.bidders:
            row = sheet.get(bidder, {})
            for item, points, name in most:
                if item not in row:
                    yield f"{path}.scores.{bidder}.{item}", f"No points for {bidder} on {name}. Every cell is needed."
                elif row[item] > points:
                    yield f"{path}.scores.{bidder}.{item}", f"The item has only {in_full(points)} points."


def _stated_faults(case: Case) -> Iterator[Fault]:
    rules, judged, method = case.tally_rules, case.tally_rules.judged, case.tally_method
    if not (case.tally_binds or case.has_points or rules.has_minimums):
        yield "award_method", "It names no tally, and the tender has no points to count. For ratings, use rank."
        return
    has_minimum = any(item.minimum for item in judged)
    has_bar = has_minimum or (case.tally_binds and case.tender.pass_mark)
    is_needed = case.has_points or has_bar or (METHODS[method].counts_points(rules) and (judged or not rules.items))
    if is_needed and judged and case.members and not case.has_points:
        yield from (case.no_sheet(member, "points") for member in case.members)
        return
    if method == "rank_sum":
        yield "members", "A rank sum needs each member's points."
        return
    if rules.tie_break == "heaviest_item":
        yield "tally.tie_break", "heaviest_item needs members' scores by item."
    if has_minimum and len(judged) > 1:
        yield "members", "An item has a minimum, so points are needed by item: from the members, or a consensus."
        return
    if not is_needed:
        return
    most = sum(exact(item.points) for item in judged)
    for bid in case.bids:
        path = f"{case.bid_path(bid)}.score"
        if bid.score is None:
            yield path, "State the committee's score, or give members' scores."
        elif judged and exact(bid.score) > most:
            yield path, f"The items that members score have only {in_full(float(most))} points."
