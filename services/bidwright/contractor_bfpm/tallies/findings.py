"""Findings on point sheets and on the rules that count them."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from bidwright.contractor_bfpm.tallies.arithmetic import exact
from bidwright.contractor_bfpm.tallies.count import Count
from bidwright.contractor_bfpm.tallies.formulas import measures_against_rivals
from bidwright.contractor_bfpm.tallies.points import Grid, PointSheets
from bidwright.contractor_bfpm.tallies.robustness import Variants
from bidwright.contractor_bfpm.tender.case import Case
from bidwright.contractor_bfpm.tender.findings import finding
from bidwright.presentation.figures import amount, in_full, listed
from bidwright.schemas.contractors import METHOD_NAMES, TallyRules, TenderFinding

# Percent of the points, from Taiwan's Regulations for Evaluation of the Most Advantageous Tender, Art. 10, 16 and 17.
_LAWFUL_SHARES = {"price": (20, 50), "presentation": (0, 20)}

# No rule puts a number on a marked difference. These are shares of the points available.
MARKED_GAP = Fraction(1, 5)
MARKED_GAP_IF_DECISIVE = Fraction(1, 10)
HIGH_ON_ITEM = Fraction(4, 5)


class Opinion(NamedTuple):
    """One member's view of one bid."""

    total: int  # in the grid's units
    member: str
    is_first: bool
    is_last: bool


def tally_findings(case: Case, sheets: PointSheets, count: Count, variants: Variants) -> Iterator[TenderFinding]:
    if not case.tally_binds:
        binding = METHOD_NAMES[case.tender.award_method]
        yield finding("comparison_only", f"This tally is only a comparison: the tender is awarded by {binding}.")
    if case.in_taiwan:
        yield from _taiwans_rules(case.tally_rules)
    if case.scorers:
        yield from _members(case, sheets.own)
        yield from _consensus(case, sheets)
    yield from _price_and_time(case, sheets, count)
    if case.tally_binds:
        yield from _reversals(case, count, variants)


def _taiwans_rules(rules: TallyRules) -> Iterator[TenderFinding]:
    available = sum(exact(item.points) for item in rules.items)
    for kind, (least, most) in _LAWFUL_SHARES.items():
        points = sum(exact(item.points) for item in rules.items if item.kind == kind)
        if points and not least <= (share := 100 * points / available) <= most:
            message = f"The {kind} carries {float(share):.1f}% of the points. Taiwan's rules allow {least}% to {most}%."
            yield finding("item_share", message, kind)
    if measures_against_rivals(rules):
        message = "Points are measured against the best bid. Taiwan's rules forbid a benchmark drawn from the bids."
        yield finding("benchmark_from_bids", message)


def _members(case: Case, own: Grid) -> Iterator[TenderFinding]:
    names, totals = [member.id for member in case.scorers], own.units.sum(axis=-1).tolist()
    for member in case.members:
        if member.id not in names:
            yield finding("missing_terms", f"{member.id} gave no points, and is left out of the tally.", member.id)
    ends = [(min(sheet), max(sheet)) for sheet in totals]
    for name, (low, high) in zip(names, ends, strict=True):
        if len(case.bids) > 1 and low == high:
            yield finding("member_rates_alike", f"{name} gave every bidder the same total.", name)

    available = own.per_point * sum(exact(item.points) for item in case.tally_rules.judged)
    gaps = MARKED_GAP * Fraction(available), MARKED_GAP_IF_DECISIVE * Fraction(available)
    mark = own.per_point * exact(case.tender.pass_mark or 0) if case.tally_binds else Fraction(0)
    for row, bidder in enumerate(case.bidders):
        opinions = sorted(
            Opinion(sheet[row], name, low < sheet[row] == high, low == sheet[row] < high)
            for name, sheet, (low, high) in zip(names, totals, ends, strict=True)
        )
        if pattern := _split_on_total(opinions, own.per_point, *gaps, mark) or _split_on_item(case, own, row):
            yield finding("members_disagree", f"Members differ markedly on {bidder}: {pattern}.", bidder)


