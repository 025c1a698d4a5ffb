"""Findings on members' point sheets."""

from collections.abc import Iterator
from decimal import Decimal

from bidwright.contractor_bfpm.tallies.points import PointSheet, exact, total
from bidwright.contractor_bfpm.tender.case import Case
from bidwright.contractor_bfpm.tender.findings import finding
from bidwright.contractor_bfpm.wording import amount
from bidwright.schemas.contractors import METHOD_NAMES, TallyRules, TenderFinding
from bidwright.schemas.contractors.terms import TallyMethod

# Percent of the points, from Taiwan's Regulations for Evaluation of the Most Advantageous Tender, Art. 10, 16 and 17.
_LAWFUL_SHARES = {"price": (20, 50), "presentation": (0, 20)}

# No rule puts a number on a marked difference. These are shares of the points available.
MARKED_GAP = Decimal("0.2")
MARKED_GAP_IF_DECISIVE = Decimal("0.1")
HIGH_ON_ITEM = Decimal("0.8")


def tally_findings(
    case: Case, rules: TallyRules, method: TallyMethod, sheets: list[PointSheet]
) -> Iterator[TenderFinding]:
    if method != case.tender.award_method:
        binding = METHOD_NAMES[case.tender.award_method]
        yield finding("comparison_only", f"This tally is only a comparison: the tender is awarded by {binding}.")
    available = total(exact(item.points) for item in rules.items)
    for kind, (least, most) in _LAWFUL_SHARES.items():
        points = total(exact(item.points) for item in rules.items if item.kind == kind)
        if points and not least <= (share := 100 * points / available) <= most:
            message = f"The {kind} carries {share:.1f}% of the points. Taiwan's rules allow {least}% to {most}%."
            yield finding("item_share", message, kind)
    if not sheets:
        return
    scorers = {sheet.member.id for sheet in sheets}
    for member in case.members:
        if member.id not in scorers:
            yield finding("missing_terms", f"{member.id} gave no points, and is left out of the tally.", member.id)
    for sheet in sheets:
        if len(case.bids) > 1 and all(sheet.firsts):
            yield finding("member_rates_alike", f"{sheet.member.id} gave every bidder the same total.", sheet.member.id)
    mark = case.tender.pass_mark if method == case.tender.award_method else None
    for row, bidder in enumerate(case.bidders):
        if pattern := _split_on_total(sheets, row, available, mark) or _split_on_item(sheets, row, rules):
            yield finding("members_disagree", f"Members differ markedly on {bidder}: {pattern}.", bidder)


def _split_on_total(sheets: list[PointSheet], row: int, available: Decimal, mark: float | None) -> str | None:
    def pair(high: PointSheet, low: PointSheet) -> str:
        above, below = amount(float(high.totals[row])), amount(float(low.totals[row]))
        return f"{high.member.id} gave it {above} points and {low.member.id} {below}"

    ordered = sorted(sheets, key=lambda sheet: sheet.totals[row])
    low, high, decisive = ordered[0], ordered[-1], MARKED_GAP_IF_DECISIVE * available
    gap = high.totals[row] - low.totals[row]
    if gap >= MARKED_GAP * available:
        return pair(high, low)
    if gap < decisive:
        return None
    if mark is not None and low.totals[row] < exact(mark) <= high.totals[row]:
        return f"{pair(high, low)}, one passing and one failing it"
    best = [sheet for sheet in ordered if sheet.firsts[row] and not all(sheet.firsts)]
    worst = [sheet for sheet in ordered if not sheet.firsts[row] and sheet.totals[row] == min(sheet.totals)]
    if best and worst and best[-1].totals[row] - worst[0].totals[row] >= decisive:
        return f"{pair(best[-1], worst[0])}, one ranking it first and one last"
    return None


def _split_on_item(sheets: list[PointSheet], row: int, rules: TallyRules) -> str | None:
    for item, given in zip(rules.items, zip(*(sheet.points[row] for sheet in sheets), strict=True), strict=True):
        if not min(given) and max(given) >= HIGH_ON_ITEM * exact(item.points):
            high, low = (sheets[given.index(points)].member.id for points in (max(given), min(given)))
            return f"on {item.id}, {high} gave {amount(float(max(given)))} points and {low} none"
    return None
