"""Findings on point sheets and on the rules that count them."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from bidwright.contractor_bfpm.methods.tallies.arithmetic import Grid, exact
from bidwright.contractor_bfpm.methods.tallies.count import Count
from bidwright.contractor_bfpm.tender.case import Case
from bidwright.contractor_bfpm.tender.rules import measures_against_rivals
from bidwright.contractor_bfpm.wording import say
from bidwright.presentation.figures import amount, in_full, listed
from bidwright.schemas.contractors import METHOD_NAMES, TallyRules, TenderFinding
from bidwright.schemas.wording import Worded

# Percent of the points, from Taiwan's Regulations for Evaluation of the Most Advantageous Tender, Art. 10, 16 and 17.
_LAWFUL_SHARES = {"price": (20, 50), "presentation": (0, 20)}

# No rule puts a number on a marked difference. These are shares of the points available.
MARKED_GAP = Fraction(1, 5)
MARKED_GAP_IF_DECISIVE = Fraction(1, 10)
HIGH_ON_ITEM = Fraction(4, 5)

finding = TenderFinding.of


class Opinion(NamedTuple):
    """One member's view of one bid."""

    total: int  # in the grid's units
    member: str
    is_first: bool
    is_last: bool


def point_findings(count: Count, own: Grid, *, by_item: bool) -> Iterator[TenderFinding]:
    """The findings that only points can give. `own` has the members' own sheets."""
    case = count.entries.case
    if not case.tally_binds:
        yield finding(say("comparison_only", method=METHOD_NAMES[case.tender.award_method]))
    if case.tender.jurisdiction == "taiwan":
        yield from _taiwans_rules(case.tally_rules)
    if case.scorers:
        yield from _members(case, own)
    if case.scorers and case.has_agreed_scores:
        yield from _consensus(case, own, count.entries.grid)
    if by_item:
        yield from _typed_price_points(case, count)
    yield from _level_formulas(case, count)


def _taiwans_rules(rules: TallyRules) -> Iterator[TenderFinding]:
    available = sum(exact(item.points) for item in rules.items)
    for kind, (least, most) in _LAWFUL_SHARES.items():
        points = sum(exact(item.points) for item in rules.items if item.kind == kind)
        if points and not least <= (share := 100 * points / available) <= most:
            yield finding(say("item_share", kind=kind, share=float(share), least=least, most=most), kind)
    if measures_against_rivals(rules):
        yield finding(say("benchmark_from_bids"))


def _members(case: Case, own: Grid) -> Iterator[TenderFinding]:
    """Members who gave no points or the same to all, and the bidders on whom members differ markedly."""
    names, totals = [member.id for member in case.scorers], own.units.sum(axis=-1).tolist()
    for member in case.members:
        if member.id not in names:
            yield finding(say("missing_terms.points", member=member.id), member.id)
    ends = [(min(sheet), max(sheet)) for sheet in totals]
    for name, (low, high) in zip(names, ends, strict=True):
        if len(case.bids) > 1 and low == high:
            yield finding(say("member_rates_alike.points", member=name), name)

    available = own.per_point * sum(exact(item.points) for item in case.tally_rules.judged)
    gaps = MARKED_GAP * Fraction(available), MARKED_GAP_IF_DECISIVE * Fraction(available)
    mark = own.per_point * exact(case.tender.pass_mark or 0) if case.tally_binds else Fraction(0)
    for row, bidder in enumerate(case.bidders):
        opinions = sorted(
            Opinion(sheet[row], name, low < sheet[row] == high, low == sheet[row] < high)
            for name, sheet, (low, high) in zip(names, totals, ends, strict=True)
        )
        if pattern := _split_on_total(opinions, own.per_point, *gaps, mark) or _split_on_item(case, own, row):
            yield finding(say("members_disagree.points", bidder=bidder, split=pattern), bidder)


def _split_on_total(
    opinions: list[Opinion], per_point: int, marked: Fraction, decisive: Fraction, mark: Fraction
) -> Worded | None:
    """Two members whose totals differ by `marked`, or by `decisive` where that changes a pass or a place."""

    def pair(key: str, high: Opinion, low: Opinion) -> Worded:
        above, below = in_full(high.total / per_point), in_full(low.total / per_point)
        return say(key, high=high.member, low=low.member, above=above, below=below)

    low, high = opinions[0], opinions[-1]
    if high.total - low.total < decisive:
        return None
    if high.total - low.total >= marked:
        return pair("split.total", high, low)
    if low.total < mark <= high.total:
        return pair("split.pass", high, low)
    best, worst = [each for each in opinions if each.is_first], [each for each in opinions if each.is_last]
    if best and worst and best[-1].total - worst[0].total >= decisive:
        return pair("split.place", best[-1], worst[0])
    return None


def _split_on_item(case: Case, own: Grid, row: int) -> Worded | None:
    """An item on which one member gave a bid nearly all the points, and another none."""
    for item, given in zip(case.tally_rules.judged, own.units[:, row].T.tolist(), strict=True):
        if not min(given) and max(given) >= HIGH_ON_ITEM * exact(item.points) * own.per_point:
            high, low = (case.scorers[given.index(points)].id for points in (max(given), 0))
            return say("split.item", item=item.id, high=high, low=low, points=in_full(max(given) / own.per_point))
    return None


def _consensus(case: Case, own: Grid, consensus: Grid) -> Iterator[TenderFinding]:
    """Agreed points that lie outside what the members gave. A slip there has no other sheet to even it out."""
    given, agreed = own.in_floats().units, consensus.in_floats().units[0]
    lowest, highest = given.min(axis=0), given.max(axis=0)
    for row, column in np.argwhere((agreed < lowest) | (agreed > highest)):
        bidder, item = case.bidders[row], case.tally_rules.judged[column].name
        points, least, most = (in_full(float(each[row, column])) for each in (agreed, lowest, highest))
        message = say("consensus_outside_range", bidder=bidder, item=item, points=points, least=least, most=most)
        yield finding(message, bidder)


def _typed_price_points(case: Case, count: Count) -> Iterator[TenderFinding]:
    """Price points, typed by the members, that favour a dearer bid."""
    for column, item in enumerate(case.tally_rules.judged):
        if item.kind == "price":
            points = (count.units[:, column] * count.to_mean).tolist()
            rows = sorted((bid.price, points[row], bid.bidder) for row, bid in enumerate(case.bids) if bid.price)
            if dearer := [
                say("dearer_ahead", bidder=bidder, rival=rival, more=amount(float(more)), fewer=amount(float(fewer)))
                for (less, fewer, rival), (price, more, bidder) in pairwise(rows)
                if price > less and more > fewer
            ]:
                yield finding(say("price_points_out_of_order", item=item.name, pairs=listed(dearer)), item.id)


def _level_formulas(case: Case, count: Count) -> Iterator[TenderFinding]:
    """Formulas that give different offers the same points."""
    for item in case.tally_rules.items:
        if item.formula:
            offers = {bid.price if item.kind == "price" else bid.time for bid in case.bids}
            points = count.computed[item.id][~count.entries.lacking].tolist()
            if len(offers - {None}) > 1 and len(points) > 1 and min(points) == max(points):
                message = say("criterion_did_not_separate.formula", points=amount(float(points[0])), item=item.name)
                yield finding(message, item.id)