def _split_on_total(
    opinions: list[Opinion], per_point: int, marked: Fraction, decisive: Fraction, mark: Fraction
) -> str | None:
    def pair(high: Opinion, low: Opinion) -> str:
        above, below = in_full(high.total / per_point), in_full(low.total / per_point)
        return f"{high.member} gave it {above} points and {low.member} {below}"

    low, high = opinions[0], opinions[-1]
    if high.total - low.total < decisive:
        return None
    if high.total - low.total >= marked:
        return pair(high, low)
    if low.total < mark <= high.total:
        return f"{pair(high, low)}, one passing and one failing it"
    best, worst = [each for each in opinions if each.is_first], [each for each in opinions if each.is_last]
    if best and worst and best[-1].total - worst[0].total >= decisive:
        return f"{pair(best[-1], worst[0])}, one ranking it first and one last"
    return None


def _split_on_item(case: Case, own: Grid, row: int) -> str | None:
    for item, given in zip(case.tally_rules.judged, own.units[:, row].T.tolist(), strict=True):
        if not min(given) and max(given) >= HIGH_ON_ITEM * exact(item.points) * own.per_point:
            high, low = (case.scorers[given.index(points)].id for points in (max(given), 0))
            return f"on {item.id}, {high} gave {in_full(max(given) / own.per_point)} points and {low} none"
    return None


def _consensus(case: Case, sheets: PointSheets) -> Iterator[TenderFinding]:
    """A slip on the one sheet that binds has no other sheet to even it out."""
    if not case.has_agreed_scores:
        return
    own, agreed = sheets.own.in_floats().units, sheets.binding.in_floats().units[0]
    for row, column in np.argwhere((agreed < own.min(axis=0)) | (agreed > own.max(axis=0))):
        bidder, given = case.bidders[row], own[:, row, column].tolist()
        message = (
            f"The consensus gives {bidder} {in_full(float(agreed[row, column]))} on "
            f"{case.tally_rules.judged[column].name}, but members gave from {in_full(min(given))} to "
            f"{in_full(max(given))}. Check that it was meant."
        )
        yield finding("consensus_outside_range", message, bidder)


def _price_and_time(case: Case, sheets: PointSheets, count: Count) -> Iterator[TenderFinding]:
    rules = case.tally_rules
    for column, item in enumerate(rules.judged):
        if item.kind == "price" and sheets.by_item:
            points = count.units[:, column].tolist()
            rows = sorted((bid.price, points[row], bid.bidder) for row, bid in enumerate(case.bids) if bid.price)
            if dearer := [
                f"{bidder} ({amount(float(more * count.to_mean))} points) over the cheaper {rival} "
                f"({amount(float(fewer * count.to_mean))})"
                for (less, fewer, rival), (price, more, bidder) in pairwise(rows)
                if price > less and more > fewer
            ]:
                message = f"On {item.name}, the typed points put {listed(dearer)}. Check them, or use a formula."
                yield finding("price_points_out_of_order", message, item.id)
    for item in rules.items:
        if item.formula and len(case.bids) > 1:
            offers = {bid.price if item.kind == "price" else bid.time for bid in case.bids if bid.price or bid.time}
            points = count.computed[item.id][~count.entries.lacking].tolist()
            if len(offers - {None}) > 1 and len(points) > 1 and min(points) == max(points):
                message = f"The offers differ, but every bid gets {amount(float(points[0]))} points on {item.name}."
                yield finding("criterion_did_not_separate", f"{message} Is the formula in the bids' unit?", item.id)


def _reversals(case: Case, count: Count, variants: Variants) -> Iterator[TenderFinding]:
    by_ranks = count.method == "rank_sum"
    if len(case.bids) < 3 or count.first.sum() != 1 or not (by_ranks or measures_against_rivals(case.tally_rules)):
        return
    winner = case.bidders[int(count.first.argmax())]
    cause = "members' ranks depend on who else bid" if by_ranks else "points are measured against the other bids"
    for recount in variants.without_bidder:
        if winner not in (recount.without, recount.winner):
            outcome = (
                f"{recount.winner} would win, and not {winner}" if recount.winner else f"{winner} would not win alone"
            )
            message = f"Without the losing bid of {recount.without}, {outcome}, because {cause}."
            yield finding("rank_reversal", message, recount.without)
